"""A task is data plus a rule: a prompt template, its parameters, and a function that works out the plan."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from banco.envs.contract.call import Call
from banco.envs.contract.names import fold
from banco.envs.contract.tools import Result

Script = Generator[Sequence[Call], Sequence[Result], None]
"""A bot's play: it yields the calls of a turn and is sent their results."""
Evidence = tuple[str, str]
"""A record of the starting state, as (table, key)."""
T = TypeVar("T")


@dataclass(frozen=True)
class Trap:
    """A tempting wrong route: it fails the grade, or the world refuses part of it."""

    label: str
    route: Sequence[Call]
    why: str
    """Why it tempts, in English, with this world's numbers."""
    evidence: Sequence[Evidence] = ()
    after: str | None = None
    """Its wrong calls count as this trap only after an accepted call of this tool."""
    alike: Callable[[Mapping[str, Any]], bool] | None = None
    """Tells the same mistake made with other values, from the arguments of a write to the route's wrong tool."""


def naming(**wanted: Iterable[str]) -> Callable[[Mapping[str, Any]], bool]:
    """A trap's `alike`: each of these arguments names one of the given values, however it is spelled."""
    folded = {argument: set(map(fold, names)) for argument, names in wanted.items()}
    return lambda args: all(fold(args.get(argument, "")) in names for argument, names in folded.items())


@dataclass(frozen=True)
class Plan:
    """What a task's rule works out from a state. Only `solution` is required."""

    solution: Sequence[Call]
    """The writes that lead to the expected state; none, when the right thing is to do nothing."""
    why: str = ""
    """Why that is the answer: an English clause that can follow a semicolon."""
    reads: Sequence[Sequence[Call]] = ()
    """What a careful player looks up first, turn by turn."""
    traps: Sequence[Trap] = ()
    """Those that apply to this state, the most tempting first."""
    evidence: Sequence[Evidence] = ()
    hasty: Callable[[], Script] | None = None
    """How `bot:hasty` plays. By default it makes the first look-up, then takes the first trap."""


@dataclass(frozen=True, eq=False)
class Task:
    """`rule(state, **params)` returns the plan; `prompt` and `gloss` are templates over the same `params`."""

    id: str
    slug: str
    prompt: str
    rule: Callable[..., Plan]
    params: Mapping[str, Any] = field(default_factory=dict)
    gloss: str = ""


class Ambiguous(ValueError):
    """Raised by a rule when the state does not give the task exactly one right answer."""


def only_best(options: Iterable[T], cost: Callable[[T], Any]) -> T | None:
    """The cheapest option, which must have no equal; None when there is no option."""
    ranked = sorted(options, key=cost)
    if len(ranked) > 1 and cost(ranked[0]) == cost(ranked[1]):
        raise Ambiguous(f"two options tie at {cost(ranked[0])}")
    return ranked[0] if ranked else None
