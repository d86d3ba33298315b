"""Renders reports, comparisons and sessions as self-contained HTML pages.

A new page extends `templates/base.html`, and takes its headings and tables from `templates/parts.html`.
"""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from banco.sessions.core.log import Log, Player
from banco.sessions.core.setup import MAX_SHOWN
from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.sessions.store.database import Store
from banco.sessions.views import (
    comparison,
    cost_plot,
    glossary,
    levels,
    mistakes,
    picture_history,
    report_sections,
    session,
    session_pictures,
    transcript,
)
from banco.sessions.views import tables as report_tables
from banco.sessions.views import wording as words
from banco.sessions.views.aligned_sessions import AlignedSessions
from banco.sessions.views.english import English
from banco.sessions.views.recent import once
from banco.sessions.views.report import Document
from banco.sessions.views.report_details import ReportDetails, meanings
from banco.sessions.views.safe_text import cell, line, safe
from banco.tui.output.chart_parts import is_warning, legend_keys, sole_limit
from banco.tui.output.html import plot_labels, redaction
from banco.tui.output.html.picture import ChartLayout

_LONG_CELL = 24
"""A cell with more characters than this is prose, which is left-aligned and may wrap anywhere."""


def of_report(document: Document, store: Store) -> str:
    values = report_values(document, store)
    return _render("report.html", _players(values["background"].groups), **values)


def report_values(document: Document, store: Store) -> dict[str, Any]:
    """Returns what `report.html` shows, whether as a single page or in a site."""
    background, found = ReportDetails(store, document.report), document.mistakes
    tables = {table.title: table.spelled_out for table in document.tables if table.title != cost_plot.TITLE}
    columns = {heading: meaning for table in document.tables for heading, meaning in table.meanings.items()}
    titles = list(tables)
    if found.shown:  # after the summaries, before the long tables
        titles.insert(titles.index(report_sections.TWINS) if document.full else len(titles), mistakes.TITLE)
    causes = {mistake.cause for mistake in document.report.mistakes}
    states = {name: meaning for name, meaning in glossary.STATES.items() if name in causes}
    return {
        "title": document.title,
        "played": _dates(_start_times(background.groups)),
        "document": document,
        "titles": titles,
        "tables": tables,
        "background": background,
        "labels": meanings(store, background.groups) | states,
        "terms": glossary.TERMS | columns,
        "by_cost": cost_plot.plot(document.report),
        "by_twin": cost_plot.twins_plot(document.report),
        "ladders": {levels.TITLE: levels.pictures(document.report)},
    }


def of_comparison(worded: comparison.ComparisonView, store: Store) -> str:
    """The page includes one failure for each task that flipped, since its reader may have no way to replay it."""
    result = worded.found
    intervals = {
        "95% interval": result.contrast.difference.these_tasks,
        "95% on similar tasks": result.contrast.on_similar_tasks,
    }
    groups = [*result.a.groups, *result.b.groups]
    changed_labels = {row[0].text for row in worded.changes.rows}
    largest_flips = {flip.task: flip for flip in reversed(result.flips)}
    failures = [(flip, store.load(flip.failure)) for flip in result.flips if largest_flips[flip.task] is flip]
    return _render(
        "comparison.html",
        _players(groups),
        title=worded.title,
        played=_dates(_start_times(groups)),
        worded=worded,
        failures=[(flip, log, *_request(log)) for flip, log in failures],
        intervals=intervals,
        reach=1.05 * max(result.margin, *(abs(end) for ends in intervals.values() for end in ends)),
        setup=comparison.SETUP,
        method=comparison.METHOD,
        labels={label: meaning for label, meaning in meanings(store, groups).items() if label in changed_labels},
        terms=glossary.TERMS,
    )


def of_sessions(logs: Sequence[Log]) -> str:
    """Renders one session, or two sessions of one task side by side."""
    players = [player for log in logs for player in (log.player, *(attempt.actor for attempt in log.attempts))]
    return _render("session.html", players, **session_values(logs))


def session_values(logs: Sequence[Log]) -> dict[str, Any]:
    """Returns what `session.html` needs, whether it is a single page or part of a site."""
    picture_history.forget_moments()  # those of the last page are of no more use, and a site has thousands of pages
    aligned = AlignedSessions(logs)
    return {
        "title": aligned.title,
        "played": _dates(log.started for log in logs),
        "aligned": aligned,
        "pictures": [session_pictures.at_calls(*side) for side in zip(aligned.scenarios, logs, strict=True)],
        "terms": glossary.TERMS,
    }


def made() -> str:
    """Says when and by what a page was made."""
    return f"Made on {datetime.now(UTC):%Y-%m-%d} by Banco {version('banco')}"


def _render(template: str, players: Iterable[Player], **values: Any) -> str:
    return redaction.redact(TEMPLATES.get_template(template).render(made=made(), **values), players)


def _players(groups: Iterable[OutcomeGroup]) -> Iterable[Player]:
    return {id(group.player): group.player for group in groups}.values()


def _start_times(groups: Iterable[OutcomeGroup]) -> Iterable[str]:
    """Yields when the first and the last session of each group started."""
    return (time for group in groups for time in (group.earliest, group.latest.started))


def _dates(times: Iterable[str]) -> str:
    days = sorted({line(time[:10]) for time in times if time})
    if len(days) > 1:
        return f"Played from {days[0]} to {days[-1]}"
    return f"Played on {days[0]}" if days else ""


def _request(log: Log) -> tuple[str, str]:
    """Returns Banco's own request and its gloss, even if another harness asked something else."""
    if scenario := session.scenario_if_current(log):
        return scenario.prompt, English.of(scenario, gloss=True).request_gloss(scenario)
    return log.brief.prompt, ""


def _is_long(text: str) -> bool:
    return len(text) > _LONG_CELL


def _prose_columns(table: report_tables.Table) -> set[int]:
    return {column for row in table.rows for column, figure in enumerate(row) if _is_long(figure.text)}


TEMPLATES = Environment(
    loader=PackageLoader("banco.tui.output.html"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(
    words=words,
    glossary=glossary,
    mistakes=mistakes,
    cost_plot=cost_plot,
    letter=report_tables.letter,
    session=session,
    transcript=transcript,
    chart_layout=ChartLayout,
    legend_keys=legend_keys,
    sole_limit=sole_limit,
    session_pictures=session_pictures,
    once=once,
    label_shifts=plot_labels.shifts,
    NOTHING=report_tables.NOTHING,
)
TEMPLATES.filters.update(
    line=line,
    whole=lambda text: safe(text, MAX_SHOWN),
    cell=lambda value: cell(value, MAX_SHOWN),
    json=lambda value: safe(json.dumps(value, ensure_ascii=False), MAX_SHOWN),
    name=report_tables.name,
    percent=report_tables.percent,
    cost=report_tables.cost,
    points=report_tables.points,
    prose_columns=_prose_columns,
)
TEMPLATES.tests.update(long=_is_long, warning=is_warning)
