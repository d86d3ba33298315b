"""Tests of each request that share no code with the rules: they try every answer, and read the book afterwards."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Proof

Stretch = tuple[str, int, int]
"""A day, and from and to in minutes."""


def _minute(text: str) -> int:
    hours, minutes = text.split(":")
    return 60 * int(hours) + int(minutes)


def _text(minute: int) -> str:
    return f"{minute // 60}:{minute % 60:02}"


def _stretch(state: State, row: Record) -> Stretch:
    return row["data"], _minute(row["ora"]), _minute(row["ora"]) + state["servizi"][row["servizio"]]["durata_minuti"]


def _apart(one: Stretch, other: Stretch, pause: int = 0) -> bool:
    return one[0] != other[0] or one[2] + pause <= other[1] or other[2] + pause <= one[1]


def _rearrangements(state: State, giorno: date, pazienti: Any) -> Iterator[Sequence[Call]]:
    """Every way to give each patient a time of their own, with no two people at once."""
    taken = [_stretch(state, row) for row in state.rows("appuntamenti")]
    times = {}
    for row in state.rows("appuntamenti", data=str(giorno)):
        _, start, end = _stretch(state, row)
        own = [
            (day, at, at + end - start)
            for day, since, until in dict(pazienti)[row["cliente"]]
            for at in range(_minute(since), _minute(until) - (end - start) + 1, 15)
        ]
        times[row["id"]] = [time for time in own if all(_apart(time, other) for other in taken)]

    def extend(left: dict[str, list[Stretch]]) -> Iterator[list[Call]]:
        if not left:
            yield []
            return
        key = min(left, key=lambda one: len(left[one]))
        for time in left[key]:
            for rest in extend({k: [t for t in own if _apart(t, time)] for k, own in left.items() if k != key}):
                yield [call("sposta", appuntamento_id=key, data=time[0], ora=_text(time[1])), *rest]

    return extend(times)


def _all_moved(before: State, after: State, giorno: date, pazienti: Any) -> bool:
    def is_right(old: Record, new: Record) -> bool:
        if old["data"] != str(giorno):
            return old == new
        day, start, end = _stretch(after, new)
        windows = dict(pazienti)[old["cliente"]]
        return day != str(giorno) and any(day == d and _minute(a) <= start and end <= _minute(b) for d, a, b in windows)

    was, now = before["appuntamenti"], after["appuntamenti"]
    return was.keys() == now.keys() and all(is_right(was[key], now[key]) for key in was)


ABSENCE = Proof(_rearrangements, _all_moved)
