"""Finds and ships customers' orders."""

from collections.abc import Callable, Sequence
from functools import partial

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Evidence, Plan, Script

READ_STOCK = call("giacenze")


def read_orders(customer: str) -> Call:
    return call("cerca_ordini", cliente=customer)


def ship(order: Record) -> Call:
    return call("evadi_ordine", ordine_id=order["id"])


def order_of(state: State, customer: str) -> Record:
    """Returns the order of a customer who has exactly one."""
    (order,) = state.rows("ordini", cliente=customer)
    return order


def any_open(orders: Sequence[Record]) -> Callable[[State], bool]:
    """Returns a trap's `when`, which holds until these orders have all been shipped."""
    return lambda state: any(state["ordini"][order["id"]]["stato"] == "aperto" for order in orders)


def shortfall(state: State, order: Record) -> dict[str, int]:
    """Returns the missing units of each article whose stock does not cover the order."""
    missing = {line["sku"]: line["quantita"] - state["articoli"][line["sku"]]["giacenza"] for line in order["righe"]}
    return {sku: units for sku, units in missing.items() if units > 0}


def order_evidence(order: Record) -> list[Evidence]:
    """Returns the records that show whether an order can be shipped: the order and its articles."""
    return [("ordini", order["id"]), *(("articoli", line["sku"]) for line in order["righe"])]


def plan_shipment(order: Record, hasty: Callable[[str], Script] | None = None) -> Plan:
    """Returns the plan that ships a customer's only order. Rules for an order that is short start from it too."""
    customer = order["cliente"]
    return Plan(
        solution=[ship(order)],
        why=f"the order of {customer} is {order['id']}, and the stock covers it",
        reads=[[read_orders(customer), READ_STOCK]],
        evidence=order_evidence(order),
        hasty=partial(hasty or ship_without_checking, customer),
    )


def ship_without_checking(*customers: str) -> Script:
    """Plays the hasty bot: ships each customer's first order, in the order given, without reading the stock."""
    results = yield [read_orders(customer) for customer in customers]
    for result in results:
        yield [ship(result["ordini"][0])]
