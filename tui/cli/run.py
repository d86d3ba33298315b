"""`banco run`: turns the flags into a run's plan, then plays or resumes it."""

from typing import Any

import click

from banco.envs.catalog.registry import at_levels, select
from banco.sessions.debugging.forking import require_ready
from banco.sessions.players.config import resolve
from banco.sessions.runs import stored_plan
from banco.sessions.runs.plan import Run, Twins
from banco.sessions.runs.resuming import load_for_resume
from banco.sessions.store.database import Store
from banco.sessions.studies import registry
from banco.tui.cli import options, player_options
from banco.tui.cli.run_output import describe, play_run

# These are the only parameters allowed with --resume. Any other would change the run's items.
_WITH_RESUME = (
    "resume",
    "players",
    "reps",
    "concurrency",
    "max_cost",
    "dry_run",
    "probe",
    "as_json",
    "base_url",
    "db",
    "config",
    "world",
)
_SETTINGS = ("setup", "max_tokens", "effort", "temperature", "price", "retries", "timeout")
"""These describe the players that are named, so with --resume they need --player."""
_EXCLUSIVE = (
    ("seed", "seeds"),
    ("level", "levels"),
    ("muto", "twins"),
    ("muto", "paired"),
    ("muto", "feedbacks"),
    ("twins", "feedbacks"),
    *(("study", other) for other in ("selectors", "seed", "seeds", "level", "levels", "surprises")),
    *(("study", other) for other in ("muto", "twins", "feedbacks", "langs")),
)


@click.command()
@click.argument("selectors", metavar="[SELECTOR]...", nargs=-1)
@click.option(
    "--player",
    "-p",
    "players",
    metavar="PLAYER",
    multiple=True,
    help=f"Who plays: {player_options.PLAYERS} Repeatable.",
)
@options.muto
@options.feedbacks
@options.langs
@options.variant
@options.seeds
@options.levels
@options.surprises
@click.option("--study", metavar="NAME", help="Play exactly the problems that this study assigns.")
@click.option("--twins", is_flag=True, help="Play both twins, base and muto.")
@click.option(
    "--paired", is_flag=True, help="Play both twins, or each --feedback, and share the turns up to the first ko."
)
@click.option(
    "--reps",
    type=click.IntRange(1, 100_000),
    metavar="N",
    default=1,
    help="How many times to play each task. Default: 1.",
)
@click.option(
    "--concurrency",
    type=click.IntRange(1, 1_000),
    metavar="N",
    help="How many sessions to play at once on each provider. Default: 4.",
)
@click.option("--max-cost", type=float, metavar="USD", help="Make no more requests once the run has spent this.")
@click.option("--name", metavar="NAME", help="The run's name. Default: its date and time.")
@click.option("--resume", metavar="NAME", help="Finish this run. Give --player or --reps to extend it.")
@click.option("--dry-run", is_flag=True, help="Say what would be played, and play nothing.")
@click.option(
    "--probe", is_flag=True, help="A dry run that also tries each model or agent with one small real request."
)
@options.as_json
@player_options.settings
@options.common
def run(
    resume: str | None,
    concurrency: int | None,
    max_cost: float | None,
    dry_run: bool,
    probe: bool,
    as_json: bool,
    **plan: Any,
) -> None:
    """Play tasks with no screen, and store every session.

    A SELECTOR is a task or an environment, as `banco tasks` lists them. The default is the 24 standard tasks.
    """
    _check_flags(resume is not None)
    if resume is None:
        planned = _plan_from_flags(**plan).limited(concurrency, max_cost)
        if dry_run or probe:
            _dry_run(planned, None, probe, as_json)
            return
        require_ready(planned.players)
    with options.open_store(create=resume is None) as store:
        if resume is None:
            stored_plan.create(store, planned)
        else:
            planned = _resumed(store, resume, max_cost, plan).with_limits(concurrency)
            if dry_run or probe:
                _dry_run(planned, store, probe, as_json)
                return
            require_ready(spec for spec in planned.players if spec.name in planned.joined)
            stored_plan.update(store, planned)
        play_run(planned, store, as_json)


def _resumed(store: Store, name: str, max_cost: float | None, flags: dict[str, Any]) -> Run:
    settings = {name: flags[name] for name in ("base_url", *_SETTINGS)}
    return load_for_resume(
        store,
        name,
        player_options.named(),
        flags["players"],
        flags["reps"] if "reps" in options.on_command_line() else None,
        configure=lambda specs: player_options.configure_all(specs, settings),
        base_url=flags["base_url"],
        max_cost=max_cost,
    )


def _dry_run(run: Run, store: Store | None, probe: bool, as_json: bool) -> None:
    if not (probe and as_json):
        describe(run, store, as_json)
    if probe:
        from banco.tui.cli.probe import probe_players

        probe_players(run.active_players or run.players, run.scenarios[0], as_json)


def _check_flags(resuming: bool) -> None:
    """Refuses flags that contradict each other, or that would change what a resumed run has planned."""
    given = options.on_command_line()
    allowed = (*_WITH_RESUME, *(_SETTINGS if "players" in given else ()))
    if resuming and (extra := [flag for name, flag in given.items() if name not in allowed]):
        kept = "settings, except for a new --player" if given.keys() <= {*_WITH_RESUME, *_SETTINGS} else "items"
        raise click.UsageError(f"--resume keeps the run's {kept}: leave out {', '.join(extra)}, or start a new run.")
    if not resuming and "players" not in given:
        raise click.UsageError("Name who plays with --player, or a run to finish with --resume.")
    options.refuse_together(*_EXCLUSIVE)


def _plan_from_flags(
    selectors: tuple[str, ...],
    players: tuple[str, ...],
    item: options.ItemFlags,
    seeds: range | None,
    levels: range | None,
    surprises: tuple[str, ...],
    langs: tuple[str, ...],
    feedbacks: tuple[str, ...],
    study: str | None,
    twins: bool,
    paired: bool,
    reps: int,
    name: str | None,
    **flags: Any,
) -> Run:
    scenarios, named = at_levels(select(options.selected(selectors), **item), levels), player_options.named()
    if study is not None:
        with options.open_store() as store:
            scenarios = registry.items(store, study)
    specs = player_options.configure_all([resolve(player, named) for player in players], flags)
    twin_mode: Twins = "paired" if paired else "both" if twins else "as selected"
    return Run.of(specs, scenarios, reps, name, twin_mode, surprises, langs=langs, feedbacks=feedbacks, seeds=seeds)
