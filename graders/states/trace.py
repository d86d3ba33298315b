"""Plays calls through a world, and keeps track of what each did and whether it was wrong."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Literal

from banco.envs.contract.call import Call
from banco.envs.contract.ko import Refusal
from banco.envs.contract.problem import Problem
from banco.envs.contract.state import Record, State
from banco.envs.contract.surprises import Strike, Surprise, strike
from banco.envs.contract.world import Outcome
from banco.graders.states.diff import Change, diff
from banco.graders.states.goal_distance import Gap, gap
from banco.graders.states.wrong_calls import WrongCalls

Standing = Literal["on-track", "repairable", "lost", "off-track"]
"""Whether the goal can still be reached. `off-track` stands for any mistake in a world that has no `repair`."""


@dataclass(slots=True)  # one is made for each call, and a frozen one is slower to make
class Effect:
    """One call and what came of it. `result` is the base twin's. It keeps no state, to save memory."""

    number: int
    call: Call
    result: dict[str, Any]
    code: str | None
    """The ko's code, or None for an ok."""
    changes: list[Change]
    wrong: bool
    """Whether the call was to blame when it was made, even if a later call undid it."""
    standing: Standing
    problem: Problem
    """What is to be solved after this call: a `stale` surprise changes it."""
    at_start: bool
    """Whether the state after this call is still the starting state."""
    surprise: Surprise | None = None
    """The surprise that struck this call, if any."""
    actual: dict[str, Any] | None = None
    """The ok result of a call that took effect and was answered with a ko."""
    others: Sequence[Change] = ()
    """What someone else changed just before the call."""
    refusal: Refusal | None = None
    """The facts behind a ko's text."""

    @property
    def applied(self) -> bool:
        """Whether the call took effect, which it may have done despite a ko if its reply was lost."""
        return self.code is None or self.actual is not None


class Trace:
    """The calls of a session so far, their effects, and the state that they lead to."""

    def __init__(self, problem: Problem, calls: Iterable[Call] = (), surprise: Surprise | None = None) -> None:
        self.problem, self.state, self.surprise = problem, problem.start, surprise
        self.effects: list[Effect] = []
        self.standing: Standing = "on-track"
        self.struck: Effect | None = None
        """The call that met the surprise, once one has."""
        self._wrong_calls = WrongCalls(problem)
        self._gap: Gap | None = None
        self._last_replayed = 0, problem.start
        self._checkpoints: tuple[tuple[int, State], ...] = (self._last_replayed,)
        """The states that replaying cannot reach, by call number: the start, and the one after a surprise."""
        for call in calls:
            self.make(call)

    @property
    def gap(self) -> Gap:
        """How the current state differs from the goal."""
        if self._gap is None:
            self._gap = gap(self.problem, self.state, self.problem.goal, self._wrong_calls.last_writers)
        return self._gap

    @property
    def blamed(self) -> frozenset[int]:
        """The numbers of the calls whose effect is in `state` and does not belong in the goal."""
        return self._wrong_calls.calls

    def state_after(self, number: int) -> State:
        """Returns the state after a call, by replaying from the nearest known state. Asking in order is quickest."""
        known = (*self._checkpoints, self._last_replayed, (len(self.effects), self.state))
        since, state = max((point for point in known if point[0] <= number), key=lambda point: point[0])
        for effect in self.effects[since:number]:
            if not effect.code:
                state = self.problem.world.apply(state, effect.call).state
        self._last_replayed = number, state
        return state

    def branch(self) -> "Trace":
        """Returns a copy on which more calls can be made without changing this trace."""
        other = copy(self)
        other.effects, other._wrong_calls = self.effects.copy(), copy(self._wrong_calls)
        return other

    def consider(self, call: Call, position: int = 0) -> Effect:
        """Returns the effect that a call would have, without making it."""
        return self.branch().make(call, position)

    def make(self, call: Call, position: int = 0) -> Effect:
        """Makes the call that stands at `position` in its turn, and returns its effect."""
        outcome = self.problem.world.apply(self.state, call, position)
        if (hit := self._surprise_at(call, outcome)) is None:
            return self._record(call, outcome, self.problem, self.state)
        others = diff(self.state, hit.met) or ()
        effect = self._record(call, hit.outcome, hit.problem, hit.met)
        self.effects[-1] = self.struck = replace(effect, surprise=self.surprise, actual=hit.actual, others=others)
        self._checkpoints += ((effect.number, self.state),)
        return self.struck

    def _surprise_at(self, call: Call, outcome: Outcome) -> Strike | None:
        """Returns what the surprise does to this call, or None. It strikes once, at the first right write it can."""
        if not self.surprise or self.struck or not _is_part_of_solution(self.problem, call, self.state, outcome.state):
            return None
        if (hit := strike(self.surprise, self.problem, self.state, call, outcome)) is None:
            return None
        if self.branch()._record(call, outcome, self.problem, self.state).wrong:
            return None
        struck = self.branch()
        struck._record(call, hit.outcome, hit.problem, hit.met)
        # The surprise must not turn an earlier, right call into a wrong one.
        return None if struck.blamed - self.blamed else hit

    def _record(self, call: Call, outcome: Outcome, problem: Problem, before: State) -> Effect:
        """Moves the trace on to a call's outcome. `problem` and `before` differ from the trace's after a `stale`."""
        number, state, wrong = len(self.effects) + 1, outcome.state, False
        changes = diff(before, state) if state is not before else []
        if problem is not self.problem:
            self._wrong_calls.change_problem(problem, before, number)
        if changes:
            places = [(change["table"], change["key"]) for change in changes]
            wrong = self._wrong_calls.record_write(number, places, before, state)
        if changes or problem is not self.problem:
            self._gap, self.standing = None, _standing(problem, state) if self._wrong_calls else "on-track"
        self.problem, self.state, at_start = problem, state, state is self._checkpoints[0][1]
        judged = wrong, self.standing, problem, at_start
        effect = Effect(number, call, outcome.result, outcome.code, changes, *judged, refusal=outcome.ko)
        self.effects.append(effect)
        return effect


def _is_part_of_solution(problem: Problem, call: Call, before: State, after: State) -> bool:
    """Says whether a call is a write of the solution, or makes one of its records. Undoing a mistake is neither."""
    if after is before or not (changes := diff(before, after)):
        return False
    if problem.meaning(call) in map(problem.meaning, problem.plan.solution):
        return True

    def holds(state: State, table: str, record: Record) -> bool:
        return problem.content(record) in map(problem.content, state[table].values())

    written = ((change["table"], after[change["table"]].get(change["key"])) for change in changes)
    return any(
        row and holds(problem.goal, table, row) and not holds(problem.start, table, row) for table, row in written
    )


def _standing(problem: Problem, state: State) -> Standing:
    """Returns the standing of a state that holds a mistake."""
    repair = problem.world.repair
    if repair is None:
        return "off-track"
    return "lost" if repair(state, problem.goal) is None else "repairable"
