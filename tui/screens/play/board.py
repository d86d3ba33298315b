"""The layout of the play screen, and the keys that change only what is shown."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.edition import gloss_of
from banco.envs.contract.problem import Problem
from banco.sessions.core.languages import in_other_language
from banco.sessions.core.log import Log, Step
from banco.sessions.core.marks import is_reviewed
from banco.sessions.debugging.debugger import Debugger
from banco.sessions.views.safe_text import line
from banco.tui.output.styled import panels, state
from banco.tui.output.styled.basics import ACCENT, DIM, WARN, dotted, styled
from banco.tui.output.styled.calls import View, mark
from banco.tui.output.styled.marks import KEYS
from banco.tui.screens.play.live import LiveReply
from banco.tui.screens.play.request import Request, Rules
from banco.tui.screens.play.state_panel import StatePanel
from banco.tui.widgets.dialogs.basic import TextDialog
from banco.tui.widgets.forms.rows import RowChosen, RowOffered
from banco.tui.widgets.forms.tool_panel import ToolPanel
from banco.tui.widgets.frame.fitted_text import TextPanel
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.frame.tab_bar import TabBar
from banco.tui.widgets.keys import SCROLLING, bind, tabs
from banco.tui.widgets.lists.pinned import Pinned
from banco.tui.widgets.lists.transcript import Transcript

if TYPE_CHECKING:
    from banco.sessions.store.search.hits import Hit

PANELS = ("Tools", "Feedback", "State")
_SMALLEST_PICTURE, _SMALLEST_PICTURE_BY_HAND = 6, 8
_USUAL_PICTURE = 7
"""A title, three rows and a legend, in a border. To show that much, the picture may squeeze the feedback."""
_FEWEST_FEEDBACK_ROWS, _SQUEEZED_FEEDBACK_ROWS = 9, 5


def _rows_for(step: Step) -> int:
    """Estimates the rows of a panel that shows a call's whole result: one for each record, and five around them."""
    return 5 + sum(len(value) for value in step.result.values() if isinstance(value, list))


class _Stage(Container):
    """Holds the state and feedback panels, and says when the room that they share has changed."""

    def __init__(self, *children: Widget, resized: Callable[[], None]) -> None:
        super().__init__(*children, id="stage")
        self._resized = resized

    def on_resize(self) -> None:
        self._resized()


