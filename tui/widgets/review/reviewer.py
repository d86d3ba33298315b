"""Carries out the review keys: asks what to mark, stores the mark, and opens the next unreviewed session."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from banco.envs.contract.errors import BancoError, UsageError
from banco.sessions.core import marks
from banco.sessions.core.log import Log, Mark
from banco.sessions.store.listing import Filter
from banco.sessions.store.marks import change, next_unreviewed, recent_tags, refresh, set_reviewed
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import DIM, dotted, styled
from banco.tui.widgets import keys
from banco.tui.widgets.dialogs.basic import ChoiceDialog, FormDialog
from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.review.erasing import erase_in_background
from banco.tui.widgets.review.selection import Opening, ReviewList, ReviewTarget
from banco.tui.widgets.services import Services


class Place(NamedTuple):
    """Where a mark can go: one turn of a session, or the whole session if `turn` is None."""

    target: ReviewTarget
    turn: int | None

    @property
    def name(self) -> Content:
        return dotted(_side_label(self.target), f"turn {self.turn}" if self.turn else "the whole session")


class MarkDialog(FormDialog[bool]):
    """Asks for a mark's text and place. `keep` stores it; if that fails, the dialog stays open with the text in it."""

    BINDINGS = keys.MARK_PLACES
    HINT = "↑↓ where · enter keep · esc cancel"

    def __init__(self, what: str, lead: str, places: Sequence[Place], keep: Callable[[Place, str], None]) -> None:
        def read(text: str) -> bool:
            keep(places[self._list.highlighted or 0], text)
            return True

        super().__init__(f"Add {what}", lead, {what.removeprefix("a "): ""}, read, "Keep")
        self._places, self._list = places, OptionList(*(place.name for place in places), compact=True, id="places")
        self._list.can_focus = False

    def body(self) -> ComposeResult:
        for widget in super().body():
            if getattr(widget, "id", None) == "problem":
                yield self._list
            yield widget

    def action_place(self, by: int) -> None:
        self._list.highlighted = ((self._list.highlighted or 0) + by) % len(self._places)

    def on_option_list_option_highlighted(self) -> None:
        for index, place in enumerate(self._places):
            chosen = index == self._list.highlighted
            self._list.replace_option_prompt_at_index(
                index, Content.assemble("● on " if chosen else "○ on ", place.name)
            )


class Reviewer:
    """The review actions for the sessions on one screen. `changed` is called after each change of marks."""

    def __init__(self, page: Page, targets: Sequence[ReviewTarget], changed: Callable[[], None]) -> None:
        self._page, self._banco, self._targets, self._changed = page, page.banco, targets, changed

    def note(self) -> None:
        def keep(place: Place, text: str) -> None:
            log = place.target.log
            change(self._banco.store, log, add=[marks.note(log, place.turn, text)])

        lead = "The player never sees a note. Later, D removes it."
        MarkDialog("a note", lead, self._places(turn_first=True), keep).ask(self._kept)

    def tag(self) -> None:
        def keep(place: Place, text: str) -> None:
            if not (names := marks.tag_names([text])):
                raise UsageError("The tag is empty: write a word.")
            log = place.target.log
            change(self._banco.store, log, add=[marks.new_mark(log, "tag", place.turn, name) for name in names])

        recent = line(", ".join(recent_tags(self._banco.store, 8)), 130)
        lead = "Commas separate tags. Later, D removes one." + (f"\nUsed lately: {recent}" if recent else "")
        MarkDialog("tags", lead, self._places(turn_first=False), keep).ask(self._kept)

    def unmark(self) -> None:
        def remove(chosen: tuple[Log, Mark]) -> None:
            change(self._banco.store, chosen[0], remove=[chosen[1]])
            erase_in_background(self._page, self._banco)
            self._changed()

        options = []
        for target in self._targets:
            refresh(self._banco.store, target.log)
            for mark in target.log.marks[::-1]:
                if mark.kind != "reviewed":
                    where = dotted(target.side, f"turn {mark.turn}" if mark.turn else "session").stylize(DIM)
                    text = f"{'#' if mark.kind == 'tag' else ''}{line(mark.text, 100)}"
                    options.append((Content.assemble(where, "  ", text), (target.log, mark)))
        self._changed()
        if not options:
            raise BancoError("There is no note or tag to remove.")
        ChoiceDialog("Remove which, for good?", options).ask(remove)

    def toggle_reviewed(self) -> None:
        def toggle(logs: Sequence[Log]) -> None:
            with self._banco.store.writing():
                wanted = not all(map(marks.is_reviewed, logs))
                for log in logs:
                    set_reviewed(self._banco.store, log, wanted)
            self._changed()

        def option(name: Content, *logs: Log) -> tuple[Content, Sequence[Log]]:
            return Content.assemble("Unmark " if all(map(marks.is_reviewed, logs)) else "Mark ", name), logs

        logs = [target.log for target in self._targets]
        if len(logs) == 1:
            toggle(logs)
        else:
            options = [option(_side_label(target), target.log) for target in self._targets]
            ChoiceDialog("Reviewed", [*options, option(Content("both"), *logs)]).ask(toggle)

    def open_next(self, side_by_side: bool) -> None:
        """Replaces this screen with the next unreviewed session of the nearest list beneath it, or of all sessions."""
        app, shown = self._page.app, [target.log.id for target in self._targets]
        lists = (
            node
            for screen in app.screen_stack[::-1]
            for node in screen.walk_children(with_self=True)
            if isinstance(node, ReviewList) and node.display
        )
        source = next(lists, None)
        if opening := (source or _AllSessions(self._banco)).next_unreviewed(shown, side_by_side):
            app.pop_screen()
            opening()
        else:
            app.notify(f"Every other session {'of the list ' if source else ''}is reviewed.")

    def _places(self, turn_first: bool) -> list[Place]:
        """Returns the places that a mark can go, with the default first."""
        places = []
        for target in self._targets:
            turns = [target.turn, None] if turn_first and target.on_turn else [None, target.turn]
            places += [Place(target, turn) for turn in dict.fromkeys(turns)]
        return places

    def _kept(self, _: bool) -> None:
        self._changed()
        self._page.notify("Kept.", timeout=2)  # the mark itself may be scrolled out of view


class _AllSessions(ReviewList):
    """Stands in for the list when a session was not opened from one."""

    def __init__(self, banco: Services) -> None:
        self._banco = banco

    def next_unreviewed(self, shown: Sequence[str], side_by_side: bool) -> Opening | None:
        if (session_id := next_unreviewed(self._banco.store, Filter(), shown[0])) is None:
            return None
        # Loaded now, so that a damaged session is refused before this screen closes.
        log = self._banco.store.load(session_id)
        return partial(self._banco.replay, log) if side_by_side else partial(self._banco.open_session, log.id)


def _side_label(target: ReviewTarget) -> Content:
    """Returns the name, twin and outcome of one side of a replay, or nothing for a session shown alone."""
    if not target.side:
        return Content()
    log = target.log
    return Content.assemble(target.side, " ", styled(f"({wording.twin(log.item)}, {wording.outcome_of(log)})", DIM))
