"""Draws changes to a world's state, whole states, and a session's outcome and diagnosis."""

from collections.abc import Collection, Sequence

from textual.content import Content

from banco.envs.contract.state import State, plain
from banco.graders.states.diff import Change
from banco.sessions.core.log import Log, Step
from banco.sessions.views import session, wording
from banco.sessions.views.english import NO_ENGLISH, English
from banco.sessions.views.safe_text import cell, line
from banco.tui.output.styled import tables
from banco.tui.output.styled.basics import (
    DIM,
    HEADING,
    KO,
    OK,
    WARN,
    bracketed,
    flowed,
    hanging,
    lines,
    outcome_style,
    styled,
)

_MAX_CHANGES = 50


def changes(
    all_changes: Sequence[Change], width: int, nothing: str = "no change", english: English = NO_ENGLISH
) -> Content:
    """Draws changes grouped by table, or the text `nothing` if there are none."""
    all_changes, drawn = english.changes(all_changes), []
    for table in dict.fromkeys(change["table"] for change in all_changes):
        in_table = [change for change in all_changes if change["table"] == table]
        drawn.append(styled(line(table), DIM) + bracketed(english.name_gloss(table)))
        drawn += [_change(change, width, english) for change in in_table[:_MAX_CHANGES]]
        if len(in_table) > _MAX_CHANGES:
            drawn.append(styled(f"… {len(in_table) - _MAX_CHANGES:,} more", DIM))
    return lines(drawn) if drawn else styled(nothing, DIM)


def _change(change: Change, width: int, english: English) -> Content:
    """Draws a changed (~), new (+) or removed (-) record."""
    key, before, after = line(change["key"]), change["before"], change["after"]
    if before is not None and after is not None:
        moves = (
            Content.assemble(
                (line(name), DIM),
                bracketed(english.name_gloss(name)),
                f" {cell(before.get(name))} → ",
                (cell(value), f"bold {WARN}"),
                bracketed(english.value_gloss(name, value)),
            )
            for name, value in after.items()
        )
        return Content.assemble(
            ("~", WARN), hanging(flowed([styled(key, "bold"), *moves], width - 2, " "), width - 1, " ", "  ")
        )
    sign, style, record = ("+", OK, after) if after is not None else ("-", KO, before)
    content = tables.fields({name: value for name, value in (record or {}).items() if name != "id"}, width - 2, english)
    return lines([styled(f"{sign} {key}", f"bold {style}"), hanging(content, width)])


def effect(step: Step, width: int, english: English = NO_ENGLISH, pending: bool = False) -> Content:
    """Draws what a call really did or, if it is pending, would do."""
    if not (surprise := step.surprise):
        return changes(step.changes, width, english=english)
    heading = styled(
        f"the surprise {surprise} would strike" if pending else f"really: {wording.REALLY[surprise]}", f"bold {WARN}"
    )
    if step.others:
        return lines([heading, by_others(step.others, width, english)])
    return lines([heading, changes(step.changes, width, english=english)]) if step.changes else heading


def since_start(steps: Sequence[Step], width: int, english: English = NO_ENGLISH) -> Content:
    """Draws the net changes. They get titles only if someone else also changed something."""
    parts = []
    for title, group in session.changes_since_start(steps):
        if title != session.BY_THE_PLAYER:
            parts.append(styled(title.lower(), WARN))
        draw = by_others if title == session.BY_SOMEONE_ELSE else changes
        parts.append(draw(group, width, english=english))
    return lines(parts) if parts else styled("no change", DIM)


def by_others(their_changes: Sequence[Change], width: int, english: English = NO_ENGLISH) -> Content:
    """Draws someone else's changes behind a dotted rule."""
    return hanging(changes(their_changes, width - 2, english=english), width, "┊ ", "┊ ")


def has_failed(log: Log, call_count: int) -> bool:
    """Returns whether a session failed, and made no more than `call_count` calls."""
    return log.verdict is not None and not log.verdict.passed and call_count >= len(log.steps)


def standing(steps: Sequence[Step], failed: bool) -> Content:
    """Draws whether the session is on track after `steps` and, if not, since which call.

    A session that `failed` after these steps is not on track, even if it made no wrong call.
    """
    now = steps[-1].standing if steps else "on-track"
    if now == "on-track" and failed:
        return styled("✗ stops short of the goal", f"bold {KO}")
    if now == "on-track":
        return styled(f"✓ {wording.STANDINGS[now]}", OK)
    since = max((number for number, step in enumerate(steps, 1) if step.standing != now), default=0) + 1
    text = f"{wording.STANDINGS.get(now, now)} {'at' if now == 'lost' else 'since'} call {since}"
    return styled(f"✗ {text}", f"bold {KO}") if now == "lost" else styled(f"! {text}", WARN)


def whole_state(state: State, width: int, english: English = NO_ENGLISH) -> Content:
    """Draws a whole state, table by table."""
    return Content("\n\n").join(records(state, table, width, english=english) for table in state)


def records(
    state: State, table: str, width: int, picked: Collection[int] = (), english: English = NO_ENGLISH
) -> Content:
    """Draws one table of a state under its name."""
    rows = english.records(plain(state.rows(table)))
    body = tables.table(rows, width, picked, english) if rows else styled("none", DIM)
    return lines([styled(english.name(table), HEADING) + bracketed(english.name_gloss(table)), body])


def outcome(log: Log) -> Content:
    return styled(wording.outcome_of(log), f"bold {outcome_style(log.outcome)}")


def diagnosis(log: Log, width: int) -> Content:
    """Draws why a session ended as it did, with a short name before each finding."""
    ending = session.diagnosis(log)
    findings: list[tuple[str, Content]] = []
    if log.outcome:
        findings.append(("state", styled(ending.explanation)))
    elif ending.explanation:
        name = f"call {ending.first_wrong_call}" if ending.first_wrong_call else "why"
        findings.append((name, styled(ending.explanation, "bold")))
    for name, texts in (("missing", ending.missing), ("extra", ending.extra)):
        if texts:
            findings.append((name, styled("; ".join(texts))))
    for label, evidence in ending.evidence.items():
        findings.append(("label", Content.assemble((line(label), WARN), " ", styled(evidence, DIM))))
    if ending.at_turn_limit:
        findings.append(("end", styled("It stopped at the turn limit.")))
    drawn = (hanging(text, width, f"{name:<8} ").stylize(DIM, 0, 8) for name, text in findings)
    return lines([*map(styled, ending.remarks), *drawn])
