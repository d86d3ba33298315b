"""Computes the digest that a session stores to identify the version of the problem that it played.

A digest is `WORDS-GOAL`. The first part is `Problem.digest`: the prompts, the tools' schemas and the starting state.
The second covers the goal, and what the tools answer. Format 2 stored the first part alone, and format 1 neither.
"""

import hashlib
import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from banco.envs.catalog.fairness import first_strikes
from banco.envs.contract.call import Call
from banco.envs.contract.edition import Edition
from banco.envs.contract.problem import Problem
from banco.envs.contract.state import State
from banco.envs.contract.surprises import Surprise


@lru_cache(maxsize=256)
def digest_of(problem: Problem, surprise: Surprise | None, with_results: bool) -> str:
    """Returns the digest of a problem. `with_results` makes it depend on what the world's tools answer."""
    world = problem.world
    parts: list[object] = [sorted(world.people), sorted(world.ungraded), _goal_changes(problem)]
    if surprise == "stale":
        changed = (hit.problem for _, hit in first_strikes(problem, surprise) if hit)
        parts.append(sorted([_changes(new, problem.start, new.start), _goal_changes(new)] for new in changed))
    if with_results:
        parts.append(sorted({json.dumps(result) for result in _results(problem)}))
    return f"{problem.digest}-{hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]}"


@lru_cache(maxsize=256)
def translated_digest(digest: str, problem: Problem, edition: Edition) -> str:
    """Returns a problem's digest in a translated edition. Its first part also covers the translated words."""
    words, dash, goal = digest.partition("-")
    parts = [words, edition.system(problem), edition.prompt(problem), edition.schemas]
    return f"{hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]}{dash}{goal}"


def words_of(digest: str) -> str:
    """Returns the part of a stored digest that does not depend on the goal."""
    return digest.partition("-")[0]


def covers_goal(digest: str | None) -> bool:
    """Returns whether a stored digest includes the part that depends on the goal."""
    return digest is not None and "-" in digest


def _goal_changes(problem: Problem) -> list[str]:
    return _changes(problem, problem.start, problem.goal)


def _changes(problem: Problem, before: State, after: State) -> list[str]:
    """Lists the removed and added records by their graded content, so that ids and order make no difference."""
    return sorted(
        json.dumps([sign, table, problem.content(record)], sort_keys=True)
        for sign, state, other in (("-", before, after), ("+", after, before))
        for table in state
        if state[table] is not other[table]
        for key, record in state[table].items()
        if record != other[table].get(key)
    )


def _results(problem: Problem) -> Iterator[dict[str, Any] | None]:
    """Yields the results of the plan's calls, then of two common mistakes: a repeated call and an unknown name."""
    plan, world = problem.plan, problem.world
    reads = [read for turn in plan.reads for read in turn]
    yield from (world.apply(problem.start, read).result for read in reads)
    yield from (world.apply(state, write).result for state, write in zip(problem.route, plan.solution, strict=False))
    for call in {call.tool: call for call in (*reads, *plan.solution)}.values():
        yield _result_or_none(problem, problem.goal, call)
        for name in (name for name, value in call.args.items() if isinstance(value, str)):
            yield _result_or_none(problem, problem.start, Call(call.tool, {**call.args, name: "?"}))


def _result_or_none(problem: Problem, state: State, call: Call) -> dict[str, Any] | None:
    """Returns the result of a call, or None if the tool raises an exception."""
    try:
        return problem.world.apply(state, call).result
    except Exception:  # a bug in a tool is reported when a player triggers it, and must not block other sessions
        return None
