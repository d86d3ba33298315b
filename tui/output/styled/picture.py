"""Draws a world's picture in the terminal: each chart's title, labels and notes around its tracks, and a legend."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from banco.envs.contract.picture import Chart, Row, Status
from banco.sessions.views import wording
from banco.sessions.views.picture import Picture
from banco.sessions.views.safe_text import line
from banco.tui.output.chart_parts import (
    LIMIT,
    POINTERS,
    is_limit,
    is_tag,
    is_warning,
    legend_keys,
    row_sign,
    sole_limit,
)
from banco.tui.output.styled.basics import DIM, HEADING, KO, flowed, lines
from banco.tui.output.styled.picture_track import COLOURS, FILLS, LABEL_LIMIT, LOWER_HALF, UPPER_HALF, Scale, Track

_LEAST_WIDTH = 20
_LEAST_BAR, _LEAST_TIME_LINE, _LEAST_CALENDAR = 8, 18, 36
"""The cells that a track keeps, even if notes must then go under it. A calendar has rows with several spans, and
needs a cell for each quarter of an hour of a working day."""
_MOST_BAR, _MOST_TIME_LINE = 48, 108
_FIRST_NOTE = 14


def draw(
    picture: Picture, width: int, height: int | None = None, large: bool = False, beside: Picture | None = None
) -> Content:
    """Draws a picture and its legend within `width` columns and, if given, `height` lines.

    With `large`, the rows are as wide and as tall as the space allows, for people who watch from a distance.
    Two pictures that are each drawn `beside` the other share their scales.
    """
    return lines(draw_lines(picture, width, height, large, beside))


def draw_lines(
    picture: Picture, width: int, height: int | None = None, large: bool = False, beside: Picture | None = None
) -> list[Content]:
    """Returns the lines that `draw` joins."""
    width = max(width, _LEAST_WIDTH)
    if height is not None and beside is None:
        picture = picture.fitted(max(height, 1))  # so that rows which cannot be shown cost nothing and set no scale
    drawn = _Drawing(picture, beside, width, large).within(height)
    return [one.truncate(width, ellipsis=True) for one in drawn]


class _Layout(NamedTuple):
    """Everything but a row itself that decides how it is drawn."""

    width: int
    indent: int
    scale: Scale
    timed: bool
    large: bool
    row_height: int


class _Drawing:
    """The columns and scales of a picture, which stay the same however many of its rows are drawn."""

    def __init__(self, picture: Picture, beside: Picture | None, width: int, large: bool) -> None:
        self._picture, self._width, self._large = picture, width, large
        charts = _merged(picture.charts, beside.charts if beside else ())
        # Charts with the same ticks, or with none, share their columns.
        groups: dict[frozenset[float], list[Row]] = defaultdict(list)
        for chart in charts:
            groups[frozenset(chart.ticks)] += chart.rows
        columns = {ticks: self._columns(rows, bool(ticks)) for ticks, rows in groups.items()}
        self._places: dict[str, tuple[int, Scale]] = {}
        for chart in charts[: len(picture.charts)]:
            indent, room = columns[frozenset(chart.ticks)]
            self._places[chart.title] = indent, Scale.of(chart, room)

    def _columns(self, rows: Sequence[Row], timed: bool) -> tuple[int, int]:
        """Returns the column at which the tracks of these rows start, and the most cells that they may take."""
        label = max((cell_len(line(row.label, LABEL_LIMIT)) for row in rows), default=0)
        calendar = timed and any(len(row.spans) > 1 for row in rows)
        least = _LEAST_CALENDAR if calendar else _LEAST_TIME_LINE if timed else _LEAST_BAR
        lengths = (sum(cell_len(note) + 2 for note, _ in _notes(row, timed)) for row in rows)
        most = max(self._width - least - min(label + 1, self._width // 3), 0)
        # Longer notes keep a place for their first words, which are usually the row's figure.
        notes = max((length if length <= most else min(most, _FIRST_NOTE) for length in lengths), default=0)
        indent = min(label + 1, max(self._width - least - notes, self._width // 3))
        rest = self._width - indent
        least = min(least, rest)
        # The tracks leave room for the longest notes that can stand beside them. The rest goes under its row.
        room = max(rest - notes, least)
        if not self._large:
            return indent, min(room, _MOST_TIME_LINE if timed else _MOST_BAR)
        # A large track has one of a few widths, so that its scale seldom changes from one slide to the next.
        steady = (int(rest * share) for share in (0.7, 0.45))
        return indent, next((cells for cells in steady if least <= cells <= room), room)

    def within(self, height: int | None) -> list[Content]:
        """Returns the lines with the tallest rows that fit, or else with as many of the rows that matter as fit."""
        picture = self._picture
        rows = sum(len(chart.rows) for chart in picture.charts)
        for row_height in (3, 2) if self._large else ():
            if height is None or rows * row_height <= height:
                drawn = self._all_lines(picture, row_height)
                if height is None or len(drawn) <= height:
                    return drawn
        if height is None:
            return self._all_lines(picture, 1)
        rows = max(min(rows, height), 1)
        while len(drawn := self._all_lines(picture.fitted(rows), 1)) > height and rows > 1:
            rows -= max((len(drawn) - height) * rows // len(drawn) - 1, 1)
        if len(drawn) > height and drawn[0].plain in {line(chart.title) for chart in picture.charts}:
            drawn = drawn[1:]  # one row alone is too tall, and its title matters least
        if len(drawn) > height > 2:
            drawn[height - 1] = drawn[-1]  # the legend's last line says how many rows are left out
        return drawn[:height]

    def _all_lines(self, picture: Picture, row_height: int) -> list[Content]:
        in_legend = set() if self._large else {sole_limit(picture)} - {""}
        drawn = [one for chart in picture.charts for one in self._chart(chart, row_height, set(in_legend))]
        keys = [(glyph or FILLS[look], COLOURS[look], words) for look, glyph, words in legend_keys(picture)]
        keys += [(LIMIT, "", label) for label in in_legend]
        if self._large and any(_is_diary(chart) for chart in picture.charts):
            keys += [(FILLS["solid"], COLOURS["solid"], "taken"), ("·", DIM, "free")]
        return [*drawn, *_legend(tuple(keys), picture.left_out, self._width, "" if self._large else DIM)]

    def _chart(self, chart: Chart, row_height: int, named: set[str]) -> Iterator[Content]:
        """Yields a chart's lines. A limit that several rows have is named under the first of them only."""
        indent, scale = self._places[chart.title]
        layout = _Layout(self._width, indent, scale, bool(chart.ticks), self._large, row_height)
        yield from _heading(chart.title, tuple(chart.ticks.items()), layout)
        for row in chart.rows:
            hashable = Row(row.label, tuple(row.spans), tuple(row.marks), tuple(row.notes), status=row.status)
            yield from _row(hashable, layout, frozenset(named))
            named.update(mark.label for mark in row.marks if is_limit(mark))


