"""Plays what is left of a run, concurrently on one thread. Each turn is stored as it is made, except a bot's."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from banco.envs.contract.results import Feedback
from banco.sessions.core.fault_rules import Streak
from banco.sessions.core.session import Session
from banco.sessions.core.turns import Fault
from banco.sessions.players.bots import Bot
from banco.sessions.players.driver import play_out
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers.agent_pool import AgentPool
from banco.sessions.runs import cells, open_files
from banco.sessions.runs.bot_batch import BotBatch
from banco.sessions.runs.limits import Budget, Throttle
from banco.sessions.runs.observer import Observer, Retries
from banco.sessions.runs.plan import Cell, Run
from banco.sessions.store.database import Store

_SECONDS_BETWEEN_PAUSES = 0.002
"""How long bots may play before other tasks get a turn. A pause after each session would slow them."""


async def play(run: Run, store: Store, observer: Observer) -> None:
    """Starts or resumes a run. If it is cancelled, the sessions in play are left `interrupted`."""
    async with AgentPool() as agents:
        runner, concurrency = _Runner(run, store, observer, agents), open_files.concurrency_for(run)
        try:
            async with asyncio.TaskGroup() as workers:
                for part in run.by_provider():
                    queue, throttle = part.cells(), Throttle(concurrency)
                    for _ in range(min(concurrency, part.size)):
                        workers.create_task(runner.work(part, queue, throttle))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None  # the first error, such as a full disk, stopped the others
        finally:
            runner.bot_batch.flush()


class _Halted(Exception):
    """Raised when a session may make no more requests, because its player was stopped or the cap was reached."""


@dataclass
class _Gate(Retries):
    """Holds each request until the rate limit and the spending cap allow it."""

    throttle: Throttle
    budget: Budget
    may_ask: Callable[[PlayerSpec], bool]

    @asynccontextmanager
    async def request(self) -> AsyncIterator[None]:
        async with self.throttle.slot(self.spec), self.budget.reserved(self.spec, self.log):
            if not self.may_ask(self.spec):
                raise _Halted
            yield


class _Runner:
    """The state that the workers share during one call of `play`."""

    def __init__(self, run: Run, store: Store, observer: Observer, agents: AgentPool) -> None:
        self._run, self._store, self._observer, self._agents = run, store, observer, agents
        self._budget = Budget(store, run.name, run.max_cost)
        self._stopped: set[str] = set()
        self._streaks = {spec.name: Streak() for spec in run.players}
        self._capped = False
        self.bot_batch = BotBatch(store, observer)
        self._paired = run.feedbacks if run.paired else []

    async def work(self, part: Run, queue: Iterator[Cell], throttle: Throttle) -> None:
        """Plays cells from a shared queue until it is empty or no player can go on."""
        next_pause = 0.0
        for cell in queue:
            if cell.scenario.feedback in self._paired[1:]:
                continue  # it is played straight after its base
            await self._play_cell(cell, throttle)
            for place, feedback in enumerate(self._paired[1:], 1):
                self.bot_batch.flush()  # a twin is forked from its base as that is stored
                await self._play_cell(cell.with_feedback(feedback), throttle, self._paired[:place])
            if all(spec.name in self._stopped or (spec.is_model and self._capped) for spec in part.players):
                return
            # A pause with a cell in hand would let other workers store later cells first.
            if cell.spec.provider != "bot" or time.monotonic() >= next_pause:
                await asyncio.sleep(0)  # a bot never waits, and Ctrl-C takes effect only at an await
                next_pause = time.monotonic() + _SECONDS_BETWEEN_PAUSES
        self.bot_batch.flush()  # the models of the run may go on for hours

    async def _play_cell(self, cell: Cell, throttle: Throttle, sources: Sequence[Feedback] = ()) -> None:
        """Starts or resumes a cell's session and plays it, unless it is settled or another process has it.

        In a paired run, `sources` are the amounts of feedback whose session it may be forked from.
        """
        store, run = self._store, self._run
        stored, session = cells.find(store, run, cell), None
        if stored and stored.settled:
            return
        if not stored and sources:
            session = cells.fork_paired(store, run, cell, sources)
            if session is None:
                return
            if session.over:  # nothing to ask for, so no limit applies
                if cells.create(store, session):
                    self._observer.ended(session.log)
                return
        if not await self._is_ready(cell.spec):
            return
        if stored:
            session = cells.claim(store, run, cell)
            if session and cell.spec.runs_own_loop and session.log.turns:
                session = cells.start_afresh(store, run, cell, session)
        elif cell.spec.provider == "bot":
            await self._play_bot(session or cells.begin(run, cell), cell.spec)
            return
        elif not cells.create(store, session := session or cells.begin(run, cell)):
            return
        if session:
            try:
                await self._play(session, cell.spec, throttle)
            finally:
                await self._agents.release(session.log)

    async def _play_bot(self, session: Session, spec: PlayerSpec) -> None:
        """Plays a bot's whole session in memory, and adds it to the batch."""
        bot = await self._agents.agent(spec, session.scenario)
        assert isinstance(bot, Bot)
        self.bot_batch.add(bot.play_out(session, spec.player))

    async def _is_ready(self, spec: PlayerSpec) -> bool:
        """Returns whether a player can play now, and stops it if it cannot be connected or loaded."""
        try:
            if self._may_ask(spec):
                await self._agents.prepare(spec)
                return True
        except Fault as fault:
            self._stop(spec, fault)
        return False

    async def _play(self, session: Session, spec: PlayerSpec, throttle: Throttle) -> None:
        log, streak = session.log, self._streaks[spec.name]
        try:
            if not session.over:
                agent = await self._agents.agent(spec, session.scenario, log)
                gate = _Gate(self._observer, log, spec, throttle, self._budget, self._may_ask)
                await play_out(session, spec, agent, gate)
            streak.stops(None)
        except _Halted:
            session.stop("interrupted")
        except Fault as fault:
            if not session.over:  # its agent could not be created
                session.stop("error", (fault.kind, fault.message))
            if fault.fatal:
                self._stop(spec, fault)
            else:
                self._observer.faulted(log, fault)
                if streak.stops(fault.cause):
                    message = f"{spec.name} stops, since {streak.length} sessions in a row ended in this way."
                    self._stop(spec, Fault(message, fault.cause))
        except asyncio.CancelledError:
            if not session.over:
                session.stop("interrupted")
            self._observer.ended(log)
            raise
        self._observer.ended(log)

    def _may_ask(self, spec: PlayerSpec) -> bool:
        if spec.name in self._stopped:
            return False
        if not (spec.is_model and self._budget.used_up):
            return True
        if not self._capped:
            self._capped = True
            self._observer.capped()
        return False

    def _stop(self, spec: PlayerSpec, fault: Fault) -> None:
        if spec.name not in self._stopped:
            self._stopped.add(spec.name)
            self._observer.stopped(spec, fault)
