"""The Mistakes tab, which groups failures by cause and replays a typical one beside a pass."""

from collections.abc import Sequence
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from banco.sessions.demos.mistake_pair import typical_and_passing
from banco.sessions.reports.mistakes import Mistake, find
from banco.sessions.store.listing import Filter
from banco.sessions.store.marks import reviewed_among
from banco.sessions.views import mistakes as wording
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import ACCENT, DIM, KO, OK, WARN, fitted, hanging, lines, styled
from banco.tui.screens.home.figure_sessions import SessionsScreen
from banco.tui.screens.home.limited_pane import LimitedPane
from banco.tui.widgets.frame.fitted_text import TextPanel
from banco.tui.widgets.keys import bind, enter
from banco.tui.widgets.lists.option_lists import BrowsingList
from banco.tui.widgets.review.page_export import save_sessions_page
from banco.tui.widgets.review.selection import Opening, ReviewList, cycle_after

_PAGE = 100


class MistakesPane(LimitedPane, ReviewList):
    """Lists the distinct mistakes, with the details of the chosen one below."""

    BINDINGS = [
        enter("open", "beside a pass", "Replay a typical session beside a passing one"),
        *bind("behind", "everything", search="limit"),
        *bind("page"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._mistakes: list[Mistake] = []
        self._reviewed: set[str] = set()
        self._everything = False
        self._loaded_for: object = None
        self._list = BrowsingList(classes="panel main")
        self._list.border_title = wording.TITLE
        self._detail = TextPanel(partial(_message, "Grouping…"), title="What went wrong")

    def compose(self) -> ComposeResult:
        yield self._list
        yield self._detail

    def reload(self) -> None:
        if (now := (self.scope, self._everything, self.banco.store.revision)) != self._loaded_for:
            self._loaded_for = now
            self._find()

    def on_resize(self) -> None:
        self._draw(self._list.highlighted or 0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("open", "behind", "page") or self._chosen is not None

    def action_open(self) -> None:
        if mistake := self._chosen:
            self._open(mistake)

    @work(group="page")
    async def action_page(self) -> None:
        with self.banco.showing_errors():
            if mistake := self._chosen:
                save_sessions_page(
                    self.app,
                    [log for log in await self.banco.query_in_thread(partial(typical_and_passing, mistake)) if log],
                )

    def action_behind(self) -> None:
        if mistake := self._chosen:
            title = f"{wording.where(mistake)} · {line(wording.cause(mistake))}"
            self.app.push_screen(SessionsScreen(title, Filter(ids=mistake.session_ids(self.banco.store))))

    def next_unreviewed(self, shown: Sequence[str], side_by_side: bool) -> Opening | None:
        """Moves to the next mistake whose typical session is unreviewed."""
        typical = [mistake.typical.session.id for mistake in self._mistakes]
        done = reviewed_among(self.banco.store, typical) | {*shown}
        for index, session_id in cycle_after(typical, self._list.highlighted or 0):
            if session_id not in done:
                self._draw(index)
                return self.action_open
        return None

    def action_everything(self) -> None:
        self._everything = not self._everything
        self.reload()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_index >= (shown := self._list.option_count) - _PAGE // 3:
            self._list.add_options(map(self._row, self._mistakes[shown : shown + _PAGE]))
        self._describe()

    @property
    def _chosen(self) -> Mistake | None:
        return None if self._list.highlighted is None else self._mistakes[self._list.highlighted]

    @work(exclusive=True, group="find")
    async def _find(self) -> None:
        with self.banco.showing_errors():
            mistakes, left_out = await self.banco.query_in_thread(
                partial(find, scope=self.scope, everything=self._everything)
            )
            previous = self._chosen
            self._mistakes = mistakes
            self._reviewed = reviewed_among(self.banco.store, (mistake.typical.session.id for mistake in mistakes))
            title = [wording.total(mistakes) if mistakes else wording.TITLE, *self.scope.limits]
            self._list.border_title = styled(line(" · ".join(filter(None, title))))
            note = f"A includes {left_out.total():,} that no report counts" if left_out else ""
            self._list.border_subtitle = styled("with those that no report counts" if self._everything else note, WARN)
            self._draw(self._index_of(previous) if previous else 0)
            if not mistakes:
                empty = wording.left_out(left_out) if left_out else "No failure so far. Start a run under 4 Runs."
                self._detail.draw(partial(_message, empty))
            self.refresh_bindings()

    @work(exclusive=True, group="open")
    async def _open(self, mistake: Mistake) -> None:
        with self.banco.showing_errors():
            typical, passed = await self.banco.query_in_thread(partial(typical_and_passing, mistake))
            if not (self.display and self.screen.is_active):
                return
            self.banco.replay(typical, passed)
            if passed is None:
                self.notify("No pass of this item is stored, and its world is not here to play one.")
            elif passed.provenance.origin == "demo":
                self.notify("No pass of this item is stored, so a script shows the right route.")

    def _index_of(self, previous: Mistake) -> int:
        """Returns the index of the mistake that now holds the typical session of `previous`, or 0."""
        session = previous.typical.session
        for index, mistake in enumerate(self._mistakes):
            same_task = mistake.typical.session.item.task == session.item.task  # checked first, since ids cost a query
            if same_task and session.id in mistake.session_ids(self.banco.store):
                return index
        return 0

    def _draw(self, cursor: int) -> None:
        self._list.set_options(map(self._row, self._mistakes[: cursor + _PAGE]))
        self._list.highlighted = cursor if self._mistakes else None
        self._describe()

    def _describe(self) -> None:
        if mistake := self._chosen:
            self._detail.draw(partial(_detail, mistake))

    def _row(self, mistake: Mistake) -> Content:
        width, digits = max(self.size.width - 5, 10), len(f"{self._mistakes[0].count:,}")
        head = Content.assemble(
            ("• " if mistake.typical.session.id in self._reviewed else "  ", OK),
            (f"{mistake.count:>{digits},}  ", f"bold {KO}"),
            (wording.where(mistake), f"bold {ACCENT}"),
            f"  {line(wording.cause(mistake))}  ",
            (wording.reach(mistake), DIM),
        )
        explanation = Content.assemble(" " * (digits + 4), styled(line(mistake.typical.explanation, width), DIM))
        return lines([fitted(head, width), fitted(explanation, width)])


def _detail(mistake: Mistake, width: int) -> Content:
    records_by_kind = {"extra": mistake.typical.extra, "missing": mistake.typical.missing}
    facts = wording.facts(mistake) | {name: "; ".join(records) for name, records in records_by_kind.items() if records}
    explanation = Content.assemble((f"{wording.size(mistake)}. ", "bold"), styled(line(wording.example(mistake), 600)))
    rows = (hanging(styled(line(text, 600)), width, f"{name:9}").stylize(DIM, 0, 9) for name, text in facts.items())
    return lines([hanging(explanation, width, ""), *rows])


def _message(text: str, width: int) -> Content:
    return styled(text, DIM)
