"""Trims a picture to the rows that a slide is about."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from banco.envs.contract.picture import Row, Status
from banco.sessions.views.picture import Picture

_EVENTS: set[Status] = {"changed", "removed", "refused", "goal"}


def focused(picture: Picture, story: Iterable[Picture], closely: bool) -> Picture:
    """Returns the picture without the unread rows of its time lines on which nothing happens in the `story`.

    With `closely`, the other rows on which nothing happens go too. Bars all stay, since they are read by comparison.
    """
    eventful = {row.label for one in story for chart in one.charts for row in chart.rows if _has_event(row)}

    def kept(rows: Sequence[Row]) -> Iterator[Row]:
        stays = True
        for row in rows:
            if not row.label.startswith(" "):  # an indented row belongs to the one above it
                stays = row.label in eventful or not (closely or row.status == "unread")
            if stays:
                yield row

    charts = [replace(chart, rows=list(kept(chart.rows))) if chart.ticks else chart for chart in picture.charts]
    charts = [chart for chart in charts if chart.rows]
    return replace(picture, charts=charts) if charts else picture


def _has_event(row: Row) -> bool:
    statuses = {row.status, *(span.status for span in row.spans), *(mark.status for mark in row.marks)}
    return bool(statuses & _EVENTS)
