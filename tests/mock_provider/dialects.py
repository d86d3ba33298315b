"""How real servers bend a Chat Completions stream. Each row is a value for `Say.dialect`, with its source."""

import json
from collections.abc import Callable
from dataclasses import dataclass

REPLY_ID = "chatcmpl-1"


@dataclass(frozen=True)
class Dialect:
    source: str
    rewrite: Callable

    def __call__(self, events):
        return self.rewrite(list(events))


def choice_of(event):
    return event["choices"][0] if isinstance(event, dict) and event["choices"] else {"delta": {}}


def chunk(delta, **choice):
    return {"id": REPLY_ID, "choices": [{"index": 0, "delta": delta, "finish_reason": None, **choice}]}


@dataclass
class Made:
    """A call as the model made it."""

    index: int
    id: str
    name: str
    pieces: list[str]

    def part(self, arguments, **labels):
        """A fragment under the call's index. A label given as None is left out."""
        labels = {key: value for key, value in ({"index": self.index} | labels).items() if value is not None}
        name = {"name": labels.pop("name")} if "name" in labels else {}
        return labels | {"function": name | {"arguments": arguments}}

    def head(self, arguments="", **labels):
        return self.part(arguments, **{"id": self.id, "type": "function", "name": self.name} | labels)

    def whole(self, **labels):
        return self.head(self.text, **labels)

    def streamed(self, **labels):
        return [self.head(**labels), *(self.part(p, index=labels.get("index", self.index)) for p in self.pieces)]

    @property
    def text(self):
        return "".join(self.pieces)

    @property
    def so_far(self):
        return ["".join(self.pieces[: at + 1]) for at in range(len(self.pieces))]


def calls(source, chunks):
    """`chunks` turns the calls into the `tool_calls` list of each chunk."""

    def rewrite(events):
        made, others, place = [], [], 0
        for event in events:
            for fragment in choice_of(event)["delta"].get("tool_calls", ()):
                if "id" in fragment:
                    made.append(Made(fragment["index"], fragment["id"], fragment["function"]["name"], []))
                else:
                    made[-1].pieces.append(fragment["function"]["arguments"])
                place = len(others)
                break
            else:
                others.append(event)
        return [*others[:place], *(chunk({"tool_calls": uses}) for uses in chunks(made) if uses), *others[place:]]

    return Dialect(source, rewrite)


def each_call(source, fragments):
    """`fragments` turns one call into its fragments, which go one to a chunk."""
    return calls(source, lambda made: [[fragment] for call in made for fragment in fragments(call)])


def each_event(source, change):
    """`change` edits a chunk and its choice in place."""

    def rewrite(events):
        for event in events:
            if isinstance(event, dict):
                change(event, choice_of(event))
            yield event

    return Dialect(source, rewrite)


def finish(source, reason, **more):
    def change(event, choice):
        if choice.get("finish_reason"):
            choice.update(finish_reason=reason, **more)

    return each_event(source, change)


def usage_moved(source, move):
    """The usage comes with the finish reason, where `move` puts it, and has no chunk of its own."""

    def rewrite(events):
        *start, last, counted, done = events
        move(last, counted["usage"])
        return [*start, last, done]

    return Dialect(source, rewrite)


def thinking_in_total(event, choice):
    if usage := event.get("usage"):
        usage.update(total_tokens=usage["prompt_tokens"] + usage["completion_tokens"], completion_tokens=1)


def content_parts(event, choice):
    delta = choice["delta"]
    if thought := delta.pop("reasoning_content", None) or delta.pop("reasoning", None):
        delta["content"] = [{"type": "thinking", "thinking": [{"type": "text", "text": thought}]}]
    elif delta.get("content"):
        delta["content"] = [{"type": "text", "text": delta["content"]}]


def compacted(text):
    return json.dumps(json.loads(text or "{}"), separators=(",", ":"), ensure_ascii=False)


