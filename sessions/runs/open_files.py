"""Makes room for many connections, each of which counts against the system's limit on open files."""

import sys
from contextlib import suppress

from banco.envs.contract.errors import warn
from banco.sessions.runs.plan import Run

_OTHER_FILES = 64
"""The files reserved for the database, the terminal and imports."""
_FILES_A_SESSION = 2
"""Connecting may try two addresses at once."""
_FILES_AN_AGENT = 6
"""A command has two pipes, a socket to its supervisor, and a connection for each call that is waiting."""


def concurrency_for(run: Run) -> int:
    """Raises this process's limit to what the run needs, and returns the concurrency that fits within it."""
    # Each model has its own pool of connections, and idle ones stay open.
    models = sum(spec.is_model for spec in run.active_players)
    agents = sum(spec.is_agent for spec in run.active_players)
    if not (models or agents):
        return run.concurrency
    files_each, wanted = models * _FILES_A_SESSION + agents * _FILES_AN_AGENT, min(run.concurrency, run.size)
    if (limit := raise_limit(wanted * files_each)) is None:
        return run.concurrency
    if (allowed := max(1, (limit - _OTHER_FILES) // files_each)) < wanted:
        warn(f"The system allows {limit:,} open files, so the concurrency is {allowed}: raise `ulimit -n` for more.")
        return allowed
    return run.concurrency


def raise_limit(connections: int) -> int | None:
    """Raises this process's limit to fit this many connections. Returns the limit if it is still too low."""
    if sys.platform == "win32":
        return None
    import resource

    needed = _OTHER_FILES + connections
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return None
    raised = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    with suppress(OSError, ValueError):  # macOS has a ceiling that it does not report
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return soft if soft < needed else None
