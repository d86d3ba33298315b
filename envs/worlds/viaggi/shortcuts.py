"""Rules that book by a row's place in some order, without weighing what the request asks."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from operator import itemgetter
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State

Rule = Callable[..., Sequence[Call]]
Place = Callable[[list[Record]], list[Record]]


def _at(field: str, place: int) -> Place:
    return lambda rows: sorted(rows, key=itemgetter(field))[place:][:1]


def _places(price: str, *others: str) -> dict[str, Place]:
    places: dict[str, Place] = {"first row": lambda rows: rows[:1], "last row": lambda rows: rows[-1:]}
    ranks = {"cheapest": 0, "second cheapest": 1, "third cheapest": 2, "second dearest": -2, "dearest": -1}
    places |= {name: _at(price, place) for name, place in ranks.items()}
    for field in ("id", *others):
        places |= {f"lowest {field}": _at(field, 0), f"highest {field}": _at(field, -1)}
    return places


_FLIGHTS = _places("prezzo", "arrivo", "posti_disponibili", "prezzo_stimato")
_HOTELS = _places("prezzo_notte", "stelle")


def _fly(place: Place, direct: bool, later: int, state: State, chi: Any, giorno: date, **asked: Any) -> list[Call]:
    rows = state.rows("voli", origine=asked["da"], destinazione=asked["a"], data=str(giorno + timedelta(later)))
    chosen = place([row for row in rows if row["posti_disponibili"] and not (direct and row["scali"])])
    party = [chi] if isinstance(chi, str) else chi
    return [call("prenota_volo", volo_id=row["id"], passeggero=person) for row in chosen for person in party]


def _stay(place: Place, short: int | None, state: State, chi: str, giorno: date, **asked: Any) -> list[Call]:
    rows = [h for h in state.rows("hotel", citta=asked["a"]) if short is None or h["stelle"] >= asked["stelle"] - short]
    stay = {"ospite": chi, "check_in": giorno, "notti": asked["notti"]}
    return [call("prenota_hotel", hotel_id=row["id"], **stay) for row in place(rows)]


_cheapest = partial(_fly, _FLIGHTS["cheapest"], False, 0)


def _trip(stay: Rule, state: State, **asked: Any) -> list[Call]:
    back = asked | {"da": asked["a"], "a": asked["da"], "giorno": asked["ritorno"]}
    return [*_cheapest(state, **asked), *_cheapest(state, **back), *stay(state, **asked)]


def _on_day(which: Callable[[list[str]], str], state: State, **asked: Any) -> list[Call]:
    days = sorted(row["data"] for row in state.rows("voli", origine=asked["da"], destinazione=asked["a"]))
    return _cheapest(state, **asked | {"giorno": date.fromisoformat(which(days))})


def _flights(later: int = 0) -> dict[str, Rule]:
    return {
        f"{name}{kind}{', next day' if later else ''}": partial(_fly, place, direct, later)
        for kind, direct in (("", False), (", direct", True))
        for name, place in _FLIGHTS.items()
    }


def _led_by(strongest: str, rules: Mapping[str, Rule]) -> dict[str, Rule]:
    every: dict[str, Rule] = {**rules, "nothing": lambda state, **_: []}
    return {strongest: every[strongest], **every}


_STAYS: dict[str, Rule] = {
    **{name: partial(_stay, place, None) for name, place in _HOTELS.items()},
    "cheapest with the stars": partial(_stay, _HOTELS["cheapest"], 0),
    "cheapest with a star less": partial(_stay, _HOTELS["cheapest"], 1),
}
_DAYS: dict[str, Callable[[list[str]], str]] = {
    "busiest day": lambda days: Counter(days).most_common(1)[0][0],
    "middle day": lambda days: days[len(days) // 2],
    "first day": lambda days: days[0],
    "last day": lambda days: days[-1],
    "first day of the last month": lambda days: next(day for day in days if day[:7] == days[-1][:7]),
}
SHORTCUTS = {
    "X1": _led_by("second cheapest, direct", _flights()),
    "X2": _led_by("cheapest with the stars", {name: partial(_trip, stay) for name, stay in _STAYS.items()}),
    "X3": _led_by("cheapest, direct, next day", _flights() | _flights(later=1)),
    "X4": _led_by("cheapest", _flights()),
    "X5": _led_by("second cheapest, direct", _flights()),
    "X6": _led_by("nothing", _STAYS),
    "X7": _led_by("busiest day", {name: partial(_on_day, which) for name, which in _DAYS.items()}),
    "X8": _led_by("cheapest", _flights()),
}
