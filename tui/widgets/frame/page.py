"""The base classes of full screens and of the panes inside them."""

from functools import cached_property
from typing import ClassVar, cast

from textual import on
from textual.containers import Vertical
from textual.content import Content
from textual.events import ScreenResume
from textual.screen import Screen
from textual.widgets import Button

from banco.tui.widgets.frame.title_bar import TitleBar
from banco.tui.widgets.keys import bind
from banco.tui.widgets.services import Services
from banco.tui.widgets.textual_internals import repaint_only_changes


class Page(Screen[None]):
    """A full screen. `self.banco` gives it the app's services."""

    HELP: ClassVar[str] = ""
    """A few sentences for `?`, above the list of keys."""
    FIRST_SHEETS: ClassVar[tuple[str, ...] | None] = None
    """The style sheets that its first frame needs, or None for all. The rest are loaded after that frame."""
    BINDINGS = bind("close", show=False)

    def __init__(self) -> None:
        """Sets the size classes early. Textual would add them after styling every widget, and then style again."""
        super().__init__()
        repaint_only_changes(self)
        app = self.app
        for size, breakpoints in zip(app.size, (app.HORIZONTAL_BREAKPOINTS, app.VERTICAL_BREAKPOINTS), strict=True):
            self.add_class([name for least, name in breakpoints or () if size >= least][-1], update=False)

    @on(ScreenResume)
    def _keep_new_styles(self, event: ScreenResume) -> None:
        """Skips restyling when the screen first appears, since every widget has only just been styled."""
        event.refresh_styles &= self.stack_updates > 0

    @property
    def banco(self) -> Services:
        return cast(Services, self.app)

    @cached_property
    def bar(self) -> TitleBar:
        return TitleBar()

    def action_close(self) -> None:
        self.banco.go_back()

    @on(Button.Pressed, ".action")
    async def _run_action_of_button(self, event: Button.Pressed) -> None:
        await self.app.run_action(event.button.name or "", self)


class Pane(Vertical):
    """A tab of the home screen, or the body of a page."""

    NEEDS_STORE: ClassVar[bool] = True

    @property
    def banco(self) -> Services:
        return cast(Services, self.app)

    def reload(self) -> None:
        """Refreshes the content. It is called whenever the tab comes into view, with the store open if it is needed."""

    def take_focus(self) -> None:
        self.screen.set_focus(self.query_one(".main"))  # `focus` would wait for a frame, and then repaint the pane


def action_button(label: str | Content, action: str, primary: bool = False) -> Button:
    """Returns a button that runs an action of its screen, as a key would."""
    return Button(label, "primary" if primary else "default", name=action, classes="action", compact=True)
