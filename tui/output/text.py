"""Lays out a comparison or a table as lines of plain text."""

import textwrap
from collections.abc import Callable, Iterator

from banco.sessions.views.comparison import SETUP, ComparisonView
from banco.sessions.views.tables import Table
from banco.tui.output.columns import column_widths, padded_row


def comparison(view: ComparisonView, width: int) -> Iterator[str]:
    yield from [*view.sides, "", *_heading(view.losses, width)]
    if view.losses.rows:
        yield from table_lines(view.losses, width)
    yield view.headline
    yield from (textwrap.fill(paragraph, width) for paragraph in (*view.reading, *view.warnings))
    yield ""
    for table in view.tables:
        yield from _heading(table, width)
        yield from table_lines(table, width)
    if view.diff:
        yield from [SETUP, *view.diff, ""]
    yield from (textwrap.fill(note, width) for note in view.notes)


def table_lines(table: Table, width: int, paint: Callable[[str], str] = str) -> Iterator[str]:
    """Yields a table's lines. Columns that do not fit continue in another block, which repeats the name columns."""
    rows = [table.headings, *table.texts]
    widths = column_widths(rows)
    gap = 1 if table.dense else 2
    name_columns = list(range(table.names))
    blocks = [name_columns.copy()]
    for column in range(table.names, len(widths)):
        used = sum(widths[index] + gap for index in blocks[-1])
        if blocks[-1] != name_columns and used + widths[column] > width:
            blocks.append(name_columns.copy())
        blocks[-1].append(column)
    for block in blocks:
        block_widths, figures = [widths[index] for index in block], range(table.names, len(block))
        yield from (padded_row([row[index] for index in block], block_widths, figures, gap, paint) for row in rows)
        if block is blocks[-1]:
            yield from textwrap.wrap(" ".join(table.footnotes), width)
        yield ""


def _heading(table: Table, width: int) -> list[str]:
    return [table.title, *textwrap.wrap(table.about, width), ""]
