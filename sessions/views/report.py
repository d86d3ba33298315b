"""Puts the tables and paragraphs of a report together, ready for any output format."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from banco.sessions.reports.report import Report
from banco.sessions.reports.treatments import USUAL
from banco.sessions.store.database import Store
from banco.sessions.studies.findings import Findings
from banco.sessions.views import cost_plot, interval_plots, levels, mistakes, report_sections
from banco.sessions.views.report_columns import LEVEL, SURPRISE
from banco.sessions.views.report_data import report_data, score_data
from banco.sessions.views.safe_text import LIMIT, line
from banco.sessions.views.tables import Table

TABLES: dict[str, Callable[[Report], Table]] = {
    "Overall": report_sections.leaderboard,
    "Feedback": report_sections.feedback,
    "It/En": interval_plots.language_table,
    "Kos": interval_plots.recovery_table,
    "Heat map": report_sections.heat_map,
    "Cost": lambda report: cost_plot.plot(report).legend,
    "Levels": levels.table,
    "Worlds": report_sections.environments,
    "Tasks": report_sections.difficulty,
    "By task": report_sections.feedback_by_task,
    "Failures": report_sections.failures,
}
"""The function that builds each table, by the name of its tab in the app, in the order shown."""
_WHY_ABSENT = {
    "Feedback": "base against muto, since no player has a task graded in both",
    "Feedback by task": "base against muto at each task, since no player that is pooled has a task graded in both",
    cost_plot.TITLE: "cost against score, since no player has a known cost",
    levels.TITLE: "pass rate against level, since no task was played up its levels",
    "Failures": "failures, since there was none",
}


def report_table(report: Report, name: str) -> Table:
    """Builds one of `TABLES`, with columns for the surprise and the level if the report has any."""
    table = TABLES[name](report)
    if table.title in (interval_plots.LANGUAGE, interval_plots.RECOVERY):  # their rows name their own surprise
        return table.with_name_column(LEVEL) if any(row[0].groups[0].item.level for row in table.rows) else table
    if name == "Overall" and report.is_qualified:
        table = replace(table, about=f"In {report.treatment.name}. {table.about}")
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

    @property
    def title(self) -> str:
        scope = self.report.scope
        parts = ["Banco report", *([scope.study] if scope.study else []), *(f"run {run}" for run in scope.runs)]
        for name, numbers in (("seeds", scope.seeds), ("levels", scope.levels)):
            if numbers:
                parts.append(f"{name} {numbers[0]} to {numbers[-1]}")
        if self.report.treatment != USUAL:
            parts.append(f"in {self.report.treatment.name}")
        return line(", ".join(parts), 200)

    @cached_property
    def tables(self) -> list[Table]:
        """The tables that have rows."""
        tables = report_sections.study(self.study) if self.study else []
        tables += [report_table(self.report, name) for name in TABLES]
        return [table for table in tables if table.rows]

    def paragraphs(self, most_mistakes: int = mistakes.ON_A_PAGE) -> dict[str, list[str]]:
        """Returns the sections of prose that follow the tables, by title."""
        sections = {
            mistakes.TITLE: mistakes.Section.of(self.report.mistakes, most_mistakes).paragraphs,
            "Notes": self.report.notes,
            "Methods": [self.study.methods] if self.study else [],
        }
        return {title: [line(text, LIMIT) for text in texts] for title, texts in sections.items() if texts}

    @property
    def absent(self) -> list[str]:
        """Notes on what the report leaves out, for a reader who has only its page."""
        scope, shown = self.report.scope, {table.title for table in self.tables}
        is_narrowed = scope.runs or scope.seeds or scope.levels or scope.study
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
