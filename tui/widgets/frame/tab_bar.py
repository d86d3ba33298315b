"""A one-line bar of tabs."""

from collections.abc import Callable, Sequence

from textual.content import Content
from textual.widgets import Static


class TabBar(Static):
    """Shows tab names. A click calls `choose` if it is given, and otherwise runs the screen's `tab` action."""

    def __init__(self, names: Sequence[str], choose: Callable[[str], None] | None = None) -> None:
        super().__init__()
        self._names, self._choose = names, choose
        self.auto_links = False
        self._chosen = ""

    def on_resize(self) -> None:
        self.select(self._chosen)

    def rename(self, names: Sequence[str]) -> None:
        """Replaces the tabs."""
        self._names = names
        self.select(self._chosen)

    def select(self, chosen: str) -> None:
        """Highlights the tab whose lower-case name is `chosen`."""
        self._chosen, tabs = chosen, []
        labels = [name if self._choose else f"{number} {name}" for number, name in enumerate(self._names, 1)]
        tight = 0 < self.size.width < len("   ".join(labels)) + 2
        for index, name in enumerate(self._names):
            style = "bold reverse $text-primary" if name.lower() == chosen else "$foreground 60%"
            label = labels[index] if tight else f" {labels[index]} "
            action = f"choose({index})" if self._choose else f"screen.tab('{name.lower()}')"
            tabs.append(Content.from_markup(f"[@click={action}][{style}]{label}[/][/]"))
        self.update(Content(" ").join(tabs))

    def action_choose(self, index: int) -> None:
        if self._choose:
            self._choose(self._names[index])
