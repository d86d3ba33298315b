"""Builds the tables of a report, by choosing the rows and the columns of each."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from banco.sessions.reports import figures
from banco.sessions.reports.figures import Feedback, Score
from banco.sessions.reports.grouping import PlayerResults, grouped, level_of, task_of
from banco.sessions.reports.outcome_groups import OutcomeGroup, size
from banco.sessions.reports.report import Report, TaskKey
from banco.sessions.studies.findings import Findings
from banco.sessions.views import wording
from banco.sessions.views.report_columns import DIFFICULTY, FEEDBACK, LEVEL, PLAYER, SCORE, TASK, TWIN
from banco.sessions.views.safe_text import line
from banco.sessions.views.tables import NOTHING, Column, Table, heat_cell, percent, percent_range

UNLABELLED = "(no label)"


class _HeatRow(NamedTuple):
    """A player in one twin, at one level."""

    player: PlayerResults
    groups: Sequence[OutcomeGroup]
    by_task: dict[TaskKey, list[OutcomeGroup]]


class _LabelRow(NamedTuple):
    """The failures of a player that have one label."""

    player: PlayerResults
    groups: Sequence[OutcomeGroup]
    label: str
    all_failures: int


def leaderboard(report: Report) -> Table:
    about = "The 95% interval is for these very tasks. Only players graded on the same items are ranked."
    if any(score.shortcut is not None for score in report.overall):
        about += " Shortcut is what fixed rules score."
    sharing = Counter((score.player.surprise, score.rank) for score in report.overall)

    def rank(score: Score) -> str:
        if score.rank is None:
            return NOTHING if score.apart else ""
        return f"{score.rank}=" if sharing[score.player.surprise, score.rank] > 1 else str(score.rank)

    rank_meaning = (
        "The rank, by the pass rate of the player's first row. = is a tie. Where intervals overlap, the order may "
        "be chance."
    )
    not_ranked = Column[Score](
        "not ranked",
        lambda score: score.apart or "",
        "Why the player's rate cannot be set against the others'.",
        shown_if=lambda score: score.apart,
    )
    columns = [Column("#", rank, rank_meaning, is_name=True), PLAYER, TWIN, *SCORE, not_ranked]
    return Table.of("Leaderboard", about, columns, report.overall)


def environments(report: Report) -> Table:
    about = (
        "Range is from the worst time through the tasks to the best. Kos, turns and tokens are per session; "
        "cost is for one run of the row's tasks."
    )
    environment = Column[Score]("environment", lambda score: line(score.env), is_name=True)
    return Table.of("Environments", about, [PLAYER, environment, *SCORE], report.environments)


def feedback(report: Report) -> Table:
    about = (
        "Base minus muto, in points, item by item. The 95% interval is for these very tasks. Recovered: went on and "
        "passed, of those that met a ko. Extra: what a pass took in muto beyond one in base."
    )
    tasks = Column[Feedback]("tasks", lambda row: str(row.pairs))
    return Table.of("Feedback", about, [PLAYER, tasks, *FEEDBACK], report.feedback)


def feedback_by_task(report: Report) -> Table:
    about = "The same for each task. A pair is one player in both twins or, with a single player, one repetition."
    pairs = Column[Feedback]("pairs", lambda row: str(row.pairs))
    return Table.of("Feedback by task", about, [TASK, pairs, *FEEDBACK], report.feedback_by_task)


def heat_map(report: Report) -> Table:
    def column(task: TaskKey) -> Column[_HeatRow]:
        return Column(line(task[1], 12), lambda row: heat_cell(row.by_task.get(task, [])))

    rows = [
        _HeatRow(score.player, groups, grouped(groups, task_of))
        for score in report.overall
        for _, groups in sorted(grouped(score.groups, level_of).items())
    ]
    about = "Per cent passed: ✓ is all, ? is attempted but never graded, · is not played."
    return Table.of("Heat map", about, [PLAYER, TWIN, *map(column, report.tasks)], rows, dense=True)


def difficulty(report: Report) -> Table:
    about = (
        "Those that best separate players first. Spread is the standard deviation of their rates, in points. "
        "+2 after a failure means that two others are as common."
    )
    if others := len(report.tasks) - len({task_of(task.groups[0]) for task in report.difficulty}):
        about += f" Left out: {wording.count(others, 'task')} with no grade, or only a script's or one kept apart."
    return Table.of("Tasks", about, [TASK, *DIFFICULTY], report.difficulty)


def failures(report: Report) -> Table:
    rows = []
    for player in report.players:
        failed = [group for group in player.groups if group.passed == 0]
        labels = figures.failure_labels(failed)
        by_label = {label: [group for group in failed if label in group.labels] for label in labels}
        by_label[UNLABELLED] = [group for group in failed if not group.labels]
        all_failures = size(failed)
        rows += [_LabelRow(player, groups, label, all_failures) for label, groups in by_label.items() if groups]
    columns: list[Column[_LabelRow]] = [
        PLAYER,
        Column("label", lambda row: line(row.label), is_name=True),
        Column("sessions", lambda row: f"{size(row.groups):,} of {row.all_failures:,}"),
        Column("of its failures", lambda row: percent(size(row.groups) / row.all_failures)),
    ]
    about = "Every failure of each player: causes first, the commonest at the top. A session can have several labels."
    return Table.of("Failures", about, columns, rows)


def study(findings: Findings) -> list[Table]:
    """Returns the tables that come first in a study's report."""
    states = [(state, str(count)) for state, count in findings.states.items()]
    about = "Those under way have dropped out, unless they return."
    participants = Table.of_texts("Participants", about, ("state", "people"), states)
    totals = [findings.people] if findings.people else findings.by_condition
    if not totals:
        return [participants]

    def is_total(score: Any) -> bool:
        return any(score is total for total in totals)

    columns: list[Column[Any]] = [
        Column("task", lambda score: "all" if is_total(score) else line(score.groups[0].item.task), is_name=True),
        *([LEVEL] if findings.report.has_levels else []),
        *([] if findings.people else [Column("language", lambda score: score.groups[0].item.lang, is_name=True), TWIN]),
        Column("sessions", lambda score: str(score.graded)),
        Column("pass", lambda score: percent(score.pass_rate)),
        Column("95%", lambda score: percent_range(score.interval) if is_total(score) else ""),
        Column("median time", lambda score: NOTHING if score.seconds is None else wording.duration(score.seconds)),
    ]
    about = "The interval treats both participants and tasks as samples."
    if findings.people and len(findings.by_condition) > 1:
        about = f"Both twins together. {about}"
    return [participants, Table.of("People", about, columns, [*findings.by_task, *totals]), *_interfaces(findings)]


def _interfaces(findings: Findings) -> list[Table]:
    """Returns the table of where people played, unless no session says."""
    counts = {interface: str(count) for interface, count in findings.interfaces.items() if count}
    if counts.keys() <= {"unknown"}:
        return []
    about = "Where the graded sessions were played. Times may differ between a terminal and a browser."
    return [Table.of_texts("Interfaces", about, ("interface", "sessions"), list(counts.items()))]
