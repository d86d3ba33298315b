"""Finds worlds, environments and tasks by name."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from banco.envs.catalog import built_in, sources
from banco.envs.catalog.digests import digest_of, translated_digest, words_of
from banco.envs.catalog.fairness import why_not
from banco.envs.catalog.item import Item
from banco.envs.catalog.parsing import known_feedback, known_language, known_surprise
from banco.envs.catalog.task_files import definition_of, task_from
from banco.envs.catalog.unmarked_kos import require_marked
from banco.envs.catalog.variants import make, require_level
from banco.envs.catalog.vetting import vet
from banco.envs.contract.edition import Edition, edition_of, languages_of
from banco.envs.contract.errors import UsageError, WorldError, nearest, warn
from banco.envs.contract.lazy_tasks import LazyTasks
from banco.envs.contract.problem import Problem
from banco.envs.contract.results import Feedback, Language
from banco.envs.contract.surprises import Surprise
from banco.envs.contract.tasks import Task
from banco.envs.contract.world import World, mute_id_of

BUILT_IN = built_in.ALL
"""Banco's own worlds. Tests pin their goals and results, while any other world may be edited between sessions."""
SUITE = built_in.LazyWorlds(BUILT_IN.ids[:3])
"""The worlds that are played when nothing is selected."""
_worlds: list[World] = []
"""The worlds that users have registered."""
_file_tasks: dict[str, dict[str, tuple[Task, Path]]] = {}
"""The tasks that task files have added, each with its file, by the id of its world and then by its own.

They are kept beside their world, so that its fingerprint and the sessions of its other tasks do not change.
"""
T = TypeVar("T")


