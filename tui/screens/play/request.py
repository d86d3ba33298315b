"""Shows the task's request above the panels."""

from textual.content import Content
from textual.widgets import Static

from banco.envs.catalog.registry import Scenario
from banco.sessions.core.log import Log
from banco.tui.output.styled import panels
from banco.tui.output.styled.basics import ACCENT, DIM, lines, styled


class Request(Static):
    """The request, which scrolls if it is too long for its space."""

    def __init__(self) -> None:
        super().__init__(id="request", classes="request")
        self.auto_links = False
        self._rows: list[Content] = []
        self._top = self._max_rows = self._width = 0

    def show(self, log: Log, scenario: Scenario, gloss: bool, width: int, height: int) -> None:
        """Lays the request out. If it does not all fit, the English gloss comes first."""
        self._rows, self._max_rows = panels.request(scenario, gloss, width).wrap(width), height
        self._width = width
        if log.other_words:
            self._rows = panels.logged_request(log).wrap(width)
        elif len(self._rows) > height and gloss:
            self._rows = panels.request(scenario, gloss, width, english_first=True).wrap(width)
        self.move(0)

    def move(self, by: int) -> None:
        """Scrolls up (-1) or down (+1), and redraws."""
        rows, shown = self._rows, self._max_rows - 1
        if len(rows) <= self._max_rows:
            self.update(lines(rows))
            return
        top = self._top = min(max(self._top + by * min(shown, 2), 0), len(rows) - shown)
        link = Content.from_markup(f"[@click=screen.brief][{ACCENT}]… v shows the whole request[/][/]")
        position = styled(f" · shift+↑↓ scrolls · to line {top + shown} of {len(rows)}", DIM)
        self.update(lines([*rows[top : top + shown], link + position if self._width >= 70 else link]))

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)

    def on_mouse_scroll_down(self) -> None:
        self.move(+1)
