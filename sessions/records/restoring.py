"""Rebuilds a whole session from its record by playing it again: no result or verdict is taken on trust."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, Literal

from pydantic import Field, create_model, model_validator

from banco.envs.catalog.digests import covers_goal, words_of
from banco.envs.contract.call import Call, is_plain
from banco.envs.contract.errors import BancoError
from banco.envs.contract.results import keys_of, status_of
from banco.sessions.core.json_values import as_object
from banco.sessions.core.log import (
    GRADED,
    Attempt,
    Event,
    EventKind,
    Log,
    Mark,
    MarkKind,
    Player,
    PromptPart,
    Provenance,
)
from banco.sessions.core.session import Session, storable_call
from banco.sessions.core.setup import Brief
from banco.sessions.core.turns import Reply, Usage
from banco.sessions.records import completeness
from banco.sessions.records.grading import begin, conclude
from banco.sessions.records.marks import read_marks
from banco.sessions.records.seen_text import keep_what_was_seen
from banco.sessions.records.validation import (
    MAX_ATTEMPTS,
    MAX_CALLS_IN_A_TURN,
    Amount,
    Count,
    InputModel,
    Object,
    PlayedCall,
    PlayedTurn,
    Record,
    Text,
    Timestamp,
)


class _Usage(InputModel):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0
    cost_usd: Amount | None = None


class _Call(PlayedCall):
    id: str = ""
    withheld: Text | None = None

    @property
    def call(self) -> Call:
        return storable_call(Call(self.tool, self.args, self.id))


class _Turn(PlayedTurn[_Call]):
    proposed: list[_Call] | None = Field(None, max_length=MAX_CALLS_IN_A_TURN, fail_fast=True)
    edits: dict[int, _Call | None] = Field(default_factory=dict)
    attempt: Count | None = None
    status: Literal["played", "discarded", "failed"] = "played"
    error: Text | None = None
    actor: Text | None = None
    at: Timestamp | None = None
    seconds: Amount = 0.0
    usage: _Usage = _Usage()
    copied: bool = False
    settings: Object = Field(default_factory=dict)
    reasoning: str = ""
    stop_reason: str | None = None
    raw: Object | None = None


class _Event(InputModel):
    kind: EventKind
    turn: Count
    after: Count
    text: Text = ""
    at: Timestamp | Literal[""] = ""


class _Mark(InputModel):
    kind: MarkKind
    turn: Count | None = None
    text: Text = ""
    at: Timestamp | Literal[""]
    after_attempts: Count = 0
    after_events: Count = 0


_CHECKED: dict[Any, Any] = {str: Text, str | None: Text | None, int: Count, int | None: Count | None}
_PROVENANCE: dict[str, Any] = {
    field.name: (_CHECKED.get(field.type, field.type), field.default) for field in fields(Provenance)
}
_ProvenanceFields = create_model("_ProvenanceFields", __base__=InputModel, **_PROVENANCE)


class FullRecord(Record[_Turn], _ProvenanceFields):  # type: ignore[misc, valid-type]
    """A whole record, with every field that an import reads."""

    unplayed: list[_Turn] = Field(default_factory=list, max_length=MAX_ATTEMPTS, fail_fast=True)
    events: list[_Event] = Field(default_factory=list, max_length=MAX_ATTEMPTS, fail_fast=True)
    marks: list[_Mark] = Field(default_factory=list, max_length=MAX_ATTEMPTS, fail_fast=True)
    tags: Any = None
    notes: Any = None
    fingerprint: Text | None = None
    problem: Text | None = None
    other_words: list[PromptPart] = Field(default_factory=list)
    settings: Object = Field(default_factory=dict)
    origin: Text = "import"
    assisted: bool = False
    started: Timestamp | None = None
    source: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_unknown_keys(cls, record: dict[str, Any]) -> dict[str, Any]:
        """Drops the keys that the record's format did not have.

        Only Banco writes the digests in `problem` and `source`. In a record with no `format` they are the author's own.
        """
        version = record.get("format")
        unknown = {"marks", "gloss", "window", "other_words"} if version == 1 else set()
        if version not in (2, 3):
            unknown.add("problem")
        if version != 3:
            unknown |= {"source", "interface"}
        return {name: value for name, value in record.items() if name not in unknown}


def restore(
    stored: FullRecord,
    warn: Callable[[str], None],
    outdated: Callable[[str], None] = lambda session_id: None,
    gap: str | None = None,
    foreign: bool = False,
) -> Log:
    """Returns the session that a record holds. `gap` and `foreign` are for `completeness.check`.

    `outdated` is told of a session that keeps results of another version of its world.
    """
    provenance = Provenance(**{name: getattr(stored, name) for name in _PROVENANCE})
    session = begin(stored, provenance, stored.settings)
    log, turns = session.log, [*stored.turns, *stored.unplayed]
    log.imported, log.source, log.started = True, stored.source, stored.started or ""
    if all(turn.attempt for turn in turns):
        turns.sort(key=lambda turn: turn.attempt or 0)
    for turn in turns:
        if not session.over:
            _replay(session, turn, may_end=stored.end in GRADED)
    marks = [Mark(**dict(mark)) for mark in stored.marks]
    nudges, log.events = log.nudges, []
    for event in stored.events:
        after, at = min(event.after, len(log.attempts)), event.at or log.started
        if event.kind != "note":
            # A nudge that did not answer a final reply was help from outside.
            stray = event.kind == "nudge" and not nudges.pop(event.turn - 1, None)
            log.events.append(Event("message" if stray else event.kind, event.turn, after, event.text, at))
        elif not stored.marks:  # formats 1 and 2 list notes among the events
            marks.append(Mark("note", event.turn, event.text, at, after, len(log.events)))
    log.marks = read_marks(log, marks, stored.tags, stored.notes, warn)
    if not log.assisted and (stored.assisted or any(attempt.edits for attempt in log.attempts)):
        log.events.append(Event("retry", 1, 0, "marked assisted in its record", log.started))
    conclude(session, stored, "interrupted")
    today, text_digest = log.problem, session.scenario.problem.digest
    same_text = stored.problem is not None and words_of(stored.problem) == text_digest
    if stored.problem not in (None, today, text_digest) or stored.fingerprint not in (None, log.fingerprint):
        shortcut = log.shortcut
        if _keep_old_version_text(log, stored, turns, same_text):
            outdated(log.id)
        elif same_text and covers_goal(stored.problem):  # it has just been graded against today's goal
            log.problem, log.shortcut = today, shortcut
    elif stored.problem:
        log.problem = stored.problem
    elif "problem" in stored.model_fields_set and stored.problem is None:  # format 1 kept neither
        log.problem = log.shortcut = None
    keep_what_was_seen(log, stored, turns)
    completeness.check(session, turns, warn, gap, foreign)
    return log


def _replay(session: Session, turn: _Turn, may_end: bool) -> None:
    """Plays one recorded attempt, with its edits, in the session."""
    ran = [call.call for call in turn.calls or ()]
    proposed = ran if turn.proposed is None else [call.call for call in turn.proposed]
    usage = Usage(**dict(turn.usage))
    reply = Reply(turn.text or "", proposed, turn.reasoning, turn.stop_reason, usage, turn.raw)
    attempt: Attempt = session.propose(
        reply, None if turn.actor is None else Player(turn.actor, turn.settings), turn.seconds
    )
    attempt.status, attempt.error, attempt.copied = turn.status, turn.error, turn.copied
    attempt.at = turn.at or session.log.started
    attempt.edits = {index: call.call if call else None for index, call in turn.edits.items()}
    if attempt.pending[: len(ran)] != ran or (proposed and not attempt.planned):
        raise BancoError(f"Turn {attempt.turn} lists calls that are not its proposed ones with its edits applied.")
    for _ in ran:
        session.advance()
    nudged = not proposed and attempt.turn in (session.recorded_nudges or ())
    if (may_end or nudged) and session.current:
        session.finish_turn()


def _keep_old_version_text(log: Log, stored: FullRecord, turns: list[_Turn], same_text: bool) -> bool:
    """Keeps the prompts, results and fingerprint of a record from another version of its world.

    Only the grade is today's. Returns whether any result differs from today's.
    """
    if stored.brief and not same_text:
        log.brief = Brief(stored.brief.system, stored.brief.prompt, stored.brief.tools)
        log.other_words = tuple(stored.other_words)
    log.fingerprint, log.problem = stored.fingerprint or log.fingerprint, stored.problem
    log.shortcut = None  # it was worked out on today's problem
    changed = False
    for attempt, turn in zip(log.attempts, turns, strict=False):
        for index, (step, recorded) in enumerate(zip(attempt.steps, turn.calls or (), strict=False)):
            status = as_object(recorded.result).get(keys_of(step.result).status)
            if is_plain(recorded.result) and status == status_of(step.result):
                attempt.steps[index] = replace(step, result=recorded.result, withheld=recorded.withheld)
                changed = changed or recorded.result != step.result
    return changed
