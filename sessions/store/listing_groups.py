"""Groups and counts sessions in SQL, so that a report handles one row for each group and not for each session.

A group remembers only the numbers of its sessions. Their ids and times are fetched when something needs them.
"""

import json
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from banco.envs.catalog.registry import BUILT_IN
from banco.envs.contract.results import Feedback, Language
from banco.graders.verdict import LABELS_VERSION
from banco.sessions.core.log import GRADED
from banco.sessions.store.choice import Choice
from banco.sessions.store.database import Store
from banco.sessions.store.listing import JSON_LIST, SUMMARY_COLUMNS, Summary, to_summary

_PLAYED_ORDER = "run, seed, repetition, started, sessions.id"
"""It does not depend on when a session was stored, so an imported copy of a database gives the same report."""
_STANDS_ALONE = f"""
    player GLOB 'human:*'
    OR (labels_version IS NOT {LABELS_VERSION} AND ending IN ({", ".join(map(repr, sorted(GRADED)))}))
    OR (NOT instr(coalesce(problem, ''), '-') AND world NOT IN ({", ".join(repr(world.id) for world in BUILT_IN)}))"""
"""The sessions that a report must examine one by one: a person's may not be a first attempt, old labels are replaced
by replaying the session, and an old digest in a user's own world does not cover the goal (see `digests.covers_goal`).
"""
GROUP_KEY = f"""
    task, seed, level, surprise, world, env, lang, feedback, player, run, outcome, labels, ending, error_kind,
    settings, setup, setup_name, origin, coalesce(parent, '') = '', assisted, blind, retake, other_words,
    fingerprint, problem, max_turns, nothing_to_do, shortcut, kos = 0, cost_usd IS NULL,
    iif({_STANDS_ALONE}, number, NULL)"""
"""What the sessions of a group have in common."""
TIME_AND_ID = "started || char(1) || id"
"""Sorts as the pair (started, id) does."""
_NUMERIC = "kos, turns, seconds, input_tokens, output_tokens, coalesce(cost_usd, 0), coalesce(spent_usd, 0)"


class Totals(NamedTuple):
    """Sums over the sessions of a group. `Summary` explains each."""

    kos: int
    turns: int
    tokens: int
    unpriced: int
    uncounted: int
    cost_usd: float
    spent_usd: float


class SessionGroup(NamedTuple):
    """Sessions that have the same `GROUP_KEY`."""

    first: Summary
    numbers: "array[int]"
    totals: Totals
    earliest: str
    """When the oldest one started. It is empty if no time is known."""
    latest: tuple[str, str]
    """The start time and the id of the newest one."""


class RunAndGrade(NamedTuple):
    """A session's number, its run, and whether it has a grade."""

    number: int
    run: str | None
    is_graded: bool


def session_groups(store: Store, wanted: Choice, apart: Collection[int] = ()) -> Iterator[SessionGroup]:
    """Yields the groups of the wanted sessions, in the order in which their first sessions were played.

    The sessions whose numbers are in `apart` share no group with the others.
    """
    store.notice_dead_owners()
    (where, params), key = wanted.sql(), GROUP_KEY
    if apart:
        key, params = f"{key}, number IN {JSON_LIST}", [*params, json.dumps(list(apart))]
    first_played = f"""SELECT number FROM json_each('[' || numbers || ']') CROSS JOIN sessions ON number = value
                       ORDER BY {_PLAYED_ORDER} LIMIT 1"""
    sql = f"""
        SELECT {SUMMARY_COLUMNS}, grouped.* FROM (
            SELECT sum(kos), sum(turns), sum(input_tokens + output_tokens), sum(unpriced), sum(uncounted),
                   total(cost_usd), total(spent_usd),
                   group_concat(number) AS numbers,
                   coalesce(min(nullif(started, '')), '') AS earliest,
                   max({TIME_AND_ID}) AS latest,
                   max(iif(max({_NUMERIC}) >= '', id, NULL)) AS damaged  -- text, which a sum would take for 0
            FROM sessions WHERE {where} GROUP BY {key}
        ) AS grouped CROSS JOIN sessions ON number = iif(instr(numbers, ','), ({first_played}), numbers)
        ORDER BY {_PLAYED_ORDER}"""
    for row in store.rows(sql, params):
        *totals, numbers, earliest, latest, damaged = row[-len(Totals._fields) - 4 :]
        if damaged:
            raise store.damaged(damaged)
        started, _, session_id = latest.partition("\x01")
        first = to_summary(store, row)
        yield SessionGroup(first, parse_numbers(numbers), Totals(*totals), earliest, (started, session_id))


def parse_numbers(text: str) -> "array[int]":
    """Turns comma-separated session numbers into an array, which takes a fifth of the memory of a list."""
    return array("q", map(int, text.split(",")))


def in_played_order(store: Store, groups: Iterable[Iterable[int]]) -> Iterator[Sequence[Any]]:
    """Takes the session numbers of each group, and yields each session's group index, id, parent's id and number."""
    sql = f"""SELECT numbers.key, sessions.id, sessions.parent, number
              FROM json_each(?) AS numbers CROSS JOIN json_each(numbers.value) AS member
              CROSS JOIN sessions ON number = member.value ORDER BY {_PLAYED_ORDER}"""
    return store.rows(sql, [json.dumps(list(groups), default=list)])


def oldest_first(store: Store, numbers: Iterable[int]) -> list[RunAndGrade]:
    """Returns these sessions in the order of their start or, if some start is unknown, in the order of storing."""
    sql = """SELECT number, run, outcome NOT NULL FROM json_each(?) CROSS JOIN sessions ON number = value
             ORDER BY iif(min(started) OVER () = '', '', started), number"""
    return list(map(RunAndGrade._make, store.rows(sql, [json.dumps(list(numbers))])))


def durations(store: Store, numbers: Iterable[int]) -> Iterator[float]:
    """Yields how many seconds each of these sessions took."""
    sql = "SELECT seconds FROM json_each(?) CROSS JOIN sessions ON number = value"
    return (seconds for (seconds,) in store.rows(sql, [json.dumps(list(numbers))]))


def deleted_results(store: Store, wanted: Choice) -> list[tuple[str, str, Language, Feedback]]:
    """Returns the player, run, language and feedback of each wanted result that was deleted from a run.

    A player's deleted results count only while the run holds others of theirs.
    """
    where, params = wanted.sql()
    sql = f"""SELECT player, run, lang, feedback FROM unstored_tries AS deleted
              WHERE {where} AND run NOT NULL AND player NOT GLOB 'human:*'
              AND EXISTS (SELECT 1 FROM sessions WHERE run = deleted.run AND +player = deleted.player)"""
    return list(map(tuple, store.query(sql, params)))
