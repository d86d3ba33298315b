"""Listens on a port until it is stopped. One process serves every visitor."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web

from banco.envs.contract.errors import BancoError
from banco.tui.web import error_log
from banco.tui.web.application import application
from banco.tui.web.site import Site

_IDLE_CONNECTION_SECONDS = 30
_SHUTDOWN_SECONDS = 1
_BACKLOG = 1024


async def serve(site: Site, port: int, ready: Callable[[int], None]) -> None:
    """Serves until it is cancelled, which Ctrl-C does, or gets SIGTERM. `ready` is given the port once it listens.

    Handlers are synchronous, so neither can stop one halfway.
    """
    runner = web.AppRunner(
        application(site),
        access_log=None,  # Every address holds a secret.
        logger=error_log.for_aiohttp(),
        auto_decompress=False,
        keepalive_timeout=_IDLE_CONNECTION_SECONDS,
        shutdown_timeout=_SHUTDOWN_SECONDS,
    )
    stop = asyncio.Event()
    with suppress(NotImplementedError):  # Windows has no SIGTERM to catch.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, site.host, port, backlog=_BACKLOG).start()
        except OSError as error:
            advice = "Choose another --host or --port, or give --port 0 for any free one."
            raise BancoError(f"Cannot listen on {site.host}, port {port}: {error.strerror}. {advice}") from None
        ready(runner.addresses[0][1])
        await stop.wait()
    finally:
        await runner.cleanup()
