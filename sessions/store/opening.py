"""Opens a Banco database and brings it up to date, or refuses a file and leaves it as it was."""

import math
import os
import sqlite3
import stat
import time
from contextlib import nullcontext, suppress
from pathlib import Path

from banco.envs.contract.errors import warn
from banco.sessions.core.outcome import counts_as
from banco.sessions.store.connection import (
    ADVICE,
    DiskError,
    StoreError,
    WaitingConnection,
    explaining_errors,
    has_advice,
    transaction,
)
from banco.sessions.store.locks import any_alive, job_lock
from banco.sessions.store.migrations import APPLICATION_ID, SCHEMA, VERSION, backups
from banco.sessions.store.search import index

_UPGRADE_SECONDS = 45.0
"""After this long an upgrade stops indexing, since the command that began it may not need to search."""
_PRIVATE = 0o600


def connect(path: Path, patience: float | None = None) -> WaitingConnection:
    """Opens the database, and creates or upgrades it if necessary."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):  # SQLite gives its -wal and -shm files the same mode.
            path.touch(_PRIVATE, exist_ok=False)
        read_only = not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)
    except OSError as error:
        raise StoreError(f"{path} cannot be opened: {error.strerror}. Choose another file with --db.") from error
    if read_only:
        raise StoreError(f"{path} {ADVICE['SQLITE_READONLY']}.")
    with explaining_errors(path):
        db = sqlite3.connect(path, factory=WaitingConnection)
        db.patience = patience or db.patience
        db.create_function("counts_as", 4, counts_as)
        try:
            _prepare(db, path)
        except BaseException:
            db.close()
            raise
    return db


def checked_version(db: sqlite3.Connection, path: Path) -> int:
    """Returns the file's format, or 0 if it is empty. Refuses a file that is foreign, newer or cut short."""
    version = _version(db, path)
    if version and _is_truncated(db, path):
        raise StoreError(f"{path} {ADVICE['SQLITE_CORRUPT']}.")
    return version


def prepare_copy(copy: sqlite3.Connection, original: Path) -> None:
    """Brings a private copy up to date. It needs no lock, backup or search index."""
    copy.create_function("counts_as", 4, counts_as)
    with transaction(copy):
        if (version := _version(copy, original)) < VERSION:
            _migrate(copy, original, version)


def _prepare(db: WaitingConnection, path: Path) -> None:
    """Configures a new connection, and brings its file to the current format."""
    began, version = time.monotonic(), checked_version(db, path)
    db.execute("PRAGMA page_size = 2048")  # For a new file: a turn's rows are small, and a commit logs whole pages.
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA fullfsync = ON")  # On macOS, a plain sync leaves the data in the drive's cache.
    if version < VERSION:
        try:
            with explaining_errors(path), job_lock("upgrade", path, math.inf) if version else nullcontext():
                _upgrade(db, path)
        except (DiskError, OSError) as error:
            if not version:
                raise
            needed = f"{math.ceil(2 * path.stat().st_size / 2**20)} MiB"
            message = f"{path} is unchanged, but cannot be brought to format {VERSION}: its disk needs {needed} free."
            raise DiskError(message) from error
    db.execute("PRAGMA wal_autocheckpoint = 8000")  # In pages. Each checkpoint waits for the disk twice.
    db.execute("PRAGMA foreign_keys = ON")
    if 0 < version < VERSION:
        with suppress(StoreError), explaining_errors(path):  # The first search indexes whatever is left.
            index.catch_up(db, until=began + _UPGRADE_SECONDS)


def _upgrade(db: sqlite3.Connection, path: Path) -> None:
    """Migrates the file in one transaction. The backup is made just before the commit, so a failure leaves none."""
    db.execute("PRAGMA foreign_keys = OFF")  # Otherwise replacing a table would delete the rows that refer to it.
    db.execute("PRAGMA secure_delete = ON")  # This overwrites the API keys that the upgrade masks.
    with transaction(db):
        version = _version(db, path)
        if version == VERSION:  # Another process has upgraded it meanwhile.
            return
        if version and any_alive(path):
            raise StoreError(f"An older Banco is playing in {path}: close it first, since the file needs upgrading.")
        _migrate(db, path, version)
        backup = None
        if version:
            backups.mask_earlier(path)
            backup = backups.make(path, version)
        made_private = _make_private(path)
    if backup:
        news = f"{path} is now in format {VERSION}, which an older Banco cannot read. Its backup is {backup.name}."
        news += " Only you can read either of them." if made_private else ""
        warn(f"{news} Lists and searches keep the old labels until you run `banco regrade --update`.")


def _migrate(db: sqlite3.Connection, path: Path, version: int) -> None:
    """Creates an empty file's tables or applies the migrations. Fails if any row would lose its parent."""
    orphans_before = _count_orphans(db)  # Deleting in the sqlite3 shell leaves some, and they do no harm.
    try:
        if version:
            from banco.sessions.store.migrations.steps import migrate  # It loads sqlite-utils, which is slow to import.

            migrate(db)
        else:
            for statement in SCHEMA.read_text("utf-8").split(";\n\n"):  # `executescript` would commit first.
                db.execute(statement)
        if _count_orphans(db) > orphans_before:
            raise sqlite3.IntegrityError("rows would lose their parent")
    except sqlite3.DatabaseError as error:
        if has_advice(error):
            raise
        cause = f"{path} is unchanged, but cannot be brought to format {VERSION} ({error})"
        raise StoreError(f"{cause}: undo what was edited by hand, or restore a copy.") from error
    db.execute(f"PRAGMA user_version = {VERSION}")


def _make_private(path: Path) -> bool:
    """Makes the database and its backups readable only by their owner. Returns whether the database's mode changed.

    SQLite never lets a group write, so a file that its group can write to was shared on purpose, and stays shared.
    """
    mode = path.stat().st_mode
    if mode & stat.S_IWGRP:
        return False
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm"), *backups.beside(path)):
        with suppress(OSError):  # Some file systems have no modes.
            file.chmod(file.stat().st_mode & _PRIVATE)
    return path.stat().st_mode != mode


def _count_orphans(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM pragma_foreign_key_check").fetchone()[0])


def _version(db: sqlite3.Connection, path: Path) -> int:
    """Returns the file's format, or 0 if it is empty. Refuses a file that is foreign or newer."""
    # This is one statement, so that another process cannot create the tables half-way through it.
    application, version, objects = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    # SQLite itself takes a file of one byte for an empty one.
    if application != APPLICATION_ID and (application or version or objects or path.stat().st_size == 1):
        raise StoreError(f"{path} {ADVICE['SQLITE_NOTADB']}.")
    if version > VERSION:
        raise StoreError(f"{path} comes from a newer Banco (format {version}, this one reads {VERSION}): upgrade.")
    return int(version)


def _is_truncated(db: sqlite3.Connection, path: Path) -> bool:
    """Returns whether the file ends inside a page, whose missing bytes SQLite would read as zeros.

    A full disk can leave such a file too, but then the write-ahead log still has the whole page.
    """
    (page_size,) = db.execute("PRAGMA page_size").fetchone()
    log = path.with_name(f"{path.name}-wal")
    return path.stat().st_size % page_size != 0 and not (log.exists() and log.stat().st_size)
