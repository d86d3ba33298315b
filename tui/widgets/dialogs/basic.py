"""General dialogs that show a text, offer a choice, or ask for a few fields."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Generic, TypeVar, cast

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.events import Click, Key
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, OptionList, Static

from banco.envs.contract.errors import BancoError
from banco.tui.output.styled.basics import KO, styled
from banco.tui.widgets.dialogs.modal import AnswerScreen
from banco.tui.widgets.forms.field import Field
from banco.tui.widgets.frame.fitted_text import Drawing, TextPanel
from banco.tui.widgets.keys import NoticesTyping, bind
from banco.tui.widgets.services import Services

T = TypeVar("T")


class Dialog(ModalScreen[T | None], AnswerScreen[T | None], Generic[T]):
    """The base class of dialogs. Escape, or a click outside, closes a dialog with the answer None."""

    BINDINGS = bind("close")
    HINT: ClassVar[str] = "enter confirm · esc cancel"
    AUTO_FOCUS = "Input, OptionList, TextPanel, Button"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def ask(self, then: Callable[[T], object]) -> None:
        """Shows the dialog and, unless it is cancelled, calls `then` with the answer and shows any error from that."""
        app = cast(Services, self.app)

        def answered(answer: T | None) -> None:
            if answer is not None:
                with app.showing_errors():
                    then(answer)

        app.push_screen(self, answered)

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", can_focus=False) as box:
            box.border_title, box.border_subtitle = styled(self._heading), self.HINT
            yield from self.body()

    def body(self) -> ComposeResult:
        """Yields the widgets inside the dialog's frame."""
        raise NotImplementedError

    def action_close(self) -> None:
        self.answer(None)

    def on_click(self, event: Click) -> None:
        if event.widget is self:
            self.answer(None)


class TextDialog(Dialog[None]):
    """Shows a scrolling text."""

    HINT = "↑↓ scroll · esc close"

    def __init__(self, title: str, drawing: Drawing) -> None:
        super().__init__(title)
        self._drawing = drawing

    def body(self) -> ComposeResult:
        yield TextPanel(self._drawing)


class ChoiceDialog(Dialog[T], NoticesTyping):
    """Offers a list of (label, value) options, and answers with the chosen value. One of None cancels."""

    def __init__(self, title: str, options: Sequence[tuple[Content | str, T | None]], text: str = "") -> None:
        super().__init__(title)
        self._options, self._text = options, text

    def body(self) -> ComposeResult:
        if self._text:
            yield Static(styled(self._text), classes="lead")
        labels = (styled(label) if isinstance(label, str) else label for label, _ in self._options)
        yield OptionList(*labels, compact=True)

    def take_typing(self, key: Key, character: str, is_stray: bool) -> bool:
        """Drops the selection, so that a word whose first letter opened this dialog chooses nothing with its Enter."""
        if is_stray:
            self.query_one(OptionList).highlighted = None
        return False

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.answer(self._options[event.option_index][1])


class FormDialog(Dialog[T]):
    """Asks for text in a few fields.

    `fields` maps each label to its initial value. `read` gets the values in that order and returns the answer, or
    raises BancoError, whose message is then shown in the dialog.
    """

    def __init__(
        self, title: str, text: str, fields: Mapping[str, str], read: Callable[..., T], confirm: str = "OK"
    ) -> None:
        super().__init__(title)
        self._text, self._fields, self._read, self._confirm = text, fields, read, confirm

    def body(self) -> ComposeResult:
        yield Static(styled(self._text), classes="lead")
        for label, value in self._fields.items():
            with Horizontal(classes="field"):
                yield Label(label, markup=False)
                yield Field(value)
        yield Static(id="problem")
        yield Button(self._confirm, "primary", compact=True)

    def typed(self) -> T | None:
        """Returns the answer for what is typed. If that is invalid, shows why and returns None."""
        problem = self.query_one("#problem", Static)
        try:
            answer = self._read(*(field.value for field in self.query(Input)))
        except BancoError as error:
            problem.update(styled(error, KO))
            return None
        problem.update("")
        return answer

    @on(Input.Submitted)
    @on(Button.Pressed)
    def _submit(self) -> None:
        if (answer := self.typed()) is not None:
            self.answer(answer)
