"""Play with no screen, reported line by line. Commands import this only once they need it."""

import asyncio
from collections.abc import Callable
from typing import Any

import click

from banco.sessions.players.config import player_of
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.playing.log import Log
from banco.sessions.playing.session import Session
from banco.sessions.playing.turns import Fault
from banco.sessions.records import to_record
from banco.sessions.runs.observer import Observer
from banco.sessions.runs.plan import require_unattended
from banco.sessions.runs.single import carry_on, play_alone
from banco.sessions.store import Store
from banco.tui.cli import options
from banco.tui.cli.output import complain, emit, row, say
from banco.tui.wording import words


class Printer(Observer):
    def __init__(self, as_json: bool, widths: tuple[int, ...] = ()) -> None:
        self.as_json, self.widths = as_json, widths
        self.failed = False

    def write(self, how: Callable[[Any], None], what: Any) -> None:
        how(what)

    def retrying(self, log: Log, spec: PlayerSpec, fault: Fault, number: int, wait: float) -> None:
        self.write(
            say, f"{log.item.task} {log.id}: {fault} Retry {number} of {spec.retries} in {words.duration(wait)}."
        )

    def ended(self, log: Log) -> None:
        if self.as_json:
            self.write(emit, to_record(log))
            return
        labels = log.verdict.evidence if log.verdict else ()
        facts = " · ".join([words.count(len(log.turns), "turn"), *words.usage(log.usage), *labels])
        cells = [log.id, log.item.task, log.item.env, words.player(log.player.name), words.outcome_of(log), facts]
        self.write(click.echo, row(cells, self.widths))

    def faulted(self, log: Log, fault: Fault) -> None:
        self.failed = True
        self.write(complain, str(fault) if fault.fatal else f"{log.item.task} {log.id}: {fault}")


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
