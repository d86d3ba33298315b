"""A page of text with a few buttons."""

from collections.abc import Mapping

from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.widgets import Button

from banco.sessions.studies.texts import Texts
from banco.tui.output.styled.basics import styled
from banco.tui.widgets import keys
from banco.tui.widgets.dialogs.modal import AnswerScreen, FormSubmitted
from banco.tui.widgets.frame.fitted_text import Drawing, TextPanel


class Card(AnswerScreen[str]):
    """Shows a text, and closes with the key of the button that was pressed.

    `buttons` maps each key to the name of its label in `texts`. The first button is the default, and Escape
    presses `back`. The `withdraw` button has the last row to itself, so that a second click on it cannot land on a
    button of the next card.

    Until the end of the text is in view, the default button says "Read on" and scrolls, so that nobody agrees to a
    clause that was never on their screen. A `back` button always works at once.
    """

    AUTO_FOCUS = "Button"
    BINDINGS = keys.CARD

    def __init__(self, texts: Texts, title: str, text: str | Drawing, buttons: Mapping[str, str]) -> None:
        super().__init__()
        self._buttons, self._labels, self._more = buttons, texts.buttons, texts.messages["more"]
        self._text = TextPanel((lambda _: styled(text, limit=70_000)) if isinstance(text, str) else text)
        self._text.can_focus = False
        self._box, self._choices = Vertical(classes="panel"), Horizontal(id="choices")
        self._box.border_title = Content(title)
        self._default = next(iter(buttons))

    def compose(self) -> ComposeResult:
        with Container(id="card"), self._box:
            yield self._text
            with self._choices:
                for index, (key, label) in enumerate(self._buttons.items()):
                    if key != "withdraw":
                        yield Button(self._labels[label], "default" if index else "primary", id=key)
        with Horizontal(id="last-row"):
            if "withdraw" in self._buttons:
                yield Button(self._labels["withdraw"], id="withdraw", compact=True)

    def on_mount(self) -> None:
        self.screen_layout_refresh_signal.subscribe(self, lambda _: self._fit())
        self.watch(self._text, "scroll_y", self._fit, init=False)

    def action_read(self, lines: int) -> None:
        self._text.scroll_relative(y=lines, animate=False)

    def action_back(self) -> None:
        if "back" in self._buttons:
            self.answer("back")

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == self._default and self._must_read_on:
            self._text.scroll_page_down(animate=False)
            self.post_message(FormSubmitted())
        else:
            self.answer(event.button.id)

    @property
    def _has_more(self) -> bool:
        return self._text.scroll_y < self._text.max_scroll_y

    @property
    def _must_read_on(self) -> bool:
        return self._has_more and self._default != "back"

    def _fit(self) -> None:
        """Limits the text to the height left by the frame and the buttons, and says when there is more to scroll to."""
        taken = self._box.gutter.height + self._choices.outer_size.height + 2
        self._text.styles.max_height = max(self.size.height - taken, 1)
        more = self._more if self._has_more else ""
        if more != (self._box.border_subtitle or ""):
            self._box.border_subtitle = more
            button = self.query_one(f"#{self._default}", Button)
            button.label = self._labels["read_on" if self._must_read_on else self._buttons[self._default]]
            button.refresh(layout=True)
