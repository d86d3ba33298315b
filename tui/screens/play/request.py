"""Shows the task's request above the panels and, while a person plays, the rules under it."""

from textual.content import Content
from textual.widgets import Static

from banco.envs.catalog.registry import Scenario
from banco.sessions.core.log import Log
from banco.tui.output.styled import panels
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


class Request(ScrollingText):
    def __init__(self) -> None:
        super().__init__("request", "the whole request")

    def show(self, log: Log, scenario: Scenario, gloss: bool, width: int, height: int) -> None:
        """Lays the request out. If it does not all fit, the English gloss comes first."""
        rows = panels.request(scenario, gloss, width).wrap(width)
        if log.other_words:
            rows = panels.logged_request(log).wrap(width)
        elif len(rows) > height and gloss:
            rows = panels.request(scenario, gloss, width, english_first=True).wrap(width)
        self.show_rows(rows, width, height)


class Rules(ScrollingText):
    def __init__(self) -> None:
        super().__init__("rules", "all the rules")

    def show(self, log: Log, scenario: Scenario, gloss: bool, width: int, height: int) -> None:
        self.show_rows(panels.rules(log, scenario, gloss).wrap(width), width, height)
