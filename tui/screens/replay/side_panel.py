"""The panel of one side of a replay."""

from functools import partial

from textual.content import Content

from banco.tui.output.styled.basics import DIM, styled
from banco.tui.widgets.frame.fitted_text import Drawing, TextPanel


class SidePanel(TextPanel):
    """A panel that shows only the lines that fit, until it has the focus or the mouse wheel turns over it.

    Text that overflows makes Textual lay out the whole screen, which would make each step several times slower.
    """

    _whole: Drawing | None = None

    def show(self, drawing: Drawing) -> None:
        """Shows a drawing from its top."""
        self._whole = drawing
        self.draw(drawing if self.has_focus or self.styles.auto_dimensions else partial(self._cut, drawing))
        if self.scroll_y:
            self.scroll_home(animate=False)

    def _cut(self, drawing: Drawing, width: int) -> list[Content]:
        lines, height = drawing(width).split(allow_blank=True), max(self.content_size.height, 2)
        if (more := len(lines) + 1 - height) <= 1:
            return lines
        hint = styled(f"↓ {more} more lines: tab or scroll", DIM).truncate(width, ellipsis=True)
        return [*lines[: height - 1], hint]

    def on_focus(self) -> None:
        if self._whole:
            self.draw(self._whole)

    on_mouse_scroll_down = on_focus
