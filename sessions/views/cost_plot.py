"""Works out the two plots of players: pass rate against cost, and base against muto. The outputs draw them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from banco.sessions.reports.figures import Score
from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.sessions.reports.report import Report
from banco.sessions.views.report_summary import standings
from banco.sessions.views.tables import Column, Table, cost, letter, name, percent

TITLE, TWINS_TITLE = "Pass rate against cost", "Base against muto"
ABOUT = "Cost is for one run of the player's tasks, on a log scale; base twin, where it was played."


@dataclass(frozen=True)
class Point:
    """A player in the plot. `x` and `y` run from 0 to 1."""

    index: int
    """Its place in the leaderboard, which gives it a letter and a colour."""
    score: Score
    x: float
    y: float
    text: str
    """Its two values, in words."""
    groups: Sequence[OutcomeGroup]

    @property
    def mark(self) -> str:
        return letter(self.index)

    @property
    def label(self) -> str:
        player = self.score.player
        return ", ".join(filter(None, [name(player), player.surprise, self.score.apart and "not ranked"]))


@dataclass(frozen=True)
class Plot:
    """The points and the horizontal axis. The vertical one is a pass rate."""

    points: list[Point]
    ticks: list[tuple[float, str]]
    """The position and the label of each."""
    unpriced: list[str]
    """The names of the players that have no point."""

    @property
    def places(self) -> list[tuple[float, float]]:
        return [(point.x, point.y) for point in self.points]

    @property
    def legend(self) -> Table:
        columns: list[Column[Point]] = [
            Column("", lambda point: point.mark, is_name=True),
            Column("player", lambda point: point.label, is_name=True, subject="player"),
            Column("pass", lambda point: percent(point.y, padded=True)),
            Column("cost", lambda point: cost(point.score)),
        ]
        left_out = f" Left out, with no known cost: {', '.join(self.unpriced)}." if self.unpriced else ""
        return Table.of(TITLE, ABOUT + left_out, columns, self.points)


def plot(report: Report) -> Plot:
    """Places each player by its first score. One with an unknown cost has no point, and a free one is at the left."""
    scores = [row.first for row in standings(report)]
    priced = [score for score in scores if score.cost_per_run_usd is not None]
    powers = [math.log10(score.cost_per_run_usd) for score in priced if score.cost_per_run_usd]
    has_free = len(powers) < len(priced)
    low = math.floor(min(powers, default=-2)) - (1 if has_free else 0)
    high = math.floor(max(powers, default=-2)) + 1

    def x_of(dollars: float | None) -> float:
        return (math.log10(dollars) - low) / (high - low) if dollars else 0.0

    points = [
        Point(index, score, x_of(dollars), rate, f"{percent(rate)}, {cost(score)}", score.groups)
        for index, score in enumerate(scores)
        if (dollars := score.cost_per_run_usd) is not None and (rate := score.pass_rate) is not None
    ]
    ticks = [
        ((power - low) / (high - low), "free" if has_free and power == low else f"${10.0**power:.{max(-power, 0)}f}")
        for power in range(low, high + 1, math.ceil((high - low) / 5))
    ]
    unpriced = (name(score.player) for score in scores if score.cost_per_run_usd is None)
    return Plot(points, ticks, list(dict.fromkeys(unpriced)))


def twins_plot(report: Report) -> Plot:
    """Places each player by its pass rates in muto and in base, on the items graded in both."""
    points = [
        Point(
            index, row.first, both.muto, both.base, f"{percent(both.base)} base, {percent(both.muto)} muto", both.groups
        )
        for index, row in enumerate(standings(report))
        if (both := row.across_twins)
    ]
    return Plot(points, [(step / 4, percent(step / 4)) for step in range(5)], [])
