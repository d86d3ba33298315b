"""Sessions into a database, from records or from another database, and out of it for good."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from io import BufferedReader
from itertools import islice
from pathlib import Path

from banco.envs.errors import BancoError
from banco.sessions.log import Log
from banco.sessions.record import to_record
from banco.sessions.record.reader import lines, parse, validate
from banco.sessions.record.restoring import Stored, restore
from banco.sessions.store import Store
from banco.sessions.store.connection import StoreError, explained

SAMPLES = Path(__file__).with_name("samples.jsonl")
_SQLITE_HEADER = b"SQLite format 3\0"
_BATCH = 200
_BATCH_BYTES = 8 * 2**20
Source = Iterable[tuple[str, int, Callable[[], Stored]]]
"""For each record: where it stands, its size, and how to read it."""


@dataclass
class Imported:
    added: int = 0
    known: int = 0
    refused: int = 0


def import_file(store: Store, stream: BufferedReader, refuse: Callable[[str], None]) -> Imported:
    """Whole sessions are committed a batch at a time, so an import that was killed can simply be run again."""
    is_database = stream.peek(len(_SQLITE_HEADER)).startswith(_SQLITE_HEADER)
    done = Imported()
    for batch in _batches(_database(stream, store) if is_database else _records(stream), done, refuse):
        with store.writing():
            for log in batch:
                added = _add(store, log)
                done.added, done.known = done.added + added, done.known + (not added)
    return done


def load_samples(store: Store) -> int:
    """A few sessions that a small local model really played."""

    def crash(problem: str) -> None:
        raise BancoError(f"The sample sessions are damaged ({problem}): install Banco again.")

    with SAMPLES.open("rb") as stream:
        return import_file(store, stream, crash).added


def delete(store: Store, session_id: str) -> None:
    """Its forks hold their own copy of the turns that they share with it, and stay whole."""
    log = store.load(session_id)
    with store.writing() as connection:
        if not connection.execute("DELETE FROM sessions WHERE id = ? AND owner IS NULL", [log.id]).rowcount:
            raise BancoError(f"Session {log.id} is in play: stop it first.")


def _records(stream: BufferedReader) -> Source:
    return ((f"line {number}", len(data), partial(parse, data, Stored)) for number, data in lines(stream))


def _database(stream: BufferedReader, into: Store) -> Source:
    """Read from a snapshot, so that the other file is never migrated or written, and may be read-only or in use."""
    path = Path(str(stream.name)).resolve()
    if not path.is_file() or path == into.path:
        raise BancoError("To merge a database, name its file, which must not be the one that --db names.")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        with (
            explained(path),
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as original,
            closing(sqlite3.connect(copy)) as snapshot,
        ):
            original.backup(snapshot)
        try:
            with Store(copy) as other:
                for log in other.logs():
                    yield f"session {log.id}", 0, partial(validate, to_record(log), Stored)
        except StoreError as error:
            raise StoreError(str(error).replace(str(copy.resolve()), str(path))) from error


def _batches(source: Source, done: Imported, refuse: Callable[[str], None]) -> Iterator[list[Log]]:
    records = iter(source)
    while True:
        batch, size, seen = [], 0, False
        for place, length, read in islice(records, _BATCH):
            seen, size = True, size + length
            try:
                batch.append(restore(read()))
            except BancoError as error:
                done.refused += 1
                refuse(f"{place}: {error}")
            if size > _BATCH_BYTES:
                break
        if not seen:
            return
        yield batch


def _add(store: Store, log: Log) -> bool:
    """An imported session that had no grade gives way to a copy of it that got further."""
    sql = "SELECT imported AND passed IS NULL AND owner IS NULL, turns FROM sessions WHERE id = ?"
    for replaceable, turns in store.query(sql, [log.id]):
        if not (replaceable and (len(log.turns), log.verdict is not None) > (turns, False)):
            return False
        store.query("DELETE FROM sessions WHERE id = ?", [log.id])
    store.save(log)
    return True
