"""Prints a line or a record for each session that a model or a bot plays with no screen."""

from collections.abc import Callable
from typing import Any

import click

from banco.envs.catalog.item import Item
from banco.sessions.core.log import Log
from banco.sessions.core.turns import Fault
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.records.record import to_record
from banco.sessions.runs.observer import Observer
from banco.sessions.runs.progress import condition
from banco.sessions.views import wording
from banco.tui.cli.output import clipped, complain, emit, is_narrow, row, say


class Printer(Observer):
    """Prints each session as it ends, and any retry or fault. `failed` says whether there was a fault."""

    def __init__(self, as_json: bool, one_player: bool = False) -> None:
        self.as_json = as_json
        self.widths: tuple[int, ...] = ()
        self.failed, self._narrow = False, is_narrow()
        # In a narrow terminal, a name that is the same on every row would push the labels off the line.
        self.names_player = not (self._narrow and one_player)

    def write(self, printer: Callable[[Any], None], message: Any) -> None:
        printer(message)

    def condition_of(self, item: Item) -> str:
        """Names an item's environment, language and feedback. A narrow terminal gets only the last two."""
        return wording.twin(item) if self._narrow else condition(item.env, item.lang, item.feedback)

    def retrying(self, log: Log, spec: PlayerSpec, fault: Fault, number: int, wait: float) -> None:
        self.write(
            say, f"{log.item.task} {log.id}: {fault} Retry {number} of {spec.retries} in {wording.duration(wait)}."
        )

    def ended(self, log: Log) -> None:
        if self.as_json:
            self.write(emit, to_record(log))
            return
        labels = log.labels
        surprise = [f"surprise {log.item.surprise}"] if log.item.surprise else []
        spent = wording.count(len(log.turns), "turn"), *wording.usage(log.usage)
        facts = [*labels, *surprise, *spent] if self._narrow else [*surprise, *spent, *labels]  # the end may be cut
        cells = [
            log.id,
            wording.variant(log.item),
            self.condition_of(log.item),
            *([wording.player(log.player.name)] if self.names_player else []),
            wording.outcome_of(log),
            " · ".join(facts),
        ]
        self.write(click.echo, row(clipped(cells, self.widths) if self._narrow else cells, self.widths))

    def faulted(self, log: Log, fault: Fault) -> None:
        self.failed = True
        self.write(complain, str(fault) if fault.fatal else f"{log.item.task} {log.id}: {fault}")
