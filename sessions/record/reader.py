"""Reads JSON Lines as far as grading needs: what was played, and none of what came of it."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from banco.envs.errors import BancoError
from banco.sessions.log import End
from banco.sessions.players.blame import FaultKind
from banco.sessions.record import FORMAT

MAX_LINE_BYTES = 16 * 2**20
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


T = TypeVar("T", bound=PlayedTurn[Any])


class Played(Shape, Generic[T]):
    env: str
    task: str
    turns: list[T] = Field(fail_fast=True)
    seed: int | None = Field(None, ge=0, lt=2**63)
    end: End | None = "finished"
    error: Failure | None = None
    id: str | int | None = None
    player: str | None = None
    max_turns: int | None = Field(None, ge=1)
    """The limit that it was played under, which for MCP is not the world's."""


Gradable = Played[PlayedTurn[PlayedCall]]
P = TypeVar("P", bound=Played[Any])


def lines(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number. Of a line over the limit, only enough is kept to refuse it."""
    pieces = iter(lambda: stream.readline(MAX_LINE_BYTES + 1), b"")
    for number, data in enumerate(pieces, 1):
        if data.removeprefix(b"\xef\xbb\xbf").strip() or len(data) > MAX_LINE_BYTES:
            yield number, data
        while not data.endswith(b"\n") and len(data) > MAX_LINE_BYTES:
            data = next(pieces, b"")


def parse(data: bytes, shape: type[P]) -> P:
    return validate(_json(data), shape)


def validate(value: Any, shape: type[P]) -> P:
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
    for index, turn in enumerate(value["turns"]):
        # Read as a final reply, a turn in another tool's format would silently pass the tasks solved by doing nothing.
        if turn and "calls" not in turn and ("text" not in turn or any("call" in key.lower() for key in turn)):
            raise BancoError(
                f'turns[{index}] has no "calls": list its calls under that name, or give it only a "text".'
            )
    return played


def _json(data: bytes) -> Any:
    if len(data) > MAX_LINE_BYTES:
        raise BancoError(f"Longer than {MAX_LINE_BYTES >> 20} MiB: write one record on each line.")
    too_deep = BancoError(f"Nested more than {MAX_NESTING} levels deep: give such arguments as text.")
    try:
        value = json.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BancoError("Not UTF-8 text: save the file as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise BancoError(f"Not JSON ({error.msg}: column {error.pos + 1}): write one record on each line.") from None
    except ValueError:
        raise BancoError("A number has over 4,300 digits: give such arguments as text.") from None
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nodes = [node for node in level if isinstance(node, (dict, list))]
        if not nodes:
            return value
        level = [item for node in nodes for item in (node.values() if isinstance(node, dict) else node)]
    raise too_deep
