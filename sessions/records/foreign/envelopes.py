"""Unwraps a list of messages from what a harness puts around it: a request and response, or an evaluation's log."""

from collections import Counter
from typing import Any

from banco.sessions.core.json_values import Json, as_object, as_text, without_none

_ITEM_TYPES = ("function_call", "function_call_output", "reasoning", "mcp_call", "item_reference", "compaction")
_TO_DO = "convert it to ATIF, or let the agent play through `banco mcp`, which stores the session itself."
_CODEX_LINES = ("session_meta", "response_item", "event_msg", "turn_context")
_ENDED_WELL = (None, "agent_stop", "user_stop")
_BROKEN_OFF = ("failed", "error", "cancelled", "canceled", "aborted", "timeout", "in_progress", "queued", "running")


def is_message(value: Any) -> bool:
    """Returns whether it is one message, or one item of the Responses API."""
    return isinstance(value, dict) and ("role" in value or value.get("type") in _ITEM_TYPES) and not is_whole(value)


def is_conversation(value: Any) -> bool:
    """Returns whether it is a bare list of messages."""
    return isinstance(value, list) and any(map(is_message, value))


def is_whole(value: Any) -> bool:
    """Returns whether it may be a session by itself, and so is no part of another."""
    if not isinstance(value, dict):
        return isinstance(value, list)
    return bool(value.keys() & {"turns", "messages", "steps"}) or _request(value) is not None


def unread_format(value: Any) -> str | None:
    """Returns what to do about a line of an agent's own session file, which Banco does not read."""
    line = as_object(value)
    if line.get("type") in _CODEX_LINES and "payload" in line:
        return f"This is a Codex session file: {_TO_DO}"
    in_stream = "session_id" in line and (line.get("subtype") == "init" or "parent_tool_use_id" in line)
    if in_stream or "parentUuid" in line or line.keys() >= {"type", "sessionId"}:
        return f"This is a Claude Code session file: {_TO_DO}"
    return None


def sessions_in(value: Any) -> list[Any] | None:
    """Returns the samples of an Inspect log, or the simulations of a tau2-bench result file."""
    document = as_object(value)
    if "eval" in document and isinstance(document.get("samples"), list):
        return [_sample(as_object(entry), as_object(document["eval"])) for entry in document["samples"]]
    if isinstance(document.get("simulations"), list):
        model = as_object(as_object(document.get("info")).get("agent_info")).get("llm")
        return [without_none(model=model) | as_object(entry) for entry in document["simulations"]]
    return None


def inspect_session(value: Any) -> str | None:
    """Returns the id of the session that Banco's own Inspect task played for this sample, or None."""
    session = as_object(as_object(as_object(value).get("store")).get("banco")).get("session")
    return session if isinstance(session, str) and session.isascii() else None


def unwrap(value: Any) -> Json | None:
    """Returns the conversation with all of it under `messages`, the response included, or None if it is not one."""
    if is_conversation(value):
        return {"messages": value}
    if not isinstance(value, dict) or (request := _request(value)) is None:
        return None
    document = value | request
    if "messages" not in request:
        given = request["input" if "input" in request else "items"]
        document["messages"] = [{"role": "user", "content": given}] if isinstance(given, str) else given
        document.setdefault("system", request.get("instructions"))
    if not isinstance(messages := document["messages"], list) or not messages:
        return document
    response = _response(value)
    replies, stop = _replies(response)
    ends_with_reply = as_object(messages[-1]).get("role") == "assistant"
    if replies and not (ends_with_reply and len(replies) == 1) and messages[-len(replies) :] != replies:
        messages, ends_with_reply = [*messages, *replies], True
        document["usage"] = None  # it would be that of the last request alone
    if stop and ends_with_reply:
        messages = [*messages[:-1], as_object(messages[-1]) | {"stop_reason": stop}]
    return document | {"messages": messages, "response": response}


