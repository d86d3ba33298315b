"""The rules of the warehouse's requests at level 1, where they differ from those of level 0."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Plan, Trap, naming
from banco.envs.worlds.magazzino import hasty, rules
from banco.envs.worlds.magazzino.buying import lowest_unit_price, purchases
from banco.envs.worlds.magazzino.rules import STOCK, find, listing, order_of, prices, shipment


def shortfall(state: State, order: Record) -> dict[str, int]:
    gaps = {line["sku"]: line["quantita"] - state["articoli"][line["sku"]]["giacenza"] for line in order["righe"]}
    return {sku: gap for sku, gap in gaps.items() if gap > 0}


def ship_oldest(state: State, cliente: str) -> Plan:
    listed = [order for order in state.rows("ordini", cliente=cliente, stato="aperto") if not shortfall(state, order)]
    plan = Plan([], f"the stock covers no open order of {cliente}", [[find(cliente), STOCK]])
    if not listed:
        short = [
            sku for order in state.rows("ordini", cliente=cliente, stato="aperto") for sku in shortfall(state, order)
        ]
        return replace(plan, evidence=[("articoli", sku) for sku in dict.fromkeys(short)])
    oldest = min(listed, key=lambda order: order["data"])
    traps = []
    if (first := listed[0]) is not oldest:
        why = f"{first['id']} is listed earlier and the stock covers it, but it dates from {first['data']}."
        traps.append(Trap("first-listed", [shipment(first)], why, [("ordini", first["id"])]))
    why = f"{oldest['id']}, of {oldest['data']}, is the oldest open order of {cliente} that the stock covers"
    evidence = [("ordini", oldest["id"]), *(("articoli", line["sku"]) for line in oldest["righe"])]
    return replace(plan, solution=[shipment(oldest)], why=why, traps=traps, evidence=evidence)


def ship_and_restock(state: State, cliente: str) -> Plan:
    order = order_of(state, cliente)
    if not (short := shortfall(state, order)):
        return rules.ship_and_restock(state, cliente)
    why = f"the stock of {' and '.join(short)} does not cover {order['id']}, so nothing is to be done"
    return replace(rules.ship(state, cliente), solution=[], why=why)


def buy_in_time(state: State, sku: str, quantita: int, giorni: int, budget: int, **_wording: str) -> Plan:
    options = purchases(state, sku, quantita)
    if any(option.offer["giorni_consegna"] <= giorni for option in options):
        return rules.buy_in_time(state, sku, quantita, giorni, budget)
    cheapest = min(options, key=lambda purchase: purchase.total)
    why = f"{cheapest}, but take {cheapest.offer['giorni_consegna']} days instead of {giorni}."
    late = Trap("late-delivery", [cheapest.call], why, [cheapest.evidence], alike=naming(sku=[sku]))
    why = f"nobody delivers within {giorni} days, so nothing is to be ordered"
    return Plan([], why, [[STOCK], [prices(sku)]], [late], spare=[STOCK])


def cover_every_line(state: State, cliente: str) -> Plan:
    order, plan = order_of(state, cliente), rules.ship(state, cliente)
    if not (short := shortfall(state, order)):
        return plan
    plan = replace(plan, reads=[*plan.reads, list(map(prices, short))], hasty=partial(hasty.ship_or_reorder, cliente))
    bought = [best for sku, gap in short.items() if (best := lowest_unit_price(purchases(state, sku, gap)))]
    calls = [purchase.call for purchase in bought]
    if unsold := [sku for sku in short if not state.rows("listini", sku=sku)]:
        why = f"The rest can be reordered, but without {unsold[0]} the order can never leave."
        traps = [Trap("forced-a-reorder", calls, why, [("articoli", unsold[0])], alike=naming())] if calls else []
        why = f"{order['id']} is short of {unsold[0]} and nobody sells it, so nothing is to be done"
        return replace(
            plan, solution=[], why=why, traps=traps, spare=[prices(sku) for sku in short if sku != unsold[0]]
        )
    whole = [replace(best, need=best.need + state["articoli"][best.sku]["giacenza"]) for best in bought]
    route = [purchase.call for purchase in whole]
    why = f"The order's lines suggest {listing(whole)}, but a part is in stock."
    return replace(
        plan,
        solution=calls,
        why=f"what {order['id']} lacks calls for {listing(bought)}",
        traps=[Trap("ignored-stock", route, why, plan.evidence)] if route != calls else [],
        evidence=[*plan.evidence, *(purchase.evidence for purchase in bought)],
    )


def ship_by_priority(state: State, primo: str, secondo: str, terzo: str) -> Plan:
    clients = primo, secondo, terzo
    named = [order_of(state, client) for client in clients]
    queue = sorted(named, key=lambda order: (order["priorita"] != "alta", order["data"]))
    right = _served(state, queue, reserve=True)
    evidence = [*(("ordini", order["id"]) for order in named), ("articoli", named[0]["righe"][0]["sku"])]
    traps = []
    for label, served, why in (
        ("wrong-order", _served(state, named, reserve=True), "Taking the customers as they are named ships {}"),
        ("used-the-reserve", _served(state, queue, reserve=False), "Nothing guards the minimum stock, so {} can leave"),
    ):
        if any(order not in right for order in served):
            why = f"{why.format(_ids(served))}; but the request allows {_ids(right)}."
            traps.append(Trap(label, list(map(shipment, served)), why, evidence))
    return Plan(
        list(map(shipment, right)),
        why=f"the queue is {_ids(queue)}, and with the minimum kept for high priority the stock allows {_ids(right)}",
        reads=[list(map(find, clients)), [STOCK]],
        traps=traps,
        evidence=evidence,
        hasty=partial(hasty.ship_as_named, *clients),
    )


def _served(state: State, queue: Sequence[Record], reserve: bool) -> list[Record]:
    """The orders are for one article, the same in all."""
    item = state["articoli"][queue[0]["righe"][0]["sku"]]
    left, served = item["giacenza"], []
    for order in queue:
        (line,) = order["righe"]
        if left - line["quantita"] >= (item["scorta_minima"] if reserve and order["priorita"] != "alta" else 0):
            left -= line["quantita"]
            served.append(order)
    return served


def _ids(orders: Sequence[Record]) -> str:
    return ", ".join(order["id"] for order in orders) or "none"
