"""Turns an appointment book, or as much of it as a player knows, into the spans of each day."""

from collections.abc import Iterator, Mapping, Sequence

from banco.envs.contract.picture import Span
from banco.envs.contract.state import Record, State
from banco.envs.worlds.agenda.state import bands, clock, minutes, span

Days = Mapping[str, Sequence[Span]]
"""The lunch break and the appointments of each day."""


def days_of(state: State) -> Days:
    (_, lunch), (afternoon, _) = bands(state)
    days = {day: [Span(lunch, afternoon, "closed", "closed")] for day in sorted(state["giorni"])}
    for key, appointment in state["appuntamenti"].items():
        start, end = times(state, appointment)
        label = f"{appointment['cliente']} {clock(start)}–{clock(end)}"
        days[appointment["data"]].append(Span(start, end, label, record=("appuntamenti", key)))
    return days


def times(state: State, appointment: Record) -> tuple[int, int]:
    """Returns an appointment's start and end. The player may know its end without knowing its service."""
    if "fine" in appointment:
        return minutes(appointment["ora"]), minutes(appointment["fine"])
    return span(state, appointment)


def gaps(taken: Sequence[Span], opening: float, closing: float) -> Iterator[tuple[float, float]]:
    """Yields the stretches of a day that none of its spans covers, earliest first."""
    free_from = opening
    for start, end in [*sorted((one.start, one.end) for one in taken), (closing, closing)]:
        if start > free_from:
            yield free_from, start
        free_from = max(free_from, end)
