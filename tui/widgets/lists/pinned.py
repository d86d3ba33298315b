"""Keeps chosen results in view above the feedback panel, while later ones arrive."""

from dataclasses import replace
from functools import partial

from textual.widget import Widget

from banco.sessions.core.session import Session
from banco.tui.output.styled import calls
from banco.tui.output.styled.calls import View
from banco.tui.output.styled.entries import Entry
from banco.tui.widgets.lists.transcript import Transcript


class Pinned(Transcript):
    """A transcript of the pinned calls alone. It mounts itself above `source` when the first one is pinned."""

    def __init__(self, source: Transcript, title: str) -> None:
        super().__init__("", id="pinned")
        self.border_title = title
        self._source = source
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
        if self.numbers:
            steps = session.log.steps
            entries = [Entry(n, 0, n, None, partial(calls.step, n, steps[n - 1])) for n in self.numbers]
            self._sync(entries, replace(view, compact=True))
