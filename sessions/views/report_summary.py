"""Builds the two tables that every report starts with: the leaderboard and the heat map."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from banco.sessions.reports import figures
from banco.sessions.reports.figures import Feedback, Score, graded
from banco.sessions.reports.grouping import PlayerResults, grouped, level_of, task_and_level_of, task_of
from banco.sessions.reports.outcome_groups import OutcomeGroup, size
from banco.sessions.reports.report import Report, TaskKey
from banco.sessions.views import wording
from banco.sessions.views.report_columns import COST, INTERVAL, LEVEL, SURPRISE, TWIN
from banco.sessions.views.safe_text import line
from banco.sessions.views.tables import (
    NOTHING,
    Column,
    Figure,
    Table,
    cost,
    letter,
    name,
    passes_cell,
    percent,
    percent_range,
    points,
    rate_cell,
)

LEADERBOARD, HEAT_MAP = "Leaderboard", "Heat map"
_RANK = "The rank, by the pass rate. = is a tie, and – is not ranked. Where intervals overlap, the order may be chance."
_DIFFERENCE = "Base minus muto, in percentage points: what the explanation of a ko is worth."


class Standing(NamedTuple):
    """A player's row of the leaderboard."""

    player: PlayerResults
    scores: dict[str, Score]
    """Its score in each twin that it played, by the twin's name. The first one holds its rank."""
    across_twins: Feedback | None

    @property
    def first(self) -> Score:
        return next(iter(self.scores.values()))

    @property
    def groups(self) -> Sequence[OutcomeGroup]:
        return self.player.groups

    @property
    def ungraded(self) -> list[OutcomeGroup]:
        return [group for group in self.groups if group.passed is None]

    @property
    def has_unlike_twins(self) -> bool:
        """Whether it was graded in both twins, but not on the same items."""
        paired = size(self.across_twins.groups) if self.across_twins else 0
        return sum(bool(score.graded) for score in self.scores.values()) > 1 and paired < size(
            figures.graded(self.groups)
        )


class _HeatRow(NamedTuple):
    """A player in one twin, at one level."""

    player: PlayerResults
    groups: Sequence[OutcomeGroup]
    by_task: dict[TaskKey, list[OutcomeGroup]]


def standings(report: Report) -> list[Standing]:
    across = {row.player: row for row in report.feedback}
    return [
        Standing(player, {_twin(score): score for score in scores}, across.get(player))
        for player, scores in grouped(report.overall, attrgetter("player")).items()
    ]


def letters(report: Report) -> dict[PlayerResults, str]:
    """Returns the letter that stands for each player in plots, and wherever there is no room for its name."""
    return {player: letter(index) for index, player in enumerate(report.players)}


def rank_column(report: Report, score_of: Callable[[Any], Score]) -> Column[Any]:
    sharing = Counter((score.player.surprise, score.rank) for score in report.overall)

    def rank(row: Any) -> str:
        score = score_of(row)
        if score.rank is None:
            return NOTHING if score.apart else ""
        return f"{score.rank}=" if sharing[score.player.surprise, score.rank] > 1 else str(score.rank)

    return Column("#", rank, _RANK, is_name=True)


def leaderboard(report: Report) -> Table:
    """Returns a table with one row for each player. What is the same in every row is in its footnotes."""
    rows = standings(report)
    if not rows:
        return Table(LEADERBOARD, "", [], [])
    lead = _twin(rows[0].first)  # the twin by which players are ranked

    def in_twin(twin: str, content: Callable[[Score], Figure]) -> Callable[[Standing], Figure]:
        return lambda row: content(row.scores[twin]) if twin in row.scores else Figure(NOTHING)

    def difference(row: Standing) -> Figure:
        both = row.across_twins
        return Figure(points(both.difference, padded=True), both.groups) if both else Figure(NOTHING)

    unlike = {row.player for row in rows if row.has_unlike_twins}

    def rate(score: Score) -> Figure:
        cell = rate_cell(score.pass_rate, score.groups)
        return replace(cell, text=f"*{cell.text}") if score.mute and score.player in unlike else cell

    def interval(score: Score) -> Figure:
        return Figure(percent_range(score.interval_these_tasks), score.groups)

    columns: list[Column[Standing]] = [rank_column(report, attrgetter("first")), _player_column(report)]
    columns += _condition_columns(report)
    for twin in sorted({twin for row in rows for twin in row.scores}):
        columns.append(Column(twin, in_twin(twin, rate)))
        if twin == lead:
            columns.append(Column(f"{twin} 95% interval", in_twin(twin, interval), INTERVAL))
    columns += [
        Column("base − muto", difference, _DIFFERENCE, shown_if=attrgetter("across_twins")),
        Column(
            "no grade",
            lambda row: Figure(f"{size(row.ungraded):,}", row.ungraded),
            "Sessions that were attempted but have no grade. They are in no rate.",
            shown_if=attrgetter("ungraded"),
        ),
        Column(
            "cost",
            lambda row: Figure(cost(row.first), row.first.groups),
            COST,
            shown_if=lambda row: cost(row.first) != NOTHING,
            if_same="The cost is {}." if all(cost(row.first) == "unknown" for row in rows) else "",
        ),
    ]
    table = Table.of(LEADERBOARD, "", columns, rows).folded()
    return replace(table, footnotes=[*_footnotes(report, rows, lead, table), *table.footnotes])


