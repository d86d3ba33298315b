"""Short cuts for painting text that Banco has already wrapped and coloured, in panels that change at every key."""

from collections.abc import Sequence

from textual.content import Content
from textual.filter import ANSIToTruecolor, LineFilter
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions


class Wrapped(Content):
    """The text of an option whose lines should already fit its list. If one does not, Textual wraps it as usual.

    Textual would search each line for places to break it, and note each run's position for a selection, which a list
    does not allow.
    """

    @classmethod
    def of(cls, text: Content) -> "Wrapped":
        return cls(text.plain, list(text.spans))

    def render_strips(self, width: int, height: int | None, style: Style, options: RenderOptions) -> list[Strip]:
        lines = [line.expand_tabs() for line in self.split(allow_blank=True)]
        if any(line.cell_length > width for line in lines):
            return super().render_strips(width, height, style, options)
        return [Strip(line.render_segments(style), line.cell_length) for line in lines[:height]]


def without_ansi_filter(filters: Sequence[LineFilter]) -> list[LineFilter]:
    """Leaves out the filter that copies every line to convert ANSI colours and `dim`. Banco's text uses neither."""
    return [one for one in filters if not isinstance(one, ANSIToTruecolor)]
