"""One session as an MCP server on stdio. Nothing that it sends tells the twin or the verdict."""

import time
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from banco.envs.call import Call, spelled
from banco.envs.catalog import Scenario
from banco.envs.errors import UsageError
from banco.sessions.hosts import Database, guest, hosted
from banco.sessions.log import storable
from banco.sessions.providers.wire import encode
from banco.sessions.session import Session

_PROMPT = types.Prompt(name="compito", description="Le regole e la richiesta.")
_FINISH = types.Tool(
    name="concludi",
    description="Chiude la sessione. Chiamalo quando hai finito: dopo non potrai fare altro.",
    input_schema={
        "type": "object",
        "properties": {"riepilogo": {"type": "string", "description": "La tua risposta finale"}},
    },
)
_OVER = "La sessione è conclusa: nessun'altra chiamata viene eseguita."
_Context = ServerRequestContext[Any]


async def serve(scenario: Scenario, name: str | None, db: Database) -> None:
    """Until the client disconnects. With no `name`, the session is filed under the one that the client gives."""
    if _FINISH.name in scenario.world.tools_by_name:
        raise UsageError(f"{scenario.world.id} has a tool named {_FINISH.name}, which MCP needs: rename it.")
    with hosted(scenario, "mcp", name or "client", db, max_turns=scenario.world.max_calls) as session:
        handlers = _Handlers(session, named=bool(name))
        server = Server(
            "banco",
            version=version("banco"),
            instructions=handlers.brief,
            on_list_tools=handlers.list_tools,
            on_call_tool=handlers.call_tool,
            on_list_prompts=handlers.list_prompts,
            on_get_prompt=handlers.get_prompt,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
        if handlers.crash:
            raise handlers.crash


class _Handlers:
    """None of them awaits, so calls that arrive together still run one at a time."""

    def __init__(self, session: Session, named: bool) -> None:
        self._session, self._named = session, named
        self._turn_began = time.perf_counter()
        self.crash: Exception | None = None
        log = session.log
        rules = (
            f"Puoi fare al massimo {log.max_turns} chiamate. Quando hai finito, anche se non c'era nulla da fare, "
            f"chiama {_FINISH.name}, che non conta nel limite."
        )
        self.brief = f"{log.brief.system}\n\n{rules}\n\nRichiesta: {log.brief.prompt}"

    async def list_prompts(self, context: _Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_PROMPT])

    async def get_prompt(self, context: _Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if params.name != _PROMPT.name:
            raise MCPError(types.INVALID_PARAMS, f"L'unico prompt è {_PROMPT.name}.")
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=_text(self.brief))])

    async def list_tools(self, context: _Context, params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=tool["name"], description=tool["description"], input_schema=tool["parameters"])
            for tool in self._session.log.brief.tools
        ]
        return types.ListToolsResult(tools=[*tools, _FINISH])

    async def call_tool(self, context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        session, client = self._session, context.session.client_params
        if session.over or self.crash:
            return types.CallToolResult(content=[_text(_OVER)], is_error=params.name != _FINISH.name)
        if client and not (self._named or session.log.attempts):
            session.log.player = storable(guest("mcp", client.client_info.name))
        try:
            return self._play(params.name, params.arguments or {})
        except Exception as error:
            self.crash = error  # told to whoever started the server, since its words are not the world's
            raise MCPError(types.INTERNAL_ERROR, _OVER) from None

    def _play(self, tool: str, args: dict[str, Any]) -> types.CallToolResult:
        began, self._turn_began = self._turn_began, time.perf_counter()
        seconds = self._turn_began - began
        if tool == _FINISH.name:
            summary = args.get("riepilogo") or ""
            self._session.play(text=summary if isinstance(summary, str) else spelled(summary), seconds=seconds)
            return types.CallToolResult(content=[_text(_OVER)])
        (result,) = self._session.play([Call(tool, args)], seconds=seconds)
        texts = [encode(result).decode(), *[f"Hai esaurito le chiamate. {_OVER}"] * self._session.over]
        return types.CallToolResult(content=[*map(_text, texts)], is_error=result["esito"] == "ko")


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)
