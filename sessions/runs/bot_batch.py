"""Stores bots' sessions many at a time. A kill loses the last few, and a resume plays those again for free."""

import time

from banco.sessions.core.log import Log
from banco.sessions.runs.observer import Observer
from banco.sessions.store.database import Store

_SECONDS = 0.05
"""How long a batch fills. Storing it takes about as long again, during which no other process can write."""


class BotBatch:
    """Holds finished sessions until they are stored in one commit, and only then tells the observer of them."""

    def __init__(self, store: Store, observer: Observer) -> None:
        self._store, self._observer = store, observer
        self._logs: list[Log] = []
        self._due = 0.0

    def add(self, log: Log) -> None:
        self._logs.append(log)
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        logs, self._logs = self._logs, []
        if logs:
            for log in self._store.save_replayable(logs):
                self._observer.ended(log)
            self._due = time.monotonic() + _SECONDS
