"""Works out what the terminal's and the pages' drawings of a chart share: its scale, its looks and its legend."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby, islice
from operator import itemgetter

from banco.envs.contract.picture import Chart, Mark, Row, Span, Status
from banco.sessions.views.picture import Picture

POINTERS: Mapping[Status, str] = {
    "plain": "●",
    "unread": "?",
    "changed": "▲",
    "removed": "╳",
    "pending": "△",
    "refused": "✗",
    "goal": "◇",
}
"""The glyph of a mark, by its status."""
LIMIT = "┃"
"""The glyph of a mark that is a limit."""
_MOST_MEANINGS = 3
_CAPITALS = re.compile(r"(^| )[A-Z]{4,}( |$)")


def is_limit(mark: Mark) -> bool:
    """Returns whether a mark crosses its row, as a minimum or a budget does. Any other mark points at its row."""
    return mark.status == "plain" and mark.record is None


def is_tag(mark: Mark, row: Row) -> bool:
    """Returns whether a mark is drawn as a note, since its place says nothing: a booking on a flight, say."""
    if mark.record is None:
        return False
    if mark.status == "plain" and any(span.record == mark.record for span in row.spans):
        return True
    return len(row.spans) <= 1 and all(span.start == mark.at for span in row.spans)


def is_warning(note: str) -> bool:
    """Returns whether a note has a word of four or more capitals, such as LATE, which is how a world warns."""
    return _CAPITALS.search(note) is not None


def is_unknown(row: Row) -> bool:
    """Returns whether the empty stretches of a row on a time line may hold something that is not drawn."""
    return row.status == "unread" and not any(look(span, row) == "unread" for span in row.spans)


def sole_limit(picture: Picture) -> str:
    """Returns the label that every limit of a picture shares, which the legend can then give once, or nothing."""
    labels = {mark.label for chart in picture.charts for row in chart.rows for mark in row.marks if is_limit(mark)}
    return labels.pop() if len(labels) == 1 else ""


def extent(chart: Chart) -> tuple[float, float]:
    """Returns the two ends of a scale that holds every tick, span and mark. A scale of bars includes zero."""
    points = list(chart.ticks) or [0]
    for row in chart.rows:
        points += [end for span in row.spans for end in (span.start, span.end)]
        points += [mark.at for mark in row.marks]
    low, high = min(points), max(points)
    return low, high if high > low else low + 1


def look(span: Span, row: Row) -> str:
    """Returns the status or the shade that decides how a span is drawn.

    A light or closed span keeps its shade when it only shares its row's status, which the rest of the row shows.
    """
    inherits = span.status == "plain" and span.record is None and row.status == "unread"
    status = "unread" if inherits else span.status
    if status == "plain" or (span.shade == "closed" and status == row.status):
        return span.shade
    if span.shade == "light" and status == row.status and any(other.shade == "solid" for other in row.spans):
        return span.shade
    return status


def painted(row: Row) -> list[Span]:
    """Returns a row's spans in the order in which to draw them, so that the one that matters more is on top."""
    spans = (span for span in row.spans if span.end > span.start)
    return sorted(spans, key=lambda span: (span.shade == "solid", span.status in ("changed", "pending"), span.start))


def legend_keys(picture: Picture) -> Iterator[tuple[str, str, str]]:
    """Yields the look, the glyph and the words of each status that is drawn, and of each shade that has a label.

    The glyph is empty if a span has that look.
    """
    rows = [row for chart in picture.charts for row in chart.rows]
    looks = {look(span, row) for row in rows for span in row.spans if span.end > span.start}
    pointed = {mark.status for row in rows for mark in row.marks}
    for status, words in picture.legend:
        if status in looks:
            yield status, "", words
        elif status in pointed or any(row.status == status for row in rows):
            yield status, POINTERS[status], words
    shaded = (span for row in rows for span in row.spans if span.label and look(span, row) in ("light", "closed"))
    for shade, labels in groupby(sorted({(span.shade, span.label) for span in shaded}), itemgetter(0)):
        yield shade, "", ", ".join(label for _, label in islice(labels, _MOST_MEANINGS))


def row_sign(row: Row, timed: bool) -> str:
    """Returns the glyph of a row's status if its track does not show that status, and otherwise nothing."""
    shown = any(look(span, row) == row.status for span in painted(row)) or (timed and row.status == "unread")
    return "" if shown or row.status == "plain" else POINTERS[row.status]
