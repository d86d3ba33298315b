"""`banco play` and `banco replay`, and the function with which any command starts the app."""

import gc
import sys
from typing import TYPE_CHECKING, Any

import click

from banco.envs.catalog import registry
from banco.envs.contract.errors import BancoError
from banco.sessions.locations import me
from banco.sessions.players.config import resolve
from banco.sessions.players.spec import PlayerSpec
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


@click.command()
@click.argument("task")
@options.item
@click.option("--player", "-p", metavar="PLAYER", help=f"Who plays, if not you: human:NAME, {player_options.PLAYERS}")
@click.option("--blind", is_flag=True, help="Show only what a model would be given.")
@player_options.settings
@options.common
def play(task: str, item: options.ItemFlags, player: str | None, blind: bool, **flags: Any) -> None:
    """Open the play screen on TASK, an id from `banco tasks`."""
    scenario, named = registry.scenario(task, **item), player_options.named()
    _ = scenario.problem  # an unknown seed is refused here, before the screen opens
    if player is None and player_options.model_flags(flags):
        raise click.UsageError("Model settings need a model: name one with --player.")
    spec = player_options.ready(PlayerSpec.parse(me()) if player is None else resolve(player, named), flags)
    if spec.setup:
        spec.setup.require_tools([scenario.world])
        spec.setup.require_language(scenario.edition)
    launch(lambda app: app.play(scenario, spec, blind), instead=f"run {scenario.task.id} --player PLAYER")


@click.command()
@click.argument("first", metavar="ID")
@click.argument("second", metavar="[ID]", required=False)
@options.common
def replay(first: str, second: str | None) -> None:
    """Replay two sessions of a task side by side. If you give one ID, it is shown beside its twin."""
    ids = [first] if second is None else [first, second]
    launch(lambda app: app.replay(*map(app.store.load, ids)), instead="show ID", create=False)
