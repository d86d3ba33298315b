"""The shapes from which a world describes its picture: bars with marks, and spans on a time line.

A world says only what a state looks like. `sessions/views/picture.py` compares the pictures of two states to find what
a call changed, and the terminal and the pages each draw the result.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from banco.envs.contract.call import Call
from banco.envs.contract.state import Place, State

Shade = Literal["solid", "light", "closed"]
"""`light` is for a part that is forced or only wanted, and `closed` for what cannot be used."""
Status = Literal["plain", "unread", "changed", "removed", "pending", "refused", "goal"]
"""What the session says about a part of the picture."""
_LARGEST = 1e15


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a row, such as an appointment or a part of a bar."""

    start: float
    end: float
    label: str = ""
    shade: Shade = "solid"
    record: Place | None = None
    """The record that it stands for, as (table, key)."""
    status: Status = "plain"


@dataclass(frozen=True, slots=True)
class Mark:
    """A point on a row, such as a minimum stock, a budget or the time that a refused call asked for."""

    at: float
    label: str = ""
    status: Status = "plain"
    record: Place | None = None
    """The record that it stands for, such as a booking, as (table, key). Without one, it is drawn as a limit."""


@dataclass(frozen=True, slots=True)
class Row:
    """One line of a chart: a label, a drawing, and a few words after it."""

    label: str
    spans: Sequence[Span] = ()
    marks: Sequence[Mark] = ()
    notes: Sequence[str] = ()
    """A note with a word of four or more capitals is drawn as a warning."""
    record: Place | None = None
    """The record that it stands for, as (table, key)."""
    status: Status = "plain"
    importance: int = 0
    """Where not all rows fit, the more important stay. A change adds 3 to it, and a pending call adds 5."""


@dataclass(frozen=True, slots=True)
class Chart:
    """Rows on one scale. With `ticks`, which label points of the scale, it is a time line. Without, it shows bars."""

    title: str
    rows: Sequence[Row]
    ticks: Mapping[float, str] = field(default_factory=dict)


def bar(value: float, shade: Shade = "solid") -> list[Span]:
    """Returns the spans of a bar of this length."""
    return [Span(0, value, shade=shade)]


@dataclass(frozen=True, slots=True)
class Scene:
    """What a world's `picture` function is given."""

    state: State
    """The state to draw. With `only_read`, it lacks every record and field that the player has not been told."""
    start: State
    """The starting state. With `only_read`, it holds what the player had been told before its first write."""
    params: Mapping[str, Any]
    """The task's parameters. Use only those that the request names."""
    calls: Sequence[tuple[Call, bool]] = ()
    """The calls so far, in the world's own words, each with whether the player was told that it was accepted."""
    has_read: Callable[..., bool] = lambda table, key, *fields: True
    """`has_read(table, key, *fields)`: whether a result has shown the player this record, with these fields."""
    word: Callable[[str, Any], Any] = lambda field, value: value
    """`word(field, value)`: a value of the world, such as a city, in the reader's language."""
    only_read: bool = False
    """Whether the picture is for the player, who may see only what they have been told."""
    pending: bool = False
    """Whether the last of `calls` has not run yet. `state` is then the one that it would lead to."""
    request: str = ""
    """The request, in the world's own words."""
    goal: State | None = None
    """The goal, once it is revealed."""
    of_goal: bool = False
    """Whether `state` is the goal, whose charts are laid over the session's. Return none to show it yourself."""


def require_charts(charts: Any) -> Sequence[Chart]:
    """Returns what a world's `picture` gave, or raises TypeError if it could not be drawn."""
    for chart in _items("its result", charts, Chart):
        _require("a chart's title", chart.title, str)
        _require("a chart's ticks", chart.ticks, Mapping)
        for at, label in chart.ticks.items():
            _require_number("a tick", at)
            _require("a tick's label", label, str)
        for row in _items("a chart's rows", chart.rows, Row):
            _items("a row's notes", row.notes, str)
            _require_number("a row's importance", row.importance)
            spans, marks = _items("a row's spans", row.spans, Span), _items("a row's marks", row.marks, Mark)
            for mark in marks:
                _require_number("a mark's place", mark.at)
            for span in spans:
                _require_number("a span's start", span.start)
                _require_number("a span's end", span.end)
                if span.end < span.start:
                    raise TypeError(f"a span cannot end at {span.end}, before its start at {span.start}")
                _require_one_of("a shade", span.shade, get_args(Shade))
            for part in (row, *spans, *marks):
                _require("a label", part.label, str)
                _require_one_of("a status", part.status, get_args(Status))
                if part.record is not None and not _is_place(part.record):
                    raise TypeError(f"a record must be (table, key), not {part.record!r:.40}")
    checked: Sequence[Chart] = charts
    return checked


def _is_place(record: Any) -> bool:
    return isinstance(record, tuple) and [type(part) for part in record] == [str, str]


def _items(what: str, items: Any, kind: type) -> Sequence[Any]:
    if not (isinstance(items, list | tuple) and all(isinstance(item, kind) for item in items)):
        raise TypeError(f"{what} must be a list of {kind.__name__}, not {items!r:.40}")
    return items


def _require(what: str, value: Any, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{what} must be a {'dict' if kind is Mapping else kind.__name__}, not {value!r:.40}")


def _require_number(what: str, value: Any) -> None:
    if not (isinstance(value, int | float) and abs(value) <= _LARGEST):
        raise TypeError(f"{what} must be a number up to {_LARGEST:.0e}, not {value!r:.40}")


def _require_one_of(what: str, value: Any, options: Sequence[str]) -> None:
    if value not in options:
        raise TypeError(f"{what} must be one of {', '.join(options)}, not {value!r:.40}")
