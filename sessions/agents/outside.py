"""Presents an agent that runs its own loop as an ordinary `Agent`, which gives one turn at a time.

Each call that the agent sends becomes a turn. The agent gets that call's result when Banco asks for the next turn, so
at a breakpoint it simply waits.
"""

import asyncio
import secrets
import time
from collections import deque
from dataclasses import asdict, fields, replace
from typing import Any, NamedTuple

from banco.envs.contract.call import Call, parse_arguments
from banco.envs.contract.results import ko_result
from banco.sessions.agents.replies import is_valid_usage
from banco.sessions.agents.server import Json, Refused, Server
from banco.sessions.core.log import Log
from banco.sessions.core.session import storable_call
from banco.sessions.core.stored_text import digest
from banco.sessions.core.turns import Conversation, Exchange, Fault, Reply, Stream, Usage
from banco.sessions.players.driver import Interrupted
from banco.sessions.players.environment import KeyFilter
from banco.sessions.players.spec import PlayerSpec

_OVER = "This session is over, so it takes no more calls."
_MAX_WAITING = 256
_MAX_TOOL_NAME = 200
_USAGE_KEYS = [field.name for field in fields(Usage)]


class _Waiting(NamedTuple):
    """A call, and where to put the answer that the agent is waiting for. None as the answer refuses the call."""

    call: Call
    answer: "asyncio.Future[Json | None]"


