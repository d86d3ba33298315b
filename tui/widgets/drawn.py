"""Text that is laid out for the width it has."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

Drawing = Callable[[int], Content]


class Drawn(VerticalScroll):
    """A scrolling panel that draws itself again when its width changes."""

    def __init__(self, drawing: Drawing | None = None, title: str = "", id: str | None = None) -> None:
        super().__init__(id=id, classes="panel" if title else "")
        self.border_title = Content(title) if title else None
        self._drawing, self._drawn_at = drawing, 0
        self._body = Static(markup=False)

    def compose(self) -> ComposeResult:
        yield self._body

    def draw(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self._drawn_at = self.content_size.width
        if self._drawn_at:
            self._body.update(drawing(max(self._drawn_at - 1, 10)))  # one column for the scrollbar

    def on_resize(self) -> None:
        if self._drawing and self.content_size.width != self._drawn_at:
            self.draw(self._drawing)
