"""Small variants of Textual's option list, and a row that fits itself to the list's width."""

from collections.abc import Callable

from textual.content import Content
from textual.css.styles import RulesMap
from textual.events import Click
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual
from textual.widgets import OptionList

from banco.tui.widgets.textual_internals import MarkedList, press_now


class Row(Visual):
    """A one-line option that is drawn when it comes into view, for the width that it then has.

    A list of these is complete in its first frame. A list that waits to learn its size is first painted empty.
    """

    def __init__(self, drawing: Callable[[int], Content]) -> None:
        self._drawing = drawing

    def render_strips(self, width: int, height: int | None, style: Style, options: RenderOptions) -> list[Strip]:
        return self._drawing(width).render_strips(width, 1, style, options)

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return 1


class Menu(OptionList):
    """A list in which choosing only opens a form, so a repeated Enter is harmless."""

    def on_resize(self) -> None:
        self.scroll_to_highlight()


class BrowsingList(MarkedList):
    """A list that leaves Enter to the panel around it. A click moves the cursor, and a double click acts as Enter.

    A priority binding on the panel would also work, but it would overtake arrow keys that are not yet handled.
    """

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "select"

    def on_click(self, event: Click) -> None:
        if event.chain == 2:
            press_now(self, "enter")
