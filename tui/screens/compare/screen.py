"""Compares B against A: the losses and the verdict at the top, and below them each task that changed."""

from collections.abc import Sequence
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static
from textual.worker import Worker

from banco.envs.contract.errors import BancoError
from banco.sessions.reports.compare import Flip, compare
from banco.sessions.reports.sides import SeveralPlayers, names_run
from banco.sessions.store import runs
from banco.sessions.store.marks import reviewed_among
from banco.sessions.views import comparison
from banco.sessions.views.comparison import ComparisonView, tries
from banco.sessions.views.safe_text import line
from banco.sessions.views.tables import Table, points
from banco.tui.output.columns import column_widths, padded_row
from banco.tui.output.html import pages
from banco.tui.output.styled.basics import ACCENT, DIM, HEADING, KO, OK, WARN, lines, styled
from banco.tui.output.text import table_lines
from banco.tui.widgets.dialogs.basic import ChoiceDialog
from banco.tui.widgets.frame.fitted_text import TextPanel
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.keys import bind, enter
from banco.tui.widgets.lists.option_lists import BrowsingList
from banco.tui.widgets.review.page_export import save_page
from banco.tui.widgets.review.selection import Opening, ReviewList, cycle_after

_REFRESH_SECONDS = 2.0
_TOO_EARLY = "The run is in play. The comparison appears here once both sides have finished the same item."
_VERDICTS = {"better": OK, "worse": KO, "same": ACCENT, "unclear": WARN}


