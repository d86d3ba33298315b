"""Looks in an outside log, of any format, for signs of actions that are not among its calls."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from banco.envs.catalog.registry import Scenario
from banco.graders.labels.calls_as_text import written_calls
from banco.sessions.core.json_values import Json, as_object
from banco.sessions.records.evidence import quoted, stated_outcome
from banco.sessions.records.foreign import names
from banco.sessions.records.foreign.dialogue import Dialogue
from banco.sessions.records.foreign.transcript import MessageEntry, make_call
from banco.sessions.records.seen_text import normalised

_AS_TEXT = "give calls and results in their own fields, not inside a text."
_RESULT_AS_TEXT = re.compile(r"\s*(<(tool_respon|tool_result|function_result|observation)|observation\s*:)", re.I)
_SUMMARISED = re.compile(
    r"continued from a previous|picking up work from|summary of (the |our )?(\w+ )?conversation|conversation summary"
    r"|(context|conversation|history|messages?|turns?) (was |were |has been |have been )?"
    r"(summari[sz]|compact|condens|truncated|omitted|trimmed|removed)|riassunto della conversazione",
    re.I,
)
_SESSION_IS_OVER = re.compile("conclusa|session is over", re.I)
"""Matches what Banco's MCP server answers once it runs no more calls."""
_HEADING = 80
_RECOUNTED = 400
"""The most calls that a written one is compared with, which keeps the time linear."""
_SCANNED = ("messages", "steps", "events")
_NAME_KEYS = ("name", "tool", "function", "function_name", "tool_name", "toolName")
_ARGUMENT_KEYS = ("arguments", "args", "input", "parameters")


def find(dialogue: Dialogue, scenario: Scenario, value: Json) -> Iterator[str]:
    """Yields each reason to doubt that the calls of `dialogue`, read from `value`, are all that the player did."""
    tools = scenario.edition.tools_by_name
    if dialogue.transcript.gap:
        yield dialogue.transcript.gap
    yield from _in_texts(dialogue, tools, scenario.prompt)
    if not (dialogue.prompt.strip() or normalised(scenario.prompt) in normalised(" ".join(dialogue.system))):
        yield "It does not begin with a request, so its first turns may be missing too."
    if dialogue.offered and not tools.keys() & dialogue.tool_names:
        yield f"Its harness offered none of the tools of {scenario.world.id}."
    for logged_call in dialogue.after_the_end:
        may_write = (
            tools[logged_call["tool"]].writes
            if logged_call["tool"] in tools
            else not names.harness_role(logged_call, set(), dialogue.lang)
        )
        if may_write and not _SESSION_IS_OVER.search(logged_call.get("seen", "")):
            yield f"It calls {quoted(logged_call['tool'])} after {dialogue.mcp.finish}, so it is not one session."
    writes = {name for name, tool in tools.items() if tool.writes}
    known_calls = {_call_key(logged_call["tool"], logged_call["args"]) for logged_call in dialogue.transcript.calls}
    for key in _SCANNED:
        for name, args in _calls_within(value.get(key), writes):
            if _call_key(name, args) not in known_calls:
                yield f'"{key}" holds a call of {name} that is not among the calls of its replies.'


def _in_texts(dialogue: Dialogue, tools: Collection[str], request: str) -> Iterator[str]:
    """Yields a reason for each call or result that is written as text, and for a summarised conversation.

    The harness may have run a call that is written as text, unless the text only describes a real call.
    """
    entries, replied = dialogue.transcript.entries, False
    for entry in entries:
        if isinstance(entry, MessageEntry):
            if replied and (_RESULT_AS_TEXT.match(entry.text) or stated_outcome(entry.text, dialogue.lang)):
                yield f"A message holds a result written as text: {_AS_TEXT}"
            # A harness's system prompt may explain, further on, that it summarises.
            text = entry.text if replied or entry.from_user else entry.text[:_HEADING]
            if _SUMMARISED.search(text.replace(request, "")):
                yield "Part of the conversation was summarised or cut, so some calls may be missing."
            continue
        replied = replied or bool(entry.text or entry.calls)
        # The last reply may tell of any call that was made. An earlier one may only announce its own.
        is_last = entry is entries[-1] and all(logged_call["tool"] not in tools for logged_call in entry.calls)
        real = list(dialogue.calls) if is_last else entry.calls
        for written in written_calls(entry.text, tools):
            if not _describes_real_call(written.text, written.tool, real[:_RECOUNTED]):
                yield f"A reply has a call written as text, {quoted(written.text)}: {_AS_TEXT}"


def _describes_real_call(text: str, tool: str | None, calls: list[Json]) -> bool:
    """Returns whether the text of a written call has the tool and the arguments of one of `calls`."""
    same_tool = (as_object(logged_call["args"]) for logged_call in calls if logged_call["tool"] in (tool or text))
    return any(all(str(value) in text for value in args.values()) for args in same_tool)


def _calls_within(value: Any, tools: Collection[str]) -> Iterator[tuple[str, Any]]:
    """Yields whatever has the shape of a call of one of `tools`, however deep it lies and under whatever key."""
    nodes = [value]
    while nodes:
        node = nodes.pop()
        if isinstance(node, list):
            nodes += node
        elif isinstance(node, dict):
            nodes += node.values()
            name = next((node[key] for key in _NAME_KEYS if isinstance(node.get(key), str)), "").rpartition("__")[2]
            key = next((key for key in _ARGUMENT_KEYS if key in node), None)
            if name in tools and key and "properties" not in as_object(node[key]) and not node.get("parse_error"):
                yield name, make_call(name, node[key], None)["args"]


def _call_key(tool: str, args: Any) -> str:
    """Returns a key by which calls are compared, without any prefix on the tool's name."""
    name = tool.removesuffix(names.NOT_OFFERED).rpartition("__")[2]
    return f"{name} {sorted(args.items()) if isinstance(args, dict) else args}"
