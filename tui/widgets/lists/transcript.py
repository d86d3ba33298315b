"""The feedback panel, which lists every turn, call and intervention. Moving its cursor rewinds the session."""

from collections.abc import Hashable
from dataclasses import replace

from textual.content import Content
from textual.events import Click
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import OptionList

from banco.sessions.core.log import Log
from banco.sessions.core.session import Session
from banco.sessions.views.offers import RowAddress
from banco.tui.output.styled import tables
from banco.tui.output.styled.calls import View
from banco.tui.output.styled.entries import Entry, entries_of
from banco.tui.widgets.forms.rows import RowChosen
from banco.tui.widgets.frame.quick_lines import Wrapped
from banco.tui.widgets.keys import bind
from banco.tui.widgets.textual_internals import LongOptionList

_REACH = 80
"""How many entries are drawn on each side of the view. The rest wait as `_UNDRAWN`, so a long session opens at once."""
_UNDRAWN = Content("…")


class Transcript(LongOptionList):
    """A session as a list of entries. `opening` is the text of the first one.

    If the view allows it, a click chooses a row of a result, and Enter on a result starts a cursor over its rows.
    """

    BINDINGS = bind("close", show=False)

    def __init__(self, opening: str, id: str | None = None) -> None:
        super().__init__(id=id, classes="panel")
        self.auto_links = False
        self.disable_messages(OptionList.OptionHighlighted)  # nothing handles it, and bubbling it up takes time
        self._opening = opening
        self._view = View()
        self._entries: list[Entry] = []
        self._drawn: dict[Hashable, Content] = {}
        self._held_at_cursor: int | None = None
        self._marked: tuple[int, RowAddress] | None = None
        """The row that is shown in reverse, after the index of its entry."""

    @property
    def place(self) -> Entry:
        """The entry under the cursor."""
        return self._entries[self.highlighted if self.highlighted is not None else -1]

    @property
    def at_end(self) -> bool:
        return self.highlighted in (None, len(self._entries) - 1)

    def show(self, session: Session, view: View) -> None:
        """Adds what is new. The cursor follows the end unless it was moved away."""
        self._sync(list(entries_of(session, view, self._opening)), replace(view, scenario=session.scenario))

    def on_resize(self) -> None:
        self._sync(self._entries, self._view)
        self.call_after_refresh(self.scroll_to_highlight)

    def hold(self, y: float) -> None:
        """Scrolls to line `y`, and stays there until the cursor next moves."""
        self._held_at_cursor = self.highlighted
        self.scroll_to(y=y, animate=False, immediate=True)

    def scroll_to_highlight(self, top: bool = False) -> None:
        if self._held_at_cursor != self.highlighted:
            self._held_at_cursor = None
            self._draw_around(self.highlighted or 0)
            super().scroll_to_highlight(top)

    def render_lines(self, crop: Region) -> list[Strip]:
        if len(self._drawn) < len(self._entries):
            self._draw_around(self.top_option()[0])
        return super().render_lines(crop)

    def _draw_around(self, index: int) -> None:
        """Draws the undrawn entries near `index`, keeping the same line at the top of the view."""
        if all(self._entries[near].key in self._drawn for near in self._within(_REACH, index)):
            return
        top, offset = self.top_option()
        prompts = {}
        for near in self._within(2 * _REACH, index):
            if (entry := self._entries[near]).key not in self._drawn:
                prompts[near] = self._drawn[entry.key] = Wrapped.of(entry.draw(self._view))
        self.replace_prompts(prompts)
        self.scroll_to(y=self.lines_of(top)[0] + offset, animate=False, immediate=True)

    def _within(self, reach: int, index: int) -> range:
        return range(max(index - reach, 0), min(index + reach + 1, self.option_count))

    def turn_page(self, pages: int) -> None:
        self.hold(self.scroll_y + pages * max(self.scrollable_content_region.height - 2, 1))

    def action_page_up(self) -> None:
        self.turn_page(-1)

    def action_page_down(self) -> None:
        self.turn_page(+1)

    def action_cursor_up(self) -> None:
        if not self._move_row(-1) and not self._scroll_within_entry(-1):
            super().action_cursor_up()

    def action_cursor_down(self) -> None:
        if not self._move_row(+1) and not self._scroll_within_entry(+1):
            super().action_cursor_down()

    def action_select(self) -> None:
        """Chooses the marked row, or else marks the first row of the result under the cursor."""
        if self._marked:
            self.post_message(RowChosen(self._marked[1]))
            self.point_at(None)
        elif rows := self._rows(self.highlighted or 0):
            self.point_at(rows[0])
        else:
            super().action_select()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "close" or self._marked is not None

    def action_close(self) -> None:
        self.point_at(None)

    def on_blur(self) -> None:
        self.point_at(None)

    def on_click(self, event: Click) -> None:
        """Chooses a clicked row. The cursor stays where it is, since moving it would rewind the other panels."""
        if row := event.style.meta.get(tables.ROW):
            event.prevent_default()
            self.post_message(RowChosen(row))
        elif self._view.choosable and (index := event.style.meta.get("option")) is not None:
            event.prevent_default()  # Textual would act as for Enter, and start the cursor over the rows
            self.highlighted = index

    def point_at(self, row: RowAddress | None) -> bool:
        """Shows one row in reverse and scrolls to it or, with None, no row. Returns whether this list has the row."""
        prompts = {self._marked[0]: self._drawn[self._entries[self._marked[0]].key]} if self._marked else {}
        self._marked, spans = None, []
        index = next((i for i, entry in enumerate(self._entries) if row and entry.calls == row[0]), None)
        if row and index is not None:
            self._draw_around(index)
            drawing = self._drawn[self._entries[index].key]
            spans = tables.rows_in(drawing).get(row, [])
            for span in spans:
                drawing = drawing.stylize("reverse", span.start, span.end)
            self._marked, prompts[index] = (index, row) if spans else None, drawing
        if prompts:
            self.replace_prompts(prompts)
            self.refresh()
        if prompts and not self._marked and not self.has_focus:  # back to what was in view before
            self._held_at_cursor = None
            self.scroll_to_highlight()
        if self._marked:
            start, text = self.lines_of(self._marked[0])[0], prompts[self._marked[0]].plain
            top, bottom = (start + text.count("\n", 0, at) for at in (spans[0].start, spans[-1].end))
            lowest = bottom + 1 - self.scrollable_content_region.height
            self.hold(min(max(self.scroll_y, lowest), start if start >= lowest else top))
        return self._marked is not None

    def _rows(self, index: int) -> list[RowAddress]:
        return list(tables.rows_in(self._drawn.get(self._entries[index].key, _UNDRAWN))) if self._entries else []

    def _move_row(self, step: int) -> bool:
        """Marks the next or the previous row of the same result. Returns False if no row is marked."""
        if self._marked:
            rows = self._rows(self._marked[0])
            self.point_at(rows[min(max(rows.index(self._marked[1]) + step, 0), len(rows) - 1)])
        return self._marked is not None

    def _scroll_within_entry(self, direction: int) -> bool:
        """Scrolls through an entry that is taller than the panel. Returns False once its end is in view."""
        index, panel_height = self.highlighted or 0, self.scrollable_content_region.height
        top, height = self.lines_of(index)
        hidden = self.scroll_y - top if direction < 0 else top + height - self.scroll_y - panel_height
        if not 0 < panel_height < height or not 0 < hidden < height:
            return False
        self.hold(self.scroll_y + direction * min(hidden, 3))
        return True

    def go_to_turn(self, log: Log, turn: int | None, call: int | None, to_end: bool) -> None:
        """Moves the cursor to a call, or else to the start or the end of a turn."""
        attempts = {index for index, attempt in enumerate(log.attempts) if attempt.turn == turn}
        matches = [
            i for i, entry in enumerate(self._entries) if entry.attempt in attempts and call in (None, entry.calls)
        ]
        if matches:
            self.highlighted = matches[-1 if to_end else 0]

    def scrub(self, turns: int) -> None:
        """Moves the cursor to the end of an earlier or a later turn."""
        here = self.highlighted or 0
        entries = self._entries
        stops = [i for i, entry in enumerate(entries) if i == 0 or entry.turns > entries[i - 1].turns]
        if turns < 0:
            self.highlighted = max((stop for stop in stops if stop < here), default=0)
        else:
            self.highlighted = min((stop for stop in stops if stop > here), default=len(entries) - 1)

    def _sync(self, entries: list[Entry], view: View) -> None:
        """Updates the options to match `entries`, reusing what is already drawn if the view is the same."""
        view = replace(view, width=max(self.content_size.width - 1, 20) if self.content_size else self._view.width)
        if view == self._view and entries == self._entries:
            return
        self.point_at(None)
        following, cursor = self.at_end, self.highlighted or 0
        kept = len(self._entries) if view == self._view and entries[: len(self._entries)] == self._entries else 0
        drawn = self._drawn if view == self._view else {}
        cursor = len(entries) - 1 if following else min(cursor, len(entries) - 1)
        self._drawn = {
            entry.key: drawn.get(entry.key) or Wrapped.of(entry.draw(view))
            for index, entry in enumerate(entries)
            if entry.key in drawn or (index >= kept and abs(index - cursor) <= _REACH)
        }
        self._entries, self._view = entries, view
        if not kept:
            self.clear_options()
        self.add_options(self._drawn.get(entry.key, _UNDRAWN) for entry in entries[kept:])
        self.highlighted = cursor
        self.call_after_refresh(self.scroll_to_highlight)
