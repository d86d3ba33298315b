"""Shows one run: each player's progress, above the list of its sessions."""

import asyncio

from textual import work
from textual.app import ComposeResult
from textual.content import Content

from banco.sessions.reports.sides import Names
from banco.sessions.runs.progress import Pace, Progress, progress
from banco.sessions.runs.resuming import load_for_resume
from banco.sessions.store import runs
from banco.sessions.store.listing import Filter
from banco.sessions.views import run_status, wording
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import ACCENT, DIM, KO, WARN, fitted, hanging, lines, styled
from banco.tui.widgets.dialogs.compare_picker import ask_against
from banco.tui.widgets.frame.fitted_text import TextPanel
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.keys import bind
from banco.tui.widgets.lists.sessions_pane import SessionsPane

_REFRESH_SECONDS = 0.5


class RunScreen(Page):
    """Follows a run that any process is playing, and can pause or resume it in this one."""

    HELP = """A run and its sessions, whichever process is playing it. Enter opens a session, live if it is still being
        played. A run that you start or resume here continues while you look at other screens, and stops when you quit.
        Every stored turn is kept, so resuming plays only the rest."""
    BINDINGS = bind("pause", "compare", "close", run="resume")
    AUTO_FOCUS = "SessionList"

    def __init__(self, name: str) -> None:
        super().__init__()
        self._run = name
        self._players, self._sessions = TextPanel(title="Players", id="players"), SessionsPane(Filter(run=name))
        self._progress: Progress | None = None
        self._pace: Pace | None = None
        self._shown_revision: object = None

    def compose(self) -> ComposeResult:
        yield self.bar.titled(line(self._run))
        yield self._players
        yield self._sessions
        yield KeyFooter()

    def on_mount(self) -> None:
        self._follow()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        playing = self.banco.runs.is_playing(self._run)
        unfinished = self._progress is not None and self._progress.total.done < self._progress.total.planned
        return {"pause": playing, "run": unfinished and not playing}.get(action, True)

    def action_run(self) -> None:
        self.banco.runs.start(load_for_resume(self.banco.store, self._run, self.banco.named))
        self.refresh_bindings()

    def action_compare(self) -> None:
        ask_against(self.banco, Names(self.banco.store).of_run(self._run))

    def action_pause(self) -> None:
        self.banco.runs.pause(self._run)

    @work
    async def _follow(self) -> None:
        with self.banco.showing_errors():
            while True:
                await self._refresh_if_changed()
                await asyncio.sleep(_REFRESH_SECONDS)

    async def _refresh_if_changed(self) -> None:
        store = self.banco.store
        playing = self.banco.runs.is_playing(self._run) or self._run in runs.in_play(store)
        if not self.is_active or self._shown_revision == (playing, store.revision):
            return
        self._shown_revision = playing, store.revision
        now = self._progress = await self.banco.query_in_thread(lambda connection: progress(connection, self._run))
        self._pace = (self._pace or Pace(now)) if playing else None
        self.bar.status.update(styled(run_status.state(now, playing)))
        self._players.border_subtitle = styled(
            run_status.status(now, self._pace.seconds_left(now) if self._pace else None)
        )
        self._players.draw(lambda width: _bars(now, width))
        self._sessions.reload()
        self.refresh_bindings()


def _bars(now: Progress, width: int) -> Content:
    """Draws a progress bar for each player, with passes, cost and errors."""
    rows, name_width = [], min(max(len(wording.player(name)) for name in now.tallies), max(width - 52, 12))
    for player, tally in now.players.items():
        full, empty = run_status.bar(tally, min(max(width - name_width - 50, 6), 40))
        counts = f" {f'{tally.done:,}/{tally.planned:,}':>9}  {tally.passed:>5,} passed  {run_status.cost(tally):>12}  "
        errors = styled(wording.count(tally.errors, "error") if tally.errors else "", KO)
        row = Content.assemble(
            fitted(styled(wording.player(player)), name_width), " ", (full, ACCENT), (empty, DIM), counts, errors
        )
        rows.append(fitted(row, width))
    if hint := run_status.template_hint(now):
        rows.append(hanging(styled(hint, WARN), width, ""))
    return lines(rows)
