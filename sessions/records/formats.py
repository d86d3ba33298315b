"""Converts any supported input to a Banco record, using the command's flags for whatever the input leaves out.

To support another log format, write a reader in `foreign` that returns a `Transcript`, and detect the format in
`Intake._read`.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from pydantic import field_validator

from banco.envs.catalog import registry
from banco.envs.catalog.item import feedback_name
from banco.envs.catalog.parsing import known_feedback, known_language
from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import BancoError, UsageError, warn
from banco.envs.contract.results import FEEDBACKS, Feedback
from banco.envs.contract.surprises import Surprise
from banco.sessions.core.json_values import Json, as_object, without_none
from banco.sessions.core.log import GRADED, End, Log
from banco.sessions.core.masking import masked_record
from banco.sessions.records import grading
from banco.sessions.records.amount_of_feedback import amounts_that_fit
from banco.sessions.records.completeness import is_incomplete
from banco.sessions.records.foreign import envelopes, gaps, messages, names, recognition, trajectory
from banco.sessions.records.foreign.dialogue import Dialogue
from banco.sessions.records.foreign.transcript import Transcript
from banco.sessions.records.item_keys import (
    ItemKeys,
    Presentation,
    item_fields,
    naming_part,
    places,
    possible_feedback,
    with_feedback,
)
from banco.sessions.records.misnamed_keys import refuse_misnamed
from banco.sessions.records.record import FORMAT
from banco.sessions.records.restoring import FullRecord, restore
from banco.sessions.records.validation import (
    Gradable,
    InputModel,
    Record,
    check_nesting,
    parse_model,
    validate,
)

_UNKNOWN = (
    "Cannot be graded: this is no record of Banco's (a JSON object with env, task and turns), "
    "ATIF trajectory (steps) or conversation of OpenAI's or Anthropic's (messages, or input)."
)
_SEVERAL = (
    "A second request follows the first, so this holds more than one session: "
    'put each on a line of its own, as {"messages": […]}.'
)
_TRIES = ("epoch", "trial", "repetition")
R = TypeVar("R", bound=Record[Any])


@dataclass(frozen=True)
class Flags:
    """The command-line flags that supply what a file leaves out."""

    task: str | None = None
    mute: bool = False
    seed: int | None = None
    level: int | None = None
    surprise: Surprise | None = None
    player: str | None = None
    lang: str | None = None
    feedback: str | None = None

    @property
    def amount(self) -> Feedback | None:
        """The amount of feedback that `mute` or `feedback` gives. Raises UsageError if they disagree."""
        amount = None if self.feedback is None else known_feedback(self.feedback)
        if self.mute and amount not in (None, "none"):
            raise UsageError(f"--muto is --feedback none, so it cannot go with --feedback {amount}: give one of them.")
        return "none" if self.mute else amount


class _SessionKeys(InputModel):
    """The keys of a foreign file that name the player and say how the session ended."""

    player: str | None = None
    end: End | None = None
    max_turns: int | None = None

    @field_validator("end", mode="before")
    @classmethod
    def _unless_a_time(cls, end: Any) -> Any:
        """Ignores an `end` that is a timestamp."""
        return None if re.match(r"\d\d", str(end)) else end


@dataclass(frozen=True)
class _Converted:
    """An input, converted to a record."""

    record: Json
    foreign: bool = False
    """Whether it came from another harness."""
    gap: str | None = None
    """A reason to doubt that the log shows every action."""
    possible: tuple[Feedback, ...] = ()
    """The amounts of feedback that the input leaves open. Its kos choose among them."""
    item_keys: Json | None = None
    """The part of another harness's log that names its item, to be checked once the item is known."""


