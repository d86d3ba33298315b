"""`banco run`."""

from typing import Any

import click

from banco.tui.cli import options


@click.command(short_help="Play tasks with no screen, and store every session.")
@click.argument("selectors", metavar="[SELECTOR]...", nargs=-1)
@click.option(
    "--player", "-p", "players", metavar="PLAYER", multiple=True, required=True, help=f"Repeatable. {options.PLAYERS}"
)
@options.variant
@click.option("--reps", type=click.IntRange(1, 100_000), metavar="N", default=1, help="Sessions for each task.")
@click.option("--concurrency", type=click.IntRange(1, 1_000), metavar="N", default=4, help="At once. Default: 4.")
@click.option("--name", metavar="NAME", help="What to file the run under. Default: its date and time.")
@options.as_json
@options.settings
@options.files
def run(
    selectors: tuple[str, ...],
    players: tuple[str, ...],
    muto: bool,
    seed: int,
    reps: int,
    concurrency: int,
    name: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Play tasks with no screen, and store every session.

    A SELECTOR is a task (M8) or an environment (agenda-muto-it). None means the 24 base tasks.
    """
    from banco.envs.catalog import select
    from banco.sessions.players.config import resolve
    from banco.sessions.runs.plan import Run
    from banco.tui.cli.headless import play_run

    scenarios, named = select(selectors, mute=muto, seed=seed), options.named()
    specs = [resolve(player, named) for player in players]
    play_run(Run.of([options.ready(spec, flags) for spec in specs], scenarios, reps, name), concurrency, as_json)
