"""Makes a task from the content of a task file. The content is data: nothing in it is run, or read as a template.

A task keeps that content as JSON text, its `definition`. A session stores it, and so does not need the file again.
"""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, time
from functools import lru_cache, partial
from typing import Any

from banco.envs.catalog.record_shapes import checked_record, mistake, require_known, require_type, within
from banco.envs.catalog.vetting import NAME
from banco.envs.contract.call import MAX_DEPTH, Call
from banco.envs.contract.edition import edition_of
from banco.envs.contract.errors import WorldError, nearest
from banco.envs.contract.ko import Ko
from banco.envs.contract.picture import Scene
from banco.envs.contract.problem import Problem
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Plan, Task
from banco.envs.contract.world import World

MAX_BYTES = 1024 * 1024
MAX_SOLUTION_CALLS = 200
ALL = "all"
"""Under `[remove]`, it stands for every record of a table."""
_TRIED_KEYS = 100
_KEYS = {
    "id": str,
    "world": str,
    "title": str,
    "request": str,
    "gloss": str,
    "why": str,
    "remove": dict,
    "start": dict,
    "solution": list,
}
_REQUIRED = {"id": "M10", "world": "magazzino-it", "request": "Evadi l'ordine ORD-101."}
Content = Mapping[str, Any]


def definition_of(content: Content) -> str:
    """Returns a task file's content as JSON text, after the checks that need no world."""
    _require_json("", content, MAX_DEPTH)
    require_known("", "key", content, _KEYS)
    if isinstance(content.get("solution"), dict):
        raise mistake("solution", "write [[solution]], with two pairs of brackets, above each call.")
    for key, value in content.items():
        require_type(key, value, _KEYS[key])
    for key, example in _REQUIRED.items():
        if not content.get(key, "").strip():
            raise mistake(
                key, f'it is missing or empty. Above the first [table], add a line such as {key} = "{example}"'
            )
    if not NAME.fullmatch(content["id"]):
        raise mistake("id", f"must be up to 64 plain letters, digits, - and _, not {content['id'][:70]!r}.")
    definition = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    if len(definition) > 2 * MAX_BYTES:
        raise WorldError("it is too large for a task.")
    return definition


@lru_cache(maxsize=256)
def task_from(world: World, definition: str) -> Task:
    """Returns the task that a definition describes, or raises a WorldError that names the place of a mistake."""
    content = json.loads(definition)
    start = starting_state(world, content)
    _try_start(world, content, start)
    plan = Plan(_solution(world, start, content.get("solution", [])), _as_clause(content.get("why", "")))
    task = Task(
        id=content["id"],
        slug="task-file",
        prompt=_as_template(content["request"]),
        gloss=_as_template(content.get("gloss", "")),
        rule=lambda state: plan,
        start=start,
        definition=definition,
        title=content.get("title", "").strip(),
    )
    if plan.solution and Problem(world, task, start, {}).is_goal(start):
        raise mistake("solution", "it changes nothing. If the right move is to do nothing, give no [[solution]].")
    return task


def starting_state(world: World, content: Content) -> State:
    """Returns the world's starting state without the records of `[remove]`, and then with those of `[start]`."""
    tables = {name: dict(table) for name, table in world.start.items()}
    removed, changed = content.get("remove", {}), content.get("start", {})
    require_known("remove", "table", removed, tables)
    require_known("start", "table", changed, tables)
    for name, keys in removed.items():
        place = within("remove", name)
        if keys != ALL and not (isinstance(keys, list) and all(isinstance(key, str) for key in keys)):
            raise mistake(place, f'must be a list of keys in quotes, or "{ALL}".')
        gone = set(tables[name] if keys == ALL else keys)
        require_known(place, "record", sorted(gone), tables[name])
        tables[name] = {key: record for key, record in tables[name].items() if key not in gone}
    for name, records in changed.items():
        require_type(within("start", name), records, dict)
        for key, fields in records.items():
            tables[name][key] = checked_record(world, name, key, fields, tables[name].get(key))
    return State(**tables)


def _require_json(place: str, value: Any, depth: int) -> None:
    """Refuses what TOML can say and a world cannot hold, such as a date with no quotes."""
    if depth < 0:
        raise mistake(place[:60], "nested too deeply.")
    if isinstance(value, dict):
        for key, item in value.items():
            _require_json(place, key, depth)
            _require_json(within(place, key), item, depth - 1)
    elif isinstance(value, list):
        for number, item in enumerate(value, 1):
            _require_json(f"{place}[{number}]", item, depth - 1)
    elif isinstance(value, date | time):
        text = f"{value:%H:%M}" if isinstance(value, time) else f"{value:%Y-%m-%d}"
        raise mistake(place, f'dates and times are text here: write "{text}", with the quotes.')
    elif isinstance(value, int | float) and not (abs(value) < 2**63 and math.isfinite(value)):
        raise mistake(place, "must be a finite number of at most 18 digits.")
    elif isinstance(value, str) and value.encode(errors="ignore").decode() != value:
        raise mistake(place, "holds half of a character.")


