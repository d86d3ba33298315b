"""Decides at which level a player is offered each task, from the levels that they have passed."""

from banco.envs.catalog.registry import Scenario

Tally = dict[tuple[str, str, int, str, str], tuple[int, int]]
"""Maps (env, task, level, lang, feedback) to the number of sessions passed and the number played."""


def is_ladder(task: Scenario) -> bool:
    """Returns whether the task has levels above 1."""
    return task.levels[-1] > 1


def next_level(scenario: Scenario) -> Scenario:
    """Returns the same task one level up, with the same surprise where that level allows it."""
    return scenario.at_level(scenario.level + 1).keeping_surprise()


class LevelProgress:
    """One player's results by level, and the level chosen for each task.

    Each ladder has its own chosen level. All other tasks share one, so that their results can be compared.
    """

    def __init__(self) -> None:
        self._tally: Tally = {}
        self._ladder_levels: dict[str, int] = {}
        self._shared_level = 0

    def update(self, tally: Tally) -> None:
        """Takes new results. If anything was played, each ladder goes back to offering its first unpassed level."""
        if tally != self._tally:
            self._tally, self._ladder_levels = tally, {}

    def results(self, task: Scenario, level: int) -> tuple[int, int]:
        """Returns how many sessions passed at a level, and how many were played."""
        return self._tally.get((task.env, task.task.id, level, task.lang, task.feedback), (0, 0))

    def is_untouched(self, task_id: str) -> bool:
        """Returns whether a task has no result and is offered at its first level. The task itself is not needed."""
        return not self._shared_level and all(task != task_id for _, task, *_ in self._tally)

    def highest_passed(self, task: Scenario) -> int | None:
        """Returns the highest level with a pass, or None."""
        return max((level for level in task.levels if self.results(task, level)[0]), default=None)

    def level(self, task: Scenario) -> int:
        """Returns the level at which the task would be played now."""
        levels = task.levels
        if not is_ladder(task):
            return min(max(self._shared_level, levels[0]), levels[-1])
        unpassed = (level for level in levels if not self.results(task, level)[0])
        return self._ladder_levels.get(task.task.id, next(unpassed, levels[-1]))

    def move(self, task: Scenario, by: int) -> None:
        """Chooses a higher or lower level. It wraps round, so that one button reaches every level."""
        level = task.levels[(task.levels.index(self.level(task)) + by) % len(task.levels)]
        if is_ladder(task):
            self._ladder_levels[task.task.id] = level
        elif len(task.levels) > 1:
            self._shared_level = level
