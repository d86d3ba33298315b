"""The SQLite connection: how it waits for locks, its transactions, and its errors in plain words."""

import math
import signal
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from banco.envs.contract.errors import BancoError, warn

if TYPE_CHECKING:
    from sqlite_utils import Database

BUSY_SECONDS = 30.0
"""How long a locked file is waited for by default."""
_TRY_MILLISECONDS = 100
"""How long SQLite itself waits, at each try."""
_QUIET_SECONDS = 2.0
"""How long a wait lasts before the user is told about it."""
NO_FTS5 = "no such module: fts5"
WITHDRAWN = "This participant has withdrawn from their study, so nothing of theirs can be stored."
"""The message of the triggers that enforce a withdrawal. Existing files contain it, so it cannot be reworded."""
ADVICE = {
    "SQLITE_NOTADB": "is not a Banco database: choose another file with --db",
    "SQLITE_CORRUPT": "is damaged or cut short: restore a copy, or choose another file with --db",
    "SQLITE_BUSY": "is locked by another program: close that one and try again",
    "SQLITE_FULL": "cannot grow, because the disk is full: free some space; every earlier turn is safe",
    "SQLITE_IOERR": "cannot be read or written: check the disk and its free space; every earlier turn is safe",
    "SQLITE_READONLY": "is read-only: make it and its folder writable, or work on a copy",
    "SQLITE_CANTOPEN": "cannot be opened: check that it is a file, in a folder that you can write to",
}
"""For each SQLite error that a user can do something about, the sentence that follows the file's path."""


class StoreError(BancoError):
    """The database cannot be used."""


class DiskError(StoreError):
    """The database's disk is full or failing."""


class Locked(StoreError):
    """Another program has locked the database, and did not release it in time."""


class Unreadable(StoreError):
    """The whole file is damaged, or is not a database."""

    def __init__(self, message: str, file: Path) -> None:
        super().__init__(message)
        self.file = file


class Damaged(StoreError):
    """A stored value cannot be read back."""


class Withdrawn(BancoError):
    """The data to be stored belongs to a participant who has left their study."""

    def __init__(self, message: str = WITHDRAWN) -> None:
        super().__init__(message)


class WaitingConnection(sqlite3.Connection):
    """A connection that retries a statement for `patience` seconds while the file is locked.

    SQLite's own timeout is not enough: it prints nothing, ignores Ctrl-C, and does not apply to the switch to WAL.
    """

    def __init__(self, database: str | Path, uri: bool = False, **_: Any) -> None:
        super().__init__(database, timeout=_TRY_MILLISECONDS / 1000, isolation_level=None, uri=uri)
        self.patience = BUSY_SECONDS
        self._gave_up_at = -math.inf

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        try:
            return super().execute(sql, parameters)
        except sqlite3.OperationalError as error:
            if not _is_busy(error):
                raise
        with self._giving_up_on_ctrl_c():
            return self._retry(sql, parameters)

    def is_locked(self) -> bool:
        """Returns whether a write would have to wait just now. It does not wait itself."""
        super().execute("PRAGMA busy_timeout = 0")
        try:
            super().execute("BEGIN IMMEDIATE")
            super().execute("ROLLBACK")
        except sqlite3.OperationalError as error:
            return _is_busy(error)  # The write itself will report any other failure.
        finally:
            super().execute(f"PRAGMA busy_timeout = {_TRY_MILLISECONDS}")
        return False

    def _retry(self, sql: str, parameters: Any) -> sqlite3.Cursor:
        began, warned = time.monotonic(), False
        while True:
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as error:
                if not _is_busy(error):
                    raise
                waited = time.monotonic() - began
                # The clean-up that follows a failed wait must not wait all over again.
                if waited > self.patience or began < self._gave_up_at + 1:
                    self._gave_up_at = time.monotonic()
                    raise
            if waited > _QUIET_SECONDS and not warned:
                limit = f"up to {self.patience:.0f} s" if self.patience < math.inf else "for it to finish"
                warn(f"Another program has locked the database. Waiting {limit}; Ctrl-C stops.")
                warned = True
            time.sleep(0.01)

    @contextmanager
    def _giving_up_on_ctrl_c(self) -> Iterator[None]:
        """Makes Ctrl-C end the wait. Under asyncio it would only cancel a task, which needs the wait to end first."""
        previous_handler = signal.getsignal(signal.SIGINT)

        def give_up(number: int, frame: Any) -> None:
            self._gave_up_at = time.monotonic()
            if callable(previous_handler):
                previous_handler(number, frame)

        with ExitStack() as stack:
            if callable(previous_handler):
                with suppress(ValueError):  # Only the main thread can handle signals.
                    signal.signal(signal.SIGINT, give_up)
                    stack.callback(signal.signal, signal.SIGINT, previous_handler)
            yield


