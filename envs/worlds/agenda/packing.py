"""Fits patients into a week's gaps. A placement is a bit mask of the week's quarter hours."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_

Options = Mapping[int, Sequence[int]]
"""The placements that each patient could take, earliest first."""
Seating = dict[int, int]


def placement(first: int, quarters: int) -> int:
    return ((1 << quarters) - 1) << first


def first_quarter(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def without(options: Options, patient: int, taken: int) -> Options:
    return {other: [mask for mask in masks if not mask & taken] for other, masks in options.items() if other != patient}


def _choices(options: Options) -> list[tuple[int, int]]:
    """The narrowest choice to make: of a patient's time or, with no time to spare, of who fills a quarter hour."""
    patient = min(options, key=lambda one: len(options[one]))
    if len(options[patient]) > 1:
        once = twice = thrice = needed = 0
        for masks in options.values():
            needed += masks[0].bit_count()
            for mask in masks:
                once, twice, thrice = once | mask, twice | once & mask, thrice | twice & mask
        if once.bit_count() < needed:
            return []
        if once.bit_count() == needed and (scarce := once & ~twice or once & ~thrice):
            return [(one, mask) for one, masks in options.items() for mask in masks if mask & scarce & -scarce]
    return [(patient, mask) for mask in options[patient]]


def seatings(options: Options) -> Iterator[Seating]:
    if not options:
        yield {}
        return
    for patient, mask in _choices(options):
        for rest in seatings(without(options, patient, mask)):
            yield {patient: mask, **rest}


def guesses(options: Options) -> int:
    """How many times a search that makes every forced move still has to guess, to rule out all but the answer."""
    choices = _choices(options) if options else []
    return max(len(choices) - 1, 0) + sum(guesses(without(options, *choice)) for choice in choices)


def forced(options: Options) -> Seating:
    """As far as forced moves go."""
    if not options or len(choices := _choices(options)) != 1:
        return {}
    return dict(choices) | forced(without(options, *choices[0]))


def greedy(options: Options, who: Callable[[Options], int], where: Callable[[Options, int], int]) -> Seating:
    """Never looks back, and passes over a patient for whom nothing is left."""
    seating = {}
    while options:
        patient = who(options)
        if options[patient]:
            seating[patient] = where(options, patient)
        options = without(options, patient, seating.get(patient, 0))
    return seating


def trial_and_error(tries: Options, free: int, calls: int) -> Seating:
    """Tries each patient's times in turn, and goes back at a dead end, until the calls run out. Undoing is free."""
    seating: Seating = {}
    untried = [iter(tries[0])]
    while calls and untried and len(seating) < len(tries):
        patient = len(untried) - 1
        if (mask := next(untried[-1], None)) is None:
            untried.pop()
            seating.pop(patient - 1, None)
            continue
        calls -= 1
        if mask & free & ~sum(seating.values()) == mask:
            seating[patient] = mask
            untried.append(iter(tries.get(patient + 1, ())))
    return seating


def _least_wanted(options: Options, patient: int) -> int:
    wanted = Counter(mask for other, masks in options.items() if other != patient for mask in masks)
    return min(options[patient], key=lambda own: sum(count for mask, count in wanted.items() if mask & own))


def _snuggest(options: Options, patient: int) -> int:
    usable = reduce(or_, (mask for masks in options.values() for mask in masks))
    return min(options[patient], key=lambda own: ((own << 1 | own >> 1) & usable & ~own).bit_count())


WHO: dict[str, Callable[[Options], int]] = {
    "fewest-times": lambda options: min(options, key=lambda one: len(options[one])),
    "longest": lambda options: max(options, key=lambda one: sum(options[one][:1]).bit_count()),
    "as-listed": min,
    "last-listed": max,
}
WHERE: dict[str, Callable[[Options, int], int]] = {
    "least-wanted": _least_wanted,
    "snuggest": _snuggest,
    "earliest": lambda options, patient: options[patient][0],
    "latest": lambda options, patient: options[patient][-1],
}
