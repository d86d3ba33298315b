"""Whether a surprise applies to a problem: only where reading again tells a player in the mute twin what happened."""

from functools import lru_cache

from banco.envs.contract.call import Call
from banco.envs.contract.problem import Problem
from banco.envs.contract.surprises import Surprise, strike


@lru_cache(maxsize=1024)
def why_not(problem: Problem, surprise: Surprise) -> str | None:
    """A clause that follows "since". The surprise must be fair whichever of the right writes comes first."""
    world, start = problem.world, problem.start
    firsts = [(call, outcome) for call in problem.plan.solution if not (outcome := world.apply(start, call)).code]
    if not firsts:
        return "the right answer makes no write"
    for call, outcome in firsts if surprise != "busy" else ():
        if (hit := strike(surprise, problem, start, call, outcome)) is None:
            return "nobody else can get in its way and leave one right answer"
        reads = _reads(problem)
        if all(world.apply(start, read).result == world.apply(hit.outcome.state, read).result for read in reads):
            return "no look-up would show what happened"
    return None


def _reads(problem: Problem) -> list[Call]:
    return [read for turn in problem.plan.reads for read in turn]
