"""The `?` page: what a screen is for, and all its keys."""

from collections.abc import Iterable

from textual.app import App
from textual.binding import Binding
from textual.content import Content

from banco.tui.render import ACCENT, hanging, lines, styled
from banco.tui.widgets.dialogs import Viewer


def help_page(app: App[None], text: str, bindings: Iterable[Binding]) -> Viewer:
    keys = [(app.get_key_display(binding), binding.tooltip) for binding in bindings if binding.tooltip]
    keys += [("tab", "Move to the next panel or field"), ("^p", "Search every command, and change the theme")]

    def drawing(width: int) -> Content:
        listed = (hanging(styled(what), width, f"{key:>6}  ").stylize(f"bold {ACCENT}", 0, 6) for key, what in keys)
        return lines([styled(" ".join(text.split())), Content(), *listed])

    return Viewer("Help", drawing)