@dataclass
class RecordReader:
    """Reads the sessions of one `import` or `grade` command, and collects the warnings that apply to several."""

    flags: Flags = Flags()
    _overruled: Counter[str] = field(default_factory=Counter)
    _reworded: Counter[str] = field(default_factory=Counter)
    _reseeded: int = 0
    _recognised: Counter[Feedback] = field(default_factory=Counter)
    """How many logs had each amount of feedback, where only their kos told it."""
    _untold: int = 0
    """How many logs count as base although neither they nor a flag tell their feedback."""
    _outdated: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._amount = self.flags.amount
        self._lang = None if self.flags.lang is None else known_language(self.flags.lang)
        if self.flags.task is not None:
            self.flags = replace(self.flags, task=registry.scenario(self.flags.task).task.id)

    def restore(self, value: Any, tell: Callable[[str], None]) -> tuple[FullRecord, Log]:
        """Returns the validated record and its replayed session, for an import."""
        read = self._read(value, tell)

        def replay(record: Json, tell: Callable[[str], None]) -> tuple[FullRecord, Log]:
            stored = validate(record, FullRecord)
            return stored, restore(stored, tell, self._outdated.append, read.gap, read.foreign)

        stored, log = self._with_feedback_seen(read, replay, tell)
        return stored, self._noted(log, value, read, tell)

    def grade(self, value: Any, tell: Callable[[str], None] = warn) -> Log:
        """Returns the graded session. It does not read the clock, so the same file always gives the same bytes."""
        read = self._read(value, tell)

        def replay(record: Json, tell: Callable[[str], None]) -> tuple[Record[Any], Log]:
            if read.foreign:
                stored = validate(record | {"origin": "graded"}, FullRecord)
                return stored, restore(stored, tell, gap=read.gap, foreign=True)
            played = validate(record, Gradable)
            return played, grading.grade(played, tell)

        return self._noted(self._with_feedback_seen(read, replay, tell)[1], value, read, tell)

    def _with_feedback_seen(
        self,
        read: _Converted,
        replay: Callable[[Json, Callable[[str], None]], tuple[R, Log]],
        tell: Callable[[str], None],
    ) -> tuple[R, Log]:
        """Replays a record and, if its kos show another amount of feedback, replays it again with that amount."""
        record, messages = masked_record(read.record), list[str]()
        if not read.possible:
            return replay(record, tell)
        played, log = replay(record, messages.append)
        scenario = played.scenario()
        fitting = [amount for amount in amounts_that_fit(log, scenario.edition) if amount in read.possible]
        if fitting and scenario.feedback not in fitting:
            self._recognised[fitting[0]] += 1
            return replay(record | item_fields(scenario.with_feedback(fitting[0])), tell)
        if read.foreign and self._amount is None and len(fitting) > 1:
            self._untold += 1
        for message in messages:
            tell(message)
        return played, log

    def take_warnings(self, other: "RecordReader") -> None:
        """Adds to this reader's warnings those of another, which has read some of the same command's sessions."""
        self._overruled += other._overruled
        self._reworded += other._reworded
        self._reseeded += other._reseeded
        self._recognised += other._recognised
        self._untold += other._untold
        self._outdated += other._outdated

    def sum_up(self) -> None:
        """Prints each collected warning once, with a count."""
        for flag, count in self._overruled.items():
            warn(f"{flag} was not used for {count:,} of these, where the file says otherwise.")
        if counts := [f"{n:,} as {feedback_name(amount)}" for amount in FEEDBACKS if (n := self._recognised[amount])]:
            warn(f"The amount of feedback was read from the kos: {', '.join(counts)}.")
            if self._untold:
                warn(
                    f"{self._untold:,} of these have no ko that tells it, and count as base. "
                    "If they had less feedback too, run this again with --feedback."
                )
        if self._reseeded:
            warn(f"{self._reseeded:,} of these name a seed whose words they never saw: it was taken for a sampler's.")
        if self._outdated:
            warn(
                f"{len(self._outdated):,} of these, from another version of their world, keep results that are not"
                " today's. The grade is today's, and `banco regrade` prints what differs."
            )
        if count := self._reworded["sessions"]:
            hint = (
                " If they were played with --seed, --level, --feedback or --surprise, run this again with those flags."
            )
            message = f"{count:,} of these had a non-standard prompt or results, so reports count them apart."
            warn(message + (hint if self._reworded["doubtful"] else ""))

    def _noted(self, log: Log, value: Any, read: _Converted, tell: Callable[[str], None]) -> Log:
        """Warns if a foreign log stops early, counts it if its prompt is non-standard, and returns it."""
        if read.item_keys:
            refuse_misnamed(read.item_keys, log.item)
        if self._lang not in (None, log.item.lang):
            self._overruled["--lang"] += 1
        if self._amount not in (None, log.item.feedback):
            self._overruled["--muto" if self.flags.mute else "--feedback"] += 1
        if is_incomplete(log):
            return log
        if read.foreign and log.end == "interrupted" and as_object(value).get("end") != "interrupted":
            if log.lost:
                tell("It stops before a final reply, but its goal was already lost, so it counts as a failure.")
            else:
                tell('It stops before a final reply, so it has no grade: add "end": "finished" if play was over.')
        self._reworded["sessions"] += bool(log.other_words)
        self._reworded["doubtful"] += takes_flags(value) and bool({"prompt", "results"} & {*log.other_words})
        return log

    def _read(self, value: Any, tell: Callable[[str], None]) -> _Converted:
        """Detects a value's format and converts it to a record. If `value` is an error from the file, raises it."""
        if isinstance(value, BancoError):
            raise value
        check_nesting(value)
        fields = as_object(value)
        if not isinstance(fields.get("turns"), list):
            if trajectory.is_own(fields):
                return _Converted(self._completed(trajectory.own_record(fields)))
            if conversation := envelopes.unwrap(value):
                return self._converted(messages.read(conversation), conversation, tell)
            if "steps" in fields and fields.keys() & {"schema_version", "agent"}:
                return self._converted(trajectory.read(fields), fields, tell)
        if not fields.keys() & {"turns", "env"}:
            raise BancoError(_UNKNOWN)
        record = self._completed(fields)
        if "format" in record:
            return _Converted(record)
        return self._with_flags(record)

    def _with_flags(self, record: Json) -> _Converted:
        """Gives a record that Banco did not write the environment, language and feedback that it leaves out."""
        flags, env, task = self.flags, record.get("env"), record.get("task")
        stated = parse_model(Presentation, record)
        if isinstance(task, str) and env is None and (flags.task or self._amount or self._lang):
            mute = (stated.feedback or self._amount) == "none"
            record, possible = record | {"env": registry.scenario(task, mute=mute).env}, FEEDBACKS
        else:
            possible = possible_feedback(recognition.is_mute_environment(env))
        if self._lang and not stated.lang:
            record = record | {"lang": self._lang}
        if stated.feedback:
            return _Converted(record)
        return _Converted(
            record | without_none(feedback=self._amount if self._amount in possible else None), possible=possible
        )

    def _completed(self, record: Json) -> Json:
        """Fills in a record from the flags. One with a `format` was written by Banco, so even its nulls are kept."""
        flags = self.flags
        given = without_none(
            task=flags.task, seed=flags.seed, level=flags.level, surprise=flags.surprise, player=flags.player
        )
        if "format" not in record:
            record = record | {name: value for name, value in given.items() if record.get(name) is None}
        self._overruled.update(f"--{name}" for name, value in given.items() if _differ(record.get(name), value))
        return record

    def _converted(self, transcript: Transcript, value: Json, tell: Callable[[str], None]) -> _Converted:
        """Converts another harness's transcript to a record."""
        named = parse_model(ItemKeys, place := naming_part(value))
        lang = recognition.language_of(transcript)
        if named.lang and lang not in (None, named.lang):
            raise BancoError(f'"lang" is "{named.lang}", but its tools or its request are in {lang}: correct "lang".')
        dialogue = Dialogue(transcript, named.lang or lang or self._lang or "it")
        scenario, possible = with_feedback(
            self._scenario(dialogue, named, bool(lang or named.lang)), named, self._amount
        )
        if name := names.unknown_prefix(transcript, dialogue.known, dialogue.lang):
            raise BancoError(f"Nothing tells whether its harness knew {name[:60]}: list its tools.")
        if any(recognition.is_another_request(event["text"], dialogue.asked) for event in dialogue.events):
            raise BancoError(_SEVERAL)
        session_keys = parse_model(_SessionKeys, value | place)
        own_limit = session_keys.max_turns or (scenario.world.max_calls if dialogue.over_mcp else None)
        limit = own_limit or scenario.world.max_turns
        record = dialogue.record(scenario.edition.schemas, limit, ended=session_keys.end in GRADED)
        gap = next(gaps.find(dialogue, scenario, value), None)
        if dialogue.unheard and not gap:
            start = dialogue.unheard[0]["text"][:60]
            tell(f"What follows its last reply was never answered, and is left out: {start!r}.")
        # The prefix keeps a model's name from passing for a person, a bot or a model that Banco itself ran.
        player = session_keys.player or self.flags.player or f"import:{(transcript.model or 'unknown')[:100]}"
        item = {"task": scenario.task.id, "seed": scenario.seed, "level": scenario.level}
        item |= without_none(**item_fields(scenario))
        ending = without_none(end=session_keys.end, max_turns=own_limit)
        record |= item | ending | {"surprise": scenario.surprise, "player": player, "format": FORMAT}
        if played := envelopes.inspect_session(value):
            record["id"] = played
        elif suffix := _try_suffix(value):
            record["id"] = f"{grading.digest(record) if record.get('id') in (None, '') else record['id']}-{suffix}"
        item_keys = {key: value for key, value in place.items() if key != "muto" or named.env}
        return _Converted(self._completed(record), True, gap, possible, item_keys)

    def _scenario(self, dialogue: Dialogue, named: ItemKeys, language_is_known: bool) -> Scenario:
        """Returns the scenario that the file names, else the one whose request it holds, else the one in the flags."""
        flags, request, tools = self.flags, dialogue.asked, dialogue.tool_names
        seeds = [seed for seed in dict.fromkeys([named.seed, flags.seed or 0]) if seed is not None]
        level, task = flags.level if named.level is None else named.level, named.task or flags.task
        scenario = recognition.find_scenario(dialogue, seeds, level, task)
        if not scenario and task and not named.task:
            scenario = recognition.find_scenario(dialogue, seeds, level)
        if not scenario:
            if task is None:
                raise recognition.unknown_task_error(request, tools)
            variants = (registry.scenario(task, seed=seed, level=level) for seed in seeds)
            scenario = recognition.closest(
                dialogue, [recognition.in_language_if_any(v, dialogue.lang) for v in variants]
            )
            if tools and not recognition.has_any(scenario.world, tools):  # or it would pass where doing nothing does
                raise recognition.other_benchmark_error(
                    tools, f"no task of {scenario.world.id}", "If it is Banco's, check its task."
                )
        self._reseeded += scenario.seed != seeds[0]
        if language_is_known:
            scenario = recognition.in_language_if_any(scenario, dialogue.lang)
        return scenario.with_surprise(named.surprise or flags.surprise)


def takes_flags(value: Any) -> bool:
    """Returns whether flags apply to this value. They do not apply to a record that Banco wrote."""
    fields = as_object(value)
    return not (trajectory.is_own(fields) or ("format" in fields and "turns" in fields))


def _try_suffix(value: Json) -> str:
    """Returns a suffix such as `epoch2`, for a harness that gives every try at a sample the same id."""
    numbers = (f"{key}{place[key]}" for place in places(value) for key in _TRIES if type(place.get(key)) is int)
    return next(numbers, "")[:40]


def _differ(stated: Any, flag: Any) -> bool:
    return str(stated).strip().lower() != str(flag).lower()
