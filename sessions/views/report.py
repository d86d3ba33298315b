"""Puts the tables and paragraphs of a report together, ready for any output format."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from banco.sessions.reports.report import Report
from banco.sessions.reports.treatments import USUAL
from banco.sessions.store.database import Store
from banco.sessions.studies.findings import Findings
from banco.sessions.views import cost_plot, interval_plots, levels, mistakes, report_sections, report_summary
from banco.sessions.views.report_columns import LEVEL, SURPRISE
from banco.sessions.views.report_data import report_data, score_data
from banco.sessions.views.safe_text import LIMIT, line
from banco.sessions.views.tables import Table

TABLES: dict[str, Callable[[Report], Table]] = {
    "Overall": report_summary.leaderboard,
    "Heat map": report_summary.heat_map,
    "It/En": interval_plots.language_table,
    "Kos": interval_plots.recovery_table,
    "Levels": levels.table,
    "Twins": report_sections.twins,
    "Feedback": report_sections.feedback,
    "Cost": lambda report: cost_plot.plot(report).legend,
    "Worlds": report_sections.environments,
    "Tasks": report_sections.difficulty,
    "By task": report_sections.feedback_by_task,
    "Failures": report_sections.failures,
}
"""The function that builds each table, by the name of its tab in the app, in the order shown."""
SHORT = tuple(TABLES)[:5]
"""The tables of the default report."""
_WHY_ABSENT = {
    "Feedback": "base against muto, since no player has a task graded in both",
    "Feedback by task": "base against muto at each task, since no player that is pooled has a task graded in both",
    cost_plot.TITLE: "pass rate against cost, since no player has a known cost",
    levels.TITLE: "pass rate against level, since no task was played up its levels",
    "Failures": "failures, since there was none",
}


def report_table(report: Report, name: str, full: bool = True) -> Table:
    """Builds one of `TABLES`, with columns for the surprise and the level if the report has any."""
    table = levels.table(report, full) if name == "Levels" else TABLES[name](report)
    if name in ("Overall", "Heat map"):  # they have those columns already
        return table
    if table.title in (interval_plots.LANGUAGE, interval_plots.RECOVERY):  # their rows name their own surprise
        return table.with_name_column(LEVEL) if any(row[0].groups[0].item.level for row in table.rows) else table
    if report.has_surprises:
        table = table.with_name_column(SURPRISE)
    if report.has_levels and table.title != levels.TITLE:
        table = table.with_name_column(LEVEL)
    return table


@dataclass(frozen=True)
class Document:
    """Everything that `banco report` or `banco study report` says."""

    report: Report
    study: Findings | None = None
    full: bool = False
    """Whether it has every table, and not only those of `SHORT`. If so, the report must have been built in full."""

    @property
    def limits(self) -> list[str]:
        """A phrase for each way in which the report is about less than every session in Italian base and muto."""
        scope, treatment = self.report.scope, self.report.treatment
        phrases = [*([scope.study] if scope.study else []), *scope.limits]
        return phrases + ([f"in {treatment.name}"] if treatment != USUAL else [])

    @property
    def title(self) -> str:
        return line(", ".join(["Banco report", *self.limits]), 200)

    @cached_property
    def tables(self) -> list[Table]:
        """The tables that have rows."""
        tables = report_sections.study(self.study, self.full) if self.study else []
        tables += [report_table(self.report, name, self.full) for name in (TABLES if self.full else SHORT)]
        return [table for table in tables if table.rows]

    def shows_rows_of(self, table: Table) -> bool:
        """Returns False for a table whose plot is all that a short report shows, since it has the main figures."""
        return self.full or table.title not in (interval_plots.LANGUAGE, interval_plots.RECOVERY)

    @property
    def notes(self) -> list[str]:
        """What a reader must know about which sessions count. They go under the leaderboard, in every report."""
        return [line(note, LIMIT) for note in self.report.notes]

    @property
    def mistakes(self) -> mistakes.Section:
        return (mistakes.Section.of if self.full else mistakes.Section.short)(self.report.mistakes)

    @property
    def methods(self) -> str:
        return line(self.study.methods, LIMIT) if self.study else ""

    @property
    def absent(self) -> list[str]:
        """Notes on what a full report leaves out, for a reader who has only its page."""
        scope, shown = self.report.scope, {table.title for table in self.tables}
        is_narrowed = scope.limits or scope.study
        read = "Only the sessions that the title names were read." if is_narrowed else "Every stored session was read."
        return [read, *(f"Not shown: {why}." for title, why in _WHY_ABSENT.items() if title not in shown)]

    def to_data(self, store: Store) -> dict[str, Any]:
        """Returns the report as JSON values."""
        data = report_data(store, self.report)
        if self.study:
            people = self.study.people and score_data(self.study.people)
            data |= {"participants": self.study.states, "people": people, "methods": self.study.methods}
            data["interfaces"] = self.study.interfaces
            data["conditions"] = [score_data(score) for score in self.study.by_condition]
        return data