@dataclass(frozen=True)
class Scenario:
    """A task that is ready to play: its world, feedback, seed, level, surprise and language."""

    world: World
    task: Task
    mute: bool = False
    seed: int = 0
    level: int = 0
    """0 stands for the world's first level."""
    surprise: Surprise | None = None
    _: KW_ONLY
    lang: Language = "it"
    """The default stands for the world's own language, as level 0 does for its first. Set it through `in_language`."""
    unmuted_feedback: Feedback = "full"
    """What a ko tells outside the mute twin. Read `feedback`, and set it through `with_feedback`."""
    withdrawn: Problem | None = None
    """Set by `as_drawn`, for a session that began on a draw that is no longer offered."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "level", self.level or self.world.first_level)
        if self.lang == "it":
            object.__setattr__(self, "lang", self.world.language)
        if self.mute:  # so that equal items are equal scenarios
            object.__setattr__(self, "unmuted_feedback", "full")
        if (old := self.withdrawn) and (old.task.id, old.seed, old.level) != (self.task.id, self.seed, self.level):
            object.__setattr__(self, "withdrawn", None)  # this is a copy with another task, seed or level

    @property
    def feedback(self) -> Feedback:
        return "none" if self.mute else self.unmuted_feedback

    @cached_property
    def edition(self) -> Edition:
        return edition_of(self.world, self.lang)

    @cached_property
    def system(self) -> str:
        """The system prompt in this scenario's language."""
        return self.edition.system(self.problem)

    @cached_property
    def prompt(self) -> str:
        """The request in this scenario's language."""
        return self.edition.prompt(self.problem)

    @property
    def title(self) -> str:
        """What names this task in a list: its title or, if it has none, its request."""
        return self.task.title or self.prompt

    @property
    def languages(self) -> tuple[Language, ...]:
        """The languages in which this task can be played, its world's own first."""
        return languages_of(self.world) if self.task.at(self.level).gloss else (self.world.language,)

    def in_language(self, lang: str | None) -> "Scenario":
        """Returns the scenario in a language, or unchanged for None. Raises if its task has no such edition."""
        if lang is None:
            return self
        language = known_language(lang)
        if edition_of(self.world, language).language not in self.languages:
            raise UsageError(f"{self.task.id} has no request in English: give its task file a gloss.")
        return self if language == self.lang else replace(self, lang=language)

    def with_feedback(self, feedback: str | None) -> "Scenario":
        """Returns the scenario with an amount of feedback, or unchanged for None. Raises if its world lacks it."""
        if feedback is None:
            return self
        amount = known_feedback(feedback)
        if amount == "cause":
            require_marked(self.world)
        return self if amount == self.feedback else replace(self, mute=amount == "none", unmuted_feedback=amount)

    @property
    def levels(self) -> range:
        return self.world.levels_of(self.task)

    @property
    def has_variants(self) -> bool:
        if self.task.definition:
            return False
        return bool((self.level and self.task.levels) or self.task.generate or self.world.generate)

    def at_level(self, level: int | None) -> "Scenario":
        """Returns the scenario at a level, or unchanged for None. Raises if the task does not have that level."""
        if level is None:
            return self
        require_level(self.world, self.task, level)
        return replace(self, level=level)

    def with_surprise(self, surprise: Surprise | None) -> "Scenario":
        """Returns the scenario with a surprise, or unchanged for None. Raises if the surprise does not apply."""
        if surprise is None:
            return self
        if why := why_not(self.problem, known_surprise(surprise)):
            raise UsageError(
                f"The surprise {surprise} does not apply to {self.task.id} at seed {self.seed}, since {why}."
            )
        return replace(self, surprise=surprise)

    def keeping_surprise(self) -> "Scenario":
        """Returns the scenario without its surprise if a change of task, seed or level has made it inapplicable."""
        if self.surprise and (why := why_not(self.problem, self.surprise)):
            warn(f"{self.task.id} is played without the surprise {self.surprise}, since {why}.")
            return replace(self, surprise=None)
        return self

    @property
    def env(self) -> str:
        return self.world.mute_id if self.mute else self.world.id

    @property
    def item(self) -> Item:
        return Item(
            self.world.id, self.env, self.task.id, self.seed, self.level, self.surprise, self.lang, self.feedback
        )

    @property
    def twin(self) -> "Scenario":
        """Returns the mute twin of a scenario with full feedback, and the base twin of any other."""
        return self.with_feedback("none" if self.feedback == "full" else "full")

    @cached_property
    def problem(self) -> Problem:
        return self.withdrawn or _problem(self.world, self.task, self.seed, self.level)

    @cached_property
    def digest(self) -> str:
        """Returns the problem's version, which sessions store. A withdrawn draw keeps its original digest."""
        if self.withdrawn:
            digest = self.withdrawn.digest
        else:
            digest = digest_of(self.problem, self.surprise, with_results=self.world not in BUILT_IN)
        return digest if self.lang == self.world.language else translated_digest(digest, self.problem, self.edition)

    @property
    def fingerprint(self) -> str:
        """The version of the world, which its sessions store. A task file adds "+" and a hash of its content."""
        if self.task.definition is None:
            return self.world.fingerprint
        return f"{self.world.fingerprint}+{hashlib.sha256(self.task.definition.encode()).hexdigest()[:6]}"

    def as_drawn(self, digest: str | None) -> "Scenario":
        """Returns the scenario on its seed's withdrawn draw if a stored session's digest names that, else itself.

        Format 1 stored no digest, and was always played on the first draw.
        """
        if (old := self.problem.withdrawn) is None:
            return self
        first_draw = replace(self, withdrawn=old)
        return first_draw if digest is None or words_of(digest) in (old.digest, first_draw.digest) else self


_problem = lru_cache(maxsize=256)(make)


def worlds(search: bool = True) -> list[World]:
    """Returns the built-in and registered worlds. The slower `search` adds those of installed packages."""
    if search:
        _register_installed()
    return list(dict.fromkeys([*BUILT_IN, *_worlds]))


def register(world: World) -> None:
    """Makes a world's environments and tasks known by name, in this process."""
    if world in BUILT_IN or world in _worlds:
        return
    vet(world)
    taken = {name.lower() for name, _ in _targets(environments=True, tasks=True)}
    for name in (world.id, world.mute_id, *world.task_ids):
        if name.lower() in taken:
            raise UsageError(f"The name {name} is taken: give each world and task its own.")
        taken.add(name.lower())
    _worlds.append(world)


def load(file: Path) -> list[World]:
    """Registers the worlds of a Python file."""
    loaded = sources.in_file(file)
    with sources.traced(str(file)):
        for world in loaded:
            register(world)
    return loaded


