"""Chooses the session to replay beside another, and relates the rows of a replay to turns and states."""

from banco.envs.contract.errors import BancoError
from banco.graders.states.trace import Trace
from banco.sessions.core.forks import complete_turn_count, replayed_in_twin
from banco.sessions.core.log import Log
from banco.sessions.core.step_history import replay_steps
from banco.sessions.debugging.side_by_side import Row, Side, SideBySide
from banco.sessions.store import listing
from banco.sessions.store.database import Store


def counterpart(store: Store, log: Log) -> Log:
    """Returns the same player's session in the task's other twin (the version with or without error explanations).

    If none is stored, it replays this session's calls in that twin.
    """
    if session_id := listing.played_twin(store, log):
        return store.load(session_id)
    try:
        return replayed_in_twin(log)
    except BancoError:  # its world is gone, so it can only be shown beside itself
        return log


def turns_shared_with_twin(log: Log) -> int:
    """Returns how many turns a fork into the twin keeps: those up to the first ko, or none if there is no ko."""
    return min(log.first_ko_turn or 0, complete_turn_count(log))


def turn_at(log: Log, row: Row, side: Side) -> int | None:
    """Returns the turn of a side's latest call at this row or, in the final row, its last turn."""
    if row.kind == "end":
        return log.attempts[-1].turn if log.attempts else None
    if not side.done:
        return None
    turn_of_each_call = [attempt.turn for attempt in log.attempts for _ in attempt.steps]
    return turn_of_each_call[side.done - 1]


def marked_turns_without_calls(log: Log) -> list[int]:
    """Returns the turns that have a note or a tag but no call, and so no row of their own."""
    with_calls = {attempt.turn for attempt in log.attempts if attempt.steps}
    without_calls = {attempt.turn for attempt in log.attempts} - with_calls
    return sorted(without_calls & {mark.turn for mark in log.marks if mark.turn})


def traces_at(pair: SideBySide, row: Row) -> list[Trace]:
    """Returns each side's trace after the calls that it has made up to this row. The pair's world must be loaded."""
    assert pair.problem is not None
    return [
        replay_steps(pair.problem, steps[: side.done], log.item.surprise, log.item.lang)
        for log, steps, side in zip(pair.logs, pair.steps, row.sides, strict=True)
    ]
