"""The data types of a session: an append-only log that can be read without loading its world.

The frozen classes have no `slots`, which would make a log slower to send to a worker process.
"""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NewType

from banco.envs.catalog.item import Item
from banco.envs.contract.call import Call
from banco.envs.contract.ko import Refusal
from banco.envs.contract.results import explanation_of
from banco.envs.contract.surprises import Surprise, is_busy
from banco.graders.states.diff import Change
from banco.graders.states.trace import Standing
from banco.graders.verdict import Verdict
from banco.sessions.core.fault_rules import FaultKind
from banco.sessions.core.outcome import counts_as, label_without_verdict
from banco.sessions.core.setup import Brief, Setup
from banco.sessions.core.stored_text import digest, now, storable
from banco.sessions.core.turns import Conversation, Exchange, Reply, Usage

End = Literal["finished", "turn_limit", "error", "interrupted"]
GRADED: tuple[End, ...] = ("finished", "turn_limit")
"""The endings that get a verdict. A session that ended in any other way can be reopened."""
EventKind = Literal["edit", "drop", "retry", "message", "take-over", "hand-back", "switch", "nudge", "note"]
"""`note` appears only in formats 1 and 2, and is read as a `Mark`."""
SENT_TO_PLAYER: tuple[EventKind, ...] = ("message", "nudge")
"""The kinds of event whose text is sent to the player."""
MarkKind = Literal["note", "tag", "reviewed"]
PromptPart = Literal["system", "prompt", "tools", "results"]
"""The parts of the text that a player is given."""
Interface = Literal["terminal", "browser"]
"""Where a person plays."""
Origin = Literal[
    "play", "run", "paired", "fork", "continuation", "study", "mcp", "inspect", "python", "import", "graded", "demo",
    "replayed",
]  # fmt: skip
ForeignOrigin = NewType("ForeignOrigin", str)
"""An origin that another program wrote in its record."""
ID_LENGTH = 12
_INSTANT_SECONDS = 0.02


@dataclass(frozen=True)
class Player:
    """A player's name and settings, as they are stored. Results are pooled only within one player."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    setup: Setup | None = None
    """Set only on a session's player, never on a turn's actor, because a session has one prompt throughout."""

    @property
    def is_person(self) -> bool:
        return self.name.startswith("human:")

    @property
    def is_script(self) -> bool:
        return self.name.startswith("bot:")


@dataclass(frozen=True)
class Provenance:
    """Where a session came from, and how it was shown. Each field is a column, and a key of the record."""

    origin: Origin | ForeignOrigin = "play"
    run: str | None = None
    repetition: int | None = None
    parent: str | None = None
    forked_at: int | None = None
    blind: bool = False
    gloss: bool = False
    """Whether a study showed the English gloss."""
    window: str | None = None
    """The terminal's columns and rows when a person began the session, such as 120x36."""
    retake: bool = False
    """Whether there was an earlier try that is not stored: it was deleted, or the person had watched the demo."""
    interface: Interface | Literal["both"] | None = None
    """Where a study's participant sent their turns. It is None if that is unknown for any turn, and outside a study."""

    @property
    def in_study(self) -> bool:
        return self.origin == "study"


@dataclass(frozen=True)
class Step:
    """One executed call, with its result and its effect on the world."""

    call: Call
    """The call in the player's language. `Edition.to_world` gives it in the world's own."""
    result: dict[str, Any]
    """The world's answer. This is exactly what the player was given, unless `seen` is set."""
    withheld: str | None = None
    """The whole explanation of a ko, if the player had less than full feedback."""
    code: str | None = None
    """The error code if the call was refused (a "ko"), or None if it succeeded."""
    changes: Sequence[Change] = ()
    """The state diff, in the world's own words whatever the language."""
    standing: Standing = "on-track"
    """Whether the goal could still be reached after this call."""
    wrong: bool = False
    """Whether it was a wrong call when it ran, repaired later or not."""
    actual: dict[str, Any] | None = None
    """The true result, if the call succeeded but a `lost` surprise showed the player an error instead."""
    others: Sequence[Change] = ()
    """What someone else changed just before the call."""
    seen: str | None = None
    """The text that another harness gave the player in place of `result`. Empty if its file holds none."""
    refusal: Refusal | None = field(default=None, compare=False)
    """The facts behind a ko's text. They are not stored: `restore_refusals` works them out for a loaded session."""

    @property
    def ok(self) -> bool:
        return self.code is None

    @property
    def surprise(self) -> Surprise | None:
        """Returns the surprise that affected this call. It reads only the step, so it works without the world."""
        if self.actual is not None:
            return "lost"
        if self.others:
            return "stale"
        return "busy" if self.code == "busy" and is_busy(self.withheld or explanation_of(self.result)) else None


