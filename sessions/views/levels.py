"""Shows pass rate against level: in one table, and in a plot for each task that all its players share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from banco.sessions.reports.grouping import grouped
from banco.sessions.reports.levels import LevelRates
from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.sessions.reports.report import Report
from banco.sessions.views.report_columns import TWIN
from banco.sessions.views.safe_text import line
from banco.sessions.views.tables import Column, Table, letter, name, passes_cell

TITLE = "Pass rate against level"
_ABOUT = "Half: the level passed half the time, as far as the levels played tell."
_HALF = "The level that the player passes half the time, from a fitted curve, with its 95% interval beside it."
_MAX_TICKS = 12


@dataclass(frozen=True)
class Curve:
    """One player's line in a plot."""

    mark: str
    rates: LevelRates
    points: list[tuple[float, float]]
    """The level and the pass rate, each scaled to run from 0 to 1."""

    @property
    def groups(self) -> Sequence[OutcomeGroup]:
        return self.rates.groups

    @property
    def half_level(self) -> str:
        return _word_level(self.rates, self.rates.half.level)

    @property
    def label(self) -> str:
        return f"{name(self.rates.player)}, {self.groups[0].item.twin_name}: {self.half_level}"


@dataclass(frozen=True)
class Picture:
    """The plot of one task. The outputs draw it."""

    task: str
    curves: list[Curve]
    ticks: list[tuple[float, str]]
    """The position and the label of each."""

    @property
    def title(self) -> str:
        return f"{self.task}: pass rate against level"


def pictures(report: Report) -> list[Picture]:
    """Returns a plot for each task that was played at its higher levels."""
    by_task = grouped(report.ladders, lambda rates: line(rates.groups[0].item.task))
    return [_picture(task, players) for task, players in by_task.items()]


def _picture(task: str, players: list[LevelRates]) -> Picture:
    levels = sorted({level for player in players for level in player.rates})
    first, span = levels[0], max(levels[-1] - levels[0], 1)
    curves = [
        Curve(letter(index), player, [((level - first) / span, rate) for level, rate in player.rates.items()])
        for index, player in enumerate(players)
    ]
    ticks = range(first, levels[-1] + 1, math.ceil(span / _MAX_TICKS))
    return Picture(task, curves, [((level - first) / span, str(level)) for level in ticks])


def table(report: Report, full: bool = True) -> Table:
    """Returns a table with a row for each curve. A full one has a column for each level."""

    def at_level(level: int) -> Column[Curve]:
        return Column(str(level), lambda curve: passes_cell([g for g in curve.groups if g.item.level == level]))

    columns: list[Column[Curve]] = [
        Column("task", lambda curve: f"{line(curve.groups[0].item.task)} {curve.mark}", is_name=True),
        Column("player", lambda curve: name(curve.rates.player), is_name=True, subject="player"),
        TWIN,
        Column("half", lambda curve: curve.half_level, _HALF),
        Column("95%", lambda curve: _word_interval(curve.rates)),
    ]
    about = _ABOUT
    if full:
        columns += map(at_level, sorted({level for player in report.ladders for level in player.rates}))
        about += " Then passes out of tries at each level."
    return Table.of(TITLE, about, columns, [curve for picture in pictures(report) for curve in picture.curves])


def _word_interval(player: LevelRates) -> str:
    _, low, high = player.half
    if low == high:
        return _word_level(player, low)
    if math.isinf(low):
        return "any level" if math.isinf(high) else f"up to {high:.1f}"
    return f"{low:.1f} or more" if math.isinf(high) else f"{low:.1f}–{high:.1f}"


def _word_level(player: LevelRates, level: float) -> str:
    """Words a fitted level. An infinite one lies above or below the levels that were played."""
    if math.isfinite(level):
        return f"{level:.1f}"
    return f"above {max(player.rates)}" if level > 0 else f"below {min(player.rates)}"
