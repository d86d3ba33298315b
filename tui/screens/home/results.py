"""The Results tab, which shows the report's tables. Every cell leads to its sessions."""

from collections.abc import Sequence
from functools import partial

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.coordinate import Coordinate
from textual.widgets import DataTable, Static

from banco.envs.contract.errors import BancoError
from banco.sessions.reports.effects import LanguageGap, Recovery
from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.mistakes import Mistake, mistakes_in
from banco.sessions.reports.outcome_groups import Member, OutcomeGroup, session_ids
from banco.sessions.reports.report import Report, build, telling_pair
from banco.sessions.reports.sides import Names
from banco.sessions.reports.treatments import TREATMENTS, USUAL, Treatment
from banco.sessions.store import listing
from banco.sessions.views import cost_plot, interval_plots, levels, mistakes, wording
from banco.sessions.views.report import SHORT, TABLES, report_table
from banco.sessions.views.safe_text import LIMIT, line
from banco.sessions.views.tables import Figure, Table
from banco.tui.output import plots
from banco.tui.output.styled.basics import DIM, KO, WARN, fitted, lines, styled
from banco.tui.screens.home.figure_sessions import SessionsScreen
from banco.tui.screens.home.limited_pane import LimitedPane
from banco.tui.screens.home.results_grid import ResultsGrid
from banco.tui.widgets.dialogs.basic import TextDialog
from banco.tui.widgets.dialogs.compare_picker import ask_against
from banco.tui.widgets.frame.tab_bar import TabBar
from banco.tui.widgets.keys import bind
from banco.tui.widgets.review.page_export import save_report_page
from banco.tui.widgets.review.site_export import ask_page_or_site

_NOTHING = "No session counts yet. Start a run under 4 Runs."
_NO_TWINS = "No player has a task graded in both twins yet. Start a run in both under 4 Runs."
_EMPTY = {
    "Feedback": _NO_TWINS,
    "By task": _NO_TWINS,
    "Levels": "No task has been played up its levels yet. Start a run with levels under 4 Runs.",
    "Failures": "No failure so far.",
    "Cost": "No player has a known cost: give a model's price with --price.",
}
_WITH_PLOT = ("Cost", "Levels", "It/En", "Kos")


