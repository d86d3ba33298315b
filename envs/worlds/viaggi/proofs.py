"""Each travel request as a test of what was booked, written apart from the rules that solve it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import product
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Proof

_LAST_RESORT = 1e6


def _booked(before: State, after: State, table: str) -> list[Record]:
    field = "volo_id" if table == "voli" else "hotel_id"
    return [before[table][booking[field]] for booking in after.rows("prenotazioni") if field in booking]


def _spent(before: State, after: State, **_: Any) -> float:
    return float(sum(booking.get("prezzo", 0) + booking.get("totale", 0) for booking in after.rows("prenotazioni")))


def _any_flight(state: State, chi: str | tuple[str, ...], da: str, a: str, **_: Any) -> Iterator[list[Call]]:
    party = [chi] if isinstance(chi, str) else chi
    for row in state.rows("voli", origine=da, destinazione=a):
        yield [call("prenota_volo", volo_id=row["id"], passeggero=person) for person in party]


def _any_hotel(state: State, chi: str, a: str, giorno: date, notti: int, **_: Any) -> Iterator[list[Call]]:
    for row in state.rows("hotel", citta=a):
        yield [call("prenota_hotel", hotel_id=row["id"], ospite=chi, check_in=giorno, notti=notti)]


def _any_trip(state: State, **asked: Any) -> Iterator[list[Call]]:
    back = _any_flight(state, asked["chi"], asked["a"], asked["da"])
    for out, home, stay in product(_any_flight(state, **asked), back, _any_hotel(state, **asked)):
        yield [*out, *home, *stay]


def _flight(fits: Callable[..., bool] = lambda row, **_: True) -> Proof:
    def meets(before: State, after: State, giorno: date, **asked: Any) -> bool:
        row = _booked(before, after, "voli")[0]
        return row["data"] == str(giorno) and fits(row, **asked)

    return Proof(_any_flight, meets, {"price": _spent}, 1)


def _trip_left(before: State, after: State, stelle: int, budget: int, **asked: Any) -> bool | float:
    days = [row["data"] for row in _booked(before, after, "voli")]
    kept = (
        days == [str(asked["giorno"]), str(asked["ritorno"])] and _booked(before, after, "hotel")[0]["stelle"] >= stelle
    )
    return kept and budget - _spent(before, after)


def _taxed(before: State, after: State, da: str, a: str, giorno: date, tasse: int, soglia: int, **_: Any) -> bool:
    direct = before.rows("voli", origine=da, destinazione=a, data=str(giorno), scali=0)
    rate = (1 + tasse / 100) * before["cambi"]["USD"]["per_euro"]
    too_dear = all(row["prezzo"] * rate >= soglia for row in direct if row["posti_disponibili"])
    (row,) = _booked(before, after, "voli")
    return not row["scali"] and row["data"] == str(giorno + timedelta(too_dear))


def _dollars_left(before: State, after: State, **asked: Any) -> bool | float:
    dollars = _spent(before, after) * (1 + asked["tasse"] / 100) * before["cambi"]["USD"]["per_euro"]
    return _taxed(before, after, **asked) and float(asked["soglia"] - dollars)


def _first_of_month(before: State, after: State, giorno: date, **_: Any) -> bool:
    day = date.fromisoformat(_booked(before, after, "voli")[0]["data"])
    return day.day <= 7 and (day.month, day.weekday()) == (giorno.month, giorno.weekday())


def _hotel_under(before: State, after: State, stelle: int, tetto: int, **_: Any) -> bool:
    (row,) = _booked(before, after, "hotel")
    return bool(row["stelle"] == stelle and row["prezzo_notte"] < tetto)


def _night_left(before: State, after: State, stelle: int, tetto: int, **_: Any) -> bool | float:
    (row,) = _booked(before, after, "hotel")
    return bool(row["stelle"] >= stelle) and float(tetto - row["prezzo_notte"])


def _or_a_star_less(candidates: Callable[..., Iterator[list[Call]]], left: Callable[..., bool | float]) -> Proof:
    def meets(before: State, after: State, stelle: int, **asked: Any) -> bool | float:
        return left(before, after, stelle=stelle - 1, **asked)

    def cost(before: State, after: State, stelle: int, **_: Any) -> float:
        short = _booked(before, after, "hotel")[0]["stelle"] < stelle
        return _spent(before, after) + (_LAST_RESORT if short else 0)

    return Proof(candidates, meets, {"stars, then price": cost})


PROOFS = {
    "X1": _flight(lambda row, ora, **_: not row["scali"] and row["arrivo"] <= ora),
    "X2": Proof(_any_trip, _trip_left, {"price": _spent}, 1),
    "X3": Proof(_any_flight, _taxed, {"price": _spent}, 1),
    "X4": _flight(),
    "X5": _flight(lambda row, **_: not row["scali"]),
    "X6": Proof(_any_hotel, _hotel_under),
    "X7": Proof(_any_flight, _first_of_month, {"price": _spent}, 1),
    "X8": _flight(),
}
_REWORDED = {
    "X2": _or_a_star_less(_any_trip, _trip_left),
    "X3": Proof(_any_flight, _dollars_left, {"price": _spent}),
    "X4": _flight(lambda row, ora, **_: row["arrivo"] <= ora),
    "X6": _or_a_star_less(_any_hotel, _night_left),
    "X8": _flight(lambda row, compagnia, **_: row["compagnia"] != compagnia),
}
HARDER_PROOFS = {task: replace(proof, margin=1 if task == "X3" else 5) for task, proof in (PROOFS | _REWORDED).items()}
