"""Defines `Problem`, a task applied to one starting state, with its prompt, plan and goal."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

from banco.envs.contract.call import Call, are_calls, spelled
from banco.envs.contract.errors import WorldError, defined_at, prints_aside
from banco.envs.contract.ko import Ko
from banco.envs.contract.names import People, fold, translated
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Plan, Task
from banco.envs.contract.templates import fill
from banco.envs.contract.world import World

Content = tuple[tuple[str, Hashable], ...]


@dataclass(frozen=True, eq=False)
class Problem:
    """A task with a particular starting state and parameters. Both twins share the same problem."""

    world: World
    task: Task
    start: State
    params: Mapping[str, Any]
    seed: int = 0
    level: int = 0
    withdrawn: "Problem | None" = None
    """An earlier draw of this seed that failed only its proof. Releases up to 0.2.0 offered it."""

    @cached_property
    def system(self) -> str:
        return self.world.system(self.start) if callable(self.world.system) else self.world.system

    @property
    def system_gloss(self) -> str:
        return self.world.gloss(self.start) if callable(self.world.gloss) else self.world.gloss

    @cached_property
    def prompt(self) -> str:
        return fill(self.task.prompt, self.params)

    @cached_property
    def gloss(self) -> str:
        """The request in English, or an empty string if the task has none."""
        words = self.world.english_values
        return fill(self.task.gloss, {name: translated(value, words) for name, value in self.params.items()})

    @cached_property
    def digest(self) -> str:
        """Returns a hash of the prompts, tools and starting state. It ignores other tasks and the goal."""
        world = self.world
        rules = [world.id, world.version, world.max_turns, self.system, world.schemas]
        parts = [*rules, self.task.id, self.prompt, dict(self.params), dict(self.start)]
        parts += [] if world.language == "it" else [world.language]
        return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:16]

    def ask(self, what: str, function: Callable[..., Any], *states: State) -> Any:
        """Calls one of the task's functions with this problem's params."""
        try:
            with prints_aside():
                return function(*states, **self.params)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # the error came from inside the function
                raise
            raise self.slip(what, function, f"does not fit its params at seed {self.seed}: {error}") from None

    def slip(self, what: str, function: Callable[..., Any], why: str) -> WorldError:
        """Returns the error to raise for a mistake in one of the task's functions, with its file and line."""
        return WorldError(f"{defined_at(function)}: {what} of {self.task.id} {why}.")

    @cached_property
    def plan(self) -> Plan:
        if not isinstance(plan := self.ask("the rule", self.task.rule, self.start), Plan):
            raise self.slip("the rule", self.task.rule, "must return a Plan, such as Plan([call(…)])")
        return plan

    @cached_property
    def route(self) -> list[State]:
        """Returns the starting state, followed by the state after each call of the solution."""
        states = [self.start]
        for step in self.plan.solution:
            outcome = self.world.apply(states[-1], step)
            if outcome.ko:
                why = outcome.ko.in_words(self.world.language)
                refused = f"the solution of {self.task.id} is refused at {step.tool}: {why}"
                raise WorldError(f"{defined_at(self.task.rule)}: {refused}")
            states.append(outcome.state)
        return states

    @property
    def goal(self) -> State:
        return self.route[-1]

    def after(self, calls: Iterable[Call]) -> State:
        """Returns the state after these calls, skipping any that are refused."""
        state = self.start
        for step in calls:
            state = self.world.apply(state, step).state
        return state

    def accepted(self, calls: Iterable[Call]) -> State | None:
        """Returns the state after these calls, or None if any is refused."""
        state = self.start
        for step in calls:
            if (outcome := self.world.apply(state, step)).code:
                return None
            state = outcome.state
        return state

    def is_goal(self, state: State) -> bool:
        def contents(source: State, table: str) -> Counter[Content]:
            return Counter(map(self.content, source[table].values()))

        goal = self.goal
        return all(state[table] == goal[table] or contents(state, table) == contents(goal, table) for table in goal)

    @cached_property
    def shortcut(self) -> Sequence[Call]:
        """Returns the writes of the task's first shortcut, or an empty list if it has no shortcut."""
        return self.writes_of(next(iter(self.task.shortcuts))) if self.task.shortcuts else []

    def writes_of(self, shortcut: str) -> Sequence[Call]:
        what, rule = f"the shortcut {shortcut}", self.task.shortcuts[shortcut]
        calls: Sequence[Call] = self.ask(what, rule, self.start)
        if not are_calls(calls):
            raise self.slip(what, rule, "must return a list of call(…)")
        return calls

    @cached_property
    def shortcut_passes(self) -> bool | None:
        return self.is_goal(self.after(self.shortcut)) if self.task.shortcuts else None

    @cached_property
    def content(self) -> Callable[[Record], Content]:
        """Returns a function that gives a record's graded content: no id or ungraded fields, and normalised names."""
        # The function must not refer to `self`. That cycle would keep thousands of finished problems in memory.
        ignored, comparable = {"id", *self.world.ungraded}, self._comparable

        @lru_cache(maxsize=2048)  # a goal's records are compared again and again
        def content(record: Record) -> Content:
            return tuple((name, comparable(name, record[name])) for name in sorted(record.keys() - ignored))

        return content

    def meaning(self, call: Call) -> tuple[str, Content]:
        """Returns a key that is equal for two calls that differ only in spelling or in ungraded arguments."""
        try:
            args = self.world.tools_by_name[call.tool].read(call.args)
        except (KeyError, Ko):
            return call.tool, (("", spelled(call.args)),)
        ignored = self.world.ungraded
        return call.tool, tuple(
            (name, self._normalise_argument(name, value)) for name, value in args.items() if name not in ignored
        )

    def _normalise_argument(self, argument: str, value: Any) -> Hashable:
        if isinstance(value, list):
            return tuple(self._normalise_argument(argument, item) for item in value)
        if argument in self.world.people:
            return self._comparable(argument, value)
        return fold(value) if isinstance(value, str) else value

    @cached_property
    def _comparable(self) -> Callable[[str, Hashable], Hashable]:
        """Returns a function that gives a field's value with the names of people in their canonical spelling."""
        records = (row for state in (self.start, self.goal) for table in state.values() for row in table.values())
        values = [row[field] for row in records for field in self.world.people if field in row]
        people = People({name for value in values for name in (value if isinstance(value, list) else [value])})
        return partial(_with_canonical_names, people, self.world.people)


def _with_canonical_names(people: People, name_fields: Container[str], field: str, value: Hashable) -> Hashable:
    if field not in name_fields:
        return value
    if isinstance(value, list):
        return tuple(_with_canonical_names(people, name_fields, field, item) for item in value)
    return people.canonical(value) if isinstance(value, str) else value
