"""Lays out a report as lines of plain text. The short one puts six players in 60 lines of 80 columns."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from banco.sessions.reports.grouping import grouped
from banco.sessions.reports.mistakes import Mistake
from banco.sessions.views import mistakes, report_summary
from banco.sessions.views.report import Document
from banco.sessions.views.safe_text import line
from banco.sessions.views.tables import Table
from banco.tui.output.columns import column_widths, in_two_lines, padded_row, wrapped
from banco.tui.output.plots import plots_above
from banco.tui.output.text import table_lines

SHORT_WIDTH, _SHORT_HEIGHT = 80, 60
_FEWEST_MISTAKES = 3
_NARROWEST_NAME = 16
_WIDEST_COUNT = len("99/99")
"""With wider cells, six players no longer stand side by side in the heat map, so it may give rates instead."""
Paint = Callable[[str], str]


def report(document: Document, width: int, paint: Paint = str) -> list[str]:
    """Returns the lines of a report. `paint` may colour a cell of the heat map."""
    lines = [*_tables(document, width, paint)]
    if not document.report.players:
        lines += _notes(document, width)
    if found := document.report.mistakes:
        lines += _all_about(found, width) if document.full else _largest(found, width, _SHORT_HEIGHT - len(lines))
    if document.methods:
        lines += ["Methods", *_wrap(document.methods, width), ""]
    return lines


def _tables(document: Document, width: int, paint: Paint) -> Iterator[str]:
    heat_map, is_turned = _heat_map(document, width, paint)
    for table in document.tables:
        if table.title == report_summary.LEADERBOARD:
            yield from _wrap(line(", ".join([table.title, *document.limits]), 200), width)
            yield from _leaderboard(table, width, lettered=is_turned)
            yield from [*_wrap(" ".join(table.footnotes), width), *_notes(document, width), ""]
        elif table.title == report_summary.HEAT_MAP:
            yield from heat_map
        else:
            yield from [table.title, *_wrap(table.about, width), *([""] if document.full else [])]
            for plot in plots_above(table, document, width):
                yield from [*plot, ""]
            if document.shows_rows_of(table):
                yield from table_lines(table, width)


def _leaderboard(table: Table, width: int, lettered: bool) -> Iterator[str]:
    """Yields the leaderboard in one block. A name that does not fit continues below, so that none of it is lost."""
    at = table.headings.index("player")
    body = table.texts
    marks = [f"{row[at].mark} " if lettered else "" for row in table.rows]
    headings: list[Sequence[str]] = [table.headings]

    def room(gap: int) -> int:
        """Returns how many columns the figures leave for the names."""
        widths = column_widths([*headings, *body])
        return width - sum(widths) + widths[at] - gap * (len(widths) - 1) - max(map(len, marks))

    def name_lines(gap: int) -> int:
        return sum(len(wrapped(cells[at], max(room(gap), _NARROWEST_NAME))) for cells in body)

    if room(2) < column_widths(body)[at]:
        headings = list(zip(*map(in_two_lines, table.headings), strict=True))
    gap = 1 if room(2) < _NARROWEST_NAME or name_lines(1) < name_lines(2) else 2
    name_width, rows = max(room(gap), _NARROWEST_NAME), list(headings)
    for mark, cells in zip(marks, body, strict=True):
        first, *rest = wrapped(cells[at], name_width)
        rows.append([*cells[:at], mark + first, *cells[at + 1 :]])
        rows += [[" " * len(mark) + part if index == at else "" for index in range(len(cells))] for part in rest]
    widths = column_widths(rows)
    return (padded_row(cells, widths, range(table.names, len(widths)), gap) for cells in rows)


def _heat_map(document: Document, width: int, paint: Paint) -> tuple[list[str], bool]:
    """Returns the heat map in whichever direction takes fewer lines, and whether that is with a row for each task."""
    table = next((table for table in document.tables if table.title == report_summary.HEAT_MAP), None)
    if table is None:
        return [], False
    about = " ".join([f"{table.title}.", table.about, *table.footnotes])
    by_player = [*_wrap(about, width), *table_lines(replace(table, footnotes=()), width, paint)]

    def turned_lines(as_rates: bool) -> list[str]:
        turned = report_summary.heat_map_by_task(document.report, as_rates)
        return [*_wrap(f"{turned.title}. {turned.about}", width), *_side_by_side(turned, width, paint)]

    by_task = turned_lines(as_rates=False)
    if not document.full and max(column_widths(table.texts)[table.names :]) > _WIDEST_COUNT:
        by_task = min(by_task, turned_lines(as_rates=True), key=len)
    names_fit = sum(column_widths(table.texts)[: table.names]) < width - _NARROWEST_NAME
    return (by_player, False) if names_fit and len(by_player) <= len(by_task) else (by_task, True)


def _side_by_side(table: Table, width: int, paint: Paint) -> Iterator[str]:
    """Yields a heat map that has a row for each task. A player's twins stand close together under its letter."""
    rows = [[heading.partition(" ")[2] for heading in table.headings], *table.texts]
    widths = column_widths(rows)
    players = grouped(range(1, len(widths)), lambda index: table.headings[index].partition(" ")[0])
    spans = {mark: sum(widths[index] + 1 for index in columns) - 1 for mark, columns in players.items()}
    gap = next((gap for gap in (3, 2, 1) if widths[0] + sum(spans.values()) + gap * len(spans) <= width), 2)
    blocks: list[list[str]] = [[]]
    for mark, span in spans.items():
        if blocks[-1] and widths[0] + sum(spans[other] + gap for other in blocks[-1]) + span + gap > width:
            blocks.append([])
        blocks[-1].append(mark)
    for block in blocks:
        yield (" " * gap).join([" " * widths[0], *(_over(mark, spans[mark]) for mark in block)])
        for row in rows:
            cells = (
                " ".join(" " * (widths[index] - len(row[index])) + paint(row[index]) for index in players[mark])
                for mark in block
            )
            yield (" " * gap).join([row[0] + " " * (widths[0] - column_widths([row[:1]])[0]), *cells])
        yield ""


def _over(mark: str, span: int) -> str:
    """Returns a player's letter as the heading of its columns, on a rule where there is room for one."""
    return f" {mark} ".center(span, "─") if span > len(mark) + 3 else mark.rjust(span)


def _largest(found: Sequence[Mistake], width: int, height: int) -> Iterator[str]:
    """Yields the largest mistakes, in two lines each. It shows fewer where the rest of the report is long."""
    section = mistakes.Section.short(found, min(max((height - 1) // 2, _FEWEST_MISTAKES), mistakes.LARGEST))
    yield from _wrap(f"{mistakes.TITLE}. {section.opening}", width)
    digits = len(f"{found[0].count:,}")
    for mistake in section.shown:
        text = f"{mistake.count:>{digits},}× {mistakes.brief(mistake)}"
        yield from textwrap.wrap(
            text, width, subsequent_indent=" " * (digits + 2), break_on_hyphens=False, max_lines=2, placeholder="…"
        )
    yield ""


def _all_about(found: Sequence[Mistake], width: int) -> list[str]:
    paragraphs = mistakes.Section.of(found, mistakes.LARGEST).paragraphs
    return [mistakes.TITLE, *(text for paragraph in paragraphs for text in _wrap(paragraph, width, "  ")), ""]


def _notes(document: Document, width: int) -> list[str]:
    return [text for note in document.notes for text in _wrap(f"! {note}", width, "  ")]


def _wrap(text: str, width: int, indent: str = "") -> list[str]:
    return textwrap.wrap(text, width, subsequent_indent=indent, break_on_hyphens=False)
