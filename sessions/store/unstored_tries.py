"""Remembers the tries that no stored session shows, so that a later try never stands in for the first.

There are two kinds: a session that was deleted, and a demo that showed a person the answer. A row of the table
`unstored_tries` says who met which problem and when. It holds nothing that they wrote.
"""

import sqlite3

from banco.envs.catalog.item import Item
from banco.sessions.core.log import Log
from banco.sessions.core.stored_text import now, storable

PERSON = "substr(player, 1, length(player) - coalesce(length(setup_name) + 1, 0))"
"""An SQL expression for a session's player, without the name of its set-up."""
_PROBLEM = "world = :world AND task = :task AND seed = :seed AND level = :level"
_THEIR_SESSIONS = f"player >= :player AND player < :player || ',' AND {PERSON} = :player AND {_PROBLEM}"
_COLUMNS = "world, env, task, seed, level, surprise, lang, feedback, run, repetition"


def remember_deleted(connection: sqlite3.Connection, session_id: str) -> None:
    """Leaves a trace of a session that is about to be deleted, if it is a person's or a result of a run."""
    sql = f"""INSERT OR IGNORE INTO unstored_tries (player, at, {_COLUMNS})
              SELECT iif(player GLOB 'human:*', {PERSON}, player), started, {_COLUMNS} FROM sessions
              WHERE id = ? AND (player GLOB 'human:*' OR (run NOT NULL AND NOT imported AND outcome NOT NULL))
              RETURNING player GLOB 'human:*' AS is_person, player, at, world, task, seed, level"""
    for row in connection.execute(sql, [session_id]).fetchall():
        if row["is_person"]:
            connection.execute(f"UPDATE sessions SET retake = 1 WHERE {_THEIR_SESSIONS} AND started > :at", dict(row))


def remember_sight(connection: sqlite3.Connection, person: str, item: Item) -> None:
    """Records that a person has been shown how a problem goes. A try that they have yet to finish is a retake too."""
    values = _params(person, item) | {"at": now(), "lang": item.lang}
    connection.execute(
        f"""INSERT INTO unstored_tries (player, at, world, env, task, seed, level, lang)
            SELECT :player, :at, :world, :world, :task, :seed, :level, :lang
            WHERE NOT EXISTS (SELECT 1 FROM unstored_tries WHERE player = :player AND {_PROBLEM})""",
        values,
    )
    connection.execute(
        f"UPDATE sessions SET retake = 1 WHERE {_THEIR_SESSIONS} AND blind AND outcome IS NULL AND NOT retake", values
    )


def is_retake(connection: sqlite3.Connection, log: Log) -> bool:
    """Returns whether this session's person had met its problem before, in a try that is not stored."""
    setup = log.player.setup
    person = log.player.name.removesuffix(f"+{setup.name}") if setup else log.player.name
    sql = f"SELECT 1 FROM unstored_tries WHERE player = :player AND {_PROBLEM} AND at < :started"
    return bool(connection.execute(sql, _params(person, log.item) | {"started": log.started}).fetchall())


def _params(person: str, item: Item) -> dict[str, object]:
    return {"player": storable(person), "world": item.world, "task": item.task, "seed": item.seed, "level": item.level}
