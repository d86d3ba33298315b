"""`banco mcp TASK`: starts a session of a task, plays an MCP client's calls in it, and stores it."""

from typing import Any

from mcp import MCPError, types

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.sessions.core.log import Provenance
from banco.sessions.core.session import Session
from banco.sessions.hosts.hosting import Database, hosted_player
from banco.sessions.hosts.mcp_connection import Connection
from banco.sessions.hosts.mcp_server import Context, SessionServer, result_answer, text_answer
from banco.sessions.store.database import Store


async def serve(scenario: Scenario, name: str | None, db: Database) -> None:
    """Serves until the client disconnects. With no `name`, the player is named after the client."""
    with Store(db) as store:
        player, budget = hosted_player("mcp", name or "client"), scenario.world.max_calls
        connection = Connection(Session.start(scenario, player, Provenance("mcp"), store.save, budget), store)
        server = _TaskServer(connection, named=bool(name))
        try:
            await server.serve()
        finally:
            if not server.crash:
                connection.close()
        if server.crash:
            raise server.crash


class _TaskServer(SessionServer):
    """No handler waits for anything, so calls that arrive together still run one at a time."""

    def __init__(self, connection: Connection, named: bool) -> None:
        log = connection.session.log
        super().__init__(log.brief, log.item.lang, log.max_turns)
        self._connection, self._named = connection, named
        self.crash: Exception | None = None

    async def list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        self._name_player(context)
        self._connection.tools_listed()
        return await super().list_tools(context, params)

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        self._name_player(context)
        try:
            answer = None if self.crash else self._answer(params.name, params.arguments or {})
        except Exception as error:
            self.crash = error  # raised when the server ends, so that the agent never reads it
            raise MCPError(types.INTERNAL_ERROR, self.texts.over) from None
        return answer or text_answer(self.texts.over, is_error=params.name != self.names.finish)

    def _name_player(self, context: Context) -> None:
        if (client := context.session.client_params) and self._connection.is_new and not self._named:
            self._connection.session.log.player = hosted_player("mcp", client.client_info.name)

    def _answer(self, tool: str, args: dict[str, Any]) -> types.CallToolResult | None:
        """Runs a tool call and returns its result, or None if the only answer is that the session is over."""
        if tool == self.names.read:
            return text_answer(self.brief) if self._connection.read() else None
        if tool == self.names.finish:
            self._connection.finish(self.final_reply(args))
            return None
        if (session := self._connection.call(Call(tool, args))) is None:
            return None
        last_words = f"{self.texts.out_of_calls} {self.texts.over}" if session.log.end == "turn_limit" else None
        return result_answer(session.log.steps[-1].result, last_words)
