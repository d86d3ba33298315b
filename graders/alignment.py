"""Lines up two sequences of calls as a diff lines up text, so that one extra read shifts nothing else."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

Pair = tuple[int | None, int | None]
Meaning = tuple[str, Hashable]
"""A call's tool, and whatever tells its arguments apart."""


def align(left: Sequence[Meaning], right: Sequence[Meaning]) -> list[Pair]:
    """Each index of either side once, in order. Equal calls face each other, then calls of the same tool."""
    pairs: list[Pair] = []
    for _, a, a_end, b, b_end in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        tools = [key[0] for key in left[a:a_end]], [key[0] for key in right[b:b_end]]
        for _, c, c_end, d, d_end in SequenceMatcher(None, *tools, autojunk=False).get_opcodes():
            pairs += zip_longest(range(a + c, a + c_end), range(b + d, b + d_end))
    return pairs
