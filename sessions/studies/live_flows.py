"""Holds the flows of the participants whom one server is serving."""

import time
from collections import OrderedDict
from collections.abc import Callable

from banco.sessions.store.database import Store
from banco.sessions.studies.design import MAX_PARTICIPANTS
from banco.sessions.studies.flow import Flow

KEPT_SECONDS = 3_600.0
"""How long a flow stays in memory after its participant's last request."""


class LiveFlows:
    """Gives each participant one flow, however many tabs they have, and lets go of those that are no longer used.

    A participant whose flow was dropped goes on as after a restart, and loses only an unfinished practice exercise.
    """

    def __init__(
        self, store: Store, limit: int = MAX_PARTICIPANTS, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._store, self._limit, self._clock = store, limit, clock
        self._flows: OrderedDict[tuple[str, str], tuple[Flow, float]] = OrderedDict()
        """Each flow with the time of its last use, by study and code. The least recently used comes first."""

    def __len__(self) -> int:
        return len(self._flows)

    def get(self, study: str, code: str) -> Flow:
        """Returns the flow of the participant with exactly this code. Raises if the database cannot be read."""
        key, now = (study, code), self._clock()
        flow = self._flows.pop(key)[0] if key in self._flows else Flow(self._store, study, code, "browser", self._clock)
        self._flows[key] = flow, now
        # Closing a flow is a commit, so one request closes at most one.
        oldest, last_used = next(iter(self._flows.values()))
        if len(self._flows) > self._limit or now - last_used > KEPT_SECONDS:
            self._flows.popitem(last=False)
            oldest.close()
        return flow

    def close(self) -> None:
        """Closes every flow. Call it before closing the store."""
        while self._flows:
            self._flows.popitem()[1][0].close()
