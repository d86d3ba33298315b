"""The play screen's keys that look back at a session: fork, inspect, replay, mark and export."""

from banco.sessions.core.marks import is_reviewed
from banco.tui.screens.play.board import Board
from banco.tui.widgets.review.mark_keys import ReviewKeys
from banco.tui.widgets.review.page_export import save_sessions_page
from banco.tui.widgets.review.selection import ReviewTarget


class AnalysisKeys(Board, ReviewKeys):
    """Most of these actions start from the turn under the transcript's cursor.

    Each imports its dialog or screen when it is used, so that the first frame does not wait for them.
    """

    def action_fork(self) -> None:
        from banco.tui.screens.play.dialogs import ask_fork

        ask_fork(self.banco, self.debugger.log, self.transcript.place.turns, self.debugger.spec)

    def action_how_often(self) -> None:
        from banco.tui.screens.play.dialogs import ask_how_often

        ask_how_often(self.banco, self.debugger.log, self.transcript.place.turns, self.debugger.spec)

    def action_where_lost(self) -> None:
        from banco.tui.screens.play.where_lost import where_lost

        where_lost(self.banco, self.debugger.log, self.debugger.spec, self._rewind_to)

    def _rewind_to(self, turns: int) -> None:
        """Moves the cursor to just after so many turns."""
        self.action_tab("feedback")
        self.transcript.action_first()
        if turns:
            self.transcript.go_to_turn(self.debugger.log, turns, None, to_end=True)

    def action_try_fix(self) -> None:
        from banco.tui.screens.play.fix.screen import try_fix

        cursor = None if self.transcript.at_end else self.transcript.place.turns
        try_fix(self.banco, self.debugger.log, cursor, self.debugger.spec)

    def action_lineage(self) -> None:
        self.banco.lineage(self.debugger.log.id)

    def action_inspect(self) -> None:
        from banco.tui.screens.play.inspector import InspectorScreen

        self.app.push_screen(InspectorScreen(self.debugger.log, self.transcript.place.attempt or 0))

    def review_targets(self) -> list[ReviewTarget]:
        log, attempt = self.debugger.log, self.transcript.place.attempt
        turn = None if attempt is None else log.attempts[attempt].turn
        return [ReviewTarget(log, turn, on_turn=not (log.end and self.transcript.at_end))]

    def show_marks(self) -> None:
        self.redraw()
        if not self._view.marks:
            state = "reviewed" if is_reviewed(self.debugger.log) else "unreviewed"
            self.notify(f"The session is {state}. Its marks are hidden while you can play it.")

    def action_unreviewed(self) -> None:
        leave = super().action_unreviewed

        def go_on() -> None:
            with self.banco.showing_errors():
                leave()

        self.tools.before_leaving(go_on)

    def action_replay(self) -> None:
        self.banco.replay(self.debugger.log)

    def action_page(self) -> None:
        save_sessions_page(self.app, [self.debugger.log])

    def action_save_task(self) -> None:
        from banco.tui.widgets.review.task_export import save_task_file

        save_task_file(self.app, self.debugger.log)
