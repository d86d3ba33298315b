"""Level 1 of the tasks that look for a time: a pause is to be kept, which the book itself does not enforce."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Plan, Trap, naming
from banco.envs.worlds.agenda import hasty
from banco.envs.worlds.agenda.hasty import Slot
from banco.envs.worlds.agenda.rules import SERVICES, at_slot, read, spoken, told_by
from banco.envs.worlds.agenda.state import QUARTER, Span, bands, booked, clashes, clock, duration, minutes, span

Gap = tuple[int, int, range]
"""From, to, and the starts within it that keep the pause."""


def openings(taken: Sequence[Span], within: Sequence[Span], length: int, pause: int) -> Iterator[Gap]:
    """A day's free stretches in order, from its appointments in order."""
    for opening, closing in within:
        for (_, end), (start, _) in zip([(0, 0), *taken], [*taken, (24 * 60, 0)], strict=True):
            if max(end, opening) < min(start, closing):
                starts = range(max(end + pause, opening), min(start - pause, closing) - length + 1, QUARTER)
                yield max(end, opening), min(start, closing), starts


def hours(task: str, open_hours: list[Span], since: int = 0) -> list[Span]:
    """The part of the day that a task's request allows."""
    part = {"G2": open_hours[1:], "G6": open_hours[:1], "G7": open_hours[:1]}.get(task, open_hours)
    return [(max(opening, since), closing) for opening, closing in part if closing > since]


@dataclass(frozen=True)
class Request:
    """Any of the seven, at either level. Gaps and slots come in the order that it prefers."""

    task: str
    state: State
    client: str
    service: str
    days: Sequence[str]
    within: list[Span]
    pause: int
    asked: int
    moved: str | None

    @classmethod
    def of(cls, task: str, state: State, cliente: str, giorno: date | None = None, **params: Any) -> "Request":
        old = state.rows("appuntamenti", cliente=cliente, data=str(giorno))[0] if task == "G4" else {}
        days = [str(params.get("nuovo", giorno))] if giorno else list(state["giorni"])
        service, asked = params.get("servizio") or old["servizio"], minutes(params.get("ora", "0:00"))
        within = hours(task, bands(state), asked)
        return cls(task, state, cliente, service, days, within, params.get("pausa", 0), asked, old.get("id"))

    @property
    def length(self) -> int:
        return duration(self.state, self.service)

    @property
    def step(self) -> int:
        return -1 if self.task == "G3" else 1

    def gaps(self) -> list[tuple[str, Gap]]:
        taken = {day: [span(self.state, row) for row in booked(self.state, day)] for day in self.days}
        found = [(day, gap) for day in taken for gap in openings(taken[day], self.within, self.length, self.pause)]
        return found[:: self.step]

    def slots(self) -> list[Slot]:
        return [(day, start) for day, gap in self.gaps() for start in gap[2][:: self.step]]

    def accepted(self) -> list[Slot]:
        return replace(self, pause=0).slots()

    def attempt(self, day: str, start: str) -> Call:
        if self.moved:
            return call("sposta", appuntamento_id=self.moved, data=day, ora=start)
        return call("prenota", cliente=self.client, servizio=self.service, data=day, ora=start)

    def at(self, slots: Sequence[Slot]) -> list[Call]:
        """The write for the first of them, if any."""
        return [self.attempt(day, clock(start)) for day, start in slots[:1]]

    def near(self, slot: Slot) -> list[tuple[str, str]]:
        stretch = slot[1] - self.pause - 1, slot[1] + self.length + self.pause + 1
        return [("appuntamenti", row["id"]) for row in clashes(self.state, slot[0], stretch)]


def keep_pause(task: str, state: State, **params: Any) -> Plan:
    request = Request.of(task, state, **params)
    slots, length = request.slots(), request.length
    room = f"room for {length} minutes with {request.pause} free between it and other appointments"
    why = f"no time that the request allows has {room}, so nothing is to change"
    if slots:
        why = f"the {'last' if task == 'G3' else 'first'} time allowed with {room} is {spoken(slots[0])}"
    days = [day for day in request.days if not slots or day <= slots[0][0]]
    first = [read(str(params["giorno"])) if request.moved else SERVICES]
    starts = [start for since, until in request.within for start in range(since, until - length + 1, QUARTER)]
    tries = [(day, start) for day in request.days for start in starts][:: request.step]
    return Plan(
        request.at(slots),
        why=why,
        reads=[[*first, *map(read, days)]],
        spare=[] if request.moved else told_by(state, params["servizio"], days),
        traps=list(_traps(request)),
        evidence=request.near(slots[0]) if slots else [],
        hasty=partial(hasty.try_times, request.attempt, tries, length, first if request.moved else ()),
    )


