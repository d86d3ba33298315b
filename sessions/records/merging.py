"""Decides whether an imported session is new, is already stored, or replaces a stored one."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from banco.sessions.core.log import End, Log
from banco.sessions.records.completeness import is_incomplete
from banco.sessions.records.foreign.recognition import is_task
from banco.sessions.records.grading import choices_beyond_env, digest
from banco.sessions.records.restoring import FullRecord
from banco.sessions.records.source_identity import Source
from banco.sessions.records.validation import in_utc
from banco.sessions.store.database import Store
from banco.sessions.store.importing import sources

Merged = Literal["added", "known", "replaced"]


class RecordSummary(NamedTuple):
    """What a record said of itself, before its replay filled in the rest. A worker process can send it cheaply."""

    id: str | int | None
    origin: str
    source: str | None
    started: str | None
    end: End | None
    fingerprint: str | None
    attempts: int

    @classmethod
    def of(cls, record: FullRecord) -> "RecordSummary":
        stated = record.id, record.origin, record.source, record.started, record.end, record.fingerprint
        return cls(*stated, len(record.turns) + len(record.unplayed))


class Merger:
    """Stores each session once.

    A log that was imported before is found by its source. Any other is found by its id, which is derived from the
    record if it has none. Equal sessions take the same series of ids at every import: the id itself, then suffixes.
    """

    def __init__(self, store: Store) -> None:
        self._store, self.renamed, self.read_otherwise = store, 0, 0
        self._ids_used: Counter[str] = Counter()
        """For each series of equal sessions, how many of its ids this file has used."""
        self._ids_used_by_files: Counter[str] = Counter()
        """The same for the ids that belong to one named file each, which the next file need not try again."""
        self._matched: set[str] = set()
        """The ids of the stored sessions that this file's logs have matched."""

    def start_file(self) -> None:
        self._ids_used.clear()
        self._matched.clear()

    def add(self, record: RecordSummary, log: Log) -> Merged:
        """Stores a session unless it is already there, and returns what was done."""
        source = Source.parse(log.source)
        merged = (
            self._by_inspect_session(record, log)
            or (source and self._by_source(source, record, log))
            or self._by_id(source, record, log)
        )
        self._matched.add(log.id)
        return merged

    def _by_inspect_session(self, record: RecordSummary, log: Log) -> Merged | None:
        """Merges a sample of an Inspect log with the session that Banco stored while it was played, in either order.

        They share an id. Banco's own is kept, since it has the settings and the exact ending. Returns None for any
        other session.
        """
        stored = sources.source_and_origin(self._store, log.id)
        if not stored or (stored[1] == "inspect") == (log.provenance.origin == "inspect"):
            return None
        if (old := self._store.load(log.id)).item.task != log.item.task:
            return None
        is_sample = old.imported and old.provenance.origin != "inspect"
        return self._replace(old, log) if is_sample and not _went_on(old, record) else self._keep(old, log)

    def _by_source(self, source: Source, record: RecordSummary, log: Log) -> Merged | None:
        """Merges a log that was imported before, with these flags or others. Returns None for any other."""
        stored = [
            (self._store.load(session_id), source.is_piped or other.is_piped)
            for session_id, text in sources.starting_with(self._store, f"{source.content}:").items()
            if (other := Source.parse(text)) and not source.is_from_another_file(other)
        ]
        for old, _ in stored:
            if _conditions(old) == _conditions(log) and (merged := self._merge_if_same(old, record, log)):
                if not record.source and source.supersedes(Source.parse(old.source)):
                    sources.set_source(self._store, old.id, str(source))
                return merged
        for old, piped in stored:
            if record.source and not piped:  # an export, which may be older than the correction
                self.read_otherwise += 1
                return self._keep(old, log)
            # The same bytes in a pipe may be another player's, or the twin's, unless they fit the new flags better.
            corrects = not piped or (old.player.name == log.player.name and _fits_better(log, old))
            if corrects and old.end and not (record.source or _went_on(old, record)):
                return self._replace(old, log)
        return None

    def _by_id(self, source: Source | None, record: RecordSummary, log: Log) -> Merged:
        """Merges a log with its stored copy, found by id, or stores it under the first free id."""
        # A task's name is the id of every try at it, and an id that came with a source may have been derived.
        by_file = source if source and (not _is_named(record) or record.source or is_task(log.id)) else None
        own_id = log.id
        for ids in self._candidate_ids(record, log, shared=bool(by_file and by_file.names_a_file)):
            for session_id in ids:
                if (source_and_origin := sources.source_and_origin(self._store, session_id)) is None:
                    self.renamed += _is_named(record) and session_id != own_id
                    log.id = session_id
                    self._store.save(log)
                    return "added"
                other = Source.parse(source_and_origin[0])
                same_origin = (
                    source_and_origin[1] == log.provenance.origin
                )  # a file and its graded copy hold the same sessions
                taken = session_id in self._matched and not _is_named(record)
                if taken or (by_file and other and same_origin and by_file.is_from_another_file(other)):
                    may_differ = session_id == own_id or record.id not in (None, "")  # else the id tells its content
                    if may_differ and not _may_be_same(self._store.load(session_id), record, log):
                        continue
                    break
                old = self._store.load(session_id)
                if merged := self._merge_if_same(old, record, log):
                    if source and old.imported and source.supersedes(other):
                        sources.set_source(self._store, old.id, str(source))
                    return merged
        raise AssertionError("the series of ids has no end")

    def _candidate_ids(self, record: RecordSummary, log: Log, shared: bool) -> Iterator[list[str]]:
        """Yields the ids that the first of some equal sessions may have, then those of the second, and so on."""
        if _is_named(record) and sources.source_and_origin(self._store, log.id) is None:
            yield [log.id]  # this is the usual case, and the other ids take time to work out
        content = digest(
            [log.id, _conditions(log), log.provenance.run, log.provenance.repetition, record.started, _moves(log)]
        )
        own_id, details = log.id, digest(list(_details(log)))
        series = content + (details if record.id not in (None, "") else "")
        ids_used = Counter[str]() if _is_named(record) else self._ids_used_by_files if shared else self._ids_used
        while True:
            ids_used[series] += 1
            place = ids_used[series]
            suffixed = [f"{own_id}-{digest(parts)[:8]}" for parts in ([content, place], [content, place, details])]
            yield [own_id, *suffixed] if place == 1 else suffixed

    def _merge_if_same(self, old: Log, record: RecordSummary, log: Log) -> Merged | None:
        """Merges the two if they are one session, keeping the more complete. Returns None if they are not."""
        if not _may_be_same(old, record, log):
            return None
        before, after = _moves(old), _moves(log)
        if after == before[: len(after)]:
            # An earlier version of Banco may have graded the log that this one finds incomplete.
            regraded = is_incomplete(log) and not is_incomplete(old) and len(old.steps) == len(log.steps)
            may_replace = old.imported and not (_went_on(old, record) or record.end == "error")
            return self._replace(old, log) if regraded and may_replace else self._keep(old, log)
        replaceable = old.imported or (old.provenance.run is None and old.provenance.origin in ("play", "fork"))
        if before != after[: len(before)] or not (old.end and replaceable):
            return None
        if is_incomplete(old) and record.fingerprint:  # an export that was graded before the gap was found
            return self._keep(old, log)
        self._replace(old, log)
        return "added"

    def _keep(self, old: Log, log: Log) -> Merged:
        """Keeps the stored session, and adds the imported one's marks to it."""
        log.id = old.id
        self._store.add_marks(old.id, log.marks)
        return "known"

    def _replace(self, old: Log, log: Log) -> Merged:
        """Replaces the stored session. Its id stays, since forks, notes and people refer to it."""
        log.id, log.marks, log.source = old.id, [*old.marks, *log.marks], log.source or old.source
        sources.replace(self._store, log)
        return "replaced"


