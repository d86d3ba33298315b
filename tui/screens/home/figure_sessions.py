"""Lists the sessions from which one number in the results was computed."""

from textual.app import ComposeResult

from banco.sessions.store import listing
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.keys import bind
from banco.tui.widgets.lists.sessions_pane import SessionsPane


class SessionsScreen(Page):
    """A full-screen list of the sessions within a filter."""

    HELP = """The sessions that one figure of the results was computed from, including those with no grade."""
    BINDINGS = bind("close")
    AUTO_FOCUS = "SessionList"

    def __init__(self, title: str, among: listing.Filter) -> None:
        super().__init__()
        self._heading, self._pane = title, SessionsPane(among)

    def compose(self) -> ComposeResult:
        yield self.bar.titled(self._heading)
        yield self._pane
        yield KeyFooter()

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self._pane.reload)
