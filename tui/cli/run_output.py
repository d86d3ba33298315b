"""Prints a run in the shell: its plan, each session as it ends, and a summary."""

import asyncio
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import click

from banco.envs.contract.errors import BancoError, warnings_to
from banco.sessions.core.log import ID_LENGTH
from banco.sessions.core.turns import Fault
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs import stored_plan
from banco.sessions.runs.cells import unfinished
from banco.sessions.runs.plan import Run
from banco.sessions.runs.progress import Pace, Progress, progress
from banco.sessions.runs.runner import play
from banco.sessions.store.connection import StoreError
from banco.sessions.store.database import Store
from banco.sessions.views import run_status, wording
from banco.sessions.views.safe_text import line
from banco.tui.cli import options
from banco.tui.cli.headless import Printer
from banco.tui.cli.output import complain, emit, say, suggest, table

_REDRAW_SECONDS = 0.25
_PLAIN_SECONDS = 10.0


def describe(run: Run, store: Store | None, as_json: bool) -> None:
    """Prints what a run would play. With the `store` of a run that has begun, that is only what is left."""
    if as_json:
        for repetition, scenario, spec in unfinished(store, run) if store else run.cells():
            item = {"env": scenario.env, "task": scenario.task.id, "seed": scenario.seed, "level": scenario.level}
            setup = {"setup": spec.setup.reference} if spec.setup else {}
            surprise = {"surprise": scenario.surprise} if scenario.surprise else {}
            lang = {"lang": scenario.lang} if scenario.lang != "it" else {}
            feedback = {"feedback": scenario.feedback} if scenario.feedback in ("cause", "code") else {}
            emit({"player": spec.name, **setup, **item, **surprise, **lang, **feedback, "repetition": repetition})
        return
    click.echo("\n".join(run_status.plan(run)))
    table([(f"  {wording.player(spec.name)}", run_status.readiness(spec)) for spec in run.players])
    if store:
        click.echo(run_status.left_to_play(run, progress(store, run.name, stored_plan.as_json(run))))


def play_run(run: Run, store: Store, as_json: bool) -> None:
    """Plays a run, prints its summary, and says how to go on if it stopped early."""
    start = progress(store, run.name)
    done = f", {start.total.done:,} already done" if start.total.stored else ""
    say(f"Run {run.name}: {wording.count(run.size, 'session')}{done}, stored in {store.path}")
    resume = options.command_line("run", "--resume", run.name, *_players_to_name_again(run, start))
    reporter = _Reporter(run, store, Pace(start), as_json)
    try:
        with warnings_to(lambda message: reporter.write(complain, message)):
            asyncio.run(reporter.play())
    except (KeyboardInterrupt, asyncio.CancelledError):
        _summarise(progress(store, run.name), as_json)
        raise BancoError(f"Interrupted. Every stored turn is safe: `{resume}` goes on.") from None
    except StoreError as error:
        raise BancoError(f"{error} Then `{resume}` goes on.") from None
    except OSError as error:
        complain(f"The run has stopped ({error.strerror or error}). Every stored turn is safe: `{resume}` goes on.")
        if isinstance(error, BrokenPipeError):
            raise  # click then keeps Python from flushing into the closed pipe
        raise click.exceptions.Exit(1) from None
    # If no player had work left, the first count still stands, and counting a huge run again would take a while.
    current = progress(store, run.name) if run.active_players else start
    _summarise(current, as_json)
    left = wording.count(current.total.planned - current.total.done, "session")
    if reporter.at_cap:
        say(
            f"Stopped at the cap, {run_status.spending(current)}, with {left} to go: `{resume} --max-cost USD` goes on."
        )
    elif current.total.playing:
        say(f"Another process is still playing this run, with {left} to go.")
    elif reporter.bad_setting:
        say(f"{left} not played. A run keeps the settings that it began with: start a new run with the fix.")
    elif current.total.done < current.total.planned and not _has_work(current, run.active_players):
        say(f"{left} left for the players that were passed over.")
    elif current.total.done < current.total.planned:
        say(f"{left} to go: `{resume}` goes on.")
    elif not as_json:
        _suggest_next_step(current)
    if reporter.failed:
        raise click.exceptions.Exit(1)


