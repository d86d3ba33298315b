import itertools
import math
import random

import numpy
import pytest
from scipy import stats

from banco.graders.statistics import Z, difference_interval, pass_power, rate_interval, t_critical, wilson


def flat(rates_by_task):
    return [p for tries in rates_by_task for p in tries], [n for n, tries in enumerate(rates_by_task) for _ in tries]


@pytest.mark.parametrize("freedom", [1, 2, 3, 7, 23, 200])
def test_students_t_agrees_with_scipy(freedom):
    assert t_critical(freedom) == pytest.approx(stats.t.ppf(0.975, freedom))


@pytest.mark.parametrize(("passed", "tasks"), [(0, 8), (3, 24), (8, 8), (1, 1), (11, 24)])
def test_one_try_a_task_gives_wilsons_interval_and_copies_of_it_add_nothing(passed, tasks):
    expected = stats.binomtest(passed, tasks).proportion_ci(method="wilson")
    for copies in (1, 10):
        assert rate_interval(*flat([[n < passed] * copies for n in range(tasks)])) == pytest.approx(expected, abs=1e-9)


def test_the_effective_size_comes_from_the_spread_of_the_tasks():
    counts = [5, 6, 4, 7, 3, 8, 2, 5]
    size = 0.25 / stats.sem([count / 10 for count in counts]) ** 2 * (Z / stats.t.ppf(0.975, 7)) ** 2
    assert 8 < size < 80
    assert rate_interval(*flat([[n < count for n in range(10)] for count in counts])) == pytest.approx(
        wilson(0.5, size)
    )
    assert rate_interval(*flat([[0, 1]] * 8)) == pytest.approx(wilson(0.5, 16))


def test_people_who_differ_widen_the_interval_though_the_tasks_do_not():
    cells = list(itertools.product(range(8), range(4)))
    passes, (tasks, people) = [person < 2 for _, person in cells], zip(*cells, strict=True)
    assert rate_interval(passes, tasks) == pytest.approx(wilson(0.5, 32))
    assert rate_interval(passes, tasks, people) == pytest.approx(wilson(0.5, 4))


def test_paired_proportions_give_bonett_and_prices_formula():
    gained, lost, same = 7, 1, 16
    up, down = (gained + 1) / 26, (lost + 1) / 26
    half = stats.norm.ppf(0.975) * math.sqrt((up + down - (up - down) ** 2) / 26)
    assert difference_interval([1] * gained + [-1] * lost + [0] * same) == pytest.approx(
        (up - down - half, up - down + half)
    )
    assert difference_interval([1] * 3)[1] == 1 == -difference_interval([-1] * 3)[0]


def test_pass_k_is_the_share_of_subsets_that_all_pass():
    tasks = [[1, 1, 1, 0], [1, 1, 1, 1], [1, 0, 0, 0]]
    for k in (1, 2, 3, 4):
        subsets = [all(subset) for tries in tasks for subset in itertools.combinations(tries, k)]
        assert pass_power([(sum(tries), 4) for tries in tasks], k) == pytest.approx(sum(subsets) / len(subsets))


@pytest.mark.parametrize("shape", [(0.3, 0.3), (2, 2), (4, 0.4)], ids=["all or nothing", "middling", "near the top"])
@pytest.mark.parametrize(("tasks", "reps"), [(8, 5), (24, 2)])
def test_the_intervals_cover_the_truth(shape, tasks, reps):
    dice, truth, covered, paired = random.Random(1), shape[0] / sum(shape), 0, 0
    for _ in range(500):
        chances = [dice.betavariate(*shape) for _ in range(tasks)]
        base, muto = ([[dice.random() < p * kept for _ in range(reps)] for p in chances] for kept in (1, 0.7))
        low, high = rate_interval(*flat(base))
        covered += low <= truth <= high
        low, high = difference_interval([(sum(a) - sum(b)) / reps for a, b in zip(base, muto, strict=True)])
        paired += low <= truth * 0.3 <= high
    assert min(covered, paired) >= 0.93 * 500


def test_the_human_interval_covers_the_truth_when_people_and_tasks_both_vary():
    dice, covered = random.Random(2), 0
    for _ in range(500):
        skill, ease = ([dice.gauss(0, 1) for _ in range(count)] for count in (12, 24))
        cells = [((person * 8 + slot) % 24, person) for person in range(12) for slot in range(8)]
        passes = [skill[person] + ease[task] + dice.gauss(0, 1) > 0 for task, person in cells]
        low, high = rate_interval(passes, *zip(*cells, strict=True))
        covered += low <= 0.5 <= high
    assert covered >= 0.93 * 500


def test_two_way_clustering_matches_the_formula_of_cameron_gelbach_and_miller():
    dice = random.Random(3)
    skill, ease = ([dice.random() for _ in range(14)] for _ in range(2))
    passes = numpy.array([[dice.random() < (s + e) / 2 for e in ease] for s in skill], dtype=float)
    errors, rate = (passes - passes.mean()) / passes.size, passes.mean()
    by_task, by_person, by_cell = (
        (sums**2).sum() * sums.size / (sums.size - 1) for sums in (errors.sum(0), errors.sum(1), errors)
    )
    assert min(by_task, by_person) > by_cell
    size = rate * (1 - rate) / (by_task + by_person - by_cell) * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 13)) ** 2
    people, tasks = zip(*numpy.ndindex(passes.shape), strict=True)
    assert rate_interval(list(passes.flat), tasks, people) == pytest.approx(wilson(rate, size))
