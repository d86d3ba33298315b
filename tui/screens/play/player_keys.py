"""The play screen's keys that drive a model or a bot, and intervene in its turns."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from textual import work
from textual.worker import Worker

from banco.sessions.core.turns import Fault
from banco.sessions.debugging.breakpoints import Breakpoints
from banco.sessions.players.spec import PlayerSpec
from banco.tui.screens.play.board import Board
from banco.tui.widgets.dialogs.basic import FormDialog
from banco.tui.widgets.forms.tool_panel import ToolPanel
from banco.tui.widgets.workers import cancel

if TYPE_CHECKING:
    from banco.sessions.agents.outside import OutsideAgent
    from banco.tui.screens.play.agent_panel import AgentPanel


class PlayerKeys(Board):
    """Each action asks the debugger to do the work, and then redraws."""

    _worker: Worker[None] | None = None
    _agent_panel: "AgentPanel | None" = None

    def on_mount(self) -> None:
        self._update_agent()

    def outside_agent(self) -> "OutsideAgent | None":
        """Returns the session's command or attached agent, while it has one."""
        return self.banco.agents.outside(self.debugger.log)

    def action_copy(self) -> None:
        from banco.tui.screens.play.agent_panel import line_to_paste

        if agent := self.outside_agent():
            self.app.copy_to_clipboard(line_to_paste(agent))
            self.notify("Copied the line. Paste it in the terminal where you start your agent.")

    def action_step(self) -> None:
        self._start_playing(one_turn=True)

    def action_run(self) -> None:
        self._start_playing(one_turn=False)

    def action_pause(self) -> None:
        if self._worker:
            cancel(self._worker)

    def action_edit(self) -> None:
        self.action_tab("tools")
        self.tools.edit(self.debugger.session.pending[0])

    def on_tool_panel_edited(self, edited: ToolPanel.Edited) -> None:
        with self._acting():
            if edited.call:
                self.debugger.edit(edited.call)
        self.call_after_refresh(self.focus_main)

    def action_drop(self) -> None:
        with self._acting():
            self.debugger.edit(None)

    def action_again(self) -> None:
        self.debugger.ask_again()
        self.action_step()

    def action_message(self) -> None:
        self.debugger.require_conversation()

        def send(text: str | None) -> None:
            with self._acting():
                self.debugger.send(text or "")

        lead = "The player reads it before its next turn. A pending turn is set aside and asked for again."
        self.app.push_screen(FormDialog("Send a message", lead, {"message": ""}, str, "Send"), send)

    def action_take_over(self) -> None:
        with self._acting():
            self.debugger.take_over()
        self.focus_main()

    def action_hand_back(self) -> None:
        with self._acting():
            if self.debugger.spec.is_agent:
                self.debugger.require_player(self.banco.agents)
            self.debugger.hand_back()
        self.focus_main()

    def action_player(self) -> None:
        from banco.tui.widgets.dialogs.player_picker import pick_player  # the first frame does not wait for dialogs

        def switch(spec: PlayerSpec) -> None:
            with self._acting():
                self.debugger.switch(spec)
                self.banco.warn_of_lost_reasoning(spec, self.debugger.log)
            self.focus_main()

        pick_player(self.banco, switch, among=lambda spec: not (spec.runs_own_loop and self.debugger.log.turns))

    def action_breakpoints(self) -> None:
        from banco.tui.screens.play.dialogs import BreakpointDialog

        def chosen(breakpoints: Breakpoints) -> None:
            self.debugger.breakpoints = self.banco.breakpoints = breakpoints
            self.redraw()

        BreakpointDialog(self.debugger.breakpoints, self.scenario.edition.tools).ask(chosen)

    @contextmanager
    def _acting(self) -> Iterator[None]:
        """Shows any error raised in the block, and then redraws with the cursor at the end of the session."""
        with self.banco.showing_errors():
            yield
        self.transcript.action_last()
        self.redraw()
        self._update_agent()

    def _start_playing(self, one_turn: bool) -> None:
        self.debugger.reload_agent()
        self.debugger.require_player(self.banco.agents)  # here, since the worker hides faults once the session is over
        self.running = True
        self.transcript.action_last()
        self._turn_taken()
        self._worker = self._play(one_turn)

    @work
    async def _play(self, one_turn: bool) -> None:
        try:
            with self.banco.showing_errors():
                try:
                    await self.debugger.go(self.banco.agents, self.live, self._turn_taken, one_turn)
                except Fault:
                    if not self.debugger.session.over:  # otherwise the verdict panel shows the fault
                        raise
        finally:
            self.running = False
            self._turn_taken()

    def _turn_taken(self) -> None:
        if self.is_running and self.query("#verdict"):  # not while the screen is being taken down
            spec = self.debugger.spec
            self.live.wait(self.running and (spec.is_model or spec.provider == "python"))
            self.redraw()
            self._update_agent()

    def _update_agent(self) -> None:
        """Starts or ends a user's own agent as the session requires, and shows the panel of one with its own loop."""
        if self.debugger.spec.is_agent or self.outside_agent():
            self._update_agent_and_panel()

    @work
    async def _update_agent_and_panel(self) -> None:
        with self.banco.showing_errors():
            await self.debugger.update_agent(self.banco.agents)
        if self._agent_panel:
            self._agent_panel.draw()
        elif self.debugger.spec.runs_own_loop:
            from banco.tui.screens.play.agent_panel import AgentPanel

            self._agent_panel = AgentPanel(self.debugger, self.outside_agent, lambda: self.running)
            self.mount(self._agent_panel, before="#verdict")
        self.refresh_bindings()
