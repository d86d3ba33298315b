"""`banco play` and `banco replay`: open a task, or stored sessions, in the app."""

from typing import Any

import click

from banco.envs.catalog import registry
from banco.sessions.locations import me
from banco.sessions.players.config import resolve
from banco.sessions.players.spec import PlayerSpec
from banco.tui.cli import options, player_options
from banco.tui.cli.launching import launch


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
