"""Each interval against its own question, by seeded simulation. BANCO_SIMULATIONS multiplies the number of studies."""

import os
from functools import cache
from itertools import product
from random import Random
from statistics import fmean

import numpy
import pytest

from banco.graders.statistics.intervals import (
    Count,
    Pair,
    difference,
    interval_on_similar_tasks,
    pass_power,
    rate,
    rate_interval,
)
from tests.sweeps import sample

MORE = int(os.environ.get("BANCO_SIMULATIONS", 1))
DIFFICULTY = {  # how a task's chance is drawn, and its mean
    "even": (lambda dice, size: dice.beta(1, 1, size), 0.5),
    "skewed": (lambda dice, size: dice.beta(4.5, 0.5, size), 0.9),
    "all or nothing": (lambda dice, size: dice.choice([0.01, 0.99], size, p=[0.2, 0.8]), 0.794),
}
DESIGNS = [  # tasks, seeds, and the repetitions from which each item's are drawn
    (1, 1, [1]), (1, 1, [40]), (1, 30, [1]), (3, 1, [200]), (8, 1, [50]), (8, 4, [1, 2, 30]),
    (24, 1, [1]), (24, 1, [5]), (24, 1, [1, 200]), (12, 8, [1]),
]  # fmt: skip
every_design = pytest.mark.parametrize(
    ("difficulty", "design"),
    [  # The quick tests take each design at one difficulty, and the slow ones at the other two.
        pytest.param(*case, marks=[pytest.mark.slow] * (number % 3 > 0))
        for number, case in enumerate(product(DIFFICULTY, DESIGNS))
    ],
    ids=str,
)
# Simulated studies come out the same again and again.
count_of, on_tasks_like_these = cache(Count), cache(interval_on_similar_tasks)


def chances(dice, difficulty, design):
    """Seeds vary around their task's chance."""
    tasks, seeds, _ = design
    of_task = DIFFICULTY[difficulty][0](dice, (tasks, 1)).clip(1e-4, 1 - 1e-4)
    return of_task if seeds == 1 else dice.beta(4 * of_task, 4 * (1 - of_task), (tasks, seeds))


def counts(dice, truth, reps):
    tries = dice.choice(reps, truth.shape)
    passes = dice.binomial(tries, truth)
    return [list(map(count_of, *task)) for task in zip(passes.tolist(), tries.tolist(), strict=True)]


def paired(a, b):
    return [list(map(Pair, *task)) for task in zip(a, b, strict=True)]


def covers(interval, truth):
    return interval[0] <= truth <= interval[1]


@every_design
def test_a_rate_is_covered_on_these_tasks_and_on_tasks_like_them(difficulty, design):
    dice, these, like = numpy.random.default_rng(1), [], []
    for _ in range(150 * MORE):
        truth = chances(dice, difficulty, design)
        seen = counts(dice, truth, design[2])
        these.append(covers(rate_interval(seen), truth.mean()))
        like.append(
            covers(on_tasks_like_these(tuple(sorted(rate([task]) for task in seen))), DIFFICULTY[difficulty][1])
        )
    print(f"coverage {fmean(these):.3f} {fmean(like):.3f}")
    assert min(fmean(these), fmean(like)) >= 0.93


@pytest.mark.slow
@every_design
def test_a_difference_is_covered_and_equal_players_raise_few_alarms(difficulty, design):
    dice, these, like, alarms = numpy.random.default_rng(2), [], [], []
    for study in range(600 * MORE):
        truth = chances(dice, difficulty, design)
        worse = truth * dice.choice([1, 0.5], (design[0], 1), p=[0.7, 0.3])
        a, equal, b = (counts(dice, one, design[2]) for one in (truth, truth, worse))
        these.append(covers(difference(paired(a, b)).these_tasks, (worse - truth).mean()))
        alarms.append(difference(paired(a, equal)).verdict(0.05) in ("better", "worse"))
        if study % 8 == 0:
            by_task = [rate([after]) - rate([before]) for before, after in zip(a, b, strict=True)]
            like.append(covers(on_tasks_like_these(tuple(sorted(by_task)), -1), -0.15 * DIFFICULTY[difficulty][1]))
    print(f"coverage {fmean(these):.3f} {fmean(like):.3f} alarms {fmean(alarms):.3f}")
    assert min(fmean(these), fmean(like)) >= 0.93 and fmean(alarms) <= 0.06


def found(dice, difficulty, tries, drop):
    truth = chances(dice, difficulty, (24, 1, None)) if difficulty in DIFFICULTY else numpy.full((24, 1), difficulty)
    a, b = (counts(dice, one, [tries]) for one in (truth, truth * (1 - drop / truth.mean())))
    return difference(paired(a, b)).verdict(0.05) == "worse"


@pytest.mark.parametrize("difficulty", sample([0.55], slow=DIFFICULTY))
def test_a_drop_of_ten_points_is_found_and_power_grows_with_data(difficulty):
    dice = numpy.random.default_rng(3)
    power = [fmean(found(dice, difficulty, tries, 0.1) for _ in range(300 * MORE)) for tries in (1, 5, 20, 200)]
    print("power", power)
    assert power == sorted(power) and power[2] >= 0.8 and power[3] == 1


