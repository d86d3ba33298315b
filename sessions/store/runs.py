"""Stores the plans of runs, and reads their progress and spending.

A cell is one planned session of a run: one player, on one item, at one repetition.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from banco.envs.catalog.item import Item
from banco.envs.contract.errors import BancoError, UsageError, nearest
from banco.sessions.core.log import Log
from banco.sessions.core.log_json import fields_of
from banco.sessions.core.stored_text import now, storable
from banco.sessions.store import listing, plans, rows, studies, writer
from banco.sessions.store.database import Store

SETTLED = "(passed IS NOT NULL OR coalesce(error_kind, 'provider') != 'provider')"
"""True of a session that a resume does not play again: it has a grade, or ended by the model's own fault."""
_OF_RUN = "run = ? AND NOT imported"
_COST = "coalesce(attempts.cost_usd, CASE WHEN json_valid(raw) THEN json_extract(raw, '$.estimated_usd') END)"
"""What a spending cap counts for an attempt: its cost or, if that is unknown, the estimate stored with it."""


class CellSession(NamedTuple):
    """The session that fills a cell."""

    id: str | None
    """None for a result that was deleted. Its cell stays settled, or a second try would stand in for the first."""
    settled: bool
    in_play: bool


def create(store: Store, name: str, size: int, plan: dict[str, Any], concurrency: int, max_cost: float | None) -> None:
    """Stores the plan of a new run of `size` sessions."""
    row = {"name": name, "created": now(), "size": size, "plan": rows.dump(plan)}
    with store.writing() as connection:  # Importing sqlite-utils would add half to the time of a short run.
        require_new(store, name)
        writer.insert(connection, "runs", {**row, "concurrency": concurrency, "max_cost": max_cost})


def grow(store: Store, name: str, other: plans.Plan) -> list[str]:
    """Adds to a run's plan the players and repetitions of another copy of it.

    Returns the names that have other settings in that copy. The run takes nothing of those players.
    """
    with store.writing() as connection:
        stored = row_of(store, name)["plan"]
        if (plan := plans.grown(stored, other)) != json.loads(stored):
            writer.update(connection, "runs", {"plan": rows.dump(plan), "size": plans.size(plan)}, {"name": name})
    return plans.clashes(plan, other)


def require_new(store: Store, name: str) -> None:
    """Raises an error unless a new run can take this name."""
    if name.startswith(studies.run_name("")):
        raise UsageError(f"A name such as {name!r} belongs to a study's own sessions: choose another.")
    sql = f"SELECT 1 FROM runs WHERE name = ? UNION ALL SELECT 1 FROM sessions WHERE {_OF_RUN} LIMIT 1"
    if store.query(sql, [name, name]):
        raise UsageError(f"{store.path} already has a run named {name!r}: --resume it, or choose another name.")


def require_known(store: Store, name: str) -> str:
    """Returns the stored name of a run that was started here or imported, or raises an error if there is none."""
    known = [*names(store), *listing.distinct(store, "run")]
    if (wanted := storable(name.strip())) not in known:
        raise _unknown_run(store, name, known)
    return wanted


def keep_limits(store: Store, name: str, concurrency: int, max_cost: float | None) -> None:
    """Stores a run's limits, for the next time that it is resumed."""
    with store.writing() as connection:
        sql = "UPDATE runs SET concurrency = ?, max_cost = ? WHERE name = ?"
        connection.execute(sql, [concurrency, max_cost, name])


def names(store: Store) -> list[str]:
    """Returns the name of every run that has a plan, newest first."""
    return [name for (name,) in store.query("SELECT name FROM runs ORDER BY rowid DESC")]


def row_of(store: Store, name: str) -> sqlite3.Row:
    """Returns a run's row of the table `runs`, or raises an error that suggests a similar name."""
    for row in store.query("SELECT * FROM runs WHERE name = ?", [storable(name.strip())]):
        return row
    raise _unknown_run(store, name, names(store))


def in_play(store: Store) -> set[str]:
    """Returns the names of the runs that some process is playing."""
    store.notice_dead_owners()
    sql = "SELECT DISTINCT run FROM sessions INDEXED BY sessions_in_play WHERE owner IS NOT NULL AND run IS NOT NULL"
    return {name for (name,) in store.query(sql)}


