"""The fix screen: edit a model's prompts, then replay a failure with and without the edit."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input, Label, OptionList, Static
from textual.worker import Worker

from banco.envs.contract.errors import BancoError
from banco.sessions.core.log import Log, Player
from banco.sessions.core.session import brief_of, scenario_of
from banco.sessions.core.setup import Setup
from banco.sessions.debugging.experiment import Arm, Experiment
from banco.sessions.debugging.fork_points import before_the_mistake, fork_point
from banco.sessions.debugging.lineage import MAX_CONTINUATIONS
from banco.sessions.debugging.setup_draft import Draft
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs.plan import Run
from banco.sessions.runs.progress import progress
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line
from banco.sessions.views.typed_values import whole_number
from banco.tui.output.styled.basics import ACCENT, DIM, KO, OK, dotted, outcome_style, styled
from banco.tui.screens.play.fix import drawing
from banco.tui.screens.play.fix.dialogs import ask_for_suite, ask_to_save
from banco.tui.screens.play.fix.editor import DraftEditor
from banco.tui.screens.play.fix.results import ResultList
from banco.tui.widgets.dialogs.basic import ChoiceDialog
from banco.tui.widgets.dialogs.player_picker import with_continuing_player
from banco.tui.widgets.forms.field import Field
from banco.tui.widgets.frame.fitted_text import TextPanel
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.keys import EDITING, bind
from banco.tui.widgets.services import Services
from banco.tui.widgets.workers import cancel

_FOLLOW_SECONDS = 0.5
Act = Callable[[], object]


def try_fix(app: Services, log: Log, cursor: int | None, spec: PlayerSpec) -> None:
    """Opens the fix screen at the turn `cursor`, or before the first mistake if that is None."""

    def open_with(player: PlayerSpec) -> None:
        at = before_the_mistake(log) if cursor is None else fork_point(log, cursor)
        app.push_screen(FixScreen(log, at, player.with_setup(log.player.setup or player.setup)))

    with_continuing_player(app, spec, open_with, "Which model should try the fix?", _reads_prompts)


def _reads_prompts(spec: PlayerSpec) -> bool:
    return spec.is_model or (spec.is_agent and not spec.runs_own_loop)


class FixScreen(Page):
    """An editor above the pass rates of the continuations played with each edit."""

    HELP = """Edit the system prompt, the nudge or a tool's description, then play: the model continues from one turn
        several times, with and without the edit. Each edit has its own line, with its difference from "without" in
        points and a 95% interval. Playing again adds to that line. Enter on a line opens its continuations, or puts
        its text back in the editor. An edit tuned on one failure may harm other tasks, so run the suite before you
        trust it."""
    BINDINGS = [
        *bind("test_edit", "halt", "save", "suite", "outcome", "close"),
        *EDITING,
    ]
    AUTO_FOCUS = "TextArea"

    def __init__(self, log: Log, at: int, spec: PlayerSpec) -> None:
        super().__init__()
        self._log, self._spec = log, spec
        self._draft = Draft(brief_of(scenario_of(log), Player(spec.name)), spec.setup)
        self._experiment = Experiment(self.banco.store, log, at, spec)
        self._saved: dict[str, Setup] = {}
        self._suite: Run | None = None
        self._suite_done = 0
        self._worker: Worker[None] | None = None
        self._ended = self._planned = 0
        self._editor = DraftEditor(self._draft)
        self._diff = TextPanel(title="Change", id="change")
        self._turn, self._count = Field(str(at)), Field("8")
        self._arms = ResultList()

    def compose(self) -> ComposeResult:
        log = self._log
        yield self.bar.titled(wording.item(log.item), "try a fix", wording.player(self._spec.name))
        if log.verdict:
            outcome = styled(wording.outcome_of(log), outcome_style(log.verdict.passed))
            yield Static(dotted(outcome, line(log.verdict.explanation or "", 600)), id="failure")
        yield self._editor
        yield self._diff
        with Vertical(id="results", classes="panel") as results:
            results.border_title = "Continuations"
            with Horizontal(id="plan"):
                yield from (Label("play"), self._count, Label("after turn"), self._turn, Static(id="requests"))
            yield self._arms
        yield KeyFooter()

    def on_mount(self) -> None:
        self._draw()

    def on_resize(self) -> None:
        self._draw()
        self.call_after_refresh(self._editor.text_area.scroll_cursor_visible)

    def on_screen_resume(self) -> None:
        self._reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        playing = bool(self._planned)
        return {"test_edit": not playing, "halt": playing, "outcome": self._suite is not None}.get(action, True)

    @on(OptionList.OptionSelected, "#arms")
    def _open_line(self, event: OptionList.OptionSelected) -> None:
        subject = self._arms.subjects[event.option_index]
        if isinstance(subject, Arm):
            self._run_later(partial(self._show_arm, subject))
        else:
            self._run_later(partial(self.banco.follow_run, subject.name))

    def on_draft_editor_changed(self) -> None:
        self._draw()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self._turn:
            self._reload()
        else:
            self._draw()

    def action_test_edit(self) -> None:
        plan = self._plan(self._draft.checked())
        self._spec.require_ready()
        self._ended, self._planned, self._turn.disabled = 0, len(plan), True
        self._worker = self._play(plan)
        self.refresh_bindings()
        self._draw()

    def action_halt(self) -> None:
        if self._worker:
            cancel(self._worker)

    def action_save(self, then: Act | None = None) -> None:
        def saved(setup: Setup, file: Path) -> None:
            self._saved[setup.digest] = setup
            self.notify(f"Saved {line(file.absolute(), 400)}", markup=False)
            self._draw()
            self._run_later(then)

        ask_to_save(self._named_setup(), self._draft.rewrites_the_world, saved)

    def action_suite(self) -> None:
        def started(run: Run) -> None:
            self._suite, self._suite_done = run, 0
            self._follow_suite(run)
            self.refresh_bindings()
            self._draw()

        ask_for_suite(
            self.banco, self._spec, self._named_setup(), self._log.item, self._draft.rewrites_the_world, started
        )

    def action_outcome(self) -> None:
        if self._suite:
            self.banco.compare(*(f"{spec.name}@{self._suite.name}" for spec in self._suite.players))

    def action_help(self) -> None:
        self.app.call_later(self.app.run_action, "help")

    def action_close(self) -> None:
        self._confirm_discard(super().action_close)

    def action_quit(self) -> None:
        self._confirm_discard(self.app.exit)

    def _confirm_discard(self, go_on: Act) -> None:
        """Calls `go_on`, after asking if an edit would be lost. One that was played is stored, and so is safe."""
        digest = self._draft.setup.digest
        if not self._draft.edited or digest in self._saved or digest in self._experiment.edits:
            go_on()
            return
        stay, save = self._editor.text_area.focus, partial(self.action_save, go_on)
        options: list[tuple[str, Act]] = [("Keep editing", stay), ("Save it…", save), ("Discard it", go_on)]
        ChoiceDialog("This edit is neither saved nor played", options).ask(self._run_later)

    def _run_later(self, act: Act | None) -> None:
        """Runs an action once the dialog that chose it has closed, and shows its error if it fails."""

        def reported() -> None:
            with self.banco.showing_errors():
                if act:
                    act()

        self.app.call_later(reported)

    def _named_setup(self) -> Setup:
        """Returns the edit as a checked set-up, under its file's name if it was saved."""
        setup = self._draft.checked()
        return self._saved.get(setup.digest, setup)

    def _typed_turn(self) -> int:
        return whole_number(self._turn.value, "The turn", 0, fork_point(self._log, len(self._log.turns)))

    def _plan(self, setup: Setup) -> list[PlayerSpec]:
        """Returns the player of each continuation to play. Raises BancoError if either field is invalid."""
        self._typed_turn()
        return self._experiment.plan(setup, whole_number(self._count.value, "The number to play", 1, MAX_CONTINUATIONS))

    @work
    async def _play(self, plan: list[PlayerSpec]) -> None:
        def ended(log: Log) -> None:
            self._ended += 1
            if log.error and log.error[0] == "provider":
                self.query_one("#results").border_subtitle = styled(line(log.error[1]), KO)
            self._reload()

        self.query_one("#results").border_subtitle = None
        following = self.set_interval(_FOLLOW_SECONDS, self._reload)
        try:
            with self.banco.showing_errors():
                await self._experiment.play(self.banco.agents, plan, ended)
        finally:
            following.stop()
            self._planned, self._turn.disabled = 0, False
            if self.is_running and self.query("#requests"):  # not while the screen is being taken down
                self.refresh_bindings()
                self._reload()

    @work(group="suite", exclusive=True)
    async def _follow_suite(self, run: Run) -> None:
        with self.banco.showing_errors():
            while self._suite_done < run.size:
                await asyncio.sleep(_FOLLOW_SECONDS)
                if self.is_active:
                    self._suite_done = (
                        await self.banco.query_in_thread(lambda store: progress(store, run.name))
                    ).total.done
                    self._draw()

    def _reload(self) -> None:
        """Reads the continuations from the store again, for the turn that is typed in."""
        try:
            at = self._typed_turn()
        except BancoError:
            at = self._experiment.at  # the line beside the field says what is wrong with it
        with self.banco.showing_errors():
            self._experiment = Experiment(self.banco.store, self._log, at, self._spec)
        self._draw()

    def _show_arm(self, arm: Arm) -> None:
        """Lists an arm's continuations, with an option to put its text back in the editor."""
        options: list[tuple[Content, Act]] = [
            (drawing.continuation(summary), partial(self.banco.open_session, summary.id)) for summary in arm.sessions
        ]
        if self._draft.texts_of(arm.spec.setup) != self._draft.texts and arm.sessions:
            back = partial(self._confirm_discard, partial(self._editor.restore, arm.spec.setup))
            options.append((styled("Put this text back in the editor", ACCENT), back))
        if options:
            ChoiceDialog(wording.player(arm.spec.name), options).ask(self._run_later)

    def _draw(self) -> None:
        draft, setup = self._draft, self._draft.setup
        self._diff.draw(lambda _: drawing.diff(draft, self._editor.part))
        saved = self._saved.get(setup.digest)
        self._diff.border_subtitle = styled(f"saved as {line(saved.name)}", OK) if saved else None
        playing = f"● {self._ended} of {self._planned} over" if self._planned else ""
        for name, text in (("#status", styled(playing, ACCENT)), ("#requests", self._requests(setup))):
            if (shown := self.query_one(name, Static)).content != text:  # each update lays the screen out again
                shown.update(text)
        self._arms.show(self._experiment, setup if draft.edited else None, self._suite, self._suite_done)

    def _requests(self, setup: Setup) -> Content:
        """Says how many requests the continuations could make, or what is wrong with the fields."""
        if self._planned:
            return Content()
        try:
            plan = self._plan(setup)
        except BancoError as error:
            return styled(error, KO)
        without = plan.count(self._spec)
        most = wording.count(self._experiment.most_requests(plan), "request")
        return styled(f"{len(plan) - without} with + {without} without: up to {most}", DIM)