def test_twins_that_share_their_start_are_covered_and_tighter():
    dice, covered, narrower = numpy.random.default_rng(4), [], []
    for _ in range(500 * MORE):
        both, lost, gained = dice.multinomial(20, [0.5, 0.06, 0.02, 0.42], 24).T[:3].tolist()
        tasks = [[Pair(Count(s + x, 20), Count(s + y, 20), x + y)] for s, x, y in zip(both, lost, gained, strict=True)]
        low, high = difference(tasks).these_tasks
        apart = difference([[Pair(pair.a, pair.b)] for (pair,) in tasks]).these_tasks
        covered.append(low <= -0.04 <= high)
        narrower.append(high - low < (apart[1] - apart[0]) / 2)
    assert fmean(covered) >= 0.93 and fmean(narrower) > 0.9


@pytest.mark.parametrize(("tasks", "tries"), [(1, 20), (24, 1), (24, 5)])
@pytest.mark.parametrize("copied", [1, 0.5])
def test_equal_players_raise_few_alarms_when_each_try_is_split_into_both_twins(tasks, tries, copied):
    dice, alarms = numpy.random.default_rng(7), []
    for _ in range(500 * MORE):
        base = dice.random((2, tasks, tries)) < 0.5
        muto = numpy.where(dice.random(base.shape) < copied, base, dice.random(base.shape) < 0.5)
        passes = numpy.stack([base, muto]).sum(-1).transpose(2, 0, 1).tolist()
        found = difference([[Pair(Count(a, tries), Count(b, tries), kin="one") for a, b in task] for task in passes])
        alarms.append(found.verdict(0.05) in ("better", "worse"))
    print(f"alarms {fmean(alarms):.3f}")
    assert fmean(alarms) <= 0.06


def test_the_sessions_asked_for_do_settle_it():
    dice, truth = numpy.random.default_rng(5), numpy.full((24, 1), 0.5)
    first = difference([[Pair(Count(5, 10), Count(5 + task % 2, 10))] for task in range(24)])
    assert first.verdict(0.05) == "unclear"
    tries = round((first.tries + first.more_tries(0.05)) / 48)
    again = (paired(counts(dice, truth, [tries]), counts(dice, truth + 0.05, [tries])) for _ in range(300))
    assert 0.72 <= fmean(difference(tasks).verdict(0.05) == "better" for tasks in again) <= 0.93


def test_no_bound_rises_when_a_pass_becomes_a_failure():
    dice = Random(6)

    def draw():
        tries = dice.choice(sizes)
        return Count(dice.choice([0, tries, tries, dice.randint(0, tries)]), tries)

    def bounds():
        by_task = [rate([after]) - rate([before]) for before, after in zip(a, b, strict=True)]
        like = *interval_on_similar_tasks([rate([task]) for task in b]), *interval_on_similar_tasks(by_task, -1)
        reverse = difference(paired(b, a)).these_tasks
        return *rate_interval(b), *like, *difference(paired(a, b)).these_tasks, *(-bound for bound in reverse)

    for _ in range(400 * MORE):
        sizes = dice.choice([[1], [2], [50], [1, 2, 3], [1, 200]])
        shape = [dice.randint(1, 3) for _ in range(dice.choice([1, 2, 5, 12]))]
        a, b = ([[draw() for _ in range(items)] for items in shape] for _ in "ab")
        before, task = bounds(), dice.choice(b)
        task[0] = task[0]._replace(passes=max(task[0].passes - 1, 0))
        assert all(now <= then + 1e-7 for now, then in zip(bounds(), before, strict=True)), (a, b)


def test_known_values():
    perfect = [[Count(50, 50)]] * 24
    nearly = [[Count(49, 50)], *perfect[1:]]
    assert interval_on_similar_tasks([1] * 24) == pytest.approx((0.8575, 1), abs=1e-4)
    assert 0.85 < interval_on_similar_tasks([rate([task]) for task in nearly])[0] < 0.8575
    assert rate_interval(nearly)[0] < rate_interval(perfect)[0] < rate_interval(perfect)[1] == 1
    assert rate_interval([[Count(8, 40)]]) == pytest.approx((0.10, 0.36), abs=0.005)
    assert pass_power([[Count(2, 4), Count(4, 4)], [Count(0, 2)]], 2) == pytest.approx((1 / 6 + 1) / 4)


@pytest.mark.parametrize(("passes", "tries"), [(0, 1), (0, 9), (3, 10), (23, 24), (24, 24), (70, 200)])
@pytest.mark.slow
def test_on_plain_counts_they_are_scipys(passes, tries):
    from scipy import stats  # here, so that the quick tests do not wait for it

    exact = stats.binomtest(passes, tries)
    assert interval_on_similar_tasks([1] * passes + [0] * (tries - passes)) == pytest.approx(
        exact.proportion_ci(), abs=1e-6
    )
    assert rate_interval([[Count(passes, tries)]]) == pytest.approx(exact.proportion_ci(method="wilsoncc"), abs=1e-6)