def add_task(content: Mapping[str, Any], file: Path) -> Task:
    """Adds the task of a task file to its world, in this process. A file that is loaded again replaces its task."""
    definition = definition_of(content)
    try:
        target = _find("world", content["world"], lambda: _targets(environments=True, tasks=False))
    except UsageError as error:
        raise WorldError(f"world: {error}") from None
    task = task_from(target.world, definition)
    added = _file_tasks.setdefault(target.world_id, {})
    if task.id not in added or added[task.id][1] != file:
        for name, other in _targets(environments=True, tasks=True):
            if name.lower() == task.id.lower():
                _, owner = _file_tasks.get(other.world_id, {}).get(name, (None, other.world_id))
                raise WorldError(f"id: {name} is taken by {owner}: give this task an id of its own.")
    added[task.id] = task, file
    return task


def tasks_of(world: World) -> list[Task]:
    """Returns a world's own tasks, then those that task files have added."""
    return [*world.tasks, *(task for task, _ in _file_tasks.get(world.id, {}).values())]


def titles_of(world: World) -> dict[str, str]:
    """Returns the title of each task of `tasks_of(world)` by its id, or "" if it has none. No task is imported."""
    own = world.tasks.titles if isinstance(world.tasks, LazyTasks) else {task.id: task.title for task in world.tasks}
    return {**own, **{task.id: task.title for task, _ in _file_tasks.get(world.id, {}).values()}}


@cache
def _register_installed() -> None:
    sources.load_installed(register)


def select(
    selectors: Iterable[str] = (),
    *,
    mute: bool = False,
    seed: int = 0,
    level: int | None = None,
    surprise: Surprise | None = None,
    lang: str | None = None,
    feedback: str | None = None,
) -> list[Scenario]:
    """Returns the scenarios for these task and environment ids, once each. No ids means the 24 standard tasks.

    Scenarios to which `surprise` does not apply are left out with a warning.
    """
    names = ([selectors] if isinstance(selectors, str) else list(selectors)) or SUITE.ids
    targets = [_find("task or environment", name, lambda: _targets(environments=True, tasks=True)) for name in names]
    chosen = dict.fromkeys(
        Scenario(target.world, target.task(task_id), seed=seed)
        .at_level(level)
        .in_language(lang)
        .with_feedback(_feedback(target.mute or mute, feedback))
        for target in targets
        for task_id in target.task_ids
    )
    return with_surprises(list(chosen), [] if surprise is None else [surprise])


def scenario(
    task: str,
    *,
    mute: bool = False,
    seed: int = 0,
    level: int | None = None,
    surprise: Surprise | None = None,
    lang: str | None = None,
    feedback: str | None = None,
) -> Scenario:
    """Returns the scenario for a task id, ignoring case."""
    target = _find("task", task, lambda: _targets(environments=False, tasks=True))
    chosen = Scenario(target.world, target.task(target.task_ids[0]), seed=seed).at_level(level)
    return chosen.in_language(lang).with_feedback(_feedback(mute, feedback)).with_surprise(surprise)


def _feedback(mute: bool, feedback: str | None) -> str | None:
    """Returns the amount of feedback that the two ways of choosing it agree on."""
    if mute and feedback is not None and known_feedback(feedback) != "none":
        raise UsageError(f"The mute twin has the feedback none, so it cannot also have {feedback}: choose one of them.")
    return "none" if mute else feedback


def locate(
    env: str,
    task: str,
    seed: int = 0,
    level: int = 0,
    surprise: Surprise | None = None,
    lang: Language | None = None,
    feedback: Feedback = "full",
    task_file: str | None = None,
) -> Scenario:
    """Returns the scenario for a session's environment and task. With no `lang` it is in its world's own language.

    `task_file` is the `Task.definition` that the session stored. It is used whatever files are loaded today.
    """
    target = _find("environment", env, lambda: _targets(environments=True, tasks=False))
    if task_file is None:
        found = target.task(_find(f"{target.world_id} task", task, lambda: ((name, name) for name in target.task_ids)))
    else:
        try:
            found = task_from(target.world, task_file)
        except WorldError as error:
            raise WorldError(f"The stored task file of {task[:64]} does not fit {target.world_id}: {error}") from None
    located = Scenario(target.world, found, target.mute, seed, level, surprise).in_language(lang)
    return located if target.mute else located.with_feedback(feedback)


