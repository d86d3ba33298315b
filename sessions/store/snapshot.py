"""Another database, read from a copy: it is never migrated or written, and may be read-only or in use."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from banco.sessions.store import Store
from banco.sessions.store.connection import DiskError, Patient, StoreError, explained
from banco.sessions.store.owners import read_only


@contextmanager
def snapshot(path: Path) -> Iterator[Store]:
    with (
        tempfile.TemporaryDirectory() as folder,
        explained(path),
        closing(sqlite3.connect(read_only(path), uri=True, factory=Patient)) as original,
    ):
        original.execute("BEGIN")  # `backup` would wait for a lock for ever
        original.execute("SELECT count(*) FROM sqlite_master")
        copy = Path(folder, path.name)
        try:
            with explained(copy), closing(original), closing(sqlite3.connect(copy)) as target:
                original.backup(target)
            with Store(copy, backup=False) as other:
                yield other
        except DiskError as error:
            fix = "free some space there, or set TMPDIR to another folder"
            raise StoreError(f"{Path(folder).parent} cannot take a working copy of {path}: {fix}.") from error
        except StoreError as error:
            told = str(error).replace(str(copy.resolve()), str(copy))
            raise StoreError(told.replace(str(copy), str(path))) from error
