"""Plays a record's calls afresh. No clock or chance gets in, so the same record gives the same bytes."""

import hashlib
import json

from banco.envs.call import Call
from banco.envs.catalog import locate
from banco.sessions.log import GRADED, Log, storable
from banco.sessions.record.reader import Failure, Played
from banco.sessions.session import Session


def regrade(played: Played) -> Log:
    scenario = locate(played.env, played.task, played.seed or 0)
    session = Session.start(scenario, played.player or "unknown", id=_id(played), origin="graded", started="")
    log = session.log
    for turn in played.turns:
        if session.over:
            break
        session.play([Call(call.tool, call.args) for call in turn.calls or ()], turn.text or "")
        log.attempts[-1].at = ""
    if played.end is None:
        log.end = log.verdict = None
    elif played.end not in GRADED:
        failure = played.error or Failure()
        session.stop(played.end, (failure.kind, failure.message) if played.end == "error" else None)
    elif not session.over:
        session.stop("finished")
    return log


def _id(played: Played) -> str:
    if played.id not in (None, ""):
        return storable(str(played.id))
    turns = [[turn.text or "", [[call.tool, call.args] for call in turn.calls or ()]] for turn in played.turns]
    content = [played.env, played.task, played.seed or 0, played.player, played.end, turns]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]
