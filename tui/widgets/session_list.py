"""A list of stored sessions that loads a page at a time."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.widgets import OptionList

from banco.tui.render.session_lines import session_line
from banco.tui.widgets.lists import Browser

if TYPE_CHECKING:
    from banco.sessions.store.listing import Summary

PAGE = 60
Pages = Callable[[int, int | None], list["Summary"]]
"""Given a size and the number of the last session shown, the next ones."""


class SessionList(Browser):
    def __init__(self) -> None:
        super().__init__(classes="main", compact=True)
        self.summaries: list[Summary] = []
        self._pages: Pages = lambda size, before: []
        self._drawn_at = 0

    @property
    def chosen(self) -> "Summary | None":
        return None if self.highlighted is None else self.summaries[self.highlighted]

    @property
    def line_width(self) -> int:
        return max(self.content_size.width - 1, 20)

    def load(self, pages: Pages, keep_place: bool = False) -> None:
        """With `keep_place` the cursor stays on its session, however many have been stored since."""
        chosen, size = (self.chosen, max(PAGE, len(self.summaries))) if keep_place else (None, PAGE)
        self._pages, found = pages, pages(size, None)
        if found != self.summaries:
            self.summaries = found
            self._draw(next((i for i, summary in enumerate(found) if chosen and summary.number <= chosen.number), 0))

    def on_resize(self) -> None:
        if self._drawn_at != self.line_width:
            self._draw(self.highlighted or 0)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if self.summaries and event.option_index >= len(self.summaries) - PAGE // 3:
            more = self._pages(PAGE, self.summaries[-1].number)
            self.summaries += more
            self.add_options(session_line(summary, self.line_width) for summary in more)

    def _draw(self, cursor: int) -> None:
        self._drawn_at = self.line_width
        self.set_options(session_line(summary, self.line_width) for summary in self.summaries)
        self.highlighted = cursor if self.summaries else None
