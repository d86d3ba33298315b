"""Proves that exactly one final state meets a task's request, by enumeration and without using the task's rule."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from copy import copy
from itertools import islice
from numbers import Number
from typing import Any

from banco.envs.contract.call import Call, are_calls
from banco.envs.contract.errors import prints_aside
from banco.envs.contract.problem import Problem
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Proof
from banco.envs.contract.world import Outcome

MAX_CANDIDATES = 100_000


def objections(problem: Problem, affordable: int | None = None) -> Iterator[str]:
    """Yields each failure of the task's proof. It is skipped if it has more than `affordable` candidates."""
    if (proof := problem.task.proof) is None:
        return
    with prints_aside():
        final_states = _final_states(problem, proof, affordable or MAX_CANDIDATES)
        if final_states is None:
            if not affordable:
                yield f"the proof has over {MAX_CANDIDATES:,} candidates: leave out those that cannot meet the request"
            return
        slack = {key: _measure(problem, "meets", proof.meets, state) for key, state in final_states.items()}
        meeting = [key for key, left in slack.items() if (left if isinstance(left, bool) else left >= 0)]
        costs = {
            name: sorted((_measure(problem, name, cost, final_states[key]), index) for index, key in enumerate(meeting))
            for name, cost in proof.least.items()
        }
    if any(not isinstance(left, bool) and -proof.margin < left < 0 for left in slack.values()):
        yield f"a candidate misses the request by less than {proof.margin:g}"
    answer = _content(problem, problem.goal)
    if not meeting:
        if problem.plan.solution:
            yield "no candidate meets the request, yet the rule has an answer"
    elif not costs and meeting != [answer]:
        yield (
            f"{len(meeting)} final states meet the request"
            if answer in meeting
            else "the rule's answer does not meet it"
        )
    for name, ranked in costs.items() if meeting else ():
        if meeting[ranked[0][1]] != answer:
            yield f"another final state than the rule's is the best by {name}"
        elif len(ranked) > 1 and ranked[1][0] - ranked[0][0] < max(proof.margin, 1e-9):
            yield f"the two best by {name} are only {ranked[1][0] - ranked[0][0]:g} apart"


def _final_states(problem: Problem, proof: Proof, limit: int) -> dict[Hashable, State] | None:
    """Returns the final state of each candidate that the world accepts, or None if there are over `limit`."""
    what = "the proof's candidates"
    candidates = problem.ask(what, proof.candidates, problem.start)
    # Each candidate is copied, because a generator may yield the same list repeatedly while changing it.
    listed = list(map(copy, islice(candidates, limit + 1))) if isinstance(candidates, Iterable) else [None]
    if len(listed) > limit:
        return None
    checked = [calls for calls in listed if are_calls(calls)]
    if len(checked) < len(listed):
        raise problem.slip(what, proof.candidates, "must each be a list of call(…)")
    return {_content(problem, state): state for state in _accepted_ends(problem, checked)}


def _accepted_ends(problem: Problem, candidates: Iterable[Sequence[Call]]) -> Iterator[State]:
    """Yields the final state of each candidate in which no call is refused.

    Candidates tend to begin like the one before, so the calls that the two share are not applied again.
    """
    applied: list[tuple[Call, Outcome]] = []
    for calls in candidates:
        state = problem.start
        for index, call in enumerate(calls):
            if index == len(applied) or applied[index][0] != call:
                applied[index:] = [(call, problem.world.apply(state, call))]
            outcome = applied[index][1]
            if outcome.code:
                break
            state = outcome.state
        else:
            yield state


def _measure(problem: Problem, name: str, function: Callable[..., Any], end: State) -> bool | float:
    """Calls one of the proof's functions on a final state, and checks that it returns a boolean or a number."""
    what = f"the proof's {name}"
    value: bool | float = problem.ask(what, function, problem.start, end)
    if not isinstance(value, Number):
        raise problem.slip(what, function, f"must return True, False or a number, not {value!r:.40}")
    return value


def _content(problem: Problem, state: State) -> Hashable:
    """Returns a key that is equal for states that the grade treats as the same."""
    return tuple(frozenset(Counter(map(problem.content, table.values())).items()) for table in state.values())
