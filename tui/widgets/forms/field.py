"""A one-line text field with safe pasting."""

import re

from textual import events

from banco.tui.widgets.textual_internals import FilteredInput

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Field(FilteredInput):
    """A text field that shows control characters as harmless signs."""

    def __init__(self, value: str = "") -> None:
        super().__init__(value, compact=True)

    def on_paste(self, event: events.Paste) -> None:
        """Inserts all lines of a paste, without the line break at its end. Textual would keep only the first line."""
        event.prevent_default().stop()
        self.replace(re.sub("\r\n?", "\n", event.text).rstrip("\n"), *self.selection)

    def displayed(self, text: str) -> str:
        return _UNPRINTABLE.sub("�", text.replace("\n", "↵").replace("\t", " "))
