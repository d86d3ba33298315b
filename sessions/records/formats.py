"""Converts any supported input to a Banco record, using the command's flags for whatever the input leaves out.

To support another log format, write a reader in `foreign` that returns a `Transcript`, and detect the format in
`Intake._read`.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import Field, field_validator

from banco.envs.catalog import registry
from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import BancoError, warn
from banco.envs.contract.surprises import Surprise
from banco.sessions.core.json_values import Json, as_object, without_none
from banco.sessions.core.log import GRADED, End, Log
from banco.sessions.core.masking import masked_record
from banco.sessions.records import grading
from banco.sessions.records.completeness import is_incomplete
from banco.sessions.records.foreign import envelopes, gaps, messages, names, recognition, trajectory
from banco.sessions.records.foreign.dialogue import Dialogue
from banco.sessions.records.foreign.transcript import Transcript
from banco.sessions.records.misnamed_keys import refuse_misnamed
from banco.sessions.records.record import FORMAT
from banco.sessions.records.restoring import FullRecord, restore
from banco.sessions.records.validation import Gradable, InputModel, check_nesting, parse_model, validate

_UNKNOWN = (
    "Cannot be graded: this is no record of Banco's (a JSON object with env, task and turns), "
    "ATIF trajectory (steps) or conversation of OpenAI's or Anthropic's (messages, or input)."
)
_SEVERAL = (
    "A second request follows the first, so this holds more than one session: "
    'put each on a line of its own, as {"messages": […]}.'
)
_TRIES = ("epoch", "trial", "repetition")


@dataclass(frozen=True)
class Flags:
    """The command-line flags that supply what a file leaves out."""

    task: str | None = None
    mute: bool = False
    seed: int | None = None
    level: int | None = None
    surprise: Surprise | None = None
    player: str | None = None


class _ItemKeys(InputModel):
    """The keys of a foreign file that identify an item.

    They count only beside a task or env id: elsewhere, `seed` is the model's.
    """

    task: str | None = None
    env: str | None = None
    muto: bool | None = None
    seed: int | None = Field(None, ge=0, lt=2**63)
    level: int | None = None
    surprise: Surprise | None = None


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


@dataclass
class RecordReader:
    """Reads the sessions of one `import` or `grade` command, and collects the warnings that apply to several."""

    flags: Flags = Flags()
    _overruled: Counter[str] = field(default_factory=Counter)
    _reworded: Counter[str] = field(default_factory=Counter)
    _reseeded: int = 0
    _outdated: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.flags.task is not None:
            self.flags = replace(self.flags, task=registry.scenario(self.flags.task).task.id)

    def restore(self, value: Any, tell: Callable[[str], None]) -> tuple[FullRecord, Log]:
        """Returns the validated record and its replayed session, for an import."""
        read = self._read(value, tell)
        stored = validate(masked_record(read.record), FullRecord)
        log = restore(stored, tell, self._outdated.append, read.gap, read.foreign)
        return stored, self._noted(log, value, read, tell)

    def grade(self, value: Any, tell: Callable[[str], None] = warn) -> Log:
        """Returns the graded session. It does not read the clock, so the same file always gives the same bytes."""
        read = self._read(value, tell)
        record = masked_record(read.record)
        if read.foreign:
            log = restore(validate(record | {"origin": "graded"}, FullRecord), tell, gap=read.gap, foreign=True)
        else:
            log = grading.grade(validate(record, Gradable), tell)
        return self._noted(log, value, read, tell)

    def sum_up(self) -> None:
        """Prints each collected warning once, with a count."""
        for flag, count in self._overruled.items():
            warn(f"{flag} was not used for {count:,} of these, where the file says otherwise.")
        if self._reseeded:
            warn(f"{self._reseeded:,} of these name a seed whose words they never saw: it was taken for a sampler's.")
        if self._outdated:
            warn(
                f"{len(self._outdated):,} of these, from another version of their world, keep results that are not"
                " today's. The grade is today's, and `banco regrade` prints what differs."
            )
        if count := self._reworded["sessions"]:
            hint = " If they were played with --seed, --level, --muto or --surprise, run this again with those flags."
            message = f"{count:,} of these had a non-standard prompt or results, which are kept and reported apart."
            warn(message + (hint if self._reworded["doubtful"] else ""))

    def _noted(self, log: Log, value: Any, read: _Converted, tell: Callable[[str], None]) -> Log:
        """Warns if a foreign log stops early, counts it if its prompt is non-standard, and returns it."""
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
        return _Converted(self._completed(fields))

    def _completed(self, record: Json) -> Json:
        """Fills in a record from the flags. One with a `format` was written by Banco, so even its nulls are kept."""
        flags = self.flags
        given = without_none(
            task=flags.task, seed=flags.seed, level=flags.level, surprise=flags.surprise, player=flags.player
        )
        if "format" not in record:
            record = record | {name: value for name, value in given.items() if record.get(name) is None}
        self._overruled.update(f"--{name}" for name, value in given.items() if _differ(record.get(name), value))
        env, task = record.get("env"), record.get("task")
        if isinstance(task, str) and env is None and (flags.task or flags.mute):
            return record | {"env": registry.scenario(task, mute=flags.mute).env}
        if flags.mute and isinstance(env, str) and env.strip().lower() in (one.id.lower() for one in registry.worlds()):
            self._overruled["--muto"] += 1
        return record

    def _converted(self, transcript: Transcript, value: Json, tell: Callable[[str], None]) -> _Converted:
        """Converts another harness's transcript to a record."""
        place, dialogue = _item_keys(value), Dialogue(transcript)
        scenario = self._scenario(dialogue, place)
        if name := names.unknown_prefix(transcript, names.known_tools()):
            raise BancoError(f"Nothing tells whether its harness knew {name[:60]}: list its tools.")
        if any(recognition.is_another_request(event["text"], dialogue.asked) for event in dialogue.events):
            raise BancoError(_SEVERAL)
        session_keys = parse_model(_SessionKeys, value | place)
        own_limit = session_keys.max_turns or (scenario.world.max_calls if dialogue.over_mcp else None)
        limit = own_limit or scenario.world.max_turns
        record = dialogue.record(list(scenario.world.schemas), limit, ended=session_keys.end in GRADED)
        gap = next(gaps.find(dialogue, scenario, value), None)
        if dialogue.unheard and not gap:
            start = dialogue.unheard[0]["text"][:60]
            tell(f"What follows its last reply was never answered, and is left out: {start!r}.")
        # The prefix keeps a model's name from passing for a person, a bot or a model that Banco itself ran.
        player = session_keys.player or self.flags.player or f"import:{(transcript.model or 'unknown')[:100]}"
        item = {"env": scenario.env, "task": scenario.task.id, "seed": scenario.seed, "level": scenario.level}
        ending = without_none(end=session_keys.end, max_turns=own_limit)
        record |= item | ending | {"surprise": scenario.surprise, "player": player, "format": FORMAT}
        if suffix := _try_suffix(value):
            record["id"] = f"{grading.digest(record) if record.get('id') in (None, '') else record['id']}-{suffix}"
        return _Converted(self._completed(record), foreign=True, gap=gap)

    def _scenario(self, dialogue: Dialogue, place: Json) -> Scenario:
        """Returns the scenario that the file names, else the one whose request it holds, else the one in the flags."""
        named, flags, request, tools = parse_model(_ItemKeys, place), self.flags, dialogue.asked, dialogue.tool_names
        seeds = [seed for seed in dict.fromkeys([named.seed, flags.seed or 0]) if seed is not None]
        level, task = flags.level if named.level is None else named.level, named.task or flags.task
        scenario = recognition.find_scenario(dialogue, seeds, level, task)
        if not scenario and task and not named.task:
            scenario = recognition.find_scenario(dialogue, seeds, level)
        if not scenario:
            if task is None:
                raise recognition.unknown_task_error(request, tools)
            scenario = recognition.closest(
                dialogue, [registry.scenario(task, seed=seed, level=level) for seed in seeds]
            )
            if tools and not recognition.has_any(scenario.world, tools):  # or it would pass where doing nothing does
                raise recognition.other_benchmark_error(
                    tools, f"no task of {scenario.world.id}", "If it is Banco's, check its task."
                )
        self._reseeded += scenario.seed != seeds[0]
        mute = flags.mute if named.muto is None else named.muto
        mute = registry.locate(named.env, scenario.task.id).mute if named.env else mute
        scenario = scenario.with_feedback("none" if mute else "full")
        refuse_misnamed({key: value for key, value in place.items() if key != "muto" or named.env}, scenario)
        return scenario.with_surprise(named.surprise or flags.surprise)


def takes_flags(value: Any) -> bool:
    """Returns whether flags apply to this value. They do not apply to a record that Banco wrote."""
    fields = as_object(value)
    return not (trajectory.is_own(fields) or ("format" in fields and "turns" in fields))


def _item_keys(value: Json) -> Json:
    """Returns the part of a file that names a Banco task or env, if any. A `task` with any other value is ignored."""
    for place in _places(value):
        task = next(filter(recognition.is_task, (place.get("task"), place.get("task_id"))), None)
        if task or recognition.is_environment(place.get("env")) or "muto" in place:
            return place | {"task": task}
    return {}


def _try_suffix(value: Json) -> str:
    """Returns a suffix such as `epoch2`, for a harness that gives every try at a sample the same id."""
    numbers = (f"{key}{place[key]}" for place in _places(value) for key in _TRIES if type(place.get(key)) is int)
    return next(numbers, "")[:40]


def _places(value: Json) -> tuple[Json, ...]:
    return value, as_object(value.get("metadata")), as_object(value.get("extra"))


def _differ(stated: Any, flag: Any) -> bool:
    return str(stated).strip().lower() != str(flag).lower()
