"""The level of half passes, attacked by simulation."""

import math
import random

import pytest

from banco.graders.statistics.level_fit import half_level
from tests.sweeps import one_in

INF, ALL = math.inf, range(1, 11)
# Each gives the chance of a pass at `gap` levels below the true answer, and is a half at 0.
CURVES = {
    "logistic": lambda gap: 1 / (1 + math.exp(-gap)),
    "shallow": lambda gap: 1 / (1 + math.exp(-0.4 * gap)),
    "steep": lambda gap: 1 / (1 + math.exp(-4 * gap)),
    "slips at any level": lambda gap: 0.85 / (1 + 0.7 * math.exp(-1.5 * gap)),
    "lopsided": lambda gap: 0.5 ** math.exp(-0.7 * gap),
}
DESIGNS = [(ALL, 1), (ALL, 3), (ALL, 10), (ALL, 30), ((1, 4, 7, 10), 5), (range(1, 6), 8)]


def coverage(curve, runs, designs=DESIGNS):
    dice, covered = random.Random(1), 0
    for run in range(runs):
        (levels, seeds), truth = designs[run % len(designs)], dice.uniform(1, 10)
        found = half_level({n: [dice.random() < curve(truth - n) for _ in range(seeds)] for n in levels})
        covered += found.low <= (truth if truth <= max(levels) else INF) <= found.high
    return covered / runs


@pytest.mark.parametrize("curve", one_in(3, CURVES))
def test_the_interval_covers(curve):
    assert coverage(CURVES[curve], 108) >= 0.93


def test_it_narrows_with_seeds():
    def found(seeds):
        return half_level({n: [CURVES["logistic"](6.3 - n)] * seeds for n in ALL})

    assert found(5).level == found(100).level == 6.3
    assert found(100).high - found(100).low < 0.7 < found(5).high - found(5).low < 3


def test_it_says_no_more_than_the_levels_played():
    assert half_level({n: [1] * 10 for n in ALL}) == (INF, INF, INF)
    assert half_level({n: [0] * 10 for n in ALL}) == (-INF, -INF, -INF)
    assert half_level({3: [1]}) == (INF, -INF, INF)
    step = half_level({n: [n <= 4] * 10 for n in ALL})
    assert step.level == 4.5 and 3.8 <= step.low <= 4.2 and 4.8 <= step.high <= 5.2