def at_levels(scenarios: Sequence[Scenario], levels: range | None) -> list[Scenario]:
    """Returns each scenario at each of `levels` that it has, and warns about tasks with none. None keeps them all."""
    if levels is None:
        return list(scenarios)
    selected = [
        replace(candidate, level=level) for candidate in scenarios for level in candidate.levels if level in levels
    ]
    description = f"level {levels[0]}" if len(levels) == 1 else f"level from {levels[0]} to {levels[-1]}"
    if not selected:
        raise UsageError(f"No selected task has a {description}: `banco tasks` lists each task's levels.")
    kept = {candidate.task for candidate in selected}
    if left_out := dict.fromkeys(candidate.task.id for candidate in scenarios if candidate.task not in kept):
        warn(f"Left out, for having no {description}: {' '.join(left_out)}.")
    return selected


def with_surprises(scenarios: Sequence[Scenario], surprises: Iterable[str]) -> list[Scenario]:
    """Returns each scenario with each surprise that applies, and warns about the rest. No surprises keeps them all."""
    wanted = list(dict.fromkeys(map(known_surprise, surprises)))
    if not (wanted and scenarios):
        return list(scenarios)
    selected = [
        replace(each, surprise=kind) for each in scenarios for kind in wanted if not why_not(each.problem, kind)
    ]
    if not selected:
        why = why_not(scenarios[0].problem, wanted[0])
        raise UsageError(
            f"No selected task takes the surprise {' or '.join(wanted)}: in {scenarios[0].task.id}, {why}."
        )
    totals = Counter(each.task.id for each in scenarios)
    for kind in wanted:
        if lacking := totals - Counter(each.task.id for each in selected if each.surprise == kind):
            labels = (
                task if count == totals[task] else f"{task} ({count} of {totals[task]} variants)"
                for task, count in lacking.items()
            )
            warn(f"Left out, since the surprise {kind} does not apply: {' '.join(labels)}.")
    return selected


class _Target(NamedTuple):
    """What a name stands for: some tasks of one world, in one twin. It holds only ids, so nothing is imported."""

    world_id: str
    task_ids: Sequence[str]
    mute: bool = False

    @property
    def world(self) -> World:
        if self.world_id in BUILT_IN.ids:
            return built_in.load_world(self.world_id)
        return next(world for world in _worlds if world.id == self.world_id)

    def task(self, task_id: str) -> Task:
        added = _file_tasks.get(self.world_id, {})
        return added[task_id][0] if task_id in added else self.world.task(task_id)


def _task_ids_by_world() -> Iterator[tuple[str, Sequence[str]]]:
    for world_id in BUILT_IN.ids:
        yield world_id, [*built_in.task_ids(world_id), *_file_tasks.get(world_id, ())]
    for world in _worlds:
        yield world.id, [*world.task_ids, *_file_tasks.get(world.id, ())]


def _targets(*, environments: bool, tasks: bool) -> Iterator[tuple[str, _Target]]:
    """Yields each known name of an environment, of a task or of both, with what it stands for."""
    for world_id, task_ids in _task_ids_by_world():
        if environments:
            yield world_id, _Target(world_id, task_ids)
            yield mute_id_of(world_id), _Target(world_id, task_ids, mute=True)
        if tasks:
            yield from ((task_id, _Target(world_id, [task_id])) for task_id in task_ids)


def _find(what: str, typed: str, options: Callable[[], Iterable[tuple[str, T]]]) -> T:
    """Returns the option with the typed name, in any case.

    Installed packages are searched only for a name that is not known yet, because that takes a while.
    """
    wanted = typed.strip().lower()
    for _ in range(2):
        for name, option in options():
            if name.lower() == wanted:
                return option
        _register_installed()
    kind = "world" if what in ("environment", "world") else "task"
    advice = f"A {kind} of your own needs --world FILE."
    raise UsageError(f"Unknown {what} {typed[:60]!r}. {nearest(typed, dict(options()))} {advice}")


def following(current: Scenario) -> Scenario:
    """Returns the next task of the same world, language and feedback. After the last task comes the first."""
    world = current.world
    added = _file_tasks.get(world.id, {})
    ids = [*world.task_ids, *(key for key, (task, _) in added.items() if task.gloss or current.lang == world.language)]
    position = ids.index(current.task.id) + 1 if current.task.id in ids else 0
    task_id = ids[position % len(ids)]
    task = world.task(task_id) if task_id in world.task_ids else added[task_id][0]
    seed, level = 0 if task.definition else current.seed, min(current.level, world.levels_of(task)[-1])
    return replace(current, task=task, seed=seed, level=level).keeping_surprise()
