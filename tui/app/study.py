"""Shows a study to a participant in a terminal. What comes next is decided by `sessions.studies.flow`."""

from collections.abc import Callable, Sequence
from functools import partial

from textual import events
from textual.screen import Screen

from banco.envs.contract.call import Call
from banco.sessions.studies import views
from banco.sessions.studies.flow import Flow
from banco.tui.app.base import BaseApp
from banco.tui.screens.study.card import Card
from banco.tui.screens.study.desk import Desk, last_turn
from banco.tui.widgets import keys
from banco.tui.widgets.textual_internals import is_exiting

_MIN_COLUMNS, _MIN_ROWS = 48, 20
_SAVE_SECONDS = 5.0
_WATCH_SECONDS = 0.5
"""How often to look for what happens without a key press: a withdrawal, another window, an absence or a resize."""
_OVER_THE_TASK = ("paused", "too_small", "withdraw")
"""The cards under which a task's screen is kept, so that it comes back as it was left."""


class StudyApp(BaseApp):
    """Draws the flow's card or task, and passes on what the participant does."""

    ENABLE_COMMAND_PALETTE = False
    PATIENCE = 1.5  # after this a card reports the problem, and the turn is kept for another try
    BINDINGS = keys.STUDY

    def __init__(self, db: str | None, study: str, code: str) -> None:
        """Opens the study for the participant with this code."""
        super().__init__(db)
        self.flow = Flow(self.store, study, code, "terminal")
        self.title = self.flow.texts.titles["study"]
        self._card: views.Card | None = None
        """The card on screen. It is None during a task."""
        self._desk: Desk | None = None

    def on_mount(self) -> None:
        self.call_later(self._draw)
        self.set_interval(_SAVE_SECONDS, self.flow.save_time)
        self.set_interval(_WATCH_SECONDS, self._draw)

    def on_unmount(self) -> None:
        self.flow.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent):
            self.flow.notice_input()
        await super().on_event(event)

    def _draw(self) -> None:
        """Makes the screen agree with the flow."""
        if not self.is_running or is_exiting(self):
            return
        self._measure_window()
        view = self.flow.peek()
        if isinstance(view, views.Task):
            self._draw_task(view)
        elif view != self._card:
            self._draw_card(view)

    def _measure_window(self) -> None:
        columns, rows = self.size
        self.flow.window, self.flow.has_room = f"{columns}x{rows}", columns >= _MIN_COLUMNS and rows >= _MIN_ROWS

    def _draw_task(self, task: views.Task) -> None:
        self._card = None
        if self._desk is None or self._desk.session is not task.session:
            self._close_screens_above(None)
            self._desk = Desk(task, self._play, self._pause, self._keep)
            self.push_screen(self._desk)

    def _draw_card(self, card: views.Card) -> None:
        if card.name not in _OVER_THE_TASK:
            self._desk = None
        self._close_screens_above(self._desk)
        self._card = card
        text = partial(last_turn, card.session.log) if card.session else f"{card.text}\n\n{card.link}".strip()
        buttons = {"back" if name == "stay" else name: name for name in card.buttons}  # Escape presses `back`
        self.push_screen(
            Card(self.flow.texts, card.title, text, buttons), lambda key: self._press(card, buttons[key or "back"])
        )

    def _close_screens_above(self, kept: Screen[None] | None) -> None:
        while len(self.screen_stack) > 1 and self.screen is not kept:
            self.pop_screen()

    def _press(self, card: views.Card, button: str) -> None:
        if button == "close":
            self.exit()
            return
        self._measure_window()
        self.flow.press(card.token, button)
        self.flow.show()
        self._card = None
        self._draw()

    def _play(self, calls: Sequence[Call], text: str) -> None:
        if calls:
            self._act(lambda token: self.flow.send(token, calls))
        else:
            self._act(lambda token: self.flow.finish(token, text))

    def _keep(self, draft: views.Draft) -> None:
        self._act(lambda token: self.flow.keep(token, draft))

    def _pause(self) -> None:
        self._act(lambda token: self.flow.press(token, "pause"))

    def _act(self, action: Callable[[str], object]) -> None:
        """Takes an action of the task's screen, unless the flow has left that task."""
        task = self.flow.peek()
        if isinstance(task, views.Task) and self._desk and self._desk.session is task.session:
            action(task.token)
            self.flow.show()
        self.call_later(self._draw)
