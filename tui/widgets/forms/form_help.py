"""The area under a form's fields, which shows a question, the values on offer and the descriptions."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.content import Content
from textual.events import Click
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from banco.tui.output.styled.basics import ACCENT, DIM, flowed, lines, styled

_REACH = 60
"""How many offers are laid out on each side of the picked one. No panel has room for more."""


class FormHelp(Widget):
    """Shows what fits, in order of need: the note, then the offers around the picked one, then the descriptions."""

    ALLOW_SELECT = False

    @dataclass
    class Picked(Message):
        """The user clicked the offer at this index."""

        index: int

    def __init__(self) -> None:
        super().__init__(id="about")
        self._note = self._about = Content()
        self._offers: Sequence[str] = ()
        self._picked: int | None = None

    def show(self, note: Content, offers: Sequence[str], picked: int | None, about: Content) -> None:
        self._note, self._offers, self._picked, self._about = note, offers, picked, about
        self.refresh()

    def render(self) -> Content:
        width, height = max(self.size.width, 8), max(self.size.height, 1)
        rows = self._note.wrap(width) if self._note else []
        rows += self._offer_lines(width, max(height - len(rows), 1))
        rows += self._about.wrap(width) if self._about else []
        if len(rows) > height:
            rows[height - 1 :] = [(rows[height - 1].rstrip().truncate(width - 1) + styled("…", DIM))]
        return lines(rows)

    def _offer_lines(self, width: int, height: int) -> list[Content]:
        """Returns the lines of offers that fit, scrolled so that the picked one is among them."""
        picked = self._picked or 0
        first = max(picked // _REACH - 1, 0) * _REACH
        drawn = (
            styled(text, "reverse bold" if index == self._picked else f"underline {ACCENT}")
            .truncate(width - 2, ellipsis=True)
            .stylize(Style.from_meta({"offer": index}))
            for index, text in enumerate(self._offers[first : picked + _REACH], first)
        )
        rows = flowed(drawn, width - 2).split() if self._offers else []
        at = next((y for y, row in enumerate(rows) if any(span.style == "reverse bold" for span in row.spans)), 0)
        top = max(at - height + 1, 0)
        shown = rows[top : top + height]
        if top + height < len(rows):
            shown[-1] += styled(" …", DIM)
        return shown

    def on_click(self, event: Click) -> None:
        if (index := event.style.meta.get("offer")) is not None and event.chain == 1:
            self.post_message(self.Picked(index))
