"""Lays out a chart for a page, in percentages of a width that only the browser knows."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from banco.envs.contract.picture import Chart, Row, Span
from banco.sessions.views.picture import LEGEND
from banco.tui.output.chart_parts import LIMIT, POINTERS, extent, is_limit, is_tag, is_unknown, look, painted, row_sign

_TRACK_WIDTHS = (180, 300, 450)
"""The widths in pixels at which a track shows more of its ticks. picture.css has a rule for each but the narrowest."""
_LETTER = 7
"""The width of a letter in pixels, at most."""
_SHORT_LABEL = 2
"""A mark's label of up to this many letters stands under the track. A longer one could overflow it."""


@dataclass(frozen=True, slots=True)
class Track:
    """The drawing of a row, and the words that go with it."""

    unknown: bool
    """Whether its empty stretches may hold something that is not drawn."""
    boxes: Sequence[tuple[str, str, str]]
    """The look, the left edge and the width of each span."""
    rules: Sequence[str]
    """Where a limit crosses the track."""
    pointers: Sequence[tuple[str, str, int, str]]
    """The status, position, line and text of each other mark, which stands under the track."""
    labels: Sequence[tuple[str, str, str]]
    """The look, the glyph (none for a span) and the text of each label that goes beside the track."""
    description: str
    """The drawing in words, for a screen reader."""


class ChartLayout:
    """The positions of a chart's ticks, spans and marks."""

    def __init__(self, chart: Chart, in_legend: str) -> None:
        """`in_legend` is the label of the limits that the legend names."""
        self._in_legend = in_legend
        self._ticks = sorted(chart.ticks.items())
        self._low, self._high = extent(chart)

    @cached_property
    def grid(self) -> str:
        """An SVG path with a line at each tick, in a box that is 100 wide and 1 high."""
        return "".join(f"M{self._share(at) * 100:.3g} 0v1" for at, _ in self._ticks)

    @property
    def ticks(self) -> Iterator[tuple[str, str, int]]:
        """Yields each tick's position and label, and the narrowest track on which the label touches no other."""
        shown: dict[float, int] = {}
        for width in _TRACK_WIDTHS:
            boxes = {at: (self._share(at) * width, _LETTER * len(label) + 3) for at, label in self._ticks}
            for at, (left, size) in boxes.items():
                taken = (boxes[other] for other in shown if other != at)
                if left + size <= width + 20 and all(left + size <= x or x + length <= left for x, length in taken):
                    shown.setdefault(at, width)
        return ((_percent(self._share(at)), label, shown[at]) for at, label in self._ticks if at in shown)

    def key(self, row: Row) -> Hashable:
        """Returns all that the drawing of a row depends on. Most rows stay the same from one picture to the next."""
        scale = tuple(self._ticks), self._low, self._high, self._in_legend
        return scale, row.label, row.status, row.record, tuple(row.spans), tuple(row.marks), tuple(row.notes)

    def track(self, row: Row) -> Track:
        boxes, rules, pointers = [], [], []
        labels: list[tuple[str, str, str]] = []
        for span in sorted(painted(row), key=lambda span: span.status == "goal"):  # an outline hides nothing
            left, right = self._share(span.start), self._share(span.end)
            boxes.append((look(span, row), _percent(left), _percent(right - left)))
            if span.label and span.status not in ("plain", "unread"):
                labels.append((span.status, "", span.label))
        line_ends: list[float] = []
        for mark in sorted(row.marks, key=lambda mark: mark.at):
            share, glyph, short = self._share(mark.at), POINTERS[mark.status], len(mark.label) <= _SHORT_LABEL
            if is_limit(mark):
                rules.append(_percent(share))
                if mark.label not in ("", self._in_legend):
                    labels.append(("plain", LIMIT, mark.label))
                continue
            if is_tag(mark, row) or not short:
                labels.append((mark.status, glyph, mark.label))
            if is_tag(mark, row):
                continue
            text, left = glyph + mark.label * short, share * _TRACK_WIDTHS[0]
            line = next((index for index, end in enumerate(line_ends) if end <= left), len(line_ends))
            line_ends[line : line + 1] = [left + _LETTER * len(text) + 2]
            pointers.append((mark.status, _percent(share), line, text))
        if sign := row_sign(row, bool(self._ticks)):
            labels.append((row.status, sign, ""))
        return Track(is_unknown(row), boxes, rules, pointers, labels, self._description(row))

    def _share(self, value: float) -> float:
        return (value - self._low) / (self._high - self._low)

    def _description(self, row: Row) -> str:
        spans = (span for span in row.spans if span.label or span.shade != "closed")
        parts = [(span.start, span.label or self._stretch(span), span.status) for span in spans]
        parts += [
            (mark.at, f"{mark.label or 'a point'}, marked {self._place(mark.at)}", mark.status)
            for mark in row.marks
            if not is_tag(mark, row)
        ]
        told = [words + (f" ({LEGEND[status]})" if status in LEGEND else "") for _, words, status in sorted(parts)]
        told += [
            f"{mark.label} ({LEGEND[mark.status]})" for mark in row.marks if is_tag(mark, row) and mark.status in LEGEND
        ]
        return (f"{LEGEND[row.status]}: " if row.status in LEGEND else "") + ("; ".join(told) or "empty")

    def _stretch(self, span: Span) -> str:
        if self._ticks:
            return f"starts {self._place(span.start)}, ends {self._place(span.end)}"
        return f"bar over {self._share(span.end) - self._share(span.start):.0%} of the scale"

    def _place(self, value: float) -> str:
        """Returns a point of the scale in words. Only the ticks have names, so it is placed among them."""
        if not self._ticks:
            return f"at {self._share(value):.0%} of the scale"
        before = [label for at, label in self._ticks if at <= value][-1:]
        after = [label for at, label in self._ticks if at >= value][:1]
        if before and after:
            return f"at {before[0]}" if before == after else f"between {before[0]} and {after[0]}"
        return f"after {before[0]}" if before else f"before {after[0]}"


def _percent(share: float) -> str:
    return f"{round(share * 100, 2):g}%"
