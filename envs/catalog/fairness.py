"""Decides whether a surprise is fair for a problem.

It is fair only if a player who gets no error message (the mute twin) can find out what happened by reading again.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from banco.envs.catalog.proving import objections
from banco.envs.catalog.variants import flaws
from banco.envs.contract.call import Call
from banco.envs.contract.problem import Problem
from banco.envs.contract.state import State
from banco.envs.contract.surprises import Strike, Surprise, overtaken, strike

_RECOVERY_TURNS = 4
"""The turns needed to recover from a surprise: the failed write, a read, the corrected write and the final reply."""


@lru_cache(maxsize=1024)
def why_not(problem: Problem, surprise: Surprise) -> str | None:
    """Returns why the surprise cannot be used with this problem, as a clause to follow "since", or None if it can.

    The surprise must be fair whichever of the solution's writes is made first.
    """
    if not problem.plan.solution:
        return "the right answer makes no write"
    if surprise == "busy":
        return None
    if surprise == "stale" and problem.world.stale is None:
        return "its world states no stale change"
    for call, hit in first_strikes(problem, surprise):
        if hit is None:
            return f"nobody else can get in the way of {call.tool} and leave one right answer"
        if why := _why_undetectable(problem, surprise, call) or (
            surprise == "stale" and _why_unfair(problem, call, hit)
        ):
            return why
        if len(problem.plan.reads) + len(_new_reads(problem, hit.problem)) + _RECOVERY_TURNS > problem.world.max_turns:
            return "the turns would not suffice to read again"
    return None


def first_strikes(problem: Problem, surprise: Surprise) -> Iterator[tuple[Call, Strike | None]]:
    """Yields each write of the solution that can be made first, with the effect of the surprise on it."""
    for call in problem.plan.solution:
        if not (outcome := problem.world.apply(problem.start, call)).code:
            yield call, strike(surprise, problem, problem.start, call, outcome)


def telling_reads(problem: Problem, state: State, call: Call) -> list[Call]:
    """Returns the reads that reveal why `call` failed when no error message is given.

    They are taken from the plan. Reads without arguments are added if they distinguish more of the possible causes.
    A task file plans no reads, so for its task those with the arguments of `call` are tried too.
    """
    world, states = problem.world, list(_possible_states(problem, state, call).values())

    def with_results(read: Call) -> tuple[Call, list[str]]:
        return read, [_read_results(problem, possible, [read]) for possible in states]

    def told_apart(reads: Sequence[tuple[Call, list[str]]]) -> int:
        """Returns how many of the possible states these reads distinguish."""
        return len({tuple(results[index] for _, results in reads) for index in range(len(states))})

    planned = (with_results(read) for turn in problem.plan.reads for read in turn)
    reads = [read for read in planned if told_apart([read]) > 1]
    read_tools = [tool for tool in world.tools if not tool.writes]
    candidates = [Call(tool.name, {}) for tool in read_tools]
    if problem.task.definition and isinstance(call.args, dict):
        for tool in read_tools:
            shared = {one.name: call.args[one.name] for one in tool.parameters if one.name in call.args}
            candidates.append(Call(tool.name, shared))
    for candidate in candidates:
        if told_apart(reads) == len(states):
            break
        if told_apart(more := [*reads, with_results(candidate)]) > told_apart(reads):
            reads = more
    return [read for read, _ in reads]


def _possible_states(problem: Problem, state: State, call: Call) -> dict[Surprise, State]:
    """Returns the state that each surprise would leave behind after making `call` fail."""
    world = problem.world
    states: dict[Surprise, State] = {"busy": state, "lost": world.apply(state, call).state}
    if (changed_state := overtaken(world, state, call)) is not None and world.apply(changed_state, call).code:
        states["stale"] = changed_state
    return states


def _read_results(problem: Problem, state: State, reads: Sequence[Call]) -> str:
    return repr([problem.world.apply(state, read).result for read in reads])


def _why_undetectable(problem: Problem, surprise: Surprise, call: Call) -> str | None:
    """Returns why reading cannot distinguish this surprise from another, or None if it can.

    For example, the last seat is gone whether the player booked it or someone else did.
    """
    reads = telling_reads(problem, problem.start, call)
    seen = {
        name: _read_results(problem, state, reads)
        for name, state in _possible_states(problem, problem.start, call).items()
    }
    confusable = [name for name in seen if name != surprise and seen[name] == seen[surprise]]
    if "busy" in confusable:
        return f"no look-up would show what became of {call.tool}"
    return f"no look-up would tell the player's own {call.tool} from someone else's" if confusable else None


def _why_unfair(problem: Problem, struck: Call, hit: Strike) -> str | None:
    """Returns why the problem is unfair after a `stale` surprise has changed it, or None if it is fair."""
    changed, state = hit.problem, hit.met
    wanted = list(map(changed.meaning, changed.plan.solution))
    if changed.meaning(struck) in wanted:
        return "the right answer would stay the same"
    # A careful player may send all its writes in one turn, before it can see the failure.
    for call in problem.plan.solution:
        if not (outcome := problem.world.apply(state, call)).code and changed.meaning(call) not in wanted:
            return f"the change would make wrong a {call.tool} sent in the same turn"
        state = outcome.state
    try:
        flaw = next(flaws(changed), None) or next(objections(changed), None)
    except Exception:  # a proof is written for the task's variants, so it may fail on a changed state
        flaw = "the proof cannot be run"
    return f"after the change {flaw}" if flaw else None


def _new_reads(problem: Problem, changed: Problem) -> list[Sequence[Call]]:
    """Returns the turns of reads that the changed problem needs and the original plan did not include."""
    known = [read for turn in problem.plan.reads for read in turn]
    return [turn for turn in changed.plan.reads if any(read not in known for read in turn)]
