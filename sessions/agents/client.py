"""The agent's side of a session's handle, which `banco call`, `banco mcp` and `Game.attach()` all use.

A handle is `PORT-TOKEN`. Each request opens a connection to that port on this machine, sends one line of JSON that
holds the token, and reads one line back. A shell agent starts `banco call` for every call, so this module imports as
little as it can.
"""

import json
import os
import re
import socket
from collections.abc import Mapping
from typing import Any

from banco.envs.contract.errors import BancoError, UsageError

Json = dict[str, Any]
HANDLE_VARIABLE = "BANCO_SESSION"
MAX_REQUEST_BYTES = 2**20

_BRIEF = ("system", "prompt", "tools")
_HANDLE = re.compile(r"([0-9]{1,5})-([0-9a-f]{32})")
_NO_HANDLE = (
    f"{HANDLE_VARIABLE} is not set. Let Banco start the agent, with --player 'cmd:COMMAND', "
    "or set it to the handle that `banco play TASK --player attach:NAME` shows."
)
_DEAD_HANDLE = "No session answers to this handle: it has ended, or Banco has quit. Each session has a new handle."


class Client:
    """Reaches the session of one handle. It keeps no connection open, so threads may share it."""

    def __init__(self, handle: str | None = None) -> None:
        """Takes the handle from BANCO_SESSION, unless one is given."""
        text = (os.environ.get(HANDLE_VARIABLE, "") if handle is None else handle).strip()
        if not text and handle is None:
            raise UsageError(_NO_HANDLE)
        parts = _HANDLE.fullmatch(text)
        if not parts or not 0 < int(parts[1]) < 2**16:
            # The text is not quoted, because most of it may be a live session's token.
            source = HANDLE_VARIABLE if handle is None else "What was given"
            raise UsageError(f"{source} is not a session's handle, which is a port, a dash and 32 hex digits.")
        self._port, self._token = int(parts[1]), parts[2]
        self.lang = "it"
        """The session's language, which is known once `brief` has been called."""

    def brief(self) -> Json:
        """Returns the session's `system`, `prompt` and `tools`."""
        answer = self._ask("brief", _BRIEF)
        self.lang = answer.get("lang", self.lang)
        return {key: answer[key] for key in _BRIEF}

    def call(self, tool: str, args: Any) -> tuple[Json, bool]:
        """Makes one call, and returns its result and whether the session is now over.

        `args` is an object, or JSON text as the agent wrote it. At a breakpoint this waits as long as the user does.
        """
        answer = self._ask("call", ("result", "over"), tool=tool, args=args)
        return answer["result"], answer["over"]

    def report(self, usage: Mapping[str, Any] | None = None, prompt: str | None = None) -> None:
        """Adds to the session's tokens and cost, and stores the agent's own prompt."""
        fields = {"usage": usage, "prompt": prompt}
        self._ask("report", (), **{name: value for name, value in fields.items() if value is not None})

    def finish(self, text: str = "") -> None:
        """Ends the session, with `text` as the agent's final reply."""
        self._ask("finish", (), text=text)

    def _ask(self, op: str, expected: tuple[str, ...], **fields: Any) -> Json:
        """Sends one request, and returns its answer, which has the `expected` keys."""
        request = json.dumps({"token": self._token, "op": op, **fields}).encode() + b"\n"
        if len(request) > MAX_REQUEST_BYTES:
            raise UsageError(f"This takes {len(request):,} bytes as JSON, and a session accepts 1 MiB: send less.")
        with socket.socket() as connection:
            try:
                connection.connect(("127.0.0.1", self._port))
                connection.sendall(request)
                with connection.makefile("rb") as stream:
                    answer = json.loads(stream.readline())
            except (ConnectionError, ValueError):
                answer = None
        if not isinstance(answer, dict) or not ("error" in answer or answer.keys() >= set(expected)):
            raise BancoError(_DEAD_HANDLE)  # the port is closed, or another program has it by now
        if "error" in answer:
            raise BancoError(answer["error"])
        return answer
