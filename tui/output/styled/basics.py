"""Provides the colours and the small layout helpers from which the app's styled text is built.

Textual never reads a `Content` as markup, and `styled` makes control characters visible, so outside text stays text.
"""

from collections.abc import Iterable

from textual.content import Content

from banco.sessions.views.safe_text import LIMIT, safe

OK, KO, WARN, ACCENT, DIM = "$text-success", "$text-error", "$text-warning", "$text-primary", "$foreground 60%"
HEADING = "bold $text-secondary"
GLOSS = f"italic {DIM}"


def bracketed(gloss: str) -> Content:
    """Returns a word's English gloss in brackets, to follow the word, or nothing."""
    return styled(f" ({gloss})", GLOSS) if gloss else Content()


def styled(value: object, style: str = "", limit: int = LIMIT) -> Content:
    """Returns any value as text that is safe to show, in one style."""
    text = safe(value, limit)
    return Content.styled(text, style) if style else Content(text)


def lines(parts: Iterable[Content]) -> Content:
    """Joins the parts with line breaks."""
    return Content("\n").join(parts)


def dotted(*parts: Content | str) -> Content:
    """Joins the parts that are not empty with middle dots."""
    return Content.styled(" · ", DIM).join(styled(part) if isinstance(part, str) else part for part in parts if part)


def hanging(content: Content, width: int, first: str = "  ", rest: str | None = None) -> Content:
    """Wraps to `width`, putting `first` before the first line and `rest` (or as many spaces) before the others."""
    rest = " " * len(first) if rest is None else rest
    wrapped = [part.rstrip() for part in content.wrap(max(width - len(first), 8))] or [Content()]
    return lines(Content.assemble(rest if index else first, part) for index, part in enumerate(wrapped))


def flowed(parts: Iterable[Content], width: int, gap: str = "  ") -> Content:
    """Puts as many parts on each line as fit, so that no line breaks inside a part."""
    rows: list[Content] = []
    for part in parts:
        if rows and rows[-1].cell_length + len(gap) + part.cell_length <= width:
            rows[-1] = Content.assemble(rows[-1], gap, part)
        else:
            rows.append(part)
    return lines(rows)


def at_commas(content: Content, width: int) -> Content:
    """Wraps a comma-separated list between its items, and indents the later lines."""
    if content.cell_length <= width or "\n" in content.plain:
        return content
    items = (item.rstrip() for item in content.split(", ", include_separator=True))
    return Content("\n  ").join(flowed(items, width - 2, " ").split())


def fitted(content: Content, width: int) -> Content:
    """Cuts or pads to exactly `width` cells."""
    return content.truncate(max(width, 1), ellipsis=True, pad=True)


def outcome_style(passed: int | None) -> str:
    return DIM if passed is None else OK if passed else KO


def rate_bar(passed: int, graded: int, width: int = 10) -> Content:
    """Draws a pass rate as a bar."""
    full = round(width * passed / graded) if graded else 0
    return Content.assemble(("█" * full, OK), ("░" * (width - full), KO if graded else DIM))
