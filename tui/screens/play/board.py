"""The layout of the play screen, and the keys that change only what is shown."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Button, Static

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.edition import gloss_of
from banco.sessions.core.languages import in_other_language
from banco.sessions.core.log import Log
from banco.sessions.core.marks import is_reviewed
from banco.sessions.debugging.debugger import Debugger
from banco.sessions.views.safe_text import line
from banco.tui.output.styled import panels, state
from banco.tui.output.styled.basics import ACCENT, DIM, WARN, dotted, styled
from banco.tui.output.styled.calls import View, mark
from banco.tui.output.styled.marks import KEYS
from banco.tui.screens.play.live import LiveReply
from banco.tui.screens.play.request import Request
from banco.tui.widgets.dialogs.basic import TextDialog
from banco.tui.widgets.forms.tool_panel import ToolPanel
from banco.tui.widgets.frame.fitted_text import TextPanel
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.frame.tab_bar import TabBar
from banco.tui.widgets.keys import SCROLLING, bind, tabs
from banco.tui.widgets.lists.transcript import Transcript

if TYPE_CHECKING:
    from banco.sessions.store.search.hits import Hit

PANELS = ("Tools", "Feedback", "State")


class Board(Page):
    """Shows a debugger's session in three panels: tools, feedback and state. Subclasses add the keys that act on it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bind("back", "forward", "raw", "world", "reveal", show=False),
        *tabs(*PANELS),
        *SCROLLING,
    ]
    AUTO_FOCUS = ""
    FIRST_SHEETS = ("play", "tools")

    def __init__(self, debugger: Debugger) -> None:
        super().__init__()
        self.debugger = debugger
        self.running = self._raw = self._reveal = False
        self._gloss = gloss_of(self.scenario.world, self.scenario.lang)
        self.tools = ToolPanel(self.scenario.edition.tools, mark_writes=not self.blind, gloss=self._gloss)
        self.transcript = Transcript("Start. v shows the system prompt, ? every key.", id="feedback")
        self.transcript.border_title = "Feedback"
        self.live, self._request = LiveReply(), Request()
        self._state, self._diagnosis = TextPanel(title="State diff", id="state"), TextPanel(id="diagnosis")
        self._tabs = TabBar(PANELS)
        self.update_classes({"-by-hand": self._playable, f"-on-{self._main_panel}": True}, update=False)

    @property
    def _playable(self) -> bool:
        return self.debugger.by_hand and self.debugger.can_act

    @property
    def _main_panel(self) -> str:
        return "tools" if self._playable else "feedback"

    @property
    def scenario(self) -> Scenario:
        return self.debugger.session.scenario

    @property
    def blind(self) -> bool:
        """Whether to show only what a model would see. A blind session hides nothing once it has its verdict."""
        return self.debugger.log.provenance.blind and self.debugger.log.verdict is None

    @property
    def _view(self) -> View:
        """The display options.

        A person who is playing is not told of wrong calls unasked, as that would reveal the trap.
        """
        hide_judgement = self._playable and self.debugger.spec.is_person and not self._reveal
        return View(
            raw=self._raw,
            withheld=self._reveal and not self.blind,
            judged=not self.blind and not hide_judgement,
            marks=not self.blind and not hide_judgement,
            changes=not self.blind and not self.has_class("-wide"),  # where the state panel is behind a tab
            gloss=self.banco.gloss and not self.blind,
            scenario=self.scenario,
        )

    def compose(self) -> ComposeResult:
        yield Horizontal(Static(id="identity"), Static(id="status"), classes="bar")
        yield self._request
        yield self._tabs
        with Horizontal(id="panels"):
            yield self.tools
            yield Vertical(self.transcript, self.live, id="middle")
            yield self._state
        with Vertical(id="verdict", classes="panel"):
            yield self._diagnosis
            yield Horizontal(classes="buttons")
        yield KeyFooter()

    def verdict_buttons(self) -> list[Button]:
        """Returns the buttons under the verdict.

        They are created only then, so the first frame does not wait for them.
        """
        raise NotImplementedError

    def on_mount(self) -> None:
        self.redraw()
        self.focus_main()
        self.watch(self.transcript, "highlighted", self._draw_state, init=False)  # a message would come a frame late
        self.watch(self.transcript, "show_vertical_scrollbar", self._draw_state, init=False)

    def on_resize(self) -> None:
        self.redraw()

    def go_to_hit(self, log: Log, hit: "Hit") -> None:
        """Moves the cursor to a search hit."""
        self.action_tab("feedback")
        self.transcript.go_to_turn(log, hit.turn, hit.call, to_end=hit.part in ("note", "tag"))

    def focus_main(self) -> None:
        self.action_tab(self._main_panel)

    def redraw(self) -> None:
        """Brings every panel up to date with the session."""
        debugger, log, blind = self.debugger, self.debugger.log, self.blind
        view, playable, (width, height) = self._view, self._playable, self.app.size
        self.set_class(playable, "-by-hand")
        self.query_one("#identity", Static).update(panels.identity(debugger, blind))
        self.query_one("#status", Static).update(panels.status(debugger, self.running, self.has_class("-tiny")))
        request_height = max(height // (6 if log.verdict else 3), 2)
        self._request.show(debugger.log, self.scenario, view.gloss, max(width - 2, 8), request_height)
        self.tools.show(playable, view.gloss, log.steps)
        self.transcript.show(debugger.session, view)
        self._state.border_title = "Your actions" if blind else "State diff"
        self._draw_state()
        verdict = self.query_one("#verdict")
        verdict.display = log.end is not None and (log.end != "interrupted" or not debugger.by_hand)
        verdict.set_classes(
            ["panel", *([] if log.verdict is None else ["-passed" if log.verdict.passed else "-failed"])]
        )
        if verdict.display and not (buttons := verdict.query_one(".buttons")).children:
            buttons.mount_all(self.verdict_buttons())
        verdict.border_title = state.outcome(log)
        reviewed = styled("reviewed", f"bold {ACCENT}") if view.marks and is_reviewed(log) else ""
        verdict.border_subtitle = dotted(reviewed, self._what_next())
        self._diagnosis.draw(partial(state.diagnosis, log))
        self.refresh_bindings()

    def _what_next(self) -> str:
        """Says how a session that has stopped can go on or, if it cannot, gives its id."""
        debugger, log, spec = self.debugger, self.debugger.log, self.debugger.spec
        if not debugger.can_act:
            return f"session {line(log.id)}"
        if spec.runs_own_loop and log.turns:
            advice = "p goes on with another player"
        else:
            advice = "p names the player again" if spec.is_agent and spec.stored else "space goes on"
        if log.error and spec.provider in ("cmd", "python"):
            return f"i shows its {'stderr' if spec.runs_own_loop else 'traceback'} · {advice}"
        return advice

    def _draw_state(self) -> None:
        """Draws the state panel and the feedback panel's subtitle for the entry under the cursor."""
        session, place = self.debugger.session, self.transcript.place
        steps, at_end = session.log.steps[: place.calls], self.transcript.at_end
        if self.blind:
            self._state.draw(partial(panels.accepted_actions, session, steps))
        else:
            preview = session.preview() if at_end and session.pending else None
            problem = session.trace.effects[len(steps) - 1].problem if steps else self.scenario.problem
            self._state.draw(partial(panels.state_diff, problem, steps, preview, self._reveal, self._view))
        if not at_end:
            note = styled(f"rewound to turn {place.turns}", WARN)
        elif self.debugger.stopped_at:
            note = styled(f"stopped {self.debugger.stopped_at}", WARN)
        elif self._playable and steps and self.transcript.show_vertical_scrollbar:
            note = dotted(Content.assemble(f"{len(steps)} ", mark(steps[-1])), styled("pgup pgdn scroll", DIM))
        elif session.log.verdict and self.banco.offers("note"):
            note = styled(KEYS, DIM)
        else:
            note = styled(f"breakpoints: {len(self.debugger.breakpoints)}" if self.debugger.breakpoints else "", DIM)
        self.transcript.set_subtitle(note)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.blind and action in ("gloss", "world", "reveal", "language"):
            return False
        if action == "language":
            return in_other_language(self.scenario) is not None
        return action != "gloss" or self._gloss is not None

    def action_tab(self, name: str) -> None:
        self.update_classes({f"-on-{panel.lower()}": panel.lower() == name for panel in PANELS})
        self._tabs.select(name)
        self.set_focus({"tools": self.tools.list, "feedback": self.transcript, "state": self._state}[name])

    def action_back(self) -> None:
        self.transcript.scrub(-1)

    def action_forward(self) -> None:
        self.transcript.scrub(+1)

    def action_read_request(self, by: int) -> None:
        self._request.move(by)

    def action_read(self, pages: int) -> None:
        """Scrolls by whole pages: the state or the diagnosis if it has the focus, and otherwise the feedback."""
        if self._state.has_focus or self._diagnosis.has_focus:
            panel = self._state if self._state.has_focus else self._diagnosis
            panel.scroll_relative(y=pages * panel.size.height, animate=False)
        else:
            self.transcript.turn_page(pages)

    def action_gloss(self) -> None:
        self.banco.gloss = not self.banco.gloss
        self.redraw()

    def action_raw(self) -> None:
        self._raw = not self._raw
        self.redraw()

    def action_reveal(self) -> None:
        self._reveal = not self._reveal
        self.redraw()
        if self._reveal and not self.has_class("-wide"):
            self.action_tab("state")

    def action_world(self) -> None:
        call_count = self.transcript.place.calls
        world_state = self.debugger.session.trace.state_after(call_count)
        title = f"The state after call {call_count}" if call_count else "The state at the start"
        self.app.push_screen(
            TextDialog(title, partial(state.whole_state, self.scenario.world, world_state, english=self._view.english))
        )

    def action_brief(self) -> None:
        log = self.debugger.log
        standard = partial(panels.brief, self.scenario, self._view.gloss, setup=log.player.setup)
        drawing = partial(panels.logged_brief, log) if log.other_words else standard
        self.app.push_screen(TextDialog("What the player is told", drawing))
