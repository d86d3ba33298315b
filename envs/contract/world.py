"""Defines `World`, which holds an environment's tools and tasks and applies calls to states without side effects."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any

from banco.envs.contract.call import Call, spelled
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.errors import prints_aside
from banco.envs.contract.ko import Ko, Refusal
from banco.envs.contract.lazy_tasks import LazyTasks
from banco.envs.contract.picture import Chart, Scene
from banco.envs.contract.results import Language, Result, ko_result, ok_result
from banco.envs.contract.state import Record, State, plain
from banco.envs.contract.tasks import Task
from banco.envs.contract.templates import fill
from banco.envs.contract.tools import Tool
from banco.envs.contract.wording import SHARED_TEXT, WorldText

MAX_CALLS_PER_TURN = 50


@dataclass(slots=True)  # one is made for each call, and a frozen one is slower to make
class Outcome:
    """The state after a call, and the engine's result, which an edition words for a player.

    `code` and `ko` are set if the call was refused.
    """

    state: State
    result: dict[str, Any]
    code: str | None = None
    ko: Refusal | None = None

    @classmethod
    def refused(cls, state: State, refusal: Refusal) -> "Outcome":
        """Returns the outcome of a ko, with its facts put into words for the player."""
        return cls(state, ko_result(refusal.text), refusal.code, refusal)


def describe_plainly(table: str, record: Record) -> str:
    return f"{table}: " + ", ".join(f"{k} {v if isinstance(v, str) else spelled(v)}" for k, v in record.items())


def _printing_aside(hook: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(hook)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        with prints_aside():
            return hook(*args, **kwargs)

    return wrapped


@dataclass(frozen=True, eq=False)
class World:
    """An environment's system prompt, starting state, tools and tasks. The fields after `tasks` are optional."""

    id: str
    system: str | Callable[[State], str]
    start: State
    tools: Sequence[Tool]
    tasks: Sequence[Task]
    max_turns: int = 12
    title: str = ""
    gloss: str | Callable[[State], str] = ""
    """The system prompt in English."""
    version: str = "1"
    """Change it to separate new sessions from earlier ones. Most changes to a rule or tool are detected anyway."""
    people: Sequence[str] = ()
    """The fields and arguments that hold a person's name."""
    describe: Callable[[str, Record], str] = describe_plainly
    """A record of the named table, in English words."""
    repair: Callable[[State, State], Sequence[Call] | None] | None = None
    """`repair(state, goal)`: the calls that lead from a wrong state to the goal, or None when none can."""
    generate: Callable[[str, Dice], Variant] | None = None
    """`generate(task_id, dice)`: another state of the same shape, with the task's parameters for it."""
    glossary: Mapping[str, str] | Callable[[], Mapping[str, str]] = field(default_factory=dict)
    """English for an Italian world's names, values and arguments' descriptions. No player is sent it."""
    first_level: int = 0
    """1 for a world whose tasks have no level 0. Seed 0 at this level is the world as written."""
    stale: Callable[[State, Call], State | None] | None = None
    """`stale(state, call)`: the state after someone else has just taken what this write needs, or None."""
    ungraded: Sequence[str] = ()
    """The fields and arguments that the grade ignores, such as a note in the player's own words."""
    language: Language = "it"
    """The language in which the world is written."""
    text: WorldText | None = None
    """A built-in world's text files, from which its English edition is made."""
    picture: Callable[[Scene], Sequence[Chart]] | None = None
    """`picture(scene)`: the charts that show a state to a person. No model is ever sent them."""
    given: Sequence[str] = ()
    """The tables that the system prompt tells the player, so that a picture may show them from the start."""
    learn: Callable[[State, Call, Result | Refusal], State] | None = None
    """`learn(known, call, answer)`: what the player knows after a result, or after as much of a ko as it was told.

    The call's arguments are as the tool takes them. Without it, a picture looks for each record in the results.
    """

    def __post_init__(self) -> None:
        for name in ("system", "gloss", "describe", "repair", "generate", "stale", "picture"):
            if callable(hook := getattr(self, name)):
                object.__setattr__(self, name, _printing_aside(hook))
        if self.language == "en" and isinstance(self.tools, list | tuple):  # `vet` reports tools of any other shape
            tools = [tool.in_english_world() if isinstance(tool, Tool) else tool for tool in self.tools]
            object.__setattr__(self, "tools", tools)

    def levels_of(self, task: Task) -> range:
        return range(self.first_level, (task.levels.top if task.levels else self.first_level) + 1)

    def proves_when_drawn(self, task_id: str) -> bool:
        """Returns whether this task exists and its variants are drawn again when they fail its proof."""
        return task_id in self.task_ids and self.task(task_id).prove_when_drawn

    @cached_property
    def task_ids(self) -> Sequence[str]:
        """The ids of the tasks, in order. No task is imported."""
        return self.tasks.ids if isinstance(self.tasks, LazyTasks) else tuple(task.id for task in self.tasks)

    def task(self, task_id: str) -> Task:
        """Returns the task with exactly this id. No other task is imported."""
        return self.tasks[self.task_ids.index(task_id)]

    @property
    def featured_demos(self) -> list[str]:
        """The names of the demos that are listed first: a task's id, or `ID-lost` for a task with that surprise."""
        ranked = sorted((task for task in self.tasks if task.featured), key=lambda task: task.featured)
        with_surprise = [f"{task.id}-{task.featured_surprise}" for task in self.tasks if task.featured_surprise]
        return [*(task.id for task in ranked), *with_surprise]

    @property
    def mute_id(self) -> str:
        return mute_id_of(self.id)

    @property
    def max_calls(self) -> int:
        """Returns the call limit that replaces the turn limit when calls do not arrive grouped into turns."""
        return 3 * self.max_turns

    @cached_property
    def english_values(self) -> Mapping[str, str]:
        """The English for each value that a built-in world translates, such as a city, whatever field holds it."""
        groups = self.text.value_groups if self.text else []
        return {word: english for group in groups for word, english in group["words"].items()}

    @cached_property
    def tools_by_name(self) -> Mapping[str, Tool]:
        return {tool.name: tool for tool in self.tools}

    @property
    def schemas(self) -> list[dict[str, Any]]:
        """Returns a fresh copy of the tools' schemas, so that an adapter cannot change what the next player reads."""
        return list(json.loads(self._schemas))

    @cached_property
    def _schemas(self) -> str:
        return json.dumps([tool.schema for tool in self.tools])

    @cached_property
    def fingerprint(self) -> str:
        """Returns a hash of the prompts, tools and starting state. It is the same for both twins and all seeds."""
        system = self.system(self.start) if callable(self.system) else self.system
        tasks = [(task.id, fill(task.prompt, task.params), task.params) for task in self.tasks]
        parts = [self.id, self.version, self.max_turns, system, self.schemas, tasks, plain(self.start)]
        parts += [] if self.language == "it" else [self.language]
        return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:12]

    def preset_fingerprint(self, fingerprint: str) -> None:
        """Sets the fingerprint, because computing it imports every task. A copy of the world computes its own."""
        vars(self)["fingerprint"] = fingerprint

    def apply(self, state: State, call: Call, position: int = 0) -> Outcome:
        """Runs a call, given its position in its turn. A bug in a tool is raised, and never becomes a refusal."""
        try:
            if position >= MAX_CALLS_PER_TURN:
                raise Ko("too-many-calls", SHARED_TEXT, most=MAX_CALLS_PER_TURN)
            if call.tool not in self.tools_by_name:
                raise Ko("unknown-tool", SHARED_TEXT, typed=call.tool, valid=list(self.tools_by_name))
            after, result = self.tools_by_name[call.tool].run(state, call.args)
        except Ko as ko:
            return Outcome.refused(state, ko.refusal)
        return Outcome(after, ok_result(result))


def mute_id_of(world_id: str) -> str:
    """Returns the id of a world's mute twin. The language stays last: `magazzino-muto-it`, but `viaggi-xhard-muto`."""
    return f"{world_id[:-3]}-muto-it" if world_id.endswith("-it") else f"{world_id}-muto"


def irreparable(state: State, goal: State) -> None:
    """Returns None. It is the `repair` function for a world in which no tool undoes another."""