def cell(store: Store, run: str, player: str, item: Item, repetition: int) -> CellSession | None:
    """Returns the session that fills a cell, or None if the cell has not been started."""
    key = {"player": player, **fields_of(item), "repetition": repetition}
    same_cell = f"{' IS ? AND '.join(key)} IS ?"
    sql = f"""SELECT id, {SETTLED}, owner IS NOT NULL FROM sessions WHERE {_OF_RUN} AND {same_cell}
              UNION ALL SELECT NULL, 1, 0 FROM unstored_tries WHERE run = ? AND {same_cell}"""
    return next((CellSession(*row) for row in store.query(sql, [run, *key.values()] * 2)), None)


def each_problem(store: Store, run: str, fingerprints: Iterable[str], cells_per_item: int) -> Iterator[Log]:
    """Yields one session for each problem that the run has played, and that may have changed since.

    Making a problem is slow, so a world with one of `fingerprints` is trusted at the items that are finished. Format 1
    did not record the problem, so all its other sessions are yielded, and one for all those in such a world.
    """
    sql = f"""
        SELECT min(id) FROM (
            SELECT id, problem, fingerprint IN (SELECT value FROM json_each(?)) AS is_known,
                   total({SETTLED}) OVER (PARTITION BY env, task, seed, level, surprise, lang, feedback) AS settled
            FROM sessions WHERE {_OF_RUN}
        ) WHERE NOT is_known OR settled < ? GROUP BY coalesce(problem, iif(is_known, '', id))"""
    for (session_id,) in store.query(sql, [json.dumps(list(fingerprints)), run, cells_per_item]):
        yield from store.logs("id = ?", [session_id])


def vacate_cell(store: Store, session_id: str) -> None:
    """Takes a session that has no grade out of its run, so that its cell can be played afresh. It stays stored."""
    with store.writing() as connection:
        sql = "UPDATE sessions SET run = NULL, repetition = NULL WHERE id = ? AND outcome IS NULL"
        connection.execute(sql, [session_id])


def counts(store: Store, run: str) -> list[dict[str, Any]]:
    """Returns a run's progress as rows to add up. Each has a `player`, `env`, `lang`, `feedback` and some counts."""
    store.notice_dead_owners()
    group = "player, env, lang, feedback"
    sessions = f"""
        SELECT {group}, sum({SETTLED}) AS done, sum(passed IS 1) AS passed,
               sum(ending IS 'error') AS errors, sum(ending IS NULL) AS playing, count(*) AS stored,
               sum(iif(spent_usd IS NULL, unpriced, 0)) AS unpriced,
               sum(instr(labels, '"call-as-text"') > 0) AS calls_as_text,
               sum(ending IS 'error' OR passed IS NOT NULL) AS ended
        FROM sessions WHERE {_OF_RUN} GROUP BY {group}"""
    spending = f"""
        SELECT {group}, sum(a.input_tokens + a.output_tokens) AS tokens, total(a.cost_usd) AS cost_usd
        FROM sessions CROSS JOIN attempts AS a ON session = number
        WHERE {_OF_RUN} AND NOT copied GROUP BY {group}"""
    deleted = f"""SELECT {group}, count(*) AS deleted, -count(*) AS planned
                 FROM unstored_tries WHERE run = ? GROUP BY {group}"""
    return [dict(row) for sql in (sessions, spending, deleted) for row in store.query(sql, [run])]


def spent_since(store: Store, run: str, last: int = 0) -> tuple[int, float]:
    """Returns the rowid of the run's newest attempt, and the dollars spent on its attempts after the rowid `last`."""
    # CROSS JOIN fixes the order of the loops: start from the few new attempts, or else from the run's sessions.
    tables = "attempts CROSS JOIN sessions" if last else "sessions CROSS JOIN attempts"
    sql = f"""SELECT max(attempts.rowid), total({_COST}) FROM {tables}
              WHERE session = number AND attempts.rowid > ? AND {_OF_RUN} AND NOT copied"""
    ((newest, spent),) = store.query(sql, [last, run])
    return newest or last, spent


def _unknown_run(store: Store, name: str, known: list[str]) -> BancoError:
    advice = nearest(name, known) if known else "Start one with `banco run`, or choose another file with --db."
    return BancoError(f"{store.path} has no run named {name[:100]!r}. {advice}")
