"""Draws records, such as a call's result or a table of the world's state, so that they fit a panel."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len
from textual.content import Content, Span
from textual.style import Style

from banco.sessions.views.english import NO_ENGLISH, English
from banco.sessions.views.offers import RowAddress
from banco.sessions.views.safe_text import LIMIT, cell, line
from banco.sessions.views.transcript import column_names, split_result
from banco.tui.output.columns import padded_row
from banco.tui.output.styled.basics import (
    DIM,
    GLOSS,
    WARN,
    at_commas,
    bracketed,
    flowed,
    hanging,
    lines,
    styled,
)

MAX_ROWS = 200
ROW = "row"
"""The key of a row's address in the meta data of its style."""
_MATRIX_COLUMNS = range(3, 21)
_FOLD = re.compile("_|(?=-)")


def table(
    rows: Sequence[Mapping[str, Any]],
    width: int,
    picked: Collection[int] = (),
    english: English = NO_ENGLISH,
    first: RowAddress | None = None,
    compact: bool = False,
) -> Content:
    """Draws records as a table, and highlights the rows whose indexes are in `picked`.

    If the table is too wide, its headings fold at _ or -. Columns that still do not fit are listed under each row.
    If `compact`, headings are also cut, provided that every record then fits on one line.
    Given the address of the `first` row, each row carries its own, so that it can be clicked and found.
    """
    names = column_names(rows[:MAX_ROWS])
    texts = [
        [
            cell(row[name], LIMIT) + bracketed(english.value_gloss(name, row[name])).plain if name in row else ""
            for name in names
        ]
        for row in rows[:MAX_ROWS]
    ]
    cuts = [(1, 1, longest) for longest in (*range(12, 4, -1), 40)] if compact else []  # uncut again if none fits
    cell_widths = [max(cell_len(row[i]) for row in texts) for i in range(len(names))]
    tight = [(1, 0, 40)] if compact else []
    for gap, folds, longest in ((2, 0, 40), *tight, (2, 1, 40), (1, 1, 40), *cuts):
        whole = [_FOLD.split(line(name, 40), maxsplit=1) if folds else [line(name, 40)] for name in names]
        headers = [
            [part if len(part) <= room else f"{part[: room - 1]}…" for part in parts]
            for parts, room in zip(whole, (max(longest, cells) for cells in cell_widths), strict=True)
        ]
        glosses = [english.name_gloss(name).split(None, folds) for name in names]
        widths = [max(map(cell_len, [*header, *glosses[i], " " * cell_widths[i]])) for i, header in enumerate(headers)]
        if sum(widths) + gap * (len(names) - 1) <= width:
            break
    else:
        gap = 2
    fitting = max(1, sum(sum(widths[:n]) + gap * (n - 1) <= width for n in range(1, len(names) + 1)))
    for name in names[fitting:]:
        if amounts := _amounts(rows[:MAX_ROWS], name):
            return _with_matrix(rows, name, amounts, width, picked, english, first)
    numeric = [
        i for i, name in enumerate(names) if all(isinstance(row.get(name, 0), int | float) for row in rows[:MAX_ROWS])
    ]

    def aligned(cells: Sequence[str]) -> str:
        return padded_row(cells, widths[:fitting], numeric, gap)

    drawn = [styled(aligned(parts), DIM) for parts in zip_longest(*headers[:fitting], fillvalue="")]
    drawn += [styled(aligned(parts), GLOSS) for parts in zip_longest(*glosses[:fitting], fillvalue="")]
    for index, row in enumerate(texts):
        style = f"bold {WARN} on $warning 12%" if index in picked else ""
        parts = [styled(aligned(row[:fitting]), style)]
        if rest := {name: text for name, text in zip(names[fitting:], row[fitting:], strict=True) if text}:
            parts.append(hanging(fields(rest, width - 2, english).stylize(style), width))
        if first:
            parts = [part.stylize(Style.from_meta({ROW: (first[0], first[1] + index)})) for part in parts]
        drawn += parts
    return lines([*drawn, *([styled(f"… {len(rows) - MAX_ROWS:,} more", DIM)] if len(rows) > MAX_ROWS else [])])


