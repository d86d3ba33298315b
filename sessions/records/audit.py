"""Plays stored sessions again, to find any result or verdict that today's world would not give."""

import json
from collections.abc import Iterator

from banco.envs.catalog.registry import locate
from banco.sessions.playing.log import GRADED, Log
from banco.sessions.playing.session import Session


def differences(log: Log) -> Iterator[dict[str, object]]:
    """Each has `what`, `stored` and `now`. Raises BancoError when the session's world is not installed."""
    again = Session.start(locate(*log.item.address), log.player, max_turns=log.max_turns)
    again.recorded_nudges = log.nudges
    for turn in log.turns:
        if (turn.steps or turn.turn in log.nudges) and not again.over:
            again.play([step.call for step in turn.steps])
    for number, (stored, now) in enumerate(zip(log.steps, again.log.steps, strict=False), 1):
        if json.dumps(stored.result) != json.dumps(now.result):  # as bytes: a player sees the order of keys
            yield {"what": f"result of call {number}", "stored": stored.result, "now": now.result}
    if log.verdict is None or log.end not in GRADED:
        return
    if not again.over:
        again.play(text=log.turns[-1].reply.text if log.turns and not log.turns[-1].steps else "")
    verdict = again.log.verdict
    assert verdict is not None
    for what, before, after in (
        ("passed", log.verdict.passed, verdict.passed),
        ("first wrong call", log.verdict.first_wrong_call, verdict.first_wrong_call),
        ("labels", list(log.verdict.evidence), list(verdict.evidence)),
    ):
        if before != after:
            yield {"what": what, "stored": before, "now": after}
