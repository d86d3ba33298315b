"""Draws a world's picture in the terminal: each chart's title, labels and notes around its tracks, and a legend."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len
from textual.content import Content

from banco.envs.contract.picture import Chart, Row
from banco.sessions.views import wording
from banco.sessions.views.picture import Picture
from banco.sessions.views.safe_text import line
from banco.tui.output.chart_parts import LIMIT, is_limit, legend_keys, row_sign
from banco.tui.output.styled.basics import DIM, HEADING, flowed, lines
from banco.tui.output.styled.picture_track import COLOURS, FILLS, LABEL_LIMIT, Scale, Track

_LEAST_WIDTH = 20
_LEAST_BAR, _LEAST_TIME_LINE = 10, 36
"""The cells that a track keeps, even if notes must then go under it. A working day has 36 quarters of an hour."""
_MOST_BAR, _MOST_TIME_LINE = 48, 108


def draw(picture: Picture, width: int, height: int | None = None, large: bool = False) -> Content:
    """Draws a picture and its legend within `width` columns and, if given, `height` lines.

    With `large`, the rows are as wide and as tall as the space allows, for people who watch from a distance.
    """
    width, rows = max(width, _LEAST_WIDTH), sum(len(chart.rows) for chart in picture.charts)
    for row_height in (3, 2) if large else ():
        if height is None or rows * row_height <= height:
            drawn = _picture(picture, width, row_height, large)
            if height is None or len(drawn) <= height:
                return lines(drawn)
    if height is None:
        return lines(_picture(picture, width, 1, large))
    rows = min(rows, height)
    while len(drawn := _picture(picture.fitted(rows), width, 1, large)) > height and rows > 1:
        rows -= max((len(drawn) - height) * rows // len(drawn) - 1, 1)
    return lines(drawn[:height])


def _picture(picture: Picture, width: int, row_height: int, large: bool) -> list[Content]:
    limits = {mark.label for chart in picture.charts for row in chart.rows for mark in row.marks if is_limit(mark)}
    in_legend = limits - {""} if len(limits) == 1 and not large else set()
    drawn: list[Content] = []
    for timed, charts in _runs(picture.charts):
        drawn += _charts(charts, timed, width, row_height, large, in_legend)
    keys = [
        Content.assemble((glyph or FILLS[look], COLOURS[look]), (f" {words}", "" if large else DIM))
        for look, glyph, words in legend_keys(picture)
    ]
    keys += [Content.assemble(LIMIT, (f" {line(label, LABEL_LIMIT)}", DIM)) for label in in_legend]
    if picture.left_out:
        keys.append(Content.styled(f"+{wording.count(picture.left_out, 'row')}", DIM))
    if keys:
        drawn += flowed(keys, width).split()
    return [one.truncate(width, ellipsis=True) for one in drawn]


def _runs(charts: Sequence[Chart]) -> Iterator[tuple[bool, list[Chart]]]:
    """Groups the charts whose columns line up: bars that follow each other, and time lines with the same ticks."""
    for ticks, run in groupby(charts, lambda chart: chart.ticks):
        yield bool(ticks), list(run)


def _charts(
    charts: Sequence[Chart], timed: bool, width: int, row_height: int, large: bool, in_legend: set[str]
) -> Iterator[Content]:
    notes = [[_notes(row) for row in chart.rows] for chart in charts]
    label_width = max((cell_len(line(row.label, LABEL_LIMIT)) for chart in charts for row in chart.rows), default=0)
    indent = min(label_width, width * 2 // 5) + 1
    least = min(_LEAST_TIME_LINE if timed else _LEAST_BAR, width - indent)
    # The track leaves room for the longest notes that can stand beside it. Longer ones go under their row.
    wanted = (width - indent - sum(note.cell_length + 2 for note in row) for chart in notes for row in chart)
    room = max(min(wanted, default=least), least)
    # A large track has one of a few widths, so that the scale seldom changes from one slide to the next.
    steady = [cells for share in (0.7, 0.45) if least <= (cells := int((width - indent) * share)) <= room]
    room = max(steady, default=room) if large else min(room, _MOST_TIME_LINE if timed else _MOST_BAR)
    for chart, chart_notes in zip(charts, notes, strict=True):
        scale, named = Scale.of(chart, room), set(in_legend)
        yield from _heading(chart, scale, indent, width, large)
        for row, row_notes in zip(chart.rows, chart_notes, strict=True):
            track = Track(row, scale, timed, named)
            named.update(mark.label for mark in row.marks if is_limit(mark))
            style = ("bold " if large else "") + ("" if row.status == "plain" else COLOURS[row.status])
            label = Content.styled(line(row.label, LABEL_LIMIT), style.strip())
            if row_height > 2:
                yield Content.assemble(" " * indent, track.drawn())
            text = Content.assemble(
                label.truncate(indent - 1, ellipsis=True, pad=True), " ", track.drawn(row_height > 2)
            )
            while row_notes and text.cell_length + 2 + row_notes[0].cell_length <= width:
                text = Content.assemble(text, "  ", row_notes.pop(0))
            yield text
            below = [*track.pointers(indent, width), *_under(row_notes, indent, width)]
            yield from below or [Content()] * (row_height > 1)


def _heading(chart: Chart, scale: Scale, indent: int, width: int, large: bool) -> list[Content]:
    """Returns a chart's title and the labels of its ticks, on one line if there is room."""
    title = Content.styled(line(chart.title), HEADING)
    if not chart.ticks:
        return [title] if chart.title else []
    axis = Content.styled(scale.axis(chart.ticks, width - indent), "bold" if large else DIM)
    if title.cell_length < indent:
        return [title.truncate(indent, pad=True) + axis]
    return [title, Content.assemble(" " * indent, axis)]


def _notes(row: Row) -> list[Content]:
    style = "" if row.status == "plain" else COLOURS[row.status]
    return [Content.styled(line(note), style) for note in (*row.notes, row_sign(row)) if note]


def _under(notes: Sequence[Content], indent: int, width: int) -> list[Content]:
    """Returns the lines of the notes that did not fit beside a track, as near to its left edge as they can be."""
    if not notes:
        return []
    indent = max(min(indent, width - sum(note.cell_length + 2 for note in notes) + 2), 2)
    pieces = (piece.rstrip() for note in notes for piece in _wrapped(note, width - indent))
    return [Content.assemble(" " * indent, part) for part in flowed(pieces, width - indent).split()]


def _wrapped(note: Content, width: int) -> list[Content]:
    return note.wrap(width) if note.cell_length > width else [note]
