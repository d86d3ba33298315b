"""Folds a Chat Completions stream into one reply, in whichever dialect the server speaks it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from banco.envs.call import Call, parse_arguments
from banco.sessions.providers.faults import ServerError
from banco.sessions.providers.reader import Content, Counts, Ending, Piece, Reader
from banco.sessions.providers.wire import Json, as_object, as_text, compact, present

ENDINGS: dict[str | None, Ending] = {
    "stop": "complete",
    "tool_calls": "complete",
    "function_call": "complete",
    "content_filter": "refusal",
    "length": "output_limit",
}


def tool_call(call_id: str, name: str, arguments: str) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


@dataclass(slots=True)
class _OpenCall:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json = field(default_factory=dict)
    """A vendor's own fields, such as a signature, which go back with the call."""


class ChatReader(Reader):
    def __init__(self) -> None:
        self._about: Json = {}
        self._parts: defaultdict[str, list[str]] = defaultdict(list)
        self._details: list[Json] = []
        self._calls: list[_OpenCall] = []
        self._by_index: dict[object, _OpenCall] = {}

    def feed(self, event: Json) -> Iterator[Piece]:
        self._about.update(present(**{key: event.get(key) for key in ("id", "model", "provider", "usage")}))
        choice = (event.get("choices") or [{}])[0]
        if choice.get("error"):
            raise ServerError(None, choice["error"])
        self.stop_reason = as_text(choice.get("finish_reason")) or self.stop_reason
        delta = choice.get("delta") or {}
        for name in ("reasoning_content", "reasoning"):
            if part := as_text(delta.get(name)):
                self._parts[name].append(part)
        yield "reasoning", as_text(delta.get("reasoning_content") or delta.get("reasoning"))
        if text := as_text(delta.get("content")) + as_text(delta.get("refusal")):
            self._parts["content"].append(text)
            yield "text", text
        for detail in delta.get("reasoning_details") or ():
            self._add_detail({**detail})
        for fragment in delta.get("tool_calls") or ():
            yield from self._add_fragment(fragment)

    def _add_detail(self, detail: Json) -> None:
        """OpenRouter streams one block of reasoning as many entries, and wants the block back whole."""
        last = self._details[-1] if self._details else {}
        name = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(as_text(detail.get("type")))
        if name and not last.get("signature") and all(last.get(k) == detail.get(k) for k in ("type", "index")):
            joined = as_text(last.get(name)) + as_text(detail.get(name))
            last.update({key: value for key, value in detail.items() if value}, **{name: joined})
        else:
            self._details.append(detail)

    def _add_fragment(self, fragment: Json) -> Iterator[Piece]:
        index, call_id = fragment.get("index"), as_text(fragment.get("id"))
        function = as_object(fragment.get("function"))
        name = as_text(function.get("name"))
        call = self._by_index.get(index)
        # Some servers give every call the same index, or none; then only a new id tells them apart.
        if call is None or (name and call_id and call.id and call_id != call.id):
            call = self._by_index[index] = _OpenCall()
            self._calls.append(call)
        call.id = call.id or call_id
        call.extra.update({k: v for k, v in fragment.items() if v and k not in ("index", "id", "type", "function")})
        if name and name != call.name:
            call.name += name
            yield "call", name
        if arguments := function.get("arguments"):
            call.arguments.append(arguments if isinstance(arguments, str) else compact(arguments))
            yield "call", call.arguments[-1]

    def content(self) -> Content:
        texts = {name: "".join(parts) for name, parts in self._parts.items()}
        uses = [tool_call(c.id, c.name, "".join(c.arguments)) | c.extra for c in self._calls]
        message = {"role": "assistant", "content": "", **texts}
        message |= present(reasoning_details=self._details or None, tool_calls=uses or None)
        reasoning = texts.get("reasoning_content") or texts.get("reasoning", "")
        return Content(
            text=texts.get("content", ""),
            reasoning=reasoning,
            calls=[Call(c.name, parse_arguments("".join(c.arguments)), c.id) for c in self._calls],
            payload={**self._about, "finish_reason": self.stop_reason, "message": message},
            reasoned=bool(reasoning or self._details),
        )

    def counts(self) -> Counts:
        usage = as_object(self._about.get("usage"))
        cache = as_object(usage.get("prompt_tokens_details"))
        return Counts(
            usage.get("prompt_tokens"),
            usage.get("completion_tokens"),
            cache.get("cached_tokens", usage.get("prompt_cache_hit_tokens")),
            cache.get("cache_write_tokens"),
            billed_usd=usage.get("cost"),
        )

    def ending(self) -> Ending | None:
        return ENDINGS.get(self.stop_reason)
