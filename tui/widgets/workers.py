"""Stopping a worker whose end a screen waits for."""

import asyncio

from textual.worker import Worker


def cancel(worker: Worker[None]) -> None:
    """Waits one pass of the loop: a worker cancelled before its first step stays RUNNING, and runs no `finally`."""
    asyncio.get_running_loop().call_soon(worker.cancel)