class CompareScreen(Page, ReviewList):
    """Shows a comparison, and recomputes it while either side's run is still being played."""

    HELP = f"""B against A. {comparison.METHOD} Tasks show passes out of tries. Enter on one replays a session of A
        beside one of B. `banco compare` prints the same, also as a page."""
    BINDINGS = [
        enter("open", "replay", "Replay a session of each side"),
        *bind("swap", "page", "close"),
    ]
    AUTO_FOCUS = "#flips"

    def __init__(self, a: str, b: str) -> None:
        super().__init__()
        self._names = [a, b]
        self._flips: list[Flip] = []
        self._comparison: ComparisonView | None = None
        self._counted_at: object = None
        self._counting: Worker[None] | None = None
        self._verdict = Static(id="verdict")
        self._list = BrowsingList(id="flips", classes="panel")
        self._details = TextPanel(title="What else changed", id="details")

    def compose(self) -> ComposeResult:
        yield self.bar
        yield self._verdict
        yield Container(self._list, self._details, id="below")
        yield KeyFooter()

    def on_mount(self) -> None:
        self._compare()
        self.set_interval(_REFRESH_SECONDS, self._recount_if_changed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"open": bool(self._flips), "page": self._comparison is not None}.get(action, True)

    def action_open(self) -> None:
        self.banco.replay(*map(self.banco.store.load, self._flips[self._list.highlighted or 0].sessions))

    def next_unreviewed(self, shown: Sequence[str], side_by_side: bool) -> Opening | None:
        """Moves to the next flipped task of which neither session is reviewed."""
        done = reviewed_among(
            self.banco.store, (session_id for flip in self._flips for session_id in flip.sessions)
        ) | {*shown}
        for index, flip in cycle_after(self._flips, self._list.highlighted or 0):
            if done.isdisjoint(flip.sessions):
                self._list.highlighted = index
                return self.action_open
        return None

    def action_page(self) -> None:
        if self._comparison:
            save_page(self.app, pages.of_comparison(self._comparison, self.banco.store), *self._names)

    def action_swap(self) -> None:
        self._names.reverse()
        self._compare()

    def _compare(self) -> None:
        a, b = self._names
        self.bar.titled(f"{line(b)} against {line(a)}")
        self._verdict.update(styled("Counting…", DIM))
        self._flips, self._comparison = [], None
        self.add_class("-empty")
        self._counting = self._count(may_ask=True)

    @property
    def _is_in_play(self) -> bool:
        """Whether either side names a run that is being played. A run just started here has no sessions yet."""
        store = self.banco.store
        playing = runs.in_play(store) | set(filter(self.banco.runs.is_playing, runs.names(store)))
        return any(names_run(side, run) for side in self._names for run in playing)

    def _recount_if_changed(self) -> None:
        """Computes the comparison again if the database has changed, as it does while any process plays a run."""
        with self.banco.showing_errors():
            idle = self.is_active and not (self._counting and self._counting.is_running)
            if idle and (self._is_in_play, self.banco.store.revision) != self._counted_at:
                self._counting = self._count(may_ask=False)

    @work(exclusive=True)
    async def _count(self, may_ask: bool) -> None:
        """Computes the comparison on a thread. With `may_ask`, a side that has several players prompts for one."""
        (a, b), in_play = self._names, False
        try:
            self._counted_at = (in_play := self._is_in_play), self.banco.store.revision
            self.bar.status.update(styled("● in play" if in_play else ""))
            self._show(ComparisonView(await self.banco.query_in_thread(partial(compare, a=a, b=b))))
        except BancoError as error:
            is_early = in_play and not isinstance(error, SeveralPlayers)
            self._verdict.update(styled(_TOO_EARLY, DIM) if is_early else styled(error, WARN))
            self._flips, self._comparison = [], None
            self.add_class("-empty")
            if may_ask and isinstance(error, SeveralPlayers):
                options = [(line(name, 200), name) for name in error.names]
                question = ChoiceDialog(f"Which player of {line(error.typed)}?", options, "Players are never pooled.")
                question.ask(partial(self._choose_player, self._names.index(error.typed)))
        self.refresh_bindings()

    def _choose_player(self, side: int, name: str) -> None:
        self._names[side] = name
        self._compare()

    def _show(self, view: ComparisonView) -> None:
        """Shows a comparison. On a refresh, the cursor stays on its task and the focus stays in its panel."""
        had_flips, self._comparison, result = self._comparison and bool(self._flips), view, view.found
        cursor_key = _flip_key(self._flips[self._list.highlighted or 0]) if self._flips else None
        summary = [
            *(styled(side, DIM) for side in view.sides),
            styled(view.lost_by_name, "bold"),
            styled(view.headline, f"bold {_VERDICTS[result.verdict]}"),
            *map(styled, view.reading),
            *(styled(warning, WARN) for warning in view.warnings),
        ]
        self._verdict.update(lines(summary))
        self.remove_class("-empty")
        self._flips = view.flips
        self._list.display = bool(result.flips)
        if result.flips:
            cells = [_flip_cells(view, flip) for flip in self._flips]
            widths = column_widths(cells)
            self._list.border_title = "Passes out of tries, A → B"
            self._list.set_options(
                Content.assemble(
                    ("▼ ", KO) if flip.is_loss else ("▲ ", OK), styled(padded_row(row, widths, range(1, 5)))
                )
                for flip, row in zip(self._flips, cells, strict=True)
            )
            self._list.highlighted = next((n for n, flip in enumerate(self._flips) if _flip_key(flip) == cursor_key), 0)
        if had_flips != bool(result.flips):
            (self._list if result.flips else self._details).focus()
        self._details.draw(partial(_details, view))


def _flip_cells(view: ComparisonView, flip: Flip) -> tuple[str, ...]:
    a, b = map(tries, flip.counts)
    return view.task(flip), a, "→", b, f"{points(flip.rate_b - flip.rate_a)} points"


def _flip_key(flip: Flip) -> object:
    return flip.env, flip.task, flip.level, flip.surprise


def _details(view: ComparisonView, width: int) -> Content:
    parts = _table(view.players, width)
    if view.diff:
        changed = (styled(text, {"+": OK, "-": KO}.get(text[:1], DIM)) for text in view.diff)
        parts += [styled(comparison.SETUP, HEADING), *changed, Content()]
    return lines([*parts, *_table(view.changes, width), *(styled(note, DIM) for note in view.notes)])


def _table(table: Table, width: int) -> list[Content]:
    heading, *rows = table_lines(table, width)
    return [styled(heading, DIM), *map(styled, rows)] if table.rows else []
