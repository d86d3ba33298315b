"""Reads failed sessions with the changes that they made, and passes to compare them with. It loads no world."""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from banco.sessions.store.choice import Choice
from banco.sessions.store.database import Store
from banco.sessions.store.listing import JSON_LIST, SUMMARY_COLUMNS, Summary, summaries, to_summary
from banco.sessions.store.listing_groups import GROUP_KEY, TIME_AND_ID, parse_numbers

_WRITES = """SELECT json_group_array(json_array(call, CAST(changes AS TEXT), CAST(others AS TEXT)))
             FROM calls WHERE session = number AND (changes != '[]' OR others NOT NULL)"""


class Write(NamedTuple):
    """A call at which the state changed."""

    call: int
    changes: str
    """What the call changed, as JSON."""
    others: str | None
    """What someone else changed just before it, as JSON."""


class Failure(NamedTuple):
    """Failed sessions of one player and item that have the same writes, kos and diagnosis."""

    summary: Summary
    """The oldest of them."""
    diagnosis: str | None
    """JSON. Sessions that were cut short have none."""
    writes: tuple[Write, ...]
    numbers: "array[int]"


def matching(store: Store, wanted: Choice) -> Iterator[Failure]:
    """Yields the failures within a choice. Those of one item, whatever their feedback, come together."""
    return _failures(store, *wanted.sql())


def numbered(store: Store, numbers: Iterable[int]) -> Iterator[Failure]:
    """Yields the failures among the sessions with these numbers, in the same order as `matching`."""
    return _failures(store, f"number IN {JSON_LIST}", [json.dumps(list(numbers))])


def _failures(store: Store, where: str, params: list[Any]) -> Iterator[Failure]:
    store.notice_dead_owners()
    # In a query with one min(), SQLite takes a bare column such as `number` from the row that has the minimum.
    sql = f"""
        SELECT {SUMMARY_COLUMNS}, diagnosis, writes, numbers FROM (
            SELECT number AS oldest, min({TIME_AND_ID}), ({_WRITES}) AS writes, group_concat(number) AS numbers
            FROM sessions WHERE {where} AND +outcome = 0 GROUP BY {GROUP_KEY}, kos, diagnosis, writes
        ) CROSS JOIN sessions ON number = oldest
        ORDER BY world, task, level, surprise, seed, lang, started, id"""
    for row in store.rows(sql, params):
        diagnosis, writes, numbers = row[-3:]
        yield Failure(to_summary(store, row), diagnosis, _parse_writes(writes), parse_numbers(numbers))


@lru_cache(1024)
def _parse_writes(text: str) -> tuple[Write, ...]:
    return tuple(sorted(Write(*write) for write in json.loads(text)))


def session_ids(store: Store, numbers: Iterable[int]) -> list[str]:
    """Returns the ids of these sessions, by seed and then oldest first."""
    sql = f"SELECT id FROM sessions WHERE number IN {JSON_LIST} ORDER BY seed, started, id"
    return [session_id for (session_id,) in store.rows(sql, [json.dumps(list(numbers))])]


def passes(store: Store, failed: Sequence[Summary]) -> Iterator[Summary]:
    """Yields the passed sessions that have the task, seed and level of any of these."""
    tasks = sorted({summary.item.task for summary in failed})
    variants = sorted({(summary.item.task, summary.item.seed, summary.item.level) for summary in failed})
    parts = ", ".join(f"json_extract(value, '$[{index}]')" for index in range(3))
    where = f"task IN {JSON_LIST} AND +outcome = 1 AND (+task, seed, level) IN (SELECT {parts} FROM json_each(?))"
    return summaries(store, where, [json.dumps(tasks), json.dumps(variants)], "NULL")
