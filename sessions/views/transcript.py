"""Says what a session's transcript holds, in order, and which parts of it a given reader may see.

`walk` is the only traversal of a log for display: the shell, the app and the pages each lay out what it yields.
Its items compute their parts on demand, so that the app can walk a long session at every key press.
Their texts come from players and files, so an output must pass them through `safe_text`.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from banco.envs.contract.call import Call
from banco.envs.contract.results import code_of, data_of, explanation_of
from banco.envs.contract.surprises import Surprise
from banco.graders.states.diff import Change
from banco.sessions.core import marks
from banco.sessions.core.log import Attempt, Event, Log, Mark, Step
from banco.sessions.views import wording

Record = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Visibility:
    """What a reader sees beyond what the player was given. The default, for a blind view, is nothing more."""

    withheld: bool = False
    """The explanation of a ko that less than full feedback keeps from the player."""
    judged: bool = False
    """Which calls were wrong, and what a surprise really did."""
    changes: bool = False
    """What each call changed in the world."""
    marks: bool = False
    """Reviewers' notes and tags."""


EVERYTHING = Visibility(withheld=True, judged=True, changes=True, marks=True)


@dataclass(slots=True)
class TurnView:
    """The start of one attempt at a turn: who made it, and what they thought and said. Its calls follow it."""

    kind: ClassVar = "turn"
    attempt: Attempt
    index: int = 0
    """Its position in `Log.attempts`."""
    in_progress: bool = False
    """Whether its remaining calls may still run."""

    @property
    def status(self) -> str:
        """Why the attempt is not part of the game. Empty for one that was played."""
        return "" if self.attempt.status == "played" else wording.status(self.attempt)

    @property
    def remarks(self) -> list[str]:
        """What is unusual about the turn, for its heading."""
        reply = self.attempt.reply
        remarks = ["copied"] if self.attempt.copied else []
        if not (self.status or reply.calls or reply.text):
            remarks.append("no call and no reply")
        return remarks

    @property
    def reasoning(self) -> str:
        return self.attempt.reply.reasoning.strip()

    @property
    def text(self) -> str:
        return self.attempt.reply.text.strip()

    @property
    def not_run(self) -> list[Call]:
        """The calls that were proposed, and then dropped, discarded or never reached."""
        attempt = self.attempt
        if attempt.status != "played":
            return list(attempt.reply.calls)
        dropped = [call for index, call in enumerate(attempt.reply.calls) if attempt.edits.get(index, call) is None]
        return dropped if self.in_progress else dropped + attempt.pending


@dataclass(slots=True)
class CallView:
    """A call with its result. Each property leaves out what `visibility` hides."""

    kind: ClassVar = "call"
    step: Step
    visibility: Visibility
    number: int = 0
    """Counts the session's calls from 1."""
    edited_from: Call | None = None
    """What the player had asked for, if someone edited the call before it ran."""

    @property
    def outcome(self) -> str:
        return wording.ok_or_ko(self.step)

    @property
    def seen(self) -> str | None:
        """What another harness gave the player in place of Banco's result, if it gave something else."""
        return None if self.step.seen is None else wording.seen(self.step)

    @property
    def error(self) -> str | None:
        """The reason that a ko gave the player."""
        return explanation_of(self.step.result)

    @property
    def code(self) -> str | None:
        """The code that a ko gave the player in place of a reason."""
        return code_of(self.step.result)

    @property
    def data(self) -> Record:
        """The result without its ok or ko and its error."""
        return data_of(self.step.result)

    @property
    def withheld(self) -> str | None:
        """The whole explanation of a ko, if it says more than the player was told."""
        return self.step.withheld if self.visibility.withheld and self.step.withheld != self.error else None

    @property
    def wrong(self) -> str:
        """Where a wrong call left the session, such as "goal lost". Empty for any other call."""
        return wording.STANDINGS[self.step.standing] if self.visibility.judged and self.step.wrong else ""

    @property
    def surprise(self) -> Surprise | None:
        return self.step.surprise if self.visibility.changes or self.visibility.judged else None

    @property
    def others(self) -> Sequence[Change]:
        """What someone else changed just before the call."""
        return self.step.others if self.surprise else ()

    @property
    def changes(self) -> Sequence[Change]:
        """What the call changed. A surprise cannot be understood without it, so they are shown together."""
        return self.step.changes if self.visibility.changes or self.surprise else ()


@dataclass(slots=True)
class InterventionView:
    """Something that a person or a set-up did between turns, such as sending a message or asking for a retry."""

    kind: ClassVar = "intervention"
    event: Event
    index: int
    """Its position in `Log.events`."""

    @property
    def label(self) -> str:
        """The words that go before the event's text."""
        return wording.event(self.event)

    @property
    def is_about_a_call(self) -> bool:
        """Whether the turn also shows it, as a call that was edited or not run."""
        return self.event.kind in ("edit", "drop")


@dataclass(slots=True)
class MarksView:
    """What reviewers added to one turn or, if `turn` is None, to the whole session."""

    kind: ClassVar = "marks"
    marks: Sequence[Mark]
    turn: int | None = None

    @property
    def reviewed(self) -> bool:
        return any(mark.kind == "reviewed" for mark in self.marks)

    @property
    def tags(self) -> list[str]:
        return marks.texts(self.marks, "tag")

    @property
    def notes(self) -> list[str]:
        return marks.texts(self.marks, "note")


TranscriptItem = TurnView | CallView | InterventionView | MarksView


def walk(log: Log, visibility: Visibility = EVERYTHING, current: Attempt | None = None) -> Iterator[TranscriptItem]:
    """Yields the transcript in order. A turn's marks follow its last attempt. `current` is the attempt in progress."""
    attempts = log.attempts
    interventions: dict[int, list[InterventionView]] = defaultdict(list)
    for index, event in enumerate(log.events):
        interventions[min(event.after, len(attempts))].append(InterventionView(event, index))
    calls = 0
    for index, attempt in enumerate(attempts):
        yield from interventions.get(index, ())
        yield TurnView(attempt, index, attempt is current)
        for position, step in enumerate(attempt.steps):
            calls += 1
            yield CallView(step, visibility, calls, attempt.proposed(position) if attempt.edits else None)
        is_last_attempt = attempt is attempts[-1] or attempts[index + 1].turn != attempt.turn
        if is_last_attempt and (turn_marks := marks_on(log, attempt.turn, visibility)):
            yield turn_marks
    yield from interventions.get(len(attempts), ())


def marks_on(log: Log, turn: int | None, visibility: Visibility = EVERYTHING) -> MarksView | None:
    """Returns the visible marks of a turn or, with None, of the whole session."""
    visible = marks.marks_on_turn(log, turn) if visibility.marks and log.marks else None
    return MarksView(visible, turn) if visible else None


def split_result(result: Record) -> tuple[Record, dict[str, list[Record]]]:
    """Splits a result's data into its plain fields and its tables, which are the values that list records."""
    tables = {
        name: value
        for name, value in result.items()
        if isinstance(value, list) and value and all(isinstance(row, dict) and row for row in value)
    }
    return {name: value for name, value in result.items() if name not in tables}, tables


def column_names(records: Sequence[Record]) -> list[str]:
    """Returns every key of the records, in order of first appearance."""
    return list(dict.fromkeys(name for record in records for name in record))
