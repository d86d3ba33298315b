"""Validates the parts of a record that grading needs: what was played and what the player saw, but no verdict."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar
from unicodedata import normalize

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from banco.envs.catalog.parsing import known_feedback, known_language
from banco.envs.catalog.registry import Scenario, locate
from banco.envs.catalog.task_files import definition_of
from banco.envs.contract.call import is_plain
from banco.envs.contract.edition import edition_of, languages_of
from banco.envs.contract.errors import BancoError, UsageError
from banco.envs.contract.results import FEEDBACKS, LANGUAGES, Feedback, Language
from banco.envs.contract.surprises import Surprise
from banco.sessions.core.fault_rules import FaultKind
from banco.sessions.core.log import End
from banco.sessions.core.setup import Setup
from banco.sessions.core.stored_text import storable
from banco.sessions.core.turns import MAX_USAGE
from banco.sessions.records import json_files
from banco.sessions.records.misnamed_keys import refuse_misnamed_anywhere
from banco.sessions.records.record import FORMAT

MAX_ATTEMPTS = 2_000
MAX_NESTING = 100
MAX_CALLS_IN_A_TURN = 1_000
_CONTAINERS = (dict, list)
N = TypeVar("N")


def _plain(value: dict[str, Any]) -> dict[str, Any]:
    if not is_plain(value, MAX_NESTING):
        raise ValueError("NaN and infinity are not JSON")
    return value


def in_utc(text: str) -> str:
    """Writes a time as `log.now` does, so that times sort as text. One with no zone is taken as UTC."""
    moment = datetime.fromisoformat(text)
    if not 1971 <= moment.year <= 9000:
        raise ValueError("the year is out of range")
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="milliseconds")


def _as_language(value: Any) -> Language | None:
    """Reads the value of `lang`, which may have a region, as in `it-IT`."""
    return _stated(value, LANGUAGES, lambda name: known_language(re.split("[-_]", name)[0]))


def _as_feedback(value: Any) -> Feedback | None:
    return _stated(value, FEEDBACKS, known_feedback)


def _stated(value: Any, names: Collection[str], known: Callable[[str], N]) -> N | None:
    """Reads a value that is meant as one of `names`. Any other, such as a comment or a score, is the author's own."""
    words = re.findall(r"[^\W\d][\w-]*", normalize("NFKC", value[:200]).lower()) if isinstance(value, str) else []
    if len(words) != 1 and not (len(words) == 2 and any(word in names for word in words)):
        return None
    try:
        return known(" ".join(words))
    except UsageError as error:
        raise ValueError(f"{error} If the key is your own, rename it") from None


StatedLanguage = Annotated[Language | None, BeforeValidator(_as_language)]
StatedFeedback = Annotated[Feedback | None, BeforeValidator(_as_feedback)]
Text = Annotated[str, AfterValidator(storable)]
Timestamp = Annotated[str, AfterValidator(in_utc)]
Object = Annotated[dict[str, Any], AfterValidator(_plain)]
Count = Annotated[int, Field(ge=0, le=MAX_USAGE)]
Amount = Annotated[float, Field(ge=0, le=MAX_USAGE, allow_inf_nan=False)]


class InputModel(BaseModel):
    """The base class of the models that validate input."""

    model_config = ConfigDict(frozen=True)


class PlayedCall(InputModel):
    tool: str
    args: Any = Field(default_factory=dict)
    """Defaults to no arguments. Anything but an object is the player's mistake, and gets a ko."""
    result: Any = None
    seen: Any = None
    """The text that the player was given, if it was not `result`. Either can remove a grade, but never earn one."""
    is_error: Any = None
    """True if another harness marked the result as an error."""


C = TypeVar("C", bound=PlayedCall)


class PlayedTurn(InputModel, Generic[C]):
    text: str | None = None
    calls: list[C] | None = Field(None, max_length=MAX_CALLS_IN_A_TURN, fail_fast=True)


class Failure(InputModel):
    kind: FaultKind = "provider"
    message: str = ""


class _SetupName(InputModel):
    name: str
    digest: str


class _SetupContent(InputModel):
    system: str | None = None
    nudge: str | None = None
    tools: dict[str, str] = Field(default_factory=dict)


class RecordedBrief(InputModel):
    """A record's `brief`."""

    system: Text
    prompt: Text
    tools: list[Object]


class _Nudge(InputModel):
    turn: int
    text: str


T = TypeVar("T", bound=PlayedTurn[Any])


