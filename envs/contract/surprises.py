"""Applies surprises, which are failures that a plan cannot foresee. A world supplies only its `stale` change."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from banco.envs.contract.call import Call
from banco.envs.contract.errors import WorldError, defined_at
from banco.envs.contract.ko import Ko, Refusal
from banco.envs.contract.problem import Problem
from banco.envs.contract.results import LANGUAGES
from banco.envs.contract.state import State
from banco.envs.contract.wording import SHARED_TEXT
from banco.envs.contract.world import Outcome, World

Surprise = Literal["busy", "stale", "lost"]
SURPRISES: tuple[Surprise, ...] = get_args(Surprise)
_REFUSALS = {surprise: Refusal(surprise, SHARED_TEXT) for surprise in ("busy", "lost")}


def is_busy(explanation: str | None) -> bool:
    """Returns whether a ko's text is that of the `busy` surprise. A user's own world may use the same code."""
    return any(explanation == _REFUSALS["busy"].in_words(language) for language in LANGUAGES)


@dataclass(frozen=True, slots=True)
class Strike:
    """The effect of a surprise on a correct write that would otherwise have been accepted."""

    outcome: Outcome
    """Always a ko, with the state as it really is."""
    problem: Problem
    """The problem to solve after the surprise."""
    met: State
    """The state to which the call was applied, after any change by someone else."""
    actual: dict[str, Any] | None = None
    """The result that was lost."""


def strike(surprise: Surprise, problem: Problem, state: State, call: Call, accepted: Outcome) -> Strike | None:
    """Applies a surprise to a call. Returns None if no `stale` change blocks it and leaves one right answer."""
    if surprise != "stale":
        after, actual = (accepted.state, accepted.result) if surprise == "lost" else (state, None)
        return Strike(Outcome.refused(after, _REFUSALS[surprise]), problem, state, actual)
    met, start = overtaken(problem.world, state, call), overtaken(problem.world, problem.start, call)
    if met is None or start is None or not (refused := problem.world.apply(met, call)).code:
        return None
    changed = replace(problem, start=start)
    try:
        _ = changed.goal
    except Exception:  # a rule is written for its own variants, and may fail in any way where no option is left
        return None
    return Strike(refused, changed, met)


def overtaken(world: World, state: State, call: Call) -> State | None:
    """Returns the state after the world's `stale` change for this call, or None if it has no such change."""
    if world.stale is None:
        return None
    try:
        changed = world.stale(state, call)
    except Ko:
        return None
    if not isinstance(changed, State | None):
        raise WorldError(f"{defined_at(world.stale)}: stale must return a State or None.")
    return changed
