"""Shares a long job on sessions among worker processes, and returns the results in order."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from banco.envs.contract.errors import BancoError, warn, warnings_to
from banco.sessions.core.log import Log
from banco.sessions.records import world_files

SESSIONS_FOR_A_PROCESS = 500
"""A process takes about as long to start as this many sessions take to replay."""
MOST_PROCESSES = 8
Batch = TypeVar("Batch")
Result = TypeVar("Result")


def cores() -> int:
    """Returns how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def processes_for(sessions: int) -> int:
    """Returns how many processes are worth starting for this many sessions."""
    return min(cores(), MOST_PROCESSES, sessions // SESSIONS_FOR_A_PROCESS)


def drop_refusals(log: Log) -> None:
    """Makes a replayed session cheap to send. A step's refusal is never stored, and holds all of its world's texts."""
    for attempt in log.attempts:
        attempt.steps = [replace(step, refusal=None) if step.refusal else step for step in attempt.steps]


def in_order(
    work: Callable[[Batch], Result], batches: Iterable[Batch], processes: int
) -> Generator[Result, None, None]:
    """Yields `work(batch)` for each batch, as `map` does. With fewer than two `processes`, it starts none.

    `work` is pickled once, and must be safe to repeat. Only a few batches wait at any time, so memory does not grow
    with the job. Use the result within `contextlib.closing`, so that an error in the caller ends the processes too.
    """
    batches = iter(batches)
    if processes < 2:
        yield from map(work, batches)
    elif (first := next(batches, None)) is not None:
        yield from _in_processes(work, chain([first], batches), processes)


def _in_processes(work: Callable[[Batch], Result], batches: Iterable[Batch], count: int) -> Iterator[Result]:
    import multiprocessing  # a small job does not wait for these to load
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    def result_of(batch: Batch, future: Future[tuple[Result, list[str]]]) -> Result:
        if isinstance(error := future.exception(), BrokenProcessPool):
            raise error
        if error:  # it is raised again here with its own traceback, by which a bug in a user's world is explained
            return work(batch)
        result, warnings = future.result()
        for message in warnings:
            warn(message)
        return result

    # Every system can spawn, and a forked process must not use its parent's SQLite connection.
    arguments = pickle.dumps(work), world_files.LOADED, gc.get_threshold()[0]
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker, arguments)
    waiting: deque[tuple[Batch, Future[tuple[Result, list[str]]]]] = deque()
    try:
        for batch in batches:
            with _holding_ctrl_c():
                waiting.append((batch, pool.submit(_work_on, batch)))
            while waiting and (len(waiting) > 2 * count or waiting[0][1].done()):
                yield result_of(*waiting.popleft())
        while waiting:
            yield result_of(*waiting.popleft())
    except BrokenProcessPool:
        raise BancoError("A worker process has stopped, perhaps for lack of memory: run this again.") from None
    finally:
        with _holding_ctrl_c():  # if a second Ctrl-C cut this short, Python would wait for the workers for ever
            pool.shutdown(cancel_futures=True)


@contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """Delays Ctrl-C. A worker that starts meanwhile inherits this, and so prints no traceback while it loads."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


_job: tuple[bytes, Sequence[Path]]
"""In a worker, the pickled function that it runs, and the files of the worlds that its parent had loaded."""


def _start_worker(work: bytes, worlds: Sequence[Path], gc_threshold: int) -> None:
    global _job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent gets Ctrl-C too, and stops in good order
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(gc_threshold)
    _job = work, worlds


def _end_with_parent() -> None:
    """Ends this process if its parent is killed, since it would wait for the next batch for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


@cache
def _loaded_work() -> Any:
    """Loads the worlds and the function at the first batch, where a failure is handled like any other."""
    work, worlds = _job
    with warnings_to(lambda message: None):  # the parent has given these already
        world_files.load(*worlds)
        return pickle.loads(work)


def _work_on(batch: Any) -> tuple[Any, list[str]]:
    warnings: list[str] = []
    with warnings_to(warnings.append):
        return _loaded_work()(batch), warnings