class Record(InputModel, Generic[T]):
    """A record, without the fields that only an import reads."""

    env: str
    task: str
    turns: list[T] = Field(max_length=MAX_ATTEMPTS, fail_fast=True)
    seed: int | None = Field(None, ge=0, lt=2**63)
    level: int | None = Field(None, ge=0, le=1000)
    surprise: Surprise | None = None
    lang: StatedLanguage = Field(None, exclude=True)
    feedback: StatedFeedback = Field(None, exclude=True)
    end: End | None = "finished"
    error: Failure | None = None
    id: str | int | None = None
    player: str | None = None
    max_turns: int | None = Field(None, ge=1)
    """The limit that it was played under, which for MCP is not the world's."""
    setup: _SetupName | None = None
    setup_content: _SetupContent | None = None
    format: Any = None
    fingerprint: Any = Field(None, exclude=True)
    problem: Any = Field(None, exclude=True)
    task_file: Object | None = None
    brief: RecordedBrief | None = None
    nudge: _Nudge | None = None
    """Taken from `events`. Without it, the reply that was nudged would end the session."""

    @model_validator(mode="before")
    @classmethod
    def _with_nudge(cls, record: dict[str, Any]) -> dict[str, Any]:
        """Copies the nudge out of `events`. Drops the keys that the record's format did not have."""
        if record.get("format") in (1, 2):
            record = record | {"lang": None, "feedback": None}
        if record.get("format") == 1:
            return record | dict.fromkeys(("level", "surprise", "setup", "setup_content", "nudge"))
        events = events if isinstance(events := record.get("events"), list) else []
        nudges = (event for event in events if isinstance(event, dict) and event.get("kind") == "nudge")
        return {**record, "nudge": next(nudges, None)}

    def scenario(self) -> Scenario:
        """Returns the scenario that the record names, before its level and its surprise are applied."""
        located = self._located()
        return with_stated_feedback(located.in_language(self.lang), self.feedback, f'"env": "{located.env}"')

    def _located(self) -> Scenario:
        if self.task_file is None:
            return locate(self.env, self.task, self.seed or 0)
        try:
            definition = definition_of(self.task_file)
        except BancoError as error:
            raise BancoError(f"task_file: {error}") from None
        if self.task_file["id"] != self.task:
            raise BancoError(f"task_file is that of {self.task_file['id']}, not of {self.task[:64]}: export it again.")
        return locate(self.env, self.task, self.seed or 0, task_file=definition)

    def whole_setup(self) -> Setup | None:
        """Returns the record's set-up, after checking its content against its digest."""
        if self.setup is None:
            return None
        content = self.setup_content
        setup = None if content is None else Setup.of(storable(self.setup.name), dict(content)).checked()
        if setup is None or setup.digest != self.setup.digest:
            raise BancoError("setup_content is missing, or is not what the digest in setup names: export it again.")
        return setup


Gradable = Record[PlayedTurn[PlayedCall]]
S = TypeVar("S", bound=InputModel)
P = TypeVar("P", bound=Record[Any])


def validate(record: dict[str, Any], shape: type[P]) -> P:
    """Validates a record, and refuses a newer format or a misnamed key."""
    if isinstance(version := record.get("format"), int) and version > FORMAT:
        raise BancoError(f"This record comes from a newer Banco (this one reads format {FORMAT}): upgrade.")
    played = parse_model(shape, record)
    scenario = played.scenario()
    refuse_misnamed_anywhere(record, scenario)
    if "format" not in record and played.lang is None:
        _refuse_unstated_language(played, scenario)
    return played


def _refuse_unstated_language(played: Record[Any], scenario: Scenario) -> None:
    """Refuses a record whose calls are all in another language. Each would be graded as a call of an unknown tool."""
    called = {call.tool for turn in played.turns for call in turn.calls or ()}
    if called and called.isdisjoint(scenario.edition.tools_by_name):
        for lang in languages_of(scenario.world):
            if names := called & edition_of(scenario.world, lang).tools_by_name.keys():
                raise BancoError(
                    f'{min(names)} is a tool of {scenario.world.id} in {lang}, but the record has no "lang": '
                    f'add "lang": "{lang}", or give --lang {lang}.'
                )


def with_stated_feedback(scenario: Scenario, feedback: Feedback | None, chosen_by: str) -> Scenario:
    """Gives a scenario the feedback that a file states. `chosen_by` quotes the key that chose its twin."""
    if scenario.mute and feedback not in (None, "none"):
        raise BancoError(
            f'{chosen_by} is the mute twin, whose feedback is none, but "feedback" is "{feedback}": '
            f'remove "feedback", or play it in "env": "{scenario.world.id}".'
        )
    return scenario.with_feedback(feedback)


def parse_model(shape: type[S], value: dict[str, Any], within: str = "") -> S:
    """Validates a value against a model, and raises a one-line BancoError. `within` is the value's path."""
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = within + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        reason = "Input should be a JSON object" if first["type"] == "model_type" else first["msg"]
        raise BancoError(f"{place.removeprefix('.')}: {reason.removeprefix('Value error, ')}.") from None


def check_nesting(value: Any) -> None:
    """Raises BancoError if a JSON value is nested too deeply."""
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nodes = [node for node in level if isinstance(node, _CONTAINERS)]
        if not nodes:
            return
        level = []
        for node in nodes:
            level += node.values() if isinstance(node, dict) else node
    raise BancoError(json_files.TOO_DEEP)
