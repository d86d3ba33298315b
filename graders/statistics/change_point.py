"""Finds the turn of a failed session at which the pass rate of its continuations falls, in few requests.

`counts[t]` holds the outcomes of the continuations that kept `t` turns, so turn `t` lies between `counts[t - 1]` and
`counts[t]`. The list ends just before the turn that made failure certain, after which the rate is known to be 0.

The search is Bayesian. It weighs a fixed set of curves against the outcomes, and samples where a request is expected
to tell most about the answer. docs/debugger.md gives its accuracy and its cost, as measured by simulation.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from math import exp, log

from banco.graders.statistics.intervals import Count

ROUND = 6
"""How many continuations are chosen together. Larger rounds finish sooner, and waste more requests."""
_CONFIDENCE = 0.9
"""The search stops when one answer is this probable."""
_FALSE_ALARM = 0.02
"""Before it names a turn, the probability that none stands out must also be below this."""
_RATES = (0.02, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 0.97)
_FALLS = [(high, low) for high in _RATES for low in _RATES if high - low > 0.29]
_USUALLY = 0.7
"""Every failed session ends with a fall to 0, so its last turn stands out only if the rate before it was this high."""
_GENTLE = 0.21
"""A slope that loses less than this at each turn has no turn that stands out."""
_PRIOR_STEP, _PRIOR_FLAT, _PRIOR_SLOPE = 0.6, 0.3, 0.1
_CROWDING = 0.3
"""How much less each further continuation from the same turn is worth within one round."""


@dataclass(frozen=True, slots=True)
class Finding:
    """The most probable answer so far. `turn` is the turn at which the rate falls, or None if no turn stands out."""

    turn: int | None
    probability: float
    settled: bool
    """Whether the answer is sure enough to stop."""


def default_limit(costs: Sequence[int]) -> int:
    """Returns a number of requests within which nearly every search settles, given the `costs` of `next_round`."""
    return 120 * max(costs)


class Search:
    """What the outcomes so far say, for a player that may play differently each time."""

    def __init__(self, counts: Sequence[Count]) -> None:
        self._size = len(counts)
        steps, smooth = list(_weigh_steps(counts)), list(_weigh_smooth_curves(counts))
        top = max([curve[-1] for curve in steps] + [curve[-1] for curve in smooth])
        # Each answer has a weight, and the weighted sum of its curves' rates.
        self._steps = {turn: [0.0, 0.0, 0.0] for turn in range(1, self._size)}
        for turn, high, low, log_weight in steps:
            weight, sums = exp(log_weight - top), self._steps[turn]
            sums[0] += weight
            sums[1] += weight * high
            sums[2] += weight * low
        self._weights: dict[int | None, float] = {None: 0.0, self._size: 0.0}
        self._smooth = {answer: [0.0] * self._size for answer in self._weights}
        for answer, rates, log_weight in smooth:
            weight = exp(log_weight - top)
            self._weights[answer] += weight
            self._smooth[answer] = [old + weight * rate for old, rate in zip(self._smooth[answer], rates, strict=True)]
        self._weights.update((turn, sums[0]) for turn, sums in self._steps.items())

    @property
    def finding(self) -> Finding:
        answer = max(self._weights, key=self._weights.__getitem__)
        total = sum(self._weights.values())
        probability = self._weights[answer] / total
        may_be_chance = answer is not None and self._weights[None] / total >= _FALSE_ALARM
        return Finding(answer, probability, probability >= _CONFIDENCE and not may_be_chance)

    def next_round(self, costs: Sequence[float]) -> list[int]:
        """Returns how many turns each of the next continuations should keep, or nothing once the answer is settled.

        `costs[t]` is the number of requests that a continuation which keeps `t` turns is expected to make.
        """
        if self.finding.settled:
            return []
        worth = [information / cost for information, cost in zip(self._information(), costs, strict=True)]
        chosen: list[int] = []
        for _ in range(ROUND):
            chosen.append(max(range(self._size), key=lambda at: worth[at] / (1 + _CROWDING * chosen.count(at))))
        return chosen

    def _information(self) -> Iterator[float]:
        """Yields, for each starting point, the mutual information between one more outcome there and the answer."""
        total = sum(self._weights.values())
        passes = sum(high for _, high, _ in self._steps.values())
        doubt = sum(_entropy(weight, high) for weight, high, _ in self._steps.values())
        for at in range(self._size):
            if at:  # from here on, a step at this turn is at its low rate
                weight, high, low = self._steps[at]
                passes += low - high
                doubt += _entropy(weight, low) - _entropy(weight, high)
            smooth_passes = sum(rates[at] for rates in self._smooth.values())
            smooth_doubt = sum(_entropy(self._weights[answer], rates[at]) for answer, rates in self._smooth.items())
            yield (_entropy(total, passes + smooth_passes) - doubt - smooth_doubt) / total


class DeterministicSearch:
    """The search for a player that always plays alike, so that one continuation from a turn is enough.

    It goes back from the end, where continuations are cheapest, to the last point from which the player passes.
    """

    def __init__(self, counts: Sequence[Count]) -> None:
        passing = [at for at, (passes, tries) in enumerate(counts) if 2 * passes > tries]
        self._turn = passing[-1] + 1 if passing else None
        self._untried = [at for at in reversed(range(self._turn or 0, len(counts))) if not counts[at].tries]

    @property
    def finding(self) -> Finding:
        return Finding(self._turn, 1 / (1 + len(self._untried)), not self._untried)

    def next_round(self, costs: Sequence[float]) -> list[int]:
        return self._untried[:ROUND]


def _weigh_steps(counts: Sequence[Count]) -> Iterator[tuple[int, float, float, float]]:
    """Yields each curve that is level, falls at one turn and is level again: the turn, both rates and a log weight."""
    passes = list(accumulate(count[0] for count in counts))
    tries = list(accumulate(count.tries for count in counts))
    for turn in range(1, len(counts)):
        prior = log(_PRIOR_STEP / (len(counts) - 1) / len(_FALLS))
        passes_before, tries_before = passes[turn - 1], tries[turn - 1]
        before = {rate: _log_likelihood(rate, passes_before, tries_before) for rate in _RATES}
        after = {rate: _log_likelihood(rate, passes[-1] - passes_before, tries[-1] - tries_before) for rate in _RATES}
        for high, low in _FALLS:
            yield turn, high, low, prior + before[high] + after[low]


def _weigh_smooth_curves(counts: Sequence[Count]) -> Iterator[tuple[int | None, Sequence[float], float]]:
    """Yields each curve that has no step: its answer, its rates and a log weight."""
    sampled = [(at, count) for at, count in enumerate(counts) if count.tries]
    for rates, prior in _smooth_curves(len(counts)):
        answer = len(counts) if rates[-1] >= _USUALLY else None
        yield answer, rates, log(prior) + sum(_log_likelihood(rates[at], *count) for at, count in sampled)


@lru_cache(4)
def _smooth_curves(size: int) -> list[tuple[list[float], float]]:
    """Returns the flat curves, the rising slopes and the gently falling ones, each with its prior probability."""
    ends = [(low, high) for high, low in _FALLS if size > 1]
    ends += [(high, low) for high, low in _FALLS if high - low <= _GENTLE * (size - 1)]
    slopes = [[last + (first - last) * (1 - at / (size - 1)) for at in range(size)] for first, last in ends]
    flat = [([rate] * size, _PRIOR_FLAT / len(_RATES)) for rate in _RATES]
    return flat + [(rates, _PRIOR_SLOPE / len(slopes)) for rates in slopes]


def _log_likelihood(rate: float, passes: int, tries: int) -> float:
    return passes * log(rate) + (tries - passes) * log(1 - rate)


def _entropy(weight: float, passes: float) -> float:
    """Returns `weight` times the entropy of an outcome that passes with probability `passes / weight`."""
    return -sum(part * log(part / weight) for part in (passes, weight - passes) if part > 0 and weight > 0)
