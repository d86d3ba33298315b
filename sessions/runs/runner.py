"""Plays sessions concurrently on one thread, storing each turn as it is made."""

import asyncio
from dataclasses import dataclass

from banco.sessions.driver import Watcher, play_out
from banco.sessions.log import Log
from banco.sessions.players.config import player_of
from banco.sessions.players.contract import Fault, Player
from banco.sessions.players.roster import Roster
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs.plan import Run, require_unattended
from banco.sessions.session import Session, scenario_of
from banco.sessions.store import Store


class Observer:
    """Is told how play goes. This one ignores everything."""

    def retrying(self, log: Log, spec: PlayerSpec, fault: Fault, number: int, wait: float) -> None:
        pass

    def ended(self, log: Log) -> None:
        """The session is stored, however it ended."""

    def faulted(self, log: Log | None, fault: Fault) -> None:
        """A fault ended a session, or kept one from starting. A fatal one is told once for each player."""


@dataclass
class _Retries(Watcher):
    observer: Observer
    log: Log
    spec: PlayerSpec

    def retrying(self, fault: Fault, number: int, wait: float) -> None:
        self.observer.retrying(self.log, self.spec, fault, number, wait)


async def play(run: Run, store: Store, concurrency: int, observer: Observer) -> None:
    """A fatal fault stops its player and the others go on. Cancelled, it leaves open sessions `interrupted`."""
    cells, stopped = run.cells(), set[str]()

    async def work(roster: Roster) -> None:
        for repetition, scenario, spec in cells:
            await asyncio.sleep(0)  # a bot never waits, and Ctrl-C can land only where something does
            if spec.name in stopped:
                continue
            fields = {"settings": spec.settings, "origin": "run", "run": run.name, "repetition": repetition}
            log = None
            try:
                player = await roster.player(spec, scenario)
                session = Session.start(scenario, spec.name, store.save, **fields)
                log = session.log
                await _play(session, spec, player, observer)
            except Fault as fault:
                if not (fault.fatal and spec.name in stopped):
                    observer.faulted(log, fault)
                if fault.fatal:
                    stopped.add(spec.name)

    async with Roster() as roster:
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(min(concurrency, run.size)):
                    workers.create_task(work(roster))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None  # the first stopped the rest: a full disk, a closed pipe


async def carry_on(log: Log, spec: PlayerSpec, store: Store, observer: Observer) -> None:
    """Plays an ungraded session to its end. No stored turn is requested again."""
    require_unattended(spec)
    scenario = scenario_of(log)
    session = Session(store.claim(log.id), store.save, scenario)
    if spec.name != player_of(log).name:
        session.intervene("switch", spec.name)
    await play_alone(session, spec, observer)


async def play_alone(session: Session, spec: PlayerSpec, observer: Observer) -> None:
    async with Roster() as roster:
        player = await roster.player(spec, session.scenario)
        try:
            await _play(session, spec, player, observer)
        except Fault as fault:
            observer.faulted(session.log, fault)


async def _play(session: Session, spec: PlayerSpec, player: Player, observer: Observer) -> None:
    try:
        await play_out(session, spec, player, _Retries(observer, session.log, spec))
    except (Fault, asyncio.CancelledError):
        observer.ended(session.log)
        raise
    observer.ended(session.log)
