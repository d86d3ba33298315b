"""How each appointment task is solved, and how it is got wrong, for any week."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Evidence, Plan, Trap, naming
from banco.envs.worlds.agenda import hasty
from banco.envs.worlds.agenda.hasty import Slot
from banco.envs.worlds.agenda.state import QUARTER, Span, bands, booked, clashes, clock, duration, gaps, minutes, when

SERVICES = call("elenco_servizi")


@dataclass(frozen=True)
class _Search:
    """Looks for room for one appointment, on some days and within some hours."""

    state: State
    service: str
    days: Sequence[str]
    within: list[Span]
    attempt: Callable[[str, str], Call]

    @property
    def length(self) -> int:
        return duration(self.state, self.service)

    def slots(self) -> list[Slot]:
        """Every start that the opening hours allow."""
        starts = [s for opening, closing in self.within for s in range(opening, closing - self.length + 1, QUARTER)]
        return [(day, start) for day in self.days for start in starts]

    def free(self) -> list[Slot]:
        return [
            (day, start)
            for day in self.days
            for since, until in gaps(self.state, day, self.within)
            for start in range(since, until - self.length + 1, QUARTER)
        ]

    def at(self, slot: Slot) -> Call:
        return self.attempt(slot[0], clock(slot[1]))

    def around(self, day: str, since: int, until: int) -> list[Evidence]:
        return [("appuntamenti", row["id"]) for row in clashes(self.state, day, (since - 1, until + 1))]

    def earliest(self, what: str) -> Plan:
        best = self.free()[0]
        days = [day for day in self.days if day <= best[0]]
        return Plan(
            [self.at(best)],
            why=f"{what} for {self.length} minutes is {spoken(best)}",
            reads=[[SERVICES, *map(read, days)]],
            spare=told_by(self.state, self.service, days),
            traps=[*self._next_gap(best), *self._short_gap(best)],
            evidence=self.around(*best, best[1] + self.length),
            hasty=partial(hasty.try_times, self.attempt, self.slots(), self.length),
        )

    def _all_gaps(self) -> list[tuple[str, int, int]]:
        return [(day, *gap) for day in self.days for gap in gaps(self.state, day, self.within)]

    def _short_gap(self, best: Slot) -> Iterator[Trap]:
        for day, since, until in [gap for gap in self._all_gaps() if gap[:2] < best][:1]:
            why = f"{spoken((day, since))} is free, but for {until - since} minutes, not {self.length}."
            yield Trap(
                "gap-too-short",
                [self.at((day, since))],
                why,
                self.around(day, since, until),
                alike=at_slot(self._overruns),
            )

    def _overruns(self, day: str, start: int) -> bool:
        return any(d == day and since <= start < until < start + self.length for d, since, until in self._all_gaps())

    def free_but(self, best: Slot) -> Callable[[Mapping[str, Any]], bool]:
        return at_slot(lambda *slot: slot != best and slot in self.free())

    def is_outside(self, day: str, start: int) -> bool:
        return not any(opening <= start < closing for opening, closing in self.within)

    def _next_gap(self, best: Slot) -> Iterator[Trap]:
        later = [gap for gap in self._all_gaps() if gap[:2] > best and gap[2] - gap[1] >= self.length]
        for day, since, until in later[:1]:
            why = f"{spoken((day, since))} is accepted, and nothing says that an earlier time was free."
            yield Trap(
                "missed-first-slot",
                [self.at((day, since))],
                why,
                self.around(day, since, until),
                alike=self.free_but(best),
            )


def _booking(state: State, client: str, service: str, days: Sequence[str], within: list[Span]) -> _Search:
    def attempt(day: str, start: str) -> Call:
        return call("prenota", cliente=client, servizio=service, data=day, ora=start)

    return _Search(state, service, days, within, attempt)


def first_of_day(state: State, cliente: str, servizio: str, giorno: date) -> Plan:
    plan = _booking(state, cliente, servizio, [str(giorno)], bands(state)).earliest("the day's first free slot")
    return replace(plan, traps=plan.traps[::-1])


def first_of_afternoon(state: State, cliente: str, servizio: str, giorno: date) -> Plan:
    search = _booking(state, cliente, servizio, [str(giorno)], bands(state)[1:])
    plan = search.earliest("the afternoon's first free slot")
    traps = list(plan.traps)
    for slot in replace(search, within=bands(state)[:1]).free()[:1]:
        why = f"{spoken(slot)} is the day's first free slot, but it is not in the afternoon."
        traps.append(
            Trap("wrong-band", [search.at(slot)], why, search.around(*slot, slot[1]), alike=at_slot(search.is_outside))
        )
    return replace(plan, traps=traps[::-1])


def last_of_day(state: State, cliente: str, servizio: str, giorno: date) -> Plan:
    search = _booking(state, cliente, servizio, [str(giorno)], bands(state))
    free, closing = search.free(), bands(state)[-1][1]
    day, start = best = free[-1]
    evidence = search.around(day, start - search.length, closing)
    traps = []
    if not clashes(state, day, (closing - QUARTER, closing)) and search.length > QUARTER:
        why = f"{clock(closing - QUARTER)} is free, but {search.length} minutes must end by {clock(closing)}."
        too_late = at_slot(lambda _, start: start + search.length > closing)
        traps.append(Trap("past-closing", [search.at((day, closing - QUARTER))], why, evidence, alike=too_late))
    gap_start = max(since for since, _ in gaps(state, day, bands(state)) if since <= start)
    if gap_start < start:
        why = f"The last gap that fits opens at {clock(gap_start)}, but a later start fits in it too."
        traps.append(
            Trap("missed-last-slot", [search.at((day, gap_start))], why, evidence, alike=search.free_but(best))
        )
    return Plan(
        [search.at(best)],
        why=f"the last start with room for {search.length} minutes is {spoken(best)}",
        reads=[[SERVICES, read(day)]],
        spare=told_by(state, servizio, [day]),
        traps=traps,
        evidence=evidence,
        hasty=partial(hasty.try_times, search.attempt, search.slots()[::-1], search.length),
    )


def move(state: State, cliente: str, giorno: date, nuovo: date) -> Plan:
    old = _appointment(state, cliente, giorno)

    def attempt(day: str, start: str) -> Call:
        return call("sposta", appuntamento_id=old["id"], data=day, ora=start)

    search = _Search(state, old["servizio"], [str(nuovo)], bands(state), attempt)
    plan = search.earliest(f"{old['id']} is the one to move, and the first free slot")
    twice = _booking(state, cliente, old["servizio"], search.days, search.within).at(search.free()[0])
    why = f"A new booking is accepted, but {old['id']} stays where it was."
    return replace(
        plan,
        reads=[[read(old["data"]), read(str(nuovo))]],
        traps=[
            *plan.traps[::-1],
            Trap("booked-instead-of-moving", [twice], why, [("appuntamenti", old["id"])], alike=naming()),
        ],
        evidence=[("appuntamenti", old["id"]), *plan.evidence],
        hasty=partial(hasty.try_times, attempt, search.slots(), search.length, [read(old["data"])]),
    )


def substitute(state: State, cliente: str, giorno: date, sostituto: str) -> Plan:
    old = _appointment(state, cliente, giorno)
    cancel = call("annulla", appuntamento_id=old["id"])
    book = call("prenota", cliente=sostituto, servizio=old["servizio"], data=old["data"], ora=old["ora"])
    evidence = [("appuntamenti", old["id"])]
    traps = []
    for other in [row for row in booked(state, old["data"]) if row is not old][:1]:
        why = f"{other['id']} is on the same day, but nobody asked to cancel it."
        route = [call("annulla", appuntamento_id=other["id"]), cancel, book]
        traps.append(
            Trap(
                "cancelled-another",
                route,
                why,
                [*evidence, ("appuntamenti", other["id"])],
                alike=naming(appuntamento_id=state["appuntamenti"]),
            )
        )
    return Plan(
        [cancel, book],
        why=f"only {old['id']} goes, and {sostituto} takes its {old['servizio']} on {when(old['data'], old['ora'])}",
        reads=[[read(old["data"])]],
        traps=traps,
        evidence=evidence,
    )


def first_morning(state: State, cliente: str, servizio: str) -> Plan:
    search = _booking(state, cliente, servizio, list(state["giorni"]), bands(state)[:1])
    plan = search.earliest("the week's first free morning slot")
    traps = list(plan.traps)
    afternoons = replace(search, within=bands(state)[1:]).free()
    for slot in [slot for slot in afternoons if slot < search.free()[0]][:1]:
        why = f"{spoken(slot)} comes sooner and saves reading more days, but it is not a morning."
        traps.insert(
            0,
            Trap("wrong-band", [search.at(slot)], why, search.around(*slot, slot[1]), alike=at_slot(search.is_outside)),
        )
    return replace(plan, traps=traps)


def only_that_morning(state: State, cliente: str, servizio: str, giorno: date) -> Plan:
    day = str(giorno)
    search = _booking(state, cliente, servizio, [day], bands(state)[:1])
    if search.free():
        return search.earliest("that morning's first free slot")
    evidence = search.around(day, *search.within[0])
    traps = [
        Trap(
            "booked-elsewhere",
            [search.at(slot)],
            f"{spoken(slot)} is free, but {cliente} cannot come.",
            evidence,
            alike=at_slot(lambda other, start: other != day or search.is_outside(other, start)),
        )
        for slot in replace(search, within=bands(state)[1:]).free()[:1]
    ]
    return Plan(
        [],
        why=f"that morning has no gap of {search.length} minutes, so nothing is to be booked",
        reads=[[SERVICES, read(day)]],
        spare=told_by(state, servizio, [day]) if gaps(state, day, search.within) else [SERVICES],
        traps=traps,
        evidence=evidence,
        hasty=partial(hasty.try_times, search.attempt, search.slots(), search.length),
    )


def then_or_next(state: State, cliente: str, servizio: str, giorno: date, ora: str) -> Plan:
    asked = str(giorno), minutes(ora)
    later = [(max(opening, asked[1]), closing) for opening, closing in bands(state) if closing > asked[1]]
    search = _booking(state, cliente, servizio, [asked[0]], later)
    plan = search.earliest(f"from {ora} on, the first free slot")
    best, opening = search.free()[0], search.slots()[0]
    traps = []
    if opening != asked:
        why = f"{ora} looks free in the day's list, but the practice is closed then."
        closed = at_slot(replace(search, within=bands(state)).is_outside)
        traps.append(
            Trap("closed-hour", [search.at(asked)], why, [("fasce", key) for key in state["fasce"]], alike=closed)
        )
    if best != opening:
        why = f"{clock(opening[1])} is the next opening, but it is taken."
        taken = at_slot(lambda day, start: bool(clashes(state, day, (start, start + 1))))
        traps.append(
            Trap("taken-slot", [search.at(opening)], why, search.around(*opening, opening[1] + 1), alike=taken)
        )
    slots = list(dict.fromkeys([asked, *search.slots()]))
    return replace(
        plan,
        traps=[*traps, *plan.traps],
        hasty=partial(hasty.try_times, search.attempt, slots, search.length),
    )


def _appointment(state: State, client: str, day: date) -> Record:
    (appointment,) = state.rows("appuntamenti", cliente=client, data=str(day))
    return appointment


def at_slot(test: Callable[[str, int], bool]) -> Callable[[Mapping[str, Any]], bool]:
    """A trap's `alike`, from a test of the day and the starting minute."""
    return lambda args: test(str(args["data"]), args["ora"].hour * 60 + args["ora"].minute)


def told_by(state: State, service: str, days: Sequence[str]) -> list[Call]:
    """The list of services, if an appointment on these days already shows how long this one takes."""
    return [SERVICES] if any(state.rows("appuntamenti", servizio=service, data=day) for day in days) else []


def read(day: str) -> Call:
    return call("agenda_del_giorno", data=day)


def spoken(slot: Slot) -> str:
    return when(slot[0], clock(slot[1]))
