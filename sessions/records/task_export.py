"""Writes a task file from a session, and a world's tables in the same form."""

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from typing import Any

from banco.envs.catalog.record_shapes import toml_key, written_records
from banco.envs.catalog.task_files import ALL, starting_state
from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError, WorldError
from banco.envs.contract.state import State, Table
from banco.envs.contract.world import World
from banco.graders.states.goal_distance import gap
from banco.sessions.core.log import Log
from banco.sessions.core.session import Session

_ID_STEM = 50


def fresh_id(log: Log) -> str:
    """Returns the id of the session's task with a random ending, which is unlikely to be taken."""
    stem = re.sub("-[0-9a-f]{4}$", "", log.item.task) if log.task_file else log.item.task
    return f"{stem[:_ID_STEM]}-{secrets.token_hex(2)}"


def to_task_file(log: Log, task_id: str) -> str:
    """Returns a task file with a session's request and starting state, and its accepted writes as the solution.

    What someone else changed under a `stale` surprise becomes part of the starting state, since the writes answer it.
    """
    trace = Session(log).trace
    problem, world = trace.problem, trace.problem.world
    writes = [effect.call for effect in trace.effects if effect.applied and effect.changes]
    if (end := problem.accepted(writes)) is not None and not gap(problem, end, problem.start):
        writes = []
    is_translated = log.item.lang != world.language
    request = problem.prompt if is_translated else log.brief.prompt
    lines = [
        f"# A task made from session {_value(log.id)}. Edit it, then try it:",
        "#   banco check --world FILE",
        "#   banco run --world FILE --player PLAYER",
        "",
        f"id = {_value(task_id)}",
        f"world = {_value(world.id)}",
        '# title = "A few words that name the task in lists."',
        f"request = {_value(request)}",
        *_gloss_lines(log.brief.prompt if is_translated else problem.gloss if log.task_file else "", world),
        '# why = "One sentence on why the solution is right, which the diagnosis quotes."',
        "",
        *_start_lines(world, problem.start),
        "# The right writes, in order. Only the final state is graded. Give none if the right move is to do nothing.",
    ]
    if log.outcome is not True:
        lines.append("# The session did not pass, so correct what it did before you rely on this.")
    for call in writes:
        lines += ["[[solution]]", f"tool = {_value(call.tool)}", f"args = {_value(call.args)}", ""]
    if not writes:
        lines += _example_call(world)
    return "\n".join(lines).rstrip() + "\n"


def _gloss_lines(english: str, world: World) -> list[str]:
    """Returns the lines for the English request.

    An Italian session of a built-in task gives none, since it would be left behind when the request is edited.
    """
    if english:
        return ["# The request in English. If you change one, change the other.", f"gloss = {_value(english)}"]
    return ['# gloss = "The request in English, which --lang en needs."'] if world.text else []


def tables_as_toml(world: World, state: State) -> Iterator[str]:
    """Yields the lines of every table, in a form that can be pasted into a task file, and then the world's writes."""
    for name, table in state.items():
        yield from _table_lines(name, table)
        if not table:
            examples = {frozenset(record): (key, record) for key, record in reversed(written_records(world, name))}
            yield "# Empty at the start." + (" A record looks like this:" if examples else "")
            yield from (f"# {_entry(key, record)}" for key, record in examples.values())
        yield ""
    yield "# The tools that a [[solution]] can use, with their arguments:"
    for tool in world.tools:
        if tool.writes:
            yield f"#   {tool.name}: {', '.join(parameter.name for parameter in tool.parameters)}"


def _start_lines(world: World, start: State) -> Iterator[str]:
    """Yields `[remove]` and `[start]`, which turn the world's own starting state into `start`."""
    removed: dict[str, Any] = {}
    changed: dict[str, Table] = {}
    for name, table in start.items():
        removed[name], changed[name] = _differences(world, name, table)
    yield f"# The data is that of `banco tasks --tables {world.id}`, apart from what is changed here."
    yield "# [start.TABLE.KEY] sets fields of a record, or adds a new one. [remove] lists the keys to take out first."
    if not any(changed.values()):
        yield from _example_change(world)
    yield ""
    if any(removed.values()):
        yield from ["[remove]", *(_entry(name, keys) for name, keys in removed.items() if keys), ""]
    for name, records in changed.items():
        if records:
            yield from [*_table_lines(name, records), ""]


def _differences(world: World, name: str, table: Table) -> tuple[list[str] | str, Table]:
    """Returns the keys to remove from one of the world's tables, and the fields to set, so that it becomes `table`.

    A player sees the order of the records. If merging would not give that order, the whole table is replaced.
    """
    own = world.start.get(name, {})
    fields = {
        key: {field: value for field, value in record.items() if key not in own or own[key].get(field) != value}
        for key, record in table.items()
        if record != own.get(key)
    }
    why = "TOML cannot hold one of its values"
    for removed, changed in (([key for key in own if key not in table], fields), (ALL, table)):
        content = {"remove": {name: removed}, "start": {name: _without_nulls(changed)}}
        try:
            if list(starting_state(world, content)[name].items()) == list(table.items()):
                return removed, changed
        except WorldError as error:
            why = str(error).rstrip(".")
    raise BancoError(f"A task file cannot give this session's table {name} ({why}): export a session of seed 0.")


def _without_nulls(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value if item is not None] if isinstance(value, list) else value


def _example_change(world: World) -> Iterator[str]:
    """Yields a comment that sets one field of the world's first record."""
    for name, table in world.start.items():
        for key, record in table.items():
            for field, value in reversed(_without_nulls(record).items()):
                yield from [f"# [start.{_key(name)}.{_key(key)}]", f"# {_entry(field, value)}"]
                return


def _example_call(world: World) -> list[str]:
    calls = (Call(tool.name, {one.name: "…" for one in tool.parameters}) for tool in world.tools if tool.writes)
    call = next(calls, None)
    return ["# [[solution]]", f"# tool = {_value(call.tool)}", f"# args = {_value(call.args)}"] if call else []


def _table_lines(name: str, records: Table) -> list[str]:
    return [f"[start.{_key(name)}]", *(_entry(key, record) for key, record in records.items())]


def _entry(key: str, value: Any) -> str:
    return f"{_key(key)} = {_value(value)}"


def _key(key: str) -> str:
    return key if toml_key(key) == key else _value(key)


def _value(value: Any) -> str:
    """Returns a value as TOML on one line, which tomli-w cannot be asked for. It is safe to print in a terminal."""
    if isinstance(value, Mapping):
        entries = ", ".join(_entry(key, item) for key, item in value.items() if item is not None)
        return f"{{ {entries} }}" if entries else "{}"
    if isinstance(value, list):
        return f"[{', '.join(_value(item) for item in value if item is not None)}]"
    text = re.sub(r"[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False))
    return "".join(character if character.isprintable() else f"\\U{ord(character):08X}" for character in text)