def _solution(world: World, state: State, steps: Sequence[Any]) -> list[Call]:
    """Returns the calls of `[[solution]]`, after making each to see that the world accepts it."""
    if len(steps) > MAX_SOLUTION_CALLS:
        raise mistake("solution", f"it has over {MAX_SOLUTION_CALLS} calls.")
    calls = []
    for number, step in enumerate(steps, 1):
        place = f"solution[{number}]"
        call = _call(world, place, step)
        try:
            outcome = world.apply(state, call)
        except Exception as error:
            raise mistake(place, f"{call.tool} {_failure(error)}") from None
        if outcome.ko:
            raise mistake(place, f"{call.tool} meets a ko: {outcome.ko.in_words(world.language)}")
        state = outcome.state
        calls.append(call)
    return calls


def _call(world: World, place: str, step: Any) -> Call:
    require_type(place, step, dict)
    for key in step:
        if key not in ("tool", "args"):
            fix = "move it above the first [table]" if key in _KEYS else "a call has a tool, and args = { … }"
            raise mistake(within(place, key), f"no such key here: {fix}.")
    name, args = step.get("tool"), step.get("args", {})
    writes = [tool.name for tool in world.tools if tool.writes]
    if not isinstance(name, str):
        raise mistake(f"{place}.tool", f"must be a tool's name in quotes. {nearest('', writes)}")
    if name not in world.tools_by_name:
        if world.text and (own := edition_of(world, "en").to_world(Call(name)).tool) != name:
            raise mistake(f"{place}.tool", f"a solution is in the world's own words: write {own}, not {name}.")
        raise mistake(f"{place}.tool", f"{world.id} has no tool {name[:60]!r}. {nearest(name, writes)}")
    if name not in writes:
        raise mistake(f"{place}.tool", f"{name} only reads, so it changes nothing: list only the writes.")
    place, parameters = f"{place}.args", {one.name: one for one in world.tools_by_name[name].parameters}
    require_type(place, args, dict)
    require_known(place, f"argument of {name}", args, parameters)
    if missing := [one.name for one in parameters.values() if one.required and one.name not in args]:
        raise mistake(place, f"{name} also needs {', '.join(missing)}.")
    try:
        world.tools_by_name[name].read(args)
    except Ko as ko:
        why = ko.refusal.in_words(world.language)
        raise mistake(within(place, ko.refusal.facts.get("name", "")), f"{name} meets a ko: {why}") from None
    return Call(name, args)


def _try_start(world: World, content: Content, start: State) -> None:
    """Refuses data on which the world's own code fails, such as an order for an article that does not exist.

    Otherwise the failure would come in the middle of a run.
    """
    if not (content.get("start") or content.get("remove")):
        return
    for what, use in _uses(world, content, start):
        if (error := _error_of(use, start)) and not _error_of(use, world.start):
            undone = (place for place, state in _with_one_change_undone(world, start) if not _error_of(use, state))
            raise mistake(next(undone, "start"), f"{what} {_failure(error)}")


def _uses(world: World, content: Content, start: State) -> Iterator[tuple[str, Callable[[State], object]]]:
    """Yields what can be tried with no player: the prompt, the picture, and the tools that need at most one key."""
    if callable(world.system):
        yield "the system prompt", world.system
    if picture := world.picture:
        yield "the world's picture", lambda state: picture(Scene(state, state, {}))
    given = [key for records in content.get("start", {}).values() for key in records]
    keys = list(dict.fromkeys([*given, *(key for table in start.values() for key in table)]))[:_TRIED_KEYS]
    for tool in world.tools:
        required = [parameter.name for parameter in tool.parameters if parameter.required]
        if len(required) <= 1:
            for args in [{required[0]: key} for key in keys] if required else [{}]:
                yield tool.name, partial(_run, tool.run, args)


def _run(run: Callable[[State, Any], object], args: Record, state: State) -> object:
    return run(state, args)


def _error_of(use: Callable[[State], object], state: State) -> Exception | None:
    try:
        use(state)
    except Ko:
        return None
    except Exception as error:
        return error
    return None


def _with_one_change_undone(world: World, start: State) -> Iterator[tuple[str, State]]:
    """Yields the place of each changed or removed record, with the state in which it is as the world has it."""
    for name, table in world.start.items():
        for key in [key for key in {**start[name], **table} if start[name].get(key) != table.get(key)][:_TRIED_KEYS]:
            place = within(within("start" if key in start[name] else "remove", name), key)
            yield place, start.put(name, key, table[key]) if key in table else start.remove(name, key)


def _failure(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"fails on this data, since it finds no {str(error)[:60]}: add that record, or correct the name."
    return f"fails on this data ({type(error).__name__}: {str(error)[:100]})."


def _as_template(text: str) -> str:
    """Returns the template that gives exactly this text."""
    return text.strip().replace("{", "{{").replace("}", "}}")


def _as_clause(sentence: str) -> str:
    """Returns a sentence without its full stop, since a verdict quotes it after a semicolon."""
    return " ".join(sentence.split()).removesuffix(".")
