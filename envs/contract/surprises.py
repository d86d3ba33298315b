"""Failures that no plan foresees. One mechanism serves them all: a world supplies only its `stale` change."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from banco.envs.contract.call import Call
from banco.envs.contract.errors import WorldError
from banco.envs.contract.problem import Problem
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous
from banco.envs.contract.world import Outcome

Surprise = Literal["busy", "stale", "lost"]
SURPRISES: tuple[Surprise, ...] = get_args(Surprise)
KOS = {
    "busy": "Il sistema è occupato: l'operazione non è stata eseguita.",
    "lost": "Il sistema non ha risposto: l'operazione potrebbe essere andata a buon fine.",
}


@dataclass(frozen=True, slots=True)
class Strike:
    """What becomes of a right write that would have been accepted."""

    outcome: Outcome
    """Always a ko, with the state as it really is."""
    problem: Problem
    """What is to be solved from here on."""
    met: State
    """The state that the call met, after anyone else's change."""
    actual: dict[str, Any] | None = None
    """The result that was lost."""


def strike(surprise: Surprise, problem: Problem, state: State, call: Call, accepted: Outcome) -> Strike | None:
    """None where nobody else could get in the way of this call and leave the task one right answer."""
    if surprise != "stale":
        after, actual = (accepted.state, accepted.result) if surprise == "lost" else (state, None)
        return Strike(Outcome(after, {"esito": "ko", "errore": KOS[surprise]}, surprise), problem, state, actual)
    stale = problem.world.stale
    met, start = (stale(state, call), stale(problem.start, call)) if stale else (None, None)
    if met is None or start is None or not (refused := problem.world.apply(met, call)).code:
        return None
    changed = replace(problem, start=start)
    try:
        _ = changed.goal
    except (Ambiguous, WorldError):
        return None
    return Strike(refused, changed, met)
