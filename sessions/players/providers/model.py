"""A model as a player: one streamed reply a turn. Retries are the driver's."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from banco.envs.contract.call import Call
from banco.envs.contract.errors import warn
from banco.sessions.players.providers import faults
from banco.sessions.players.providers.cuts import contexts_passed, was_cut
from banco.sessions.players.providers.history import History
from banco.sessions.players.providers.pricing import is_listed, usage_of
from banco.sessions.players.providers.reader import Reader
from banco.sessions.players.providers.request import api_of, conceded, prepare
from banco.sessions.players.providers.secrets import Secrets
from banco.sessions.players.providers.server_error import ServerError
from banco.sessions.players.providers.wire import Json, encode, present
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.players.vendors import CONCESSIONS
from banco.sessions.playing.turns import Conversation, Exchange, Fault, Reply, Stream

if TYPE_CHECKING:
    from banco.sessions.players.providers.transport import Transport

MALFORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
KEPT_OF_TOO_LARGE = 10_000
SILENCE_SECONDS = 600.0
"""With no word of the reply, whatever else arrives. A model on a CPU can be silent for minutes."""
_END = object()
Tell = Callable[[str], object]


class Model:
    """Holds nothing about a session, so any number of them can share one. Made by `connect`."""

    def __init__(self, spec: PlayerSpec, secrets: Secrets, transport: "Transport", tell: Tell) -> None:
        self.spec, self._tell = spec, tell
        self._conceded: list[str] = []
        self._proven = False
        self._api, self._secrets, self._transport = api_of(spec), secrets, transport

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def reply(self, conversation: Conversation, stream: Stream) -> Reply:
        body, history = prepare(self.spec, conversation)
        fault: Fault | None
        while True:
            reader, conceding = self._api.reader(), list(self._conceded)
            sent = conceded(body, conceding)
            try:
                await self._read(encode(sent), reader, stream)
                fault = await self._cut(reader, conversation) or self._judge(reader)
            except ServerError as error:
                if self._concede(sent, error):
                    continue
                opening = not any(isinstance(entry, Exchange) for entry in conversation.history)
                fault = faults.explain(self.spec, self._secrets, error, opening, self._proven)
            except TimeoutError:
                fault = faults.broke_off(self.spec, "timed out")
            except Fault as error:
                fault = error
            break
        try:
            reply = self._assemble(reader, history, conceding)
        except RecursionError:
            reply, fault = Reply(), faults.broke_off(self.spec, "was malformed")
        if reply.raw is None:
            fault = fault or faults.too_large(self.spec)
        if fault is None:
            self._proven = True
            return reply
        # A new exception, raised outside any handler: the SDK's own chain holds the request, and so the key.
        raise replace(fault, message=self._secrets.hide(fault.message), partial=reply)

    def _concede(self, sent: Json, error: ServerError) -> bool:
        """Whether the request is worth sending again, without a field that the server has just refused."""
        for path, concession in CONCESSIONS.items():
            if error.status in (400, 422) and re.search(concession.refused, error.clues):
                if conceded(sent, [path]) == sent:
                    continue
                if path not in self._conceded:  # sessions that play at once are all refused
                    self._conceded.append(path)
                    self._tell(f"{self.spec.name} {concession.notice}.")
                return True
        return False

    async def _read(self, body: bytes, reader: Reader, stream: Stream) -> None:
        size = 0
        async with asyncio.timeout(SILENCE_SECONDS) as silence, self._transport.events(self._api.path, body) as events:
            while True:
                try:
                    event: Any = await anext(events, _END)
                    if event is _END:
                        return
                    pieces = [piece for piece in reader.feed({**event}) if piece[1]]
                except MALFORMED:
                    raise faults.broke_off(self.spec, "was malformed") from None
                if pieces and not silence.expired():
                    silence.reschedule(asyncio.get_running_loop().time() + SILENCE_SECONDS)
                for kind, text in pieces:
                    size += len(text)
                    if size > faults.MAX_REPLY_BYTES:
                        raise faults.too_large(self.spec)
                    stream(kind, self._secrets.hide(text))

    async def _cut(self, reader: Reader, conversation: Conversation) -> Fault | None:
        spec, counted = self.spec, reader.counts().input
        if not (spec.vendor.cuts_prompts and isinstance(counted, int)):
            return None
        suspects = contexts_passed(conversation, spec.model, counted)
        if was_cut(conversation, spec.model, counted) or (suspects and await self._transport.context() in suspects):
            return faults.prompt_cut(spec, counted)
        return None

    def _judge(self, reader: Reader) -> Fault | None:
        spec, ending, counts = self.spec, reader.ending(), reader.counts()
        # Some servers call a reply whole, or a call broken, when it was the cap that cut it.
        if ending == "output_limit" or (ending in ("complete", "malformed_call") and counts.output == spec.output_cap):
            return faults.output_limit(spec)
        if ending in ("complete", "refusal"):
            return None
        if ending is not None:
            return faults.context_limit(spec) if ending == "context_limit" else faults.malformed_call(spec)
        reason = f" ({self._secrets.hide(reader.stop_reason)[:60]!r})" if reader.stop_reason else ""
        return faults.broke_off(self.spec, f"ended early{reason}")

    def _assemble(self, reader: Reader, history: History, conceding: list[str]) -> Reply:
        """What has been read. Of a reply that is too large, only the start of the text and the usage."""
        content, hide = reader.content(), self._secrets.hide
        text, usage = hide(content.text), usage_of(self.spec, reader.counts())
        if max(len(encode(content.payload)), len(text) + len(content.reasoning)) > faults.MAX_REPLY_BYTES:
            return Reply(text[:KEPT_OF_TOO_LARGE], usage=usage)
        # A refusal can cut a call short, and it ends the session.
        made = [] if reader.ending() == "refusal" else content.calls
        calls = tuple(Call(hide(call.tool), hide(call.args), hide(call.id)) for call in made)
        raw = history.raw(hide(content.payload), calls, content.reasoned) | present(conceded=conceding or None)
        return Reply(text, calls, hide(content.reasoning), hide(reader.stop_reason), usage, raw)


async def connect(spec: PlayerSpec, tell: Tell = warn) -> Model:
    """Makes no request. The slow imports and the TLS set-up run on a thread, to keep a screen alive."""
    api_of(spec)
    spec.require_ready()
    if spec.caveat:
        tell(spec.caveat)
    return await asyncio.to_thread(_load, spec, tell)


def _load(spec: PlayerSpec, tell: Tell) -> Model:
    from banco.sessions.players.providers.transport import Transport

    secrets = Secrets(spec)
    if spec.price is None:
        is_listed(spec.vendor.price_list, spec.model)  # loads the price list
    try:
        return Model(spec, secrets, Transport(spec, secrets, api_of(spec).sdk), tell)
    except (ImportError, OSError, ValueError) as error:
        cause = type(error).__name__  # its text may quote a proxy's password
    fix = "check --base-url, and the proxy and certificate variables"
    raise Fault(f"Cannot set up a client for {spec.name} ({cause}): {fix}.", "access")
