"""Reads a record as far as grading needs: what was played, and none of what came of it."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from banco.envs.catalog.registry import locate
from banco.envs.contract.errors import BancoError
from banco.envs.contract.surprises import Surprise
from banco.sessions.playing.blame import FaultKind
from banco.sessions.playing.log import End, storable
from banco.sessions.playing.setup import Setup
from banco.sessions.records import FORMAT, source
from banco.sessions.records.keys import refuse_stand_ins

MAX_LINE_BYTES = source.MAX_BYTES
MAX_ATTEMPTS = 2_000
MAX_NESTING = 100
MAX_CALLS_IN_A_TURN = 1_000


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True)


class PlayedCall(Shape):
    tool: str
    args: Any = Field(default_factory=dict)
    """Left out, it means no arguments. Anything but an object is the player's mistake, and gets a ko."""


C = TypeVar("C", bound=PlayedCall)


class PlayedTurn(Shape, Generic[C]):
    text: str | None = None
    calls: list[C] | None = Field(None, max_length=MAX_CALLS_IN_A_TURN, fail_fast=True)


class Failure(Shape):
    kind: FaultKind = "provider"
    message: str = ""


class _SetupName(Shape):
    name: str
    digest: str


class _SetupContent(Shape):
    system: str | None = None
    nudge: str | None = None
    tools: dict[str, str] = Field(default_factory=dict)


class _Nudge(Shape):
    turn: int
    text: str


T = TypeVar("T", bound=PlayedTurn[Any])


class Played(Shape, Generic[T]):
    env: str
    task: str
    turns: list[T] = Field(max_length=MAX_ATTEMPTS, fail_fast=True)
    seed: int | None = Field(None, ge=0, lt=2**63)
    level: int | None = Field(None, ge=0, le=1000)
    surprise: Surprise | None = None
    end: End | None = "finished"
    error: Failure | None = None
    id: str | int | None = None
    player: str | None = None
    max_turns: int | None = Field(None, ge=1)
    """The limit that it was played under, which for MCP is not the world's."""
    setup: _SetupName | None = None
    setup_content: _SetupContent | None = None
    nudge: _Nudge | None = None
    """Taken from `events`: without it, the reply that drew it would end the session."""

    @model_validator(mode="before")
    @classmethod
    def _with_nudge(cls, record: dict[str, Any]) -> dict[str, Any]:
        """Before format 2 there were no set-ups, and a key with one of these names was its author's own."""
        if record.get("format") == 1:  # nor were there levels
            record = {**record, "level": None, "surprise": None}
        if record.get("format") != 2:
            return {**record, "setup": None, "setup_content": None, "nudge": None}
        events = events if isinstance(events := record.get("events"), list) else []
        nudges = (event for event in events if isinstance(event, dict) and event.get("kind") == "nudge")
        return {**record, "nudge": next(nudges, None)}

    def whole_setup(self) -> Setup | None:
        if self.setup is None:
            return None
        content = self.setup_content
        setup = None if content is None else Setup.of(storable(self.setup.name), dict(content)).checked()
        if setup is None or setup.digest != self.setup.digest:
            raise BancoError("setup_content is missing, or is not what the digest in setup names: export it again.")
        return setup


Gradable = Played[PlayedTurn[PlayedCall]]
P = TypeVar("P", bound=Played[Any])


def parse(data: bytes, shape: type[P]) -> P:
    return validate(source.loads(data), shape)


def validate(value: Any, shape: type[P]) -> P:
    """`value` is what `source` found, and so may be an error."""
    if isinstance(value, BancoError):
        raise value
    _check_nesting(value)
    if not isinstance(value, dict):
        raise BancoError("A record is a JSON object with env, task and turns: write one on each line.")
    if isinstance(version := value.get("format"), int) and version > FORMAT:
        raise BancoError(f"This record comes from a newer Banco (this one reads format {FORMAT}): upgrade.")
    try:
        played = shape.model_validate(value)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        why = "Input should be a JSON object" if first["type"] == "model_type" else first["msg"]
        raise BancoError(f"{place.removeprefix('.')}: {why}.") from None
    refuse_stand_ins(value, locate(played.env, played.task))
    return played


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nodes = [node for node in level if isinstance(node, (dict, list))]
        if not nodes:
            return
        level = [item for node in nodes for item in (node.values() if isinstance(node, dict) else node)]
    raise BancoError(source.TOO_DEEP)
