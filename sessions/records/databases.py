"""Reads another Banco database for an import. Its sessions become records, and its studies and runs are merged."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import Any

from banco.envs.contract.errors import BancoError, warn
from banco.sessions.records.json_files import FileValue
from banco.sessions.records.record import to_record
from banco.sessions.store import studies
from banco.sessions.store.connection import Damaged, StoreError
from banco.sessions.store.database import Store
from banco.sessions.store.importing import sources
from banco.sessions.store.importing.merging import DatabaseMerge
from banco.sessions.store.importing.snapshot import snapshot


@contextmanager
def merging_from(stream: BufferedReader, into: Store, on_known: Callable[[], None]) -> Iterator[Iterator[FileValue]]:
    """Yields the sessions of the database in `stream`. The caller stores them all before it leaves the block.

    `on_known` is called in place of each one that is already stored unchanged, and so need not be played again.
    """
    path = Path(str(stream.name)).resolve()
    if not path.is_file() or path == into.path:
        raise BancoError("To merge a database, name its file, which must not be the one that --db names.")
    with snapshot(path) as other:
        joining, earlier_studies = DatabaseMerge(into, other), studies.names(into)
        joining.begin()
        try:
            yield _sessions(other, joining, into, on_known)
        except BaseException:
            with suppress(StoreError):
                joining.abandon()
            raise
        joining.finish()
    if new_studies := [name for name in studies.names(into) if name not in earlier_studies]:
        warn(f"Studies that came along: {', '.join(new_studies)}.")
    into.erase()  # removes the data of participants who had withdrawn in the other database


def _sessions(other: Store, joining: DatabaseMerge, into: Store, on_known: Callable[[], None]) -> Iterator[FileValue]:
    for session_id in other.ids():
        try:
            log = joining.renamed(other.load(session_id))
        except Damaged:
            yield f"session {session_id}", 0, BancoError(f"It holds a damaged value: mend it in {other.path}.")
            continue
        record = to_record(log)
        # An imported session may be matched by its source or its content, so its id alone does not settle it.
        if not log.imported and record == _stored_record(into, session_id):
            on_known()
        else:
            yield f"session {session_id}", 0, record


def _stored_record(store: Store, session_id: str) -> dict[str, Any] | None:
    """Returns the record of the session with exactly this id, or None if there is none or it is damaged."""
    with suppress(Damaged):
        if sources.source_and_origin(store, session_id):
            return to_record(store.load(session_id))
    return None
