"""Checks the records that a task file gives against those that its world already has.

A world declares no schema, so the fields of a table, and their types, are read from examples of its records.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time
from functools import cache
from itertools import permutations
from typing import Any

from banco.envs.catalog.variants import make
from banco.envs.contract.errors import WorldError, nearest
from banco.envs.contract.names import fold
from banco.envs.contract.state import Record
from banco.envs.contract.world import World

_TYPE_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list […]",
    dict: "a table {…}",
}
_TEXT_FORMATS = {
    'a date such as "2026-07-06"': (re.compile(r"\d{4}-\d\d-\d\d", re.ASCII), date.fromisoformat),
    'a time such as "09:30"': (re.compile(r"\d\d:\d\d", re.ASCII), time.fromisoformat),
}
_MAX_KEY_FIELDS = 3
Examples = Sequence[tuple[str, Record]]
"""Records of one table, each with its key."""


def mistake(place: str, what: str) -> WorldError:
    """Returns the error for a mistake at a place in a task file, such as `start.articoli.MAC-06`."""
    return WorldError(f"{place}: {what}")


def within(place: str, key: str) -> str:
    """Returns the place of a key, spelled as in TOML."""
    return f"{place}.{toml_key(key[:60])}".removeprefix(".")


def toml_key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else json.dumps(key, ensure_ascii=False)


def require_type(place: str, value: Any, *types: type) -> None:
    if _type_of(value) not in types:
        wanted = " or ".join(_TYPE_NAMES[one] for one in types)
        raise mistake(place, f"must be {wanted}, not {_TYPE_NAMES.get(_type_of(value), 'null')}.")


def require_known(place: str, what: str, names: Iterable[str], known: Iterable[str]) -> None:
    known = dict.fromkeys(known)
    for name in names:
        if name not in known:
            raise mistake(within(place, name), f"no such {what}. {nearest(name, known)}")


@cache
def written_records(world: World, table: str) -> Examples:
    """Returns a table's records at the start and after each task's solution. It imports all of the world's tasks."""
    states = [world.start, *(make(world, task, 0, world.first_level).goal for task in world.tasks)]
    return list(dict.fromkeys(entry for state in states for entry in state[table].items()))


def checked_record(world: World, table: str, key: str, fields: Any, old: Record | None) -> Record:
    """Returns `old` with `fields` merged into it or, if there is no `old`, the new record that they make."""
    place = within(within("start", table), key)
    require_type(place, fields, dict)
    _require_own_words(world, place, fields)
    if examples := list(world.start[table].items()):
        try:
            return _record(place, key, fields, old, examples)
        except WorldError:
            pass  # a tool may write fields or values that no starting record has
    examples = list(written_records(world, table))
    return _record(place, key, fields, old, examples) if examples else fields


def _require_own_words(world: World, place: str, fields: Record) -> None:
    """Refuses a value in English, such as "Milan", and an unknown value in a field whose values are a fixed list."""
    for group in world.text.value_groups if world.text else ():
        words = group["words"]
        for name in group["fields"]:
            if not isinstance(value := fields.get(name), str) or value in words:
                continue
            if own := next((word for word, english in words.items() if fold(english) == fold(value)), None):
                raise mistake(within(place, name), f"data is in the world's own words: write {own!r}, not {value!r}.")
            if group.get("closed"):
                allowed = " or ".join(f"{word!r} ({english})" for word, english in words.items())
                raise mistake(within(place, name), f"must be {allowed}, not {value[:60]!r}.")


def _record(place: str, key: str, fields: Record, old: Record | None, examples: Examples) -> Record:
    key_fields = _key_fields(examples)
    implied = {key_fields[0]: key} if len(key_fields) == 1 and isinstance(examples[0][1][key_fields[0]], str) else {}
    given = {**(old or implied), **fields}
    hint = "" if old else f" It is a new record, since the table has no such key. {nearest(key, dict(examples), 2)}"
    record = _table(place, given, [example for _, example in examples], hint)
    if key_fields and (expected := " ".join(str(record[name]) for name in key_fields)) != key:
        named = " and ".join(key_fields)
        raise mistake(place, f"a record's key is its {named}, which here is {expected[:60]!r}: make them agree.")
    return record


def _key_fields(examples: Examples) -> Sequence[str]:
    """Returns the fields whose values make up each example's key, as in `keyed`. There may be none."""
    first_key, first = examples[0]
    candidates = [name for name, value in first.items() if str(value) in first_key]
    for count in range(1, _MAX_KEY_FIELDS + 1):
        for names in permutations(candidates, count):
            if all(" ".join(str(record.get(name)) for name in names) == key for key, record in examples):
                return names
    return ()


def _table(place: str, given: Record, examples: Sequence[Record], hint: str = "") -> Record:
    """Returns a record with its fields in the world's order. TOML has no null, so such a field may be left out."""
    shapes = list(dict.fromkeys(map(tuple, examples)))
    require_known(place, "field", given, (name for shape in shapes for name in shape))
    shape = min(shapes, key=lambda names: len(given.keys() ^ set(names)))
    values = {name: [one[name] for one in examples if name in one] for name in (*shape, *given)}
    if missing := [name for name in shape if name not in given and None not in values[name]]:
        raise mistake(place, f"it lacks {', '.join(missing)}.{hint}")
    return {name: _value(within(place, name), given.get(name), values[name]) for name in values}


def _value(place: str, value: Any, examples: Sequence[Any]) -> Any:
    """Returns a value if it is of the same kind as the examples."""
    types = dict.fromkeys(_type_of(example) for example in examples if example is not None)
    if not types or (value is None and None in examples):
        return value
    if type(value) is int and float in types and int not in types:
        return float(value)
    require_type(place, value, *types)
    alike = [example for example in examples if _type_of(example) is _type_of(value)]
    if isinstance(value, Mapping):
        return _table(place, value, alike) if all(alike) else value
    if isinstance(value, list):
        items = [item for example in alike for item in example]
        return [_value(f"{place}[{number}]", item, items) for number, item in enumerate(value, 1)]
    for name in _TEXT_FORMATS if isinstance(value, str) else ():
        if not _has_format(value, name) and all(_has_format(example, name) for example in alike):
            raise mistake(place, f"must be {name}, not {value[:60]!r}.")
    return value


def _has_format(text: str, name: str) -> bool:
    pattern, parse = _TEXT_FORMATS[name]
    try:
        parse(text)
    except ValueError:
        return False
    return bool(pattern.fullmatch(text))


def _type_of(value: Any) -> type:
    return dict if isinstance(value, Mapping) else list if isinstance(value, list) else type(value)
