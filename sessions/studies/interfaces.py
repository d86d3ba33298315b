"""Counts a study's sessions by the interface that they were played in, for its report."""

from collections.abc import Iterable, Mapping

from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.sessions.store import studies
from banco.sessions.store.database import Store

_PLACES = {
    "terminal": "in a terminal",
    "browser": "in a web browser",
    "both": "partly in a terminal and partly in a web browser",
    "unknown": "in an interface that was not recorded",
}


def count(store: Store, groups: Iterable[OutcomeGroup]) -> dict[str, int]:
    """Returns how many of these sessions were played in each interface, zeros included."""
    found = studies.interfaces(store, [number for group in groups for number in group.numbers])
    return {interface: found.get(interface, 0) for interface in _PLACES}


def methods(counts: Mapping[str, int]) -> list[str]:
    """Returns the sentences of a methods paragraph that say where people played, and how web pages were timed."""
    used = {_PLACES[interface]: sessions for interface, sessions in counts.items() if sessions}
    if not used:
        return []
    if len(used) == 1:
        where = f"Every graded session was played {next(iter(used))}."
    else:
        parts = [f"{sessions} {place}" for place, sessions in used.items()]
        where = f"Graded sessions were played as follows: {'; '.join(parts)}. The interface was not randomised."
    timing = (
        "In a browser, time ran from when a page was served to when its form arrived, less any wait for the network "
        "that the page could report."
    )
    return [where, timing] if counts["browser"] or counts["both"] else [where]
