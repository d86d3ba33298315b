"""Shows one table of the report as a grid with a cursor."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.geometry import Size
from textual.widgets import DataTable

from banco.sessions.views import wording
from banco.sessions.views.tables import Figure, Table
from banco.tui.output.columns import in_two_lines
from banco.tui.widgets.keys import enter

_MAX_ROWS = 1_000
"""Longer tables are cut, because a DataTable takes a fifth of a second for each thousand rows."""


class ResultsGrid(DataTable[Text]):
    """A table whose cells are shaded by their value. One that is too wide gets two-line headings and narrower gaps."""

    BINDINGS = [enter("select_cursor", "sessions", "List the sessions behind this cell")]

    _tight = False

    def fill(self, table: Table) -> None:
        """Replaces the grid's content."""
        self.clear(columns=True)
        if not table.rows:
            return
        self.cell_padding, self.fixed_columns = 0, table.names if self.app.size.width >= 72 else 0
        headings = [[Figure(heading) for heading in table.headings]]
        body = table.rows[:_MAX_ROWS]
        widths = _column_widths([*headings, *body])
        self._tight = table.dense or sum(widths) + 2 * len(widths) > self.app.size.width - 4
        if self._tight and not table.dense and any(" " in heading for heading in table.headings):
            halves = [in_two_lines(heading) for heading in table.headings]
            headings = [[Figure(text) for text in line] for line in zip(*halves, strict=True)]
            widths = _column_widths([*headings, *body])
        for column in range(table.names):  # a name gets what the other columns leave, and at least a third
            others = sum(widths) - widths[column] + len(widths) + 1
            widths[column] = min(widths[column], max(self.app.size.width - 4 - others, self.app.size.width // 3, 12))
        rows = [
            [self._text(column < table.names, cell, widths[column]) for column, cell in enumerate(row)]
            for row in (*headings, *body)
        ]
        self.header_height = len(headings)
        for lines in zip(*rows[: len(headings)], strict=True):
            self.add_column(Text("\n").join(lines))
        self.add_rows(rows[len(headings) :])

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """Counts the rows. Textual measures them only when idle, and a layout before that would keep a height of 0."""
        return self.header_height + self.row_count

    def _text(self, is_name: bool, cell: Figure, width: int) -> Text:
        text = Text(wording.shortened(cell.text, width) if is_name and cell.text else cell.text)
        if is_name:
            text.truncate(width, overflow="ellipsis", pad=True)
            return text + " "
        text.align("right", max(width, 2))
        text = Text(" ") + text + ("" if self._tight else " ")
        if cell.heat is not None:
            theme = self.app.current_theme
            hue = Color.parse(theme.error or "red").blend(Color.parse(theme.primary), cell.heat)
            text.style = Style(bgcolor=Color.parse(theme.background or "black").blend(hue, 0.4).rich_color)
        return text


def _column_widths(rows: Sequence[Sequence[Figure]]) -> list[int]:
    return [max(cell_len(cell.text) for cell in column) for column in zip(*rows, strict=True)]
