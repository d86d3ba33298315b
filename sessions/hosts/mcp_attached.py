"""`banco mcp` with no task: passes an MCP client's calls on to the session of a handle.

The session lives in the Banco process that gave out the handle, so a client may start this server as often as it likes.
"""

import asyncio
import threading
from concurrent.futures import Future
from typing import Any

from mcp import types

from banco.envs.catalog.parsing import known_language
from banco.envs.contract.errors import BancoError
from banco.sessions.agents.client import Client
from banco.sessions.core.setup import Brief
from banco.sessions.hosts.mcp_server import Context, SessionServer, result_answer, text_answer


class AttachedServer(SessionServer):
    """Serves the session that `client` reaches, whose `brief` has already been read."""

    def __init__(self, client: Client, brief: dict[str, Any]) -> None:
        super().__init__(Brief(**brief), known_language(client.lang))
        self._client = client
        self._one_at_a_time = asyncio.Lock()  # keeps parallel calls in the order in which the client sent them

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name == self.names.read:
            return text_answer(self.brief)
        answer = Future[types.CallToolResult]()
        answer.set_running_or_notify_cancel()  # a call that was sent cannot be taken back

        def play() -> None:
            try:
                answer.set_result(self._answer(params.name, params.arguments or {}))
            except Exception as error:
                answer.set_exception(error)

        async with self._one_at_a_time:
            # A call may wait for hours at a breakpoint. Unlike a thread of `asyncio.to_thread`, a daemon thread
            # does not keep this process alive after its client has gone.
            threading.Thread(target=play, daemon=True).start()
            return await asyncio.wrap_future(answer)

    def _answer(self, tool: str, args: dict[str, Any]) -> types.CallToolResult:
        try:
            if tool == self.names.finish:
                self._client.finish(self.final_reply(args))
                return text_answer(self.texts.over)
            result, over = self._client.call(tool, args)
        except BancoError as error:
            return text_answer(str(error), is_error=True)
        return result_answer(result, self.texts.over if over else None)
