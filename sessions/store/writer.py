"""Writes the part of a session's log that the database does not hold yet.

This runs at every turn, so it uses `sqlite3` directly: sqlite-utils inspects the schema on each insert.
"""

import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from banco.envs.contract.errors import BancoError
from banco.sessions.core.log import Log, Mark
from banco.sessions.core.stored_text import digest, storable
from banco.sessions.store import rows, unstored_tries


class Taken(BancoError):
    """Another process has this session, or this cell of a run."""


class Saved(NamedTuple):
    """A session's number in the database, and how many of its attempts, calls and events are stored."""

    number: int
    attempts: int = 0
    calls: int = 0
    events: int = 0

    @classmethod
    def at_end_of(cls, log: Log, number: int) -> "Saved":
        """Returns the counts for a log that is wholly stored."""
        return cls(number, len(log.attempts), len(log.steps), len(log.events))


def write(connection: sqlite3.Connection, log: Log, saved: Saved | None, owner: str | None) -> Saved:
    """Stores what the log has gained since `saved`, in the caller's transaction. `saved` is None for a new session."""
    if saved is None:
        saved = Saved(_create_session(connection, log, owner))
        add_marks(connection, saved.number, log.marks)
    else:
        _update_session(connection, log, saved, owner)
    session = saved.number
    for number, attempt in enumerate(log.attempts[saved.attempts :], saved.attempts + 1):
        insert(connection, "attempts", rows.attempt_row(session, number, attempt))
    calls = [(attempt.turn, step) for attempt in log.attempts for step in attempt.steps]
    for number, (turn, step) in enumerate(calls[saved.calls :], saved.calls + 1):
        insert(connection, "calls", rows.call_row(session, number, turn, step))
    for event in log.events[saved.events :]:
        insert(connection, "events", rows.event_row(session, event))
    return Saved(session, len(log.attempts), len(calls), len(log.events))


def add_marks(connection: sqlite3.Connection, session: int, marks: Iterable[Mark]) -> None:
    """Stores the marks that a session does not have yet.

    A mark with no time was imported as bare text. It is skipped if a mark with the same text is stored, and it is
    replaced when a note with that text and a time arrives.
    """
    same_text = "FROM marks WHERE session = ? AND kind = ? AND text = ?"
    for mark in marks:
        key = session, mark.kind, mark.text
        if mark.at and mark.kind == "note":
            connection.execute(f"DELETE {same_text} AND at = ''", key)
        elif not mark.at and connection.execute(f"SELECT 1 {same_text}", key).fetchone():
            continue
        insert(connection, "marks", rows.mark_row(session, mark), "INSERT OR IGNORE")


def insert(connection: sqlite3.Connection, table: str, row: dict[str, Any], verb: str = "INSERT") -> int:
    """Inserts a row, and returns its rowid. A column whose value is None is left to its default."""
    row = {name: value for name, value in row.items() if value is not None}
    return connection.execute(_insert_sql(verb, table, tuple(row)), tuple(row.values())).lastrowid or 0


def update(connection: sqlite3.Connection, table: str, row: dict[str, Any], where: dict[str, Any]) -> int:
    """Sets these columns in the rows that have the values in `where`, and returns how many rows those are."""
    return connection.execute(_update_sql(table, tuple(row), tuple(where)), (*row.values(), *where.values())).rowcount


def _create_session(connection: sqlite3.Connection, log: Log, owner: str | None) -> int:
    """Inserts a session's row with its texts and its set-up, and returns its number."""
    if log.player.is_person and unstored_tries.is_retake(connection, log):
        log.provenance = replace(log.provenance, retake=True)
    row = rows.session_row(log)
    row["owner"] = None if log.end else owner
    texts = {"system": log.brief.system, "prompt": log.brief.prompt, "tools": _tools_json(log.brief.tools)}
    if log.task_file:
        texts["task_file"] = log.task_file
    row |= {column: digest(text) for column, text in texts.items()}
    text_rows = [(row[column], storable(text)) for column, text in texts.items()]
    connection.executemany("INSERT OR IGNORE INTO texts (digest, text) VALUES (?, ?)", text_rows)
    if setup := log.player.setup:
        insert(connection, "setups", {"digest": setup.digest, "content": rows.dump(setup.content)}, "INSERT OR IGNORE")
    try:
        return insert(connection, "sessions", row)
    except sqlite3.IntegrityError as error:
        if error.sqlite_errorname != "SQLITE_CONSTRAINT_UNIQUE":
            raise
        raise Taken(f"{log.item.task} of {log.player.name} is already stored for this run.") from error


_last_tools: tuple[object, str] = None, ""


def _tools_json(tools: object) -> str:
    """Returns the tools' schemas as JSON. The last answer is kept, since bots' sessions share one such object."""
    global _last_tools
    if (last := _last_tools)[0] is not tools:
        last = _last_tools = tools, rows.dump(tools)
    return last[1]


def _update_session(connection: sqlite3.Connection, log: Log, saved: Saved, owner: str | None) -> None:
    row = rows.totals_row(log)
    if log.end:
        row |= {**rows.outcome_row(log), "owner": None}
        row["settings"] = rows.dump(log.player.settings)  # An agent may report its prompt after its first turn.
    if not update(connection, "sessions", row, {"number": saved.number, "owner": owner}):
        raise Taken(f"Session {log.id} was deleted or taken over by another process.")
    if saved.attempts and len(log.events) > saved.events:  # Only an intervention changes a stored attempt.
        revised = rows.revision_row(log.attempts[saved.attempts - 1])
        update(connection, "attempts", revised, {"session": saved.number, "attempt": saved.attempts})


@cache
def _insert_sql(verb: str, table: str, columns: tuple[str, ...]) -> str:
    return f"{verb} INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


@cache
def _update_sql(table: str, columns: tuple[str, ...], where: tuple[str, ...]) -> str:
    assignments = ", ".join(f"{column} = ?" for column in columns)
    conditions = " AND ".join(f"{column} = ?" for column in where)
    return f"UPDATE {table} SET {assignments} WHERE {conditions}"
