"""Follows calls through a world, knowing at each point which call, if any, is to blame."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from banco.envs.call import Call
from banco.envs.problem import Content, Problem
from banco.envs.state import Record, State
from banco.graders.diff import Change, diff
from banco.graders.gap import Entry, Gap, gap

Standing = Literal["on-track", "repairable", "lost", "off-track"]
"""`off-track` is for a world that does not say whether a mistake can be repaired."""


@dataclass(frozen=True, slots=True)
class Move:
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


class Trace:
    def __init__(self, problem: Problem, calls: Iterable[Call] = ()) -> None:
        self.problem = problem
        self.moves: list[Move] = []
        for call in calls:
            self.moves.append(self.consider(call))

    @property
    def state(self) -> State:
        return self.moves[-1].state if self.moves else self.problem.start

    @property
    def gap(self) -> Gap:
        return self.moves[-1].gap if self.moves else gap(self.problem, self.state, self.problem.goal)

    @property
    def blamed(self) -> frozenset[int]:
        return self.moves[-1].blamed if self.moves else frozenset()

    @property
    def standing(self) -> Standing:
        return self.moves[-1].standing if self.moves else "on-track"

    def consider(self, call: Call, position: int = 0) -> Move:
        """The move that `call` would be. Append it to `moves` to make it."""
        problem, number = self.problem, len(self.moves) + 1
        outcome = problem.world.apply(self.state, call, position)
        state = outcome.state
        changes = diff(self.state, state) if state is not self.state else []
        found, blamed, standing = self.gap, self.blamed, self.standing
        if changes:
            writers = {(c["table"], c["key"]): move.number for move in self.moves for c in move.changes}
            writers |= {(change["table"], change["key"]): number for change in changes}
            found = gap(problem, state, problem.goal, writers)
            blamed = self._blame(state, found, writers)
            standing = self._judge(state) if blamed else "on-track"
        return Move(number, call, outcome.result, outcome.code, changes, state, found, blamed, standing)

    def _blame(self, state: State, found: Gap, writers: dict[tuple[str, str], int]) -> frozenset[int]:
        wrong = [(entry.table, entry.key) for entry in found.extra if not self._on_the_way(entry)]
        for entry in found.missing:
            # What is missing was destroyed, not just left undone, if a record once held it and is gone.
            holders = [key for table, key in writers if table == entry.table and self._held(table, key, entry.content)]
            if holders:
                last = max(holders, key=lambda key: writers[entry.table, key])
                wrong += [(entry.table, last)] * (last not in state[entry.table])
        return frozenset(writers[place] for place in wrong if place in writers)

    def _held(self, table: str, key: str, content: Content) -> bool:
        states = (self.problem.start, *(move.state for move in self.moves if move.changes))
        return any(key in state[table] and self.problem.content(state[table][key]) == content for state in states)

    def _on_the_way(self, entry: Entry) -> bool:
        """A record that the solution passes through, or a count between its start and its goal."""
        versions = [state[entry.table].get(entry.key) for state in self.problem.route]
        first, last = versions[0], versions[-1]
        if first and last and _between(first, entry.record, last):
            return True
        steps = {self.problem.content(version) for version in versions if version}
        return entry.content in steps - ({self.problem.content(last)} if last else set())

    def _judge(self, state: State) -> Standing:
        repair = self.problem.world.repair
        if repair is None:
            return "off-track"
        return "lost" if repair(state, self.problem.goal) is None else "repairable"


def _between(first: Record, record: Record, last: Record) -> bool:
    def fits(start: Any, value: Any, end: Any) -> bool:
        if all(isinstance(part, int | float) for part in (start, value, end)):
            return bool(min(start, end) <= value <= max(start, end))
        return bool(start == value == end)

    return all(fits(first.get(field), value, last.get(field)) for field, value in record.items())
