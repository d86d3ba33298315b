"""Draws a world's picture in the terminal. Every status has a glyph of its own, so that colour is never needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import gcd
from typing import TYPE_CHECKING

from rich.cells import cell_len
from textual.content import Content

from banco.envs.contract.picture import Chart, Row
from banco.sessions.views.safe_text import line
from banco.tui.output.chart_scale import extent, look
from banco.tui.output.styled.basics import ACCENT, DIM, HEADING, KO, OK, WARN, flowed, lines

if TYPE_CHECKING:
    from banco.sessions.views.picture import Picture

GOAL = "$text-secondary"
FILLS = {
    "solid": ("▇", ACCENT),
    "light": ("▒", ACCENT),
    "closed": ("╱", DIM),
    "unread": ("░", DIM),
    "changed": ("▓", OK),
    "removed": ("╳", KO),
    "pending": ("▞", WARN),
    "refused": ("✗", KO),
    "goal": ("◇", GOAL),
}
"""The glyph and the colour that fill a span, by its shade or status."""
POINTERS = {
    "plain": ("┃", "bold"),
    "unread": ("?", DIM),
    "changed": ("▲", OK),
    "removed": ("╳", KO),
    "pending": ("△", WARN),
    "refused": ("✗", KO),
    "goal": ("◇", GOAL),
}
"""The glyph and the colour of a mark, and of the pointer from a label to its span."""
_NEIGHBOUR = ("▅", f"{ACCENT} 75%")
_FREE, _UNKNOWN, _BLANK = ("·", "$foreground 35%"), ("?", DIM), (" ", "")
_LABEL_LIMIT = 60

Cell = tuple[str, str]


def draw(picture: "Picture", width: int, height: int | None = None, large: bool = False) -> Content:
    """Draws a picture and its legend within `width` columns and, if given, `height` lines.

    With `large`, the rows are as wide and as tall as the space allows, for people who watch from a distance.
    """
    width = max(width, 20)
    for thickness in (3, 2) if large else ():
        drawn = _picture(picture, width, thickness, large)
        if height is None or len(drawn) <= height:
            return lines(drawn)
    drawn = _picture(picture, width, 1, large)
    rows = sum(len(chart.rows) for chart in picture.charts)
    while height is not None and len(drawn) > height and rows > 1:
        rows = max(1, min(rows - 1, height, rows - (len(drawn) - height) // 3))
        drawn = _picture(picture.fitted(rows), width, 1, large)
    return lines(drawn[:height])


def _picture(picture: "Picture", width: int, thickness: int, large: bool) -> list[Content]:
    drawn: list[Content] = []
    for chart in picture.charts:
        drawn += _chart(chart, width, thickness, large)
    keys = [Content.assemble(FILLS[status], (f" {words}", DIM)) for status, words in picture.legend]
    if picture.left_out:
        keys.append(Content.styled(f"+{picture.left_out} more", DIM))
    if keys:
        drawn += flowed(keys, width).split()
    return [one.truncate(width, ellipsis=True) for one in drawn]


@dataclass(frozen=True, slots=True)
class _Scale:
    """Maps the values of a chart to the cells of its track."""

    low: float
    high: float
    cells: int

    def cell(self, value: float) -> int:
        return int((value - self.low) / (self.high - self.low) * self.cells + 0.5)


def _scale(chart: Chart, room: int) -> _Scale:
    """Returns the widest scale that fits, narrowed a little if every edge then falls exactly between two cells."""
    low, high = extent(chart)
    edges = [high, *chart.ticks, *(end for row in chart.rows for span in row.spans for end in (span.start, span.end))]
    # A 1440th makes a whole number of any time to the minute, whether the scale counts minutes, hours or days.
    units = [round((edge - low) * 1440) for edge in edges]
    steps = units[0] // (gcd(*units) or 1) or 1
    exact = room // steps * steps
    return _Scale(low, high, exact if exact >= room * 0.6 else room)


def _chart(chart: Chart, width: int, thickness: int, large: bool) -> list[Content]:
    labels = [line(row.label, _LABEL_LIMIT) for row in chart.rows]
    notes = [_notes(row) for row in chart.rows]
    least = 36 if chart.ticks else 10
    indent = min(max(map(cell_len, labels), default=0), max(width * 2 // 5, 8)) + 1
    wanted = max((sum(note.cell_length + 2 for note in some) for some in notes), default=0)
    room = width - indent - wanted
    if room < least:
        room = min(least, width - indent)
    scale = _scale(chart, min(room, 120 if large else 80 if chart.ticks else 40))
    drawn = [Content.styled(line(chart.title), HEADING)] if chart.title else []
    if chart.ticks:
        drawn.append(Content.styled(" " * indent + _axis(chart, scale, width - indent), DIM))
    for row, label, some in zip(chart.rows, labels, notes, strict=True):
        cells, callouts = _track(row, scale, bool(chart.ticks))
        style = "" if row.status == "plain" else POINTERS[row.status][1]
        name = Content.styled(label, f"bold {style}" if large else style).truncate(indent - 1, ellipsis=True, pad=True)
        text, track = Content.assemble(name, " "), _joined(cells)
        drawn += [Content.assemble(" " * indent, track)] * (thickness > 2)
        text += track
        while some and text.cell_length + 2 + some[0].cell_length <= width:
            text = Content.assemble(text, "  ", some.pop(0))
        drawn.append(text)
        below = _callouts([(indent + at, glyph, words, colour) for at, glyph, words, colour in callouts], width)
        if some:
            below += [Content.assemble("  ", part) for part in flowed(some, width - 2).split()]
        drawn += below or [Content()] * (thickness > 1)
    return drawn


def _notes(row: Row) -> list[Content]:
    style = "" if row.status == "plain" else POINTERS[row.status][1]
    notes = [Content.styled(line(note), style) for note in row.notes if note]
    marks = (mark for mark in row.marks if mark.label and mark.status == "plain")
    return notes + [Content(f"┃ {line(mark.label, _LABEL_LIMIT)}") for mark in marks]


def _axis(chart: Chart, scale: _Scale, width: int) -> str:
    """Returns the labels of every tick, or of every second or third one if they would touch."""
    ticks = [(scale.cell(at), line(label)) for at, label in sorted(chart.ticks.items())]
    for stride in range(1, len(ticks) + 1):
        text = ""
        for at, label in ticks[::stride]:
            if text and at <= cell_len(text):
                break
            if at + cell_len(label) <= width:
                text += " " * (at - cell_len(text)) + label
        else:
            return text
    return ""


def _edges(row: Row, scale: _Scale) -> dict[float, int]:
    """Returns the cell of each edge of a row's spans, moved where needed so that no span and no gap rounds to nothing."""
    values = sorted({scale.low, scale.high, *(end for span in row.spans for end in (span.start, span.end))})
    cells = [scale.cell(value) for value in values]
    if len(values) <= scale.cells + 1:
        for index in range(1, len(cells) - 1):
            cells[index] = max(cells[index], cells[index - 1] + 1)
        for index in range(len(cells) - 2, 0, -1):
            cells[index] = min(cells[index], cells[index + 1] - 1)
    return dict(zip(values, cells, strict=True))


