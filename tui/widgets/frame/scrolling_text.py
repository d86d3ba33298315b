"""Shows a long request, or long rules, in a few rows."""

from textual.content import Content
from textual.widgets import Static

from banco.tui.output.styled.basics import ACCENT, DIM, lines, styled


class ScrollingText(Static):
    """A text that scrolls if it is too long for its space. `whole` names it in the line that says so."""

    def __init__(self, id: str, whole: str) -> None:
        super().__init__(id=id, classes="request")
        self.auto_links = False
        self._whole = whole
        self._rows: list[Content] = []
        self._top = self._max_rows = self._width = 0

    @property
    def rows(self) -> int:
        """How many rows it takes on the screen."""
        return min(len(self._rows), self._max_rows)

    def show_rows(self, rows: list[Content], width: int, height: int) -> None:
        self._rows, self._width, self._max_rows = rows, width, height
        self.move(0)

    def move(self, by: int) -> bool:
        """Scrolls up (-1) or down (+1), and redraws. Returns whether it moved."""
        rows, shown, before = self._rows, self._max_rows - 1, self._top
        if len(rows) <= self._max_rows:
            self.update(lines(rows))
            return False
        top = self._top = min(max(self._top + by * min(shown, 2), 0), len(rows) - shown)
        link = Content.from_markup(f"[@click=screen.brief][{ACCENT}]… v shows {self._whole}[/][/]")
        position = styled(f" · shift+↑↓ scrolls · to line {top + shown} of {len(rows)}", DIM)
        self.update(lines([*rows[top : top + shown], link + position if self._width >= 70 else link]))
        return top != before

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)

    def on_mouse_scroll_down(self) -> None:
        self.move(+1)
