"""Turns one row of a chart into terminal cells. Every look has a glyph of its own, so that colour is never needed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import groupby
from math import gcd

from rich.cells import cell_len
from textual.content import Content

from banco.envs.contract.picture import Chart, Row, Status
from banco.sessions.views.safe_text import line
from banco.tui.output.chart_parts import LIMIT, POINTERS, extent, is_limit, is_tag, is_unknown, look, painted
from banco.tui.output.styled.basics import ACCENT, DIM, KO, WARN

FILLS = {
    "solid": "▇",
    "light": "▒",
    "closed": "╱",
    "unread": "░",
    "changed": "▓",
    "removed": "╳",
    "pending": "▞",
    "refused": "✗",
    "goal": "◇",
}
"""The glyph that fills a span, by its shade or status."""
COLOURS = {
    "plain": "$foreground",
    "solid": ACCENT,
    "light": ACCENT,
    "closed": DIM,
    "unread": DIM,
    "changed": "bold $foreground",  # green would call a wrong change right
    "removed": KO,
    "pending": WARN,
    "refused": KO,
    "goal": "$text-secondary",
}
LABEL_LIMIT = 60
_NEIGHBOUR = "▅"
"""Fills a solid span that touches the one before it."""
_BLANK, _FREE, _UNKNOWN = (" ", ""), ("·", "$foreground 40%"), ("?", DIM)
UPPER_HALF, LOWER_HALF = {"·": " ", "?": " "}, {FILLS["solid"]: "█", _NEIGHBOUR: "█"}
"""The glyphs that change when a track is two lines high."""


@dataclass(frozen=True, slots=True)
class Scale:
    """Maps the values of a chart to the cells of its tracks."""

    low: float
    high: float
    cells: int

    @classmethod
    def of(cls, chart: Chart, room: int) -> "Scale":
        """Returns the widest scale that fits, narrowed a little if every edge, or else every tick, is then exact."""
        low, high = extent(chart)
        ends = {end for row in chart.rows for span in row.spans for end in (span.start, span.end)}
        # A 1440th makes a whole number of any time to the minute, whether the scale counts minutes, hours or days.
        units = [round((edge - low) * 1440) for edge in (high, *chart.ticks, *ends)]
        steps = units[0] // (gcd(*units) or 1) or 1
        tick_steps = units[0] // (gcd(*units[: len(chart.ticks) + 1]) or 1) or 1
        for count, least_share in ((steps, 0.66), (tick_steps, 0.85)):
            if (cells := room // count * count) >= room * least_share:
                return cls(low, high, cells)
        return cls(low, high, room)

    def cell(self, value: float) -> int:
        return int((value - self.low) / (self.high - self.low) * self.cells + 0.5)

    def axis(self, ticks: Mapping[float, str], width: int) -> str:
        """Returns the labels of every tick, or of every second or third one if they would touch."""
        placed = [(self.cell(at), line(label)) for at, label in sorted(ticks.items())]
        for stride in range(1, len(placed) + 1):
            text = ""
            for at, label in placed[::stride]:
                if text and at <= cell_len(text) + (len(label) > 2):
                    break
                if at + cell_len(label) <= width:
                    text += " " * (at - cell_len(text)) + label
            else:
                return text
        return ""


class Track:
    """The cells of a row's spans and marks, and the labels that point at them from below."""

    def __init__(self, row: Row, scale: Scale, timed: bool, named: Collection[str] = ()) -> None:
        """`named` holds the labels of the limits that the picture names elsewhere."""
        cells = [_BLANK if not timed else _UNKNOWN if is_unknown(row) else _FREE] * scale.cells
        spans, edges = painted(row), _edges(row, scale)
        self._pointers: list[tuple[int, str, Status, str]] = []
        for span in spans:
            start, end, kind = edges[span.start], edges[span.end], look(span, row)
            fill = FILLS[kind], COLOURS[kind]
            if kind == "solid" and start and cells[start - 1] == fill:
                fill = _NEIGHBOUR, f"{ACCENT} 80%"
            cells[start:end] = [fill] * (end - start)
        for span in spans:
            if span.status not in ("plain", "unread"):
                start = min(edges[span.start], scale.cells - 1)
                covered = span.status in ("goal", "removed") and cells[start][0] != FILLS[span.status]
                if span.label or covered:
                    self._pointers.append((start, POINTERS[span.status], span.status, span.label))
        for mark in row.marks:
            if is_tag(mark, row):
                continue
            at = min(_between(mark.at, edges, scale), scale.cells - 1)
            if is_limit(mark):
                # What passes a limit keeps a cell beyond it, however little it passes by.
                ends = [edges[span.end] - 2 for span in spans if span.start < mark.at < span.end]
                at = max(min([at, *ends]), 0)
                cells[at] = LIMIT, COLOURS["plain"]
            if not is_limit(mark) or (mark.label and mark.label not in named):
                self._pointers.append((at, LIMIT if is_limit(mark) else POINTERS[mark.status], mark.status, mark.label))
        self._cells = cells

    def drawn(self, glyphs: Mapping[str, str] | None = None) -> Content:
        """Returns the cells, with some of their glyphs replaced if `glyphs` is given."""
        runs = ((glyph, len(list(run)), style) for (glyph, style), run in groupby(self._cells))
        return Content.assemble(*(((glyphs or {}).get(glyph, glyph) * count, style) for glyph, count, style in runs))

    def pointers(self, indent: int, width: int) -> list[Content]:
        """Returns the lines under the track. Each label is beside its pointer, on the first line with room for both."""
        drawn: list[Content] = []
        for cell, glyph, status, label in sorted(self._pointers):
            at, words, gap = indent + cell, line(label, LABEL_LIMIT), 1
            text = Content.styled(f"{glyph} {words}" if len(words) > 2 else glyph + words, COLOURS[status])
            if at + text.cell_length > width and at > width - at:
                # The label goes before its pointer, and alone on its line, or it could be read as another pointer's.
                shown = Content(words).truncate(at - 1, ellipsis=True).plain
                text, gap = Content.styled(f"{shown} {glyph}", COLOURS[status]), width
                at -= text.cell_length - 1
            free = next((index for index, one in enumerate(drawn) if one.cell_length + gap <= at), len(drawn))
            before = drawn[free] if free < len(drawn) else Content()
            after = " " * (width - at - text.cell_length) if gap > 1 else ""
            drawn[free : free + 1] = [Content.assemble(before, " " * (at - before.cell_length), text, after)]
        return drawn


def _edges(row: Row, scale: Scale) -> dict[float, int]:
    """Returns the cell of each edge of a row's spans, moved where a span or a gap would otherwise round to nothing."""
    values = sorted({scale.low, scale.high, *(end for span in row.spans for end in (span.start, span.end))})
    cells = [scale.cell(value) for value in values]
    if len(values) <= scale.cells + 1:
        for index in range(1, len(cells) - 1):
            cells[index] = max(cells[index], cells[index - 1] + 1)
        for index in range(len(cells) - 2, 0, -1):
            cells[index] = min(cells[index], cells[index + 1] - 1)
    return dict(zip(values, cells, strict=True))


def _between(value: float, edges: Mapping[float, int], scale: Scale) -> int:
    """Returns the cell of a mark, kept within the span or the gap in which its value lies."""
    first = max(cell for edge, cell in edges.items() if edge <= value)
    if value in edges:
        return first
    last = min(cell for edge, cell in edges.items() if edge > value) - 1
    return max(first, min(scale.cell(value), last))
