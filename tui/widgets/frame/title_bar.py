"""The line at the top of a screen."""

from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from banco.tui.output.styled.basics import ACCENT, dotted, styled


class TitleBar(Horizontal):
    """Says at the left what the screen shows, and at the right what it is doing."""

    def __init__(self) -> None:
        self.identity, self.status = Static(id="identity"), Static(id="status")
        super().__init__(self.identity, self.status, classes="bar")

    def titled(self, subject: str, *details: Content | str) -> "TitleBar":
        """Sets the left side, and returns the bar."""
        self.identity.update(dotted(styled(subject, f"bold {ACCENT}"), *details))
        return self