def _footnotes(report: Report, rows: Sequence[Standing], lead: str, table: Table) -> Iterator[str]:
    """Yields how to read the leaderboard, and the figures that all ranked players share."""
    ranked = [row.first for row in rows if row.first.rank] or [row.first for row in rows]
    counts = {score.tasks for score in ranked}
    tasks = "these very tasks"
    if len(counts) == 1 and (count := counts.pop()):
        tasks = "this one task" if count == 1 else f"these {count:,} tasks"
    yield f"The interval is for the {lead} pass rate on {tasks}."
    if any(row.has_unlike_twins for row in rows):
        yield "* is not on the same items as base, and the difference uses only those that both have."
    if "cost" in table.headings:
        yield "Cost is for one time through."
    for words, field in (("Doing nothing scores", "floor"), ("The shortcut, a fixed rule, scores", "shortcut")):
        values = [getattr(score, field) for score in ranked]
        if None not in values:
            yield f"{words} {' to '.join(dict.fromkeys(map(percent, (min(values), max(values)))))}."


def heat_map(report: Report) -> Table:
    """Returns a table with a row for each player and twin, and a column for each task."""

    def column(task: TaskKey) -> Column[_HeatRow]:
        return Column(line(task[1], 12), lambda row: passes_cell(row.by_task.get(task, [])), task=task)

    rows = [
        _HeatRow(score.player, groups, grouped(groups, task_of))
        for score in report.overall
        for _, groups in sorted(grouped(score.groups, level_of).items())
    ]
    twin = replace(TWIN, if_same="All in {}.")
    columns = [_player_column(report), twin, *_condition_columns(report), *map(column, report.tasks)]
    table = Table.of(HEAT_MAP, "", columns, rows, dense=True).folded()
    return replace(table, about=_about_cells(table))


def heat_map_by_task(report: Report, as_rates: bool = False) -> Table:
    """Returns the heat map turned on its side, with a column such as "A base" for each player's letter and twin.

    With `as_rates`, a cell is a whole percentage, which is shorter than a large count.
    """
    marks, cell = letters(report), _rate_cell if as_rates else passes_cell

    def column(score: Score) -> Column[tuple[str, str, int]]:
        played = grouped(score.groups, task_and_level_of)
        return Column(f"{marks[score.player]} {_twin(score)}", lambda key: cell(played.get(key, [])))

    played = {task_and_level_of(group) for score in report.overall for group in score.groups}
    rows = sorted(played, key=lambda key: (report.tasks.index(key[:2]), key[2]))
    task = Column[tuple[str, str, int]]("", lambda key: wording.task(line(key[1], 12), key[2]), is_name=True)
    table = Table.of(HEAT_MAP, "", [task, *map(column, report.overall)], rows, dense=True)
    if not as_rates:
        return replace(table, about=_about_cells(table))
    cells = (groups for score in report.overall for groups in grouped(graded(score.groups), task_and_level_of).values())
    tries = sorted(map(size, cells))
    span = " to ".join(f"{count:,}" for count in dict.fromkeys([tries[0], tries[-1]]))
    return replace(table, about=_about_cells(table, f"Passes as a share of {span} tries; --full counts them."))


def _rate_cell(groups: Sequence[OutcomeGroup]) -> Figure:
    """Returns `passes_cell` as a whole percentage, which is 0% or 100% only if that is exact."""
    if not (counted := graded(groups)):
        return passes_cell(groups)
    share = size(group for group in counted if group.passed) / size(counted)
    whole = round(100 * share) if share in (0, 1) else min(max(round(100 * share), 1), 99)
    return Figure(f"{whole}%{'?' if len(counted) < len(groups) else ''}", groups)


def _about_cells(table: Table, cells: str = "Passes out of tries.") -> str:
    """Explains the cells of a heat map, and only those signs that it has."""
    signs = {text[-1] for row in table.texts for text in row[table.names :]}
    meanings = {"?": "? marks tries with no grade, which are not counted.", "·": "· is not played."}
    return " ".join([cells, *(meaning for sign, meaning in meanings.items() if sign in signs)])


def _player_column(report: Report) -> Column[Any]:
    marks = letters(report)
    return Column(
        "player",
        lambda row: Figure(name(row.player), row.groups, mark=marks[row.player]),
        is_name=True,
        subject="player",
    )


def _condition_columns(report: Report) -> list[Column[Any]]:
    return [
        *([replace(SURPRISE, if_same="All under the surprise {}.")] if report.has_surprises else []),
        *([replace(LEVEL, if_same="Level: {}.")] if report.has_levels else []),
    ]


def _twin(score: Score) -> str:
    return score.groups[0].item.twin_name
