"""Grades a record by replaying its calls. The same record always gives the same bytes."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from banco.envs.catalog.item import Item
from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError, warn
from banco.sessions.core.log import GRADED, End, Log, Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.core.stored_text import storable
from banco.sessions.records import completeness
from banco.sessions.records.seen_text import keep_what_was_seen
from banco.sessions.records.validation import Failure, Gradable, Record


def grade(played: Gradable, warn: Callable[[str], None] = warn) -> Log:
    """Replays a record and returns the graded session, with no timestamps."""
    session = begin(played, Provenance("graded"), {})
    log = session.log
    log.started = ""
    for turn in played.turns:
        if session.over:
            break
        session.play([Call(call.tool, call.args) for call in turn.calls or ()], turn.text or "")
        log.attempts[-1].at = ""
    log.events = [replace(event, at="") for event in log.events]
    conclude(session, played, None)
    keep_what_was_seen(log, played, played.turns)
    completeness.check(session, played.turns, warn)
    return log


def begin(played: Record[Any], provenance: Provenance, settings: dict[str, Any]) -> Session:
    """Starts an empty session for the record's scenario and player."""
    scenario = played.scenario().at_level(played.level)
    scenario = _as_drawn(scenario, played).with_surprise(played.surprise)
    limit = played.max_turns or scenario.world.max_turns
    if limit > scenario.world.max_calls:
        raise BancoError(f"max_turns is at most {scenario.world.max_calls} in {scenario.env}.")
    player = Player(played.player or "unknown", settings, played.whole_setup())
    session = Session.start(scenario, player, provenance, max_turns=limit)
    session.recorded_nudges = {played.nudge.turn - 1: played.nudge.text} if played.nudge else {}
    session.log.id = _identity(played, scenario.item)
    return session


def conclude(session: Session, played: Record[Any], in_play: End | None) -> None:
    """Ends a replayed session as its record says. One that was still in play gets the end `in_play`."""
    if played.end is None:
        session.log.end, session.log.verdict = in_play, None
    elif played.end not in GRADED:
        failure = played.error or Failure()
        session.stop(played.end, (failure.kind, failure.message) if played.end == "error" else None)
    elif not session.over:
        session.stop("finished")


def _as_drawn(scenario: Scenario, played: Record[Any]) -> Scenario:
    """Returns the version of the scenario that an exported record played, which may since have been withdrawn."""
    if played.format in (2, 3) and "problem" in played.model_fields_set:
        return scenario.as_drawn(None if played.problem is None else str(played.problem))
    return scenario.as_drawn(None) if played.format == 1 and played.fingerprint else scenario


def _identity(played: Record[Any], item: Item) -> str:
    """Returns the record's own id, or else a hash of its content."""
    if played.id not in (None, ""):
        return storable(str(played.id))
    choices = choices_beyond_env(item)
    if played.format in (2, 3):  # from another harness, where the same calls may come with other messages or reasoning
        ignored = {"origin", "end"} if played.end == "interrupted" else {"origin"}  # it may yet be called finished
        # A log keeps its id from one format to the next, or importing it again would double it.
        content = played.model_dump(exclude_defaults=True, exclude=ignored) | {"format": 2}
        return digest([content, *choices] if choices else content)
    turns = [[turn.text or "", [[call.tool, call.args] for call in turn.calls or ()]] for turn in played.turns]
    task = played.task_file or played.task
    env = item.env if played.feedback == "none" else played.env
    return digest([env, task, item.seed, item.level, item.surprise, played.player, played.end, turns, *choices])


def choices_beyond_env(item: Item) -> list[str]:
    """Returns what an item's language and feedback add to an id.

    Italian, base and muto add nothing, so that the ids of formats 1 and 2, which had no other choice, stay the same.
    """
    return [choice for choice in (item.lang, item.feedback) if choice not in ("it", "full", "none")]


def digest(content: Any) -> str:
    """Returns a short hash of a JSON value."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]
