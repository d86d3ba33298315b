"""Lays out a report or a comparison as lines of Markdown."""

import re
from collections.abc import Iterator, Sequence

from banco.sessions.views import mistakes
from banco.sessions.views.comparison import SETUP, ComparisonView
from banco.sessions.views.report import Document
from banco.sessions.views.report_summary import LEADERBOARD
from banco.sessions.views.tables import Table
from banco.tui.output.plots import plots_above

_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=//)")
"""What Markdown or GitHub would read as formatting, a formula, a mention or a link."""


def report(document: Document) -> Iterator[str]:
    yield f"# {_escape(document.title)}\n"
    if not document.report.players:
        yield "No session counts yet. Try `banco run --player bot:hasty --twins`.\n"
        yield from (f"{_escape(note)}\n" for note in document.notes)
    for table in document.tables:
        yield from _heading(table)
        for plot in plots_above(table, document):
            yield from ["```", *plot, "```\n"]
        if document.shows_rows_of(table):
            yield from _table(table)
        if table.title == LEADERBOARD:
            yield from (f"{_escape(note)}\n" for note in document.notes)
    found = document.mistakes
    if found.shown and document.full:
        yield from _section(mistakes.TITLE, found.paragraphs)
    elif found.shown:
        yield from _section(mistakes.TITLE, [found.opening])
        yield from (f"- **{mistakes.size(one)}.** {_escape(mistakes.brief(one))}" for one in found.shown)
        yield ""
    if document.methods:
        yield from _section("Methods", [document.methods])


def comparison(view: ComparisonView) -> Iterator[str]:
    yield f"# {_escape(view.title)}\n"
    yield from (f"- {_escape(side)}" for side in view.sides)
    yield from ["", *_heading(view.losses)]
    if view.losses.rows:
        yield from _table(view.losses)
    yield f"**{view.headline}**\n"
    yield from (f"{paragraph}\n" for paragraph in (*view.reading, *map(_escape, view.warnings)))
    for table in view.tables:
        yield from _heading(table)
        yield from _table(table)
    if view.diff:
        fence = "`" * max(3, *(text.count("`") + 1 for text in view.diff))  # so that no line can close it
        yield from [f"## {SETUP}\n", f"{fence}diff", *view.diff, f"{fence}\n"]
    yield from _section("Notes", view.notes)


def _heading(table: Table) -> list[str]:
    return _section(table.title, [table.about] if table.about else [])


def _section(title: str, paragraphs: Sequence[str]) -> list[str]:
    return [f"## {title}\n", *(f"{_escape(paragraph)}\n" for paragraph in paragraphs)]


def _table(table: Table) -> Iterator[str]:
    yield _row(table.headings)
    yield "|" + " --- |" * table.names + " ---: |" * (len(table.headings) - table.names)
    yield from map(_row, table.texts)
    yield ""
    if table.footnotes:
        yield f"{_escape(' '.join(table.footnotes))}\n"


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_escape, cells))} |"


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
