"""Tells trials from results, so that debugging does not move a leaderboard.

A player's results are its full runs, and whatever else it played is a trial. Only what a session set out to play
decides which it is, and never how it went, so a failure cannot be turned into a trial.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache
from operator import attrgetter

from banco.envs.catalog.fairness import why_not
from banco.envs.catalog.registry import Scenario, worlds
from banco.envs.contract.errors import BancoError
from banco.envs.contract.surprises import Surprise
from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.sessions.reports.treatments import Treatment

Tasks = frozenset[str]
Groups = Sequence[OutcomeGroup]
_variant_of = attrgetter("item.seed", "item.level", "item.feedback")


def trials_among(players: Iterable[Groups], tasks_of_run: Callable[[str | None], Tasks]) -> set[OutcomeGroup]:
    """Takes the groups of each player, and returns those that are trials.

    No group may span runs that have different tasks. A study's sessions are never trials.
    """
    # Each language, surprise and amount of feedback has its own tables, so it needs its own full run.
    entries = [entry for groups in players for entry in _split(groups, attrgetter("treatment", "item.surprise"))]
    board = _Board(entries, tasks_of_run)
    results = [board.results(entry) for entry in entries]
    widths: dict[Treatment, int] = defaultdict(int)
    for counted in filter(None, results):
        widths[counted[0].treatment] = max(widths[counted[0].treatment], len(_tasks(counted)))
    trials: set[OutcomeGroup] = set()
    for entry, counted in zip(entries, results, strict=True):
        # Without a full run or a whole world, a player must have played as many tasks as the others.
        width = widths.get(entry[0].treatment) or max(widths.values(), default=0)
        trials |= set(entry).difference(counted or _as_wide_as(entry, width))
    return trials


class _Board:
    """Knows the runs and the worlds of one report. An entry is one player in one treatment and surprise."""

    def __init__(self, entries: Sequence[Groups], tasks_of_run: Callable[[str | None], Tasks]) -> None:
        self._tasks_of_run, self._entries = tasks_of_run, entries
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
                counted.update(_covering(in_world, tasks))
        return [group for group in entry if group in counted]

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


def _covering(groups: Groups, tasks: Tasks) -> Groups:
    """Returns the sessions that add up to all of these tasks, without any stray one at another seed, level or twin."""
    for tier in _tiers(groups):
        if _tasks(tier) >= tasks:
            tier = [group for group in tier if group.item.task in tasks]
            variants = [same for same in _split(tier, _variant_of) if _tasks(same) == tasks]
            return [group for same in variants for group in same] or tier
    return []


def _as_wide_as(groups: Groups, width: int) -> Groups:
    """Returns the first tier that has sessions of at least this many tasks."""
    return next((tier for tier in _tiers(groups) if tier and len(_tasks(tier)) >= width), [])


def _tiers(groups: Groups) -> list[Groups]:
    """Returns the sessions of runs, then those with the ones from other harnesses, then all with those of `play`."""
    in_runs = [group for group in groups if group.provenance.run]
    return [in_runs, [group for group in groups if group.provenance.run or group.provenance.origin != "play"], groups]


def _tasks(groups: Iterable[OutcomeGroup]) -> Tasks:
    return Tasks(group.item.task for group in groups)


def _split(groups: Iterable[OutcomeGroup], key: Callable[[OutcomeGroup], Hashable]) -> Iterable[list[OutcomeGroup]]:
    parts: dict[Hashable, list[OutcomeGroup]] = defaultdict(list)
    for group in groups:
        parts[key(group)].append(group)
    return parts.values()