CALLS = {
    "whole, with no id or index": each_call("Arize-ai/phoenix pull 11376", lambda c: [c.whole(id="", index=None)]),
    "whole, with no id or index, in one chunk": calls(
        "can1357/oh-my-pi pull 4417", lambda made: [[c.whole(id=None, index=None) for c in made]]
    ),
    "whole, all at index 0": each_call("Ollama, in vercel/ai pull 14277", lambda c: [c.whole(index=0)]),
    "streamed, with no index": each_call("SamSaffron/term-llm pull 314", lambda c: c.streamed(index=None)),
    "streamed, all at index 0": each_call("BerriAI/litellm 5231", lambda c: c.streamed(index=0)),
    "indexes from 1": each_call("LiteLLM, in pipecat-ai/pipecat 4987", lambda c: c.streamed(index=c.index + 1)),
    "every head at index 0": each_call("agno-agi/agno pull 8880", lambda c: [c.head(index=0), *map(c.part, c.pieces)]),
    "a new index on each fragment": each_call(
        "dirac-run/dirac pull 215",
        lambda c: [c.head(), *(c.part(p, index=c.index + 1 + at) for at, p in enumerate(c.pieces))],
    ),
    "a new id on each fragment": each_call(
        "cubist38/mlx-openai-server pull 216",
        lambda c: [c.head(), *(c.part(p, id=f"{c.id}_{at}") for at, p in enumerate(c.pieces))],
    ),
    "the reply's id on every call": each_call("LocalAI, chat_stream_workers.go", lambda c: [c.whole(id=REPLY_ID)]),
    "id and name on each fragment": each_call("mcowger/plexus pull 722", lambda c: [c.head(), *map(c.head, c.pieces)]),
    "id and name again at the end": each_call("vllm-project/vllm pull 31438", lambda c: [*c.streamed(), c.head()]),
    "the name in parts": each_call(
        "NVIDIA-NeMo/Switchyard pull 785",
        lambda c: [c.head(name=c.name[:3]), c.part("", name=c.name[3:]), *map(c.part, c.pieces)],
    ),
    "arguments as an object": each_call(
        "MiniMax, in can1357/oh-my-pi pull 1779", lambda c: [c.head(json.loads(c.text or "{}"))]
    ),
    "cumulative arguments": each_call(
        "NousResearch/hermes-agent pull 35718", lambda c: [c.head(), *map(c.part, c.so_far)]
    ),
    "the arguments twice": each_call("lidge-jun/opencodex 361", lambda c: [c.head(), c.part(c.text), c.part(c.text)]),
    "each call again at the end, respelled": calls(
        "elizaOS/eliza pull 16973",
        lambda made: [*([f] for c in made for f in c.streamed()), [c.head(compacted(c.text)) for c in made]],
    ),
    "one call at several indexes": each_call(
        "mudler/LocalAI 9722",
        lambda c: [c.head(index=3 * c.index), c.whole(index=3 * c.index + 1), *c.streamed(index=3 * c.index + 2)],
    ),
}
SHARED_ID = each_call("HKUDS/nanobot pull 3943", lambda c: c.streamed(id="call_0"))
"""Apart from `CALLS`, since two equal calls in this dialect read as one call at several indexes."""

USAGE = {
    "in an extension": usage_moved(
        "groq/groq-python, chat_completion_chunk.py", lambda event, usage: event.update(x_groq={"usage": usage})
    ),
    "in the choice": usage_moved(
        "Moonshot, in earendil-works/pi 2017", lambda event, usage: choice_of(event).update(usage=usage)
    ),
    "with the finish reason": usage_moved("BerriAI/litellm 17136", lambda event, usage: event.update(usage=usage)),
    "thinking only in the total": each_event("Gemini; router-for-me/CLIProxyAPI 5733", thinking_in_total),
}
CONTENT_PARTS = each_event("Mistral, in BerriAI/litellm 16272; sent back as in vercel/ai pull 17971", content_parts)
STOPPED_IN_AN_EXTENSION = usage_moved(
    "groq/groq-python, chat_completion_chunk.py", lambda event, usage: event.update(x_groq={"error": "over capacity"})
)

FINISHES = {
    "complete": [
        finish("Together, in openai/openai-dotnet pull 267", "eos"),
        finish("spring-projects/spring-ai pull 4900", "eos_token"),
        finish("TGI, router/src/lib.rs", "stop_sequence"),
    ],
    "refusal": [
        finish("Z.ai, in earendil-works/pi pull 1509", "sensitive"),
        finish("Gemini, in HKUDS/Vibe-Trading pull 308", "SAFETY"),
        finish("Gemini, in HKUDS/Vibe-Trading pull 308", "PROHIBITED_CONTENT"),
    ],
    "output_limit": [finish("vLLM, v1/engine/__init__.py", "repetition")],
    "context_limit": [finish("Mistral, in vercel/ai's provider", "model_length")],
    "malformed_call": [
        finish("Gemini, as its users logged it", "function_call_filter: MALFORMED_FUNCTION_CALL"),
        finish("OpenRouter, as its users logged it", "error", native_finish_reason="MALFORMED_FUNCTION_CALL"),
    ],
    None: [
        finish("vLLM, v1/engine/__init__.py", "abort"),
        finish("vLLM, v1/engine/__init__.py", "error"),
        finish("Z.ai, in earendil-works/pi pull 1509", "network_error"),
        finish("DeepSeek", "insufficient_system_resource"),
        finish("Ollama after an error in mid-stream, middleware/openai.go", None),
    ],
}
"""By the ending that each means. None: the server gave up."""
