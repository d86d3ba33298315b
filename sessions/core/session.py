"""Plays one session: accepts a proposed turn, previews or runs its calls, and ends and grades the session.

Everything here is synchronous. Waiting for a player's reply is left to the caller, such as `players/driver.py`.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from banco.envs.catalog.digests import covers_goal, words_of
from banco.envs.catalog.registry import BUILT_IN, Scenario, locate
from banco.envs.contract.call import Call, is_plain
from banco.envs.contract.errors import BancoError
from banco.envs.contract.results import explanation_of
from banco.envs.contract.state import State
from banco.graders.labels.final_reply import announcement
from banco.graders.states.trace import Effect, Trace
from banco.graders.verdict import Verdict, judge
from banco.sessions.core.fault_rules import FaultKind
from banco.sessions.core.log import GRADED, Attempt, End, Event, EventKind, Log, Player, Provenance, Step
from banco.sessions.core.setup import Brief
from banco.sessions.core.stored_text import storable
from banco.sessions.core.turns import BOT_FINAL_REPLIES, Fault, Reply

Save = Callable[[Log], None]


def unsaved(log: Log) -> None:
    """Does nothing. It is the default `save` callback, for a session that is not stored."""


def todays_scenario(log: Log) -> Scenario:
    """Returns a session's scenario in today's version of its world. A task file is taken as the session stored it."""
    return locate(*log.item.address, log.task_file).as_drawn(log.problem)


def scenario_of(log: Log) -> Scenario:
    """Returns the scenario that a session was played in. Raises if it is not installed or its problem has changed."""
    scenario = todays_scenario(log)
    if not is_current(log, scenario):
        raise BancoError(f"Session {log.id} was played in another version of {log.item.world}: it can only be read.")
    return scenario


def brief_of(scenario: Scenario, player: Player) -> Brief:
    """Returns the system prompt, the request and the tool schemas, with any changes from the player's set-up."""
    edition = scenario.edition
    brief = Brief(scenario.system, scenario.prompt, edition.shared_schemas if player.is_script else edition.schemas)
    if not player.setup:
        return brief
    player.setup.require_language(edition)
    return player.setup.apply(brief)


def is_current(log: Log, scenario: Scenario) -> bool:
    """Returns whether the session played the same problem that the scenario gives today.

    A digest in an older format may not be enough to tell. In that case the session is replayed and compared.
    """
    if log.problem and log.problem not in (scenario.digest, scenario.problem.digest):
        return False
    is_pinned = scenario.world in BUILT_IN and (log.problem or log.fingerprint == scenario.world.fingerprint)
    if is_pinned or covers_goal(log.problem):
        return True
    replay = replayed(log, scenario)
    return read_the_same(log, replay) and (scenario.world in BUILT_IN or had_the_same_goal(log, replay))


def replayed(log: Log, scenario: Scenario) -> Log:
    """Plays a session's calls again in today's world, and ends the copy as the session ended."""
    replay = Session.start(scenario, log.player, max_turns=log.max_turns)
    replay.recorded_nudges = log.nudges
    for turn in log.turns:
        if (turn.steps or turn.turn in log.nudges) and not replay.over:
            replay.play([step.call for step in turn.steps])
    if log.end is None:
        replay.log.end = replay.log.verdict = None
    elif log.end not in GRADED:
        replay.stop(log.end, log.error)
    elif not replay.over:
        replay.play(text=log.turns[-1].reply.text if log.turns and not log.turns[-1].steps else "")
    return replay.log


def read_the_same(log: Log, again: Log) -> bool:
    """Returns whether a replay showed the player the same prompts, tools and results as the original session.

    The prompts and tools are compared by digest if both logs have one, and directly otherwise.
    """
    if log.problem and again.problem:
        same_words = words_of(log.problem) == words_of(again.problem)
    else:
        same_words = log.brief == again.brief
    original_results, replayed_results = (
        json.dumps([step.result for step in session.steps]) for session in (log, again)
    )
    return same_words and original_results == replayed_results


def had_the_same_goal(log: Log, again: Log) -> bool:
    """Returns whether a replay misses its goal in the same way as the original session did.

    Comparing only pass or fail would not be enough, because the same calls can fail two different goals.
    """

    def distance(session: Log) -> object:
        if session.verdict is None:
            return session.nothing_to_do, [step.wrong for step in session.steps]
        return session.verdict.passed, sorted(session.verdict.missing), sorted(session.verdict.extra)

    return distance(log) == distance(again)


def restore_refusals(log: Log, scenario: Scenario) -> Trace:
    """Replays a session's calls, restores the structured refusal of each failed step, and returns the trace."""
    trace, edition = Trace(scenario.problem, surprise=scenario.surprise), scenario.edition
    for attempt in log.attempts:
        for position, step in enumerate(attempt.steps):
            effect = trace.make(edition.to_world(step.call), position)
            stored = step.withheld or explanation_of(step.result)
            if effect.refusal and edition.explain(effect.refusal, step.call) == stored:
                attempt.steps[position] = replace(step, refusal=effect.refusal)
    return trace


