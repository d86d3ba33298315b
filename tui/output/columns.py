"""Aligns rows of text in columns, for every plain-text table in Banco.

Rich's own table takes about a millisecond a row and needs all the rows first, which does not suit a table that is long,
that arrives row by row, or that is redrawn at a key press.

Cells must already be safe to print (see `sessions.views.safe_text`). Nothing is cut or read as markup.
"""

import re
from collections.abc import Callable, Container, Iterable, Sequence

_ONE_CELL_EACH = re.compile("[ -\u02ff✓✗○●…]*")
"""Latin text and Banco's own symbols, which a scripted run can measure without loading Rich."""


def padded_row(
    cells: Sequence[str],
    widths: Sequence[int],
    right_aligned: Container[int] = (),
    gap: int = 2,
    paint: Callable[[str], str] = str,
) -> str:
    """Returns one line of a table whose column widths are known. `right_aligned` holds column indexes."""
    parts = []
    for index, (cell, width) in enumerate(zip(cells, widths, strict=True)):
        padding = " " * (width - _width(cell))
        parts.append(padding + paint(cell) if index in right_aligned else paint(cell) + padding)
    return (" " * gap).join(parts).rstrip()


def column_widths(rows: Iterable[Sequence[str]]) -> list[int]:
    """Returns the width of each column's widest cell, in terminal cells."""
    return [max(map(_width, column)) for column in zip(*rows, strict=True)]


def in_two_lines(heading: str) -> tuple[str, str]:
    """Splits a heading at the space that makes it narrowest. A single word goes on the second line."""
    words = heading.split(" ")
    splits = ((" ".join(words[:at]), " ".join(words[at:])) for at in range(len(words)))
    return min(splits, key=lambda lines: max(map(_width, lines)))


def wrapped(text: str, width: int) -> list[str]:
    """Breaks a long cell into lines, where it can at a space or after the punctuation in a model's name."""
    from rich.cells import chop_cells

    lines = [""]
    for word in re.findall(r"[^ :/-]*[ :/-]?", text):
        for piece in chop_cells(word, width):
            if _width((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [text.strip() for text in lines]


def _width(text: str) -> int:
    if text.isascii() or _ONE_CELL_EACH.fullmatch(text):
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
