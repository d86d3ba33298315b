"""Tells trials from results, so that debugging does not move a leaderboard.

A player's results are its full runs, and whatever else it played is a trial. Only what a session set out to play, and
when, decides which it is, and never whether it passed, so a failure cannot be turned into a trial.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import TypeVar

from banco.envs.catalog.fairness import why_not
from banco.envs.catalog.registry import Scenario, worlds
from banco.envs.contract.errors import BancoError
from banco.envs.contract.surprises import Surprise
from banco.sessions.reports.outcome_groups import OutcomeGroup, size
from banco.sessions.reports.treatments import Treatment
from banco.sessions.store.database import Store
from banco.sessions.store.listing_groups import oldest_first

T = TypeVar("T")
Tasks = frozenset[str]
Groups = Sequence[OutcomeGroup]
_variant_of = attrgetter("item.seed", "item.level", "item.feedback")


def trials_among(store: Store, players: Iterable[Groups], tasks_of_run: Callable[[str | None], Tasks]) -> set[int]:
    """Takes the groups of each player, and returns the numbers of the sessions that are trials.

    No group may span runs that have different tasks. A study's sessions are never trials.
    """
    # Each language, surprise and amount of feedback has its own tables, so it needs its own full run.
    entries = [entry for groups in players for entry in _split(groups, attrgetter("treatment", "item.surprise"))]
    board = _Board(store, entries, tasks_of_run)
    results = [board.results(entry) for entry in entries]
    widest: dict[Treatment, Tasks] = defaultdict(Tasks)
    for counted in filter(None, results):
        widest[counted[0].treatment] = max(widest[counted[0].treatment], _tasks(counted), key=len)
    trials: set[OutcomeGroup] = set()
    for entry, counted in zip(entries, results, strict=True):
        # Without a full run or a whole world, a player must have played the same tasks as the others, or as many.
        tasks = widest.get(entry[0].treatment) or max(widest.values(), key=len, default=Tasks())
        trials |= set(entry).difference(counted or board.covering(entry, tasks) or _as_wide_as(entry, len(tasks)))
    return board.extra_tries.union(*(group.numbers for group in trials))


class _Board:
    """Knows the runs and the worlds of one report. An entry is one player in one treatment and surprise."""

    def __init__(self, store: Store, entries: Sequence[Groups], tasks_of_run: Callable[[str | None], Tasks]) -> None:
        self._store, self._tasks_of_run, self._entries = store, tasks_of_run, entries
        self.extra_tries: set[int] = set()
        """The numbers of the sessions that are trials although `covering` has returned their group."""
        self._installed = {world.id: world for world in worlds()}
        self._tasks_of_world = cache(self._find_tasks_of_world)
        self._chosen = _tasks(group for entry in entries for group in entry)
        self._bar: dict[Treatment, int] = defaultdict(int)
        """The tasks of the widest run of a world. Until a world has been run, each player's widest run is full."""
        for entry in entries:
            for plan, groups in self._runs(entry).items():
                if self._has_a_world(plan, groups):
                    self._bar[entry[0].treatment] = max(self._bar[entry[0].treatment], len(plan & self._chosen))

    def results(self, entry: Groups) -> Groups:
        """Returns an entry's full runs and, in a world that has none, the other sessions that cover it."""
        if entry[0].provenance.in_study:
            return entry
        runs = self._runs(entry)
        full = {plan: groups for plan, groups in runs.items() if self._is_full(plan, runs)}
        counted, planned = {group for groups in full.values() for group in groups}, Tasks().union(*full)
        for in_world in _split(entry, attrgetter("item.world")):
            tasks = self._world(in_world[0])
            if any(len(plan & tasks) * 2 > len(tasks) for plan in full):
                # A try at the one task that a run lacks does not complete it.
                in_world = [group for group in in_world if len(self._plan(group)) > 1]
            if len(tasks) > 1 and not planned >= tasks:
                counted.update(self.covering(in_world, tasks))
        if self.extra_tries:  # a full run counts whole, even where smaller runs complete its world
            self.extra_tries.difference_update(*(group.numbers for groups in full.values() for group in groups))
        return [group for group in entry if group in counted]

    def covering(self, groups: Groups, tasks: Tasks) -> Groups:
        """Returns the groups that add up to all of these tasks, without any stray one at another seed, level or twin.

        It adds to `extra_tries` those of their sessions that are in no whole round.
        """
        tier = next((tier for tier in _tiers(groups) if _tasks(tier) >= tasks), [])
        tier = [group for group in tier if group.item.task in tasks]
        whole = [same for same in _split(tier, _variant_of) if _tasks(same) == tasks] or [tier]
        for same in whole:
            self.extra_tries.update(self._beyond_whole_rounds(same))
        return [group for same in whole for group in same]

    def _beyond_whole_rounds(self, groups: Groups) -> Iterator[int]:
        """Yields the numbers of the later sessions at any task that was tried more often than another.

        A try is one session, or all that one run played at the task. One with no grade lets the next count too.
        """
        by_task = _split(groups, attrgetter("item.task"))
        if len(set(map(size, by_task))) < 2:
            return
        tries_by_task = []
        for of_task in by_task:
            sessions = oldest_first(self._store, (number for group in of_task for number in group.numbers))
            tries_by_task.append(_split(sessions, lambda session: session.run or session.number))
        rounds = min(map(len, tries_by_task))
        for tries in tries_by_task:
            graded = 0
            for sessions in tries:
                if graded < rounds:
                    graded += any(session.is_graded for session in sessions)
                else:
                    yield from (session.number for session in sessions)

    def _runs(self, entry: Groups) -> dict[Tasks, list[OutcomeGroup]]:
        """Returns the sessions of an entry's runs of more than one task, by the tasks of the run."""
        return {plan: groups for groups in _split(entry, self._plan) if len(plan := self._plan(groups[0])) > 1}

    def _has_a_world(self, plan: Tasks, groups: Groups) -> bool:
        return any(plan >= tasks and len(tasks) > 1 for tasks in set(map(self._world, groups)))

    def _is_full(self, plan: Tasks, runs: Mapping[Tasks, Groups]) -> bool:
        """Returns whether one of an entry's runs covers a world, or is otherwise as much as can be asked of it."""
        groups = runs[plan]
        if self._has_a_world(plan, groups):
            return True
        if any(plan < other for other in runs):  # such as a second try at the tasks that failed
            return False
        # Most of a world is enough, because it may have gained a task since the run.
        if any(2 * len(plan & tasks) > len(tasks) > 1 for tasks in set(map(self._world, groups))):
            return True
        return len(plan) == max(map(len, runs)) and len(plan & self._chosen) >= self._bar[groups[0].treatment]

    def _plan(self, group: OutcomeGroup) -> Tasks:
        return self._tasks_of_run(group.provenance.run)

    def _world(self, group: OutcomeGroup) -> Tasks:
        return self._tasks_of_world(group.item.world, group.item.surprise)

    def _find_tasks_of_world(self, world_id: str, surprise: Surprise | None) -> Tasks:
        """Returns a world's tasks to which the surprise applies. If it is not installed, the widest run tells them."""
        if (world := self._installed.get(world_id)) is None:
            groups = (one for entry in self._entries for one in entry if one.item.world == world_id)
            in_surprise = (group for group in groups if group.item.surprise == surprise)
            met = map(_tasks, _split(in_surprise, lambda group: (group.player.name, self._plan(group))))
            return max(met, key=lambda tasks: (len(tasks), sorted(tasks)))
        try:
            if surprise:
                return Tasks(task.id for task in world.tasks if not why_not(Scenario(world, task).problem, surprise))
        except BancoError:  # a world that is being edited must not stop the report
            pass
        return Tasks(world.task_ids)


def _as_wide_as(groups: Groups, width: int) -> Groups:
    """Returns the first tier that has sessions of at least this many tasks."""
    return next((tier for tier in _tiers(groups) if tier and len(_tasks(tier)) >= width), [])


def _tiers(groups: Groups) -> list[Groups]:
    """Returns the sessions of runs, then those with the ones from other harnesses, then all with those of `play`."""
    in_runs = [group for group in groups if group.provenance.run]
    return [in_runs, [group for group in groups if group.provenance.run or group.provenance.origin != "play"], groups]


def _tasks(groups: Iterable[OutcomeGroup]) -> Tasks:
    return Tasks(group.item.task for group in groups)


def _split(values: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    parts: dict[Hashable, list[T]] = defaultdict(list)
    for value in values:
        parts[key(value)].append(value)
    return list(parts.values())
