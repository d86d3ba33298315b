"""The kinds of argument that a tool can take: each has a schema, a lenient reader and an Italian ko."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from typing import Annotated, Any

from banco.envs.contract.names import fold, match

MAX_COUNT = 1_000_000
MAX_ITEMS = 1_000
_NUMBER = re.compile(r"[+-]?\d{1,400}(\.\d{1,400})?", re.ASCII)
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_TIME = re.compile(r"(\d{1,2}):(\d\d)", re.ASCII)


@dataclass(frozen=True, eq=False)
class ArgumentType:
    schema: Mapping[str, Any]
    expected: str
    """Ends the sentence "… deve essere"."""
    read: Callable[[Any], Any]
    """Raises ValueError for a value that is not of this kind."""
    hint: str = ""

    @property
    def element(self) -> Mapping[str, Any]:
        """The schema of one value: its own or, in a list, that of each item."""
        schema: Mapping[str, Any] = self.schema.get("items", self.schema)
        return schema


def _text(value: Any) -> str:
    if not isinstance(value, str) or not fold(value):
        raise ValueError
    # JSON can spell half of a surrogate pair, but no result that held one could be sent as UTF-8.
    return _SURROGATE.sub("\ufffd", " ".join(value.split()))


def _number(value: Any) -> float:
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise ValueError
    return float(value) + 0.0  # -0.0 becomes 0.0


def _whole(value: Any, low: int) -> int:
    number = _number(value)
    if not number.is_integer() or not low <= number <= MAX_COUNT:
        raise ValueError
    return int(number)


def _amount(value: Any) -> float:
    if (number := _number(value)) < 0:
        raise ValueError
    return number


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError
    return value


def _date(value: Any) -> date:
    if not _DATE.fullmatch(text := _text(value)):
        raise ValueError
    return date.fromisoformat(text)


def _time(value: Any) -> time:
    if not (found := _TIME.fullmatch(_text(value))):
        raise ValueError
    return time(int(found[1]), int(found[2]))


def one_of(values: Sequence[Any]) -> ArgumentType | None:
    """`Literal[…]`, of texts or of whole numbers. None for any other."""
    kinds = set(map(type, values))
    if kinds not in ({str}, {int}):
        return None

    def read(value: Any) -> Any:
        found = match(_text(value), values) if kinds == {str} else _number(value)
        return values[values.index(found)]

    schema = {"type": "string" if kinds == {str} else "integer", "enum": list(values)}
    spelled = list(map(str, values))
    return ArgumentType(schema, f"uno tra {', '.join(spelled)}", read, " / ".join(spelled))


def list_of(kind: ArgumentType) -> ArgumentType:
    def read(value: Any) -> list[Any]:
        if not isinstance(value, list | tuple) or len(value) > MAX_ITEMS:
            raise ValueError
        return list(map(kind.read, value))

    expected = f"una lista di al massimo {MAX_ITEMS} elementi, ciascuno {kind.expected}"
    return ArgumentType({"type": "array", "items": dict(kind.schema)}, expected, read, kind.hint)


_COUNT = ArgumentType({"type": "integer"}, f"un numero intero da 1 a {MAX_COUNT}", lambda value: _whole(value, 1))
_AMOUNT = ArgumentType({"type": "number"}, "un numero da 0 in su", _amount)

Count = Annotated[int, _COUNT]
"""A whole number from 1 to 1,000,000."""
Amount = Annotated[float, _AMOUNT]
"""A finite number from 0."""

KINDS: Mapping[type, ArgumentType] = {
    str: ArgumentType({"type": "string"}, "un testo non vuoto", _text),
    int: ArgumentType(
        {"type": "integer"},
        f"un numero intero da -{MAX_COUNT} a {MAX_COUNT}",
        lambda value: _whole(value, -MAX_COUNT),
    ),
    float: ArgumentType({"type": "number"}, "un numero", _number),
    bool: ArgumentType({"type": "boolean"}, "true oppure false", _flag, "true / false"),
    date: ArgumentType({"type": "string"}, "una data esistente nel formato AAAA-MM-GG", _date, "AAAA-MM-GG"),
    time: ArgumentType({"type": "string"}, "un orario nel formato HH:MM", _time, "HH:MM"),
}
