"""Reports the server's errors on standard error, with no secret link and nothing that a person typed."""

import logging
import time
import traceback

from aiohttp.http import HttpProcessingError

from banco.envs.contract.errors import warn

_REPEAT_SECONDS = 60.0


class ErrorLog:
    """Prints each distinct error at most once a minute, since every visitor may meet the same one."""

    def __init__(self) -> None:
        self._printed: dict[str, float] = {}

    def report(self, message: str) -> None:
        now = time.monotonic()
        self._printed = {text: at for text, at in self._printed.items() if at > now - _REPEAT_SECONDS}
        if message not in self._printed:
            self._printed[message] = now
            warn(message)

    def report_bug(self, error: BaseException) -> None:
        """Prints an exception's type and traceback. Its message is left out, because it may quote the request."""
        frames = "".join(traceback.format_tb(error.__traceback__))
        self.report(f"A request failed with {type(error).__name__}, and the server goes on:\n{frames.rstrip()}")


class _AiohttpErrors(logging.Handler):
    """Takes aiohttp's own records, which quote malformed requests and name the sender's address."""

    def __init__(self) -> None:
        super().__init__()
        self._log = ErrorLog()

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        if error and not isinstance(error, HttpProcessingError):  # A malformed request is its sender's problem.
            self._log.report_bug(error)


def for_aiohttp() -> logging.Logger:
    """Returns a logger for aiohttp. It has no parent, so its records reach no other handler."""
    logger = logging.Logger("banco.serve", logging.ERROR)
    logger.addHandler(_AiohttpErrors())
    return logger
