"""Turns a player's spec into an agent, with one connection for each model however many sessions it plays."""

import asyncio
from typing import TYPE_CHECKING, Self

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import UsageError
from banco.sessions.core.log import Log
from banco.sessions.core.turns import Agent
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.sessions.players.spec import PlayerSpec

if TYPE_CHECKING:
    from banco.sessions.agents.outside import OutsideAgent
    from banco.sessions.agents.own_agents import OwnAgents
    from banco.sessions.providers.model import Model


class AgentPool:
    """Creates agents, and keeps each model's connection open until the pool is closed."""

    def __init__(self) -> None:
        self._models: dict[PlayerSpec, Model] = {}
        self._connecting = asyncio.Lock()
        self._own: OwnAgents | None = None

    async def agent(self, spec: PlayerSpec, scenario: Scenario, log: Log | None = None) -> Agent:
        """Returns a new bot for the scenario, the shared connection to a model, or the session's own agent.

        A user's own agent needs the session's `log`, and lives until that is given to `release`.
        """
        if spec.provider == "bot" and spec.model in STRATEGIES:
            return Bot(STRATEGIES[spec.model], scenario.problem, scenario.surprise is not None, scenario.edition)
        if spec.is_agent and log:
            return await self._own_agents().agent(spec, log)
        if not spec.is_model:
            raise UsageError(f"{spec.name} cannot play by itself: name a model or a bot with --player.")
        return await self._model(spec)

    async def prepare(self, spec: PlayerSpec) -> None:
        """Connects a model or loads an agent, so that a player that cannot play is found before it has a session."""
        if spec.is_model:
            await self._model(spec)
        elif spec.is_agent:
            await self._own_agents().prepare(spec)

    def outside(self, log: Log) -> "OutsideAgent | None":
        """Returns the session's command or attached agent, or None if it has neither."""
        return self._own.outside(log) if self._own else None

    async def release(self, log: Log) -> None:
        """Tells a session's own agent that the session is over, and ends its processes. It may be called twice."""
        if self._own:
            await self._own.release(log)

    async def _model(self, spec: PlayerSpec) -> "Model":
        from banco.sessions.providers.model import connect

        async with self._connecting:
            if spec not in self._models:
                self._models[spec] = await connect(spec)
        return self._models[spec]

    def _own_agents(self) -> "OwnAgents":
        if self._own is None:
            from banco.sessions.agents.own_agents import OwnAgents

            self._own = OwnAgents()
        return self._own

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        own, self._own = self._own, None
        if own:
            await own.aclose()
        while self._models:
            await self._models.popitem()[1].aclose()
