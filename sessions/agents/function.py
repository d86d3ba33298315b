"""Plays a session with a `python:` player, whose function is called for each turn."""

import asyncio
import inspect
import pickle
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from banco.envs.catalog.sources import run_as_module
from banco.envs.contract.call import Call
from banco.envs.contract.errors import UsageError, nearest
from banco.sessions.agents.player_loop import PlayerLoop
from banco.sessions.agents.printing import divert_prints
from banco.sessions.agents.replies import checked_reply
from banco.sessions.agents.threads import Raised, Threads
from banco.sessions.core.turns import Conversation, Exchange, Fault, Reply, Stream
from banco.sessions.players import agent_code
from banco.sessions.players.environment import KeyFilter
from banco.sessions.players.spec import PlayerSpec

Function = Callable[[Conversation], Any]
_LONGEST_TRACEBACK = 16_000


async def load(spec: PlayerSpec, threads: Threads, keys: KeyFilter) -> Function:
    """Runs the player's file, and returns its function. Raises a Fault that stops the player if there is none."""
    file, name = agent_code.file_and_function(spec.model)
    divert_prints()
    try:
        async with asyncio.timeout(max(spec.timeout, 60)):  # a short limit for a session may not fit its imports
            module = await threads.call(partial(_run_file, agent_code.path_of(file, spec.folder)))
    except Raised as raised:
        raise Fault(f"{spec.name} cannot be loaded: {keys.hide(_summary(raised.error))}", "setting") from None
    except TimeoutError:
        raise Fault(f"{spec.name} cannot be loaded: {file} does not finish running.", "setting") from None
    function: Function | None = getattr(module, name, None)
    if not callable(function):
        defined = [key for key, value in vars(module).items() if inspect.isfunction(value)]
        raise Fault(f"{file} has no function {name!r}. {nearest(name, defined) if defined else ''}".strip(), "setting")
    return function


def _run_file(path: Path) -> ModuleType:
    """Runs a file as a module that can import its neighbours."""
    path = path.resolve()
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that a neighbour cannot hide a module that Banco has yet to load
    return run_as_module(f"banco_player_{path.stem}", path, path.read_bytes())


class FunctionAgent:
    """Calls the function for one session, and keeps that session to its time limit."""

    def __init__(
        self, spec: PlayerSpec, function: Function, threads: Threads, loop: PlayerLoop, keys: KeyFilter
    ) -> None:
        self._spec, self._function, self._keys = spec, function, keys
        self._threads, self._loop = threads, loop
        self._seconds_left = spec.timeout
        self._tools: Any = None
        self._history: list[Exchange | str] = []

    async def reply(self, conversation: Conversation, stream: Stream) -> Reply:
        began = time.monotonic()
        try:
            async with asyncio.timeout(self._seconds_left):
                returned = await self._call(self._copy_of(conversation))
        except Raised as raised:
            raise self._crash(raised.error) from None
        except TimeoutError:
            await self._loop.replace_if_blocked()
            raise self._spec.out_of_time() from None
        finally:
            self._seconds_left -= time.monotonic() - began
        try:
            reply = checked_reply(returned)
        except UsageError as error:
            raise Fault(
                f"The function returned an unusable {type(returned).__name__}. {error}", "agent_crash"
            ) from None
        hide = self._keys.hide
        calls = [Call(hide(call.tool), hide(call.args), hide(call.id)) for call in reply.calls]
        return Reply(hide(reply.text), calls, hide(reply.reasoning), hide(reply.stop_reason), reply.usage)

    async def _call(self, conversation: Conversation) -> Any:
        returned = await self._threads.call(partial(self._function, conversation))
        return await self._loop.result_of(returned) if inspect.isawaitable(returned) else returned

    def _copy_of(self, conversation: Conversation) -> Conversation:
        """Returns a copy that the function may change. Each part is copied once, since a history only grows."""
        self._tools = self._tools or _copy(conversation.tools)
        for part in conversation.history[len(self._history) :]:
            if isinstance(part, Exchange):
                calls = [(Call(call.tool, _copy(call.args), call.id), _copy(result)) for call, result in part.calls]
                part = Exchange(part.text, calls)
            self._history.append(part)
        return Conversation(conversation.system, conversation.prompt, self._tools, list(self._history))

    def _crash(self, error: BaseException) -> Fault:
        report = self._keys.hide("".join(traceback.format_exception(error)))[-_LONGEST_TRACEBACK:]
        message = f"The function raised {self._keys.hide(_summary(error))[:400]}"
        return Fault(message, "agent_crash", partial=Reply(raw={"stderr": report}))


def _summary(error: BaseException) -> str:
    """Returns an exception on one line, with the place in the player's own file at which it was raised."""
    places = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).startswith("banco_player_")
    ]
    text = " ".join(str(error).split())
    return f"{type(error).__name__}{f': {text}' if text else ''}{places[-1] if places else ''}"


def _copy(value: Any) -> Any:
    return pickle.loads(pickle.dumps(value))  # several times quicker than `deepcopy`
