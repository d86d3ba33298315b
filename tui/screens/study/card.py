"""A page of text with a few buttons."""

from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Button

from banco.tui.render import styled
from banco.tui.widgets import keys
from banco.tui.widgets.answering import Answering
from banco.tui.widgets.drawn import Drawing, Drawn


class Card(Answering[str]):
    """Closes with the key of the button pressed. The first button is the usual way on."""

    AUTO_FOCUS = "Button"
    BINDINGS: ClassVar[list[BindingType]] = keys.CARD

    def __init__(self, title: str, text: str | Drawing, buttons: Mapping[str, str]) -> None:
        super().__init__()
        self._heading, self._buttons = title, buttons
        self._text = Drawn((lambda _: styled(text, limit=70_000)) if isinstance(text, str) else text)
        self._text.can_focus = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="panel") as box:
            box.border_title = Content(self._heading)
            yield self._text
            with Horizontal():
                for index, (key, label) in enumerate(self._buttons.items()):
                    yield Button(label, "default" if index else "primary", id=key)

    def action_read(self, lines: int) -> None:
        self._text.scroll_relative(y=lines, animate=False)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.answer(event.button.id)
