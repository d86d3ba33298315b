"""Play with no screen, reported line by line. Commands import this only once they need it."""

import asyncio
from collections import defaultdict
from typing import Any

import click

from banco.sessions.log import Log
from banco.sessions.players.config import player_of
from banco.sessions.players.contract import Fault
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.record import to_record
from banco.sessions.runs.plan import Run, require_unattended
from banco.sessions.runs.runner import Observer, carry_on, play, play_alone
from banco.sessions.runs.tally import Tally
from banco.sessions.session import Session
from banco.sessions.store import Store
from banco.tui import words
from banco.tui.cli import options
from banco.tui.cli.output import complain, emit, row, say, table
from banco.tui.text import line


class Printer(Observer):
    def __init__(self, as_json: bool, widths: tuple[int, ...] = ()) -> None:
        self.as_json, self.widths = as_json, widths
        self.tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
        self.failed = False

    def retrying(self, log: Log, spec: PlayerSpec, fault: Fault, number: int, wait: float) -> None:
        say(f"{log.task} {log.id}: {fault} Retry {number} of {spec.retries} in {words.duration(wait)}.")

    def ended(self, log: Log) -> None:
        self.tallies[log.player, log.env].add(log)
        if self.as_json:
            emit(to_record(log))
            return
        labels = log.verdict.evidence if log.verdict else ()
        facts = " · ".join([words.count(len(log.turns), "turn"), *words.usage(log.usage), *labels])
        click.echo(
            row([log.id, log.task, log.env, words.player(log.player), words.outcome_of(log), facts], self.widths)
        )

    def faulted(self, log: Log | None, fault: Fault) -> None:
        self.failed = True
        complain(str(fault) if fault.fatal or log is None else f"{log.task} {log.id}: {fault}")


def play_run(run: Run, concurrency: int, as_json: bool) -> None:
    envs = list(dict.fromkeys(scenario.env for scenario in run.scenarios))
    widest_player = max(len(words.player(spec.name)) for spec in run.players)
    printer = Printer(as_json, (0, 0, max(map(len, envs)), widest_player, len("✓ passed"), 0))
    with Store(options.db()) as store:
        run.require_new_name(store)
        say(f"Run {run.name}: {words.count(run.size, 'session')}, stored in {store.path}")
        try:
            asyncio.run(play(run, store, concurrency, printer))
        except KeyboardInterrupt:
            _summarise(run, envs, printer)
            raise
    _summarise(run, envs, printer)
    if printer.failed:
        raise click.exceptions.Exit(1)


def _summarise(run: Run, envs: list[str], printer: Printer) -> None:
    rows = []
    for spec in run.players:
        tallies = {env: printer.tallies[spec.name, env] for env in envs}
        if len(envs) > 1:
            tallies["all"] = sum(tallies.values(), Tally())
        for env, tally in tallies.items():
            planned = run.reps * sum(env in (scenario.env, "all") for scenario in run.scenarios)
            rows.append((words.player(spec.name), line(env), _score(tally, planned)))
    click.echo(err=printer.as_json)
    table(rows, err=printer.as_json)


def _score(tally: Tally, planned: int) -> str:
    left_out = {"with no grade": tally.ungraded, "not played": planned - tally.graded - tally.ungraded}
    notes = [f"{number:,} {what}" for what, number in left_out.items() if number]
    return " · ".join([f"passed {tally.passed:,} of {tally.graded:,}", *notes, *words.usage(tally.usage)])


def continue_session(session_id: str, spec: PlayerSpec | None, flags: dict[str, Any]) -> None:
    """A session that already has its grade is only printed, so a script can safely ask twice."""
    printer = Printer(as_json=True)
    with Store(options.db()) as store:
        log = store.load(session_id)
        if log.verdict:
            printer.ended(log)
        else:
            asyncio.run(carry_on(log, options.ready(spec or player_of(log), flags), store, printer))
    if printer.failed:
        raise click.exceptions.Exit(1)


def play_session(session: Session, spec: PlayerSpec) -> None:
    """Stores a new session, plays it to its end and prints its record."""
    require_unattended(spec)
    printer = Printer(as_json=True)
    with Store(options.db()) as store:
        session.save = store.save
        store.save(session.log)
        asyncio.run(play_alone(session, spec, printer))
    if printer.failed:
        raise click.exceptions.Exit(1)
