"""What an MCP client sees of a session, on stdio. Nothing that is sent reveals the amount of feedback or the verdict.

`mcp_task` plays a session of its own behind this server, and `mcp_attached` passes the calls on to a handle.
"""

import asyncio
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import version
from itertools import chain
from typing import Any, cast

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from banco.envs.contract.call import spelled
from banco.envs.contract.errors import UsageError
from banco.envs.contract.results import Language, Result, is_ok
from banco.sessions.core.json_values import encode
from banco.sessions.core.setup import Brief
from banco.sessions.hosts.mcp_texts import MCP_TEXTS
from banco.sessions.records.foreign.names import MCP_NAMES

Context = ServerRequestContext[Any]


class SessionServer(ABC):
    """Offers a session's rules, request and tools, all in its language. A subclass plays the calls."""

    def __init__(self, brief: Brief, lang: Language, max_calls: int | None = None) -> None:
        self.names, self.texts = names, texts = MCP_NAMES[lang], MCP_TEXTS[lang]
        for taken in sorted({tool["name"] for tool in brief.tools} & {names.read, names.finish}):
            raise UsageError(f"This world has a tool named {taken}, which MCP needs: rename it.")
        budget = "" if max_calls is None else texts.budget.format(calls=max_calls)
        ending = texts.ending.format(finish=names.finish)
        self.brief = f"{brief.system}\n\n{budget}{ending}{names.request}{brief.prompt}"
        self._tools = [
            *(
                types.Tool(name=tool["name"], description=tool["description"], input_schema=tool["parameters"])
                for tool in brief.tools
            ),
            # Some clients show an agent neither a server's instructions nor its prompts, so a tool gives the task too.
            _tool(names.read, texts.read, {}),
            _tool(names.finish, texts.finish, {names.summary: {"type": "string", "description": texts.summary}}),
        ]

    async def serve(self) -> None:
        """Serves until the client disconnects."""
        server = Server(
            "banco",
            version=version("banco"),
            instructions=self.brief,
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
            on_list_prompts=self.list_prompts,
            on_get_prompt=self.get_prompt,
        )
        async with stdio_server(cast(Any, _stdin())) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def list_prompts(self, context: Context, params: object) -> types.ListPromptsResult:
        prompt = types.Prompt(name=self.texts.prompt_name, description=self.texts.prompt)
        return types.ListPromptsResult(prompts=[prompt])

    async def get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if params.name != self.texts.prompt_name:
            raise MCPError(types.INVALID_PARAMS, self.texts.only_prompt.format(name=self.texts.prompt_name))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=_text(self.brief))])

    async def list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._tools)

    @abstractmethod
    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        """Answers a call to one of the world's tools, or to the server's own for reading the task and for finishing."""

    def final_reply(self, args: Mapping[str, Any]) -> str:
        """Returns the text that a call to the tool for finishing gives as the agent's final reply."""
        summary = args.get(self.names.summary) or ""
        return summary if isinstance(summary, str) else spelled(summary)


def text_answer(text: str, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[_text(text)], is_error=is_error)


def result_answer(result: Result, last_words: str | None) -> types.CallToolResult:
    """Returns a call's result for the client, followed by `last_words` if the call ended the session."""
    texts = [encode(result).decode(), *([last_words] if last_words else [])]
    return types.CallToolResult(content=[*map(_text, texts)], is_error=not is_ok(result))


def _tool(name: str, description: str, arguments: Mapping[str, Any]) -> types.Tool:
    return types.Tool(name=name, description=description, input_schema={"type": "object", "properties": arguments})


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)


async def _stdin() -> AsyncIterator[str]:
    """Yields lines of standard input.

    The SDK's own reader cannot be cancelled while it waits, so it would ignore Ctrl-C.
    """
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str](maxsize=1)

    def read() -> None:
        with (
            suppress(RuntimeError, CancelledError),  # the loop has ended
            open(sys.stdin.fileno(), encoding="utf-8", errors="replace", closefd=False) as stream,
        ):
            for line in chain(stream, [""]):
                asyncio.run_coroutine_threadsafe(lines.put(line), loop).result()

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield line
