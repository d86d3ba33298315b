"""The screen that searches a failed session for the turn at which it was lost."""

from collections.abc import Callable
from functools import partial
from operator import call

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static
from textual.worker import Worker

from banco.envs.contract.errors import BancoError
from banco.sessions.core.log import Log
from banco.sessions.debugging.forking import can_continue
from banco.sessions.debugging.loss_search import LossSearch
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.views import loss_search, wording
from banco.sessions.views.safe_text import line
from banco.sessions.views.session import scenario_if_current
from banco.tui.output.styled import calls
from banco.tui.output.styled.basics import ACCENT, DIM, KO, WARN, dotted, fitted, lines, rate_bar, styled
from banco.tui.screens.play.dialogs import ask_fork
from banco.tui.screens.play.fix.screen import try_fix
from banco.tui.widgets.dialogs.basic import ChoiceDialog
from banco.tui.widgets.dialogs.player_picker import pick_player, with_continuing_player
from banco.tui.widgets.frame.fitted_text import TextPanel
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.keys import bind, enter
from banco.tui.widgets.services import Services
from banco.tui.widgets.textual_internals import MarkedList
from banco.tui.widgets.workers import cancel

_RATE_WIDTH = 23
_PICK = "Who plays the continuations?"


def where_lost(app: Services, log: Log, spec: PlayerSpec, rewind: Callable[[int], None]) -> None:
    """Opens the search, or asks for another player if this one cannot play continuations.

    `rewind` moves the play screen's cursor to just after so many turns.
    """

    def open_with(player: PlayerSpec) -> None:
        app.push_screen(WhereLostScreen(LossSearch(app.store, log, player), rewind))

    with_continuing_player(app, spec, open_with, _PICK)


class _Turns(MarkedList):
    """The list of turns. A click only moves its cursor, since leaving the screen would stop the search."""

    BINDINGS = [enter("screen.rewind", "go to turn", "Rewind the session to just before this turn")]


class WhereLostScreen(Page):
    """A session's turns, each beside the pass rate of the continuations that start after it."""

    HELP = """The player goes on from the turns of this failed session, most often where the answer is in doubt. A bar
        is the pass rate of the continuations that start after its turn, and the turn at which it falls is marked.
        Enter, a fork and a fix all start from just before the turn under the cursor. Leaving stops the search. Every
        continuation is stored, so a later search goes on from them."""
    BINDINGS = bind("fork", "try_fix", "player", "close", run="search", pause="stop")
    DEFAULT_CSS = """
    WhereLostScreen #detail { height: 1fr; }
    WhereLostScreen #turns { height: auto; max-height: 55%; text-wrap: nowrap; text-overflow: ellipsis; }
    WhereLostScreen #finding { height: auto; min-height: 4; }
    """

    def __init__(self, search: LossSearch, rewind: Callable[[int], None]) -> None:
        super().__init__()
        self._search, self._rewind = search, rewind
        self._worker: Worker[None] | None = None
        self._limit = self._requests_before = 0
        self._why_stopped = ""
        self._turns = _Turns(id="turns", classes="panel")
        self._turns.border_title = "Pass rate of the continuations after each turn"
        self._detail = TextPanel(title="Under the cursor", id="detail")

    def compose(self) -> ComposeResult:
        yield self.bar
        yield Static(id="finding", classes="panel")
        yield self._turns
        yield self._detail
        yield KeyFooter()

    def on_mount(self) -> None:
        self._begin()

    def on_screen_resume(self) -> None:
        with self.banco.showing_errors():
            self._search.reload()  # the fix screen plays continuations too
        self._draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        idle = self._worker is None
        return {"run": idle and not self._search.finding.settled, "pause": not idle, "player": idle}.get(action, True)

    @property
    def _turns_kept(self) -> int:
        """How many turns come before the one under the cursor."""
        return max((self._turns.highlighted or 0) - 1, 0)

    def on_option_list_option_highlighted(self) -> None:
        self._detail.draw(partial(_in_full, self._search.log, self._turns.highlighted or 0))

    def action_rewind(self) -> None:
        self._rewind(self._turns_kept)
        self.action_close()

    def action_fork(self) -> None:
        ask_fork(self.banco, self._search.log, self._turns_kept, self._search.spec)

    def action_try_fix(self) -> None:
        try_fix(self.banco, self._search.log, self._turns_kept, self._search.spec)

    def action_player(self) -> None:
        def switch(spec: PlayerSpec) -> None:
            self._search, self._why_stopped = LossSearch(self.banco.store, self._search.log, spec), ""
            self._begin()

        pick_player(self.banco, switch, _PICK, can_continue)

    def action_run(self) -> None:
        """Says what the search may cost, and starts it if the user agrees. A bot costs nothing, so it just starts."""
        search, limit = self._search, self._search.limit

        def start() -> None:
            self._limit, self._requests_before, self._why_stopped = limit, search.requests, ""
            self._worker = self._play()
            self._draw()

        if search.spec.player.is_script:
            start()
            return
        options = [("Search", start), ("Choose another player…", self.action_player), ("Cancel", None)]
        ChoiceDialog("Where was it lost?", options, loss_search.cost(search, limit)).ask(call)

    def action_pause(self) -> None:
        if self._worker:
            cancel(self._worker)

    def _begin(self) -> None:
        """Shows what the stored continuations say, and offers to play more if that is not enough."""
        self._draw()
        self._go_to_finding()
        if not self._search.finding.settled:
            with self.banco.showing_errors():
                self.action_run()

    @work
    async def _play(self) -> None:
        try:
            await self._search.play(self.banco.agents, self._limit, self._draw)
            self._why_stopped = "The search has reached its limit of requests."
        except BancoError as error:
            self._why_stopped = str(error)
        finally:
            self._worker = None
            if self.is_running and self.query("#finding"):  # not while the screen is being taken down
                self._draw()
                self._go_to_finding()

    def _go_to_finding(self) -> None:
        """Moves the cursor to the turn that was found or, if none stands out, to the one that made failure certain."""
        if (finding := self._search.finding).settled:
            self._turns.highlighted = finding.turn or self._search.last_turn

    def _draw(self) -> None:
        search, cursor = self._search, self._turns.highlighted or 0
        # In the middle of a round, the outcomes still to come may unsettle the finding.
        settled = search.finding.settled and self._worker is None
        self.bar.titled(wording.item(search.log.item), "where lost", wording.player(search.spec.name))
        spent = f"● {search.requests - self._requests_before:,} of at most {self._limit:,} requests"
        self.bar.status.update(styled(spent if self._worker and search.spec.is_model else "", ACCENT))
        text = styled(loss_search.sentence(search), "bold" if settled else "")
        if not (settled or self._worker):
            why = styled(line(self._why_stopped, 300), WARN)
            text = Content.assemble(text, " ", why, ("\nPress r to search.", DIM))
        self.query_one("#finding", Static).update(text)
        marked = search.finding.turn if settled else None
        turns = max(len(search.log.turns), search.last_turn)
        self._turns.set_options(_row(search, turn, turn == marked) for turn in range(turns + 1))
        self._turns.highlighted = cursor
        graded = wording.count(sum(count.tries for count in search.counts), "continuation")
        self._turns.border_subtitle = dotted(graded, f"{search.ungraded} more ungraded" if search.ungraded else "")
        self.refresh_bindings()


