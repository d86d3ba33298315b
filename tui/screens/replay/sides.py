"""Draws the rows and the two side panels of the replay screen."""

from dataclasses import replace

from textual.content import Content

from banco.graders.states.diff import diff
from banco.graders.states.goal_distance import describe_gap, gap
from banco.sessions.core import marks
from banco.sessions.core.log import Log
from banco.sessions.debugging.pairing import marked_turns_without_calls, traces_at, turn_at
from banco.sessions.debugging.side_by_side import Row, Side, SideBySide
from banco.sessions.views import wording
from banco.sessions.views.english import English
from banco.sessions.views.safe_text import line
from banco.tui.output.styled import calls, panels, state
from banco.tui.output.styled.basics import ACCENT, DIM, HEADING, OK, WARN, dotted, fitted, hanging, lines, styled
from banco.tui.output.styled.calls import View
from banco.tui.output.styled.marks import draw_marks

_ROOMY = 16  # lines of a side's panel
_MARK_SIGN = ("✎ ", WARN)
_SIGNS = {"same": (" = ", DIM), "result": (" ≈ ", f"bold {WARN}"), "call": (" ≠ ", f"bold {WARN}"), "end": ("   ", DIM)}


def title(pair: SideBySide, log: Log) -> Content:
    """Names a side: its language and feedback, its player and how it came about."""
    style = f"bold {ACCENT if log.item.feedback == 'full' else WARN}"
    twin = styled(wording.side(log.item, [each.item for each in pair.logs]), style)
    if log.provenance.origin == "replayed":
        return dotted(twin, styled("same calls, only replayed", WARN))
    forked = f"fork at turn {log.provenance.forked_at}" if log.provenance.origin == "fork" else ""
    reworded = styled("non-standard prompt", WARN) if log.other_words else ""
    return dotted(twin, reworded, wording.player(log.player.name), "assisted" if log.assisted else "", forked)


def briefs(pair: SideBySide, width: int) -> Content:
    """Draws the prompts and tools that each real session was given."""
    return Content("\n\n").join(panels.logged_brief(log, width) for log in pair.played)


def totals(log: Log) -> Content:
    """Sums up a side: turns, kos, time and cost."""
    kos = sum(not step.ok for step in log.steps)
    paid = [] if log.provenance.origin == "replayed" else [wording.duration(log.seconds), *wording.usage(log.usage)[1:]]
    return dotted(wording.count(len(log.turns), "turn"), f"{kos} ko", *paid)


def row(pair: SideBySide, index: int, width: int) -> Content:
    """Draws one row in two columns, with the sign that compares them in between."""
    (left, right), half = _halves(pair, index), (width - 3) // 2
    text = Content.assemble(fitted(left, half), _SIGNS[pair.rows[index].kind], fitted(right, half))
    return _with_divider(pair, index, text, 2 * half + 3)


def stacked_row(pair: SideBySide, index: int, width: int) -> Content:
    """Draws one row for a narrow window. The second side goes under the first, unless they are the same."""
    (first, second), kind = _halves(pair, index), pair.rows[index].kind
    if kind == "same" and pair.logs[0].item.lang == pair.logs[1].item.lang:
        shown = [Content.assemble(("= ", DIM), max(first, second, key=len))]  # the one with a mark sign, if any
    else:
        sign, style = _SIGNS[kind]
        nothing = styled("no call", DIM)
        shown = [Content.assemble("  ", first or nothing), Content.assemble((sign[1:], style), second or nothing)]
    return _with_divider(pair, index, lines(fitted(part, width) for part in shown), width)


def _halves(pair: SideBySide, index: int) -> list[Content]:
    aligned = pair.rows[index]
    halves = []
    for log, steps, side in zip(pair.logs, pair.steps, aligned.sides, strict=True):
        if side.number:
            marked = log.marks and marks.marks_on_turn(log, turn_at(log, aligned, side))
            halves.append(
                Content.assemble(
                    _MARK_SIGN if marked else "", calls.headline(side.number, steps[side.number - 1], True)
                )
            )
        elif aligned.kind == "end":
            halves.append(Content.assemble(_MARK_SIGN if marked_turns_without_calls(log) else "", state.outcome(log)))
        else:
            halves.append(Content())
    return halves


def _with_divider(pair: SideBySide, index: int, text: Content, width: int) -> Content:
    """Puts a dividing line above the row at which the sides first differ."""
    if index == pair.common_prefix and pair.rows[index].kind != "end":
        return lines([styled(" first difference ".center(width, "╌"), WARN), text])
    return text


def prefix(pair: SideBySide) -> str:
    """Returns the title of the list of rows, which says how many calls the sides share."""
    if pair.rows[pair.common_prefix].kind == "end":
        return "Calls: no difference"
    return f"Calls: {pair.common_prefix} in common, then they differ"


