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

    quarters = sorted({(day, at) for own in times.values() for day, a, b in own for at in range(a, b, 15)})
    starting = [[(key, time) for key, own in times.items() for time in own if time[:2] == at] for at in quarters]
    dead_ends: set[tuple[int, frozenset[str]]] = set()

    def extend(n: int, left: frozenset[str], needed: int) -> Iterator[list[Call]]:
        """The nth quarter hour starts someone's appointment, or stays empty."""
        if not left:
            yield []
        elif n + needed <= len(quarters) and (n, left) not in dead_ends:
            found = False
            for key, (day, start, end) in starting[n]:
                if key in left:
                    size = (end - start) // 15
                    for rest in extend(n + size, left - {key}, needed - size):
                        found = True
                        yield [call("sposta", appuntamento_id=key, data=day, ora=_text(start)), *rest]
            for rest in extend(n + 1, left, needed):
                found = True
                yield rest
            if not found:
                dead_ends.add((n, left))

    if all(times.values()):
        yield from extend(0, frozenset(times), sum((own[0][2] - own[0][1]) // 15 for own in times.values()))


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


def _new(before: State, after: State) -> list[Record]:
    return [row for key, row in after["appuntamenti"].items() if before["appuntamenti"].get(key) != row]


def best_time(since: str = "00:00", until: str = "24:00", *, latest: bool = False) -> Proof:
    """For a request to book, or to move to the day `nuovo`, within these hours."""

    def candidates(state: State, cliente: str, **params: Any) -> Iterator[Sequence[Call]]:
        for day in state["giorni"]:
            for time in map(_text, range(8 * 60, 19 * 60, 15)):
                if "nuovo" in params:
                    for row in state.rows("appuntamenti", cliente=cliente, data=str(params["giorno"])):
                        yield [call("sposta", appuntamento_id=row["id"], data=day, ora=time)]
                else:
                    yield [call("prenota", cliente=cliente, servizio=params["servizio"], data=day, ora=time)]

    def meets(before: State, after: State, ora: str = since, pausa: int = 0, **params: Any) -> bool:
        for new in _new(before, after):
            own = day, start, end = _stretch(after, new)
            others = (_stretch(after, row) for row in after.rows("appuntamenti") if row != new)
            return (
                day == str(params.get("nuovo", params.get("giorno", day)))
                and _minute(ora) <= start < end <= _minute(until)
                and all(_apart(own, other, pausa) for other in others)
            )
        return False

    def moment(before: State, after: State, **_: Any) -> float:
        day, start, _end = _stretch(after, _new(before, after)[0])
        return -start if latest else date.fromisoformat(day).toordinal() * 24 * 60 + start

    return Proof(candidates, meets, {"time": moment})


def _queue(sostituto: str = "", attesa: Any = (), **_: Any) -> list[tuple[str, str, str]]:
    return list(attesa or [(sostituto, "00:00", "24:00")])


def _handovers(state: State, giorno: date, **params: Any) -> Iterator[Sequence[Call]]:
    for row in state.rows("appuntamenti", data=str(giorno)):
        yield [cancel := call("annulla", appuntamento_id=row["id"])]
        for name, _, _ in _queue(**params):
            for service in state["servizi"]:
                yield [cancel, call("prenota", cliente=name, servizio=service, data=row["data"], ora=row["ora"])]


def _handed_over(before: State, after: State, cliente: str, **params: Any) -> bool:
    (old,) = (row for key, row in before["appuntamenti"].items() if key not in after["appuntamenti"])
    own = _, start, end = _stretch(before, old)
    able = [name for name, since, until in _queue(**params) if _minute(since) <= start and end <= _minute(until)]
    booked = [(row["cliente"], _stretch(after, row)) for row in _new(before, after)]
    return old["cliente"] == cliente and booked == [(name, own) for name in able[:1]]


HANDOVER = Proof(_handovers, _handed_over)
