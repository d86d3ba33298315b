"""Draws a stored session as one line of the app's lists."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from textual.content import Content

from banco.envs.catalog.item import Item
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import ACCENT, DIM, OK, WARN, fitted, lines, outcome_style, styled

if TYPE_CHECKING:
    from banco.sessions.store.listing import Listed, Summary
    from banco.sessions.store.search.hits import Hit

_HEADINGS = ("id", "started", "task", "twin", "player", "verdict", "turns", "labels")


def twin(item: Item) -> Content:
    """Draws an item's amount of feedback and language."""
    return styled(wording.twin(item), _feedback_style(item))


def outcome(summary: "Summary") -> Content:
    return styled(wording.outcome(summary.ending, summary.passed), outcome_style(summary.passed))


def _feedback_style(item: Item) -> str:
    return ACCENT if item.feedback == "full" else WARN


def listed_lines(entry: "Listed", width: int) -> Content:
    """Draws a session's line after its reviewed mark and, below it, where a search matched."""
    mark = styled("• " if entry.reviewed else "  ", OK)
    first = mark + session_line(entry.summary, width - 2, entry.tags)
    return lines([first, _hit_line(entry.hit, width)]) if entry.hit else first


def session_line(summary: "Summary", width: int, tags: Sequence[str] = ()) -> Content:
    """Draws a session's columns in exactly `width` cells."""
    origin = [] if summary.provenance.origin in ("play", "run") else [summary.provenance.origin]
    item = summary.item
    language = ["en"] if item.lang == "en" else []
    labels = styled(line(", ".join([*language, *wording.caveats(summary), *summary.labels, *origin])), DIM)
    cells = (
        styled(line(summary.id[:6]), DIM),
        styled(
            f"{datetime.fromisoformat(summary.started).astimezone():%m-%d %H:%M}" if summary.started else "unknown", DIM
        ),
        styled(wording.variant(item), "bold"),
        styled(item.twin_name, _feedback_style(item)),
        styled(wording.player(summary.player.name, 29 if width >= 100 else 20)),
        outcome(summary),
        styled(summary.turns),
        Content(" ").join([*(styled(f"#{line(tag, 40)}", ACCENT) for tag in tags[:20]), labels]),
    )
    return _in_columns(cells, width)


def session_headings(width: int) -> Content:
    return Content("  ") + _in_columns(tuple(styled(heading, DIM) for heading in _HEADINGS), width - 2)


def _hit_line(hit: "Hit", width: int) -> Content:
    """Draws a search match with as much of the text around it as fits."""
    place, before = styled(f"    {line(hit.place)}: ", DIM), line(hit.before)
    free = width - place.cell_length - len(hit.match)
    kept = max(free // 3, free - len(hit.after) - 1, 2)
    before = f"…{before[-kept:]}" if len(before) > kept else before
    return fitted(Content.assemble(place, before, styled(line(hit.match), f"bold {WARN}"), line(hit.after)), width)


def _in_columns(cells: tuple[Content, ...], width: int) -> Content:
    """Puts cells in fixed columns. A narrow list leaves out the start time and the turns."""
    wide = width >= 100
    widths = (6, 11, 10, 5, 29, 13, 5) if wide else (6, 0, 10, 5, 20, 13, 0)
    fixed = [fitted(cell, size) for cell, size in zip(cells, widths, strict=False) if size]
    return fitted(Content("  " if wide else " ").join([*fixed, cells[-1]]), width)
