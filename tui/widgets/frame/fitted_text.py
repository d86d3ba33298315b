"""A scrolling panel whose text is laid out again whenever its width changes."""

from collections.abc import Callable, Hashable
from itertools import zip_longest

from textual.app import ComposeResult
from textual.cache import LRUCache
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

Drawing = Callable[[int], Content]
"""A function that returns text laid out for a given width."""


class _Body(Widget):
    """The text inside a panel, with a cache of rendered lines."""

    DEFAULT_CSS = "_Body { height: auto; }"

    def __init__(self) -> None:
        super().__init__()
        self._text, self.auto_links = Content(), False
        self._keyed_lines: list[tuple[Hashable, Content]] = []
        """Each line of the text, after a key that also tells its colours apart. Content's own equality ignores them."""
        self._widest = 0
        self._line_cache: LRUCache[Hashable, Strip] = LRUCache(256)

    def render(self) -> Content:
        return self._text

    def show(self, text: Content, fixed: bool) -> None:
        """Replaces the text. In a panel of `fixed` size, only the lines that differ are repainted, with no layout."""
        before, widest_before, self._text = self._keyed_lines, self._widest, text
        self._keyed_lines = [((line.plain, *line.spans), line) for line in text.split(allow_blank=True)]
        self._widest = max(line.cell_length for _, line in self._keyed_lines)
        width, height = self.size
        if not fixed or max(widest_before, self._widest) > width or max(len(before), len(self._keyed_lines)) > height:
            self.refresh(layout=True)
            return
        pairs = enumerate(zip_longest(before, self._keyed_lines, fillvalue=(None, None)))
        if changed := [Region(0, y, width, 1) for y, ((old, _), (new, _)) in pairs if old != new]:
            self.refresh(*changed)

    def render_line(self, y: int) -> Strip:
        """Renders a line alone and caches it, because stepping through a session changes few lines at a time."""
        width = self.size.width
        if self.text_selection or self._widest > width:
            return super().render_line(y)
        key, line = self._keyed_lines[y] if y < len(self._keyed_lines) else (None, Content())
        if (key := (key, y, width)) not in self._line_cache:
            strip = Visual.to_strips(self, line, width, 1, self.visual_style, pad=True)[0]
            self._line_cache[key] = strip.apply_offsets(0, y)  # a selection finds its place in the text by these
        return self._line_cache[key]

    def notify_style_update(self) -> None:
        self._line_cache.clear()
        super().notify_style_update()


class TextPanel(VerticalScroll):
    """A scrolling panel that shows a `Drawing`, and calls it again when the width changes."""

    def __init__(self, drawing: Drawing | None = None, title: str = "", id: str | None = None) -> None:
        super().__init__(id=id, classes="panel" if title else "")
        self.border_title = Content(title) if title else None
        self._drawing, self._drawn_width = drawing, 0
        self._body = _Body()

    def compose(self) -> ComposeResult:
        yield self._body

    def draw(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self._drawn_width = self.content_size.width
        if self._drawn_width:
            fixed = not (self.styles.auto_dimensions or self.max_scroll_y)
            self._body.show(drawing(max(self._drawn_width - 1, 10)), fixed)  # one column for the scrollbar

    def on_resize(self) -> None:
        if self._drawing and self.content_size.width != self._drawn_width:
            self.draw(self._drawing)