def _amounts(rows: Sequence[Mapping[str, Any]], name: str) -> list[dict[str, int]] | None:
    """Returns a column of (name, quantity) lists, such as an order's lines, as one mapping for each row.

    Returns None unless the same few names recur often enough to fill a matrix.
    """
    amounts = []
    for items in (row.get(name) for row in rows):
        if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
            return None
        pairs = [tuple(item.values()) for item in items]
        if any(tuple(map(type, pair)) != (str, int) for pair in pairs) or len(dict(pairs)) < len(pairs):
            return None
        amounts.append(dict(pairs))
    names = set().union(*amounts)
    is_dense = len(amounts) >= 3 and 2 * sum(map(len, amounts)) > len(amounts) * len(names)
    return amounts if is_dense and len(names) in _MATRIX_COLUMNS and names.isdisjoint(rows[0]) else None


def _with_matrix(
    rows: Sequence[Mapping[str, Any]],
    name: str,
    amounts: Sequence[Mapping[str, int]],
    width: int,
    picked: Collection[int],
    english: English,
    first: RowAddress | None,
) -> Content:
    """Draws the other columns, and then the `name` column as a matrix whose amounts can be compared down a column."""
    predecessors: dict[str, set[str]] = {}  # sorting by these keeps the order of the lists
    for listed in map(list, amounts):
        for place, item in enumerate(listed):
            predecessors.setdefault(item, set()).update(listed[:place])
    key, items = next(iter(rows[0])), sorted(predecessors, key=lambda item: len(predecessors[item]))
    constant = {column: value for column, value in rows[0].items() if all(row.get(column) == value for row in rows)}
    others = [{column: row[column] for column in row if column not in (name, *constant)} for row in rows]
    matrix = [
        {key: row.get(key), **{item: quantities.get(item, 0) for item in items}}
        for row, quantities in zip(rows, amounts, strict=False)
    ]
    above = fields({column: value for column, value in constant.items() if column != name}, width, english)
    heading = Content.assemble((line(name, 40), DIM), bracketed(english.name_gloss(name)))
    upper = any(others) and table(others, width, picked, english, first)
    parts = above, upper, heading, table(matrix, width, picked, english, first)
    return lines(part for part in parts if part)


def fields(record: Mapping[str, Any], width: int, english: English = NO_ENGLISH) -> Content:
    """Draws one record as name and value pairs, as many on a line as fit."""
    parts = (
        Content.assemble(
            (line(name, 40), DIM),
            bracketed(english.name_gloss(name)),
            " ",
            cell(value, LIMIT),
            bracketed(english.value_gloss(name, value)),
        )
        for name, value in list(record.items())[:40]
    )
    return flowed((at_commas(part, width) for part in parts), width)


def result(
    data: Mapping[str, Any],
    width: int,
    picked: Collection[int] = (),
    english: English = NO_ENGLISH,
    number: int = 0,
    compact: bool = False,
) -> Content:
    """Draws a call's result: its plain fields on a line, then a table for each list of records.

    Given the call's `number`, the rows carry their addresses.
    """
    plain, tables = split_result(data)
    parts = [fields(plain, width, english)] if plain else []
    before = 0
    for rows in tables.values():
        parts.append(table(rows, width, picked, english, (number, before) if number else None, compact))
        before += len(rows)
    return lines(parts)


def rows_in(drawing: Content) -> dict[RowAddress, list[Span]]:
    """Returns the rows in a drawing that carry an address, each with the stretches of text that it covers."""
    rows: dict[RowAddress, list[Span]] = {}
    for span in drawing.spans:
        if isinstance(span.style, Style) and (row := span.style.meta.get(ROW)):
            rows.setdefault(row, []).append(span)
    return rows


def grid(columns: Sequence[str], rows: Sequence[Sequence[str]], width: int) -> Content:
    """Draws a column of labels and then columns of equal width."""
    label_width = max(cell_len(row[0]) for row in rows) + 1
    column_width = max((width - label_width) // (len(columns) - 1), 3)

    def aligned(cells: Sequence[str], style: str) -> Content:
        rest = (styled(line(text), style).truncate(column_width - 1, ellipsis=True, pad=True) for text in cells[1:])
        return Content(" ").join([styled(line(cells[0]).ljust(label_width - 1), DIM), *rest])

    return lines([aligned(columns, "bold"), *(aligned(row, "") for row in rows)])
