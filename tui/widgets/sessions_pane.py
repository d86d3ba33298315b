"""Past sessions, filtered by task, player and verdict."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, get_args

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Button, Static

from banco.sessions.store import listing
from banco.tui.render import DIM, styled
from banco.tui.render.session_lines import session_headings
from banco.tui.widgets.dialogs import Choose
from banco.tui.widgets.keys import bind, enter
from banco.tui.widgets.page import Pane
from banco.tui.widgets.session_list import SessionList
from banco.tui.wording import words
from banco.tui.wording.text import line

_FILTERS = {"task": "task", "player": "player", "outcome": "verdict"}
_REFRESH_SECONDS = 2.0


class SessionsPane(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        enter("open", "open", "Open, continue or watch this session"),
        *bind("compare", "lineage", "delete", search="filter"),
    ]

    def __init__(self, among: listing.Filter = listing.Filter()) -> None:
        super().__init__()
        self._among = among
        self._wanted: dict[str, Any] = {}
        self._list = SessionList()

    def compose(self) -> ComposeResult:
        with Vertical(classes="panel") as box:
            box.border_title = "Sessions"
            with Horizontal(classes="buttons"):
                yield from (Button(name=name, compact=True, classes="filter") for name in _FILTERS)
            yield Static(id="headings")
            yield self._list

    def on_mount(self) -> None:
        self.set_interval(_REFRESH_SECONDS, self._keep_up)

    def on_resize(self) -> None:
        self.call_after_refresh(self._label)

    def reload(self, keep_place: bool = True) -> None:
        self._list.load(partial(listing.page, self.banco.store, replace(self._among, **self._wanted)), keep_place)
        self._label()
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("open", "compare", "lineage", "delete"):
            return self._list.chosen is not None and self._list.has_focus
        return True

    def action_open(self) -> None:
        self.banco.open_session(self._chosen_id)

    def action_compare(self) -> None:
        self.banco.replay(self.banco.store.load(self._chosen_id))

    def action_lineage(self) -> None:
        self.banco.lineage(self._chosen_id)

    def action_delete(self) -> None:
        def confirmed(session_id: str | None) -> None:
            if session_id:
                with self.banco.reporting():
                    listing.delete(self.banco.store, session_id)
                self.reload()

        options = [(Content("Keep it"), ""), (Content("Delete it for good"), self._chosen_id)]
        self.app.push_screen(Choose(f"Delete {self._chosen_id}?", options, "Its forks stay whole."), confirmed)

    def action_search(self) -> None:
        options = [(Content(f"by {label}"), name) for name, label in _FILTERS.items()]
        self.app.push_screen(Choose("Filter", options), lambda name: self._ask(name) if name else None)

    @on(Button.Pressed, ".filter")
    def _pressed(self, event: Button.Pressed) -> None:
        self._ask(event.button.name or "")

    @property
    def _chosen_id(self) -> str:
        return self._list.chosen.id if self._list.chosen else ""

    def _ask(self, name: str) -> None:
        def chosen(value: str | None) -> None:
            if value is not None:
                self._wanted[name] = value or None
                self.reload(keep_place=False)
            self._list.focus()

        store = self.banco.store
        values = (
            get_args(listing.Grade)
            if name == "outcome"
            else listing.distinct(store, "task" if name == "task" else "player")
        )
        options = [(Content("all"), ""), *((styled(words.player(value)), value) for value in values)]
        self.app.push_screen(Choose(f"Which {_FILTERS[name]}?", options), chosen)

    def _keep_up(self) -> None:
        if self.display and self.screen.is_active:
            self.reload()

    def _label(self) -> None:
        for button in self.query(".filter").results(Button):
            name = button.name or ""
            button.label = Content(f"{_FILTERS[name]}: {line(self._wanted.get(name) or 'all', 30)} ▾")
            button.refresh(layout=True)  # a new label does not resize a button
        filtered = any(self._wanted.values()) or self._among != listing.Filter()
        empty = "No session matches." if filtered else "No sessions yet. Press 1 and play a task."
        headings = session_headings(self._list.line_width) if self._list.summaries else styled(empty, DIM)
        self.query_one("#headings", Static).update(headings)
