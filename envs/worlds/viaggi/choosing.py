"""Picks the cheapest flight or hotel that meets some conditions. Each condition ignored is a trap."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import inf
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Ambiguous, Evidence, Trap, naming, only_best
from banco.envs.contract.templates import euro, fill


@dataclass(frozen=True)
class Condition:
    label: str
    holds: Callable[[Record], bool]
    flaw: str
    """What is wrong with a row that fails it: a template over the row."""


HAS_SEATS = Condition("sold-out", lambda flight: flight["posti_disponibili"] > 0, "is sold out")
DIRECT = Condition("has-a-stop", lambda flight: flight["scali"] == 0, "is not direct")


def arrives_by(limit: str) -> Condition:
    return Condition("arrives-late", lambda flight: flight["arrivo"] <= limit, "arrives at {arrivo}")


def seats_for(people: int) -> Condition:
    flaw = f"has seats for {{posti_disponibili}}, not {people}"
    return Condition("too-few-seats", lambda flight: flight["posti_disponibili"] >= people, flaw)


def stars(least: int) -> Condition:
    return Condition("too-few-stars", lambda hotel: hotel["stelle"] >= least, "is a {stelle}-star hotel")


def price(row: Record) -> float:
    return float(row["prezzo"] if "prezzo" in row else row["prezzo_notte"])


def quote(row: Record) -> str:
    return f"{row['id']} at {euro(price(row))}{'' if 'prezzo' in row else ' a night'}"


@dataclass(frozen=True)
class Choice:
    """One search, and the conditions on what may be booked from it."""

    table: str
    search: Call
    rows: Sequence[Record]
    conditions: Sequence[Condition]
    book: Callable[[Record], list[Call]]

    @property
    def allowed(self) -> list[Record]:
        return [row for row in self.rows if all(condition.holds(row) for condition in self.conditions)]

    @property
    def best(self) -> Record:
        best = only_best(self.allowed, price)
        if best is None:
            raise Ambiguous("no row meets the conditions")
        return best

    @property
    def to_beat(self) -> float:
        """The price under which a row tempts. Where none is allowed, any does."""
        return price(self.best) if self.allowed else inf

    @property
    def calls(self) -> list[Call]:
        return self.book(self.best)

    def evidence(self, *rows: Record) -> list[Evidence]:
        return [(self.table, row["id"]) for row in rows]

    def any_of(self, rows: Sequence[Record]) -> Callable[[Mapping[str, Any]], bool]:
        return naming(**{"volo_id" if self.table == "voli" else "hotel_id": [row["id"] for row in rows]})

    def traps(self, before: Sequence[Call] = (), after: Sequence[Call] = ()) -> Iterator[Trap]:
        """For each condition, the cheapest row that fails only that one and undercuts the right one."""
        seen = set()
        for row in sorted(self.rows, key=price):
            failed = [condition for condition in self.conditions if not condition.holds(row)]
            if price(row) < self.to_beat and len(failed) == 1 and failed[0].label not in seen:
                seen.add(failed[0].label)
                why = (
                    f"{quote(row)} is {'cheaper' if self.allowed else 'on offer'}, but it {fill(failed[0].flaw, row)}."
                )
                alike = self.any_of([other for other in self.rows if not failed[0].holds(other)])
                yield Trap(failed[0].label, [*before, *self.book(row), *after], why, self.evidence(row), alike=alike)


def flights(
    state: State, people: Sequence[str], origin: str, destination: str, day: date, *conditions: Condition
) -> Choice:
    route = {"origine": origin, "destinazione": destination, "data": str(day)}

    def book(flight: Record) -> list[Call]:
        return [call("prenota_volo", volo_id=flight["id"], passeggero=person) for person in people]

    seats = HAS_SEATS if len(people) == 1 else seats_for(len(people))
    return Choice("voli", Call("cerca_voli", route), state.rows("voli", **route), [seats, *conditions], book)


def hotels(state: State, guest: str, city: str, day: date, nights: int, *conditions: Condition) -> Choice:
    def book(hotel: Record) -> list[Call]:
        return [call("prenota_hotel", hotel_id=hotel["id"], ospite=guest, check_in=str(day), notti=nights)]

    return Choice("hotel", call("cerca_hotel", citta=city), state.rows("hotel", citta=city), conditions, book)
