"""Tries a world's picture for `banco check`, since a screen shows tables in place of one that fails."""

from traceback import extract_tb

from banco.envs.catalog.registry import BUILT_IN, Scenario
from banco.envs.contract.errors import defined_at
from banco.sessions.core.log import Player
from banco.sessions.core.session import Session
from banco.sessions.views.picture import make_picture

_ONLY_READ = " In a player's own picture, the state holds only the records and fields that they have read."


def picture_problems(scenario: Scenario) -> list[str]:
    """Returns the first failure of a sound task's picture along its solution and its traps, or an empty list."""
    if scenario.world.picture is None or (scenario.world in BUILT_IN and not scenario.task.definition):
        return []
    plan = scenario.problem.plan
    reads = [call for turn in plan.reads for call in turn]
    for route in ([*reads, *plan.solution], plan.solution, *(trap.route for trap in plan.traps)):
        session = Session.start(scenario, Player("bot:oracle"), max_turns=len(route) + 1)
        calls = [scenario.edition.from_world(call) for call in route]
        for pending in [*calls, None]:
            for only_read in (False, True):
                try:
                    make_picture(scenario, session.log.steps, pending, goal=True, only_read=only_read)
                except Exception as error:  # a user's function may fail in any way
                    return [_failure(scenario, error) + _ONLY_READ * only_read]
            if pending:
                session.play([pending])
    return []


def _failure(scenario: Scenario, error: Exception) -> str:
    """Returns one line that names the error, and the last line of the picture's own file that it passed through."""
    place = defined_at(scenario.world.picture)
    file = place.rpartition(":")[0]
    lines = [f"{file}:{frame.lineno}" for frame in extract_tb(error.__traceback__) if frame.filename == file]
    why = " ".join(str(error).split())[:200]
    return f"{lines[-1] if lines else place}: the picture fails with {type(error).__name__}: {why}."