def _merged(charts: Sequence[Chart], others: Sequence[Chart]) -> list[Chart]:
    """Returns each chart with the rows and ticks of its counterpart added, and then the others that have none.

    A counterpart has the same title, or else the same place.
    """
    unmatched, titles, merged = {other.title: other for other in others}, {chart.title for chart in charts}, []
    for number, chart in enumerate(charts):
        by_place = others[number] if number < len(others) and others[number].title not in titles else None
        other = unmatched.get(chart.title, by_place)
        if other and bool(other.ticks) == bool(chart.ticks):
            unmatched.pop(other.title, None)
            merged.append(Chart(chart.title, [*chart.rows, *other.rows], {**other.ticks, **chart.ticks}))
        else:
            merged.append(chart)
    return [*merged, *unmatched.values()]


@lru_cache(maxsize=512)
def _row(row: Row, layout: _Layout, named: frozenset[str]) -> Sequence[Content]:
    """Returns a row's lines. They are cached, since a call changes few rows and fitting a height draws each again."""
    width, indent, scale, timed, large, row_height = layout
    track, style, tall = Track(row, scale, timed, named), _colour(row.status), row_height > 2
    label = Content.styled(line(row.label, LABEL_LIMIT), f"bold {style}" if large else style)
    label = label.truncate(indent - 1, ellipsis=True, pad=True)
    notes = [Content.styled(note, colour) for note, colour in _notes(row, timed)]
    text = Content.assemble(label, " ", track.drawn(LOWER_HALF if tall else None))
    while notes and text.cell_length + 2 + notes[0].cell_length <= width:
        text = Content.assemble(text, "  ", notes.pop(0))
    above = [Content.assemble(" " * indent, track.drawn(UPPER_HALF))] if tall else []
    below = [*track.pointers(indent, width), *_under(notes, indent, width)]
    return [*above, text, *(below or [Content()] * (row_height > 1))]


