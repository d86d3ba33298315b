"""Holds every override and use of Textual's private parts, so that an upgrade of Textual has one file to check.

The stylesheet, the compositor and the option list together bring a key press from 19 ms down to 7 ms. The rest give
behaviour that Textual has no public way to get. In tests/tui/app, test_frames.py checks that the fast paths paint what
Textual would, test_input.py checks the order of input, and test_textual_internals.py keeps private names in this file.
"""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text
from textual._compositor import Compositor
from textual.app import App
from textual.content import Content
from textual.css.styles import RenderStyles, RulesMap
from textual.css.stylesheet import Stylesheet
from textual.dom import DOMNode
from textual.events import Key
from textual.filter import LineFilter
from textual.geometry import Region
from textual.message_pump import MessagePump
from textual.reactive import reactive
from textual.screen import Screen
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget
from textual.widgets import Input, OptionList

from banco.tui.widgets.frame.quick_lines import without_ansi_filter


class LazyStylesheet(Stylesheet):
    """A stylesheet that skips work whose result is never seen.

    Overrides: `_process_component_classes`, and three public methods whose replacements use private state.
    Why: Textual parses and applies styles eagerly, often to get the result that it already had.
    Gain: an earlier first frame, and quicker changes of focus and of screen.
    """

    def reparse(self) -> None:
        """Defers parsing until the rules are next read. Textual parses at once, in a copy whose cache it discards."""
        self._require_parse, self._rules_map = True, None

    def apply(self, node: DOMNode, *, animate: bool = False, cache: dict[Any, RulesMap] | None = None) -> None:
        """Skips unmounted widgets. Textual styles a new button once for each class, and again when it is mounted."""
        if node.parent or node is node.app:
            super().apply(node, animate=animate, cache=cache)

    @classmethod
    def replace_rules(cls, node: DOMNode, rules: RulesMap, animate: bool = False) -> None:
        """Skips unchanged rules. A change of focus restyles a whole panel, though most of its widgets stay the same."""
        if rules == node.styles.base._rules:
            node.notify_style_update()
        else:
            super().replace_rules(node, rules, animate and "transitions" in rules)

    def _process_component_classes(self, node: DOMNode) -> None:
        if node._get_component_classes():
            before, node._component_styles = node._component_styles, _LazyComponentStyles(self, node)
            if any(styles != node._component_styles[name] for name, styles in before.items()):
                node.refresh()


class _LazyComponentStyles(dict[str, RenderStyles]):
    """The styles of a widget's components, each computed when it is first drawn. Most are never drawn."""

    def __init__(self, sheet: Stylesheet, node: DOMNode) -> None:
        self._sheet, self._node = sheet, node

    def __contains__(self, name: object) -> bool:
        return name in self._node._get_component_classes()

    def __missing__(self, name: str) -> RenderStyles:
        component = DOMNode(classes=name)
        component._attach(self._node)
        self._sheet.apply(component)
        self[name] = component.styles
        return component.styles


class _PartialCompositor(Compositor):
    """A compositor that asks widgets only for the lines that are being repainted.

    Overrides: `_render_chops`.
    Why: for any change, Textual renders every line of nearly every widget, even of those that others cover.
    Gain: a repaint costs in proportion to what changed, not to the size of the screen.
    """

    def _render_chops(self, crop: Region, is_rendered_line: Callable[[int], bool]) -> Sequence[Mapping[int, Strip]]:
        """Returns each line in pieces, cut at the edges of widgets. Each piece comes from the frontmost widget."""
        cuts, (left, right) = self.cuts, crop.column_span
        chops: list[dict[int, Any]] = [dict.fromkeys(edges[:-1]) for edges in cuts]
        missing = {
            y: {x for x, end in pairwise(cuts[y]) if x < right and end > left}
            for y in filter(is_rendered_line, crop.line_range)
        }
        for widget, (region, clip) in self.visible_widgets.items():  # front to back
            if not crop.overlaps(region):
                continue
            area = region.intersection(clip)
            columns = area.column_range
            if rows := [y for y in area.line_range if y in missing and any(x in columns for x in missing[y])]:
                top = rows[0]
                strips = widget.render_lines(Region(area.x - region.x, top - region.y, area.width, rows[-1] + 1 - top))
                for y in rows:
                    edges = [x for x in cuts[y] if area.x <= x <= area.right]
                    for x, piece in zip(edges, strips[y - top].divide([x - area.x for x in edges[1:]]), strict=False):
                        if x in missing[y]:
                            missing[y].remove(x)
                            chops[y][x] = piece
        return chops


def repaint_only_changes(screen: Screen[Any]) -> None:
    """Replaces a new screen's private `_compositor` with the one above."""
    screen._compositor = _PartialCompositor()


def _style_with_reverse(widget: OptionList, *components: str, partial: bool = False) -> Style:
    """Returns the style of a part of an option list, in reverse video if the CSS says so.

    Replaces: `get_visual_style`, on Textual's own class, so that the command palette has it too.
    Why: Textual passes on every text style but `reverse`.
    Gain: the chosen option shows without colour.
    """
    style = Widget.get_visual_style(widget, *components, partial=partial)
    is_reversed = components and widget.get_component_styles(components[-1]).text_style.reverse
    return style + Style(reverse=True) if is_reversed else style


OptionList.get_visual_style = _style_with_reverse  # type: ignore[method-assign, assignment]


