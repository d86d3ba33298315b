"""Deals with an order that the stock does not cover."""

from dataclasses import replace

from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Plan, Script, Trap, naming
from banco.envs.worlds.magazzino.tasks.common.buying import Purchase, read_offers, total_of
from banco.envs.worlds.magazzino.tasks.common.shipping import plan_shipment, read_orders, ship


def plan_without_supplier(state: State, order: Record) -> Plan:
    """Returns the plan for a one-line order that is short of an article which nobody sells: do nothing."""
    (line,) = order["righe"]
    sku, ordered = line["sku"], line["quantita"]
    stock = state["articoli"][sku]["giacenza"]
    traps = []
    for offer in state.rows("listini")[:1]:
        route = [Purchase(sku, offer, ordered - stock).call, Purchase(offer["sku"], offer, ordered - stock).call]
        why = f"Shipping is refused and nobody sells {sku}; ordering something else looks like progress."
        traps.append(Trap("forced-a-reorder", route, why, [("articoli", sku)], alike=naming()))
    plan = plan_shipment(order, ship_then_reorder)
    why = f"{order['id']} needs {ordered} {sku}, {stock} are in stock and nobody sells it, so nothing can be done"
    return replace(plan, solution=[], why=why, reads=[*plan.reads, [read_offers(sku)]], traps=traps)


def ship_then_reorder(customer: str) -> Script:
    """Plays the hasty bot: tries to ship without reading the stock, and reorders if that is refused.

    It reorders what the ko says is missing. If the ko says nothing, it reorders the whole first line.
    """
    (listed,) = yield [read_orders(customer)]
    order = listed["ordini"][0]
    (shipment,) = yield [ship(order)]
    if shipment.ok:
        return
    sku, need = order["righe"][0]["sku"], order["righe"][0]["quantita"]
    if shipment.ko and "short" in shipment.ko.facts:
        short = shipment.ko.facts["short"][0]
        sku, need = short["sku"], short["needed"] - short["available"]
    (prices,) = yield [read_offers(sku)]
    if options := [Purchase(sku, offer, need) for offer in prices["offerte"]]:
        yield [min(options, key=total_of).call]