def as_tables(connection: sqlite3.Connection) -> "Database":
    """Wraps a connection in sqlite-utils, which is imported only now.

    Write through it only inside `transaction`, because its own transactions fail at once beside another writer.
    """
    from sqlite_utils import Database

    return Database(connection, recursive_triggers=False, execute_plugins=False)


def format_of(connection: sqlite3.Connection) -> int:
    """Returns the format of the connection's file."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


@contextmanager
def transaction(connection: sqlite3.Connection, begin: str = "BEGIN IMMEDIATE") -> Iterator[None]:
    """Commits the block, or rolls it back if it raises. Inside another transaction, it joins that one.

    It takes the write lock first, because a deferred transaction that starts to write fails at once beside another
    writer. A block that only reads passes "BEGIN".
    """
    if connection.in_transaction:
        yield
        return
    connection.execute(begin)
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


@contextmanager
def savepoint(connection: sqlite3.Connection) -> Iterator[None]:
    """Undoes only this block if it raises, and leaves the surrounding transaction open."""
    connection.execute("SAVEPOINT part")
    try:
        yield
    except BaseException:
        if connection.in_transaction:  # A full disk has already undone the whole transaction.
            connection.execute("ROLLBACK TO part")
        raise
    finally:
        if connection.in_transaction:
            connection.execute("RELEASE part")


@contextmanager
def explaining_errors(path: Path) -> Iterator[None]:
    """Turns SQLite's errors about this file into Banco's, with advice. A mistake in Banco's own SQL stays a crash."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if explanation := _explain(error, path):
            raise explanation from error
        raise


def _explain(error: sqlite3.DatabaseError, path: Path) -> BancoError | None:
    message = str(error)
    if message == WITHDRAWN:
        return Withdrawn()
    if message.startswith(("Could not decode to UTF-8", "malformed JSON")):
        return Damaged(f"{path} holds a damaged value ({message[:50]}): mend it, or restore a copy.")
    if message == NO_FTS5:
        cause = f"This Python's SQLite ({sqlite3.sqlite_version}) was built without FTS5, which Banco's tables need"
        return StoreError(f"{cause}: use another Python, such as one from `uv python install`.")
    code = _primary_code(error)
    if code not in ADVICE:
        return None
    if code in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
        return Unreadable(f"{path} {ADVICE[code]}.", path)
    error_type = {"SQLITE_FULL": DiskError, "SQLITE_IOERR": DiskError, "SQLITE_BUSY": Locked}.get(code, StoreError)
    return error_type(f"{path} {ADVICE[code]}.")


def has_advice(error: sqlite3.DatabaseError) -> bool:
    """Returns whether an error is about the file, its disk or SQLite itself, and not about the data in it."""
    return _primary_code(error) in ADVICE or str(error) == NO_FTS5


def _is_busy(error: sqlite3.Error) -> bool:
    return _primary_code(error) == "SQLITE_BUSY"


def _primary_code(error: sqlite3.Error) -> str:
    """Returns the name of an error's code without its detail: SQLITE_IOERR for SQLITE_IOERR_WRITE."""
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
