"""Chat Completions, as OpenRouter, DeepSeek, Ollama and other compatible servers speak it."""

from collections.abc import Sequence

from banco.sessions.players.contract import Conversation
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers.chat_reader import ChatReader, tool_call
from banco.sessions.providers.turns import Api, SentCall, Turn, output_cap
from banco.sessions.providers.wire import Json, compact, present


def replay(payload: Json, calls: Sequence[SentCall]) -> list[Json]:
    message = {**payload["message"]}
    uses = []
    for use, call in zip(message.get("tool_calls", ()), calls, strict=True):
        arguments = use["function"]["arguments"] if call.args else "{}"
        uses.append({**use, "id": call.id, "function": {"name": call.name, "arguments": arguments}})
    return [{**message, **present(tool_calls=uses or None)}]


def rebuild(spec: PlayerSpec, text: str, calls: Sequence[SentCall]) -> list[Json]:
    uses = [tool_call(call.id, call.name, compact(call.args)) for call in calls]
    return [present(role="assistant", content=text, tool_calls=uses or None)]


def body(spec: PlayerSpec, conversation: Conversation, steps: Sequence[Turn | str]) -> Json:
    messages: list[Json] = [{"role": "system", "content": conversation.system}] if conversation.system else []
    # DeepSeek wants the field even on a turn that had no reasoning.
    required = {"reasoning_content": ""} if spec.provider == "deepseek" else {}
    for step in steps:
        if isinstance(step, str):
            messages.append({"role": "user", "content": step})
        else:
            messages += ({**required, **message} for message in step.said)
            messages += ({"role": "tool", "tool_call_id": c.id, "content": c.result} for c in step.calls)
    return present(
        model=spec.model,
        max_tokens=output_cap(spec),  # Ollama ignores the newer `max_completion_tokens`
        temperature=spec.temperature,
        **_effort(spec),
        stream=True,
        stream_options={"include_usage": True},
        tools=[{"type": "function", "function": dict(tool)} for tool in conversation.tools] or None,
        messages=messages,
    )


def _effort(spec: PlayerSpec) -> Json:
    if spec.provider == "openrouter" and spec.effort:
        return {"reasoning": {"effort": spec.effort}}
    if spec.provider == "deepseek" and spec.effort == "none":
        return {"thinking": {"type": "disabled"}}
    return {"reasoning_effort": spec.effort}


API = Api("chat", "/chat/completions", replay, rebuild, body, ChatReader)
