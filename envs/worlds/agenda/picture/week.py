"""Draws the week: each day with its gaps, the refused calls, and what the request needs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from banco.envs.contract.picture import Chart, Mark, Row, Scene, Span, Status
from banco.envs.contract.templates import spell
from banco.envs.worlds.agenda.picture.days import Days, gaps
from banco.envs.worlds.agenda.state import bands, clock, duration, minutes
from banco.envs.worlds.agenda.tools import prenota, sposta
from banco.envs.worlds.pictures import call_numbers, calls_to, short_day

_REFUSALS_WITH_TIMES = 3
"""On a day with more refused times than this, the marks have only their numbers, so that they stay on few lines."""


class _Attempt(NamedTuple):
    """A call that tried to put an appointment at a time."""

    number: int
    day: str
    time: int


def chart(scene: Scene, days: Days) -> Chart:
    """Returns a row for each day, with what the request asks for under the day on which it is wanted."""
    params = scene.params
    (opening, _), (_, closing) = bands(scene.state)
    refused = _attempts(scene, accepted=False)
    named = [day for day in days if day == str(params.get("nuovo") or params.get("giorno"))]
    needs_room = (named or days) if params.keys() & {"servizio", "nuovo"} else ()
    tried = [*refused, *_attempts(scene, accepted=True)] if needs_room else []
    latest = max((attempt for attempt in tried if attempt.day in needs_room), default=None)
    request_day = latest.day if latest else named[0] if named else max(days)
    rows, changes = [], _changes(scene)
    for day, spans in days.items():
        is_read, notes = scene.has_read("giorni", day), []
        if "pazienti" in params and day in named:
            notes = ["away"]
        elif day in needs_room and (is_read or not scene.only_read):
            lengths = ", ".join(str(end - start) for start, end in gaps(spans, opening, closing))
            notes = [f"free {lengths} min" if lengths else "full"]
        notes += changes.get(day, ())
        marks = _refusals([attempt for attempt in refused if attempt.day == day])
        status: Status = "plain" if is_read else "unread"
        rows.append(Row(short_day(day), spans, marks, notes, status=status, importance=2 * bool(notes)))
        if day == request_day:
            rows += _request(scene, latest)
    title = spell(date.fromisoformat(min(days)), "Week of d month")
    return Chart(title, rows, {at: f"{at // 60}:00" for at in range(opening, closing + 1, 60)})


def _changes(scene: Scene) -> Mapping[str, list[str]]:
    """Returns each day's notes on who was cancelled, moved or booked, if the session has changed several appointments.

    The latest change is always pointed out, so a single one needs no note. Patients to move have a chart of their own.
    """
    if scene.only_read or "pazienti" in scene.params:
        return {}
    before, now = scene.start["appuntamenti"], scene.state["appuntamenti"]
    changed = [key for key in {**before, **now} if before.get(key) != now.get(key)]
    notes = defaultdict(list)
    for key in changed if len(changed) > 1 else ():
        verb = "cancelled" if key not in now else "moved" if key in before else "booked"
        appointment = now.get(key) or before[key]
        notes[appointment["data"]].append(f"{verb}: {appointment['cliente']} {appointment['ora']}")
    return notes


def _attempts(scene: Scene, accepted: bool) -> list[_Attempt]:
    calls = (call for tool in (prenota, sposta) for call in calls_to(scene, tool, accepted=accepted))
    return sorted(_Attempt(n, str(args["data"]), args["ora"].hour * 60 + args["ora"].minute) for n, args in calls)


def _refusals(attempts: Sequence[_Attempt]) -> list[Mark]:
    """Returns a mark at each time that one day's refused calls asked for, with the numbers of those calls."""
    numbers = defaultdict(list)
    for attempt in attempts:
        numbers[attempt.time].append(attempt.number)
    are_few = len(numbers) <= _REFUSALS_WITH_TIMES
    return [
        Mark(
            time,
            f"{call_numbers(some)} at {clock(time)}" if are_few else call_numbers(some).partition(" ")[2],
            "refused",
        )
        for time, some in numbers.items()
    ]


def _request(scene: Scene, latest: _Attempt | None) -> Iterator[Row]:
    """Yields the rows that show what the request asks for.

    The service is drawn under the latest time that the player tried, which shows whether it fits there. It stays at a
    time that the request names, unless it has pauses, which must be seen around the time that was tried.
    """
    params, (opening, _) = scene.params, bands(scene.state)[0]
    start = minutes(params["ora"]) if "ora" in params else opening + params.get("pausa", 0)
    if latest and (params.get("pausa") or "ora" not in params):
        start = latest.time
    if "servizio" in params:
        yield _service(scene, str(params["servizio"]), start)
    elif "cliente" in params:
        for old in scene.start.rows("appuntamenti", cliente=params["cliente"], data=str(params["giorno"])):
            if "servizio" in old:
                yield _service(scene, old["servizio"], start if "nuovo" in params else minutes(old["ora"]))
    for name, since, until in params.get("attesa", ()):
        free = Span(minutes(since), minutes(until), "can come", "light")
        yield Row(f" {name.split()[0]}", [free], notes=[f"free {since}–{until}"], importance=1)


def _service(scene: Scene, service: str, start: int) -> Row:
    """Returns a row as long as the service, between the pauses that must be kept around it."""
    params = scene.params
    asked = [f"asks for {params['ora']}"] if "ora" in params else []
    if service not in scene.state["servizi"]:
        name = scene.word("servizio", service).replace("_", " ")
        return Row(" wanted", notes=[name, *asked], status="unread")
    length = duration(scene.state, service)
    spans, words = [Span(start, start + length, shade="light")], f"{length} min"
    if pause := params.get("pausa"):
        spans += [Span(edge, edge + pause, "pause", "closed") for edge in (start - pause, start + length)]
        words += f" + {pause} each side"
    return Row(" wanted", spans, notes=[words, *asked], importance=2)
