"""A task as a participant sees it: what a model would be given, and nothing else."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Static

from banco.envs.contract.call import Call
from banco.sessions.playing.session import Session
from banco.tui.render import ACCENT, WARN, panels, styled
from banco.tui.render.calls import View
from banco.tui.screens.study import texts
from banco.tui.screens.study.card import Card
from banco.tui.widgets import keys
from banco.tui.widgets.answering import Answering
from banco.tui.widgets.drawn import Drawn
from banco.tui.widgets.tool_panel import ToolPanel
from banco.tui.widgets.transcript import Transcript


class Desk(Answering[None]):
    """Closes when the session is over. `pause` and `play` are the app's, which keeps the time and the data."""

    AUTO_FOCUS = "ToolPanel OptionList"
    BINDINGS: ClassVar[list[BindingType]] = keys.DESK

    def __init__(
        self,
        session: Session,
        title: str,
        play: Callable[[Sequence[Call], str], object],
        pause: Callable[[], object],
        hints: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.session, self._heading, self._play, self._pause, self._hints = session, title, play, pause, hints
        self.tools = ToolPanel(session.scenario.world.tools, mark_writes=False, wording=texts.FORM)
        self._transcript = Transcript(f"Regole: {session.log.brief.system}", id="feedback")
        self._transcript.border_title = "Risposte"
        self._actions = Drawn(title="Le tue azioni", id="actions")

    def compose(self) -> ComposeResult:
        yield Horizontal(
            Static(styled(self._heading, f"bold {ACCENT}"), id="identity"), Static(id="status"), classes="bar"
        )
        yield VerticalScroll(Static(styled(self.session.log.brief.prompt, "bold")), classes="request", can_focus=False)
        yield Static(id="hint")
        yield Horizontal(self.tools, self._transcript, self._actions, id="desk")
        with Horizontal(classes="buttons", id="offer"):
            for action, label in (("instructions", "F1 Istruzioni"), ("rules", "F2 Regole"), ("pause", "F3 Pausa")):
                yield Button(label, id=action, compact=True, action=f"screen.{action}")

    def on_mount(self) -> None:
        self._show()

    def on_screen_resume(self) -> None:
        if self.session.over:
            self.answer(None)
        elif not self.tools.has_focus_within:
            self.tools.list.focus()

    def on_tool_panel_sent(self, turn: ToolPanel.Sent) -> None:
        if self.session.over:
            return
        self._play(turn.calls, turn.text)
        if self.session.over:
            self.answer(None)
        else:
            self._transcript.action_last()
            self._show()

    def action_rules(self) -> None:
        titles = ("Regole", "Richiesta", "Strumenti")
        drawing = partial(panels.brief, self.session.scenario.problem, False, titles=titles)
        self.app.push_screen(Card("Regole e strumenti", drawing, {"back": "Torna al compito"}))

    def action_instructions(self) -> None:
        self.app.push_screen(Card("Istruzioni", texts.INSTRUCTIONS, {"back": "Torna al compito"}))

    def action_pause(self) -> None:
        self._pause()

    def _show(self) -> None:
        log = self.session.log
        self.query_one("#status", Static).update(f"turno {len(log.turns) + 1} di {log.max_turns}")
        self.tools.show(playable=True, gloss=False, seen=log.steps)
        self._transcript.show(self.session, View(turn_title="turno {}"))
        self._actions.draw(partial(panels.accepted_actions, self.session, log.steps, none="ancora nessuna"))
        hint = self.query_one("#hint", Static)
        hint.display = bool(self._hints)
        if self._hints:
            hint.update(styled(self._hints[2 if any(s.changes for s in log.steps) else bool(log.steps)], WARN))
