"""Validates a new world when it is registered, so that a mistake is reported at once and not during a run."""

import re
from collections import Counter
from collections.abc import Mapping
from inspect import signature
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.errors import WorldError, defined_at, nearest
from banco.envs.contract.lazy_tasks import LazyTasks
from banco.envs.contract.problem import Problem
from banco.envs.contract.results import LANGUAGES
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Proof, Task, Trap
from banco.envs.contract.templates import fill
from banco.envs.contract.tools import Tool
from banco.envs.contract.world import World

MAX_TURNS = 200
MAX_LEVEL = 100
NAME = re.compile(r"\w[\w-]{0,63}", re.ASCII)  # what every provider accepts for a tool


def vet(world: World) -> None:
    """Raises WorldError if the world is malformed. The fairness of its tasks is left to `banco check`."""
    _require_name("A world's id", world.id)
    if not isinstance(world.start, State):
        raise WorldError(f"The start of {world.id} must be a State, such as State(libri=keyed(rows, 'id')).")
    if not (isinstance(world.max_turns, int) and 1 <= world.max_turns <= MAX_TURNS):
        raise WorldError(f"The max_turns of {world.id} must be a whole number from 1 to {MAX_TURNS}.")
    if type(world.first_level) is not int or world.first_level not in (0, 1):
        raise WorldError(f"The first_level of {world.id} must be 0 or 1.")
    if world.language not in LANGUAGES:
        raise WorldError(f'The language of {world.id} must be "it" or "en".')
    _require_list(f"The tools of {world.id}", world.tools, Tool, "functions under @reads(…) or @writes(…)")
    _require_list(f"The tasks of {world.id}", world.tasks, Task, "Task(…)")
    _require_list(f"The people of {world.id}", world.people, str, "field names")
    _require_list(f"The ungraded of {world.id}", world.ungraded, str, "field names")
    _check_glossary(world)
    if not (world.picture is None or callable(world.picture)):
        raise WorldError(f"The picture of {world.id} must be a function that takes a scene and returns its charts.")
    _require_list(f"The given of {world.id}", world.given, str, "table names")
    for table in world.given:
        if table not in world.start:
            raise WorldError(f"{world.id} has no table {table} to count as given. {nearest(table, world.start)}")
    if not (world.tools and world.tasks):
        raise WorldError(f"{world.id} needs at least one tool and one task.")
    for name, count in Counter(tool.name for tool in world.tools).items():
        _require_name(f"{defined_at(world.tools_by_name[name].function)}: a tool's name", name)
        if count > 1:
            raise WorldError(f"{defined_at(world.tools_by_name[name].function)}: two tools are named {name}.")
    for task in world.tasks:
        _require_name("A task's id", task.id)
        _check_levels(task)
        _check_task(Problem(world, task.at(world.first_level), world.start, task.params, 0, world.first_level))
    _check_ungraded(world)


def _check_ungraded(world: World) -> None:
    """Checks that every ungraded field exists. A typo would leave the field graded, and fail correct players."""
    if not world.ungraded:
        return
    goals = [Problem(world, task.at(world.first_level), world.start, task.params).goal for task in world.tasks]
    known = {name for state in (world.start, *goals) for table in state for row in state.rows(table) for name in row}
    known |= {parameter.name for tool in world.tools for parameter in tool.parameters}
    for name in world.ungraded:
        if name not in known:
            advice = nearest(name, sorted(known))
            raise WorldError(f"{world.id} has no field or argument {name} to leave ungraded. {advice}")


