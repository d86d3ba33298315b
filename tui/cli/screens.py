"""The commands that open a screen."""

import sys
from typing import Any

import click

from banco.tui.cli import options


def need_terminal(instead: str) -> None:
    from banco.envs.contract.errors import BancoError

    if not (sys.stdin and sys.stdin.isatty() and sys.stdout and sys.stdout.isatty()):
        raise BancoError(f"This screen needs a terminal. In a script or a pipe, use `banco {instead}`.")


def home() -> None:
    named = options.named()
    need_terminal("--help")
    from banco.tui.apps import launch

    launch.home(options.db(), named)


@click.command(short_help="Play a task yourself, or watch a model or a bot play it.")
@click.argument("task")
@options.variant
@click.option("--player", "-p", metavar="PLAYER", help=f"Default: you. Or human:NAME, {options.PLAYERS}")
@click.option("--blind", is_flag=True, help="Show only what a model would be given.")
@options.settings
@options.files
def play(task: str, muto: bool, seed: int, player: str | None, blind: bool, **flags: Any) -> None:
    """Open the play screen on TASK, an id from `banco tasks`."""
    from banco.envs.catalog import registry
    from banco.sessions.players.config import resolve

    scenario, named = registry.scenario(task, mute=muto, seed=seed), options.named()
    _ = scenario.problem  # an unknown seed is refused here, before the screen opens
    if player is None and options.given(flags):
        raise click.UsageError("Model settings need a model: name one with --player.")
    spec = None if player is None else options.ready(resolve(player, named), flags)
    need_terminal(f"run {scenario.task.id} --player PLAYER")
    from banco.tui.apps import launch

    launch.play(options.db(), named, scenario, spec, blind)


@click.command("open", short_help="Open a stored session: continue it, or watch it if it is live.")
@click.argument("session_id", metavar="ID")
@click.option("--player", "-p", metavar="PLAYER", help="Who goes on. Default: the session's own player.")
@click.option("--json", "as_json", is_flag=True, help="Let a model or a bot go on with no screen; print the record.")
@options.settings
@options.files
def open_session(session_id: str, player: str | None, as_json: bool, **flags: Any) -> None:
    """Open session ID in the play screen. One with no grade goes on from its last turn."""
    from banco.sessions.players.config import player_of, resolve

    named = options.named()
    spec = None if player is None else resolve(player, named)
    if as_json:
        from banco.tui.cli.headless import continue_session

        continue_session(session_id, spec, flags)
        return
    if spec is None and options.given(flags):
        from banco.sessions.store import Store

        with Store(options.db()) as store:
            spec = player_of(store.load(session_id))
    spec = spec and options.ready(spec, flags)
    need_terminal("open ID --json")
    from banco.tui.apps import launch

    launch.open_session(options.db(), named, session_id, spec)


@click.command(short_help="Step through two sessions side by side.")
@click.argument("first", metavar="ID")
@click.argument("second", metavar="[ID]", required=False)
@options.files
def replay(first: str, second: str | None) -> None:
    """Replay two sessions of a task side by side. One alone is set beside its twin."""
    named = options.named()
    need_terminal("show ID")
    from banco.tui.apps import launch

    launch.replay(options.db(), named, [first] if second is None else [first, second])


@click.command(short_help="Go on from a turn of a session, as a new one.")
@click.argument("session_id", metavar="ID")
@click.option("--at", type=click.IntRange(0), metavar="TURN", required=True, help="How many turns to keep.")
@click.option("--player", "-p", metavar="PLAYER", help="Who goes on. Default: the session's own player.")
@click.option("--twin", is_flag=True, help="Replay the kept turns in the other twin, and go on there.")
@click.option("--json", "as_json", is_flag=True, help="Let a model or a bot go on with no screen; print the record.")
@options.settings
@options.files
def fork(session_id: str, at: int, player: str | None, twin: bool, as_json: bool, **flags: Any) -> None:
    """Keep the first TURN turns of session ID and go on from there. The original never changes."""
    from banco.sessions.players.config import player_of, resolve
    from banco.sessions.playing import forks
    from banco.sessions.store import Store

    named = options.named()
    with Store(options.db()) as store:
        parent = store.load(session_id)
    spec = options.ready(player_of(parent) if player is None else resolve(player, named), flags)
    session = forks.fork(parent, at, player=spec.player, twin=twin)
    if as_json:
        from banco.tui.cli.headless import play_session

        play_session(session, spec)
        return
    need_terminal(f"fork ID --at {at} --json")
    from banco.tui.apps import launch

    launch.go_on(options.db(), named, session, spec)
