"""Seeded chance that gives the same numbers on every platform and in every Python."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

from banco.envs.contract.state import State

T = TypeVar("T")


class Dice:
    """Built on `Random.random` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, seed: str) -> None:
        generator = Random()
        generator.seed(seed, version=2)
        self._random = generator.random
        self.lot = self._random()
        """From 0 to 1, and the same for every try at a seed: branch on it, and refused tries will bias nothing."""

    def between(self, low: int, high: int, step: int = 1) -> int:
        """Both ends included."""
        return low + step * int(self._random() * ((high - low) // step + 1))

    def chance(self, percent: int) -> bool:
        return self.between(1, 100) <= percent

    def pick(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())

    def some(self, options: Iterable[T], count: int) -> list[T]:
        return self.shuffled(options)[:count]


@dataclass(frozen=True)
class Variant:
    """What a world's `generate` proposes. It is checked by rule, and asked for again if it has a flaw."""

    state: State
    params: dict[str, Any]
    traps: Sequence[str] = ()
    """The labels of the traps that must apply."""
    nothing_to_do: bool = False
    """Whether doing nothing must be the right answer."""
