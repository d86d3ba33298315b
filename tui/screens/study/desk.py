"""The screen on which a participant does a task. It shows only what a model would be given."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Static

from banco.envs.contract.call import Call
from banco.envs.contract.edition import gloss_of
from banco.sessions.core.log import Log
from banco.sessions.studies.texts import Texts
from banco.sessions.studies.views import Draft, Task
from banco.tui.output.styled import calls, panels
from banco.tui.output.styled.basics import WARN, lines, styled
from banco.tui.output.styled.calls import View
from banco.tui.screens.study.card import Card
from banco.tui.widgets import keys
from banco.tui.widgets.dialogs.modal import AnswerScreen
from banco.tui.widgets.forms.labels import FormLabels
from banco.tui.widgets.forms.rows import RowChosen, RowOffered
from banco.tui.widgets.forms.tool_panel import ToolPanel
from banco.tui.widgets.frame.fitted_text import TextPanel
from banco.tui.widgets.frame.title_bar import TitleBar
from banco.tui.widgets.lists.pinned import Pinned
from banco.tui.widgets.lists.transcript import Transcript

_PANELS = {"request": "request", "tools": "tools", "feedback": "responses"}
"""The id of each panel, with the name of its title in `Texts.desk`."""
_ONE_PANEL_BELOW = 72  # columns, where the app's `-tiny` begins
_SHORT_BELOW = 30  # rows, where its `-short` begins


def last_turn(log: Log, width: int) -> Content:
    """Draws the results of the last turn, for the card that says the turns have run out."""
    steps, view = log.turns[-1].steps, _view(log, width)
    drawn = [calls.step(number, step, view) for number, step in enumerate(steps, len(log.steps) - len(steps) + 1)]
    return lines([styled(Texts(log.item.lang).messages["out_of_turns"], f"bold {WARN}"), Content(" "), *drawn])


def _view(log: Log, width: int = View.width) -> View:
    return View(width, turn_title=Texts(log.item.lang).desk["turn"], gloss=log.provenance.gloss, choosable=True)


class Desk(AnswerScreen[None]):
    """Shows a task until its session is over.

    The flow owns the stopwatch and the data, so the app gives callbacks: `play` sends a turn, `pause` stops the clock,
    and `keep` saves the unsent draft.
    """

    AUTO_FOCUS = ""
    BINDINGS = keys.DESK

    def __init__(
        self,
        task: Task,
        play: Callable[[Sequence[Call], str], object],
        pause: Callable[[], object],
        keep: Callable[[Draft], object],
    ) -> None:
        super().__init__()
        self._shown, self._play, self._pause, self._keep = task, play, pause, keep
        self.session = session = task.session
        self._gloss = session.log.provenance.gloss
        self._panel, self._texts = "request", Texts(session.scenario.lang)
        words = self._texts.desk
        self.tools = ToolPanel(
            session.scenario.edition.tools,
            mark_writes=False,
            labels=FormLabels(**self._texts.form),
            gloss=gloss_of(session.scenario.world, session.scenario.lang),
        )
        self._transcript = Transcript(words["no_responses"], id="feedback")
        self._transcript.border_title = words["responses"]
        self._pinned = Pinned(self._transcript, words["pinned"])
        self._actions = TextPanel(title=words["actions"], id="actions")

    @property
    def _one_panel(self) -> bool:
        return self.app.size.width < _ONE_PANEL_BELOW

    @property
    def _is_short(self) -> bool:
        return self.app.size.height < _SHORT_BELOW

    def compose(self) -> ComposeResult:
        words = self._texts.desk
        yield TitleBar().titled(self._shown.title)
        with Horizontal(classes="buttons", id="switch"):
            for panel, label in _PANELS.items():
                yield Button(words[label], id=f"to-{panel}", compact=True, action=f"screen.panel({panel!r})")
            yield Static(f"F4 {words['switch']}")
        yield Static(id="hint")
        yield VerticalScroll(Static(), id="request")
        yield VerticalScroll(Static(), id="rule-text", can_focus=False)
        yield Horizontal(self.tools, Vertical(self._transcript, id="middle"), self._actions, id="desk")
        with Horizontal(classes="buttons", id="offer"):
            for key, action in (("F1", "instructions"), ("F2", "rules"), ("F3", "pause"), ("F5", "pin")):
                yield Button(f"{key} {words[action]}", id=action, compact=True, action=f"screen.{action}")
            finish = f"{keys.ACTIONS['finish'][0]} {self._texts.form['finish']}"  # the list may hide its last row
            yield Button(finish, id="finish", compact=True, action="screen.finish")

    def on_mount(self) -> None:
        self._show()
        if self._shown.draft:
            self.tools.restore(self._shown.draft)
        self.action_panel("request" if self._one_panel else "tools")

    def on_resize(self) -> None:
        self._show_request()

    def on_tool_panel_queue_changed(self) -> None:
        self._show_request()

    def _show_request(self) -> None:
        """Shows the request and the rules under it. Each scrolls if it is too long for its share of the screen."""
        scenario, (width, height) = self.session.scenario, self.app.size
        height -= self._shown.is_practice
        whole = [panels.request(scenario, self._gloss, width), panels.rules(self.session.log, scenario, self._gloss)]
        has_begun = bool(self.session.log.turns) or self.tools.has_queue
        asked, ruled = (len(text.wrap(max(width, 8))) for text in whole)
        fits = asked <= height // 3 and ruled <= panels.rows_for_rules(height, asked, has_begun)
        is_low = self._is_short and not self._one_panel and fits
        self.set_class(is_low, "-no-margins")  # wider lines often save a row, if no scrollbar needs the margin
        width = max(width if is_low else width - 3, 8)
        request = panels.request(scenario, self._gloss, width).wrap(width)
        request_rows = min(len(request), height // 3)
        rules_rows = height if self._one_panel else panels.rows_for_rules(height, request_rows, has_begun)
        rules = panels.rules(self.session.log, scenario, self._gloss, self._texts.desk["rules"]).wrap(width)
        if self._one_panel:  # they have a panel to themselves, and scroll together
            request, request_rows = [*request, Content(), *rules], height
        for name, rows, most in (("request", request, request_rows), ("rule-text", rules, rules_rows)):
            self.query_one(f"#{name}").styles.max_height = most
            self.query_one(f"#{name} Static", Static).update(lines(rows))

    def on_screen_resume(self) -> None:
        if self.session.over:
            self.answer(None)
        elif not self.tools.has_focus_within:
            self.action_panel(self._panel if self._one_panel else "tools")

    def on_tool_panel_draft_changed(self) -> None:
        if not self.session.over:
            self._keep(self.tools.draft)

    def on_option_list_option_selected(self) -> None:
        """Returns to the tools when Enter is pressed on a result."""
        self.action_panel("tools")

    def on_tool_panel_sent(self, turn: ToolPanel.Sent) -> None:
        if self.session.over:
            return
        self._play(turn.calls, turn.text)
        if self.session.over:
            self.answer(None)
        else:
            self._transcript.action_last()
            self._show()
            if self._one_panel:
                self.action_panel("feedback")

    def on_row_chosen(self, event: RowChosen) -> None:
        if self._one_panel:
            self.action_panel("tools")
        self.tools.use_row(event.row)

    def on_row_offered(self, event: RowOffered) -> None:
        self._transcript.point_at(None if self._pinned.point_at(event.row) else event.row)

    def action_panel(self, panel: str) -> None:
        self._panel = panel
        for name in _PANELS:
            self.set_class(name == panel, f"-on-{name}")
            self.query_one(f"#to-{name}", Button).variant = "primary" if name == panel else "default"
        self.set_focus(self.tools.list if panel == "tools" else self.query_one(f"#{panel}"))

    def action_next_panel(self) -> None:
        names = list(_PANELS)
        self.action_panel(names[(names.index(self._panel) + 1) % len(names)])

    def action_rules(self) -> None:
        titles = [self._texts.desk[name] for name in ("rules", "request", "tools")]
        drawing = partial(panels.brief, self.session.scenario, self._gloss, titles=titles)
        self.app.push_screen(Card(self._texts, self._texts.titles["rules"], drawing, {"back": "back"}))

    def action_instructions(self) -> None:
        title, text = self._texts.titles["instructions"], self._texts.messages["instructions"]
        self.app.push_screen(Card(self._texts, title, text, {"back": "back"}))

    def action_finish(self) -> None:
        self.action_panel("tools")
        self.tools.finish()

    def action_pin(self) -> None:
        self._pinned.toggle()
        self._show()

    def action_pause(self) -> None:
        self._keep(self.tools.draft)
        self._pause()

    def _show(self) -> None:
        log, words = self.session.log, self._texts.desk
        self._show_request()
        self.query_one(TitleBar).status.update(words["turn_of"].format(turn=len(log.turns) + 1, limit=log.max_turns))
        self.tools.show(playable=True, gloss=self._gloss, log=log)
        self._transcript.show(self.session, replace(_view(log), compact=self._is_short))
        self._pinned.show(self.session, _view(log))
        self._actions.draw(partial(panels.accepted_actions, self.session, log.steps))
        # The list of actions is hidden while it is empty, which leaves its width to the responses.
        self.set_class(bool(panels.accepted_writes(self.session, log.steps)), "-has-written")
        hint = self.query_one("#hint", Static)
        hint.display = self._shown.is_practice
        if self._shown.is_practice:
            hint.update(styled(self._texts.hints[self._shown.hint], WARN))
