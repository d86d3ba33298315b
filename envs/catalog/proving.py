"""Proves by enumeration, apart from the rule that solves a task, that one final state meets its request."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import islice

from banco.envs.contract.errors import prints_aside
from banco.envs.contract.problem import Problem
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Proof

MAX_CANDIDATES = 100_000


def objections(problem: Problem) -> Iterator[str]:
    """Nothing for a task that states no proof."""
    if (proof := problem.task.proof) is None:
        return
    with prints_aside():
        ends = _ends(problem, proof)
        if ends is None:
            yield f"the proof has over {MAX_CANDIDATES:,} candidates: leave out those that cannot meet the request"
            return
        slack = {key: proof.meets(problem.start, state, **problem.params) for key, state in ends.items()}
        met = [key for key, left in slack.items() if (left if isinstance(left, bool) else left >= 0)]
        costs = {
            name: sorted((cost(problem.start, ends[key], **problem.params), index) for index, key in enumerate(met))
            for name, cost in proof.least.items()
        }
    if any(not isinstance(left, bool) and -proof.margin < left < 0 for left in slack.values()):
        yield f"a candidate misses the request by less than {proof.margin:g}"
    answer = _content(problem, problem.goal)
    if not met:
        if problem.plan.solution:
            yield "no candidate meets the request, yet the rule has an answer"
    elif not costs and met != [answer]:
        yield f"{len(met)} final states meet the request" if answer in met else "the rule's answer does not meet it"
    for name, ranked in costs.items() if met else ():
        if met[ranked[0][1]] != answer:
            yield f"another final state than the rule's is the best by {name}"
        elif len(ranked) > 1 and ranked[1][0] - ranked[0][0] < max(proof.margin, 1e-9):
            yield f"the two best by {name} are only {ranked[1][0] - ranked[0][0]:g} apart"


def _ends(problem: Problem, proof: Proof) -> dict[Hashable, State] | None:
    """Where each candidate that the world accepts leads."""
    ends = {}
    for count, calls in enumerate(islice(proof.candidates(problem.start, **problem.params), MAX_CANDIDATES + 1)):
        if count == MAX_CANDIDATES:
            return None
        state = problem.start
        for call in calls:
            if (outcome := problem.world.apply(state, call)).code:
                break
            state = outcome.state
        else:
            ends[_content(problem, state)] = state
    return ends


def _content(problem: Problem, state: State) -> Hashable:
    return tuple(frozenset(Counter(map(problem.content, table.values())).items()) for table in state.values())
