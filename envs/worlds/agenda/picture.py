"""Draws the appointment book: the week with its gaps, and the times at which the people of the request can come."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from banco.envs.contract.picture import Chart, Mark, Row, Scene, Span
from banco.envs.contract.state import Record, State
from banco.envs.contract.templates import spell
from banco.envs.worlds.agenda.state import bands, clock, duration, minutes, span
from banco.envs.worlds.agenda.tools import prenota, sposta
from banco.envs.worlds.pictures import calls_to, short_day

_NIGHT = 60
"""The minutes of the scale that separate two days which are drawn end to end."""


def picture(scene: Scene) -> list[Chart]:
    """Returns the week, followed by the patients to move if the request lists any."""
    return [_week(scene), _patients(scene)] if "pazienti" in scene.params else [_week(scene)]


def _week(scene: Scene) -> Chart:
    """Returns a row for each day. What the request asks for comes under the day that it names, or else at the end."""
    state, params = scene.state, scene.params
    (opening, lunch), (afternoon, closing) = bands(state)
    taken = {day: [Span(lunch, afternoon, shade="closed")] for day in sorted(state["giorni"])}
    for key, appointment in state["appuntamenti"].items():
        start, end = _times(state, appointment)
        label = f"{appointment['cliente']} {clock(start)}–{clock(end)}"
        taken[appointment["data"]].append(Span(start, end, label, record=("appuntamenti", key)))

    refused, wanted_day = _refusals(scene), str(params.get("nuovo") or params.get("giorno"))
    needs_room = params.keys() & {"servizio", "nuovo"}
    rows = []
    for day, spans in taken.items():
        is_read, notes = scene.has_read("giorni", day), []
        if "pazienti" in params and day == wanted_day:
            notes = ["away"]
        elif needs_room and (day == wanted_day or "giorno" not in params) and (is_read or not scene.only_read):
            notes = [_describe_gaps(spans, opening, closing)]
        rows.append(Row(short_day(day), spans, refused[day], notes, status="plain" if is_read else "unread"))
        if day == wanted_day:
            rows += _request(scene)
    if wanted_day not in taken:
        rows += _request(scene)
    monday = date.fromisoformat(min(taken))
    return Chart(spell(monday, "Week of d month"), rows, {at: str(at // 60) for at in range(opening, closing + 1, 60)})


def _times(state: State, appointment: Record) -> tuple[int, int]:
    """Returns an appointment's start and end. The player may know its end without knowing its service."""
    if "fine" in appointment:
        return minutes(appointment["ora"]), minutes(appointment["fine"])
    return span(state, appointment)


def _describe_gaps(taken: Sequence[Span], opening: float, closing: float) -> str:
    lengths, free_from = [], opening
    for start, end in [*sorted((one.start, one.end) for one in taken), (closing, closing)]:
        if start > free_from:
            lengths.append(str(start - free_from))
        free_from = max(free_from, end)
    return f"gaps {' '.join(lengths)} min" if lengths else "full"


def _refusals(scene: Scene) -> Mapping[str, list[Mark]]:
    """Returns, for each day, a mark at every time that a refused call asked for, with the numbers of those calls."""
    numbers = defaultdict(list)
    for tool in (prenota, sposta):
        for number, args in calls_to(scene, tool, accepted=False):
            numbers[str(args["data"]), args["ora"].hour * 60 + args["ora"].minute].append(number)
    marks = defaultdict(list)
    for (day, time), some in numbers.items():
        marks[day].append(Mark(time, ", ".join(map(str, sorted(some))), "refused"))
    return marks


def _request(scene: Scene) -> Iterator[Row]:
    """Yields the rows that show what the request asks for, on the same scale as the days."""
    params, (opening, _) = scene.params, bands(scene.state)[0]
    earliest = opening + params.get("pausa", 0)
    if "servizio" in params:
        yield _wanted(scene, str(params["servizio"]), minutes(params["ora"]) if "ora" in params else earliest)
    elif "cliente" in params:
        for old in scene.start.rows("appuntamenti", cliente=params["cliente"], data=str(params["giorno"])):
            if "servizio" in old:
                yield _wanted(scene, old["servizio"], earliest if "nuovo" in params else minutes(old["ora"]))
    for name, since, until in params.get("attesa", ()):
        free = Span(minutes(since), minutes(until), shade="light")
        yield Row(f" {name.split()[0]}", [free], notes=[f"free {since}–{until}"])


def _wanted(scene: Scene, service: str, start: int) -> Row:
    """Returns a row as long as the service, between the pauses that must be kept around it."""
    params, name = scene.params, scene.word("servizio", service).replace("_", " ")
    at = f" at {params['ora']}" if "ora" in params else ""
    if service not in scene.state["servizi"]:
        return Row(" needs", notes=[f"{name}{at}"], status="unread")
    length = duration(scene.state, service)
    spans, notes = [Span(start, start + length, shade="light")], [f"{length} min{at}"]
    if pause := params.get("pausa"):
        spans += [Span(edge, edge + pause, shade="closed") for edge in (start - pause, start + length)]
        notes[0] += f" + {pause} each side"
    return Row(" needs", spans, notes=notes)


def _patients(scene: Scene) -> Chart:
    """Returns a row for each patient to move, with the days on which the therapist works laid end to end."""
    state, away = scene.state, str(scene.params["giorno"])
    (opening, _), (_, closing) = bands(state)
    days = [day for day in sorted(state["giorni"]) if day != away]
    midnight = {day: n * (closing - opening + _NIGHT) - opening for n, day in enumerate(days)}
    nights = [Span(midnight[day] + closing, midnight[day] + closing + _NIGHT, shade="closed") for day in days[:-1]]
    keys = {row["cliente"]: key for key, row in scene.start["appuntamenti"].items() if row["data"] == away}
    rows = []
    for name, texts in scene.params["pazienti"]:
        windows = [(day, minutes(since), minutes(until)) for day, since, until in texts]
        spans = [*nights, *(Span(midnight[day] + a, midnight[day] + b, shade="light") for day, a, b in windows)]
        notes = ["cancelled"] if name in keys else []
        if appointment := state["appuntamenti"].get(keys.get(name, "")):
            day, (start, end) = appointment["data"], _times(state, appointment)
            where = "to move"
            if day != away:
                spans.append(Span(midnight[day] + start, midnight[day] + end, record=("appuntamenti", keys[name])))
                fits = any(day == on and since <= start and end <= until for on, since, until in windows)
                where = f"{short_day(day)[:3]} {clock(start)}" if fits else "CANNOT COME"
            notes = [f"{end - start} min {where}"]
        rows.append(Row(name, spans, notes=notes))
    ticks: dict[float, str] = {midnight[day] + opening: short_day(day) for day in days}
    ticks[midnight[days[-1]] + closing] = ""
    return Chart("When each patient can come", rows, ticks)
