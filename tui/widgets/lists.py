"""A list whose `enter` belongs to the panel around it."""

from textual.events import Click
from textual.widgets import OptionList


class Browser(OptionList):
    """One click only moves the cursor; a double click is `enter`.

    A priority binding on the panel would do too, but it overtakes arrow keys that are still on their way.
    """

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "select"

    def on_click(self, event: Click) -> None:
        if event.chain == 2:
            self.app.simulate_key("enter")
