"""Shows what a command or an attached agent is doing, and how an attached agent reaches its session."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widgets import Static

from banco.sessions import shell
from banco.sessions.debugging.debugger import Debugger
from banco.tui.output.styled.basics import ACCENT, DIM, WARN, fitted, lines, styled

if TYPE_CHECKING:
    from banco.sessions.agents.outside import OutsideAgent

_REFRESH_SECONDS = 0.2
_STDERR_LINES = 2


def line_to_paste(agent: "OutsideAgent") -> str:
    """Returns the shell command that gives another terminal the session's handle."""
    return shell.set_variable("BANCO_SESSION", agent.handle)


class AgentPanel(Static):
    """A few lines under the transcript. They are redrawn on a timer, so an agent cannot flood the screen."""

    def __init__(
        self, debugger: Debugger, agent: Callable[[], "OutsideAgent | None"], running: Callable[[], bool]
    ) -> None:
        super().__init__(id="agent", classes="panel", markup=False)
        self._debugger, self._agent, self._is_playing = debugger, agent, running
        self._shown = Content()

    def on_mount(self) -> None:
        self.draw()
        self.set_interval(_REFRESH_SECONDS, self.draw)

    def draw(self) -> None:
        agent, debugger = self._agent(), self._debugger
        self.set_class(agent is not None and not debugger.session.over, "-playing")
        if agent is None or debugger.session.over:
            return
        is_attached = agent.spec.provider == "attach"
        rows = [self._activity(agent)]
        if not (debugger.session.pending and self.screen.has_class("-short")):  # the pending diff needs the room
            rows += _instructions(agent) if is_attached else self._stderr(agent)
        if (text := lines(rows)) != self._shown:
            self.border_title = "Attached agent" if is_attached else "Command"
            self.border_subtitle = "y copies the line" if is_attached and len(rows) > 1 else None
            self._shown = text
            self.update(text)

    def _activity(self, agent: "OutsideAgent") -> Content:
        session, has_started = self._debugger.session, agent.connected or agent.spec.provider == "cmd"
        if self._debugger.by_hand:
            return styled("The agent waits, and is not told of your calls. t hands back.", WARN)
        if self._is_playing():
            return styled(f"● Waiting for the agent{'’s next call' if has_started else ' to connect'}", ACCENT)
        if session.current and not session.pending:
            return styled("The agent has finished. space ends the session.", WARN)
        if session.pending:
            return styled("The agent waits for this call’s result, and no time is counted.", WARN)
        if not has_started:
            return styled("Waiting for the agent. Its calls are played once you press r or space.", WARN)
        return styled("Paused: the agent’s calls wait until you press r or space.", WARN)

    def _stderr(self, agent: "OutsideAgent") -> list[Content]:
        width = max(self.app.size.width - 4, 8)
        return [fitted(styled(row[:width], DIM), width) for row in agent.stderr.strip().splitlines()[-_STDERR_LINES:]]


def _instructions(agent: "OutsideAgent") -> list[Content]:
    paste = styled(line_to_paste(agent), "" if agent.connected else "bold")
    finish = styled("When it is done: banco call --finish 'its final reply'", DIM)
    if agent.connected:
        return [paste, finish]
    return [styled("Paste this line in another terminal, and start your agent there:", DIM), paste, finish]
