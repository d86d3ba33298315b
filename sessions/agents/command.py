"""Plays a session with a `cmd:` player, whose command is started once for that session."""

import signal
import sys

from banco.sessions.agents.client import HANDLE_VARIABLE
from banco.sessions.agents.outside import OutsideAgent
from banco.sessions.agents.processes import Process
from banco.sessions.agents.server import Server
from banco.sessions.core.log import Log
from banco.sessions.core.turns import Conversation, Fault
from banco.sessions.players import agent_code
from banco.sessions.players.environment import KeyFilter, command_environment
from banco.sessions.players.spec import PlayerSpec

if sys.platform == "win32":
    from banco.sessions.agents.windows_processes import Launcher as Launcher
else:
    from banco.sessions.agents.posix_processes import Launcher as Launcher

_STDERR_A_TURN = 16_000
"""The most characters of stderr that a turn stores. `Process` keeps more, so that keys are hidden before the cut."""
_SECONDS_TO_EXIT = 2.0
"""How long a command may go on after it has been told that its session is over."""


class CommandAgent(OutsideAgent):
    """Starts the command at the first turn. Its stdout is the final reply, and any exit status but 0 is a crash."""

    def __init__(self, spec: PlayerSpec, log: Log, server: Server, keys: KeyFilter, launcher: Launcher) -> None:
        super().__init__(spec, log, server, keys)
        self._launcher = launcher
        self._process: Process | None = None
        self._stderr_stored = 0

    @property
    def stderr(self) -> str:
        return self._text_of(self._process.stderr) if self._process else ""

    async def aclose(self, conversation: Conversation | None = None) -> None:
        """Ends the session for the command, and then the command itself with all its descendants."""
        is_waiting = self._proposed is not None
        await super().aclose(conversation)
        if self._process:
            try:
                if is_waiting and conversation:
                    await self._process.wait(_SECONDS_TO_EXIT)
            finally:
                await self._process.stop()

    async def _start(self) -> None:
        if self._process:
            return
        job = {
            "argv": agent_code.words_of(self.spec.model),
            "folder": self.spec.folder,
            "environment": command_environment() | {HANDLE_VARIABLE: self.handle},
            "stdin": f"{self._brief.system}\n\n{self._brief.prompt}\n",
        }
        try:
            self._process = self._launcher.start(job, self._changed.set)
        except OSError as error:
            raise self._cannot_start(error.strerror) from None

    @property
    def _has_ended(self) -> bool:
        process = self._process
        return super()._has_ended or (process is not None and (process.ending is not None or process.overflowed))

    async def _final_reply(self) -> str:
        process = self._process
        assert process
        if self._final_text is not None:  # it may still report its usage, or print its reply
            await process.wait(_SECONDS_TO_EXIT)
            await process.stop()
            return self._final_text or ("" if process.overflowed else process.stdout.decode(errors="replace").strip())
        if process.overflowed:
            raise Fault("The agent printed more than 1 MiB as its final reply: send logs to stderr.", "output_limit")
        match process.ending:
            case {"status": 0}:
                return process.stdout.decode(errors="replace").strip()
            case {"status": int(status)}:
                how = f"exited with status {status}" if status > 0 else f"was ended by a signal ({_named(-status)})"
                last_line = self.stderr.strip().rpartition("\n")[2][:300]
                raise Fault(f"The agent {how}{f': {last_line}' if last_line else '.'}", "agent_crash")
            case {"error": reason}:
                raise self._cannot_start(reason)
        raise Fault("The process that supervised the agent was killed.", "agent_crash")

    def _cannot_start(self, reason: str | None) -> Fault:
        fix = "check the program, its permissions and, in a script, its #! line"
        return Fault(f"{self.spec.name} cannot be started ({reason}): {fix}.", "setting")

    def _new_stderr(self) -> str:
        if self._process is None or not (new := self._process.stderr_size - self._stderr_stored):
            return ""
        self._stderr_stored += new
        return self._text_of(self._process.stderr[-new:])

    def _text_of(self, stderr: bytearray) -> str:
        text: str = self._keys.hide(stderr.decode(errors="replace"))
        return text if len(text) <= _STDERR_A_TURN else f"…{text[-_STDERR_A_TURN:]}"


def _named(number: int) -> str:
    return signal.strsignal(number) or str(number)
