"""The play screen's state panel, which shows either the world's picture or a text such as the state diff."""

from typing import TYPE_CHECKING

from textual.content import Content

from banco.tui.output.styled.basics import DIM, styled
from banco.tui.widgets.frame.fitted_text import Drawing, TextPanel

if TYPE_CHECKING:
    from banco.sessions.views.picture import Picture

_BORDER_ROWS = 2
_FEWEST_PICTURE_ROWS = 10
"""A text under the picture does not squeeze it below this. The panel scrolls instead."""


class StatePanel(TextPanel):
    """Its height follows the picture. It grows but does not shrink, so that rewinding leaves the layout still."""

    def __init__(self) -> None:
        super().__init__(title="State diff", id="state")
        self._tallest = 0

    def show_text(self, title: str, hint: str, drawing: Drawing) -> None:
        self._label(Content(title), hint)
        self._set_height(None)
        self.draw(drawing)

    def show_picture(
        self, title: Content, hint: str, picture: "Picture", below: Drawing | None, max_height: int, fill: bool
    ) -> None:
        """Shows the picture with a text `below` it, in at most `max_height` rows or, with `fill`, in just as many."""
        from banco.tui.output.styled.picture import draw_lines  # imported late, to keep it out of the first frame

        rows = max(max_height - _BORDER_ROWS, 1)

        def drawing(width: int) -> list[Content]:
            texts = below(width).split(allow_blank=True) if below else []
            text_rows = sum(len(text.wrap(width)) for text in texts)
            drawn = draw_lines(picture, width, max(rows - text_rows, min(rows, _FEWEST_PICTURE_ROWS)))
            if not picture.charts:
                drawn = [styled("Nothing to draw yet.", DIM)]
            if not fill:
                self._tallest = max(self._tallest, len(drawn) + text_rows)
                self._set_height(min(self._tallest, rows) + _BORDER_ROWS)
            return [*drawn, *texts]

        self._label(title, hint)
        if fill:
            self._set_height(None)
        self.draw(drawing)

    def _label(self, title: Content, hint: str) -> None:
        """Sets the texts on the border, unless they are there already, since setting one repaints the whole panel."""
        if self.border_title != title.markup:
            self.border_title = title
        if (self.border_subtitle or "") != hint:
            self.border_subtitle = hint

    def _set_height(self, rows: int | None) -> None:
        """Sets the height, or with None leaves it to the style sheet."""
        current = self.styles.inline.height
        if (current.cells if current else None) != rows:
            self.styles.height = rows
