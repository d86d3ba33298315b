"""Fits patients into a week's gaps. A placement is a bit mask of the week's quarter hours."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from operator import or_

Options = Mapping[int, Sequence[int]]
"""The placements that each patient could take, earliest first."""
Seating = dict[int, int]
Guess = Callable[[Options, list[tuple[int, int]]], tuple[int, int]]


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


def forced(options: Options, guess: Guess | None = None) -> Seating:
    """As far as forced moves go; with `guess`, on from there without ever going back."""
    choices = _choices(options) if options else []
    if not choices or (len(choices) > 1 and not guess):
        return {}
    patient, mask = guess(options, choices) if guess else choices[0]
    return {patient: mask} | forced(without(options, patient, mask), guess)


def odds(options: Options, answer: Seating, who: Callable[[Options], int]) -> int:
    """Giving each patient any time that is still free finds the answer once in this many goes."""
    if not options:
        return 1
    patient = who(options)
    return len(options[patient]) * odds(without(options, patient, answer[patient]), answer, who)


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


def _rivals(options: Options, patient: int, own: int) -> int:
    return sum(1 for other, masks in options.items() if other != patient for mask in masks if mask & own)


def _least_wanted(options: Options, patient: int) -> int:
    return min(options[patient], key=partial(_rivals, options, patient))


def _snuggest(options: Options, patient: int) -> int:
    usable = reduce(or_, (mask for masks in options.values() for mask in masks))
    return min(options[patient], key=lambda own: ((own << 1 | own >> 1) & usable & ~own).bit_count())


WHO: dict[str, Callable[[Options], int]] = {
    "fewest-times": lambda options: min(options, key=lambda one: len(options[one])),
    "last-with-fewest": lambda options: min(options, key=lambda one: (len(options[one]), -one)),
    "longest": lambda options: max(options, key=lambda one: sum(options[one][:1]).bit_count()),
    "as-listed": min,
    "last-listed": max,
}
WHERE: dict[str, Callable[[Options, int], int]] = {
    "least-wanted": _least_wanted,
    "snuggest": _snuggest,
    "earliest": lambda options, patient: options[patient][0],
    "middle": lambda options, patient: options[patient][len(options[patient]) // 2],
    "latest": lambda options, patient: options[patient][-1],
}
GUESSES: dict[str, Guess] = {
    "least-wanted": lambda options, choices: min(choices, key=lambda choice: _rivals(options, *choice)),
    "first": lambda _, choices: choices[0],
    "last": lambda _, choices: choices[-1],
}
RULES: dict[str, Callable[[Options], Seating]] = {
    **{f"forced-then-{name}": partial(forced, guess=guess) for name, guess in GUESSES.items()},
    **{f"{who}-to-{where}": partial(greedy, who=WHO[who], where=WHERE[where]) for who in WHO for where in WHERE},
    "forced-moves": forced,
}
"""Ways to seat everyone without a search, the strongest first."""
