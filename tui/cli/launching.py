"""Starts the app for any command that opens a screen."""

import gc
import sys
from typing import TYPE_CHECKING

from banco.envs.contract.errors import BancoError
from banco.tui.cli import options, player_options

if TYPE_CHECKING:
    from banco.tui.app.banco import Opening


def need_terminal(instead: str) -> None:
    """Raises an error that suggests the command `instead`, unless stdin and stdout are a terminal."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout and sys.stdout.isatty()):
        raise BancoError(f"This screen needs a terminal. In a script or a pipe, use `banco {instead}`.")


def launch(opening: "Opening", instead: str, create: bool = True) -> None:
    """Starts the app, which calls `opening` to show its first screen. `instead` is suggested if there is no terminal.

    A screen that opens stored sessions does not `create` a database at a path that may be mistyped.
    """
    named = player_options.named()
    need_terminal(instead)
    if not create:
        options.open_store().close()
    gc.disable()  # starting makes many objects and hardly any garbage, so collecting would only delay the first frame
    from banco.tui.app.banco import Banco

    def open_first_screen(app: Banco) -> None:
        opening(app)
        app.call_after_refresh(_resume_collecting)

    try:
        Banco(open_first_screen, options.db(), named, remembers=True).launch()
    finally:
        gc.enable()


def _resume_collecting() -> None:
    """Turns the garbage collector on again, and exempts what exists so far, which lasts as long as the app."""
    gc.freeze()
    gc.enable()