class Board(Page):
    """Shows a debugger's session in three panels: tools, feedback and state. Subclasses add the keys that act on it."""

    BINDINGS = [
        *bind("back", "forward", "raw", "world", "reveal", "changes", "pin", show=False),
        *tabs(*PANELS),
        *SCROLLING,
    ]
    AUTO_FOCUS = ""
    FIRST_SHEETS = ("play", "tools")

    def __init__(self, debugger: Debugger) -> None:
        super().__init__()
        self.debugger = debugger
        self.running = self._raw = self._reveal = self._list_changes = self._painted = False
        self._gloss = gloss_of(self.scenario.world, self.scenario.lang)
        self.tools = ToolPanel(self.scenario.edition.tools, mark_writes=not self.blind, gloss=self._gloss)
        self.transcript = Transcript("Start. v shows the system prompt, ? every key.", id="feedback")
        self.transcript.border_title = "Feedback"
        self.pinned = Pinned(self.transcript, "Pinned")
        self.live, self._request, self._rules = LiveReply(), Request(), Rules()
        self._state, self._diagnosis = StatePanel(), TextPanel(id="diagnosis")
        middle = Vertical(self.transcript, self.live, id="middle")
        self._stage = _Stage(middle, self._state, resized=self._draw_state)
        self._tabs = TabBar(PANELS)
        self.update_classes({**self._layout_classes, f"-on-{self._main_panel}": True, "-no-room": True}, update=False)

    @property
    def _layout_classes(self) -> dict[str, bool]:
        return {"-by-hand": self._playable, "-picture": self._shows_picture}

    @property
    def _has_picture(self) -> bool:
        return self.scenario.world.picture is not None and not self.blind

    @property
    def _shows_picture(self) -> bool:
        return self._has_picture and not self._list_changes

    @property
    def _conceals(self) -> bool:
        """Whether a person is playing who has not asked to be told more than they have read."""
        return self._playable and self.debugger.spec.is_person and not self._reveal

    @property
    def _hides_surprise(self) -> bool:
        """Whether every change is hidden. Hiding only those after the surprise would show which ko it was."""
        return self._conceals and self.debugger.log.item.surprise is not None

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
        state_in_sight = self.has_class("-wide") or (self._shows_picture and not self.has_class("-tiny"))
        return View(
            raw=self._raw,
            choosable=self._playable,
            compact=self._playable and self.has_class("-short"),
            withheld=self._reveal and not self.blind,
            judged=not self.blind and not self._conceals,
            marks=not self.blind and not self._conceals,
            changes=not (self.blind or self._hides_surprise or state_in_sight),
            gloss=self.banco.gloss and not self.blind,
            scenario=self.scenario,
        )

    def compose(self) -> ComposeResult:
        yield self.bar
        yield self._request
        yield self._rules
        yield self._tabs
        with Horizontal(id="panels"):
            yield self.tools
            yield self._stage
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
        self.call_after_refresh(self._after_first_frame)
        self.watch(self.transcript, "highlighted", self._draw_state, init=False)  # a message would come a frame late
        self.watch(self.transcript, "show_vertical_scrollbar", self._draw_state, init=False)

    def _after_first_frame(self) -> None:
        self._painted = True
        if self._shows_picture:
            self._draw_state()

    def on_resize(self) -> None:
        self.redraw()

    def on_tool_panel_sent(self, turn: ToolPanel.Sent) -> None:
        if self._shows_picture and self.has_class("-on-state"):  # the enlarged picture would cover the result
            self.focus_main()

    def on_tool_panel_queue_changed(self) -> None:
        if not self.debugger.log.turns:  # the rules give up some of their rows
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
        self.update_classes(self._layout_classes)
        self.bar.identity.update(panels.identity(debugger, blind))
        self.bar.status.update(panels.status(debugger, self.running, self.has_class("-tiny")))
        request_height = max(height // (6 if log.verdict else 3), 2)
        text_width = max(width if playable and self.has_class("-short") else width - 2, 8)  # see play.tcss
        self._request.show(debugger.log, self.scenario, view.gloss, text_width, request_height)
        if playable:
            rules_height = panels.rows_for_rules(height, self._request.rows, bool(log.turns) or self.tools.has_queue)
            self._rules.show(log, self.scenario, view.gloss, text_width, rules_height)
        self.tools.show(playable, view.gloss, log=log)
        self.transcript.show(debugger.session, view)
        self.pinned.show(debugger.session, view)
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

    def _feedback_title(self) -> Content:
        """Returns the feedback panel's title. It names keys, as there may be no tab bar to do so."""
        if self.has_class("-tiny"):
            return Content("Feedback")
        if not self._playable:
            is_hidden = self._shows_picture and self._painted and self.has_class("-no-room")
            return dotted("Feedback", styled("3 picture" if is_hidden else "", DIM))
        third = "your actions" if self.blind else "picture" if self._shows_picture else "state"
        return dotted("Feedback", styled("F5 pin", DIM), "" if self.has_class("-wide") else styled(f"3 {third}", DIM))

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
        """Draws the state panel and the feedback panel's titles for the entry under the cursor."""
        session = self.debugger.session
        steps = session.log.steps[: self.transcript.place.calls]
        failed = state.has_failed(session.log, len(steps))
        if self.blind:
            self._state.show_text("Your actions", "", partial(panels.accepted_actions, session, steps))
        else:
            preview = session.preview() if self.transcript.at_end and session.pending else None
            problem = session.trace.effects[len(steps) - 1].problem if steps else self.scenario.problem
            if self._shows_picture:
                self._draw_picture(problem, steps, preview, failed)
            else:
                diff = partial(panels.state_diff, problem, steps, preview, self._reveal, self._view, failed=failed)
                drawing = partial(panels.concealed, session, steps) if self._hides_surprise else diff
                self._state.show_text("State diff", "= picture" if self._has_picture else "", drawing)
        self._draw_titles(steps)
        # In a short window, rewinding hides the diagnosis, to give its rows to the picture and the feedback.
        self._diagnosis.display = self.transcript.at_end or not self.has_class("-short")

    def _draw_picture(self, problem: Problem, steps: Sequence[Step], preview: Step | None, failed: bool) -> None:
        """Draws the picture above the feedback if there is room for both, or alone if the State tab is chosen."""
        room, alone, view = self._stage.size.height, self.has_class("-on-state"), self._view
        height = room if alone else self._picture_height(room)
        self.set_class(not height, "-no-room")
        if not height:
            return
        from banco.sessions.views.picture import picture_of  # imported late, to keep it out of the first frame

        picture = picture_of(
            self.scenario,
            steps,
            pending=preview.call if preview else None,
            goal=self._reveal,
            only_read=self._conceals,
            english=view.gloss,
        )
        if picture is None:  # a user's own world may fail to draw this state
            self._list_changes = True
            self.redraw()
            return
        about = ["what you have read"] if self._conceals else panels.judgement(steps, preview, failed)
        title = dotted("State", *about)
        goal = partial(panels.goal, problem, english=view.english) if self._reveal else None
        hint = f"{'2 feedback' if alone else '3 enlarge'} · = changes"
        self._state.show_picture(title, hint, picture, goal, height, fill=alone)

    def _picture_height(self, room: int) -> int:
        """Returns the picture's share of `room` rows, or 0 if that would be too little to be of use."""
        if self.has_class("-tiny") or not self._painted:
            return 0
        if self._playable:  # a person works from the results, so they come first
            rows = [_rows_for(step) for step in self.debugger.log.steps]
            spare = room - max([_FEWEST_FEEDBACK_ROWS, *rows]) - sum(rows[n - 1] for n in self.pinned.numbers)
            height = room - _FEWEST_FEEDBACK_ROWS if self._reveal else min(spare, room // 2)
            return height if height >= _SMALLEST_PICTURE_BY_HAND else 0
        height = min(room * 2 // 3, max(room - _FEWEST_FEEDBACK_ROWS, _USUAL_PICTURE), room - _SQUEEZED_FEEDBACK_ROWS)
        return height if height >= _SMALLEST_PICTURE else 0

    def _draw_titles(self, steps: Sequence[Step]) -> None:
        session, place, at_end = self.debugger.session, self.transcript.place, self.transcript.at_end
        if not at_end:
            note = styled(f"rewound to turn {place.turns}", WARN)
        elif self.debugger.stopped_at:
            note = styled(f"stopped {self.debugger.stopped_at}", WARN)
        elif self._playable and steps and self.transcript.show_vertical_scrollbar:
            note = dotted(Content.assemble(f"{len(steps)} ", mark(steps[-1])), styled("pgup pgdn scroll", DIM))
        elif session.log.verdict:
            note = styled(KEYS, DIM)
        else:
            note = styled(f"breakpoints: {len(self.debugger.breakpoints)}" if self.debugger.breakpoints else "", DIM)
        self.transcript.set_subtitle(note)
        if (title := self._feedback_title()).markup != self.transcript.border_title:  # setting it repaints the panel
            self.transcript.border_title = title

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.blind and action in ("gloss", "world", "reveal", "language"):
            return False
        if action == "changes":
            return self._has_picture
        if action == "pin":
            return bool(self.debugger.log.steps)
        if action == "replay" and self._conceals:  # it marks the wrong calls
            return False
        if action in ("page", "save_task") and self._hides_surprise:  # each shows what really happened
            return False
        if action == "language":
            return in_other_language(self.scenario) is not None
        return action != "gloss" or self._gloss is not None

    def action_tab(self, name: str) -> None:
        self.update_classes({f"-on-{panel.lower()}": panel.lower() == name for panel in PANELS})
        self._tabs.select(name)
        self.set_focus({"tools": self.tools.list, "feedback": self.transcript, "state": self._state}[name])
        if self._shows_picture:
            self._draw_state()

    def on_row_chosen(self, event: RowChosen) -> None:
        if self.has_class("-tiny"):
            self.action_tab("tools")
        self.tools.use_row(event.row)

    def on_row_offered(self, event: RowOffered) -> None:
        self.transcript.point_at(None if self.pinned.point_at(event.row) else event.row)

    def action_back(self) -> None:
        self.transcript.scrub(-1)

    def action_forward(self) -> None:
        self.transcript.scrub(+1)

    def action_read_request(self, by: int) -> None:
        """Scrolls the request and, once that has reached its end, the rules."""
        first, second = (self._request, self._rules)[::by]
        if not first.move(by):
            second.move(by)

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

    def action_changes(self) -> None:
        self._list_changes = not self._list_changes
        self.redraw()
        if self._list_changes and not self.has_class("-wide"):
            self.action_tab("state")
        elif self.has_class("-on-state"):
            self.focus_main()

    def action_pin(self) -> None:
        self.pinned.toggle()
        self.redraw()

    def action_reveal(self) -> None:
        self._reveal = not self._reveal
        self.redraw()
        if self._reveal and not self.has_class("-wide"):
            self.action_tab("state")

    def action_world(self) -> None:
        if self._conceals:
            self.notify("While you play you see only what you have read. Press x first, to reveal the rest.")
            return
        call_count = self.transcript.place.calls
        world_state = self.debugger.session.trace.state_after(call_count)
        title = f"The state after call {call_count}" if call_count else "The state at the start"
        self.app.push_screen(TextDialog(title, partial(state.whole_state, world_state, english=self._view.english)))

    def action_brief(self) -> None:
        log = self.debugger.log
        standard = partial(panels.brief, self.scenario, self._view.gloss, setup=log.player.setup)
        drawing = partial(panels.logged_brief, log) if log.other_words else standard
        self.app.push_screen(TextDialog("What the player is told", drawing))
