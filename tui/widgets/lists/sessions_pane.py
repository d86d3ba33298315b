"""The list of stored sessions, with its search field and filter buttons."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Button, Input, Static

from banco.envs.catalog.registry import titles_of, worlds
from banco.sessions.store import listing, marks
from banco.sessions.store.database import Store
from banco.sessions.store.erasure import deleting
from banco.sessions.views import filters, wording
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import DIM, dotted, styled
from banco.tui.output.styled.session_lines import session_headings
from banco.tui.widgets.dialogs.basic import ChoiceDialog
from banco.tui.widgets.forms.field import Field
from banco.tui.widgets.frame.page import Pane
from banco.tui.widgets.keys import LEAVING_A_SEARCH, bind, enter
from banco.tui.widgets.lists.session_list import SessionList
from banco.tui.widgets.review.erasing import erase_in_background
from banco.tui.widgets.review.page_export import save_sessions_page
from banco.tui.widgets.review.selection import Opening, ReviewList

_BUTTONS = ("task", "player", "verdict", "more")
_MORE_FILTERS = ("unreviewed", "reviewed", "label", "tag", "called", "ko", "twin", "lang", "surprise", "run")
_REFRESH_SECONDS = 2.0


class _SearchBox(Field):
    BINDINGS = [enter("submit", "search", "List the sessions that match")]


class SessionsPane(Pane, ReviewList):
    """Lists the sessions within `among` that match the search field. The buttons only write filters into that field."""

    BINDINGS = [
        enter("open", "open", "Open, continue or watch this session"),
        *bind("replay", "lineage", "search", "page"),
        *bind("reviewed", "unreviewed", "delete", show=False),
        *LEAVING_A_SEARCH,
    ]

    def __init__(self, among: listing.Filter = listing.Filter()) -> None:
        super().__init__()
        self._among = self.wanted = among
        self._terms: list[filters.Term] = []
        self._why_empty = ""
        self._reported_damage: set[str] = set()
        self._loaded_revision: object = None
        self._list, self._field = SessionList(), _SearchBox()
        self._field.id, self._field.placeholder = "filter", "/ words to find, --label L --tag T --called TOOL --ko CODE"

    def compose(self) -> ComposeResult:
        with Vertical(classes="panel") as box:
            box.border_title = "Sessions"
            yield self._field
            with Horizontal(classes="buttons"):
                yield from (Button(name=name, compact=True, classes="filter") for name in _BUTTONS)
            yield Static(id="headings")
            yield self._list

    def on_mount(self) -> None:
        self.set_interval(_REFRESH_SECONDS, self._reload_if_changed)

    def on_resize(self) -> None:
        self.call_after_refresh(self._update_labels)

    def reload(self, keep_place: bool = True) -> None:
        with self.banco.showing_errors():
            self._loaded_revision = self.banco.store.revision
            self._list.load(self._read_page, keep_place)
            if self.wanted == listing.Filter() and self._reported_damage:
                self._why_empty = "No session can be read. `banco sessions` names the damaged ones."
            elif self.wanted == listing.Filter():
                self._why_empty = "No sessions yet. Play a task under 1 Tasks, or start a run under 4 Runs."
            elif not self._list.entries:
                self._why_empty = line(
                    f"No session matches. {filters.no_match_hint(self.banco.store, self.wanted)}", 300
                )
        self._update_labels()
        self.refresh_bindings()

    def _read_page(self, size: int, before: int | None) -> list[listing.Listed]:
        """Returns the next `size` readable sessions. Damaged ones are left out, and reported once."""
        store, limit = self.banco.store, 0
        messages: list[str] = []
        with store.skipping_damaged(messages.append) as damaged:
            while limit < size + len(damaged):  # damaged rows count towards the query's limit
                limit = size + 2 * len(damaged)
                entries = listing.listed(store, self.wanted, limit, before)
        if new := [message for message in messages if message not in self._reported_damage]:
            self._reported_damage.update(new)
            more = f" `banco sessions` names {len(new) - 1:,} more." if len(new) > 1 else ""
            self.notify(line(new[0], 600) + more, severity="error", markup=False, timeout=20)
        return entries[:size]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("open", "replay", "lineage", "delete", "reviewed", "unreviewed", "page"):
            return self._list.chosen is not None and self._list.has_focus
        return {"to_list": self._field.has_focus, "search": not self._field.has_focus}.get(action, True)

    def action_open(self) -> None:
        if entry := self._list.entry:
            self.banco.open_session(entry.summary.id, at=entry.hit)

    def action_replay(self) -> None:
        self.banco.replay(self.banco.store.load(self._chosen_id))

    def action_page(self) -> None:
        save_sessions_page(self.app, [self.banco.store.load(self._chosen_id)])

    def action_lineage(self) -> None:
        self.banco.lineage(self._chosen_id)

    def action_reviewed(self) -> None:
        if entry := self._list.entry:
            marks.set_reviewed(self.banco.store, self.banco.store.load(entry.summary.id), not entry.reviewed)
            self.reload()

    def action_unreviewed(self) -> None:
        """Opens the first unreviewed session at or after the cursor."""
        if self._list.entry and not self._list.entry.reviewed:
            self.action_open()
        elif opening := self.next_unreviewed([self._chosen_id], side_by_side=False):
            opening()
        else:
            self.notify("Every session of the list is reviewed.")

    def next_unreviewed(self, shown: Sequence[str], side_by_side: bool) -> Opening | None:
        store = self.banco.store
        if (session_id := marks.next_unreviewed(store, self.wanted, shown[0])) is None:
            return None
        self._list.point_at(session_id)
        if side_by_side:
            return partial(self.banco.replay, store.load(session_id))
        hits = (entry.hit for entry in listing.listed(store, replace(self.wanted, ids=[session_id])))
        return partial(self.banco.open_session, session_id, at=next(hits, None))

    def action_delete(self) -> None:
        def confirmed(session_id: str) -> None:
            deleting.delete(self.banco.store, [session_id])
            self.reload()
            erase_in_background(self, self.banco)

        warning = "Its text is erased from the database and its backups."
        if forks := len(deleting.forks_left(self.banco.store, [self._chosen_id])):
            warning += f" The turns copied into {wording.count(forks, 'fork')} stay."
        options = [("Keep it", None), ("Delete it for good", self._chosen_id)]
        ChoiceDialog(f"Delete {self._chosen_id}?", options, warning).ask(confirmed)

    def action_search(self) -> None:
        self.screen.set_focus(self._field)

    def action_to_list(self) -> None:
        """Moves the focus to the list, and resets the search field to the filters in force."""
        self._field.value = filters.search_line(self._terms)
        self.screen.set_focus(self._list)

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        with self.banco.showing_errors():
            self._apply_filters(filters.terms(event.value))

    @on(Button.Pressed, ".filter")
    def _pressed(self, event: Button.Pressed) -> None:
        if event.button.name == "more":
            options = [
                (Content.assemble(f"--{name:12}", (filters.FLAGS[name].help, DIM)), name) for name in _MORE_FILTERS
            ]
            ChoiceDialog("Filter", options).ask(self._ask_for_filter)
        elif event.button.name:
            self._ask_for_filter(event.button.name)

    @property
    def _chosen_id(self) -> str:
        return self._list.chosen.id if self._list.chosen else ""

    def _ask_for_filter(self, name: str) -> None:
        """Asks for the value of one filter, if it takes a value, and applies it."""
        flag = filters.FLAGS[name]
        replaced = (name,) if flag.metavar else ("reviewed", "unreviewed")
        others = [term for term in self._terms if term[0] not in replaced]

        def chosen(value: str | None) -> None:
            with self.banco.showing_errors():
                if value is not None:
                    self._apply_filters([*others, (name, value)] if value or not flag.metavar else others)
            self._list.focus()

        if not flag.metavar:
            chosen("")
            return
        with self.banco.showing_errors():
            shown = wording.player if name == "player" else line
            values = flag.choices or listing.values(self.banco.store, name)
            titles = ChainMap(*map(titles_of, worlds())) if name == "task" else {}
            options = [(Content("all"), "")]
            options += [(dotted(shown(value), line(titles.get(value, ""))), value) for value in values]
            self.app.push_screen(ChoiceDialog(f"Which {'tool' if name == 'called' else name}?", options), chosen)

    def _apply_filters(self, terms: list[filters.Term]) -> None:
        wanted = filters.narrowed(self.banco.store, terms, self._among)
        if wanted.searches and self.banco.store.is_far_behind:
            self._index_then_filter(terms)
            return
        self._terms, self.wanted = terms, wanted
        self.reload(keep_place=False)
        self.action_to_list()

    @work(exclusive=True, group="index")
    async def _index_then_filter(self, terms: list[filters.Term]) -> None:
        """Brings the search index up to date on a thread, and then applies the filters."""
        with self.banco.showing_errors():
            await self.banco.query_in_thread(Store.catch_up)
            self._apply_filters(terms)

    def _reload_if_changed(self) -> None:
        """Reloads only after a write, since searching a large file can take long enough to delay a key."""
        if self.display and self.screen.is_active:
            with self.banco.showing_errors():
                self.banco.store.notice_dead_owners()
                if self.banco.store.revision != self._loaded_revision:
                    self.reload()

    def _update_labels(self) -> None:
        for button in self.query(".filter").results(Button):
            name = button.name or ""
            value = line(dict(self._terms).get(name, "all"), 30)
            button.label = Content("more ▾" if name == "more" else f"{name}: {value} ▾")
            button.refresh(layout=True)  # a new label does not resize a button
        headings = session_headings(self._list.line_width) if self._list.entries else styled(self._why_empty, DIM)
        self.query_one(".panel").border_subtitle = "R reviewed · U next · del delete" if self._list.entries else None
        self.query_one("#headings", Static).update(headings)
