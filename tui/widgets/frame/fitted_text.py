"""A scrolling panel whose text is laid out again whenever its width changes."""

from collections.abc import Callable, Hashable, Sequence
from itertools import zip_longest

from textual.app import ComposeResult
from textual.cache import LRUCache
from textual.containers import VerticalScroll
from textual.content import Content
from textual.filter import LineFilter
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from banco.tui.widgets.frame.quick_lines import without_ansi_filter

Drawing = Callable[[int], Content]
"""A function that returns text laid out for a given width."""
LineDrawing = Callable[[int], list[Content]]
"""A drawing that returns its lines one by one, which saves joining them only for the panel to split them."""
_PADDING = Style(reverse=False)  # as Textual pads a line


class _Body(Widget):
    """The text inside a panel, with a cache of rendered lines."""

    DEFAULT_CSS = "_Body { height: auto; }"

    def __init__(self, before_measuring: Callable[[int], None]) -> None:
        """`before_measuring` is called with the width whenever a layout is about to measure the text's height."""
        super().__init__()
        self._before_measuring = before_measuring
        self.auto_links = self._painting = False
        self._keyed_lines: list[tuple[Hashable, Content]] = []
        """Each line of the text, after a key that also tells its colours apart. Content's own equality ignores them."""
        self._widest = 0
        self._line_cache: LRUCache[Hashable, Strip] = LRUCache(256)

    def render(self) -> Content:
        return Content("\n").join(line for _, line in self._keyed_lines)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._before_measuring(width)
        return super().get_content_height(container, viewport, width)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return without_ansi_filter(super().get_line_filters())

    def show(self, lines: Sequence[Content], fixed: bool) -> None:
        """Replaces the text. In a panel of `fixed` size, only the lines that differ are repainted, with no layout."""
        before, widest_before = self._keyed_lines, self._widest
        self._keyed_lines = [((line.plain, *line.spans), line) for line in lines]
        self._widest = max((line.cell_length for line in lines), default=0)
        width, height = self.size
        if not fixed or max(widest_before, self._widest) > width or max(len(before), len(self._keyed_lines)) > height:
            self.refresh(layout=True)
            return
        pairs = enumerate(zip_longest(before, self._keyed_lines, fillvalue=(None, None)))
        if changed := [Region(0, y, width, 1) for y, ((old, _), (new, _)) in pairs if old != new]:
            self.refresh(*changed)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._painting = True
        strips = super().render_lines(crop)
        self._painting = False
        return strips

    def render_line(self, y: int) -> Strip:
        """Renders a line alone and caches it, because stepping through a session changes few lines at a time."""
        width = self.size.width
        if self.text_selection or self._widest > width:
            return super().render_line(y)
        key, line = self._keyed_lines[y] if y < len(self._keyed_lines) else (None, Content())
        if (key := (key, width)) not in self._line_cache:
            strip = Strip(line.expand_tabs().render_segments(self.visual_style))
            self._line_cache[key] = strip.adjust_cell_length(width, (self.visual_style + _PADDING).rich_style)
        # Textual also asks for the line under the pointer. Only then does it need offsets, which are slow to add.
        return self._line_cache[key] if self._painting else self._line_cache[key].apply_offsets(0, y)

    def notify_style_update(self) -> None:
        self._line_cache.clear()
        super().notify_style_update()


class TextPanel(VerticalScroll):
    """A scrolling panel that shows a `Drawing`, and calls it again when the width changes.

    It is first painted empty, and then learns its size. With `early` it draws during the first layout instead, which
    suits only a drawing that does not look at the panel's height.
    """

    def __init__(
        self, drawing: Drawing | None = None, title: str = "", id: str | None = None, early: bool = False
    ) -> None:
        super().__init__(id=id, classes="panel" if title else "")
        self.border_title = Content(title) if title else None
        self._drawing: Drawing | LineDrawing | None = drawing
        self._drawn_width = 0
        self._early, self._body = early, _Body(self._draw_early)

    def compose(self) -> ComposeResult:
        yield self._body

    def draw(self, drawing: Drawing | LineDrawing) -> None:
        self._drawing = drawing
        self._draw_for(self.content_size.width)

    def _draw_early(self, width: int) -> None:
        if self._early and not self._drawn_width:
            self._draw_for(width)

    def _draw_for(self, width: int) -> None:
        if not self._drawing:
            return
        self._drawn_width = width
        if width:
            fixed = not (self.styles.auto_dimensions or self.max_scroll_y)
            drawn = self._drawing(max(width - 1, 10))  # one column for the scrollbar
            self._body.show(drawn.split(allow_blank=True) if isinstance(drawn, Content) else drawn, fixed)

    def on_resize(self) -> None:
        if self._drawing and self.content_size.width != self._drawn_width:
            self.draw(self._drawing)
