"""The debugger's logic: step or run a player, pause it, edit its calls, or play by hand."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError, UsageError
from banco.sessions.core.log import GRADED, Log, Player
from banco.sessions.core.session import Session, brief_of
from banco.sessions.debugging.breakpoints import Breakpoints
from banco.sessions.locations import me
from banco.sessions.players.config import with_session_setup
from banco.sessions.players.driver import Watcher, take_turn
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers.agent_pool import AgentPool

if TYPE_CHECKING:
    from banco.sessions.store.database import Store


class Debugger:
    """Controls one session.

    `store` is called when first needed, so that a screen can be drawn before the database opens.

    A `stored` session is read-only until someone acts on it. One that another process is playing can only be followed.
    """

    def __init__(self, session: Session, spec: PlayerSpec, store: Callable[[], "Store"], stored: bool = False) -> None:
        self.session, self.spec, self._store = session, spec, store
        self.by_hand = spec.is_person
        self.breakpoints = Breakpoints()
        self.stopped_at: str | None = None
        self._is_claimed = not stored
        self.behind = False
        """Whether the last save failed, so that the database lacks part of the session."""
        self._turn_began = time.perf_counter()
        self._changing_agent = asyncio.Lock()
        session.save = self._save

    @property
    def log(self) -> Log:
        return self.session.log

    @property
    def elsewhere(self) -> bool:
        """Whether another process is playing the session."""
        return not self._is_claimed and self.log.end is None

    @property
    def can_act(self) -> bool:
        log = self.log
        needs_a_fork = log.other_words or log.provenance.in_study or log.stays_a_failure
        return not (log.end in GRADED or self.elsewhere or needs_a_fork)

    def follow(self) -> bool:
        """Reloads a session that another process is playing, and returns whether it has changed."""
        log = self._store().load(self.log.id)
        moved = log != self.log
        if moved:
            self.session = Session(log, self._save, self.session.scenario)
        return moved

    def require_player(self, agents: AgentPool) -> None:
        """Raises if the player cannot take the next turn."""
        if agents.outside(self.log) is None or self.session.over:
            self.spec.require_no_history(len(self.log.turns))
        self.spec.require_ready()

    def reload_agent(self) -> None:
        """Switches to an agent's edited code if the agent has not begun or has crashed, since the user means that."""
        if (self.log.error or not self.log.attempts) and (edited := self.spec.as_on_disk()) != self.spec:
            self.switch(edited)

    def require_conversation(self) -> None:
        """Raises if Banco does not hold the player's conversation, and so cannot repeat a turn or add a message."""
        if self.spec.runs_own_loop:
            raise UsageError(
                f"{self.spec.name} runs its own loop, and Banco only answers its calls: it cannot be asked for a turn"
                " again or be sent a message. Edit or drop its call, or take over."
            )

    async def update_agent(self, agents: AgentPool) -> None:
        """Ends a user's own agent that has no more to play, and opens the handle for one that is to attach."""
        async with self._changing_agent:
            outside = agents.outside(self.log)
            if self.session.over or (outside and outside.spec != self.spec):
                await agents.release(self.log)
            is_unplayed = self._is_claimed and not (self.session.over or self.log.turns)
            if self.spec.provider == "attach" and is_unplayed:
                await agents.agent(self.spec, self.session.scenario, self.log)

    async def go(self, agents: AgentPool, watcher: Watcher, changed: Callable[[], None], one_turn: bool) -> None:
        """Plays until a breakpoint or the end of the turn or session. Cancel it to pause."""
        async with self._changing_agent:
            agent = await agents.agent(self.spec, self.session.scenario, self.log)
        session = self._claimed_session()
        self.stopped_at = None
        already_shown = session.current is not None  # the user has seen the pending call, so do not stop at it again
        while not session.over:
            if session.current is None:
                await take_turn(session, self.spec, agent, watcher)
                changed()
            attempt = session.current
            while attempt and session.current:
                self.stopped_at = None if already_shown else self.breakpoints.before(session)
                if self.stopped_at:
                    return
                already_shown = False
                session.advance()
                if attempt.steps and not session.over:
                    self.stopped_at = self.breakpoints.after(attempt.steps[-1])
                if self.stopped_at:
                    return
            changed()
            if one_turn:
                return
            await asyncio.sleep(0)  # a bot never waits, and would otherwise hold the screen

    def play_by_hand(self, calls: Sequence[Call], text: str = "") -> None:
        """Plays a person's turn. With no call, it is the final reply."""
        session = self._claimed_session()
        if session.current:
            session.finish_turn()  # the rest of a turn that a crash cut short
        if not session.over:
            actor = self.spec.player if self.spec.is_person else Player(me())
            session.play(calls, text, actor=actor, seconds=time.perf_counter() - self._turn_began)
        self._turn_began = time.perf_counter()

    def edit(self, call: Call | None) -> None:
        """Replaces the pending call, or drops it."""
        self._claimed_session().edit(call)
        self.stopped_at = None

    def ask_again(self) -> None:
        """Discards the pending turn, so that the player takes it again."""
        self.require_conversation()
        self._claimed_session().discard()
        self.stopped_at = None

    def send(self, message: str) -> None:
        """Sends a message that the player reads before its next turn. A turn that has not begun to run is discarded."""
        self.require_conversation()
        if message.strip():
            self._discard_pending_turn().intervene("message", message)

    def take_over(self) -> None:
        self._discard_pending_turn().intervene("take-over", me())
        self.by_hand, self._turn_began = True, time.perf_counter()

    def hand_back(self) -> None:
        self._claimed_session().intervene("hand-back", self.spec.name)
        self.by_hand = False

    def switch(self, spec: PlayerSpec) -> None:
        """Changes the player. Before anything has been played, this does not count as an intervention."""
        spec.require_no_history(len(self.log.turns))
        spec.require_ready()
        is_unplayed = self._is_claimed and not (self.log.attempts or self.log.events)
        spec = spec if is_unplayed and spec.setup else with_session_setup(self.log, spec)
        if spec.is_agent and self.spec.stored and spec == self.spec and not self.by_hand:
            pass  # the user has only named the session's own agent again
        elif is_unplayed:
            self.log.player, self.log.brief = spec.player, brief_of(self.session.scenario, spec.player)
            if spec.runs_own_loop != self.spec.runs_own_loop:
                self.log.max_turns = spec.turn_limit(self.session.scenario.world)
        elif spec.is_person:
            self._discard_pending_turn().intervene("switch", spec.name)
        else:
            self._claimed_session().intervene("switch", spec.name)
        self.spec, self.by_hand, self._turn_began = spec, spec.is_person, time.perf_counter()

    def leave(self) -> None:
        """Stores an unfinished session as interrupted, so that it can be continued.

        If that fails, `behind` keeps its value.
        """
        behind = self.behind
        try:
            if self._is_claimed and not self.session.over and (self.log.attempts or self.log.events):
                self.session.stop("interrupted")
            elif behind:
                self._save(self.log)
        except BancoError:
            self.behind = behind  # if only the end is missing, the next reader marks it interrupted

    def _discard_pending_turn(self) -> Session:
        """Discards any proposed turn and returns the session. Raises if part of that turn has already run."""
        session = self._claimed_session()
        if (current := session.current) and current.steps:
            raise BancoError("This turn still has calls to run: step through them or drop them first.")
        if session.pending and self.spec.runs_own_loop:
            session.edit(None)  # the agent is told that its call failed, and is not asked again
        elif current:
            session.discard()
        self.stopped_at = None
        return session

    def _claimed_session(self) -> Session:
        """Returns the session, after claiming it in the database if this process is not already playing it."""
        if not self._is_claimed or self.session.over:
            self.session = Session(self._store().claim(self.log.id), self._save, self.session.scenario)
            self._is_claimed = True
        return self.session

    def _save(self, log: Log) -> None:
        self.behind = True  # stays so if the disk is full or the database locked
        self._store().save(log)
        self.behind = False
