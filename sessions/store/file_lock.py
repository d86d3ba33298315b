"""Locks a file against other processes. SQLite's lock works on every system, and ends with its process."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Holds the lock on an empty file. Raises BlockingIOError if it is taken, and OSError if it cannot be made."""
    file.touch()
    with closing(sqlite3.connect(file, timeout=0)) as connection:
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            kind = BlockingIOError if error.sqlite_errorcode == sqlite3.SQLITE_BUSY else OSError
            raise kind(str(error)) from error
        yield