class OutsideAgent:
    """One session's agent, which reaches Banco through `handle`. By itself, this class serves `attach:` players."""

    def __init__(self, spec: PlayerSpec, log: Log, server: Server, keys: KeyFilter) -> None:
        self.spec, self._server = spec, server
        self._brief, self._lang = log.brief, log.item.lang
        self.handle = server.add(self._serve)
        self.connected = False
        """Whether the agent has made a request yet."""
        self._keys = keys.with_key(self.handle.partition("-")[2])
        self._seconds_left = spec.timeout
        self._queue: deque[_Waiting] = deque()
        self._proposed: _Waiting | None = None
        self._final_text: str | None = None
        self._is_closed = False
        self._changed = asyncio.Event()
        self._usage, self._has_reported_usage = Usage(), False
        self._prompt: str | None = None
        self._stored_prompt: str | None = None

    @property
    def stderr(self) -> str:
        """The end of what the agent has written to stderr. Banco sees that only for a command."""
        return ""

    async def reply(self, conversation: Conversation, stream: Stream) -> Reply:
        """Answers the call that was last proposed, then waits for the agent's next call or for its end."""
        self._answer_proposed(conversation, over=False)
        try:
            await self._start()
            await self._wait_for_turn()
            if not self._queue:
                return self._turn(await self._final_reply(), is_last=True)
        except asyncio.CancelledError:
            if self._usage == Usage():
                raise  # nothing is lost: its stderr and prompt go with the next turn
            raise Interrupted(self._turn()) from None
        except Fault as fault:
            await self.aclose()
            raise replace(fault, partial=self._turn(is_last=fault.kind != "provider")) from None
        self._proposed = self._queue.popleft()
        return replace(self._turn(), calls=[self._proposed.call])

    async def aclose(self, conversation: Conversation | None = None) -> None:
        """Ends the session for the agent. It gets the result of its last call if `conversation` holds that."""
        self._is_closed = True
        self._answer_proposed(conversation, over=True)
        while self._queue:
            _resolve(self._queue.popleft(), None)
        self._server.remove(self.handle)

    async def _start(self) -> None:
        """Waits until the agent is there. The time that a user takes to start it does not count as the agent's."""
        while not self.connected:
            await self._next_change()

    @property
    def _has_ended(self) -> bool:
        return self._final_text is not None

    async def _final_reply(self) -> str:
        """Returns the text with which the agent has ended, or raises the Fault that ended it."""
        return self._final_text or ""

    def _new_stderr(self) -> str:
        """Returns what the agent has written to stderr since the last turn."""
        return ""

    async def _next_change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    async def _wait_for_turn(self) -> None:
        began = time.monotonic()
        try:
            async with asyncio.timeout(self._seconds_left):
                while not (self._queue or self._has_ended):
                    await self._next_change()
        except TimeoutError:
            raise self.spec.out_of_time() from None
        finally:
            self._seconds_left -= time.monotonic() - began

    def _answer_proposed(self, conversation: Conversation | None, over: bool) -> None:
        if (waiting := self._proposed) is None:
            return
        self._proposed = None
        exchanges = [part for part in conversation.history if isinstance(part, Exchange)] if conversation else []
        results = {call.id: result for exchange in exchanges for call, result in exchange.calls}
        if waiting.call.id in results:
            _resolve(waiting, {"result": results[waiting.call.id], "over": over})
        else:  # the user dropped the call or took over, which looks the same at every amount of feedback
            _resolve(waiting, None if over else {"result": ko_result(language=self._lang), "over": False})

    def _turn(self, text: str = "", is_last: bool = False) -> Reply:
        """Returns a reply that carries all that the agent has reported or written since the last one."""
        usage, self._usage = self._usage, Usage()
        raw: Json = {}
        if stderr := self._new_stderr():
            raw["stderr"] = stderr
        if self._prompt is not None and self._prompt != self._stored_prompt:
            raw |= {"prompt": self._prompt, "prompt_digest": self._digest_of(self._prompt)}
            self._stored_prompt = self._prompt
        # An agent may report once for many turns. Its cost is unknown only if it ends without having reported any.
        if usage == Usage() and (self._has_reported_usage or not is_last):
            raw["billed"] = False
        return Reply(self._keys.hide(text), usage=usage, raw=raw or None)

    def _digest_of(self, prompt: str) -> str:
        """Identifies a prompt without the rules and the request that it may quote, since those vary with the task."""
        for quoted in filter(None, (self._brief.system.strip(), self._brief.prompt.strip())):
            prompt = prompt.replace(quoted, "")
        return digest(prompt.strip())[:8]

    async def _serve(self, request: Json) -> Json:
        self.connected = True
        self._changed.set()
        match request:
            case {"op": "brief"}:
                return {**asdict(self._brief), "lang": self._lang}
            case {"op": "report"}:
                self._report(request.get("usage"), request.get("prompt"))
            case {"op": "call" | "finish"} if self._has_ended or self._is_closed:
                raise Refused(_OVER)
            case {"op": "call", "tool": str(tool)}:
                return await self._call(tool, request.get("args", {}))
            case {"op": "finish"} if isinstance(request.get("text", ""), str):
                self._final_text = request.get("text", "")
            case _:
                raise Refused('The op of a request is "brief", "report", "call" with a tool, or "finish" with a text.')
        return {}

    async def _call(self, tool: str, args: Any) -> Json:
        if len(self._queue) >= _MAX_WAITING:
            raise Refused(f"{_MAX_WAITING} calls are already waiting: wait for their results before you send more.")
        call = storable_call(Call(tool[:_MAX_TOOL_NAME], parse_arguments(args) if isinstance(args, str) else args))
        call = Call(self._keys.hide(call.tool), self._keys.hide(call.args), f"call_{secrets.token_hex(6)}")
        self._queue.append(waiting := _Waiting(call, asyncio.get_running_loop().create_future()))
        if (answer := await waiting.answer) is None:
            raise Refused(_OVER)
        return answer

    def _report(self, usage: Any, prompt: Any) -> None:
        if not isinstance(prompt, str | None):
            raise Refused("A reported prompt is text.")
        if usage is not None:
            is_known = isinstance(usage, dict) and usage.keys() <= set(_USAGE_KEYS)
            if not (is_known and is_valid_usage(reported := Usage(**usage))):
                raise Refused(f"A reported usage has numbers from 0 up, under any of {', '.join(_USAGE_KEYS)}.")
            costs = [part.cost_usd for part in (self._usage, reported) if part.cost_usd is not None]
            self._usage = replace(Usage.total([self._usage, reported]), cost_usd=sum(costs) if costs else None)
            self._has_reported_usage |= reported != Usage()
        if prompt is not None:
            self._prompt = self._keys.hide(prompt)


def _resolve(waiting: _Waiting, answer: Json | None) -> None:
    if not waiting.answer.done():
        waiting.answer.set_result(answer)
