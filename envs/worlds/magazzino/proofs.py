"""Each request as a test of the final state. Nothing here comes from the rules that solve them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Proof


def _ship(key: str) -> Call:
    return call("evadi_ordine", ordine_id=key)


def _buy(offer: Record, units: int) -> Call:
    return call("ordina_da_fornitore", sku=offer["sku"], fornitore=offer["fornitore"], quantita=units)


def _open(state: State, *clients: str) -> list[Record]:
    return [order for order in state.rows("ordini", stato="aperto") if order["cliente"] in clients]


def _shipped(before: State, after: State) -> list[Record]:
    return [order for key, order in before["ordini"].items() if order != after["ordini"][key]]


def _missing(state: State, *orders: Record, keep_minimum: bool = False) -> dict[str, int]:
    """What the stock lacks to cover these orders together."""
    gaps = {}
    for sku, item in state["articoli"].items():
        wanted = sum(line["quantita"] for order in orders for line in order["righe"] if line["sku"] == sku)
        gaps[sku] = wanted - item["giacenza"] + (item["scorta_minima"] if keep_minimum else 0)
    return {sku: gap for sku, gap in gaps.items() if gap > 0}


def _shipments(state: State, **clients: str) -> Iterator[list[Call]]:
    orders = _open(state, *clients.values())
    for size in range(len(orders) + 1):
        yield from ([_ship(order["id"]) for order in some] for some in combinations(orders, size))


def _one_reorder(state: State, sku: str, quantita: int, **_: Any) -> Iterator[list[Call]]:
    """Any larger quantity than these costs more from the same supplier."""
    for offer in state.rows("listini", sku=sku):
        for edge, step in product((quantita, offer["lotto_minimo"]), (-1, 0, 1)):
            yield [_buy(offer, edge + step)]


def _reorders(state: State, needs: Mapping[str, int]) -> Iterator[list[Call]]:
    """For each article, no reorder or one from any of its suppliers."""
    choices = [
        [None, *(_buy(offer, max(need, offer["lotto_minimo"])) for offer in state.rows("listini", sku=sku))]
        for sku, need in needs.items()
    ]
    return ([write for write in writes if write] for writes in product(*choices))


def _refilled(after: State, needs: Mapping[str, int]) -> bool:
    """Just these articles were reordered, where they can be, each at the lowest unit price and in the least amount."""
    for sku in after["articoli"]:
        offers, made = after.rows("listini", sku=sku), after.rows("riordini", sku=sku)
        if len(made) != (1 if sku in needs and offers else 0):
            return False
        for reorder in made:
            chosen = after["listini"][f"{sku} {reorder['fornitore']}"]
            undercut = any(offer["prezzo_unitario"] < chosen["prezzo_unitario"] for offer in offers)
            if undercut or reorder["quantita"] != max(needs[sku], chosen["lotto_minimo"]):
                return False
    return True


def _to_minimum(state: State, least: int = 1) -> dict[str, int]:
    gaps = {sku: item["scorta_minima"] - item["giacenza"] for sku, item in state["articoli"].items()}
    return {sku: gap for sku, gap in gaps.items() if gap >= least}


def _total(before: State, after: State, **_: Any) -> float:
    return float(sum(reorder["totale"] for reorder in after.rows("riordini")))


def _units_then_total(before: State, after: State, **_: Any) -> float:
    return 1e6 * int(sum(reorder["quantita"] for reorder in after.rows("riordini"))) + _total(before, after)


def _is_oldest_covered(before: State, after: State, cliente: str) -> bool:
    shipped = _shipped(before, after)
    return len(shipped) == 1 and all(
        _missing(before, order) for order in _open(before, cliente) if order["data"] < shipped[0]["data"]
    )


def _ship_or_one_reorder(state: State, cliente: str) -> Iterator[list[Call]]:
    yield from _shipments(state, cliente=cliente)
    for sku, gap in _missing(state, *_open(state, cliente)).items():
        yield from _one_reorder(state, sku, gap)


def _is_covered(before: State, after: State, cliente: str) -> bool:
    orders = _open(before, cliente)
    if missing := _missing(before, *orders):
        return all(_is_bought(before, after, sku, gap) for sku, gap in missing.items())
    return _shipped(before, after) == orders and not after["riordini"]


def _ship_or_reorders(state: State, cliente: str) -> Iterator[list[Call]]:
    yield from _shipments(state, cliente=cliente)
    yield from _reorders(state, _missing(state, *_open(state, cliente)))


def _is_covered_by_unit_price(before: State, after: State, cliente: str) -> bool:
    return _is_covered(before, after, cliente) and _refilled(after, _missing(before, *_open(before, cliente)))


def _ship_then_reorders(state: State, cliente: str) -> Iterator[list[Call]]:
    (order,) = _open(state, cliente)
    gaps = _missing(state, order, keep_minimum=True)
    for writes in _reorders(state, {line["sku"]: gaps.get(line["sku"], 0) for line in order["righe"]}):
        yield [_ship(order["id"]), *writes]


def _is_shipped_and_refilled(before: State, after: State, cliente: str) -> bool:
    fallen = {sku: gap for sku, gap in _to_minimum(after).items() if sku not in _to_minimum(before)}
    return _shipped(before, after) == _open(before, cliente) and _refilled(after, fallen)


def _is_bought(before: State, after: State, sku: str, quantita: int, **_: Any) -> bool:
    return [reorder["quantita"] >= quantita for reorder in after.rows("riordini", sku=sku)] == [True]


def _budget_left(before: State, after: State, sku: str, quantita: int, giorni: int, budget: int, **_: Any) -> float:
    offers = (after["listini"][f"{sku} {reorder['fornitore']}"] for reorder in after.rows("riordini"))
    in_time = all(offer["giorni_consegna"] <= giorni for offer in offers)
    return budget - _total(before, after) if in_time and _is_bought(before, after, sku, quantita) else False


def _by_priority(reserve: bool) -> Callable[..., bool]:
    def meets(before: State, after: State, **clients: str) -> bool:
        """An order is shipped exactly when it fits beside the shipped ones that outrank it."""
        shipped = _shipped(before, after)
        for order in _open(before, *clients.values()):
            rank = order["priorita"] != "alta", order["data"]
            ahead = [other for other in shipped if (other["priorita"] != "alta", other["data"]) < rank]
            short = _missing(before, order, *ahead, keep_minimum=reserve and rank[0])
            if (order in shipped) == any(line["sku"] in short for line in order["righe"]):
                return False
        return True

    return meets


def _sets_within_stock(state: State, quanti: int) -> Iterable[Sequence[Call]]:
    """Depth first through every set that fits. A larger one would show here as several of this size."""
    # Sixteen bits for each article; the top one is cleared when its stock is overdrawn.
    place = {sku: 16 * n for n, sku in enumerate(state["articoli"])}
    guards = sum(0x8000 << shift for shift in place.values())
    needs = [
        (sum(line["quantita"] << place[line["sku"]] for line in order["righe"]), key)
        for key, order in state["ordini"].items()
    ]

    def extend(chosen: list[str], left: int, rest: list[tuple[int, str]]) -> Iterator[list[Call]]:
        rest = [order for order in rest if (left - order[0]) & guards == guards]
        for n in range(len(rest) - (quanti - len(chosen)) + 1):
            need, key = rest[n]
            if len(chosen) + 1 == quanti:
                yield [_ship(key) for key in (*chosen, key)]
            else:
                yield from extend([*chosen, key], left - need, rest[n + 1 :])

    stock = sum(item["giacenza"] << place[sku] for sku, item in state["articoli"].items())
    return extend([], guards + stock, sorted(needs, reverse=True))


SHIP = Proof(_shipments, _is_oldest_covered)
COVER = Proof(_ship_or_one_reorder, _is_covered, {"total cost": _total, "quantity": _units_then_total})
"""«Il minimo … al costo totale più basso» can be read as the cheapest reorder or as the smallest."""
COVER_CHEAPEST = replace(COVER, least={"total cost": _total}, margin=0.9)
COVER_EVERY_LINE = Proof(_ship_or_reorders, _is_covered_by_unit_price)
RESTOCK = Proof(
    lambda state: _reorders(state, _to_minimum(state, least=0)),
    lambda before, after: _refilled(after, _to_minimum(before)),
)
SHIP_AND_RESTOCK = Proof(_ship_then_reorders, _is_shipped_and_refilled)
BUY = Proof(_one_reorder, _is_bought, {"total cost": _total})
BUY_IN_TIME = Proof(_one_reorder, _budget_left, {"total cost": _total})
BY_PRIORITY = Proof(_shipments, _by_priority(reserve=False))
BY_PRIORITY_WITH_RESERVE = Proof(_shipments, _by_priority(reserve=True))
MOST_ORDERS = Proof(_sets_within_stock, lambda before, after, quanti: len(_shipped(before, after)) >= quanti)