def detail(log: Log, aligned: Row, side: Side, view: View, width: int) -> Content:
    """Draws one side's feedback and marks at a row, followed by the fields that have changed since the start."""
    steps = log.steps[: side.done]
    heading = dotted(styled("State", HEADING), state.standing(steps, state.has_failed(log, side.done)))
    changed = state.since_start(steps, width, view.english)
    return lines([_feedback(log, aligned, side, view, width), Content(), heading, changed])


def picture_height(panel_height: int) -> int:
    """Returns how many lines of a side's panel its picture may take, so that a ko still shows under it."""
    return max(panel_height - (7 if panel_height >= _ROOMY else 4), 5)


def pictured(log: Log, aligned: Row, side: Side, view: View, picture: Content, height: int, width: int) -> Content:
    """Draws one side's picture at a row, and its feedback. The picture comes first, so that it stays in place."""
    if aligned.kind == "end":  # the verdict matters more, and the picture is that of the row before
        return lines([_feedback(log, aligned, side, view, width), Content(), picture])
    roomy = height >= _ROOMY
    parts = [state.standing(log.steps[: side.done], state.has_failed(log, side.done)), picture, *[Content()] * roomy]
    return lines([*parts, _feedback(log, aligned, side, view, width, result_first=not roomy)])


def _feedback(log: Log, aligned: Row, side: Side, view: View, width: int, result_first: bool = False) -> Content:
    """Draws one side's turn, call, result and marks at a row. `result_first` is for a panel with few lines."""
    steps = log.steps[: side.done]
    view = replace(view, width=width)
    if aligned.kind == "end":
        final = [turn for turn in log.turns[-1:] if not turn.steps]
        parts = [calls.turn(turn, view) for turn in final]
        parts += [
            draw_marks(marks.marks_on_turn(log, turn), width, f"turn {turn}")
            for turn in marked_turns_without_calls(log)
        ]
        parts += [state.outcome(log), state.diagnosis(log, width)]
    elif side.number:
        turn = next(turn for turn in log.turns if any(step is steps[-1] for step in turn.steps))
        position = next(i for i, step in enumerate(turn.steps) if step is steps[-1])
        parts = [calls.turn(turn, view), calls.step(side.number, steps[-1], view, turn.proposed(position))]
        if result_first:  # the list above the panel shows the start of the call
            whole_call = hanging(calls.headline(side.number, steps[-1], True), width, "", "  ")
            parts = [calls.feedback(steps[-1], view), calls.turn(turn, view), whole_call]
        if on_turn := marks.marks_on_turn(log, turn.turn):  # above the result, which may fill the panel
            parts.insert(0 if result_first else 1, draw_marks(on_turn, width))
    else:
        parts = [styled("No call here.", DIM)]
    if session_marks := marks.marks_on_turn(log, None):
        if aligned.kind == "end":
            parts.insert(0, draw_marks(session_marks, width, "session"))
        else:  # only the start of the last note, to leave room for the call
            earlier = set([mark for mark in session_marks if mark.kind == "note"][:-1])
            parts.insert(
                0, draw_marks([mark for mark in session_marks if mark not in earlier], width, "session", width)
            )
    return lines(parts)


def states(pair: SideBySide, aligned: Row, width: int) -> Content:
    """Draws the two states at a row, compared with each other and with the goal."""
    problem = pair.problem
    assert problem is not None
    left, right = traces = traces_at(pair, aligned)
    english = English.of_log(max(pair.logs, key=lambda log: log.item.lang == "en"))  # English, if either side is
    between = diff(left.state, right.state) if gap(problem, left.state, right.state) else []
    parts = [
        styled("From the left state to the right one", HEADING),
        state.changes(between, width, "they are equal", english),
    ]
    for name, log, trace in zip(("Left", "Right"), pair.logs, traces, strict=True):
        missing, extra = describe_gap(trace.problem, gap(trace.problem, trace.state, trace.problem.goal))
        gaps = [*(("missing ", text) for text in missing), *(("extra   ", text) for text in extra)]
        parts += [Content(), dotted(styled(f"{name} against the goal", HEADING), title(pair, log))]
        parts += [hanging(styled(line(english.text(text))), width, what) for what, text in gaps] or [
            styled("✓ at the goal", OK)
        ]
        if trace.struck and trace.struck.others:
            parts += [styled("by someone else", WARN), state.by_others(trace.struck.others, width, english)]
    goals = [diff(trace.problem.start, trace.problem.goal) for trace in traces]
    names = ["The goal"] if goals[0] == goals[1] else ["The goal on the left", "The goal on the right"]
    for name, goal in zip(names, goals, strict=False):
        parts += [Content(), styled(name, HEADING), state.changes(goal, width, "do nothing", english)]
    return lines(parts)
