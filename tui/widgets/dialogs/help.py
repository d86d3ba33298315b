"""The `?` page: what a screen is for, and the keys that work on it now."""

from collections.abc import Iterable

from textual.app import App
from textual.binding import Binding
from textual.content import Content

from banco.tui.output.styled.basics import ACCENT, hanging, lines, styled
from banco.tui.widgets.dialogs.basic import TextDialog


def help_page(app: App[None], text: str, bindings: Iterable[Binding]) -> TextDialog:
    """Returns a dialog with `text` above a list of the keys that have a description."""
    keys = [(app.get_key_display(binding), binding.tooltip) for binding in bindings if binding.tooltip]
    if len(app.screen.focus_chain) > 1:
        keys.append(("tab", "Move to the next panel or field"))
    keys.append(("^p", "Search every command, and change the theme"))

    def drawing(width: int) -> Content:
        listed = (hanging(styled(what), width, f"{key:>6}  ").stylize(f"bold {ACCENT}", 0, 6) for key, what in keys)
        return lines([styled(" ".join(text.split())), Content(), *listed])

    return TextDialog("Help", drawing)
