"""Works out the state and the net changes that a session's steps led to."""

from collections.abc import Sequence

from banco.envs.contract.edition import edition_of
from banco.envs.contract.problem import Problem
from banco.envs.contract.results import Language
from banco.envs.contract.surprises import Surprise
from banco.graders.states.diff import Change, combine
from banco.graders.states.trace import Trace
from banco.sessions.core.log import Step


def replay_steps(problem: Problem, steps: Sequence[Step], surprise: Surprise | None, lang: Language = "it") -> Trace:
    """Replays steps that were played in `lang`, and returns their trace.

    An ordinary ko is skipped, since it may have come from the call's position in its turn.
    """
    edition = edition_of(problem.world, problem.world.language if lang == "it" else lang)
    return Trace(problem, (edition.to_world(step.call) for step in steps if step.ok or step.surprise), surprise)


def net_changes(steps: Sequence[Step]) -> tuple[list[Change], Sequence[Change], list[Change]]:
    """Returns the net changes in three parts: the player's, then someone else's, then the player's again.

    They are kept apart so that another party's change is never counted as the player's.
    """
    at = next((index for index, step in enumerate(steps) if step.others), len(steps))
    before, after = (combine(change for step in part for change in step.changes) for part in (steps[:at], steps[at:]))
    return before, steps[at].others if at < len(steps) else (), after
