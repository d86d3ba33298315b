"""Defines a player's tool call, and parses and checks its arguments."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, time
from typing import Any, TypeGuard

MAX_DEPTH = 32


@dataclass(frozen=True)
class Call:
    """One use of a tool. `args` is a JSON object, or whatever the player sent in its place."""

    tool: str
    args: Any = field(default_factory=dict)
    id: str = field(default="", compare=False)
    """The provider's id for the call, when a model made it."""


def call(tool: str, /, **args: Any) -> Call:
    """Shorthand for `Call(tool, {...})`. A date or a time is written as a player would send it."""
    return Call(tool, {name: _as_sent(value) for name, value in args.items()})


def _as_sent(value: Any) -> Any:
    return f"{value:%H:%M}" if isinstance(value, time) else value.isoformat() if isinstance(value, date) else value


def parse_arguments(text: str) -> Any:
    """Parses `text` as a JSON object. Any other text is returned unchanged, for the world to refuse."""
    try:
        value = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, dict) and is_plain(value) else text


def spelled(value: Any) -> str:
    """Returns any value that a player sent as JSON text that can be encoded in UTF-8."""
    try:
        text = json.dumps(value, ensure_ascii=False, sort_keys=True)
    except (TypeError, ValueError, RecursionError):
        return "…"
    return text.encode(errors="backslashreplace").decode()


def is_plain(value: Any, depth: int = MAX_DEPTH) -> bool:
    """Whether `value` is strict JSON (no NaN or infinity) nested at most `depth` deep."""
    if isinstance(value, str):
        return True
    if isinstance(value, dict):
        return depth > 0 and all(isinstance(k, str) and is_plain(v, depth - 1) for k, v in value.items())
    if isinstance(value, list):
        return depth > 0 and all(is_plain(item, depth - 1) for item in value)
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int):
        return value.bit_length() < 14_000  # past 4,300 digits Python refuses to print one
    return value is None


def are_calls(calls: object) -> TypeGuard[Sequence[Call]]:
    return isinstance(calls, list | tuple) and all(isinstance(item, Call) for item in calls)