class MarkedList(OptionList):
    """An option list that draws a bar beside the chosen option. It needs a column of padding on the left.

    Uses: the list's private line index.
    Why: Textual marks the chosen option by its style alone. A tint is lost on 16 colours, and reverse video, which
    other lists use, turns an option of many colours into a patchwork.
    Gain: the chosen option shows in any terminal.
    """

    COMPONENT_CLASSES: ClassVar[set[str]] = {"marked-list--bar"}

    def lines_of(self, index: int) -> tuple[int, int]:
        """Returns the first line of an option, and its number of lines."""
        return self._index_to_line.get(index, 0), self._heights.get(index, 0)

    def render_lines(self, crop: Region) -> list[Strip]:
        strips = list(super().render_lines(crop))
        column = self.gutter.left - 1 - crop.x
        if self.highlighted is None or not 0 <= column < crop.width:
            return strips
        bar = Strip([Segment("▌", self.get_visual_style("marked-list--bar").rich_style)], 1)
        for line_filter in self.get_line_filters():
            bar = bar.apply_filter(line_filter, self.background_colors[1])
        for y in self._rows_of(self.highlighted):
            if y in crop.line_range:
                strip = strips[y - crop.y]
                strips[y - crop.y] = Strip.join([strip.crop(0, column), bar, strip.crop(column + 1)])
        return strips

    def _rows_of(self, index: int) -> range:
        """Returns the rows of the widget, counted from its top border, in which an option is in view."""
        first, height = self.lines_of(index)
        first -= self.scroll_offset.y
        last = min(first + height, self.scrollable_content_region.height)
        return range(self.gutter.top + max(first, 0), self.gutter.top + last)


class LongOptionList(MarkedList):
    """An option list for thousands of options of several lines each.

    Overrides: `_watch_highlighted`. It also uses the list's private line index, caches and border subtitle.
    Why: Textual repaints the whole list when the cursor or the subtitle changes, measures every option again for each
    prompt that is replaced, and does not say which lines an option covers.
    Gain: moving the cursor repaints two options, and options can be drawn as they come into view.
    """

    highlighted: reactive[int | None] = reactive(None, repaint=False)

    def _watch_highlighted(self, before: int | None, now: int | None) -> None:
        for index in (before, now):
            if index is not None and (rows := self._rows_of(index)):
                self.refresh(Region(-1, rows.start - self.gutter.top, self.size.width + 1, len(rows)))  # with the bar

    def get_line_filters(self) -> Sequence[LineFilter]:
        return without_ansi_filter(super().get_line_filters())

    def top_option(self) -> tuple[int, int]:
        """Returns the index of the option at the top of the view, and how many of its lines are scrolled off."""
        lines = self._lines
        return lines[min(round(self.scroll_y), len(lines) - 1)] if lines else (0, 0)

    def replace_prompts(self, prompts: Mapping[int, Content]) -> None:
        """Replaces the prompts at these indexes, and measures the list once."""
        for index, prompt in prompts.items():
            self.options[index]._set_prompt(prompt)
        self._clear_caches()
        self._update_lines()

    def set_subtitle(self, subtitle: Content) -> None:
        """Sets the border's subtitle, and repaints only that line."""
        self._border_subtitle = subtitle.first_line or None
        self.refresh(Region(0, self.outer_size.height - 1, self.outer_size.width, 1).translate(-self.content_offset))


class FilteredInput(Input):
    """An input whose subclass chooses how the value is displayed.

    Overrides: `_value` and `_position_to_cell`.
    Why: Textual sends the value to the terminal as it is.
    Gain: a pasted escape code cannot reach the terminal.
    """

    def displayed(self, text: str) -> str:
        """Returns `text` as it is shown. It must keep the same length, so that the cursor stays in place."""
        raise NotImplementedError

    @property
    def _value(self) -> Text:
        return Text(self.displayed(self.value), no_wrap=True, overflow="ignore", end="")

    def _position_to_cell(self, position: int) -> int:
        return cell_len(self.displayed(self.value[:position]))


class QuietCrashApp(App[None]):
    """An app that keeps the exception that crashed it, and prints nothing.

    Overrides: `_fatal_error`. It also calls `_handle_exception`.
    Why: Textual's crash report prints local variables, and one of them could hold an API key.
    Gain: no key reaches the terminal, and the caller can report the crash in its own way.
    """

    crash: BaseException | None = None

    def crash_with(self, error: Exception) -> None:
        """Ends the app as if a message handler had raised `error`."""
        self._handle_exception(error)

    def _fatal_error(self) -> None:
        self.crash = self.crash or getattr(self._exception, "error", self._exception)
        self._close_messages_no_wait()


# The functions below serve `banco.tui.app.input_order`.
# They use: the private state of message queues and of a screen's pending layout, and `_forward_event`.
# Why: Textual has no public way to tell whether it has finished reacting to a key.
# Gain: keys typed ahead act in order, without a fixed delay between them.


def is_exiting(app: App[Any]) -> bool:
    """Returns whether the app has been asked to exit."""
    return app._exit


def is_handling_messages(app: App[Any]) -> bool:
    """Returns whether the app or any of its running widgets has a message in hand or in its queue."""
    return is_busy(app) or any(node._task and not node._task.done() and is_busy(node) for node in app._registry)


def is_busy(node: MessagePump) -> bool:
    """Returns whether a widget is doing anything other than waiting for its next message."""
    ready: asyncio.Event = node._message_queue.ready_event
    return ready.is_set() or not ready._waiters


def flush_pending_updates(screen: Screen[Any], with_layout: bool) -> bool:
    """Runs the callbacks, and optionally the layout, that wait for the next frame. Returns whether there were any."""
    if not (screen._callbacks or (with_layout and (screen._layout_required or screen._scroll_required))):
        return False
    screen._on_timer_update()
    screen.check_idle()
    return True


def press_now(widget: Widget, key: str) -> None:
    """Sends a key straight to a widget, ahead of any input that is waiting."""
    widget._forward_event(Key(key, None))
