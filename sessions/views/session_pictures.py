"""Chooses the moments of a session that its page shows as pictures."""

from collections.abc import Sequence

from banco.envs.catalog.registry import Scenario
from banco.sessions.core.log import Log, Step
from banco.sessions.views.picture import Picture, picture_of
from banco.sessions.views.recent import once

_MOST_CALLS, _ROWS_AT_A_CALL, _ROWS_AT_THE_END = 6, 12, 40


def at_calls(scenario: Scenario | None, log: Log) -> dict[int, Picture]:
    """Returns the picture after each call that matters, by the call's number.

    Only a few are drawn, so that a page stays small: the first wrong call, then surprises, changes and refused writes.
    """
    if scenario is None:
        return {}
    steps, ranks = log.steps, {}
    first_wrong = next((step for step in steps if step.wrong), None)
    for number, step in enumerate(steps, 1):
        tool = scenario.edition.tools_by_name.get(step.call.tool)
        reasons = step is first_wrong, bool(step.surprise), bool(step.changes), bool(tool and tool.writes)
        if any(reasons):
            ranks[number] = reasons.index(True)
    chosen = sorted(sorted(ranks, key=ranks.__getitem__)[:_MOST_CALLS])
    pictures = {number: _fitted(scenario, steps[:number], False, _ROWS_AT_A_CALL) for number in chosen}
    return {number: picture for number, picture in pictures.items() if picture}


def at_the_end(scenario: Scenario | None, log: Log, goal: bool) -> Picture | None:
    """Returns the picture of the final state, or None if there is nothing to draw."""
    return _fitted(scenario, log.steps, goal, _ROWS_AT_THE_END) if scenario else None


def _fitted(scenario: Scenario, steps: Sequence[Step], goal: bool, rows: int) -> Picture | None:
    """Returns the picture after some steps. Sessions that made the same calls and were told the same share it."""

    def draw() -> Picture | None:
        picture = picture_of(scenario, steps, goal=goal)
        return picture.fitted(rows) if picture and picture.charts else None

    told = [(s.call.tool, s.call.args, s.code, s.surprise, s.seen, None if s.ok else s.result) for s in steps]
    return once("picture", scenario.problem, scenario.lang, repr(told), goal, rows, caller=draw)
