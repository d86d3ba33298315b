"""Trims a picture to the rows that a slide is about."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from banco.envs.contract.picture import Chart, Mark, Row, Span, Status
from banco.envs.contract.state import Place
from banco.sessions.views.picture import Picture

Part = TypeVar("Part", Row, Span, Mark)
_EVENTS: set[Status] = {"changed", "removed", "refused"}
_CROWDED = 8  # rows


def uncrowded(picture: Picture, evidence: Collection[Place]) -> Picture:
    """Returns a crowded picture with only the charts that hold a trap's evidence, an event, or a single summary row."""
    keys = {key for _, key in evidence}

    def matters(row: Row) -> bool:
        records = {row.record, *(span.record for span in row.spans)}
        return bool(_statuses(row) & _EVENTS or records.intersection(evidence) or keys.intersection(row.label.split()))

    needed = [chart for chart in picture.charts if any(map(matters, chart.rows))]
    if not needed or sum(len(chart.rows) for chart in picture.charts) <= _CROWDED:
        return picture
    return replace(picture, charts=[chart for chart in picture.charts if chart in needed or len(chart.rows) == 1])


def focused(picture: Picture, earlier: Iterable[Picture], closely: bool) -> Picture:
    """Returns the picture without the unread rows of its time lines that play no part in it or in `earlier` pictures.

    With `closely`, every such row goes, read or not, and so does a chart of bars in which nothing has happened. The
    bars of one chart stay together, since they are read by comparison.
    """
    story = [(chart.title, row) for one in (picture, *earlier) for chart in one.charts for row in chart.rows]
    eventful_rows = {row.label for _, row in story if _statuses(row) & {*_EVENTS, "goal"}}
    eventful_charts = {title for title, row in story if _statuses(row) & _EVENTS}

    def kept(rows: Sequence[Row]) -> Iterator[Row]:
        stays = True
        for row in rows:
            if not row.label.startswith(" "):  # an indented row belongs to the one above it
                stays = row.label in eventful_rows or not (closely or row.status == "unread")
            if stays:
                yield row

    def trimmed(chart: Chart) -> Chart:
        if chart.ticks:
            return replace(chart, rows=list(kept(chart.rows)))
        return replace(chart, rows=[]) if closely and eventful_charts and chart.title not in eventful_charts else chart

    charts = [chart for chart in map(trimmed, picture.charts) if chart.rows]
    return replace(picture, charts=charts) if charts else picture


def state_alone(picture: Picture) -> Picture:
    """Returns the picture without what it says of the player: its refused calls, and what it has not read."""

    def known(part: Part) -> Part:
        return replace(part, status="plain") if part.status == "unread" else part

    def bare(row: Row) -> Row:
        marks = [known(mark) for mark in row.marks if mark.status != "refused"]
        return replace(known(row), spans=list(map(known, row.spans)), marks=marks)

    return replace(picture, charts=[replace(chart, rows=list(map(bare, chart.rows))) for chart in picture.charts])


def _statuses(row: Row) -> set[Status]:
    return {row.status, *(span.status for span in row.spans), *(mark.status for mark in row.marks)}
