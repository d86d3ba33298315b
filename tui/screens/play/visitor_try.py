"""The screen on which a visitor to the demos tries a task."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Button

from banco.tui.screens.play.board import Board
from banco.tui.widgets.forms.tool_panel import ToolPanel
from banco.tui.widgets.frame.button_bar import ButtonBar
from banco.tui.widgets.frame.page import action_button
from banco.tui.widgets.keys import bind


class TryScreen(Board):
    """The play screen's layout with play by hand only: no models, no debugging and no database."""

    HELP = """Try the task yourself: choose a tool, fill in its form and send it. Only the final state is graded. Then
        see your calls in base, where a refusal is explained, beside muto, where it is not. Nothing is stored, and
        nobody else sees what you do."""
    BINDINGS: ClassVar[list[BindingType]] = [
        *bind("finish", "gloss", compare="base and muto"),
        *bind("brief", "twin", show=False),
    ]

    def compose(self) -> ComposeResult:
        yield from super().compose()
        gloss = [action_button("g English", "gloss")] if self.check_action("gloss", ()) else []
        yield ButtonBar(action_button("← Demo", "close"), action_button("z Finish", "finish"), *gloss)

    def verdict_buttons(self) -> list[Button]:
        return [action_button("c Base and muto", "compare", primary=True), action_button("m Try the twin", "twin")]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        session = self.debugger.session
        allowed = {
            "finish": not session.over,
            "compare": bool(session.log.attempts),
            "twin": session.over or not session.log.attempts,
        }
        return self.banco.offers(action) and allowed.get(action, True) and super().check_action(action, parameters)

    def on_tool_panel_sent(self, turn: ToolPanel.Sent) -> None:
        if self.debugger.can_act:
            with self.banco.showing_errors():
                self.debugger.play_by_hand(turn.calls, turn.text)
            self.transcript.action_last()
            self.redraw()
            if self.debugger.session.over or self.has_class("-tiny"):
                self.action_tab("feedback")

    def action_finish(self) -> None:
        self.action_tab("tools")
        self.tools.finish()

    def action_compare(self) -> None:
        self.banco.replay(self.debugger.log)

    def action_twin(self) -> None:
        self.tools.before_leaving(lambda: self.banco.play(self.debugger.session.scenario.twin))

    def action_close(self) -> None:
        self.tools.before_leaving(self.banco.go_back)
