"""Follows calls through a world, knowing at each point which call, if any, is to blame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

from banco.envs.contract.call import Call
from banco.envs.contract.problem import Problem
from banco.envs.contract.state import Record, State
from banco.envs.contract.surprises import Surprise, strike
from banco.envs.contract.world import Outcome
from banco.graders.diff import Change, diff
from banco.graders.gap import Entry, Gap, gap

Standing = Literal["on-track", "repairable", "lost", "off-track"]
"""`off-track` is for a world that does not say whether a mistake can be repaired."""
Place = tuple[str, str]
"""A table and a key."""


@dataclass(frozen=True, slots=True)
class Effect:
    """One call and what came of it. `result` is the base twin's."""

    number: int
    call: Call
    result: dict[str, Any]
    code: str | None
    changes: list[Change]
    state: State
    gap: Gap
    blamed: frozenset[int]
    """The calls whose effect is in `state` and does not belong in the goal."""
    standing: Standing
    problem: Problem
    """What is to be solved after this call: a `stale` surprise changes it."""
    surprise: Surprise | None = None
    """The one that struck this call."""
    actual: dict[str, Any] | None = None
    """The ok result of a call that took effect and was answered with a ko."""
    others: Sequence[Change] = ()
    """What someone else changed just before the call."""

    @property
    def applied(self) -> bool:
        return self.code is None or self.actual is not None


class Trace:
    def __init__(self, problem: Problem, calls: Iterable[Call] = (), surprise: Surprise | None = None) -> None:
        self._first, self.surprise = problem, surprise
        self.effects: list[Effect] = []
        for call in calls:
            self.effects.append(self.consider(call))

    @property
    def problem(self) -> Problem:
        return self.effects[-1].problem if self.effects else self._first

    @property
    def struck(self) -> Effect | None:
        return next((effect for effect in self.effects if effect.surprise), None) if self.surprise else None

    @property
    def state(self) -> State:
        return self.effects[-1].state if self.effects else self.problem.start

    @property
    def gap(self) -> Gap:
        return self.effects[-1].gap if self.effects else _first_gap(self.problem)

    @property
    def blamed(self) -> frozenset[int]:
        return self.effects[-1].blamed if self.effects else frozenset()

    @property
    def standing(self) -> Standing:
        return self.effects[-1].standing if self.effects else "on-track"

    def consider(self, call: Call, position: int = 0) -> Effect:
        """The effect that `call` would have. Append it to `effects` to make the call."""
        outcome = self.problem.world.apply(self.state, call, position)
        effect = self._follow(call, outcome, self.problem, self.state)
        if not self.surprise or self.struck or not _belongs(effect):
            return effect
        if (hit := strike(self.surprise, self.problem, self.state, call, outcome)) is None:
            return effect
        struck = self._follow(call, hit.outcome, hit.problem, hit.met)
        if struck.blamed - self.blamed:  # the change would turn an earlier, right call into a wrong one
            return effect
        return replace(struck, surprise=self.surprise, actual=hit.actual, others=diff(self.state, hit.met) or ())

    def _follow(self, call: Call, outcome: Outcome, problem: Problem, met: State) -> Effect:
        number, state = len(self.effects) + 1, outcome.state
        changes = diff(met, state) if state is not met else []
        found, blamed, standing = self.gap, self.blamed, self.standing
        if changes or problem is not self.problem:
            writers: dict[Place, list[int]] = {}
            for writer, made in [*((effect.number, effect.changes) for effect in self.effects), (number, changes)]:
                for change in made:
                    writers.setdefault((change["table"], change["key"]), []).append(writer)
            found = gap(problem, state, problem.goal, {place: calls[-1] for place, calls in writers.items()})
            blamed = self._blame(problem, state, found, writers)
            standing = _standing(problem, state) if blamed else "on-track"
        return Effect(number, call, outcome.result, outcome.code, changes, state, found, blamed, standing, problem)

    def _blame(self, problem: Problem, state: State, found: Gap, writers: dict[Place, list[int]]) -> frozenset[int]:
        wrong = [(entry.table, entry.key) for entry in found.extra if not _on_the_way(problem, entry)]
        if any(key not in state[table] for table, key in writers):
            # What is missing was destroyed, not just left undone, if its last holder is gone.
            for entry in found.missing:
                holders = [place for place, calls in writers.items() if self._held(problem, place, calls, entry)]
                last = max(holders, key=lambda place: writers[place][-1], default=None)
                if last and last[1] not in state[entry.table]:
                    wrong.append(last)
        suspects = [writers[place] for place in wrong if place in writers]
        # A count that a wrong call has spoilt is not also the fault of a right call that touches it later.
        sure = {calls[0] for calls in suspects if len(calls) == 1}
        return frozenset(sure | {calls[-1] for calls in suspects if sure.isdisjoint(calls)})

    def _held(self, problem: Problem, place: Place, writers: list[int], entry: Entry) -> bool:
        """Whether the record at `place` had the entry's content before the call now considered."""
        table, key = place
        earlier = (self.effects[n - 1] for n in writers if n <= len(self.effects))
        # A mistake rightly undone stays so, though another's change later makes it the answer.
        states = [problem.start, *(effect.state for effect in earlier if effect.problem is problem)]
        return table == entry.table and any(
            key in state[table] and problem.content(state[table][key]) == entry.content for state in states
        )


def _belongs(effect: Effect) -> bool:
    """A write of the solution, or another that makes one of its records. Undoing a mistake is neither."""
    problem = effect.problem
    if not effect.changes or effect.number in effect.blamed:
        return False
    if problem.meaning(effect.call) in map(problem.meaning, problem.plan.solution):
        return True

    def holds(state: State, table: str, record: Record) -> bool:
        return problem.content(record) in map(problem.content, state[table].values())

    made = ((change["table"], effect.state[change["table"]].get(change["key"])) for change in effect.changes)
    return any(row and holds(problem.goal, table, row) and not holds(problem.start, table, row) for table, row in made)


def _on_the_way(problem: Problem, entry: Entry) -> bool:
    """A record that the solution passes through, or a count strictly between its start and its goal."""
    versions = [state[entry.table].get(entry.key) for state in problem.route]
    if not any(versions):
        return False
    first, last = versions[0], versions[-1]
    if any(end and problem.content(end) == entry.content for end in (first, last)):
        return False
    if first and last and _between(first, entry.record, last):
        return True
    return any(version and problem.content(version) == entry.content for version in versions[1:-1])


def _standing(problem: Problem, state: State) -> Standing:
    repair = problem.world.repair
    if repair is None:
        return "off-track"
    return "lost" if repair(state, problem.goal) is None else "repairable"


@lru_cache(maxsize=64)
def _first_gap(problem: Problem) -> Gap:
    return gap(problem, problem.start, problem.goal)


def _between(first: Record, record: Record, last: Record) -> bool:
    def fits(start: Any, value: Any, end: Any) -> bool:
        if all(isinstance(part, int | float) for part in (start, value, end)):
            return bool(min(start, end) <= value <= max(start, end))
        return bool(start == value == end)

    return all(fits(first.get(field), value, last.get(field)) for field, value in record.items())
