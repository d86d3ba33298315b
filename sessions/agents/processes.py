"""Follows a running command on any system, and collects a bounded amount of its output."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any

MAX_STDOUT = 2**20
_KEPT_STDERR = 2**15
CHUNK = 2**16
SECONDS_TO_STOP = 5


class Process(ABC):
    """A running command. `changed` is called when it has ended, or has printed too much."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        """All of stdout until it overflows, and the end of stderr."""
        self.stderr_size = 0
        """How many bytes the command has written to stderr in all."""
        self.ending: dict[str, Any] | None = None
        """Its `status`, or the `error` that kept it from starting, once it has ended. Empty if neither is known."""
        self._changed, self._ended = changed, asyncio.Event()
        self._loop = asyncio.get_running_loop()

    @property
    def overflowed(self) -> bool:
        return len(self.stdout) > MAX_STDOUT

    async def wait(self, seconds: float) -> None:
        """Waits until the command has ended, but no longer than `seconds`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._ended.wait()

    async def stop(self) -> None:
        """Ends the command and all its descendants."""
        if self.ending is None:
            self._ask_to_stop()
            try:
                await self.wait(SECONDS_TO_STOP)
            finally:
                self._end({})

    @abstractmethod
    def _ask_to_stop(self) -> None:
        """Begins to end the command and its descendants."""

    @abstractmethod
    def _release(self) -> None:
        """Closes what was opened for the command."""

    def _keep_stdout(self, chunk: bytes) -> None:
        if not self.overflowed:
            self.stdout += chunk
            if self.overflowed:
                self._changed()

    def _keep_stderr(self, chunk: bytes) -> None:
        self.stderr_size += len(chunk)
        self.stderr += chunk
        del self.stderr[:-_KEPT_STDERR]

    def _end(self, ending: dict[str, Any]) -> None:
        if self.ending is None:
            self._release()
            self.ending = ending
            self._ended.set()
            self._changed()
