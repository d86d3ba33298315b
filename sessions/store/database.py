"""`Store` saves and loads sessions. Several processes can use one file at once, but a `Store` belongs to one thread."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from banco.envs.contract.errors import BancoError, nearest
from banco.sessions import locations
from banco.sessions.core.fault_rules import INCOMPLETE_LOG
from banco.sessions.core.log import Event, Log, Mark
from banco.sessions.core.setup import Brief
from banco.sessions.core.stored_text import digest, storable
from banco.sessions.store import damage, rows, writer
from banco.sessions.store.connection import (
    Damaged,
    StoreError,
    WaitingConnection,
    as_tables,
    explaining_errors,
    transaction,
)
from banco.sessions.store.erasure import files
from banco.sessions.store.locks import Owner, is_alive
from banco.sessions.store.opening import connect
from banco.sessions.store.search import index
from banco.sessions.store.search.hits import Hit, best_hits
from banco.sessions.store.writer import Saved, Taken

if TYPE_CHECKING:
    from sqlite_utils import Database

_BATCH = 500
_SESSIONS = f"SELECT *, {rows.SETUP_CONTENT} FROM sessions"
_PARTS = [
    f"SELECT * FROM {table} WHERE session = ? ORDER BY {order}"
    for table, order in {"attempts": "attempt", "calls": "call", "events": "id", "marks": "rowid"}.items()
]


class Store:
    """An open database. `path` defaults to `BANCO_DB`, then to a file in the user's data directory.

    A lock is waited for `patience` seconds. A command that works only on stored sessions passes `create=False`.
    A `path` that does not exist is then an error, since it is probably mistyped.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, patience: float | None = None, create: bool = True
    ) -> None:
        self.path = locations.database(path).resolve()
        if not create and path and not os.access(self.path, os.F_OK):
            raise StoreError(f"There is no database at {self.path}: check --db, or store a first session there.")
        self._db = self._connect(patience)
        self._db.row_factory = sqlite3.Row
        self._owner: Owner | None = None
        self._playing: dict[str, Saved] = {}
        self._tools: dict[str, Any] = {}
        self._durable = True
        self._on_damage: Callable[[str], None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets a store be sent to a worker process, which opens the same file for itself."""
        return Store, (self.path, self.patience, False)

    def close(self) -> None:
        """Closes the file. A session that is still in play will read as `interrupted`."""
        self._db.close()
        if self._owner:
            self._owner.release()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Yields the connection inside a write transaction. A nested call joins the outer transaction."""
        self._set_durable(True)
        with explaining_errors(self.path), transaction(self._db):
            yield self._db

    @contextmanager
    def editing(self) -> Iterator["Database"]:
        """Does what `writing` does, and yields a sqlite-utils database. The first call imports that slow library."""
        tables = as_tables(self._db)
        with self.writing():
            yield tables

    def query(self, sql: str, params: Sequence[Any] = ()) -> list[sqlite3.Row]:
        """Runs one statement, and returns all of its rows."""
        with explaining_errors(self.path):
            return self._db.execute(sql, params).fetchall()

    @property
    def patience(self) -> float:
        """How many seconds a lock is waited for."""
        return self._db.patience

    @patience.setter
    def patience(self, seconds: float) -> None:
        self._db.patience = seconds

    def is_locked(self) -> bool:
        """Returns at once whether another connection is writing."""
        with explaining_errors(self.path):
            return self._db.is_locked()

    @property
    def is_empty(self) -> bool:
        return not self.query("SELECT 1 FROM sessions LIMIT 1")

    @property
    def revision(self) -> tuple[int, int]:
        """Returns a value that changes whenever any connection has written to the file."""
        return self.query("PRAGMA data_version")[0][0], self._db.total_changes

    def rows(self, sql: str, params: Sequence[Any] = ()) -> Iterator[sqlite3.Row]:
        """Yields the rows of a query one at a time. Within `skipping_damaged`, it leaves out damaged sessions."""
        with explaining_errors(self.path):
            for row in self._db.execute(sql, params):
                if self._on_damage and self._is_damaged(row):
                    self.skip_damaged(row["id"])
                else:
                    yield row

    def save(self, log: Log) -> None:
        """Commits what is new in a log. Until it ends, the session belongs to this store."""
        saved = self._playing.get(log.id)
        self._set_durable(not log.is_free_to_replay)
        owner = self._token if saved or not log.end else None  # A session that arrives finished needs no lock.
        with explaining_errors(self.path), transaction(self._db):
            saved = writer.write(self._db, log, saved, owner)
            if log.end and saved.number % index.BATCH == 0:
                index.advance(self._db)
        self._playing[log.id] = saved
        if log.end:
            del self._playing[log.id]

    def save_replayable(self, logs: Iterable[Log]) -> list[Log]:
        """Stores finished sessions that are free to play again, in one commit that does not wait for the disk.

        Returns those that it stored. It leaves out any whose cell another process has filled meanwhile.
        """
        stored = []
        self._set_durable(False)
        with explaining_errors(self.path), transaction(self._db):
            for log in logs:
                with suppress(Taken):
                    self.save(log)
                    stored.append(log)
        return stored

    def claim(self, session_id: str, by_force: bool = False) -> Log:
        """Takes over an ungraded session, and returns it in play.

        A study takes its participant's session `by_force`. The process that had it can then store no more of it.
        """
        self.notice_dead_owners()
        with self.writing() as connection:
            row = self._row(*self._find(session_id))
            if (row["owner"] and not by_force) or row["passed"] is not None:
                raise Taken(f"Session {row['id']} {'is being played elsewhere' if row['owner'] else 'is over'}.")
            if row["origin"] == "study" and not by_force:
                raise BancoError(f"Session {row['id']} is for its participant to finish: fork it to go on yourself.")
            if row["error_kind"] == INCOMPLETE_LOG:
                raise BancoError(f"Banco did not see all of session {row['id']}: fork it to go on.")
            if row["other_words"]:
                raise BancoError(f"Session {row['id']} was played with a non-standard prompt: fork it to go on.")
            connection.execute(
                "UPDATE sessions SET owner = ?, ending = NULL, outcome = NULL, error_kind = NULL, error_message = NULL"
                " WHERE number = ?",
                (self._token, row["number"]),
            )
            log = self._log(row["number"], row["id"])
            saved = Saved.at_end_of(log, row["number"])
            if row["error_kind"] not in (None, "provider"):  # Retrying the model's own fault counts as help.
                log.events.append(Event("retry", len(log.turns) + 1, len(log.attempts)))
                saved = writer.write(connection, log, saved, self._token)
        self._playing[log.id] = saved
        return log

    def owns(self, session_id: str) -> bool:
        """Returns whether this store is the one that is playing the session."""
        return bool(self.query("SELECT 1 FROM sessions WHERE id = ? AND owner = ?", [session_id, self._token]))

    def load(self, session_id: str) -> Log:
        """Returns the session with this id, of which the first few characters are enough."""
        self.notice_dead_owners()
        with explaining_errors(self.path), transaction(self._db, "BEGIN"):
            return self._log(*self._find(session_id))

    def ids(self) -> list[str]:
        """Returns the id of every session, oldest first."""
        return [session_id for (session_id,) in self.query("SELECT id FROM sessions ORDER BY number")]

    def extent(self) -> sqlite3.Row:
        """Returns how many sessions there are, and their lowest and highest number."""
        return self.query("SELECT count(*), min(number), max(number) FROM sessions")[0]

    def whole_id(self, prefix: str) -> str:
        """Returns the id that starts like this, without reading its session."""
        return self._find(prefix)[1]

    def logs(self, where: str = "1", params: Sequence[Any] = ()) -> Iterator[Log]:
        """Yields the matching sessions, oldest first and in batches. It skips any that are added meanwhile."""
        self.notice_dead_owners()
        last, newest = 0, self.query("SELECT max(number) FROM sessions")[0][0]
        sql = f"SELECT number, id FROM sessions WHERE ({where}) AND number > ? AND number <= ? ORDER BY number"
        while True:
            logs = []
            with explaining_errors(self.path), transaction(self._db, "BEGIN"):
                batch = self.query(f"{sql} LIMIT {_BATCH}", [*params, last, newest])
                for number, session_id in batch:
                    try:
                        logs.append(self._log(number, session_id))
                    except Damaged:
                        self.skip_damaged(session_id)
            if not batch:
                return
            yield from logs
            last = batch[-1]["number"]

    def add_note(self, log: Log, turn: int | None, text: str) -> None:
        """Stores a note on a turn, or on the whole session, and adds it to the log."""
        note = log.note(turn, text)
        self.add_marks(log.id, [note])
        log.marks.append(note)

    def add_marks(self, session_id: str, marks: Iterable[Mark]) -> None:
        """Stores marks on a session. Any process can do so, whether or not the session is in play."""
        with self.writing() as connection:
            writer.add_marks(connection, self._find(session_id)[0], marks)

    def catch_up(self) -> None:
        """Brings the search index up to date. Call it before reading the index."""
        with explaining_errors(self.path):
            index.catch_up(self._db)

    @property
    def is_far_behind(self) -> bool:
        """Returns whether `catch_up` would take a noticeable time."""
        with explaining_errors(self.path):
            return index.is_far_behind(self._db)

    def hits(self, numbers: Sequence[int], typed: str, facets: Sequence[index.Facet]) -> dict[int, Hit]:
        """Returns the place where each of these sessions best matches a search, by its number."""
        with explaining_errors(self.path):
            return best_hits(self._db, numbers, typed, facets)

    def damaged(self, session_id: str) -> Damaged:
        """Returns the error to raise for a session with a stored value that cannot be read back."""
        fix = "mend it, restore a copy, or remove the session with `banco delete`"
        return Damaged(f"{self.path} holds a damaged value in session {session_id}: {fix}.")

    @contextmanager
    def skipping_damaged(self, tell: Callable[[str], object]) -> Iterator[set[str]]:
        """Makes lists of sessions leave out a damaged one, which would otherwise end them with an error.

        `tell` gets one message for each, and their ids gather in the set that this yields. Figures are never worked
        out in this way, since a missing session would change them.
        """
        skipped: set[str] = set()

        def skip(session_id: str) -> None:
            if session_id not in skipped:
                skipped.add(session_id)
                tell(str(self.damaged(session_id)))

        self._on_damage = skip
        try:
            with damage.reading_bad_text_as_bytes(self._db):
                yield skipped
        finally:
            self._on_damage = None

    def skip_damaged(self, session_id: str) -> None:
        """Reports a damaged session within `skipping_damaged`, and raises its error anywhere else."""
        if self._on_damage is None:
            raise self.damaged(session_id)
        self._on_damage(session_id)

    def erase(self) -> None:
        """Erases what has been deleted from the bytes of every file, or raises `NotErased`. See `erasure.files`."""
        self._set_durable(True)
        files.finish(self._db, self.path)

    def notice_dead_owners(self) -> None:
        """Marks as interrupted the sessions whose process is gone."""
        for (token,) in self.query("SELECT DISTINCT owner FROM sessions WHERE owner IS NOT NULL"):
            if not self._is_alive(token):
                with self.writing() as connection:
                    sql = """UPDATE sessions SET owner = NULL, ending = 'interrupted',
                             outcome = counts_as('interrupted', passed, error_kind, lost) WHERE owner = ?"""
                    connection.execute(sql, (token,))

    def _connect(self, patience: float | None) -> WaitingConnection:
        db = connect(self.path, patience)
        files.resume(db, self.path)
        return db

    def _is_alive(self, token: str) -> bool:
        return is_alive(self.path, token)

    def _is_damaged(self, row: sqlite3.Row) -> bool:
        """Returns whether a row names a session and holds a value of the wrong type."""
        return "id" in row.keys() and not damage.is_sound([row], self._numeric_columns)  # noqa: SIM118 (not a dict)

    def _set_durable(self, durable: bool) -> None:
        """Sets whether commits wait for the disk. Only turns that are free to replay do not wait."""
        if durable != self._durable and not self._db.in_transaction:
            self.query(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._durable = durable

    @cached_property
    def _numeric_columns(self) -> frozenset[str]:
        return damage.numeric_columns(self._db)

    @property
    def _token(self) -> str:
        """Returns the token that marks sessions as this store's. The first use takes the owner's lock."""
        self._owner = self._owner or Owner(self.path)
        return self._owner.token

    def _find(self, prefix: str) -> tuple[int, str]:
        """Returns the number and the id of the one session whose id starts like this."""
        prefix = storable(prefix.strip())
        for start in dict.fromkeys([prefix, prefix.lower()]) if prefix else ():
            sql = "SELECT number, id FROM sessions WHERE id >= ? AND id < ? ORDER BY id LIMIT 4"
            matches = self.query(sql, [start, start + "\U0010ffff"])
            if len(matches) == 1 or (matches and matches[0]["id"] == start):
                return matches[0]["number"], matches[0]["id"]
            if matches:
                ids = ", ".join(row["id"] for row in matches)
                raise BancoError(f"Several sessions start with {prefix!r} ({ids}): type more of the id.")
        recent = [row["id"] for row in self.query("SELECT id FROM sessions ORDER BY number DESC LIMIT 200")]
        raise BancoError(f"No session in {self.path} starts with {prefix[:60]!r}. {nearest(prefix, recent)}")

    def _row(self, number: int, session_id: str) -> sqlite3.Row:
        return self._checked_rows(f"{_SESSIONS} WHERE number = ?", number, session_id)[0]

    def _log(self, number: int, session_id: str) -> Log:
        """Loads one session, or raises the error that names it as damaged."""
        session = self._row(number, session_id)
        parts = [self._checked_rows(sql, number, session_id) for sql in _PARTS]
        try:
            system, prompt = self._text(session["system"], session_id), self._text(session["prompt"], session_id)
            if (tools := session["tools"]) not in self._tools:
                self._tools[tools] = json.loads(self._text(tools, session_id))
            log = rows.to_log(session, Brief(system, prompt, self._tools[tools]), *parts)
            if session["task_file"]:
                log.task_file = self._task_file(session["task_file"], session_id)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self.damaged(session_id) from error
        if not damage.makes_sense(log):
            raise self.damaged(session_id)
        return log

    def _task_file(self, stored_digest: str, session_id: str) -> str:
        """Returns a stored task file. It decides the grade, so a damaged one must not pass for another task."""
        if digest(text := self._text(stored_digest, session_id)) != stored_digest:
            raise self.damaged(session_id)
        return text

    def _text(self, key: str, session_id: str) -> str:
        return str(self._checked_rows("SELECT text FROM texts WHERE digest = ?", key, session_id)[0]["text"])

    def _checked_rows(self, sql: str, key: object, session_id: str) -> list[sqlite3.Row]:
        """Returns rows of one session, or raises the error that names it as damaged."""
        try:
            matches = self.query(sql, [key])
        except Damaged as error:
            raise self.damaged(session_id) from error
        if not damage.is_sound(matches, self._numeric_columns):
            raise self.damaged(session_id)
        return matches