def _is_named(record: RecordSummary) -> bool:
    """Returns whether the record has an id of its own.

    One from `grade` does not count, since equal records share it.
    """
    return record.id not in (None, "") and record.origin != "graded"


def _may_be_same(old: Log, record: RecordSummary, log: Log) -> bool:
    """Returns whether the two could be one session, judging by everything except their calls."""
    same_cell = (old.provenance.run, old.provenance.repetition) == (log.provenance.run, log.provenance.repetition)
    same_time = record.started is None or not old.started or record.started == in_utc(old.started)
    same = _conditions(old) == _conditions(log) and (same_cell or record.origin == "graded") and same_time
    return same and not _is_another_try(old, log)


def _fits_better(log: Log, old: Log) -> bool:
    """Returns whether the new reading of a log is complete, or closer to Banco's text, where the old was not."""
    return not is_incomplete(log) and (is_incomplete(old) or {*log.other_words} < {*old.other_words})


def _went_on(old: Log, record: RecordSummary) -> bool:
    """Returns whether someone played on here after the import, so that replacing it would lose turns."""
    return len(old.attempts) > record.attempts


def _conditions(log: Log) -> list[Any]:
    """Returns the item, player, set-up and any non-standard prompt, which two copies of a session must share."""
    setup = [log.player.setup.digest] if log.player.setup else []
    brief = [log.brief.system, log.brief.prompt, list(log.brief.tools)] if {*log.other_words} - {"results"} else []
    item = log.item
    address = [item.env, item.task, item.seed, item.level, item.surprise, *choices_beyond_env(item)]
    return [*address, log.player.name, *setup, *brief, *filter(None, [log.task_file])]


def _is_another_try(old: Log, log: Log) -> bool:
    return any(
        before and after and before != after for before, after in zip(_details(old), _details(log), strict=False)
    )


def _details(log: Log) -> Iterator[object]:
    """Yields what distinguishes two tries that made the same calls. A copy may leave any of it out."""
    yield log.player.settings
    for reply in (attempt.reply for attempt in log.attempts):
        yield from (reply.reasoning, reply.usage.tokens, "".join(call.id for call in reply.calls))


def _moves(log: Log) -> list[Any]:
    """Returns the session's calls and final reply. The list only grows as the session goes on."""
    calls = [
        [turn.turn, turn.reply.text, step.call.tool, step.call.args, *([] if step.seen is None else [step.seen])]
        for turn in log.turns
        for step in turn.steps
    ]
    return [*calls, [turn.reply.text for turn in log.turns if not turn.steps]] if log.verdict else calls
