"""Measures how long a participant thinks about a turn."""

import time
from collections.abc import Callable

IDLE_SECONDS = 300.0


class Stopwatch:
    """Times the current turn. It stops while paused, and does not count a long absence."""

    def __init__(self, seconds: float = 0.0, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._counted = clock, seconds
        self._last_activity: float | None = None
        self._before_page = seconds
        """The time that had been measured when the page now on screen was served."""
        self._waited = 0.0
        """How much of the time measured since then was spent waiting for the network, according to that page."""

    @property
    def running(self) -> bool:
        return self._last_activity is not None

    @property
    def abandoned(self) -> bool:
        """Whether the person has been idle for more than `IDLE_SECONDS`."""
        return self._last_activity is not None and self._clock() - self._last_activity > IDLE_SECONDS

    @property
    def seconds(self) -> float:
        return self._measured - self._waited

    @property
    def _measured(self) -> float:
        if self._last_activity is None or self.abandoned:
            return self._counted
        return self._counted + self._clock() - self._last_activity

    def start(self) -> None:
        """Starts the clock. Call it again on each sign that the person is still there."""
        self._counted, self._last_activity = self._measured, self._clock()

    def start_page(self) -> None:
        """Starts the clock as a page is served. A later `correct` applies only to the time from here on."""
        self.start()
        self._counted = self._before_page = self._counted - self._waited
        self._waited = 0.0

    def correct(self, reported: float | None) -> None:
        """Lowers the time spent on the current page to what the page itself reports. It never raises it.

        Each report replaces the one before, so one that arrives late does no lasting harm.
        """
        if reported is not None and reported > 0:  # nobody answers in no time, and NaN fails this too
            self._waited = max(self._measured - self._before_page - reported, 0.0)

    def discard_page(self) -> None:
        """Stops a running clock, and takes back the time since the last page was served."""
        if self.running:
            self._counted, self._waited, self._last_activity = self._before_page, 0.0, None

    def pause(self) -> None:
        self._counted, self._last_activity = self._measured, None

    def lap(self) -> float:
        """Returns the time so far, and goes back to zero. A clock that was running keeps running."""
        seconds = self.seconds
        self._counted = self._before_page = self._waited = 0.0
        if self.running:
            self._last_activity = self._clock()
        return seconds
