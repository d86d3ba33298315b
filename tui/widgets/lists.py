"""Lists in which `enter` or a double click has a meaning of its own."""

from textual.events import Click, Key
from textual.widgets import OptionList


class Menu(OptionList):
    """Choosing only opens a form, so an `enter` typed ahead is always safe here."""

    def on_resize(self) -> None:
        self.scroll_to_highlight()


class Browser(OptionList):
    """Its `enter` belongs to the panel around it. One click only moves the cursor; a double click is `enter`.

    A priority binding on the panel would do too, but it overtakes arrow keys that are still on their way.
    """

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "select"

    def on_click(self, event: Click) -> None:
        if event.chain == 2:
            self._forward_event(Key("enter", None))  # ahead of any key that waits its turn