def _check_levels(task: Task) -> None:
    """Checks a task's shortcuts, proofs and levels. It runs none of them, because every command waits for this."""
    if not (isinstance(task.shortcuts, Mapping) and all(map(callable, task.shortcuts.values()))):
        raise WorldError(f'The shortcuts of {task.id} must be a dict of functions, such as {{"first": take_first}}.')
    _check_proof(task)
    if (levels := task.levels) is None:
        return
    if not (isinstance(levels, Levels) and callable(levels.generate) and callable(task.harder.rule)):
        raise WorldError(
            f"The levels of {task.id} must be Levels(generate, top=…), whose generate and rule are functions."
        )
    if not (type(levels.top) is int and 1 <= levels.top <= MAX_LEVEL):
        raise WorldError(f"The top level of {task.id} must be a whole number from 1 to {MAX_LEVEL}.")
    if not (isinstance(task.harder.prompt, str) and isinstance(task.harder.gloss, str)):
        raise WorldError(f"The prompt and the gloss of the levels of {task.id} must be text.")
    try:
        signature(levels.generate).bind(1, None)
    except TypeError:
        raise WorldError(f"{defined_at(levels.generate)}: the generate of {task.id} must take (level, dice).") from None
    _check_proof(task.harder)


def _check_proof(task: Task) -> None:
    match task.proof:
        case None:
            return
        case Proof(candidates, meets, Mapping() as least, int() | float() as margin):
            if margin >= 0 and all(map(callable, (candidates, meets, *least.values()))):
                return
    shape = "Proof(candidates, meets): two functions, then a dict of functions as least and a margin from 0, if any"
    raise WorldError(f"The proof of {task.id} must be {shape}.")


def _check_glossary(world: World) -> None:
    entries = world.glossary() if callable(world.glossary) else world.glossary
    if not (isinstance(entries, Mapping) and all(isinstance(text, str) for text in (*entries, *entries.values()))):
        raise WorldError(f'The glossary of {world.id} must be a dict of texts, such as {{"libri": "books"}}.')


def _check_task(problem: Problem) -> None:
    """Checks a task's prompts and plan, and runs the plan's calls on the starting state."""
    world, task = problem.world, problem.task
    if not isinstance(task.title, str):
        raise WorldError(f"The title of {task.id} must be text.")
    if not all(isinstance(text, str) for text in (problem.system, problem.system_gloss, task.prompt, task.gloss)):
        raise WorldError(f"The system prompt of {world.id}, the prompt of {task.id} and their glosses must be text.")
    rule = f"{defined_at(task.rule)}: the rule of {task.id}"
    try:
        _ = problem.prompt, problem.gloss
    except WorldError as error:
        raise WorldError(f"Task {task.id}: {error}") from None
    plan = problem.plan
    _require_list(f"{rule}: its traps", plan.traps, Trap, "Trap(…)")
    _require_list(f"{rule}: its reads", plan.reads, list | tuple, "turns, each a list of calls")
    for calls in (plan.solution, *plan.reads, *(trap.route for trap in plan.traps)):
        _require_list(f"{rule}: its solution, each turn of reads and each trap's route", calls, Call, "call(…)")
        state = problem.start
        for call in calls:
            if not isinstance(call.tool, str):
                raise WorldError(f'{rule} must give a tool by its name, in quotes: call("name", …).')
            if (tool := world.tools_by_name.get(call.tool)) is None:
                raise WorldError(
                    f"{rule} calls {call.tool}, which is no tool. {nearest(call.tool, world.tools_by_name)}"
                )
            outcome = world.apply(state, call)
            state = outcome.state
            if not outcome.code:
                fill(tool.did, outcome.result)
    records = [(table, key) for table in problem.start for key in problem.start[table]]
    for place in (*plan.evidence, *(place for trap in plan.traps for place in trap.evidence)):
        if place not in records:
            raise WorldError(f"{rule}: evidence is a list of (table, key); no such record as {place!r}.")
    _ = problem.route
    for name in task.shortcuts:
        problem.writes_of(name)


def _require_name(what: str, name: Any) -> None:
    if not (isinstance(name, str) and NAME.fullmatch(name)):
        raise WorldError(f"{what} is up to 64 plain letters, digits, - and _, not {name!r}.")


def _require_list(what: str, items: Any, kind: Any, of: str) -> None:
    if not isinstance(items, list | tuple | LazyTasks) or not all(isinstance(item, kind) for item in items):
        raise WorldError(f"{what} must be a list of {of}.")