def _row(search: LossSearch, turn: int, marked: bool) -> Content:
    """Draws a turn, or the start if `turn` is 0, with the pass rate after it."""
    if turn >= search.last_turn:
        rate = styled("goal out of reach" if search.log.lost else "failed", DIM)
    elif (count := search.counts[turn]).tries:
        share = f" {count.passes / count.tries:4.0%} "
        rate = Content.assemble(rate_bar(*count), (share, "bold"), (f"{count.passes}/{count.tries}", DIM))
    else:
        rate = styled("·", DIM)
    name = f"{'▸' if marked else ' '} {f'turn {turn}' if turn else 'start':<9}"
    return Content.assemble(
        (name, f"bold {WARN}" if marked else ""),
        fitted(rate, _RATE_WIDTH),
        styled(" lost here ", f"bold reverse {WARN}") + " " if marked else "",
        _what_happened(search.log, turn) if turn else "",
    )


def _in_full(log: Log, turn: int, width: int) -> Content:
    """Draws a turn as the transcript does or, for the start, the request."""
    if not turn:
        return styled(log.brief.prompt)
    if turn > len(log.turns):
        return styled(log.error[1] if log.error else "", KO)
    view, attempt = calls.View(width=width, judged=True, scenario=scenario_if_current(log)), log.turns[turn - 1]
    first = 1 + sum(len(earlier.steps) for earlier in log.turns[: turn - 1])
    steps = (calls.step(number, step, view) for number, step in enumerate(attempt.steps, first))
    return lines([calls.turn(attempt, view), *steps])


def _what_happened(log: Log, turn: int) -> Content:
    """Draws a turn's calls, or else its reply, on one line."""
    if turn > len(log.turns):
        return styled(wording.outcome_of(log), KO)
    attempt = log.turns[turn - 1]
    made = [
        Content.assemble(
            styled("wrong " if step.wrong else "", f"bold {KO}"),
            "" if step.ok else calls.mark(step) + " ",
            calls.call(step.call),
        )
        for step in attempt.steps
    ]
    said = line(attempt.reply.text.strip(), 160)
    return dotted(*made, styled(f"“{said}”" if said else "", DIM)) or styled("no call and no reply", DIM)
