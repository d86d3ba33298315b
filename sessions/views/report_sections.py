"""Builds the tables of a full report and of a study, by choosing the rows and the columns of each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from banco.sessions.reports import figures
from banco.sessions.reports.figures import Feedback, Score
from banco.sessions.reports.grouping import PlayerResults, task_of
from banco.sessions.reports.outcome_groups import OutcomeGroup, size
from banco.sessions.reports.report import Report
from banco.sessions.studies.findings import Findings
from banco.sessions.views import wording
from banco.sessions.views.report_columns import DIFFICULTY, FEEDBACK, LEVEL, PLAYER, SCORE, TASK, TWIN
from banco.sessions.views.report_summary import rank_column
from banco.sessions.views.safe_text import line
from banco.sessions.views.tables import NOTHING, Column, Table, percent, percent_range

TWINS = "Each twin"
UNLABELLED = "(no label)"


class _LabelRow(NamedTuple):
    """The failures of a player that have one label."""

    player: PlayerResults
    groups: Sequence[OutcomeGroup]
    label: str
    all_failures: int


def twins(report: Report) -> Table:
    """Returns every overall figure, with a row for each player and twin."""
    about = "The 95% interval is for these very tasks. Only players graded on the same items are ranked."
    columns = [rank_column(report, lambda score: score), PLAYER, TWIN, *SCORE]
    return Table.of(TWINS, about, columns, report.overall).folded()


def environments(report: Report) -> Table:
    about = (
        "Range is from the worst time through the tasks to the best. Kos, turns and tokens are per session; "
        "cost is for one run of the row's tasks."
    )
    environment = Column[Score]("environment", lambda score: line(score.env), is_name=True, subject="world")
    return Table.of("Environments", about, [PLAYER, environment, *SCORE], report.environments).folded()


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


def study(findings: Findings, full: bool) -> list[Table]:
    """Returns the tables that come first in a study's report. Only a full one has each task, and the interfaces."""
    states = [(state, str(count)) for state, count in findings.states.items()]
    about = "Those under way have dropped out, unless they return." if findings.states["under way"] else ""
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
    if not full:
        return [participants, Table.of("People", about, columns, totals)]
    return [participants, Table.of("People", about, columns, [*findings.by_task, *totals]), *_interfaces(findings)]


def _interfaces(findings: Findings) -> list[Table]:
    """Returns the table of where people played, unless no session says."""
    counts = {interface: str(count) for interface, count in findings.interfaces.items() if count}
    if counts.keys() <= {"unknown"}:
        return []
    about = "Where the graded sessions were played. Times may differ between a terminal and a browser."
    return [Table.of_texts("Interfaces", about, ("interface", "sessions"), list(counts.items()))]
