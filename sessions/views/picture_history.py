"""Follows a session's steps, and keeps for each the true state and the state as the player knows it."""

import json
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call, spelled
from banco.envs.contract.knowledge import learn_by_matching
from banco.envs.contract.ko import Ko, Refusal
from banco.envs.contract.problem import Problem
from banco.envs.contract.results import Result, explanation_of, feedback_in
from banco.envs.contract.state import State
from banco.envs.contract.surprises import Surprise, overtaken
from banco.envs.contract.world import Outcome
from banco.sessions.core.log import Step

_MOMENTS_KEPT = 4096


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    """How a session stands after some of its steps."""

    problem: Problem
    """The problem to solve, which a `stale` surprise changes."""
    state: State
    known: State
    """The records and fields that the player has been told, with the values that it was told."""
    known_start: State
    """What the player knew before the first write that it was told of."""
    calls: tuple[tuple[Call, bool], ...] = ()
    last_change: tuple[State, State] | None = None
    """The state before and after the latest step that changed it."""
    last_known_change: tuple[State, State] | None = None
    """What the player knew before and after the latest write that it was told of."""
    surprise: Surprise | None = None
    """The surprise that came with `last_change`."""


_moments: OrderedDict[tuple[int, int], tuple[Moment, Step, Moment]] = OrderedDict()
"""The moment that follows a moment and a step, by their identities. An entry holds both, so that no id is reused."""


def moment_after(scenario: Scenario, steps: Sequence[Step]) -> Moment:
    """Returns how a session stands after these steps. A step that an earlier call has followed is not run again."""
    moment = _first_moment(scenario.problem, scenario.lang)
    for step in steps:
        if (entry := _moments.get(key := (id(moment), id(step)))) is None:
            entry = _moments[key] = moment, step, _follow(scenario, moment, step)
            if len(_moments) > _MOMENTS_KEPT:
                _moments.popitem(last=False)
        moment = entry[2]
    return moment


def forget_moments() -> None:
    """Frees the moments that are kept, with their states and problems. Any that is needed again is worked out anew."""
    _moments.clear()


@lru_cache(maxsize=64)
def _first_moment(problem: Problem, language: str) -> Moment:
    """Returns the moment before any step. Each language has its own, because a step's call is read in it."""
    nothing = State(**{table: {} for table in problem.start})
    return Moment(problem, problem.start, nothing, nothing)


def _follow(scenario: Scenario, moment: Moment, step: Step) -> Moment:
    world, problem, state = scenario.world, moment.problem, moment.state
    call = scenario.edition.to_world(step.call)
    if step.others:
        state = overtaken(world, state, call) or state
        problem = replace(problem, start=overtaken(world, problem.start, call) or problem.start)
    outcome = world.apply(state, call)
    if step.ok or step.surprise == "lost":
        state = outcome.state
    known = moment.known
    if (answer := _answer(scenario, step, outcome)) is not None and (tool := world.tools_by_name.get(call.tool)):
        if world.learn:
            with suppress(Ko):  # a call with bad arguments tells nothing about the state
                known = world.learn(known, Call(call.tool, tool.read(call.args)), answer)
        elif not isinstance(answer, Refusal):
            known = learn_by_matching(world, known, call, answer, state)
    wrote = step.ok and state is not moment.state
    return Moment(
        problem,
        state,
        known,
        moment.known_start if wrote or moment.last_known_change else known,
        (*moment.calls, (call, step.ok)),
        moment.last_change if state is moment.state else (moment.state, state),
        (moment.known, known) if wrote else moment.last_known_change,
        moment.surprise if state is moment.state else step.surprise,
    )


def _answer(scenario: Scenario, step: Step, outcome: Outcome) -> Result | Refusal | None:
    """Returns as much of the world's answer as the player was given, in the world's own words."""
    if step.code != outcome.code:  # a surprise, or the limit on a turn's calls, answered in the world's place
        return None
    if step.seen and not _holds_all(step.seen, step.result):  # another harness cut the result or replaced it
        return None
    if outcome.ko is None:
        return outcome.result
    whole = step.withheld or explanation_of(step.result) or ""
    return outcome.ko.as_told(feedback_in(step.result, whole), scenario.lang)


def _holds_all(text: str, value: Any) -> bool:
    """Returns whether a text holds every text and number of a result, as it is or as JSON spells it."""
    if isinstance(value, dict | list):
        return all(_holds_all(text, item) for item in (value.values() if isinstance(value, dict) else value))
    return any(form in text for form in (str(value), json.dumps(value), spelled(value)))