def is_request(value: Any) -> bool:
    """Returns whether it may be one request of a longer session, as a proxy logs them."""
    request = _request(value) if isinstance(value, dict) else {"messages": value}
    if request is None or "end" in request:
        return False
    given = request.get("messages", request.get("input"))
    last = as_object(given[-1]) if isinstance(given, list) and given else {}
    return last.get("role") != "assistant"


def gap_in(document: Json) -> str | None:
    """Returns the reason if an opened conversation says of itself that it is partial."""
    response = as_object(document.get("response"))
    for key in ("previous_response_id", "conversation"):
        if isinstance(document.get(key) or response.get(key), str | dict):
            return f'It has "{key}", so its earlier turns are kept by the provider: give every item in "input".'
    if len(_choices(response)) > 1:
        return "Its response has several choices, and nothing tells which was played."
    for part in (document, response):
        for key in ("error", "limit"):  # their words are left out, since an error may quote a key
            if part.get(key) and isinstance(part[key], str | dict):
                return f'Its harness stopped it, as its "{key}" says.'
        if part.get("status") in _BROKEN_OFF:
            return f'Its harness stopped it, with the status "{part["status"]}".'
    if (reason := document.get("termination_reason")) not in _ENDED_WELL:
        return f'Its harness stopped it, with the termination_reason "{str(reason)[:40]}".'
    return None


def _request(value: Json) -> Json | None:
    """Returns the part of a value that holds the messages, or None."""
    for part in (value, *(as_object(value.get(key)) for key in ("request", "body"))):
        is_prompt = isinstance(part.get("input"), str) and (
            "response" in value or isinstance(value.get("output"), list)
        )
        if "messages" in part or is_prompt or is_conversation(part.get("input", part.get("items"))):
            return part
    return None


def _response(value: Json) -> Json:
    response = as_object(value.get("response"))
    return as_object(response.get("body")) or response or value


def _choices(response: Json) -> list[Json]:
    choices = response.get("choices")
    return [entry for entry in choices if "message" in as_object(entry)] if isinstance(choices, list) else []


def _replies(response: Json) -> tuple[list[Any], str]:
    """Returns the messages or items of a response, and why it stopped."""
    stop = as_text(response.get("finish_reason") or response.get("stop_reason"))
    if choices := _choices(response):
        return [choices[0]["message"]], as_text(choices[0].get("finish_reason"))
    if response.get("role") == "assistant":
        return [response | {"usage": None}], stop
    if isinstance(output := response.get("output"), list) and "messages" not in response:
        return output, as_text(as_object(response.get("incomplete_details")).get("reason")) or stop
    return [], stop


def _sample(sample: Json, evaluation: Json) -> Json:
    """Returns an Inspect sample with its tools, usage and last stop reason, which Inspect keeps apart from the
    messages.
    """
    events = map(as_object, sample["events"] if isinstance(sample.get("events"), list) else [])
    tools = next((event.get("tools") for event in events if event.get("event") == "model"), None)
    for tool in map(as_object, tools if isinstance(tools, list) else []):
        parameters = as_object(as_object(tool.get("parameters")).get("properties")).values()
        for described in map(as_object, (tool, *parameters)):  # a long text is stored once, as an attachment
            key = as_text(described.get("description")).removeprefix("attachment://")
            described |= without_none(description=as_object(sample.get("attachments")).get(key))
    usage: Counter[str] = Counter()
    for used in as_object(sample.get("model_usage")).values():
        usage.update({name: n for name, n in as_object(used).items() if isinstance(n, int | float)})
    stop = next((entry.get("stop_reason") for entry in _choices(as_object(sample.get("output")))), None)
    if stop == "tool_calls":  # Inspect's agents take the call of `submit` out of the messages, and keep its answer
        stop = None
    named = without_none(id=sample.get("uuid"), task_id=sample.get("id"), model=evaluation.get("model"))
    return sample | named | without_none(tools=tools, usage=dict(usage), stop_reason=stop)
