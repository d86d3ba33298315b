"""Anthropic Messages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from banco.envs.contract.call import Call, parse_arguments
from banco.sessions.players.providers.reader import Content, Counts, Ending, Piece, Reader
from banco.sessions.players.providers.turns import Api, SentCall, Turn
from banco.sessions.players.providers.wire import Json, as_object, as_text, compact, present
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.playing.turns import Conversation

ENDINGS: dict[str | None, Ending] = {
    "end_turn": "complete",
    "tool_use": "complete",
    "stop_sequence": "complete",
    "refusal": "refusal",
    "max_tokens": "output_limit",
    "model_context_window_exceeded": "context_limit",
}


def replay(payload: Json, calls: Sequence[SentCall]) -> list[Json]:
    blocks = [dict(b) for b in payload["content"] if b["type"] != "text" or b["text"].strip()]
    for block, call in zip((b for b in blocks if b["type"] == "tool_use"), calls, strict=True):
        block.pop("partial_json", None)
        block.update(id=call.id, name=call.name, input=call.args)
    return blocks


def rebuild(spec: PlayerSpec, text: str, calls: Sequence[SentCall]) -> list[Json]:
    uses: list[Json] = [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.args} for c in calls]
    return [{"type": "text", "text": text}, *uses] if text else uses


def body(spec: PlayerSpec, conversation: Conversation, steps: Sequence[Turn | str]) -> Json:
    messages: list[Json] = []

    def add(role: str, block: Json) -> None:
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"].append(block)

    for step in steps:
        if isinstance(step, str):
            add("user", {"type": "text", "text": step})
            continue
        for block in step.said:
            add("assistant", block)
        # No `is_error` on a ko: the other APIs have no such flag, and every model must be told the same.
        for call in step.calls:
            add("user", {"type": "tool_result", "tool_use_id": call.id, "content": call.result})
    tools = [
        {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
        for tool in conversation.tools
    ]
    return present(
        model=spec.model,
        max_tokens=spec.output_cap,
        temperature=spec.temperature,
        **_thinking(spec),
        stream=True,
        system=conversation.system or None,
        tools=tools or None,
        messages=messages,
    )


def _thinking(spec: PlayerSpec) -> Json:
    if spec.effort == "none":
        return {"thinking": {"type": "disabled"}}
    shown = {"thinking": {"type": "adaptive", "display": "summarized"}}
    if spec.effort is None:
        return shown if spec.vendor.thinks(spec.model) else {}
    return {**shown, "output_config": {"effort": "low" if spec.effort == "minimal" else spec.effort}}


class MessagesReader(Reader):
    def __init__(self) -> None:
        self._message: Json = {}
        self._usage: Json = {}
        self._blocks: dict[int, Json] = {}
        self._parts: defaultdict[tuple[int, str], list[str]] = defaultdict(list)

    def feed(self, event: Json) -> Iterator[Piece]:
        match event.get("type"):
            case "message_start":
                self._message = {**event["message"]}
                self._usage = {**as_object(self._message.get("usage"))}
            case "content_block_start":
                block = self._blocks[event["index"]] = {**event["content_block"]}
                if block.get("type") == "tool_use":
                    yield "call", as_text(block.get("name"))
            case "content_block_delta":
                delta = event["delta"]
                for field in ("text", "thinking", "signature", "partial_json"):
                    if part := as_text(delta.get(field)):
                        self._parts[event["index"], field].append(part)
                yield "text", as_text(delta.get("text"))
                yield "reasoning", as_text(delta.get("thinking"))
                yield "call", as_text(delta.get("partial_json"))
            case "message_delta":
                self._message.update(event["delta"])
                self._usage.update(present(**as_object(event.get("usage"))))  # counts are cumulative
                self.stop_reason = as_text(self._message.get("stop_reason")) or None

    def content(self) -> Content:
        by_index = {index: dict(block) for index, block in self._blocks.items()}
        for (index, field), parts in self._parts.items():
            if (block := by_index.get(index)) is not None:
                block[field] = as_text(block.get(field)) + "".join(parts)
        blocks = list(by_index.values())
        return Content(
            text="".join(as_text(block.get("text")) for block in blocks),
            reasoning="\n\n".join(filter(None, (as_text(block.get("thinking")) for block in blocks))),
            calls=[_settle_call(block) for block in blocks if block.get("type") == "tool_use"],
            payload={**self._message, "content": blocks, "usage": self._usage},
            reasoned=any(block.get("type") in ("thinking", "redacted_thinking") for block in blocks),
        )

    def counts(self) -> Counts:
        names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        fresh, output, read, written = (self._usage.get(name) for name in names)
        return Counts(fresh, output, read, written, input_has_cache=False)

    def ending(self) -> Ending | None:
        return ENDINGS.get(self.stop_reason)


def _settle_call(block: Json) -> Call:
    """Moves the streamed arguments to the block's `input`. Broken ones stay as they came."""
    args = parse_arguments(as_text(block.pop("partial_json", "")) or compact(block.get("input", {})))
    block["input" if isinstance(args, dict) else "partial_json"] = args
    return Call(as_text(block.get("name")), args, as_text(block.get("id")))


API = Api("messages", "anthropic", "/v1/messages", replay, rebuild, body, MessagesReader)
