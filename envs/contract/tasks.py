"""Defines tasks. A task has a prompt template, its parameters, and a rule that computes the plan from a state."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from banco.envs.contract.call import Call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.ko import Refusal
from banco.envs.contract.names import fold
from banco.envs.contract.results import Result, is_ok
from banco.envs.contract.state import State


class ScriptResult(dict[str, Any]):
    """A call's result as a bot's script is sent it."""

    def __init__(self, result: Result, ko: Refusal | None = None) -> None:
        super().__init__(result)
        self.ok = is_ok(result)
        self.ko = ko
        """The code of a ko and the facts that the feedback told. In the mute twin it is always None."""


Script = Generator[Sequence[Call], Sequence[ScriptResult], None]
"""A bot's play, as a generator that yields the calls of a turn and is sent their results."""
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
    """Recognises the same mistake made with other values, given the arguments of a call to the route's wrong tool."""
    when: Callable[[State], bool] | None = None
    """A wrong call counts as this trap only if the state just after it passes this test."""
    leaves: Callable[[State], bool] | None = None
    """For a mistake that takes several calls: they count as this trap only if the final state passes this test."""


def naming(**wanted: Iterable[str]) -> Callable[[Mapping[str, Any]], bool]:
    """Returns a test for `Trap.alike` that each argument names one of the given values, however it is spelled."""
    folded = {argument: set(map(fold, names)) for argument, names in wanted.items()}
    return lambda args: all(fold(args.get(argument, "")) in names for argument, names in folded.items())


@dataclass(frozen=True)
class Plan:
    """The solution, reads and traps that a task's rule computes from a state. Only `solution` is required."""

    solution: Sequence[Call]
    """The writes that lead to the expected state; none, when the right thing is to do nothing."""
    why: str = ""
    """Why that is the answer: an English clause that can follow a semicolon."""
    reads: Sequence[Sequence[Call]] = ()
    """What a careful player looks up first, turn by turn."""
    traps: Sequence[Trap] = ()
    """The traps that apply to this state, the most tempting first."""
    evidence: Sequence[Evidence] = ()
    hasty: Callable[[], Script] | None = None
    """How `bot:hasty` plays. By default it makes the first look-up, then takes the first trap."""
    blame: Callable[[Call], str | None] | None = None
    """Why this particular write is wrong: an English clause that takes the place of `why`, or None."""
    spare: Sequence[Call] = ()
    """The reads that the answer does not depend on. A passing session that skips them is still `clean`."""
    stepwise: bool = False
    """Whether the writes are independent, so that a read may wait until the write that shares an argument with it."""


@dataclass(frozen=True)
class Proof:
    """A check of the request that is independent of the rule. If no candidate passes, the answer is to do nothing."""

    candidates: Callable[..., Iterable[Sequence[Call]]]
    """`candidates(state, **params)`: the writes of every answer worth trying. Those that the world refuses drop out."""
    meets: Callable[..., bool | float]
    """`meets(before, after, **params)`: whether the request is met or, against a budget, the money left over."""
    least: Mapping[str, Callable[..., float]] = field(default_factory=dict)
    """Each reading of what the request minimises, called like `meets`. All must choose the rule's answer."""
    margin: float = 0.0
    """How far the runner-up must be from the best, and a near miss from the budget."""


@dataclass(frozen=True)
class Levels:
    """Harder forms of a task, from level 1 to `top`. A field left as None keeps its value from level 0."""

    generate: Callable[[int, Dice], Variant]
    """`generate(level, dice)`."""
    top: int = 1
    prompt: str | None = None
    gloss: str | None = None
    rule: Callable[..., Plan] | None = None
    proof: Proof | None = None


@dataclass(frozen=True, eq=False)
class Task:
    """`rule(state, **params)` returns the plan; `prompt` and `gloss` are templates over the same `params`."""

    id: str
    slug: str
    prompt: str
    rule: Callable[..., Plan]
    params: Mapping[str, Any] = field(default_factory=dict)
    gloss: str = ""
    levels: Levels | None = None
    proof: Proof | None = None
    shortcuts: Mapping[str, Callable[..., Sequence[Call]]] = field(default_factory=dict)
    """By name, rules that need no reasoning, each `(state, **params) -> writes`. `bot:shortcut` plays the first."""
    generate: Callable[[Dice], Variant] | None = None
    """`generate(dice)` proposes a variant at level 0. If it is left out, the world's `generate` is used."""
    prove_when_drawn: bool = True
    """Whether a variant is drawn again when it fails the proof. Turn it off if the rule refuses such draws itself."""
    featured: int = 0
    """The place of this task's demo among those that its world lists first, from 1. With 0 it is listed later."""
    featured_surprise: str | None = None
    """The surprise whose demo on this task is listed among the first."""
    start: State | None = None
    """The starting state of a task from a task file, in place of its world's."""
    definition: str | None = None
    """The content of its task file, as JSON text. Such a task has no variants, since its solution is fixed."""
    title: str = ""
    """A few English words that name the task in lists without giving its trap away. No player is sent them."""

    def at(self, level: int) -> "Task":
        return self.harder if level else self

    @cached_property
    def harder(self) -> "Task":
        """Returns the task with the prompt, gloss, rule and proof that it has from level 1."""
        fields = {name: getattr(self.levels, name, None) for name in ("prompt", "gloss", "rule", "proof")}
        overrides: dict[str, Any] = {name: value for name, value in fields.items() if value is not None}
        return replace(self, **overrides)


class Ambiguous(ValueError):
    """Raised by a rule when the state does not give the task exactly one right answer."""


def only_best(options: Iterable[T], cost: Callable[[T], Any]) -> T | None:
    """Returns the cheapest option, or None if there are no options. Raises `Ambiguous` on a tie."""
    ranked = sorted(options, key=cost)
    if len(ranked) > 1 and cost(ranked[0]) == cost(ranked[1]):
        raise Ambiguous(f"two options tie at {cost(ranked[0])}")
    return ranked[0] if ranked else None
