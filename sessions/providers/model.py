"""A model as a player: one request a turn, streamed, with no retry."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from banco.envs.call import Call
from banco.sessions.players.contract import Conversation, Fault, Reply, Stream
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers import faults
from banco.sessions.providers.history import History
from banco.sessions.providers.key import Key
from banco.sessions.providers.pricing import is_listed, usage_of
from banco.sessions.providers.reader import Reader
from banco.sessions.providers.request import api_of, prepare
from banco.sessions.providers.turns import output_cap
from banco.sessions.providers.wire import encode

if TYPE_CHECKING:
    from banco.sessions.providers.transport import Transport

MALFORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
KEPT_OF_TOO_LARGE = 10_000
_END = object()


class Model:
    """Holds nothing about a session, so any number of them can share one. Made by `connect`."""

    def __init__(self, spec: PlayerSpec, key: Key, transport: "Transport") -> None:
        self.spec = spec
        self._api, self._key, self._transport = api_of(spec), key, transport

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def reply(self, conversation: Conversation, stream: Stream) -> Reply:
        body, history = prepare(self.spec, conversation)
        reader = self._api.reader()
        try:
            await self._read(body, reader, stream)
            fault = self._judge(reader)
        except faults.ServerError as error:
            fault = faults.explain(self.spec, self._key, error)
        except Fault as error:
            fault = error
        try:
            reply = self._assemble(reader, history)
        except RecursionError:
            reply, fault = Reply(), faults.broke_off(self.spec, "was malformed")
        if reply.raw is None:
            fault = fault or faults.too_large(self.spec)
        if fault is None:
            return reply
        # A new exception, raised outside any handler: the SDK's own chain holds the request, and so the key.
        raise replace(fault, message=self._key.hide(fault.message), partial=reply)

    async def _read(self, body: bytes, reader: Reader, stream: Stream) -> None:
        size = 0
        async with self._transport.events(self._api.path, body) as events:
            while True:
                try:
                    event: Any = await anext(events, _END)
                    if event is _END:
                        return
                    pieces = [piece for piece in reader.feed({**event}) if piece[1]]
                except MALFORMED:
                    raise faults.broke_off(self.spec, "was malformed") from None
                for kind, text in pieces:
                    size += len(text)
                    if size > faults.MAX_REPLY_BYTES:
                        raise faults.too_large(self.spec)
                    stream(kind, self._key.hide(text))

    def _judge(self, reader: Reader) -> Fault | None:
        # llama.cpp's Responses calls a reply completed even when the cap cut it.
        at_cap = self._api.name == "responses" and reader.counts().output == output_cap(self.spec)
        match reader.ending():
            case "complete" if at_cap:
                return faults.output_limit(self.spec)
            case "complete" | "refusal":
                return None
            case "output_limit":
                return faults.output_limit(self.spec)
            case "context_limit":
                return faults.context_limit(self.spec)
        reason = f" ({self._key.hide(reader.stop_reason)[:60]!r})" if reader.stop_reason else ""
        return faults.broke_off(self.spec, f"ended early{reason}")

    def _assemble(self, reader: Reader, history: History) -> Reply:
        """What has been read. Of a reply that is too large, only the start of the text and the usage."""
        content, hide = reader.content(), self._key.hide
        text, usage = hide(content.text), usage_of(self.spec, reader.counts())
        if max(len(encode(content.payload)), len(text) + len(content.reasoning)) > faults.MAX_REPLY_BYTES:
            return Reply(text[:KEPT_OF_TOO_LARGE], usage=usage)
        # A refusal can cut a call short, and it ends the session.
        made = [] if reader.ending() == "refusal" else content.calls
        calls = tuple(Call(hide(call.tool), hide(call.args), hide(call.id)) for call in made)
        raw = history.raw(hide(content.payload), calls, content.reasoned)
        return Reply(text, calls, hide(content.reasoning), hide(reader.stop_reason), usage, raw)


async def connect(spec: PlayerSpec) -> Model:
    """Makes no request. The slow imports and the TLS set-up run on a thread, to keep a screen alive."""
    api_of(spec)
    spec.require_key()
    return await asyncio.to_thread(_load, spec)


def _load(spec: PlayerSpec) -> Model:
    from banco.sessions.providers.transport import Transport

    key = Key(spec)
    if spec.price is None:
        is_listed(spec.provider, spec.model)  # loads the price list
    try:
        return Model(spec, key, Transport(spec, key))
    except (ImportError, OSError, ValueError) as error:
        cause = type(error).__name__  # its text may quote a proxy's password
    fix = "check --base-url, and the proxy and certificate variables"
    raise Fault(f"Cannot set up a client for {spec.name} ({cause}): {fix}.", fatal=True)
