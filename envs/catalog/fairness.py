"""Whether a surprise applies to a problem: only where reading again tells a player in the mute twin what happened."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from banco.envs.catalog.proving import objections
from banco.envs.catalog.variants import flaws
from banco.envs.contract.call import Call
from banco.envs.contract.problem import Problem
from banco.envs.contract.state import State
from banco.envs.contract.surprises import Strike, Surprise, overtaken, strike

_RECOVERY_TURNS = 4
"""The write that is struck, the look, the write that mends it and the final reply."""


@lru_cache(maxsize=1024)
def why_not(problem: Problem, surprise: Surprise) -> str | None:
    """A clause that follows "since". The surprise must be fair whichever of the right writes comes first."""
    if not problem.plan.solution:
        return "the right answer makes no write"
    if surprise == "busy":
        return None
    if surprise == "stale" and problem.world.stale is None:
        return "its world states no stale change"
    for call, hit in first_strikes(problem, surprise):
        if hit is None:
            return f"nobody else can get in the way of {call.tool} and leave one right answer"
        if why := _hidden(problem, surprise, call) or (surprise == "stale" and _unfair_change(problem, call, hit)):
            return why
        if len(problem.plan.reads) + len(_new_reads(problem, hit.problem)) + _RECOVERY_TURNS > problem.world.max_turns:
            return "the turns would not suffice to read again"
    return None


def first_strikes(problem: Problem, surprise: Surprise) -> Iterator[tuple[Call, Strike | None]]:
    """Each write of the solution that can come first, and what the surprise makes of it."""
    for call in problem.plan.solution:
        if not (outcome := problem.world.apply(problem.start, call)).code:
            yield call, strike(surprise, problem, problem.start, call, outcome)


def telling_reads(problem: Problem, state: State, call: Call) -> list[Call]:
    """The look-ups that tell what a bare ko to `call` hides: the plan's and, if need be, those with no argument."""
    world, states = problem.world, list(_behind_a_ko(problem, state, call).values())

    def told_apart(reads: Sequence[Call]) -> int:
        return len({_seen(problem, one, reads) for one in states})

    reads = [read for turn in problem.plan.reads for read in turn if told_apart([read]) > 1]
    for bare in (Call(tool.name, {}) for tool in world.tools if not tool.writes):
        if told_apart([*reads, bare]) > told_apart(reads):
            reads.append(bare)
    return reads


def _behind_a_ko(problem: Problem, state: State, call: Call) -> dict[Surprise, State]:
    world = problem.world
    states: dict[Surprise, State] = {"busy": state, "lost": world.apply(state, call).state}
    if (met := overtaken(world, state, call)) is not None and world.apply(met, call).code:
        states["stale"] = met
    return states


def _seen(problem: Problem, state: State, reads: Sequence[Call]) -> str:
    return repr([problem.world.apply(state, read).result for read in reads])


def _hidden(problem: Problem, surprise: Surprise, call: Call) -> str | None:
    """The last seat is gone alike whether the player took it or someone else did."""
    reads = telling_reads(problem, problem.start, call)
    seen = {name: _seen(problem, state, reads) for name, state in _behind_a_ko(problem, problem.start, call).items()}
    alike = [name for name in seen if name != surprise and seen[name] == seen[surprise]]
    if "busy" in alike:
        return f"no look-up would show what became of {call.tool}"
    return f"no look-up would tell the player's own {call.tool} from someone else's" if alike else None


def _unfair_change(problem: Problem, struck: Call, hit: Strike) -> str | None:
    changed, state = hit.problem, hit.met
    wanted = list(map(changed.meaning, changed.plan.solution))
    if changed.meaning(struck) in wanted:
        return "the right answer would stay the same"
    # A careful player may send all its writes in one turn, before it can see the ko.
    for call in problem.plan.solution:
        if not (outcome := problem.world.apply(state, call)).code and changed.meaning(call) not in wanted:
            return f"the change would make wrong a {call.tool} sent in the same turn"
        state = outcome.state
    try:
        flaw = next(flaws(changed), None) or next(objections(changed), None)
    except Exception:  # like a rule, a proof is written for the task's own variants
        flaw = "the proof cannot be run"
    return f"after the change {flaw}" if flaw else None


def _new_reads(problem: Problem, changed: Problem) -> list[Sequence[Call]]:
    known = [read for turn in problem.plan.reads for read in turn]
    return [turn for turn in changed.plan.reads if any(read not in known for read in turn)]