@dataclass(slots=True)
class Attempt:
    """One try at a turn. Only a `played` attempt affects the world, but all count towards the cost."""

    turn: int
    actor: Player
    reply: Reply
    status: Literal["played", "discarded", "failed"] = "played"
    error: str | None = None
    at: str = field(default_factory=now)
    seconds: float = 0.0
    copied: bool = False
    """Whether it was copied from the parent of a fork."""
    edits: dict[int, Call | None] = field(default_factory=dict)
    """Maps a position in `reply.calls` to the call that replaces it, or to None if it was dropped."""
    steps: list[Step] = field(default_factory=list)

    @property
    def is_billed(self) -> bool:
        """Whether a model produced anything. A request that was refused outright costs nothing."""
        reply = self.reply
        if reply.raw and reply.raw.get("billed") is False:  # an outside agent reports its usage with another turn
            return False
        if reply.usage.tokens or (reply.raw and "estimated_usd" in reply.raw):
            return True
        received = self.status != "failed" or bool(reply.text or reply.reasoning or reply.calls)
        return received and not (self.actor.is_person or self.actor.is_script)

    @property
    def is_unpriced(self) -> bool:
        """Whether it cost an unknown amount: there is no price, or the reply came with no usage."""
        return self.reply.usage.cost_usd is None and self.is_billed

    @property
    def planned(self) -> list[tuple[int, Call]]:
        """The calls to run after edits, each with its position in `reply.calls`."""
        if not self.edits:  # this shortcut and the one in `pending` save about 5% of a bot's session
            return list(enumerate(self.reply.calls))
        edited = ((index, self.edits.get(index, call)) for index, call in enumerate(self.reply.calls))
        return [(index, call) for index, call in edited if call is not None]

    @property
    def pending(self) -> list[Call]:
        """The planned calls that have not run yet."""
        calls = [call for _, call in self.planned] if self.edits else self.reply.calls
        return list(calls[len(self.steps) :]) if self.status == "played" else []

    def proposed(self, position: int) -> Call | None:
        """Returns the player's original call if the call at this position was edited, else None."""
        index, _ = self.planned[position]
        return self.reply.calls[index] if index in self.edits else None


@dataclass(frozen=True)
class Event:
    """An intervention in the debugger, or a set-up's nudge. `after` is the number of attempts before it."""

    kind: EventKind
    turn: int
    after: int
    text: str = ""
    at: str = field(default_factory=now)


@dataclass(frozen=True)
class Mark:
    """A note, tag or "reviewed" flag on a session or on one turn. The player never sees it."""

    kind: MarkKind
    turn: int | None
    text: str = ""
    at: str = field(default_factory=now)
    """When it was made. Empty if it was imported as bare text."""
    after_attempts: int = 0
    after_events: int = 0

    @property
    def id(self) -> str:
        """A hash of the content, so that marks merge without duplicates. Only a note's time is part of it."""
        return digest(f"{self.kind} {self.turn} {self.at if self.kind == 'note' else ''} {self.text}")


