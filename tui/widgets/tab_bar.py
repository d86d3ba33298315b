"""One line of tabs. A click runs the screen's `tab` action, as the number keys do."""

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import Static


class TabBar(Static):
    def __init__(self, names: Sequence[str], keys: bool = True) -> None:
        super().__init__()
        self._names, self._keys = names, keys
        self.auto_links = False

    def select(self, chosen: str) -> None:
        tabs = []
        for number, name in enumerate(self._names, 1):
            style = "bold $text-primary on $primary 25%" if name.lower() == chosen else "$foreground 60%"
            label = f" {number} {name} " if self._keys else f" {name} "
            tabs.append(Content.from_markup(f"[@click=screen.tab('{name.lower()}')][{style}]{label}[/][/]"))
        self.update(Content(" ").join(tabs))
