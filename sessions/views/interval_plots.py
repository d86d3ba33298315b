"""Works out the plots of language and of recovery, with their tables. Both are points with intervals on one axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from banco.sessions.reports.effects import LanguageGap, Recovery
from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.sessions.reports.report import Report
from banco.sessions.views import wording
from banco.sessions.views.report_columns import INTERVAL, PLAYER
from banco.sessions.views.tables import (
    Column,
    Figure,
    Table,
    name,
    percent,
    percent_range,
    points,
    points_range,
    rate_cell,
)

LANGUAGE, RECOVERY = "Italian minus English", "Recovery after the first ko"
_ABOUT_LANGUAGE = "In points of pass rate, on identical problems, with the 95% interval on these very tasks."
_ABOUT_RECOVERY = "The share that went on and passed, on the same problems, with the 95% interval on these very tasks."


@dataclass(frozen=True)
class Point:
    """One row of a plot. Its places run from 0 to 1 along the axis."""

    subject: str
    """The player. Rows with the same subject follow each other."""
    condition: str
    low: float
    place: float
    high: float
    text: str
    """The value and its interval, in words."""
    groups: Sequence[OutcomeGroup]


@dataclass(frozen=True)
class IntervalPlot:
    """Points with intervals, one for each row of the table with the same title. The outputs draw it."""

    title: str
    points: list[Point]
    ticks: list[tuple[float, str]]
    """The position and the label of each."""
    axis: str
    zero: float | None = None
    """The position of the line that stands for no difference."""


def plots(report: Report) -> dict[str, IntervalPlot]:
    """Returns the plots for which the report has data, by title."""
    return {plot.title: plot for plot in (_language_plot(report), _recovery_plot(report)) if plot.points}


def _language_plot(report: Report) -> IntervalPlot:
    widest = max((abs(end) for gap in report.language for end in gap.contrast.difference.these_tasks), default=1)
    reach = min(math.ceil(widest * 10) / 10, 1)

    def point(gap: LanguageGap) -> Point:
        difference = gap.contrast.difference
        low, high = difference.these_tasks
        low, place, high = ((value / reach + 1) / 2 for value in (low, difference.value, high))
        text = f"{points(difference.value)} ({points_range(difference.these_tasks)})"
        return Point(name(gap.player), _condition(gap), low, place, high, text, gap.groups)

    ticks = [(step / 4, points(reach * (step / 2 - 1))) for step in range(5)]
    return IntervalPlot(LANGUAGE, list(map(point, report.language)), ticks, "← English better · Italian better →", 0.5)


def _recovery_plot(report: Report) -> IntervalPlot:
    def point(row: Recovery) -> Point:
        low, high = row.interval_these_tasks
        text = f"{percent(row.rate)} ({percent_range(row.interval_these_tasks)})"
        return Point(name(row.player), _condition(row), low, row.rate, high, text, row.groups)

    ticks = [(step / 4, percent(step / 4)) for step in range(5)]
    return IntervalPlot(RECOVERY, list(map(point, report.recovery)), ticks, "recovered")


def _condition(row: LanguageGap | Recovery) -> str:
    """Names what sets a row apart from the player's others: the feedback, and any English or surprise."""
    item = row.groups[0].item
    return f"{wording.twin(item)} {item.surprise or ''}".strip()


_CONDITION: Column[Any] = Column("feedback", _condition, is_name=True)


def language_table(report: Report) -> Table:
    def rate(gap: LanguageGap, side: int) -> Figure:
        difference = gap.contrast.difference
        groups = [group for sides in gap.sides for group in sides[side]]
        return rate_cell((difference.rate_b, difference.rate_a)[side], groups)

    columns: list[Column[LanguageGap]] = [
        PLAYER,
        _CONDITION,
        Column("tasks", lambda gap: str(len(gap.contrast.tasks))),
        Column("Italian", lambda gap: rate(gap, 0)),
        Column("English", lambda gap: rate(gap, 1)),
        Column(
            "gap", lambda gap: points(gap.contrast.difference.value), "Italian minus English, in percentage points."
        ),
        Column("95% interval", lambda gap: points_range(gap.contrast.difference.these_tasks), INTERVAL),
    ]
    return Table.of(LANGUAGE, _ABOUT_LANGUAGE, columns, report.language)


def recovery_table(report: Report) -> Table:
    def change(row: Recovery) -> str:
        return f"{points(row.change.value)} ({points_range(row.change.these_tasks)})" if row.change else ""

    columns: list[Column[Recovery]] = [
        PLAYER,
        _CONDITION,
        Column("tasks", lambda row: str(row.tasks)),
        Column("met a ko", lambda row: f"{row.count.tries:,}"),
        Column(
            "recovered",
            lambda row: rate_cell(row.rate, row.groups),
            "Of the sessions that met a ko, the share that went on and passed, with every task weighing the same.",
        ),
        Column("change", change, "Recovery minus that with the most feedback, in points, with its 95% interval."),
    ]
    table = Table.of(RECOVERY, _ABOUT_RECOVERY, columns, report.recovery)
    return replace(table, footnotes=["Change is in points, from the most feedback."])