@lru_cache(maxsize=64)
def _heading(title: str, ticks: tuple[tuple[float, str], ...], layout: _Layout) -> Sequence[Content]:
    """Returns a chart's title and the labels of its ticks, on one line if there is room."""
    heading, indent = Content.styled(line(title), HEADING), layout.indent
    if not ticks:
        return [heading] if title else []
    axis = Content.styled(layout.scale.axis(dict(ticks), layout.width - indent), "bold" if layout.large else DIM)
    if heading.cell_length < indent:
        return [heading.truncate(indent, pad=True) + axis]
    return [heading, Content.assemble(" " * indent, axis)]


@lru_cache(maxsize=64)
def _legend(keys: tuple[tuple[str, str, str], ...], left_out: int, width: int, style: str) -> Sequence[Content]:
    """Returns the lines of a legend whose keys are each a glyph, its colour and its words."""
    parts = [
        Content.assemble((glyph, colour), (f" {line(words, LABEL_LIMIT)}", style)) for glyph, colour, words in keys
    ]
    if left_out:
        parts.append(Content.styled(f"+{wording.count(left_out, 'row')}", DIM))
    return flowed(parts, width).split() if parts else []


def _notes(row: Row, timed: bool) -> list[tuple[str, str]]:
    """Returns the text and the colour of each note that follows a row's track."""
    colour = _colour(row.status)
    notes = [
        (line(note), f"bold {KO}" if is_warning(note) else colour)
        for note in (*row.notes, row_sign(row, timed))
        if note
    ]
    tags = (mark for mark in row.marks if is_tag(mark, row))
    return notes + [
        (f"{POINTERS[tag.status]} {line(tag.label, LABEL_LIMIT)}".rstrip(), _colour(tag.status)) for tag in tags
    ]


def _is_diary(chart: Chart) -> bool:
    """Returns whether a chart shows days with opening hours, on which a solid span is time that is taken."""
    return bool(chart.ticks) and any({"solid", "closed"} <= {span.shade for span in row.spans} for row in chart.rows)


def _colour(status: Status) -> str:
    return "" if status == "plain" else COLOURS[status]


def _under(notes: Sequence[Content], indent: int, width: int) -> list[Content]:
    """Returns the lines of the notes that did not fit beside a track, as near to its left edge as they can be."""
    if not notes:
        return []
    indent = max(min(indent, width - sum(note.cell_length + 2 for note in notes) + 2), 2)
    pieces = (piece.rstrip() for note in notes for piece in _wrapped(note, width - indent))
    return [Content.assemble(" " * indent, part) for part in flowed(pieces, width - indent).split()]


def _wrapped(note: Content, width: int) -> list[Content]:
    return note.wrap(width) if note.cell_length > width else [note]
