"""Keeps chosen results in view above the feedback panel, while later ones arrive."""

from dataclasses import replace
from functools import partial

from textual.content import Content
from textual.widget import Widget

from banco.sessions.core.log import Step
from banco.sessions.core.session import Session
from banco.tui.output.styled import calls
from banco.tui.output.styled.basics import dotted, fitted, lines
from banco.tui.output.styled.calls import View
from banco.tui.output.styled.entries import Entry
from banco.tui.widgets.lists.transcript import Transcript


class Pinned(Transcript):
    """A transcript of the pinned calls alone. It mounts itself above `source` when the first one is pinned."""

    def __init__(self, source: Transcript, title: str) -> None:
        super().__init__("", id="pinned")
        self._source, self._title = source, title
        self.numbers: list[int] = []
        """The pinned calls, counted from 1."""

    def toggle(self) -> None:
        """Pins or unpins the call under the cursor: this panel's if it has the focus, or else the source's."""
        if number := (self if self.has_focus else self._source).place.calls:
            self.numbers = sorted({*self.numbers} ^ {number})
        if self.parent is None and isinstance(self._source.parent, Widget):
            self._source.parent.mount(self, before=self._source)
        if self.has_focus and not self.numbers:
            self._source.focus()
        self.display = bool(self.numbers)

    def show(self, session: Session, view: View) -> None:
        """Draws the pinned results. A single one is named on the border, which saves a row on a small screen."""
        if not self.numbers:
            return
        steps, named = session.log.steps, len(self.numbers) > 1
        self.border_title = self._title if named else dotted(self._title, calls.call(steps[self.numbers[0] - 1].call))
        entries = [Entry((n, named), 0, n, None, partial(_result, n, steps[n - 1], named)) for n in self.numbers]
        self._sync(entries, replace(view, compact=True))


def _result(number: int, step: Step, named: bool, view: View) -> Content:
    result = calls.feedback(step, view, number=number)
    headline = fitted(calls.headline(number, step, judged=False), view.width) if named or not result else None
    return lines(part for part in (headline, result) if part)
