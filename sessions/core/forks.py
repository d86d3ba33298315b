"""Forks a session: copies its first turns into a new session, and leaves the original unchanged."""

from dataclasses import replace

from banco.envs.contract.call import Call
from banco.envs.contract.errors import UsageError
from banco.sessions.core.log import Log, Player, Provenance
from banco.sessions.core.session import Save, Session, scenario_of, unsaved


def complete_turn_count(log: Log) -> int:
    """Returns how many turns a fork can keep: all except a last one that has not finished running."""
    turns = log.turns
    if not turns:
        return 0
    unanswered = not turns[-1].steps and log.verdict is None and len(turns) not in log.nudges
    return len(turns) - bool(turns[-1].pending or unanswered)


def fork(
    parent: Log,
    at: int,
    *,
    player: Player | None = None,
    twin: bool = False,
    lang: str | None = None,
    feedback: str | None = None,
    provenance: Provenance | None = None,
    save: Save = unsaved,
) -> Session:
    """Returns a new session that has replayed the first `at` turns of `parent`.

    It has the parent's language and amount of feedback, unless it is given others or is to be the parent's `twin`.
    """
    if not 0 <= at <= complete_turn_count(parent):
        raise UsageError(f"Session {parent.id} can be forked at turns 0 to {complete_turn_count(parent)}, not {at}.")
    original = scenario_of(parent)
    scenario = (original.twin if twin else original).in_language(lang).with_feedback(feedback)
    provenance = replace(
        provenance or Provenance("fork", blind=parent.provenance.blind), parent=parent.id, forked_at=at
    )
    session = Session.start(scenario, player or parent.player, provenance, max_turns=parent.max_turns)
    # Words and raw replies are copied only while both sessions have shown the player the same bytes. Later ones would
    # show the other language or quote a withheld explanation, and their reasoning is signed against another history.
    if scenario.lang != original.lang:
        last_shared = 0
    else:
        last_shared = at if scenario.feedback == original.feedback else parent.first_ko_turn or at

    def translated(call: Call) -> Call:
        return call if scenario.lang == original.lang else scenario.edition.from_world(original.edition.to_world(call))

    events = [event for event in parent.events if event.turn <= at and event.kind != "nudge"]
    same_setup = session.log.player.setup == parent.player.setup
    for turn in parent.turns[:at]:
        shared = turn.turn <= last_shared
        for event in (event for event in events if event.turn == turn.turn):
            withdrawn = event.kind == "message" and not shared
            event = replace(event, kind="retry", text="a message that was not copied") if withdrawn else event
            session.log.events.append(replace(event, after=turn.turn - 1))
        reply, edits = turn.reply, turn.edits
        if not shared:
            reply = replace(reply, text="", calls=list(map(translated, reply.calls)), reasoning="", raw=None)
            edits = {index: call and translated(call) for index, call in edits.items()}
        copy = session.propose(reply, turn.actor, turn.seconds)
        copy.copied, copy.at, copy.edits = True, turn.at, edits
        # Repeat the parent's nudge, except after the last turn kept: there a new set-up decides for itself.
        session.recorded_nudges = parent.nudges if same_setup or turn.turn < at else None
        session.finish_turn()
    session.save, session.recorded_nudges = save, None
    return session


def replayed_in_twin(log: Log, *, lang: str | None = None) -> Log:
    """Replays a session's calls in another language or, if none is given, in its twin.

    Nobody played the result, so it is never stored.
    """
    provenance = replace(log.provenance, origin="replayed")
    session = fork(log, complete_turn_count(log), twin=lang is None, lang=lang, provenance=provenance)
    if not session.over:
        session.stop(log.end if log.end == "finished" else "interrupted")
    return session.log
