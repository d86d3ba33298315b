"""Plays stored sessions again, to find any result or verdict that today's world would not give."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from banco.envs.catalog.registry import locate
from banco.graders.verdict import Verdict
from banco.sessions.playing.log import GRADED, Log
from banco.sessions.playing.session import Session


@dataclass(frozen=True, slots=True)
class Audit:
    differences: list[dict[str, object]]
    """Each has `what`, `stored` and `now`."""
    diagnosis: Verdict | None
    """Today's verdict, if it reads otherwise although the problem, every result and the pass are the same."""


def audit(log: Log) -> Audit:
    """Raises BancoError when the session's world is not installed."""
    again = Session.start(locate(*log.item.address), log.player, max_turns=log.max_turns)
    again.recorded_nudges = log.nudges
    for turn in log.turns:
        if (turn.steps or turn.turn in log.nudges) and not again.over:
            again.play([step.call for step in turn.steps])
    results = list(_results(log, again.log))
    if log.verdict is None or log.end not in GRADED:
        return Audit(results, None)
    if not again.over:
        again.play(text=log.turns[-1].reply.text if log.turns and not log.turns[-1].steps else "")
    verdict = again.log.verdict
    assert verdict is not None
    # Format 1 kept no digest of the problem: there, its words and the results stand for it.
    asked = log.problem == again.log.problem if log.problem else log.brief.prompt == again.log.brief.prompt
    same = asked and not results and log.verdict.passed == verdict.passed
    moved = list(_verdicts(log.verdict, verdict))
    return Audit(results + moved, verdict if same and (moved or verdict != log.verdict) else None)


def _results(log: Log, again: Log) -> Iterator[dict[str, object]]:
    for number, (stored, now) in enumerate(zip(log.steps, again.steps, strict=False), 1):
        if json.dumps(stored.result) != json.dumps(now.result):  # as bytes: a player sees the order of keys
            yield {"what": f"result of call {number}", "stored": stored.result, "now": now.result}


def _verdicts(stored: Verdict, now: Verdict) -> Iterator[dict[str, object]]:
    for what, before, after in (
        ("passed", stored.passed, now.passed),
        ("first wrong call", stored.first_wrong_call, now.first_wrong_call),
        ("labels", list(stored.evidence), list(now.evidence)),
    ):
        if before != after:
            yield {"what": what, "stored": before, "now": after}
