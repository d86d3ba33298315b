"""The copy of an old file that a migration leaves beside it."""

import filecmp
import glob
import os
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

from banco.envs.contract.errors import BancoError, warn
from banco.sessions.store import format_1


def make(database: Path, version: int) -> Path:
    """Of what is committed. A file gets a backup's name only once it is whole, and never that of an earlier one."""
    partial = _discard_partial(database)
    try:
        partial.touch(database.stat().st_mode & 0o777)
        with closing(sqlite3.connect(database)) as reader:
            reader.execute("VACUUM INTO ?", [str(partial)])
        with partial.open("r+b") as written:
            os.fsync(written)
        suffixes = (f"-{number}" if number > 1 else "" for number in count(1))
        names = (Path(f"{database}.format-{version}{suffix}.bak") for suffix in suffixes)
        backup = next(name for name in names if not name.exists() or filecmp.cmp(name, partial, shallow=False))
        return backup if backup.exists() else partial.rename(backup)
    finally:
        _discard_partial(database)


def erase_participant(database: Path, study: str, code: str) -> None:
    """Withdraws them in each backup too. One that cannot be changed is removed."""
    for backup in database.parent.glob(f"{glob.escape(database.name)}.format-*.bak"):
        try:
            with closing(sqlite3.connect(backup, isolation_level=None)) as connection:
                for statement in format_1.WITHDRAWAL:
                    connection.execute(statement, {"study": study, "code": code, "player": f"human:{study}/{code}"})
        except sqlite3.Error as error:
            try:
                backup.unlink(missing_ok=True)
            except OSError:
                raise BancoError(f"{code} cannot be erased from {backup}: delete it, and withdraw again.") from error
            warn(f"{backup} was removed, because {code} could not be erased from it ({error}).")


def _discard_partial(database: Path) -> Path:
    partial = Path(f"{database}-unfinished-backup")
    for file in (partial, Path(f"{partial}-journal")):
        file.unlink(missing_ok=True)
    return partial
