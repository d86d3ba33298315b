"""Opens a Banco database, or refuses a file and leaves it as it was."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from banco.envs.errors import BancoError
from banco.sessions.store.schema import APPLICATION_ID, VERSION, migrations

BUSY_SECONDS = 30.0
_ADVICE = {
    "SQLITE_NOTADB": "is not a Banco database: choose another file with --db",
    "SQLITE_CORRUPT": "is damaged or cut short: restore a copy, or choose another file with --db",
    "SQLITE_BUSY": "is locked by another program: close that one and try again",
    "SQLITE_FULL": "cannot grow, because the disk is full: free some space; every earlier turn is safe",
    "SQLITE_IOERR": "cannot be read or written: check the disk and its free space; every earlier turn is safe",
    "SQLITE_READONLY": "is read-only: make it and its folder writable, or work on a copy",
    "SQLITE_CANTOPEN": "cannot be opened: check that it is a file, in a folder that you can write to",
}


class StoreError(BancoError):
    """The database cannot be used."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns what SQLite says about the file into a sentence. Our own SQL mistakes stay crashes."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        family = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if family not in _ADVICE:
            raise
        raise StoreError(f"{path} {_ADVICE[family]}.") from error


@contextmanager
def transaction(db: Database, begin: str = "BEGIN IMMEDIATE") -> Iterator[None]:
    """Immediate, because a deferred transaction that starts to write fails at once beside another writer."""
    if db.conn.in_transaction:
        yield
        return
    db.conn.execute(begin)
    try:
        yield
        db.conn.execute("COMMIT")
    except BaseException:
        db.rollback()
        raise


def connect(path: Path) -> Database:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        read_only = path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)
    except OSError as error:
        raise StoreError(f"{path} cannot be opened: {error.strerror}. Choose another file with --db.") from error
    if read_only:
        raise StoreError(f"{path} {_ADVICE['SQLITE_READONLY']}.")
    with explained(path):
        connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
        db = Database(connection, recursive_triggers=False, execute_plugins=False)
        try:
            _prepare(db, path)
        except BaseException:
            db.close()
            raise
    return db


def _prepare(db: Database, path: Path) -> None:
    outdated = _version(db, path) < VERSION
    if not outdated and _ends_inside_a_page(db, path):
        raise StoreError(f"{path} {_ADVICE['SQLITE_CORRUPT']}.")
    db.execute("PRAGMA page_size = 2048")  # for a new file: a turn's rows are small, and each commit logs whole pages
    _use_wal(db)
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA wal_autocheckpoint = 8000")  # pages; each checkpoint waits for the disk twice
    db.execute("PRAGMA foreign_keys = ON")
    if outdated:
        with transaction(db):
            if _version(db, path) < VERSION:
                migrations.apply(db)
                db.execute(f"PRAGMA user_version = {VERSION}")


def _version(db: Database, path: Path) -> int:
    """0 for an empty file. One statement, so that another process cannot create the tables half-way through."""
    application, version, objects = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (application or version or objects or path.stat().st_size == 1):
        raise StoreError(f"{path} {_ADVICE['SQLITE_NOTADB']}.")  # SQLite itself takes one byte for an empty file
    if version > VERSION:
        raise StoreError(f"{path} comes from a newer Banco (format {version}, this one reads {VERSION}): upgrade.")
    return int(version)


def _ends_inside_a_page(db: Database, path: Path) -> bool:
    """SQLite would read the missing bytes as zeros. After a full disk, though, the log still has that page."""
    log, (page,) = path.with_name(f"{path.name}-wal"), db.execute("PRAGMA page_size").fetchone()
    return path.stat().st_size % page != 0 and not (log.exists() and log.stat().st_size)


def _use_wal(db: Database) -> None:
    """The switch to WAL ignores the busy timeout, so processes that create one file together must retry."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.enable_wal()
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
