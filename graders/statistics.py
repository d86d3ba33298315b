"""Rates and their 95% intervals. Repetitions of one task are not independent, so tasks are what is sampled."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from statistics import NormalDist, fmean

Interval = tuple[float, float]
Z = NormalDist().inv_cdf(0.975)


@cache
def t_critical(freedom: int) -> float:
    """Student's two-sided 95% point, by bisection on the finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4."""

    def central_mass(angle: float) -> float:
        odd, total = freedom % 2, 0.0
        term = math.cos(angle) ** odd
        for power in range(odd, freedom - 1, 2):
            total += term
            term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
        return 2 / math.pi * (angle + math.sin(angle) * total) if odd else math.sin(angle) * total

    low, high = 0.0, math.pi / 2
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if central_mass(middle) < 0.95 else (low, middle)
    return math.sqrt(freedom) * math.tan(low)


def wilson(rate: float, size: float) -> Interval:
    centre = rate + Z**2 / (2 * size)
    half = Z * math.sqrt(rate * (1 - rate) / size + (Z / (2 * size)) ** 2)
    return _around(rate, centre / (1 + Z**2 / size), half / (1 + Z**2 / size), lowest=0)


def group_means(values: Iterable[float], groups: Iterable[Hashable]) -> dict[Hashable, float]:
    grouped = defaultdict(list)
    for value, group in zip(values, groups, strict=True):
        grouped[group].append(value)
    return {group: fmean(members) for group, members in grouped.items()}


def rate_interval(passes: Sequence[float], tasks: Sequence[Hashable], people: Sequence[Hashable] = ()) -> Interval:
    """For the mean of the tasks' rates: Wilson's interval on the effective sample size, after Korn and Graubard.

    That size comes from the cluster-robust variance: by task or, given `people`, by task and by person at once
    (Cameron, Gelbach and Miller). It is never less than the number of clusters, nor more than that of sessions.
    """
    sizes = Counter(tasks)
    rate = fmean(group_means(passes, tasks).values())
    errors = [(passed - rate) / (sizes[task] * len(sizes)) for passed, task in zip(passes, tasks, strict=True)]
    clusters = min(len(sizes), len(set(people or tasks)))
    if clusters < 2 or rate in (0, 1):
        return wilson(rate, clusters)
    variance = _clustered(errors, tasks)
    if people:
        by_person, by_cell = _clustered(errors, people), _clustered(errors, list(zip(tasks, people, strict=True)))
        variance = max(variance, by_person, variance + by_person - by_cell)
    size = rate * (1 - rate) / variance * (Z / t_critical(clusters - 1)) ** 2 if variance else math.inf
    return wilson(rate, min(max(size, clusters), len(passes)))


def difference_interval(differences: Sequence[float]) -> Interval:
    """For the mean of paired differences from -1 to 1. With one try a side it is Bonett and Price's interval.

    One imaginary pair is added at each extreme, so that a few pairs that all agree do not claim certainty.
    """
    padded = [*differences, -1, 1]
    centre = fmean(padded)
    half = Z * math.sqrt(fmean((value - centre) ** 2 for value in padded) / len(padded))
    return _around(fmean(differences), centre, half, lowest=-1)


def pass_power(counts: Iterable[tuple[int, int]], k: int) -> float:
    """pass^k: the chance that `k` tries at a task all pass, from each task's (passes, tries)."""
    return fmean(math.comb(passes, k) / math.comb(tries, k) for passes, tries in counts)


def _clustered(errors: Sequence[float], clusters: Sequence[Hashable]) -> float:
    sums: dict[Hashable, float] = defaultdict(float)
    for error, cluster in zip(errors, clusters, strict=True):
        sums[cluster] += error
    return math.fsum(total**2 for total in sums.values()) * len(sums) / (len(sums) - 1)


def _around(estimate: float, centre: float, half: float, lowest: float) -> Interval:
    return max(min(centre - half, estimate), lowest), min(max(centre + half, estimate), 1.0)