def _players_to_name_again(run: Run, start: Progress) -> list[str]:
    """Returns the flags that a resume needs: an agent must be named again, and so must all if one is passed over."""
    passes_over = _has_work(start, (spec for spec in run.players if spec.name in run.idle))
    names = [
        spec.plain_name if spec.is_agent else spec.name
        for spec in run.active_players
        if passes_over or (spec.is_agent and not spec.stored)
    ]
    return [word for name in dict.fromkeys(names) for word in ("--player", name)]


class _Reporter(Printer):
    """Prints a run's sessions as they end, with progress bars in a terminal or a periodic status line in a pipe."""

    def __init__(self, run: Run, store: Store, pace: Pace, as_json: bool) -> None:
        super().__init__(as_json, one_player=len(run.players) == 1)
        widest_env = max(len(self.condition_of(scenario.item)) for scenario in run.scenarios)
        widest_player = [max(len(wording.player(spec.name)) for spec in run.players)] if self.names_player else []
        last_seed = run.seeds[-1] if run.seeds else 0
        widest_task = max(
            len(wording.variant(replace(scenario.item, seed=scenario.seed or last_seed))) for scenario in run.scenarios
        )
        self.widths = ID_LENGTH, widest_task, widest_env, *widest_player, len("✓ passed"), 0
        self._run, self._store, self._pace = run, store, pace
        self._stopped = set(run.idle)
        self._bars = None
        self.at_cap = self.bad_setting = False
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            from banco.tui.cli.run_progress import ProgressBars

            self._bars = ProgressBars()

    def write(self, printer: Callable[[Any], None], message: Any) -> None:
        (self._bars.write if self._bars else super().write)(printer, message)

    def stopped(self, spec: PlayerSpec, fault: Fault) -> None:
        self.failed = True
        self.bad_setting |= fault.cause == "setting"
        self._stopped.add(spec.name)
        self.write(complain, str(fault) if spec.name in str(fault) else f"{spec.name} stops. {fault}")

    def capped(self) -> None:
        self.at_cap = True

    async def play(self) -> None:
        playing = asyncio.create_task(play(self._run, self._store, self))
        with suppress(
            NotImplementedError, RuntimeError
        ):  # Windows has no such handler, nor has any thread but the main
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, playing.cancel)
        try:
            wait = 0.0 if self._bars else _PLAIN_SECONDS
            while not (await asyncio.wait([playing], timeout=wait))[0]:
                began = time.perf_counter()
                self._show()
                # Counting a huge run takes a while, and must not slow the run itself.
                wait = max(_REDRAW_SECONDS if self._bars else _PLAIN_SECONDS, 20 * (time.perf_counter() - began))
        finally:
            playing.cancel()
            try:
                await playing
            finally:
                if self._bars:
                    self._bars.close()

    def _show(self) -> None:
        current = progress(self._store, self._run.name)
        status = run_status.status(current, self._pace.seconds_left(current, self._stopped))
        if self._bars:
            self._bars.draw(current, status, self._stopped)
        else:
            say(status)


def _has_work(current: Progress, players: Iterable[PlayerSpec]) -> bool:
    return any(current.players[spec.name].done < current.players[spec.name].planned for spec in players)


def _summarise(current: Progress, as_json: bool) -> None:
    rows = []
    for player, total in current.players.items():
        tallies = {**current.tallies[player], **({"all": total} if len(current.tallies[player]) > 1 else {})}
        rows += [(wording.player(player), line(env), run_status.score(tally)) for env, tally in tallies.items()]
    click.echo(err=as_json)
    table(rows, err=as_json)
    if hint := run_status.template_hint(current):
        say(hint)


def _suggest_next_step(current: Progress) -> None:
    if len(current.players) == 2:
        suggest("see which is better", "compare", *(f"{player}@{current.name}" for player in current.players))
    elif current.total.passed < current.total.done:
        suggest("see what went wrong", "mistakes", "--run", current.name)
    else:
        suggest("see the figures", "report", "--run", current.name)
