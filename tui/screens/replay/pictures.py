"""Draws the pictures of a replay's two sides, on one scale."""

from collections.abc import Sequence
from functools import lru_cache

from textual.content import Content

from banco.envs.catalog.registry import Scenario
from banco.sessions.core.log import Log
from banco.sessions.debugging.side_by_side import Row
from banco.sessions.views.picture import picture_of
from banco.tui.output.styled.picture import draw


class PicturePair:
    """The pictures of two sessions. Both are drawn together, and kept for the side that asks second."""

    def __init__(self, scenarios: Sequence[Scenario | None], logs: Sequence[Log]) -> None:
        self._sides = [(one, log) for one, log in zip(scenarios, logs, strict=True) if one and one.world.picture]
        self.exists = len(self._sides) == len(logs)
        self._drawn = lru_cache(maxsize=2)(self._draw)

    def at(self, row: Row, width: int, height: int, english: bool) -> Sequence[Content]:
        """Returns the left and the right drawing at a row, or nothing if there is no picture to show."""
        return self._drawn(tuple(side.done for side in row.sides), width, height, english) if self.exists else ()

    def _draw(self, calls_done: Sequence[int], width: int, height: int, english: bool) -> Sequence[Content]:
        left, right = (
            picture_of(scenario, log.steps[:done], english=english)
            for (scenario, log), done in zip(self._sides, calls_done, strict=True)
        )
        if not (left and right and (left.charts or right.charts)):
            return ()
        if left == right:
            return [draw(left, width, height)] * 2
        return draw(left, width, height, beside=right), draw(right, width, height, beside=left)
