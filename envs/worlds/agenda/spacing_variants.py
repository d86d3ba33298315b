"""Weeks for level 1. Each seed's lot fixes where the answer stands, so that no place is likelier than another."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous
from banco.envs.worlds.agenda.spacing import Gap, hours, openings
from banco.envs.worlds.agenda.state import DATA, QUARTER, Span, build, clock, minutes, span
from banco.envs.worlds.agenda.tasks import Service
from banco.envs.worlds.agenda.variants import MONDAYS
from banco.envs.worlds.agenda.waiting import Waiting
from banco.envs.worlds.people import people

_BANDS = [(minutes(opening), minutes(closing)) for opening, closing in DATA["fasce"]]
_SERVICES = {row["durata_minuti"]: Service(row["servizio"]) for row in DATA["servizi"]}
_GAPS = (0, 15, 15, 15, 30, 45, 60, 60, 75, 90, 105)
_SHORT, _LONG = (15, 15, 30, 30, 60), (30, 60, 60, 90)
Place = tuple[int, int] | None
"""The answer's gap, ranked by time and by width; None when nothing fits."""
_HALF_DAY: Sequence[Place] = (None, (0, 2), (0, 2), (1, 1), (1, 1), (2, 0), (2, 1), (3, 0), (3, 0))
_WHOLE_DAY: Sequence[Place] = (None, (0, 4), (1, 3), (1, 3), (2, 2), (2, 2), (3, 1), (4, 1), (4, 0), (5, 0))
_LAYOUT_TRIES = 200
_WAITING = 5


def generate(task: str, level: int, dice: Dice) -> Variant:
    monday = dice.pick(MONDAYS)
    days = [monday + timedelta(days=n) for n in range(5)]
    # The lot's later digits are as good as further lots.
    day, branch = days[int(dice.lot * 5_000) % 5], int(dice.lot * 1_000_000) % 100
    names = people(dice, 40)
    week = {other: _layout(dice, _LONG) for other in days}
    if task == "G5":
        return _cancellation(dice, _book(dice, week, names[_WAITING:]), names[:_WAITING])
    length, pause = dice.pick((30, 30, 60)), dice.pick((15, 15, 30))
    params: dict[str, Any] = {"cliente": names[0], "servizio": _SERVICES[length], "giorno": day, "pausa": pause}
    asked = 0
    if task == "G8":
        asked = _BANDS[0][1] + dice.between(0, 45, QUARTER) if branch < 60 else dice.between(540, 660, QUARTER)
        params["ora"] = clock(asked)
    within = hours(task, _BANDS, asked)
    places = _WHOLE_DAY if len(within) > 1 else _HALF_DAY
    place = None if task == "G7" and branch < 15 else places[int(dice.lot * len(places))]

    def arrange(wanted: Callable[[list[Gap]], bool], widths: Sequence[int] = _GAPS) -> list[Span]:
        for _ in range(_LAYOUT_TRIES):
            taken = _layout(dice, _SHORT, widths)
            if wanted(list(openings(taken, within, length, pause))[:: -1 if task == "G3" else 1]):
                return taken
        raise Ambiguous("the answer does not stand where the lot wants it")

    def lures(gaps: list[Gap], width: int = length) -> int:
        """Gaps in which the book accepts a time, though the request does not."""
        return sum(until - since >= width and not starts for since, until, starts in gaps)

    as_asked = task == "G8" and branch >= 85
    if as_asked:
        week[day] = arrange(lambda gaps: any(asked in gap[2] for gap in gaps))
    elif place:
        # Half a day has no room for a lure as well as two later gaps that fit.
        lured = place[0] > 0 and place != (2, 1) and branch % 5 > 0
        week[day] = arrange(lambda gaps: _place(gaps) == place and lures(gaps[: place[0]]) >= lured)
    else:
        # Wide enough for one pause of the two, lest a careless try be refused and pass for doing nothing.
        wide = length + pause
        week[day] = arrange(lambda gaps: not _place(gaps) and lures(gaps, wide) == len(gaps) > 1, (0, wide, wide))
    if task == "G6":
        del params["giorno"]
        full = [other for other in days if other < day or (other > day and not place)]
        widths = (0, QUARTER, length, length + pause, length + pause)
        week |= {other: arrange(lambda gaps: not _place(gaps), widths) for other in full}
    state = _book(dice, week, names[1:])
    if task == "G4":
        rows = [row for row in state.rows("appuntamenti", servizio=params.pop("servizio")) if row["data"] != str(day)]
        if not rows:
            raise Ambiguous("nobody has that service")
        old = dice.pick(rows)
        params |= {"cliente": old["cliente"], "giorno": date.fromisoformat(old["data"]), "nuovo": day}
    traps = {"G2": ["wrong-band"], "G7": ["booked-elsewhere"]}.get(task, [])
    if task in ("G1", "G4", "G6") and place and place[0] > 1:
        traps = ["gap-too-short"]
    if task == "G3" and place and place[0]:
        traps = ["past-closing"]
    return Variant(state, params, traps, nothing_to_do=not (place or as_asked))


def _place(gaps: list[Gap]) -> Place:
    for rank, (since, until, starts) in enumerate(gaps):
        if starts:
            return rank, sum(end - start > until - since for start, end, _ in gaps)
    return None


def _layout(dice: Dice, lengths: Sequence[int], widths: Sequence[int] = _GAPS) -> list[Span]:
    taken = []
    for end, closing in _BANDS:
        while (start := end + dice.pick(widths)) < closing:
            if fitting := [length for length in lengths if start + length <= closing]:
                taken.append((start, start + dice.pick(fitting)))
            end = taken[-1][1] if fitting else closing
    return taken


def _book(dice: Dice, week: dict[date, list[Span]], names: Sequence[str]) -> State:
    slots = dice.shuffled((day, *taken) for day in week for taken in week[day])
    if len(slots) > len(names):
        raise Ambiguous("the week is too crowded")
    rows = [
        {"id": f"A{n:02}", "data": str(day), "ora": clock(start), "servizio": str(_SERVICES[end - start])}
        | {"cliente": names[n - 1]}
        for n, (day, start, end) in enumerate(slots, 1)
    ]
    return build({**DATA, "giorni": list(map(str, week)), "appuntamenti": rows})


def _cancellation(dice: Dice, state: State, names: Sequence[str]) -> Variant:
    """Those who cannot come mostly miss by a quarter hour or two, at either end."""
    old = dice.pick(state.rows("appuntamenti"))
    start, end = span(state, old)
    if end - start < 60 or start < _BANDS[0][0] + 60 or end > _BANDS[1][1] - 60:
        raise Ambiguous("there is no room for near misses")
    heir, waiting = int(dice.lot * (_WAITING + 1)), []
    for rank, name in enumerate(names):
        width = end - start + dice.between(0, 60, QUARTER)
        if rank == heir or (rank > heir and dice.chance(40)):
            since = dice.between(end - width, start, QUARTER)
        else:
            miss = dice.between(15, 30, QUARTER)
            since = start + miss if dice.chance(50) else end - miss - width
        waiting.append((name, clock(since), clock(since + width)))
    params = {"cliente": old["cliente"], "giorno": date.fromisoformat(old["data"]), "attesa": Waiting(waiting)}
    return Variant(state, params, ("cancelled-another",))
