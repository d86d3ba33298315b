"""Fixed rules that a player might follow in place of reasoning. The first of each task is the best at level 0."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.state import Record, State
from banco.envs.worlds.magazzino.buying import Purchase, purchases
from banco.envs.worlds.magazzino.harder import shortfall
from banco.envs.worlds.magazzino.rules import order_of, shipment

Shortcuts = dict[str, Callable[..., Sequence[Call]]]
Pick = Callable[[list[Purchase]], Purchase]
_PLACES = {"lowest": 0, "second-lowest": 1, "middle": None, "second-highest": -2, "highest": -1}
_COLUMNS = {"price": "prezzo_unitario", "lot": "lotto_minimo", "days": "giorni_consegna", "name": "fornitore"}


def _at(place: int | None, column: str, options: list[Purchase]) -> Purchase:
    ranked = sorted(options, key=lambda option: option.offer[column])
    return ranked[len(ranked) // 2 if place is None else place % len(ranked)]


_PICKS: dict[str, Pick] = {
    **{f"{rank}-{name}": partial(_at, at, column) for name, column in _COLUMNS.items() for rank, at in _PLACES.items()},
    "first-offer": itemgetter(0),
    "last-offer": itemgetter(-1),
    "nearest-lot": lambda options: min(options, key=lambda p: abs(p.offer["lotto_minimo"] - p.need)),
    "next-lot-up": lambda options: min(options, key=lambda p: (p.quantity == p.need, p.quantity)),
    "lowest-price-with-no-surplus": lambda options: min(options, key=lambda p: (p.quantity, p.unit_price)),
}


def _buy(pick: Pick, state: State, needs: Mapping[str, int]) -> list[Call]:
    return [pick(options).call for sku, need in needs.items() if (options := purchases(state, sku, need))]


def _asked(pick: Pick, state: State, sku: str, quantita: int, **_: Any) -> list[Call]:
    return _buy(pick, state, {sku: quantita})


def _lacking(pick: Pick, state: State, cliente: str) -> list[Call]:
    order = order_of(state, cliente)
    return _buy(pick, state, shortfall(state, order)) or [shipment(order)]


def _low(pick: Pick, state: State) -> list[Call]:
    gaps = {sku: item["scorta_minima"] - item["giacenza"] for sku, item in state["articoli"].items()}
    return _buy(pick, state, {sku: gap for sku, gap in gaps.items() if gap > 0})


def _largest_line(pick: Pick, state: State, cliente: str) -> list[Call]:
    order = order_of(state, cliente)
    line = max(order["righe"], key=itemgetter("quantita"))
    item = state["articoli"][line["sku"]]
    need = item["scorta_minima"] - item["giacenza"] + line["quantita"]
    return [shipment(order), *_buy(pick, state, {line["sku"]: need})]


def _picking(rule: Callable[..., list[Call]], first: str, asked: str = "") -> Shortcuts:
    """`asked` is the pick that the request itself prescribes, and so is no shortcut."""
    return {name: partial(rule, _PICKS[name]) for name in (first, *_PICKS) if name != asked} | _NOTHING


def _ship(key: Callable[[Record], Any], part: slice, state: State, **clients: str) -> list[Call]:
    named = [order for client in clients.values() for order in state.rows("ordini", cliente=client)]
    return [shipment(order) for order in sorted(named, key=key)[part]]


_ORDERINGS: dict[str, Callable[[Record], Any]] = {
    "mention": lambda order: 0,
    "id": itemgetter("id"),
    "date": itemgetter("data"),
    "priority": lambda order: (order["priorita"] != "alta", order["data"]),
    "size": lambda order: sum(line["quantita"] for line in order["righe"]),
}
_PARTS = {"first": slice(1), "second": slice(1, 2), "last": slice(-1, None), "two": slice(2), "all": slice(None)}
_SHIPPING: Shortcuts = {
    f"{some}-by-{name}": partial(_ship, key, part) for name, key in _ORDERINGS.items() for some, part in _PARTS.items()
}
_NOTHING: Shortcuts = {"nothing": lambda state, **_: []}
_ONLY_SHIP: Shortcuts = {"only-ship": _SHIPPING["first-by-mention"]}

SHORTCUTS: dict[str, Shortcuts] = {
    "M1": _SHIPPING | _NOTHING,
    "M2": _picking(_lacking, "lowest-lot") | _ONLY_SHIP,
    "M3": _picking(_low, "highest-days", asked="lowest-price"),
    "M4": _picking(_largest_line, "highest-lot") | _ONLY_SHIP,
    "M5": _picking(_asked, "middle-price"),
    "M6": _picking(_asked, "middle-price"),
    "M7": _NOTHING | _ONLY_SHIP | _picking(_lacking, "first-offer", asked="lowest-price"),
    "M8": {"first-by-priority": _SHIPPING["first-by-priority"]} | _SHIPPING | _NOTHING,
}
