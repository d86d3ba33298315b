"""Removes deleted data from the tables of one file: the database itself, or a backup in an older format."""

import json
import sqlite3
from collections.abc import Iterable

from banco.sessions.core.log import Mark
from banco.sessions.core.setup import Setup
from banco.sessions.core.stored_text import digest, now
from banco.sessions.store import plans, rows
from banco.sessions.store.connection import format_of, transaction
from banco.sessions.store.search import index

_USED_TEXTS = " UNION ".join(f"SELECT {column} FROM sessions" for column in ("system", "prompt", "tools"))
_USED_TASK_FILES = " UNION SELECT task_file FROM sessions WHERE task_file NOT NULL"
_UNUSED_SETUPS = "FROM setups WHERE digest NOT IN (SELECT setup FROM sessions WHERE setup NOT NULL)"


def clear_draft(db: sqlite3.Connection, session_id: str) -> None:
    """Forgets what a participant had entered in this session and not yet sent."""
    if format_of(db) >= 2:
        sql = """UPDATE assignments SET thinking = 0, draft = NULL WHERE (thinking OR draft NOT NULL)
                 AND ('human:' || study || '/' || code, task) IN
                     (SELECT player, task FROM sessions WHERE id = ? AND origin = 'study' AND NOT imported)"""
        db.execute(sql, [session_id])


def remove_participant(db: sqlite3.Connection, study: str, code: str) -> None:
    """Deletes a participant's sessions and every fork that holds a turn of theirs, and records that they withdrew."""
    version = format_of(db)
    params = {"study": study, "code": code, "player": f"human:{study}/{code}", "today": now()[:10]}
    if version >= 3:
        db.execute("DELETE FROM unstored_tries WHERE player = :player", params)
        db.execute("UPDATE participants SET seen = NULL WHERE study = :study AND code = :code", params)
    with_their_turns = "SELECT session FROM attempts WHERE actor = :player"
    db.execute(f"DELETE FROM sessions WHERE player = :player OR number IN ({with_their_turns})", params)
    unsent = "thinking = 0, draft = NULL" if version >= 2 else "thinking = 0"
    db.execute(f"UPDATE assignments SET {unsent} WHERE study = :study AND code = :code", params)
    db.execute(
        """UPDATE participants SET consented = NULL, practised = 0, withdrawn = coalesce(withdrawn, :today)
           WHERE study = :study AND code = :code""",
        params,
    )


def remove_marks(db: sqlite3.Connection, removed: Iterable[tuple[str, str]]) -> None:
    """Deletes marks, each given as its session's id and its own. Format 1 kept notes among the events, with no id."""
    db.create_function("mark_id", 4, lambda *values: Mark(*values).id)
    table = "marks" if format_of(db) >= 2 else "events"
    sql = f"""DELETE FROM {table} WHERE session = (SELECT number FROM sessions WHERE id = ?)
              AND mark_id(kind, turn, text, at) = ?"""
    db.executemany(sql, removed)


def drop_unused(db: sqlite3.Connection) -> list[str]:
    """Deletes the prompts, task files, set-ups and index entries that only deleted sessions and marks used.

    Returns a message for each set-up or task file that was also taken out of a run's plan.
    """
    db.execute("PRAGMA foreign_keys = OFF")  # Otherwise every session would be read again for each text.
    try:
        with transaction(db):
            if format_of(db) == 1:
                db.execute("DELETE FROM prompts WHERE id NOT IN (SELECT prompt FROM sessions)")
                db.execute("DELETE FROM worlds WHERE fingerprint NOT IN (SELECT fingerprint FROM sessions)")
                return []
            setups = [setup for (setup,) in db.execute(f"SELECT digest {_UNUSED_SETUPS}")]
            removed = _remove_setups_from_plans(db, setups)
            db.execute(f"DELETE {_UNUSED_SETUPS}")
            used = _USED_TEXTS + (_USED_TASK_FILES if format_of(db) >= 3 else "")
            unused_texts = f"FROM texts WHERE digest NOT IN ({used})"
            digests = {text for (text,) in db.execute(f"SELECT digest {unused_texts}")}
            removed += _remove_task_files_from_plans(db, digests)
            db.execute(f"DELETE {unused_texts}")
            index.purge(db)
            return removed
    finally:
        db.execute("PRAGMA foreign_keys = ON")


def _remove_setups_from_plans(db: sqlite3.Connection, setups: list[str]) -> list[str]:
    """Takes the players with these set-ups out of every run's plan, and drops a plan that is left with none.

    Returns a message for each such player.
    """
    if not setups:
        return []
    removed = []
    sql = "SELECT name, plan FROM runs WHERE json_valid(plan)"
    for name, stored in db.execute(sql).fetchall():
        plan = json.loads(stored)
        players = [player for player, setup in plan.get("setups", {}).items() if Setup.of(*setup).digest in setups]
        if not players:
            continue
        for player in players:
            del plan["players"][player], plan["setups"][player]
            plan.get("player_reps", {}).pop(player, None)
            removed.append(f"Run {name} will not resume {player}, whose set-up is erased with its last session.")
            if format_of(db) >= 3:
                db.execute("DELETE FROM unstored_tries WHERE run = ? AND player = ?", [name, player])
        _save_or_drop_plan(db, name, plan)
    return removed


def _remove_task_files_from_plans(db: sqlite3.Connection, digests: set[str]) -> list[str]:
    """Takes the tasks whose files have these digests out of every run's plan, and drops a plan that is left with none.

    Returns a message for each such task.
    """
    removed = []
    sql = "SELECT name, plan FROM runs WHERE json_valid(plan) AND instr(plan, 'task_files')"
    for name, stored in db.execute(sql).fetchall() if digests else ():
        plan = json.loads(stored)
        tasks = [task for task, text in plan.get("task_files", {}).items() if digest(text) in digests]
        if not tasks:
            continue
        plan["scenarios"] = [address for address in plan["scenarios"] if address[1] not in tasks]
        for task in tasks:
            del plan["task_files"][task]
            removed.append(f"Run {name} will not resume {task}, whose task file is erased with its last session.")
            db.execute("DELETE FROM unstored_tries WHERE run = ? AND task = ?", [name, task])
        _save_or_drop_plan(db, name, plan)
    return removed


def _save_or_drop_plan(db: sqlite3.Connection, name: str, plan: plans.Plan) -> None:
    """Saves a run's plan with its new size, or drops it if it has no players or no scenarios left."""
    if size := plans.size(plan):
        values = [size, rows.dump(plan), name]
        db.execute("UPDATE runs SET size = ?, plan = ? WHERE name = ?", values)
    else:
        db.execute("DELETE FROM runs WHERE name = ?", [name])