def _track(row: Row, scale: _Scale, timed: bool) -> tuple[list[Cell], list[tuple[int, str, str, str]]]:
    """Returns a row's cells, and the labels that go under them as (cell, pointer, words, colour)."""
    cells = [_BLANK if not timed else _UNKNOWN if row.status == "unread" else _FREE] * scale.cells
    edges, callouts = _edges(row, scale), []
    for span in sorted(row.spans, key=lambda span: (span.shade == "solid", span.status == "pending", span.start)):
        start, end, kind = edges[span.start], edges[span.end], look(span, row)
        fill = FILLS[kind]
        if kind == "solid" and start and cells[start - 1] == fill:
            fill = _NEIGHBOUR
        cells[start:end] = [fill] * (end - start)
        if span.label and span.status not in ("plain", "unread"):
            glyph, colour = POINTERS[span.status]
            callouts.append((start, glyph, line(span.label, _LABEL_LIMIT), colour))
    for mark in row.marks:
        at = min(edges.get(mark.at, scale.cell(mark.at)), scale.cells - 1)
        glyph, colour = POINTERS[mark.status]
        if mark.status == "plain":
            cells[at] = glyph, colour
        else:
            callouts.append((at, glyph, line(mark.label, _LABEL_LIMIT), colour))
    return cells, callouts


def _callouts(callouts: Sequence[tuple[int, str, str, str]], width: int) -> list[Content]:
    """Puts each label beside its pointer, on the first line where it touches no other."""
    lanes: list[Content] = []
    for at, glyph, words, colour in sorted(callouts):
        text = f"{glyph} {words}".rstrip()
        if at + cell_len(text) > width and cell_len(words) < at:
            at, text = at - cell_len(words) - 1, f"{words} {glyph}"
        lane = next((index for index, one in enumerate(lanes) if one.cell_length < at), len(lanes))
        if lane == len(lanes):
            lanes.append(Content())
        lanes[lane] = Content.assemble(lanes[lane], " " * (at - lanes[lane].cell_length), (text, colour))
    return lanes


def _joined(cells: Iterable[Cell]) -> Content:
    return Content.assemble(*((glyph * len(list(run)), style) for (glyph, style), run in groupby(cells)))
