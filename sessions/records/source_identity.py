"""Identifies the outside log that a session was imported from, whatever flags the import was given."""

import stat
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import Any

from banco.sessions.core.log import Log
from banco.sessions.records.foreign.requests import RANDOM_ID
from banco.sessions.records.grading import digest

_PIPE = "pipe"
_ANYWHERE = "any"


@dataclass(frozen=True, slots=True)
class Source:
    """The parts of `Log.source`. They are digests, so an export tells nothing about the files of this machine."""

    content: str
    """A hash of the log's JSON, and of how many equal logs came before it in its file."""
    path: str
    stamp: str
    """A hash of the file's inode and modification time, which stay the same when it is moved or renamed."""

    @classmethod
    def parse(cls, text: str | None) -> "Source | None":
        parts = (text or "").split(":")
        return cls(*parts) if len(parts) == 3 and all(parts) else None

    def __str__(self) -> str:
        return f"{self.content}:{self.path}:{self.stamp}"

    @property
    def is_piped(self) -> bool:
        return self.path == _PIPE

    @property
    def names_a_file(self) -> bool:
        return self.path not in (_PIPE, _ANYWHERE)

    def supersedes(self, stored: "Source | None") -> bool:
        """Returns whether this should replace the stored source: there is none, or its file has changed or moved."""
        return stored is None or not (self == stored or self.is_piped or self.is_from_another_file(stored))

    def is_from_another_file(self, other: "Source") -> bool:
        """Returns whether the two surely come from different files. Piped input may come from any."""
        return not (self.is_piped or other.is_piped or self.path == other.path or self.stamp == other.stamp)


def content_of(value: Any) -> str:
    """Returns a hash of a log's JSON."""
    if isinstance(value, dict):  # adding either is a correction, like a flag
        value = {k: v for k, v in value.items() if k != "max_turns" and (k, v) != ("end", "finished")}
    return digest(value)


class Sources:
    """Gives a source to each log of one file."""

    def __init__(self, stream: BufferedReader) -> None:
        self._file, self._equal = (_PIPE, _PIPE), Counter[str]()
        with suppress(OSError, AttributeError, TypeError):  # standard input has no path
            path = Path(stream.name).resolve()
            if stat.S_ISREG((status := path.stat()).st_mode):
                self._file = digest(str(path)), digest([status.st_ino, status.st_mtime_ns])

    def of(self, content: str, log: Log) -> Source:
        """Returns a log's source. `content` is what `content_of` gave for it.

        A log with a random id is the same session in any file, so its file is not recorded.
        """
        self._equal[content] += 1
        ids = (log.id, *(call.id for attempt in log.attempts for call in attempt.reply.calls))
        is_unique = any(RANDOM_ID.search(identifier[:100]) for identifier in ids)
        return Source(digest([content, self._equal[content]]), *((_ANYWHERE, _ANYWHERE) if is_unique else self._file))
