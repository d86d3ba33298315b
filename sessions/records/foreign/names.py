"""Works out which tool each call names: a world's under some prefix, or one that a harness adds."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from banco.envs.catalog.registry import worlds
from banco.envs.contract.edition import edition_of, languages_of
from banco.envs.contract.results import KEYS, Language
from banco.sessions.core.json_values import Json, as_object, as_text
from banco.sessions.records.evidence import says_no_such_tool, stated_outcome
from banco.sessions.records.foreign.transcript import Transcript
from banco.sessions.records.seen_text import parsed


class McpNames(NamedTuple):
    """What Banco's MCP server adds to a world, in one language."""

    read: str
    """The tool that gives the rules and the request."""
    finish: str
    """The tool that ends the session."""
    summary: str
    """The argument of `finish`."""
    request: str
    """The words before the request in what `read` gives."""


MCP_NAMES: Mapping[Language, McpNames] = {
    "it": McpNames("leggi_compito", "concludi", "riepilogo", "\n\nRichiesta: "),
    "en": McpNames("read_task", "finish_task", "summary", "\n\nRequest: "),
}
NOT_OFFERED = " (not offered)"
"""Added to a call that lacks the prefix under which its tool was offered, so that Banco's world refuses it too."""
_MCP_PREFIX = re.compile(r"\Amcp__.+?__(?=.)")
_ONE_UNDERSCORE = re.compile(r"[^_]_[^_]+\Z")
_NOTES = (
    "think", "task_tracker", "TodoWrite", "todo_write", "write_todos", "update_plan", "ToolSearch",
    "sequentialthinking",
)  # fmt: skip
_ENDINGS = ("finish", "submit", "final_answer", "mark_task_complete", "attempt_completion", "done")


def known_tools(lang: Language) -> set[str]:
    """Returns the names of every world's tools as they were written, and as they are in a language."""
    translated = (edition_of(world, lang).tools_by_name for world in worlds() if lang in languages_of(world))
    return set[str]().union(*(world.tools_by_name for world in worlds()), *translated)


def language_by_tools(transcript: Transcript) -> Language | None:
    """Returns the language that most of the transcript's tools are in, or None if they do not tell.

    A tool counts if it was offered, or if a call of it was not turned away: a player may make up any name.
    """
    answered = (call["tool"] for call in transcript.calls if not says_no_such_tool(call.get("seen", ""), "it"))
    used = {*(as_text(tool.get("name")) for tool in transcript.tools or ()), *answered}
    italian = {tool for world in worlds() if world.language == "it" for tool in world.tools_by_name} | _mcp_tools("it")
    in_italian = {name for name in used if _without_prefix(name, italian) in italian}
    if in_italian and 2 * len(in_italian) >= len(used):  # English cannot win, so its texts need not be loaded
        return "it"
    english = (known_tools("en") | _mcp_tools("en")) - italian
    # A harness's `get_weather` is more likely a tool of its own than a prefix and Banco's `weather`.
    bare = ((name, _without_prefix(name, english)) for name in used - in_italian)
    in_english = [name for name, tool in bare if tool in english and ("_" in tool or not _ONE_UNDERSCORE.search(name))]
    return "en" if len(in_english) > len(in_italian) else "it" if in_italian else None


def _mcp_tools(lang: Language) -> set[str]:
    return {MCP_NAMES[lang].read, MCP_NAMES[lang].finish}


def harness_role(call: Json, known: set[str], lang: Language) -> Literal["note", "ending"] | None:
    """Returns the role of a call to a harness's own tool: a `note` is not a turn, and an `ending` is the final reply.

    One that was answered as an unknown tool was the player's invention, and stays a call.
    """
    name, seen, mcp = call["tool"], call.get("seen", ""), MCP_NAMES[lang]
    if name in known or name not in (mcp.read, mcp.finish, *_NOTES, *_ENDINGS):
        return None
    if name != mcp.read and says_no_such_tool(seen, lang):
        return None
    return "ending" if name in (mcp.finish, *_ENDINGS) and not call.get("is_error") else "note"


def resolve_tool_names(transcript: Transcript, known: set[str], lang: Language) -> list[str]:
    """Renames each call to the tool that it reached, and returns the offered tools under the same names."""
    banco_tools = known | _mcp_tools(lang)
    names = dict.fromkeys(as_text(tool.get("name")) for tool in transcript.tools or ())
    offered = {
        name: name if (bare := _without_prefix(_MCP_PREFIX.sub("", name), banco_tools)) in names else bare
        for name in names
    }
    calls, reachable = list(transcript.calls), set(offered.values())
    for call in calls:
        name = call["tool"]
        if name not in offered and name in reachable and not stated_outcome(call.get("seen", ""), lang):
            call["tool"] += NOT_OFFERED
        else:
            call["tool"] = offered.get(name) or _MCP_PREFIX.sub("", name)
    # Where the tools are not listed, the results tell whether a prefixed name reached one.
    prefixed = [(call, bare) for call in calls if (bare := _without_prefix(call["tool"], banco_tools)) != call["tool"]]
    prefixes = {call["tool"].removesuffix(bare) for call, bare in prefixed if _reached_a_tool(call, lang)}
    for call, bare in prefixed:
        if call["tool"].removesuffix(bare) in prefixes:
            call["tool"] = bare
    return list(offered.values())


def unknown_prefix(transcript: Transcript, known: set[str], lang: Language) -> str | None:
    """Returns a prefixed tool name if nothing in the transcript shows whether the harness knew it.

    Call `resolve_tool_names` first.
    """
    if transcript.tools or any(stated_outcome(call.get("seen", ""), lang) for call in transcript.calls):
        return None
    return next(
        (call["tool"] for call in transcript.calls if _without_prefix(call["tool"], known) != call["tool"]), None
    )


def _without_prefix(name: str, tools: set[str]) -> str:
    """Returns the name without what a harness may put before a tool, as in `banco__T` or `functions.T`."""
    ends = (tool for tool in tools if name.endswith(tool) and not name.removesuffix(tool)[-1:].isalnum())
    return name if name in tools else max(ends, key=len, default=name)


def _reached_a_tool(call: Json, lang: Language) -> bool:
    """Returns whether a call's result shows that its tool exists. A ko that is bare, or quotes the name, does not."""
    seen = call.get("seen", "")
    if (outcome := stated_outcome(seen, lang)) != "ko":
        return outcome == "ok"
    return call["tool"] not in str(as_object(parsed(seen)).get(KEYS[lang].explanation, call["tool"]))
