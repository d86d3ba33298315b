"""`banco mcp`: serves a task, or the session of a handle, to an MCP client."""

import asyncio
import os
import signal
from collections.abc import Callable, Coroutine

import click

from banco.envs.catalog.registry import scenario
from banco.envs.contract.errors import UsageError
from banco.sessions import locations
from banco.sessions.agents.client import HANDLE_VARIABLE, Client
from banco.tui.cli import extras, options
from banco.tui.cli.call import handle_option

_NOTHING_TO_SERVE = (
    f"Name a task, or give a session's handle. {HANDLE_VARIABLE} is not set here, and MCP clients often drop the "
    "environment: pass it in the server's `env`, or as --session HANDLE."
)


@click.command()
@click.argument("task", required=False)
@options.item
@click.option(
    "--player", "-p", metavar="NAME", help="Store the session under the player mcp:NAME. Default: the client's name."
)
@handle_option
@options.common
def mcp(task: str | None, item: options.ItemFlags, player: str | None, handle: str | None) -> None:
    """Serve one session of TASK on stdin and stdout, and store it as it goes. An MCP client starts this command.

    With no TASK, serve the session of a cmd: or attach: player, which its handle names.
    """
    if task is None:
        _serve_handle(handle)
        return
    if handle is not None:
        raise click.UsageError("Choose either a task or --session.")
    extras.require("mcp", "mcp", "psutil")
    chosen = scenario(task, **item)
    from banco.sessions.hosts.mcp_task import serve

    _run_until_stopped(lambda: serve(chosen, player, locations.database(options.db())))


def _serve_handle(handle: str | None) -> None:
    for name, flag in options.on_command_line().items():
        if name not in ("handle", "db", "config", "world"):
            raise click.UsageError(f"{flag} needs a task. With none, the session of the handle is served as it is.")
    if handle is None and not os.environ.get(HANDLE_VARIABLE, "").strip():
        raise UsageError(_NOTHING_TO_SERVE)
    extras.require("mcp", "mcp")
    client = Client(handle)
    brief = client.brief()  # before the slow import, so that a dead handle is told at once
    from banco.sessions.hosts.mcp_attached import AttachedServer

    _run_until_stopped(AttachedServer(client, brief).serve)


def _run_until_stopped(serve: Callable[[], Coroutine[None, None, None]]) -> None:
    async def serve_until_stopped() -> None:
        serving, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert serving
        for stop in (signal.SIGINT, signal.SIGTERM):  # some clients disconnect with the second
            signal.signal(stop, lambda *_: loop.call_soon_threadsafe(serving.cancel))
        await serve()

    try:
        asyncio.run(serve_until_stopped())
    except asyncio.CancelledError:
        raise click.exceptions.Exit(1) from None
