"""G9: the therapist is away for a day, and its patients compete for the week's gaps."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial
from itertools import islice

from banco.envs.contract.call import Call, call
from banco.envs.contract.names import fold
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous, Plan, Trap, naming
from banco.envs.contract.templates import spell
from banco.envs.worlds.agenda import packing
from banco.envs.worlds.agenda.state import QUARTER, bands, clock, duration, gaps, minutes, when
from banco.envs.worlds.agenda.tools import sposta

DAY = 24 * 60 // QUARTER
MAX_TURNS = 40
"""Twice what one call a turn needs at the top level, and too few to search by moving people about."""
Window = tuple[str, str, str]
"""A day, from and to."""


class Patients(tuple[tuple[str, tuple[Window, ...]], ...]):
    """Each one's name, and when they can come."""

    @property
    def italian(self) -> str:
        return self._lines("giorno")

    @property
    def english(self) -> str:
        return self._lines("day")

    def _lines(self, weekday: str) -> str:
        def told(day: str, since: str, until: str) -> str:
            return f"{spell(date.fromisoformat(day), weekday)[:3]} {since}-{until}"

        return "\n".join(f"- {name}: {', '.join(told(*window) for window in windows)}" for name, windows in self)


class Absence:
    """The request as a packing problem. Patients are numbered as it lists them."""

    def __init__(self, state: State, giorno: date, pazienti: Patients) -> None:
        self.days, self.away = list(state["giorni"]), str(giorno)
        self.rows = [state.rows("appuntamenti", cliente=name, data=self.away)[0] for name, _ in pazienti]
        self.sizes = [duration(state, row["servizio"]) // QUARTER for row in self.rows]
        self.windows = [[self.mask(day, minutes(a), minutes(b)) for day, a, b in own] for _, own in pazienti]
        others = [day for day in self.days if day != self.away]
        self.free = sum(self.mask(day, *gap) for day in others for gap in gaps(state, day, bands(state)))
        self.anywhere = {patient: placements(self.free, size) for patient, size in enumerate(self.sizes)}
        self.options = {
            patient: [mask for mask in masks if self.suits(patient, mask)] for patient, masks in self.anywhere.items()
        }

    def mask(self, day: str, since: int, until: int) -> int:
        return packing.placement(self.days.index(day) * DAY + since // QUARTER, (until - since) // QUARTER)

    def suits(self, patient: int, mask: int) -> bool:
        return any(mask & window == mask for window in self.windows[patient])

    def slot(self, mask: int) -> tuple[str, str]:
        day, quarter = divmod(packing.first_quarter(mask), DAY)
        return self.days[day], clock(quarter * QUARTER)

    def moves(self, seating: packing.Seating) -> list[Call]:
        slots = ((self.rows[patient]["id"], *self.slot(mask)) for patient, mask in seating.items())
        return [call("sposta", appuntamento_id=key, data=day, ora=start) for key, day, start in slots]

    def by_trial_and_error(self) -> packing.Seating:
        sized = enumerate(zip(self.windows, self.sizes, strict=True))
        tries = {patient: [m for one in own for m in placements(one, size)] for patient, (own, size) in sized}
        return packing.trial_and_error(tries, self.free, MAX_TURNS)

    def fault(self, answer: packing.Seating, patient: int, mask: int) -> str | None:
        name, right = self.rows[patient]["cliente"], when(*self.slot(answer[patient]))
        if not self.suits(patient, mask):
            return f"{name} cannot come for the whole of that time, and belongs on {right}"
        for other in (other for other in answer if other != patient and answer[other] & mask):
            return (
                f"{name} can come then, but everyone fits only if {self.rows[other]['cliente']} "
                f"has {when(*self.slot(answer[other]))} and {name} has {right}"
            )
        return None

    def blame(self, answer: packing.Seating, write: Call) -> str | None:
        if write.tool != "sposta":
            return "the request was to move that day's appointments, each to the one time that lets everyone fit"
        args = sposta.read(write.args)
        for patient, row in enumerate(self.rows):
            if fold(row["id"]) == fold(args["appuntamento_id"]):
                start = args["ora"].hour * 60 + args["ora"].minute
                mask = self.mask(str(args["data"]), start, start + self.sizes[patient] * QUARTER)
                return self.fault(answer, patient, mask)
        return None


def placements(free: int, size: int) -> list[int]:
    """Every run of `size` quarter hours within `free`, earliest first."""
    found, rest = [], free
    while rest:
        mask = packing.placement(packing.first_quarter(rest), size)
        if mask & free == mask:
            found.append(mask)
        rest &= rest - 1
    return found


def move_everyone(state: State, giorno: date, pazienti: Patients) -> Plan:
    absence = Absence(state, giorno, pazienti)
    answers = list(islice(packing.seatings(absence.options), 2))
    if len(answers) != 1:
        raise Ambiguous("the patients do not fit in exactly one way")
    answer = dict(sorted(answers[0].items()))
    places = (f"{absence.rows[patient]['id']} on {when(*absence.slot(mask))}" for patient, mask in answer.items())
    used = {str(giorno), *(absence.slot(mask)[0] for mask in answer.values())}
    return Plan(
        absence.moves(answer),
        why=f"everyone fits in one way only: {', '.join(places)}",
        reads=[[call("agenda_del_giorno", data=day) for day in absence.days]],
        spare=[call("agenda_del_giorno", data=day) for day in absence.days if day not in used],
        traps=list(_traps(absence, answer)),
        evidence=[("appuntamenti", row["id"]) for row in absence.rows],
        blame=partial(absence.blame, answer),
    )


def _traps(absence: Absence, answer: packing.Seating) -> Iterator[Trap]:
    def trap(label: str, seating: packing.Seating, lure: str, suits: bool) -> Iterator[Trap]:
        wrong = [(p, mask) for p, mask in seating.items() if mask != answer[p] and absence.suits(p, mask) == suits]
        for patient, mask in wrong[:1]:
            row = absence.rows[patient]
            why = f"{when(*absence.slot(mask))} {lure} {absence.fault(answer, patient, mask)}."
            same = {p: m for p, m in seating.items() if m == answer[p] or absence.suits(p, m) == suits}
            yield Trap(label, absence.moves(same), why, [("appuntamenti", row["id"])])

    for where in ("earliest", "latest"):
        seating = packing.greedy(absence.options, min, packing.WHERE[where])
        if seating != answer:
            yield from trap("took-a-needed-gap", seating, "is free and the move is accepted.", True)
            break
    seating = packing.greedy(absence.anywhere, min, packing.WHERE["earliest"])
    yield from trap("patient-unavailable", seating, "is accepted, as the book knows nobody's availability:", False)
    last = absence.rows[-1]
    route = [*absence.moves(answer)[:-1], call("annulla", appuntamento_id=last["id"])]
    why = f"Cancelling {last['id']} empties the day too, but {last['cliente']} is left with no appointment."
    yield Trap("cancelled-instead-of-moving", route, why, [("appuntamenti", last["id"])], alike=naming())


def _shortcut(seat: Callable[[Absence], packing.Seating]) -> Callable[..., Sequence[Call]]:
    def writes(state: State, giorno: date, pazienti: Patients) -> list[Call]:
        absence = Absence(state, giorno, pazienti)
        return absence.moves(seat(absence))

    return writes


def _by_rule(rule: Callable[[packing.Options], packing.Seating]) -> Callable[..., Sequence[Call]]:
    return _shortcut(lambda absence: rule(absence.options))


SHORTCUTS = {
    **{name: _by_rule(rule) for name, rule in packing.RULES.items()},
    "trial-and-error": _shortcut(Absence.by_trial_and_error),
    "first-accepted": _shortcut(lambda absence: packing.greedy(absence.anywhere, min, packing.WHERE["earliest"])),
}