@dataclass(slots=True)
class Log:
    """Everything that is stored about one session."""

    item: Item
    player: Player
    provenance: Provenance
    fingerprint: str
    brief: Brief
    max_turns: int
    id: str = field(default_factory=lambda: secrets.token_hex(ID_LENGTH // 2))
    problem: str | None = None
    """`Problem.digest`, which format 1 did not store."""
    task_file: str | None = None
    """`Task.definition`, if the task came from a task file, so that the session outlives that file."""
    imported: bool = False
    source: str | None = None
    """Identifies the outside log that it was imported from, whatever flags the import was given."""
    other_words: tuple[PromptPart, ...] = ()
    """The parts of `brief` and of the results that differ from Banco's own, because another harness changed them."""
    nothing_to_do: bool = False
    """Whether doing nothing passes, which a report needs even when the world is gone."""
    shortcut: bool | None = None
    """Whether the task's first shortcut passes. It is computed when the session ends, to keep start-up quick."""
    started: str = field(default_factory=now)
    end: End | None = None
    error: tuple[FaultKind, str] | None = None
    verdict: Verdict | None = None
    attempts: list[Attempt] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    """Saved only with a new session. After that the database is the authority, and saving leaves its marks alone."""

    @property
    def turns(self) -> list[Attempt]:
        """The attempts that were played."""
        return [attempt for attempt in self.attempts if attempt.status == "played"]

    @property
    def steps(self) -> list[Step]:
        return [step for attempt in self.attempts for step in attempt.steps]

    @property
    def is_free_to_replay(self) -> bool:
        """Whether the latest turn costs nothing to play again: a bot's, or a Python function's instant answer."""
        last = self.attempts[-1] if self.attempts else None
        actor = last.actor if last else self.player
        is_instant = last is None or (last.seconds < _INSTANT_SECONDS and not last.reply.usage.tokens)
        return actor.is_script or (is_instant and actor.settings.get("provider") == "python")

    @property
    def lost(self) -> bool:
        """Whether the calls so far have put the goal out of reach."""
        last = next((attempt.steps[-1] for attempt in reversed(self.attempts) if attempt.steps), None)
        return last is not None and last.standing == "lost"

    @property
    def outcome(self) -> bool | None:
        """True for a pass, False for a failure, and None for a session with no grade."""
        passed = self.verdict.passed if self.verdict else None
        return counts_as(self.end, passed, self.error and self.error[0], self.lost)

    @property
    def stays_a_failure(self) -> bool:
        """Whether it was cut short as a failure of a run or a harness. It may go on only in a fork.

        Help would take the session itself out of the figures, and so raise its player's rate.
        """
        is_debugging = self.provenance.origin in ("play", "fork", "continuation")
        return self.outcome is False and not (self.verdict or is_debugging or self.player.is_person)

    @property
    def labels(self) -> list[str]:
        """The verdict's labels or, for a failure that was cut short, the reason why it counts as one."""
        if self.verdict:
            return list(self.verdict.evidence)
        return [label_without_verdict(self.error and self.error[0])] if self.outcome is False else []

    @property
    def assisted(self) -> bool:
        """Whether anyone intervened. A set-up's nudge does not count."""
        return any(event.kind != "nudge" for event in self.events)

    @property
    def nudges(self) -> dict[int, str]:
        """Maps the turn that was nudged to the nudge's text. A session has at most one."""
        return {event.turn - 1: event.text for event in self.events if event.kind == "nudge"}

    def note(self, turn: int | None, text: str) -> Mark:
        """Returns a new note at the current point of the session. The caller adds it."""
        return Mark("note", turn, storable(text), now(), len(self.attempts), len(self.events))

    @property
    def usage(self) -> Usage:
        return _total(self.attempts)

    @property
    def spent(self) -> Usage:
        """The usage without the turns copied from a parent, which were paid for there."""
        return _total([attempt for attempt in self.attempts if not attempt.copied])

    @property
    def seconds(self) -> float:
        return sum(attempt.seconds for attempt in self.attempts)

    @property
    def first_ko_turn(self) -> int | None:
        """The first turn that had a ko. Until its results, both twins show the player the same bytes."""
        return next((turn.turn for turn in self.turns if not all(step.ok for step in turn.steps)), None)

    def conversation(self, before: int | None = None) -> Conversation:
        """Returns what the player knows now, or what it knew when it made the attempt with index `before`."""
        count = len(self.attempts) if before is None else before
        history: list[Exchange | str] = []
        for index in range(count + 1):
            history += [event.text for event in self.events if event.kind in SENT_TO_PLAYER and event.after == index]
            if index < count and (attempt := self.attempts[index]).status == "played":
                calls = [(step.call, step.result) for step in attempt.steps]
                history.append(Exchange(attempt.reply.text, calls, None if attempt.edits else attempt.reply.raw))
        return Conversation(self.brief.system, self.brief.prompt, self.brief.tools, history)


def _total(attempts: Sequence[Attempt]) -> Usage:
    """Adds up the usage. The cost is unknown if any attempt's is, since a partial sum would mislead."""
    usage = Usage.total(attempt.reply.usage for attempt in attempts)
    if usage.cost_usd is not None and any(attempt.is_unpriced for attempt in attempts):
        return replace(usage, cost_usd=None)
    return usage