def _traps(request: Request) -> Iterator[Trap]:
    def trap(label: str, wrong: Sequence[Slot], why: str) -> Iterator[Trap]:
        for slot in wrong[:1]:
            alike = at_slot(lambda *tried: tried in wrong)
            yield Trap(label, request.at(wrong), f"{spoken(slot)} {why}.", request.near(slot), alike=alike)

    task, state, length, slots = request.task, request.state, request.length, request.slots()
    tight = [slot for slot in request.accepted() if slot not in slots]
    yield from trap("no-pause", tight, f"is accepted, but leaves under {request.pause} minutes next to an appointment")
    whole_day = replace(request, within=bands(state))
    elsewhere = [slot for slot in whole_day.slots() if slot not in slots]
    label = "wrong-band" if task in ("G2", "G6") else "booked-elsewhere"
    yield from trap(label, elsewhere, "has room, but is not in the hours that were asked for")
    day, closing = request.days[0], request.within[-1][1]
    if task == "G8" and request.asked < request.within[0][0]:
        closed = [(day, start) for start in range(request.asked, request.within[0][0], QUARTER)]
        yield from trap("closed-hour", closed, "looks free in the day's list, but the practice is closed then")
    if task == "G3" and length > QUARTER and not clashes(state, day, (closing - QUARTER, closing)):
        late = [(day, closing - early) for early in range(QUARTER, length, QUARTER)]
        yield from trap("past-closing", late, f"is free, but {length} minutes must end by {clock(closing)}")
    short = [(day, since) for day, (since, until, _) in request.gaps() if until - since < length]
    sooner = [slot for slot in short if not slots or (slot > slots[0] if task == "G3" else slot < slots[0])]
    yield from trap("gap-too-short", sooner, f"is free, but not for {length} minutes")
    label, better = ("missed-last-slot", "a later") if task == "G3" else ("missed-first-slot", "an earlier")
    yield from trap(label, slots[1:], f"is accepted, and nothing says that {better} time had room")
    if request.moved and slots:
        why = f"A new booking is accepted, but {request.moved} stays where it was."
        route = replace(request, moved=None).at(slots)
        yield Trap("booked-instead-of-moving", route, why, [("appuntamenti", request.moved)], alike=naming())


def _in_gap(rank: int, by_size: int = 0) -> Callable[[Request], list[Slot]]:
    """Takes a gap by its place alone, and keeps the pause on the side that it comes from."""

    def pick(request: Request) -> list[Slot]:
        gaps = request.gaps()
        if by_size:
            gaps = sorted(gaps[::by_size], key=lambda gap: gap[1][0] - gap[1][1])
        return [(day, gap[2].start if request.step > 0 else gap[2].stop - 1) for day, gap in gaps[rank:]]

    return pick


_CHOICES: dict[str, Callable[[Request], list[Slot]]] = {
    "first-accepted": Request.accepted,
    "first-accepted-plus-pause": lambda r: [(day, start + r.step * r.pause) for day, start in r.accepted()],
    "last-accepted": lambda request: request.accepted()[::-1],
    "nothing": lambda request: [],
    "as-asked": lambda request: [(request.days[0], request.asked or request.within[0][0])],
    **{f"gap-{rank + 1}": _in_gap(rank) for rank in range(5)},
    **{f"gap-{rank}-from-the-end": _in_gap(-rank) for rank in (1, 2, 3)},
    **{f"widest-gap-{rank + 1}": _in_gap(rank, by_size=1) for rank in range(3)},
    "last-widest-gap": _in_gap(0, by_size=-1),
}


def shortcuts(task: str) -> dict[str, Callable[..., Sequence[Call]]]:
    def writes(pick: Callable[[Request], list[Slot]], state: State, **params: Any) -> list[Call]:
        request = Request.of(task, state, **params)
        return request.at(pick(request))

    return {name: partial(writes, pick) for name, pick in _CHOICES.items()}
