"""Creates the agents of `python:`, `cmd:` and `attach:` players, and holds what their sessions share."""

import asyncio
from collections import defaultdict

from banco.sessions.agents import function
from banco.sessions.agents.command import CommandAgent, Launcher
from banco.sessions.agents.outside import OutsideAgent
from banco.sessions.agents.player_loop import PlayerLoop
from banco.sessions.agents.server import Server
from banco.sessions.agents.threads import Threads
from banco.sessions.core.log import Log
from banco.sessions.core.turns import Agent
from banco.sessions.players.environment import KeyFilter, command_environment
from banco.sessions.players.spec import PlayerSpec


class OwnAgents:
    """Keeps each session's agent until it is released. The server and the launcher start when first needed."""

    def __init__(self) -> None:
        self._sessions: dict[str, tuple[PlayerSpec, Agent]] = {}
        self._functions: dict[PlayerSpec, function.Function] = {}
        self._keys, self._threads = KeyFilter.of_environment(), Threads()
        self._loops: dict[PlayerSpec, PlayerLoop] = defaultdict(lambda: PlayerLoop(self._threads))
        self._server: Server | None = None
        self._launcher: Launcher | None = None
        self._preparing = asyncio.Lock()
        self._closing: set[asyncio.Task[None]] = set()

    async def prepare(self, spec: PlayerSpec) -> None:
        """Does what has to succeed before a session of this player is stored, and raises if it cannot play."""
        spec.require_confirmed()
        if spec in self._functions:
            return
        spec.require_ready()
        spec.require_unedited()
        async with self._preparing:
            if not spec.runs_own_loop and spec not in self._functions:
                self._functions[spec] = await function.load(spec, self._threads, self._keys)
            if spec.runs_own_loop and self._server is None:
                await (server := Server()).start()
                self._server = server
        if spec.provider == "cmd" and self._launcher is None:
            self._launcher = Launcher(command_environment())

    async def agent(self, spec: PlayerSpec, log: Log) -> Agent:
        """Returns the session's agent, which is created if the session has none for this player."""
        if log.id in self._sessions and self._sessions[log.id][0] == spec and not log.error:
            return self._sessions[log.id][1]
        spec.require_no_history(len(log.turns))
        await self.release(log)
        await self.prepare(spec)
        self._sessions[log.id] = spec, (agent := self._create(spec, log))
        return agent

    def _create(self, spec: PlayerSpec, log: Log) -> Agent:
        if not spec.runs_own_loop:
            return function.FunctionAgent(spec, self._functions[spec], self._threads, self._loops[spec], self._keys)
        assert self._server
        if spec.provider == "attach":
            return OutsideAgent(spec, log, self._server, self._keys)
        assert self._launcher
        return CommandAgent(spec, log, self._server, self._keys, self._launcher)

    def outside(self, log: Log) -> OutsideAgent | None:
        _, agent = self._sessions.get(log.id, (None, None))
        return agent if isinstance(agent, OutsideAgent) else None

    async def release(self, log: Log) -> None:
        _, agent = self._sessions.pop(log.id, (None, None))
        if isinstance(agent, OutsideAgent):
            # Only a session that was played to its end has a last result to give, and time to give the agent for it.
            closing = asyncio.create_task(agent.aclose(log.conversation() if log.verdict else None))
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)
            await asyncio.shield(closing)

    async def aclose(self) -> None:
        agents = [agent for _, agent in self._sessions.values() if isinstance(agent, OutsideAgent)]
        self._sessions.clear()
        try:
            await asyncio.gather(*self._closing, *(agent.aclose() for agent in agents))
            if self._server:
                await self._server.aclose()
        finally:
            self._threads.close()
            for loop in self._loops.values():
                loop.close()
            if self._launcher:
                self._launcher.close()
