"""The shapes from which a world describes its picture: bars with marks, and spans on a time line.

A world says only what a state looks like. `sessions/views/picture.py` compares the pictures of two states to find what
a call changed, and the terminal and the pages each draw the result.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from banco.envs.contract.call import Call
from banco.envs.contract.state import Place, State

Shade = Literal["solid", "light", "closed"]
"""`light` is for a part that is forced or only wanted, and `closed` for what cannot be used."""
Status = Literal["plain", "unread", "changed", "removed", "pending", "refused", "goal"]
"""What the session says about a part of the picture."""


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
    """The record that it stands for, such as a booking, as (table, key)."""


@dataclass(frozen=True, slots=True)
class Row:
    """One line of a chart: a label, a drawing, and a few words after it."""

    label: str
    spans: Sequence[Span] = ()
    marks: Sequence[Mark] = ()
    notes: Sequence[str] = ()
    record: Place | None = None
    """The record that it stands for, as (table, key)."""
    status: Status = "plain"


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
