"""Draws the patients of an absent therapist's day, each with the times at which they can come."""

from collections.abc import Mapping, Sequence

from banco.envs.contract.picture import Chart, Row, Scene, Span
from banco.envs.worlds.agenda.picture.days import Days, days_of, gaps, times
from banco.envs.worlds.agenda.state import QUARTER, bands, clock, minutes
from banco.envs.worlds.pictures import short_day

Stretches = Mapping[str, Sequence[tuple[float, float]]]
"""Some stretches of time on each day."""
Window = tuple[str, int, int]


class _Axis:
    """Lays stretches of several days end to end, with a quarter of an hour between each and the next."""

    def __init__(self, stretches: Stretches) -> None:
        self._pieces: dict[str, list[tuple[float, float, float]]] = {}
        self.ticks: dict[float, str] = {}
        self.breaks: list[Span] = []
        at = 0.0
        for day, some in stretches.items():
            if some:
                self.ticks[at] = short_day(day)[:3]
            for start, end in some:
                self.breaks += [Span(at - QUARTER, at, shade="closed")] if at else []
                self._pieces.setdefault(day, []).append((start, end, at - start))
                at += end - start + QUARTER
        self.ticks[max(at - QUARTER, QUARTER)] = ""

    def parts(self, day: str, since: float, until: float) -> list[tuple[float, float]]:
        """Returns where the parts of a period that lie in the stretches are drawn."""
        pieces = self._pieces.get(day, ())
        return [(max(a, since) + shift, min(b, until) + shift) for a, b, shift in pieces if a < until and since < b]


def chart(scene: Scene, days: Days) -> Chart:
    """Returns a row for each patient.

    A whole week would leave less than a cell for a quarter of an hour, so the axis holds only the gaps that the week
    began with. A player's own picture has the opening hours instead, since finding the gaps is part of the task.
    """
    state, away = scene.state, str(scene.params["giorno"])
    (opening, _), (_, closing) = hours = bands(state)

    def free(week: Days) -> Stretches:
        return {day: list(gaps(spans, opening, closing)) for day, spans in week.items() if day != away}

    free_now = free(days)
    axis = _Axis(dict.fromkeys(free_now, hours) if scene.only_read else free(days_of(scene.start)))
    keys = {row["cliente"]: key for key, row in scene.start["appuntamenti"].items() if row["data"] == away}
    rows = []
    for name, texts in scene.params["pazienti"]:
        windows = [(day, minutes(since), minutes(until)) for day, since, until in texts]
        usable, placed, note = windows, [], "CANCELLED" if name in keys else ""
        is_in_trouble = name in keys
        if appointment := state["appuntamenti"].get(keys.get(name, "")):
            day, (start, end) = appointment["data"], times(state, appointment)
            if day != away:
                placed = [Span(*part, record=("appuntamenti", keys[name])) for part in axis.parts(day, start, end)]
                is_in_trouble = not any(day == on and since <= start and end <= until for on, since, until in windows)
                note = "CANNOT COME" if is_in_trouble else f"{short_day(day)[:3]} {clock(start)}"
            else:
                usable = [window for window in windows if scene.only_read or _has_room(free_now, window, end - start)]
                is_in_trouble = not usable
                note = "NO ROOM LEFT" if is_in_trouble else "to move"
            note = f"{end - start} min {note}"
        spans = [
            Span(*part, "can come", "light") if window in usable else Span(*part, "no room", "closed")
            for window in windows
            for part in axis.parts(*window)
        ]
        rows.append(Row(name, [*spans, *placed], notes=[note], importance=2 * is_in_trouble))
    if scene.only_read:
        return Chart("When each patient can come", rows, axis.ticks)
    taken = [
        Span(*part) for day, spans in days.items() for one in spans for part in axis.parts(day, one.start, one.end)
    ]
    filled = Row("filled", [*axis.breaks, *taken], importance=1)
    return Chart("When each patient can come, in the week's gaps", [filled, *rows], axis.ticks)


def _has_room(free: Stretches, window: Window, length: int) -> bool:
    day, since, until = window
    return any(min(end, until) - max(start, since) >= length for start, end in free.get(day, ()))
