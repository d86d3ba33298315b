"""The appointment book's tables, and the arithmetic of its hours."""

import json
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.names import People
from banco.envs.contract.state import Record, State, keyed
from banco.envs.contract.templates import spell
from banco.envs.contract.world import Grid

DATA = json.loads(Path(__file__).with_name("data.json").read_bytes())
GLOSSARY = json.loads(Path(__file__).with_name("glossary.json").read_bytes())
QUARTER = 15
Span = tuple[int, int]
"""From and to, in minutes after midnight."""


def build(data: Mapping[str, Any]) -> State:
    return State(
        appuntamenti=keyed(data["appuntamenti"], "id"),
        servizi=keyed(data["servizi"], "servizio"),
        giorni=keyed(({"data": day} for day in data["giorni"]), "data"),
        fasce=keyed(({"dalle": start, "alle": end} for start, end in data["fasce"]), "dalle"),
    )


def minutes(clock: str) -> int:
    return int(clock[:-3]) * 60 + int(clock[-2:])


def clock(total: int) -> str:
    return f"{total // 60:02}:{total % 60:02}"


def duration(state: State, service: str) -> int:
    return int(state["servizi"][service]["durata_minuti"])


def span(state: State, appointment: Record) -> Span:
    start = minutes(appointment["ora"])
    return start, start + duration(state, appointment["servizio"])


def bands(state: State) -> list[Span]:
    return [(minutes(band["dalle"]), minutes(band["alle"])) for band in state.rows("fasce")]


def booked(state: State, day: str) -> list[Record]:
    return sorted(state.rows("appuntamenti", data=day), key=lambda appointment: appointment["ora"])


def clashes(state: State, day: str, wanted: Span) -> list[Record]:
    spans = ((appointment, span(state, appointment)) for appointment in booked(state, day))
    return [appointment for appointment, (start, end) in spans if start < wanted[1] and wanted[0] < end]


def gaps(state: State, day: str, within: list[Span]) -> Iterator[Span]:
    """The free stretches of a day, in order."""
    taken = [span(state, appointment) for appointment in booked(state, day)]
    for free_from, closing in within:
        for start, end in [*(s for s in taken if free_from <= s[0] < closing), (closing, closing)]:
            if start > free_from:
                yield free_from, start
            free_from = end


def when(day: str, start: str) -> str:
    return f"{spell(date.fromisoformat(day), 'day')} {start}"


def span_of_week(state: State, day: str, to: str, month: str) -> str:
    """Such as "lunedì 6 a venerdì 10 luglio 2026", in the words of `spell`."""
    first, *_, last = map(date.fromisoformat, state["giorni"])
    return f"{spell(first, day)} {to} {spell(last, f'{day} {month}')}"


def describe(table: str, record: Record) -> str:
    return f"a {record['servizio']} for {record['cliente']} on {when(record['data'], record['ora'])}"


def repair(state: State, goal: State) -> list[Call]:
    """Anything can be cancelled and booked again, so no mistake here is final."""
    people = People(row["cliente"] for row in goal.rows("appuntamenti"))

    def by_content(book: State) -> dict[tuple[str, ...], Record]:
        rows = book.rows("appuntamenti")
        return {(row["data"], row["ora"], row["servizio"], people.canonical(row["cliente"])): row for row in rows}

    have, want = by_content(state), by_content(goal)
    return [
        *(call("annulla", appuntamento_id=row["id"]) for key, row in have.items() if key not in want),
        *(Call("prenota", {k: v for k, v in row.items() if k != "id"}) for key, row in want.items() if key not in have),
    ]


def week(state: State) -> Grid:
    days = list(state["giorni"])

    def cell(day: str, start: int) -> str:
        for appointment in clashes(state, day, (start, start + QUARTER)):
            return f"▌{appointment['id']} {appointment['cliente']}" if appointment["ora"] == clock(start) else "▌"
        return ""

    rows = [
        [clock(start), *(cell(day, start) for day in days)]
        for opening, closing in bands(state)
        for start in range(opening, closing, QUARTER)
    ]
    return Grid(["", *(spell(date.fromisoformat(day), "giorno n") for day in days)], rows)
