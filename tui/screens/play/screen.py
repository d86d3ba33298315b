"""The play screen: its key bindings, when each is available, playing by hand, and moving on to another task."""

from textual.widgets import Button

from banco.envs.catalog.registry import Scenario, following
from banco.sessions.core.languages import in_other_language
from banco.sessions.views.level_progress import next_level
from banco.tui.screens.play.analysis_keys import AnalysisKeys
from banco.tui.screens.play.player_keys import PlayerKeys
from banco.tui.widgets.forms.tool_panel import ToolPanel
from banco.tui.widgets.frame.page import action_button
from banco.tui.widgets.keys import bind
from banco.tui.widgets.review.mark_keys import REVIEW_ACTIONS

_FOLLOW_SECONDS = 0.3
_DEBUGGING = ("edit", "drop", "again", "message", "take_over", "breakpoints", "player")
_ANALYSIS = ("fork", "how_often", "where_lost", "try_fix", "lineage", "inspect", "replay", "page", "save_task")


class PlayScreen(PlayerKeys, AnalysisKeys):
    """Plays or debugs one session. `Board` draws it, and the two base classes hold most of the actions."""

    HELP = """Play a task through its tools, or watch a model or a bot play it. A turn is one call, or several queued
        calls. The session ends when you finish or reach the turn limit, and only the final state is graded. Move the
        cursor in the feedback panel to rewind: the picture, forks and the inspector follow it. Any intervention
        marks the session as assisted; a note or a tag does not."""
    BINDINGS = [
        *bind("harder", "step", "run", "pause", "finish", "edit", "breakpoints", "take_over", "hand_back"),
        *bind("fork", "inspect", "gloss"),
        *bind("drop", "again", "brief", "page", "save_task", "message", "player", "copy", show=False),
        *bind("how_often", "where_lost", "try_fix", "lineage", "replay", "twin", "language", "next", show=False),
    ]
    _covered = False

    def on_mount(self) -> None:
        self.call_after_refresh(self.run_worker, self.banco.open_store)  # reports a bad database at once
        if self.debugger.elsewhere:
            self.set_interval(_FOLLOW_SECONDS, self._follow)

    def redraw(self) -> None:
        super().redraw()
        self.query_one("#verdict .buttons").set_class(self._has_next_level, "-climbing")

    def verdict_buttons(self) -> list[Button]:
        level = self.debugger.session.scenario.level + 1
        return [
            action_button(f"> Level {level}", "harder", primary=True).add_class("harder"),
            action_button("c Replay", "replay", primary=True),
            action_button("m Play twin", "twin"),
            action_button("n Next task", "next"),
            action_button("F Try a fix", "try_fix").add_class("fix"),
            action_button("W Where lost?", "where_lost").add_class("fix"),
        ]

    @property
    def _has_next_level(self) -> bool:
        scenario, verdict = self.debugger.session.scenario, self.debugger.log.verdict
        return bool(verdict and verdict.passed) and scenario.level + 1 in scenario.levels

    def on_screen_suspend(self) -> None:
        self.action_pause()
        self._covered = True

    def on_screen_resume(self) -> None:
        if self._covered:  # the screen that covered this one may have added a mark
            self.redraw()

    def on_unmount(self) -> None:
        self.debugger.leave()
        self.banco.release_agent(self.debugger.log)
        if self.debugger.behind:
            self.banco.keep_unsaved(self.debugger)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        debugger, session = self.debugger, self.debugger.session
        if self.blind and action in (*_DEBUGGING, *_ANALYSIS, "twin", "note", "tag", "unmark"):
            return False
        automatic = debugger.can_act and not debugger.by_hand
        idle = automatic and not self.running and not self.tools.editing
        if action == "language" and session.log.attempts and not session.over:
            return False
        allowed = {
            "harder": self._has_next_level,
            "step": idle,
            "run": idle,
            "pause": self.running,
            "finish": debugger.can_act and debugger.by_hand,
            "edit": idle and bool(session.pending),
            "drop": idle and bool(session.pending),
            "again": idle and session.current is not None and not session.current.steps,
            "breakpoints": automatic,
            "copy": debugger.spec.provider == "attach" and self.outside_agent() is not None,
            "message": idle,
            "take_over": idle,
            "hand_back": debugger.can_act and debugger.by_hand and not debugger.spec.is_person,
            "player": debugger.can_act and not self.running and not self.tools.editing,
            "twin": session.over or not session.log.attempts,
            "next": session.over or not session.log.attempts,
            **dict.fromkeys(REVIEW_ACTIONS, session.over or bool(session.log.attempts)),
            "unreviewed": session.over or debugger.elsewhere,
            **dict.fromkeys(_ANALYSIS, bool(session.log.attempts)),
            "where_lost": session.log.outcome is False,
        }
        return allowed.get(action, True) and super().check_action(action, parameters)

    def action_close(self) -> None:
        self.tools.before_leaving(self._leave)

    def _leave(self) -> None:
        if self.debugger.can_act and self.debugger.log.attempts and not self.debugger.behind:
            with_whom = " with another player" if self.debugger.spec.runs_own_loop else ""
            self.app.notify(f"The session is stored. Open it under Sessions to go on{with_whom}.")
        super().action_close()

    def action_quit(self) -> None:
        self.tools.before_leaving(self.app.exit)

    def action_finish(self) -> None:
        self.action_tab("tools")
        self.tools.finish()

    def on_tool_panel_sent(self, turn: ToolPanel.Sent) -> None:
        if self.debugger.can_act:
            transcript, before = self.transcript, len(self.debugger.log.steps)
            scroll_position = transcript.scroll_y if transcript.scroll_y < transcript.max_scroll_y else None
            with self._acting():
                self.debugger.play_by_hand(turn.calls, turn.text)
            new_steps, tools = self.debugger.log.steps[before:], self.scenario.edition.tools_by_name
            if (
                scroll_position is not None
                and new_steps
                and all(step.ok and tools[step.call.tool].writes for step in new_steps)
            ):
                transcript.hold(scroll_position)  # the list that is being worked through stays in view
            if self.debugger.session.over or self.has_class("-tiny"):
                self.action_tab("feedback")

    def action_twin(self) -> None:
        self._play_instead(self.debugger.session.scenario.twin)

    def action_language(self) -> None:
        if other := in_other_language(self.scenario):
            self._play_instead(other)

    def action_next(self) -> None:
        self._play_instead(following(self.debugger.session.scenario))

    def action_harder(self) -> None:
        self._play_instead(next_level(self.debugger.session.scenario))

    def _play_instead(self, scenario: Scenario) -> None:
        """Replaces this screen with a new session of `scenario`, for the same player."""

        def play() -> None:
            with self.banco.showing_errors():
                self.banco.play(scenario, self.debugger.spec, self.debugger.log.provenance.blind, instead=True)

        self.tools.before_leaving(play)

    def _follow(self) -> None:
        """Shows the new turns of a session that another process is playing."""
        if self.debugger.elsewhere:
            with self.banco.showing_errors():
                if self.debugger.follow():
                    self.redraw()
