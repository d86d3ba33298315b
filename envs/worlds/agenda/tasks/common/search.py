"""Searches the book for a time for one appointment, and plans the call that takes it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous, Evidence, Plan, Script, Trap
from banco.envs.worlds.agenda.state import QUARTER, Span, booked, clashes, clock, describe_time, duration, minutes, span

Slot = tuple[str, int]
"""A day and a start time."""
READ_SERVICES = call("elenco_servizi")


def read_day(day: str) -> Call:
    return call("agenda_del_giorno", data=day)


def describe_slot(slot: Slot) -> str:
    return describe_time(slot[0], clock(slot[1]))


class Gap(NamedTuple):
    """A stretch of time with no appointment."""

    start: int
    end: int
    starts: range
    """The times at which the new appointment can start in it. There may be none."""

    @property
    def width(self) -> int:
        return self.end - self.start


def find_gaps(taken: Sequence[Span], hours: Sequence[Span], length: int, pause: int) -> Iterator[Gap]:
    """Yields a day's gaps within `hours`, earliest first. `taken` holds its appointments, in the same order."""
    for opening, closing in hours:
        for (_, free_from), (free_until, _) in zip([(0, 0), *taken], [*taken, (24 * 60, 0)], strict=True):
            start, end = max(free_from, opening), min(free_until, closing)
            if start < end:
                last_start = min(free_until - pause, closing) - length
                yield Gap(start, end, range(max(free_from + pause, opening), last_start + 1, QUARTER))


@dataclass(frozen=True)
class Search:
    """A request for a time on certain days, within certain hours. Its gaps and slots are listed best first."""

    state: State
    client: str
    service: str
    days: Sequence[str]
    hours: Sequence[Span]
    pause: int = 0
    """The minutes to leave between this appointment and the others. The book itself does not enforce them."""
    latest: bool = False
    """Whether the latest time is wanted, instead of the earliest."""
    moved_id: str | None = None
    """The id of the appointment to move. Without one, a new appointment is booked."""

    @property
    def length(self) -> int:
        return duration(self.state, self.service)

    @property
    def direction(self) -> int:
        return -1 if self.latest else 1

    @cached_property
    def gaps(self) -> list[tuple[str, Gap]]:
        """The gaps within the days and hours asked for, each with its day."""
        taken = {day: [span(self.state, row) for row in booked(self.state, day)] for day in self.days}
        gaps = [(day, gap) for day in self.days for gap in find_gaps(taken[day], self.hours, self.length, self.pause)]
        return gaps[:: self.direction]

    @cached_property
    def slots(self) -> list[Slot]:
        """The slots that meet the request."""
        return [(day, start) for day, gap in self.gaps for start in gap.starts[:: self.direction]]

    def best_slot(self) -> Slot:
        """Returns the answer. Raises `Ambiguous` if there is no room, which a level 0 prompt does not allow for."""
        if not self.slots:
            raise Ambiguous("there is no room for the appointment")
        return self.slots[0]

    def accepted_slots(self) -> list[Slot]:
        """Returns the slots that the book would accept, whether or not they keep the pause."""
        return replace(self, pause=0).slots

    def possible_slots(self) -> list[Slot]:
        """Returns the slots that would be accepted if the book were empty."""
        starts = [start for since, until in self.hours for start in range(since, until - self.length + 1, QUARTER)]
        return [(day, start) for day in self.days for start in starts][:: self.direction]

    def is_outside_hours(self, slot: Slot) -> bool:
        return not any(since <= slot[1] < until for since, until in self.hours)

    def take(self, slot: Slot) -> Call:
        """Returns the call that books the appointment in this slot, or moves it there."""
        day, start = slot[0], clock(slot[1])
        if self.moved_id:
            return call("sposta", appuntamento_id=self.moved_id, data=day, ora=start)
        return call("prenota", cliente=self.client, servizio=self.service, data=day, ora=start)

    def take_first(self, slots: Sequence[Slot]) -> list[Call]:
        """Returns the call that takes the first of the slots, or no call if there are none."""
        return [self.take(slot) for slot in slots[:1]]

    def touching(self, day: str, since: int, until: int) -> list[Evidence]:
        """Returns the appointments that overlap or adjoin a stretch of time."""
        return [("appuntamenti", row["id"]) for row in clashes(self.state, day, (since - 1, until + 1))]

    def neighbours(self, slot: Slot) -> list[Evidence]:
        """Returns the appointments that decide whether a slot meets the request."""
        day, start = slot
        return self.touching(day, start - self.pause, start + self.length + self.pause)


def plan_search(search: Search, wanted: str, traps: Iterable[Trap]) -> Plan:
    """Returns the plan that takes the best slot, or does nothing if there is none.

    `wanted` names the slot in the explanation of a request with no pause, as in "the day's first free slot".
    """
    best = search.slots[0] if search.slots else None
    days = [day for day in search.days if best is None or day <= best[0]]
    # A day's list shows how long a service takes, if someone has booked it that day.
    days_show_length = any(search.state.rows("appuntamenti", servizio=search.service, data=day) for day in days)
    return Plan(
        search.take_first(search.slots),
        why=_explain(search, wanted, best),
        reads=[[READ_SERVICES, *map(read_day, days)]],
        spare=[READ_SERVICES] if days_show_length else [],
        traps=list(traps),
        evidence=search.neighbours(best) if best else [],
        hasty=partial(try_slots, search, search.possible_slots()),
    )


def _explain(search: Search, wanted: str, best: Slot | None) -> str:
    room = f"room for {search.length} minutes with {search.pause} free between it and other appointments"
    if best is None:
        return f"no time that the request allows has {room}, so nothing is to change"
    if search.pause:
        return f"the {'last' if search.latest else 'first'} time allowed with {room} is {describe_slot(best)}"
    return f"{wanted} for {search.length} minutes is {describe_slot(best)}"


def try_slots(search: Search, slots: Sequence[Slot], reads: Sequence[Call] = ()) -> Script:
    """Plays the hasty bot: without reading the day, it tries each slot that no ko has ruled out.

    It gives up at a ko that explains nothing.
    """
    if reads:
        yield reads
    while slots:
        tried, *slots = slots
        (result,) = yield [search.take(tried)]
        if result.ko is None:
            return
        for holder in result.ko.facts.get("holders", ()):
            since, until = minutes(holder["start"]), minutes(holder["end"])
            slots = [
                (day, start) for day, start in slots if day != tried[0] or not since - search.length < start < until
            ]


def first_accepted(search_for: Callable[..., Search]) -> Callable[..., list[Call]]:
    """Returns the shortcut that takes the first slot which the world would accept, whatever else the request says."""

    def shortcut(state: State, **params: Any) -> list[Call]:
        search = search_for(state, **params)
        return search.take_first(search.accepted_slots())

    return shortcut
