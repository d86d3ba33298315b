"""Withholds the grade from an imported log unless it shows every action of one session, and that each really ran.

Any other log ends with the error `incomplete_log`, which stays with it through export and import.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from banco.sessions.core.fault_rules import INCOMPLETE_LOG
from banco.sessions.core.log import Log
from banco.sessions.core.session import Session
from banco.sessions.records import evidence
from banco.sessions.records.validation import PlayedTurn


def is_incomplete(log: Log) -> bool:
    """Returns whether the session has no grade because its log is incomplete."""
    return log.error is not None and log.error[0] == INCOMPLETE_LOG


def check(
    session: Session,
    turns: Sequence[PlayedTurn[Any]],
    tell: Callable[[str], None],
    gap: str | None = None,
    foreign: bool = False,
) -> None:
    """Removes the grade of a session that was replayed from `turns`, if its log is incomplete.

    `tell` gets the reason.

    `gap` is a reason that the reader of a `foreign` log has already found. A record lists its calls by definition, so
    there only a dropped write counts, or one whose result does not show that it ran.
    """
    log, tools = session.log, session.scenario.edition.tools_by_name
    dropped = [call.tool for turn in turns[len(log.attempts) :] for call in turn.calls or ()]
    write = next((name for name in dropped if (tools[name].writes if name in tools else foreign)), None)
    reason = gap or next(_doubts(session, turns, foreign), None)
    if reason is None and write is not None:
        fix = 'give its own "max_turns"' if len(log.turns) >= log.max_turns else "put that text in the next turn"
        reason = f"{_last_turn(log)}, and {evidence.quoted(write)} is called after it: {fix}."
    if reason and not is_incomplete(log):
        session.stop("error", (INCOMPLETE_LOG, reason))
    if log.error and is_incomplete(log):
        tell(f"No grade. {log.error[1]}")
    elif dropped:
        tell(f"{_last_turn(log)}, so the calls after it, which change nothing, were not played.")


def _last_turn(log: Log) -> str:
    """Returns a phrase that says why the last turn ended the session."""
    last = len(log.turns)
    return f"Turn {last} {'is the last allowed' if last >= log.max_turns else 'has no call, which ends a session'}"


def _doubts(session: Session, turns: Sequence[PlayedTurn[Any]], foreign: bool) -> Iterator[str]:
    """Yields a message for each call that may not have run as it did in the replay."""
    doubt_about = evidence.doubt_about_call if foreign else evidence.doubt_about_effect
    pairs = (
        pair
        for attempt, turn in zip(session.log.attempts, turns, strict=False)
        for pair in zip(attempt.steps, turn.calls or (), strict=False)
    )
    for number, (step, call) in enumerate(pairs, 1):
        if doubt := doubt_about(step, session.scenario, call.is_error is True):
            yield f"Call {number}, {evidence.quoted(step.call.tool)}, {doubt}"
