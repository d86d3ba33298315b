"""Works out what a player knows in a world that has no `learn` function, by looking for its records in each result."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.results import Result
from banco.envs.contract.state import Record, State
from banco.envs.contract.world import World


def learn_by_matching(world: World, known: State, call: Call, result: Result, state: State) -> State:
    """Returns what the player knows after an accepted call that led to `state`.

    A field is known once an object in a result names its record, and holds the field under the same name.
    """
    if world.tools_by_name[call.tool].writes:
        known = _after_write(world, known, call)
    objects = list(_objects(result, {}))
    for table, rows in state.items():
        # The words of a key are the values of one or more fields. Its last word finds the few records to compare.
        by_last_word = defaultdict(list)
        for key in rows:
            by_last_word[key.rpartition(" ")[2]].append(key)
        told: dict[str, dict[str, Any]] = defaultdict(dict)
        for shown in objects:
            words = {word for value in shown.values() if isinstance(value, str | int) for word in str(value).split()}
            for key in (key for word in sorted(words) for key in by_last_word.get(word, ())):
                if words.issuperset(key.split()) and (fields := _fields_shown(shown, key, rows[key])):
                    told[key] |= fields
        known = known.merge(table, told) if told else known
    return known


def _fields_shown(shown: Record, key: str, record: Record) -> Record:
    """Returns the fields of a record that an object shows. One that only mentions its key shows none."""
    fields = {name: value for name, value in record.items() if name in shown}
    if any(shown[name] != value for name, value in fields.items()):
        return {}
    naming = {name for name, value in record.items() if f" {value} " in f" {key} "}
    if naming - fields.keys() - {"id"} or (fields.keys() <= naming and record.keys() - naming):
        return {}
    return {name: value for name, value in record.items() if name in fields or name in naming}


def _after_write(world: World, known: State, call: Call) -> State:
    """Makes a write on the known records alone, to find what the player can tell that it did to them."""
    try:
        after = world.apply(known, call).state
    except Exception:  # the tool needs something that the player has not read
        return known
    for table, rows in after.items():
        for key in rows.keys() - known[table].keys():  # its key may be wrong, so a new record comes from the result
            after = after.remove(table, key)
    return after


def _objects(value: Any, around: Record) -> Iterator[Record]:
    """Yields each object in a result, together with the plain values of the objects that it is inside."""
    if isinstance(value, Mapping):
        yield {**around, **value}
        inner = {**around, **{name: item for name, item in value.items() if not isinstance(item, list | dict)}}
        for item in value.values():
            yield from _objects(item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from _objects(item, around)
