"""Imports sessions into a database, from records or from another database."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from functools import partial
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path

from banco.envs.contract.errors import BancoError, warn
from banco.sessions.core.log import Log
from banco.sessions.records import workers
from banco.sessions.records.databases import merging_from
from banco.sessions.records.formats import Flags, RecordReader, takes_flags
from banco.sessions.records.json_files import FileValue
from banco.sessions.records.merging import Merger, RecordSummary
from banco.sessions.records.source_identity import Sources, content_of
from banco.sessions.records.splitting import sessions_in_file
from banco.sessions.store.connection import Damaged, Withdrawn, savepoint
from banco.sessions.store.database import Store

SAMPLES = Path(__file__).with_name("samples.jsonl")
_SQLITE_HEADER = b"SQLite format 3\0"
_BATCH = 200
_BATCH_BYTES = 2 * 2**20
_BATCHES_BEFORE_WORKERS = 5
_MOST_WORKERS = 4
"""One process reads the file and stores every session, and it could not keep up with more."""


@dataclass
class Imported:
    """How many sessions were new, already stored, refused, or replaced a stored one."""

    added: int = 0
    known: int = 0
    refused: int = 0
    replaced: int = 0

    def add_known(self) -> None:
        self.known += 1


@dataclass
class _ReplayedBatch:
    """Some sessions of a file that are ready to store, and what there is to say about them."""

    reader: RecordReader
    """It holds the warnings that are summed up at the end."""
    sessions: list[tuple[RecordSummary, Log, str | None]] = field(default_factory=list)
    """Each comes with the hash of its outside log, if it has to be given a source."""
    messages: list[str] = field(default_factory=list)
    refused: int = 0


def import_files(
    store: Store,
    files: Iterable[tuple[str, BufferedReader]],
    tell: Callable[[str], None],
    intake: RecordReader | None = None,
) -> Imported:
    """Imports each file as if by a separate command. Each comes with the prefix for messages about it.

    Whole sessions are committed a batch at a time, so an import that was killed can simply be run again.
    """
    counts, intake, merger = Imported(), intake or RecordReader(), Merger(store)
    for name, stream in files:
        is_database = stream.peek(len(_SQLITE_HEADER)).startswith(_SQLITE_HEADER)
        merger.start_file()
        opened = merging_from(stream, store, counts.add_known) if is_database else nullcontext(sessions_in_file(stream))
        with opened as source:
            named = ((name + place, size, value) for place, size, value in source)
            sources = Sources(stream)
            with closing(_replayed(named, intake.flags)) as batches:
                for batch in batches:
                    intake.take_warnings(batch.reader)
                    counts.refused += batch.refused
                    for message in batch.messages:
                        tell(message)
                    _store_batch(store, merger, sources, batch, counts, tell)
    intake.sum_up()
    if merger.renamed:
        warn(f"Another session had the id of {merger.renamed:,} of these, so a suffix was added to it.")
    if count := merger.read_otherwise:
        warn(f"{count:,} of these came from a log that is stored here under other flags. The stored ones were kept.")
    return counts


def load_samples(store: Store) -> int:
    """Imports the sample sessions, which a small local model really played, and returns how many were added."""

    def fail(problem: str) -> None:
        raise BancoError(f"The sample sessions are damaged ({problem}): install Banco again.")

    with SAMPLES.open("rb") as stream:
        return import_files(store, [("", stream)], fail).added


def _store_batch(
    store: Store, merger: Merger, sources: Sources, batch: _ReplayedBatch, counts: Imported, tell: Callable[[str], None]
) -> None:
    """Stores a batch in one commit, and counts what became of each session."""
    with store.writing() as connection:
        for record, log, content in batch.sessions:
            if content:
                log.source = str(sources.of(content, log))
            try:
                with savepoint(connection):
                    merged = merger.add(record, log)
                setattr(counts, merged, getattr(counts, merged) + 1)
            except (Withdrawn, Damaged) as error:  # the damaged one is its copy in this database
                counts.refused += 1
                tell(f"session {log.id}: {error}")


def _replayed(source: Iterable[FileValue], flags: Flags) -> Generator[_ReplayedBatch, None, None]:
    """Yields the batches of a file, replayed. It reads ahead to see if workers pay, as a pipe tells no size."""
    batches = _batches(source)
    first = list(islice(batches, _BATCHES_BEFORE_WORKERS + 1))
    processes = min(workers.cores(), _MOST_WORKERS) if len(first) > _BATCHES_BEFORE_WORKERS else 1
    batches = chain(iter(first), batches)
    del first  # or these would stay in memory to the end
    yield from workers.in_order(partial(_replay, flags), batches, processes)


def _batches(source: Iterable[FileValue]) -> Iterator[list[FileValue]]:
    """Yields the values in batches of limited count and size."""
    batch, size = [], 0
    for value in source:
        batch.append(value)
        size += value[1]
        if len(batch) == _BATCH or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _replay(flags: Flags, batch: Iterable[FileValue]) -> _ReplayedBatch:
    """Replays some sessions without touching the database, so that a worker process can do it."""
    done = _ReplayedBatch(RecordReader(flags))
    for place, _, value in batch:
        problems: list[str] = []
        try:
            record, log = done.reader.restore(value, problems.append)
        except BancoError as error:
            done.refused += 1
            problems.append(str(error))
        else:
            needs_source = log.source is None and (takes_flags(value) or record.origin == "graded")
            workers.drop_refusals(log)
            done.sessions.append((RecordSummary.of(record), log, content_of(value) if needs_source else None))
        done.messages += [f"{place}: {problem}" for problem in problems]
    return done