class ResultsPane(LimitedPane):
    """Shows one table of the report at a time, with a plot above those that have one."""

    BINDINGS = [
        *bind("replay", "compare", next="table", everything="full", search="limit"),
        *bind(page="HTML"),
        *bind("set_apart", reveal="notes", show=False),  # the panel's border offers them when there are any
    ]

    def __init__(self) -> None:
        super().__init__()
        self._report: Report | None = None
        self._table: Table | None = None
        self._mistakes: list[Mistake] = []
        self._view = "Overall"
        self._full = self._shown_in_full = False  # they differ while the other report is being built
        self._treatment: Treatment | None = None
        self._loaded_for: object = None
        self._views = TabBar(self._tabs, choose=self._show)
        self._grid = ResultsGrid(classes="main", cursor_background_priority="css")
        self._about, self._picture = Static(styled("Counting…", DIM), id="about"), Static(id="picture")
        self._below = Static(id="below")

    def compose(self) -> ComposeResult:
        yield self._views
        with Vertical(classes="panel", id="results"):
            yield self._about
            yield self._picture
            yield self._grid
            yield self._below

    def on_mount(self) -> None:
        self.watch(self.app, "theme", lambda: self._show(self._view), init=False)

    def on_resize(self) -> None:
        self._show(self._view)

    def reload(self) -> None:
        if (now := (self.scope, self._treatment, self._full, self.banco.store.revision)) != self._loaded_for:
            self._loaded_for = now
            self._count()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "set_apart":
            return bool(self._report and self._report.set_apart)
        return action not in ("replay", "compare", "page") or bool(self._report and self._report.players)

    def action_next(self) -> None:
        names = self._tabs
        self._show(names[(names.index(self._view) + 1) % len(names)])

    def action_everything(self) -> None:
        """Switches between the short report and the one with every table."""
        self._full = not self._full
        self.reload()

    def action_page(self) -> None:
        scope = self.scope.showing(self._treatment)
        ask_page_or_site(self, scope, partial(save_report_page, self, scope=scope, full=self._full))

    def action_set_apart(self) -> None:
        """Shows the next language or amount of feedback that has sessions."""
        if self._report and (others := {player.treatment for player in self._report.set_apart}):
            after = TREATMENTS.index(self._report.treatment)
            self._treatment = next(one for one in TREATMENTS[after:] + TREATMENTS[:after] if one in others)
            self.reload()

    def action_reveal(self) -> None:
        notes = (self._report and self._report.notes) or ["Every stored session counts."]
        self.app.push_screen(TextDialog("Notes", lambda width: Content("\n\n").join(map(styled, notes))))

    def action_replay(self) -> None:
        if not (pair := self._pair()):
            raise BancoError("No session of this cell was played in both twins.")
        self.banco.replay(*(self.banco.store.load(trial.id) for trial in pair))

    def action_compare(self) -> None:
        """Compares the row's player, as B, against another. In a table of tasks, B is the best player of that task."""
        if not (self._report and self._table and self._table.rows):
            raise BancoError("This table has no player to compare.")
        names, row = Names(self.banco.store), self._table.rows[self._grid.cursor_row]
        row_groups = {group for cell in row for group in cell.groups}
        players: dict[str, list[OutcomeGroup]] = {}
        for player in self._report.all_players:
            players.setdefault(names.of_player(player.name, next(iter(self.scope.runs), "")), []).extend(player.groups)
        chosen = next(name for name, groups in players.items() if row_groups.intersection(groups))
        ask_against(self.banco, chosen, players, row[0].groups[0].treatment if row[0].groups else USUAL)

    def on_data_table_cell_selected(self) -> None:
        if self._table and (groups := self._cell.groups):
            y, x = self._grid.cursor_coordinate
            names = [cell.text for cell in self._table.rows[y][: self._table.names]]
            title = " · ".join([*names, self._table.headings[x]] if x >= self._table.names else names)
            self.app.push_screen(SessionsScreen(title, listing.Filter(ids=session_ids(self.banco.store, groups))))

    def limit_to(self, scope: Scope) -> None:
        self._treatment = None  # the new scope may have no session in the one that was shown
        super().limit_to(scope)

    @property
    def _effects(self) -> dict[str, Sequence[LanguageGap | Recovery]]:
        """The rows of the tabs that are offered only when they have some."""
        report = self._report
        return {"It/En": report.language if report else [], "Kos": report.recovery if report else []}

    @property
    def _tabs(self) -> list[str]:
        optional = {**self._effects, "Levels": self._shown_in_full or (self._report and self._report.ladders)}
        return [name for name in (TABLES if self._shown_in_full else SHORT) if optional.get(name, True)]

    def _pair(self) -> tuple[Member, Member] | None:
        """Returns two sessions that show the difference which the cell under the cursor is about."""
        if not (self._report and self._table and self._table.rows):
            return None
        if rows := self._effects.get(self._view):
            return telling_pair(self.banco.store, rows[self._grid.cursor_row].sides, self._cell.groups)
        return self._report.twin_pair(self.banco.store, self._cell.groups)

    @property
    def _cell(self) -> Figure:
        assert self._table is not None
        y, x = self._grid.cursor_coordinate
        return self._table.rows[y][x]

    @work(exclusive=True)
    async def _count(self) -> None:
        with self.banco.showing_errors():
            full, scope = self._full, self.scope.showing(self._treatment)
            report = await self.banco.query_in_thread(partial(build, scope=scope, with_mistakes=False, full=full))
            self._report, self._shown_in_full, self._mistakes = report, full, []
            self._views.rename(self._tabs)
            self._show(self._view if self._view in self._tabs else "Overall")
            self.refresh_bindings()
            # The tables do not wait for the mistakes, which take longer to group.
            groups = [group for player in report.players for group in player.groups]
            self._mistakes = await self.banco.query_in_thread(partial(mistakes_in, groups=groups))
            self._draw_below()

    def _show(self, view: str) -> None:
        cursor = self._grid.cursor_coordinate if view == self._view and self._table else None
        self._view = view
        self._views.select(view.lower())
        if self._report is None:
            return
        table = self._table = report_table(self._report, view)
        box, notes = self.query_one("#results"), len(self._report.notes)
        title = [table.title, *self._report.scope.limits]
        if self._report.is_qualified and view not in self._effects:
            title.append(self._report.treatment.name)
        box.border_title = styled(line(" · ".join(title)))
        offers = ["m show what is set apart"] if self._report.set_apart else []
        offers.append(f"x {wording.count(notes, 'note')} on what counts")
        box.border_subtitle = styled(" · ".join(offers), WARN) if notes else None
        nothing = "No session counts within these limits. Change them with /." if self.scope.limits else _NOTHING
        empty = _EMPTY.get(view, "") if self._report.players else nothing
        about = " ".join([table.about, *table.footnotes]).strip() if table.rows else empty or "Nothing is graded yet."
        is_overview = view == "Overall" and bool(table.rows)
        self._about.update(styled(about, DIM))
        self._about.display, self._below.display = not is_overview, is_overview
        self._grid.set_class(is_overview, "overview")
        self._picture.display = view in _WITH_PLOT and bool(table.rows)
        self._grid.fill(table)
        self._grid.cursor_coordinate = cursor or Coordinate(0, table.names)
        self._draw_picture()
        self._draw_below()

    def _draw_below(self) -> None:
        """Draws what goes under the leaderboard: its footnotes, the warnings, and the largest mistakes."""
        if not (self._report and self._table and self._below.display):
            return
        drawn = [styled(" ".join(self._table.footnotes), DIM)]
        drawn += [styled(line(f"! {note}", LIMIT), WARN) for note in self._report.notes]
        if self._mistakes:
            section, digits = mistakes.Section.short(self._mistakes), len(f"{self._mistakes[0].count:,}")
            drawn += [Content(), Content.assemble((f"{mistakes.TITLE}. ", "bold"), (section.opening, DIM))]
            for mistake in section.shown:
                row = Content.assemble((f"{mistake.count:>{digits},}× ", KO), styled(mistakes.brief(mistake)))
                drawn.append(fitted(row, max(self.size.width - 4, 10)))
        self._below.update(lines(drawn))

    @on(DataTable.CellHighlighted)
    def _draw_picture(self) -> None:
        """Draws the table's plot or, where that depends on the row, the plot for the row under the cursor."""
        if not (self._report and self._picture.display):
            return
        width, height = min(max(self.size.width - 22, 20), 90), 11 if self.size.height >= 28 else 7
        if self._view == "Cost":
            drawn = plots.cost_against_score(cost_plot.plot(self._report), width, height)
        elif self._table and (plot := interval_plots.plots(self._report).get(self._table.title)):
            most = 4 if self.size.height < 28 else 8
            first = self._grid.cursor_row // most * most
            drawn = plots.intervals(plot, min(self.size.width - 4, 100), slice(first, first + most))
        else:
            by_row = [picture for picture in levels.pictures(self._report) for _ in picture.curves]
            drawn = plots.level_plot(by_row[self._grid.cursor_row], width, height if height > 7 else 5)
        self._picture.update(lines(map(Content, drawn)))