class Session:
    """A session in play, with its log and the state of its world.

    Every method that changes the log, except `reopen`, passes it to `save` before returning.
    """

    def __init__(self, log: Log, save: Save = unsaved, scenario: Scenario | None = None) -> None:
        self.log, self.save = log, save
        self.recorded_nudges: Mapping[int, str] | None = None
        """During a replay, this holds the original `Log.nudges`, which are sent instead of deciding on a nudge anew."""
        self.scenario = scenario.as_drawn(log.problem) if scenario else scenario_of(log)
        self.trace = restore_refusals(log, self.scenario)

    @classmethod
    def start(
        cls,
        scenario: Scenario,
        player: Player,
        provenance: Provenance = Provenance(),
        save: Save = unsaved,
        max_turns: int | None = None,
    ) -> "Session":
        """Creates a session with an empty log. It is not saved until its first change."""
        world, problem = scenario.world, scenario.problem
        brief = brief_of(scenario, player)
        limit = max_turns or world.max_turns
        log = Log(scenario.item, _storable(player), provenance, scenario.fingerprint, brief, limit)
        log.task_file = scenario.task.definition
        log.problem, log.nothing_to_do = scenario.digest, not problem.plan.solution
        return cls(log, save, scenario)

    @property
    def state(self) -> State:
        return self.trace.state

    @property
    def over(self) -> bool:
        return self.log.end is not None

    @property
    def current(self) -> Attempt | None:
        """Returns the turn that is proposed but not yet completed (calls to run or a final reply), or None."""
        last = self.log.attempts[-1] if self.log.attempts else None
        if last is None or last.status != "played" or self.log.end in GRADED:
            return None
        return last if last.pending or not (last.steps or last.turn in self.log.nudges) else None

    @property
    def pending(self) -> list[Call]:
        return current.pending if (current := self.current) else []

    def propose(self, reply: Reply, actor: Player | None = None, seconds: float = 0.0) -> Attempt:
        """Records a reply as the next turn. Its calls do not run until `advance` is called."""
        attempt = self._attempt(_storable_reply(reply), actor, seconds)
        self.save(self.log)
        return attempt

    def record_failure(self, fault: Fault, actor: Player, seconds: float) -> None:
        """Records a failed attempt to get a reply, with any part of the reply that had arrived."""
        attempt = self._attempt(_storable_reply(fault.partial), actor, seconds)
        attempt.status, attempt.error = "failed", storable(fault.message)
        self.save(self.log)

    def preview(self) -> Step:
        """Returns the step that the next pending call would produce, without running it."""
        position = len(current.steps) if (current := self.current) else 0
        call = self.pending[0]
        return self._step(call, self.trace.consider(self.scenario.edition.to_world(call), position))

    def advance(self) -> None:
        """Runs the next pending call. After a reply with no calls, it sends a nudge if one is due, or else ends."""
        self._advance(self.current)
        self.save(self.log)

    def finish_turn(self) -> None:
        """Runs the rest of the current turn, then saves once."""
        while attempt := self.current:
            self._advance(attempt)
        self.save(self.log)

    def play(
        self, calls: Iterable[Call] = (), text: str = "", actor: Player | None = None, seconds: float = 0.0
    ) -> list[dict[str, Any]]:
        """Plays a whole turn that used no tokens, saves once, and returns the results of its calls.

        A turn with no calls is the player's final reply.
        """
        attempt = self._attempt(Reply(storable(text), list(map(storable_call, calls))), actor, seconds)
        self.finish_turn()
        return [step.result for step in attempt.steps]

    def stop(self, end: End, error: tuple[FaultKind, str] | None = None) -> None:
        """Ends the session in its current state. It is graded only if `end` is `finished` or `turn_limit`."""
        self._end(end, error)
        self.save(self.log)

    def edit(self, call: Call | None) -> None:
        """Replaces the next pending call, or drops it if `call` is None. A turn left with no calls is discarded."""
        attempt = self.current
        if attempt is None or not attempt.pending:
            raise BancoError("No call is pending.")
        index, old = attempt.planned[len(attempt.steps)]
        if call is None and len(attempt.planned) == 1:
            self.discard("drop", old.tool)
            return
        attempt.edits = {**attempt.edits, index: call and storable_call(replace(call, id=old.id))}
        self._event("drop" if call is None else "edit", old.tool, attempt.turn)
        self._end_at_limit(attempt)
        self.save(self.log)

    def discard(self, kind: EventKind = "retry", text: str = "") -> None:
        """Marks the proposed turn as discarded, so that it is played again. It stays in the log."""
        attempt = self.current
        if attempt is None:
            raise BancoError("No turn is pending.")
        if attempt.steps:
            raise BancoError("Part of this turn has run, and actions are final: drop the rest, or fork.")
        attempt.status = "discarded"
        self.intervene(kind, text)

    def intervene(self, kind: EventKind, text: str = "") -> None:
        """Records an intervention, such as a retry, before the next turn."""
        self._event(kind, text, len(self.log.turns) + 1)
        self.save(self.log)

    def _event(self, kind: EventKind, text: str, turn: int) -> None:
        if self.log.end in GRADED:
            raise BancoError("This session is over: fork it to go on.")
        self.log.events.append(Event(kind, turn, len(self.log.attempts), storable(text)))

    def _attempt(self, reply: Reply, actor: Player | None, seconds: float) -> Attempt:
        if self.over or self.current:
            raise BancoError("This session is over." if self.over else "The last turn has calls still to run.")
        actor = _storable(actor) if actor else self.log.player
        actor = replace(actor, setup=None) if actor.setup else actor
        attempt = Attempt(len(self.log.turns) + 1, actor, reply, seconds=round(seconds, 3))
        self.log.attempts.append(attempt)
        return attempt

    def _advance(self, attempt: Attempt | None) -> None:
        if attempt is None or self.over:
            raise BancoError("No turn is pending.")
        if pending := attempt.pending:
            if self.scenario.feedback == "cause" and self.scenario.world.text is None:
                self.preview()  # a ko with no marked cause raises here, while the trace still agrees with the log
            effect = self.trace.make(self.scenario.edition.to_world(pending[0]), len(attempt.steps))
            attempt.steps.append(self._step(pending[0], effect))
            self._end_at_limit(attempt)
        elif nudge := self._nudge_after(attempt):
            self._event("nudge", nudge, attempt.turn + 1)
        else:
            self._end("finished")

    def _nudge_after(self, final: Attempt) -> str | None:
        """Returns the message to send to a player that announced a call without making it, or None.

        This nudge comes from the player's set-up and is sent at most once. It does not depend on whether the goal was
        reached, because that would tell the player that it had failed.
        """
        if final.turn >= self.log.max_turns or self.log.nudges:
            return None
        if self.recorded_nudges is not None:
            return self.recorded_nudges.get(final.turn)
        setup = self.log.player.setup
        return setup.nudge if setup and announcement(final.reply.text) else None

    def _end_at_limit(self, attempt: Attempt) -> None:
        if attempt.turn >= self.log.max_turns and not attempt.pending:
            self._end("turn_limit")

    def _end(self, end: End, error: tuple[FaultKind, str] | None = None) -> None:
        self.log.end, self.log.error = end, error and (error[0], storable(error[1]))
        self.log.verdict = self._judge() if end in GRADED else None
        if end != "interrupted":
            self.log.shortcut = self.scenario.problem.shortcut_passes

    def _judge(self) -> Verdict:
        edition = self.scenario.edition
        if self.log.end == "turn_limit":
            return judge(self.trace, None, edition)
        last = next(reversed(self.log.turns), None)
        if last is None or last.steps or (last.actor.is_script and last.reply.text in BOT_FINAL_REPLIES.values()):
            return judge(self.trace, "", edition)
        return judge(self.trace, last.reply.text, edition)

    def _step(self, call: Call, effect: Effect) -> Step:
        """Returns the step of a player's call, with the engine's answer put into the player's words."""
        edition, feedback, refusal = self.scenario.edition, self.scenario.feedback, effect.refusal
        withheld = None
        if refusal is None:
            result = edition.ok(effect.result)
        else:
            # The engine's own result already holds the whole explanation in Italian.
            whole = effect.result if edition.language == "it" else edition.ko(refusal, call)
            result = whole if feedback == "full" else edition.ko(refusal, call, feedback)
            withheld = None if feedback == "full" else explanation_of(whole)
        return Step(
            call,
            result,
            withheld=withheld,
            code=effect.code,
            changes=effect.changes,
            standing=effect.standing,
            wrong=effect.wrong,
            actual=effect.actual and edition.ok(effect.actual),
            others=effect.others,
            refusal=effect.refusal,
        )


def _storable(player: Player) -> Player:
    return player if player.name.isascii() else replace(player, name=storable(player.name))


def _storable_reply(reply: Reply) -> Reply:
    text, reasoning, why = storable(reply.text), storable(reply.reasoning), reply.stop_reason
    return Reply(text, list(map(storable_call, reply.calls)), reasoning, why and storable(why), reply.usage, reply.raw)


def storable_call(call: Call) -> Call:
    """Returns the call in a storable form. Arguments that are not strict JSON become text, which the world refuses."""
    args = call.args
    if not is_plain(args):
        try:
            args = json.dumps(args, default=repr)
        except (TypeError, ValueError, RecursionError):
            args = "(not JSON)"
    is_storable = args is call.args and call.tool.isascii() and call.id.isascii()
    return call if is_storable else Call(storable(call.tool), args, storable(call.id))
