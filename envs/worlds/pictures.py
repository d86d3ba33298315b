"""Helpers that the pictures of the built-in worlds share."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from typing import Any

from banco.envs.contract.ko import Ko
from banco.envs.contract.picture import Scene
from banco.envs.contract.templates import spell
from banco.envs.contract.tools import Tool


def calls_to(scene: Scene, tool: Tool, *, accepted: bool) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields the number and the arguments of each accepted, or each refused, call to a tool.

    A call whose arguments cannot be read aims at nothing, so it is left out.
    """
    for number, (call, was_accepted) in enumerate(scene.calls, 1):
        if call.tool == tool.name and was_accepted == accepted:
            try:
                yield number, tool.read(call.args)
            except Ko:
                continue


def call_numbers(numbers: Sequence[int]) -> str:
    """Returns the label of some refused calls, such as "calls 2, 5". Of a long list it keeps the first and the last."""
    listed = ", ".join(map(str, numbers)) if len(numbers) <= 3 else f"{numbers[0]} … {numbers[-1]}"
    return f"call {listed}" if len(numbers) == 1 else f"calls {listed}"


@lru_cache(maxsize=256)
def short_day(day: str) -> str:
    """Returns a label such as "Mon 6" for an ISO date."""
    parsed = date.fromisoformat(day)
    return f"{spell(parsed, 'day')[:3]} {parsed.day}"
