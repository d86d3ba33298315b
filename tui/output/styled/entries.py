"""Turns a transcript into the entries of the app's feedback panel, which are the places where its cursor stops."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial

from textual.content import Content

from banco.graders.verdict import explain
from banco.sessions.core.log import Attempt
from banco.sessions.core.session import Session
from banco.sessions.views.transcript import CallView, InterventionView, MarksView, TurnView, marks_on, walk
from banco.tui.output.styled import calls
from banco.tui.output.styled.basics import DIM, WARN, lines, styled
from banco.tui.output.styled.calls import View
from banco.tui.output.styled.marks import draw_marks

Draw = Callable[[View], Content]


@dataclass(frozen=True)
class Entry:
    """One stop of the cursor. It is drawn only when needed, and the panel caches the drawing under `key`."""

    key: Hashable
    turns: int
    """How many whole turns have been played by the end of this entry."""
    calls: int
    """How many calls have run by the end of this entry."""
    attempt: int | None
    """The position in `Log.attempts` of the attempt that it belongs to or follows."""
    draw: Draw = field(compare=False)


def entries_of(session: Session, view: View, opening: str) -> Iterator[Entry]:
    """Yields an entry for each call, intervention and group of marks. A turn's heading joins its first entry."""
    log = session.log
    turns_played = calls_run = 0
    turn: TurnView | None = None

    def entry(key: Hashable, draw: Draw) -> Entry:
        return Entry(key, turns_played, calls_run, turn.index if turn else None, draw)

    def turn_entry(position: int, key: Hashable, draw: Draw) -> Entry:
        nonlocal turns_played
        assert turn is not None
        attempt = turn.attempt
        if attempt.status == "played" and not turn.in_progress and position >= len(attempt.steps) - 1:
            turns_played += 1
        if position or (view.compact and attempt.status == "played" and attempt.steps and not turn.text):
            return entry((turn.index, position, key), draw)
        return entry((turn.index, attempt.status, len(turn.not_run), key), partial(_under_heading, turn, draw))

    yield entry("start", lambda _: styled(opening, DIM))
    session_marks = marks_on(log, None, view)
    if session_marks and not log.end:  # the bottom of the panel is kept for the next turn
        yield entry(tuple(session_marks.marks), partial(_marks, session_marks))
    calls_before_turn = 0
    for item in walk(log, view, session.current):
        if isinstance(item, CallView):
            calls_run = item.number
            yield turn_entry(calls_run - calls_before_turn - 1, "ran", partial(calls.played_call, item))
        elif isinstance(item, TurnView):
            turn, calls_before_turn = item, calls_run
            if not turn.attempt.steps and not (turn.in_progress and view.judged):
                yield turn_entry(0, None, lambda _: Content())
        elif isinstance(item, MarksView):
            yield entry(tuple(item.marks), partial(_marks, item))
        elif not item.is_about_a_call:
            yield entry(("intervention", item.index), partial(calls.intervention, item))
        if view.judged and turn and turn.in_progress and _is_last_to_run(item, turn):
            yield turn_entry(len(turn.attempt.steps), *_preview(session, turn.attempt))
    if session_marks and log.end:
        yield entry(tuple(session_marks.marks), partial(_marks, session_marks))


def _is_last_to_run(item: TurnView | CallView | InterventionView | MarksView, turn: TurnView) -> bool:
    """Returns whether the item is the turn's latest call or, if no call has run yet, the turn's start."""
    steps = turn.attempt.steps
    return isinstance(item, CallView) and item.step is steps[-1] if steps else item is turn


def _preview(session: Session, attempt: Attempt) -> tuple[Hashable, Draw]:
    """Returns the key and the drawing of what the paused turn would do next."""
    has_own_loop = attempt.actor.settings.get("provider") in ("cmd", "attach")  # it cannot be asked again
    if not attempt.pending:
        warning = styled("▸ pending: this reply ends the session", f"bold {WARN}")
        hint = f"  space end it · {'' if has_own_loop else 'a ask again · s say · '}t take over"
        return "final", lambda _: lines([warning, styled(hint, WARN)])
    position = len(attempt.steps)
    first, *rest = attempt.pending
    preview, edited_from = session.preview(), attempt.proposed(position)
    edition, why_wrong = session.scenario.edition, ""
    if preview.wrong:
        why_wrong = edition.text(explain(session.trace, session.trace.consider(edition.to_world(first), position)))

    def draw(view: View) -> Content:
        later = (Content.assemble(("  then ", DIM), calls.call(call)) for call in rest[: calls.MAX_LISTED])
        keys = styled(f"  space run it · e edit · d drop · {'t take over' if has_own_loop else 'a ask again'}", WARN)
        return lines([calls.pending(preview, view, edited_from, why_wrong), *later, keys])

    return ("pending", repr(attempt.pending)), draw


def _under_heading(turn: TurnView, draw: Draw, view: View) -> Content:
    return lines(part for part in (calls.turn_heading(turn, view), draw(view)) if part)


def _marks(marks: MarksView, view: View) -> Content:
    return draw_marks(marks.marks, view.width, "" if marks.turn else "session")
