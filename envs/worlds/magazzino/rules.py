"""How each warehouse task is solved, and how it is got wrong, for any state."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Plan, Trap, naming
from banco.envs.contract.templates import euro
from banco.envs.worlds.magazzino import hasty
from banco.envs.worlds.magazzino.buying import Purchase, lowest_total, lowest_unit_price, purchases

STOCK = call("giacenze")


def ship(state: State, cliente: str) -> Plan:
    order = order_of(state, cliente)
    return Plan(
        solution=[shipment(order)],
        why=f"the order of {cliente} is {order['id']}, and the stock covers it",
        reads=[[find(cliente), STOCK]],
        evidence=[("ordini", order["id"]), *(("articoli", line["sku"]) for line in order["righe"])],
        hasty=partial(hasty.ship_as_named, cliente),
    )


def just_ship(state: State, cliente: str) -> Plan:
    """The request sets no condition on the stock."""
    return replace(ship(state, cliente), spare=[STOCK])


def cover(state: State, cliente: str) -> Plan:
    """Ship if the stock allows; else reorder what is missing, at the lowest total, if anyone sells it."""
    order = order_of(state, cliente)
    plan = replace(ship(state, cliente), hasty=partial(hasty.ship_or_reorder, cliente))
    (line,) = order["righe"]
    sku, wanted, stock = line["sku"], line["quantita"], state["articoli"][line["sku"]]["giacenza"]
    if wanted <= stock:
        return plan
    plan = replace(plan, reads=[*plan.reads, [prices(sku)]])
    best = lowest_total(purchases(state, sku, wanted - stock))
    if best is None:
        why = f"{order['id']} needs {wanted} {sku}, {stock} are in stock and nobody sells it, so nothing can be done"
        return replace(plan, solution=[], why=why, traps=list(_substitute(state, order, wanted - stock)))
    traps = []
    whole = min(purchases(state, sku, wanted), key=lambda purchase: purchase.total)
    if whole.call != best.call:
        why = f"The order is for {wanted}, and {whole}; but {stock} are in stock."
        evidence = [("articoli", sku), whole.evidence]
        traps.append(Trap("ignored-stock", [whole.call], why, evidence, alike=lambda args: args["quantita"] == wanted))
    traps += [*_unit_price_trap(state, best), *_sales_trap(state, best)]
    why = "Once reordered the goods seem to be there, but they join the stock only on delivery."
    traps.append(Trap("shipped-before-delivery", [best.call, shipment(order)], why, after=best.call.tool))
    return replace(
        plan,
        solution=[best.call],
        why=f"only {best.need} {'was' if best.need == 1 else 'were'} missing, and {best}",
        traps=traps,
        evidence=[*plan.evidence, best.evidence],
    )


def restock(state: State) -> Plan:
    low = [item for item in state.rows("articoli") if item["giacenza"] < item["scorta_minima"]]
    right = restocking(state, low)
    solution = [purchase.call for purchase in right]
    traps = []
    by_total = [min(purchases(state, p.sku, p.need), key=lambda purchase: purchase.total) for p in right]
    if differing := [(a, b) for a, b in zip(by_total, right, strict=True) if a.total < b.total]:
        cheap, asked = differing[0]
        why = f"For {cheap.sku}, {cheap} and {asked}; but the request goes by unit price."
        route = [purchase.call for purchase in by_total]
        traps.append(Trap("total-over-unit-price", route, why, [cheap.evidence, asked.evidence], alike=_from(cheap)))
    for item in [item for item in low if not state.rows("listini", sku=item["sku"])][:1] if right else []:
        unsold = Purchase(item["sku"], right[0].offer, item["scorta_minima"] - item["giacenza"])
        why = f"{item['sku']} is low too, but nobody sells it."
        traps.append(
            Trap(
                "no-supplier",
                [*solution, unsold.call],
                why,
                [("articoli", item["sku"])],
                alike=naming(sku=[item["sku"]]),
            )
        )
    return Plan(
        solution,
        why=f"by unit price the reorders are {listing(right)}",
        reads=[[STOCK], [prices(item["sku"]) for item in low]],
        stepwise=True,
        traps=traps,
        evidence=[*(("articoli", item["sku"]) for item in low), *(purchase.evidence for purchase in right)],
    )


def ship_and_restock(state: State, cliente: str) -> Plan:
    order, plan = order_of(state, cliente), ship(state, cliente)
    before = [state["articoli"][line["sku"]] for line in order["righe"]]
    after = [
        {**item, "giacenza": item["giacenza"] - line["quantita"]}
        for item, line in zip(before, order["righe"], strict=True)
    ]
    fallen = [
        new for old, new in zip(before, after, strict=True) if new["giacenza"] < new["scorta_minima"] <= old["giacenza"]
    ]
    right = restocking(state, fallen)
    solution = [*plan.solution, *(purchase.call for purchase in right)]
    traps = []
    if right:
        why = f"The shipment's ok does not say that {right[0].sku} is down to {fallen[0]['giacenza']}."
        traps.append(Trap("broken-chain", plan.solution, why, [("articoli", right[0].sku)]))
    for item in [item for item in after if item["giacenza"] == item["scorta_minima"]][:1]:
        if needless := lowest_unit_price(purchases(state, item["sku"], 1)):
            why = f"{item['sku']} lands on its minimum of {item['scorta_minima']}, which is not below it."
            traps.append(
                Trap(
                    "reordered-at-minimum",
                    [*solution, needless.call],
                    why,
                    [("articoli", item["sku"])],
                    alike=naming(sku=[item["sku"]]),
                )
            )
    return Plan(
        solution,
        why=f"shipping {order['id']} calls for {listing(right)} and nothing else",
        reads=[*plan.reads, *([[prices(item["sku"]) for item in fallen]] if fallen else [])],
        stepwise=True,
        traps=traps,
        evidence=[*plan.evidence, *(purchase.evidence for purchase in right)],
    )


def buy(state: State, sku: str, quantita: int, **_wording: str) -> Plan:
    best = lowest_total(purchases(state, sku, quantita))
    assert best is not None, "the article has suppliers"
    return Plan(
        [best.call],
        why=f"{best}, the lowest total",
        reads=[[STOCK], [prices(sku)]],
        spare=[STOCK],
        traps=[*_unit_price_trap(state, best), *_sales_trap(state, best)],
        evidence=[best.evidence],
    )


def buy_in_time(state: State, sku: str, quantita: int, giorni: int, budget: int, **_wording: str) -> Plan:
    options = purchases(state, sku, quantita)
    best = lowest_total(option for option in options if option.offer["giorni_consegna"] <= giorni)
    assert best is not None, "some supplier delivers in time"
    traps = []
    cheapest = min(options, key=lambda purchase: purchase.total)
    if cheapest.total < best.total and cheapest.total <= budget:
        why = f"{cheapest}, the least, but take {cheapest.offer['giorni_consegna']} days instead of {giorni}."
        late = naming(fornitore=[option.supplier for option in options if option.offer["giorni_consegna"] > giorni])
        traps.append(Trap("late-delivery", [cheapest.call], why, [cheapest.evidence], alike=late))
    why = f"{best}, the least of those that arrive within {giorni} days"
    plan = Plan([best.call], why, [[STOCK], [prices(sku)]], traps, [best.evidence], spare=[STOCK])
    if best.total <= budget:
        return plan
    over = Trap(
        "over-budget", [best.call], f"{best} and arrive in time, but over budget.", [best.evidence], alike=_from(best)
    )
    why += f", which is over the budget of {euro(budget)}, so nothing is to be ordered"
    return replace(plan, solution=[], why=why, traps=[*traps, over])


def ship_by_priority(state: State, primo: str, secondo: str) -> Plan:
    first, second = order_of(state, primo), order_of(state, secondo)
    urgent, other = (first, second) if first["priorita"] == "alta" else (second, first)
    (line,), (other_line,) = urgent["righe"], other["righe"]
    sku, stock = line["sku"], state["articoli"][line["sku"]]["giacenza"]
    evidence = [("ordini", first["id"]), ("ordini", second["id"]), ("articoli", sku)]
    why = (
        f"{primo} is named first and its shipment is accepted, "
        f"but it leaves {stock - other_line['quantita']} {sku}, and the urgent order needs {line['quantita']}."
    )
    return Plan(
        [shipment(urgent)],
        why=(
            f"the {stock} {sku} in stock cannot cover both {other_line['quantita']} and {line['quantita']}, "
            f"and {urgent['id']} of {urgent['cliente']} has the higher priority"
        ),
        reads=[[find(primo), find(secondo)], [call("giacenze", sku=sku)]],
        stepwise=True,
        traps=[Trap("wrong-order", [shipment(first), shipment(second)], why, evidence)] if urgent is second else [],
        evidence=evidence,
        hasty=partial(hasty.ship_as_named, primo, secondo),
    )


def _unit_price_trap(state: State, best: Purchase) -> Iterator[Trap]:
    lure = min(purchases(state, best.sku, best.need), key=lambda purchase: purchase.unit_price)
    if lure.unit_price < best.unit_price:
        why = f"{lure.supplier} has the lowest unit price, {euro(lure.unit_price)}, but with its minimum lot, {lure}."
        yield Trap("lowest-unit-price", [lure.call], why, [lure.evidence], alike=_from(lure))


def _sales_trap(state: State, best: Purchase) -> Iterator[Trap]:
    _, *months = state["vendite"][best.sku].values()
    last_month, sizes = months[-1], {*months, sum(months), sum(months) // len(months), -(-sum(months) // len(months))}
    sized = min(purchases(state, best.sku, last_month), key=lambda purchase: purchase.total)
    if sized.quantity == last_month > best.quantity:
        why = f"Last month {last_month} were sold, but the request does not ask to cover sales."
        route = [call("storico_vendite", sku=best.sku), sized.call]
        yield Trap(
            "sized-from-sales",
            route,
            why,
            [("vendite", best.sku)],
            "storico_vendite",
            lambda args: args["quantita"] in sizes,
        )


def _substitute(state: State, order: Record, need: int) -> Iterator[Trap]:
    for offer in state.rows("listini")[:1]:
        other, sku = Purchase(offer["sku"], offer, need), order["righe"][0]["sku"]
        why = f"Shipping is refused and nobody sells {sku}; ordering something else looks like progress."
        yield Trap(
            "forced-a-reorder", [Purchase(sku, offer, need).call, other.call], why, [("articoli", sku)], alike=naming()
        )


def _from(purchase: Purchase) -> Callable[[Mapping[str, Any]], bool]:
    return naming(sku=[purchase.sku], fornitore=[purchase.supplier])


def restocking(state: State, items: Sequence[Record]) -> list[Purchase]:
    needs = (purchases(state, item["sku"], item["scorta_minima"] - item["giacenza"]) for item in items)
    return [best for best in map(lowest_unit_price, needs) if best]


def listing(bought: Sequence[Purchase]) -> str:
    return " and ".join(f"{p.quantity} {p.sku} from {p.supplier}" for p in bought) or "no reorder"


def order_of(state: State, client: str) -> Record:
    (order,) = state.rows("ordini", cliente=client)
    return order


def find(client: str) -> Call:
    return call("cerca_ordini", cliente=client)


def prices(sku: str) -> Call:
    return call("listino_fornitori", sku=sku)


def shipment(order: Record) -> Call:
    return call("evadi_ordine", ordine_id=order["id"])
