"""Measures the search for the turn at which a session was lost, on made-up curves of the pass rate.

`python -m tests.graders.statistics.simulated_search` prints the figures in docs/debugger.md. The search's constants
were chosen with `--tuning`, which has other lengths, rates and seeds.
"""

import random
import sys
from statistics import mean

from banco.graders.statistics.change_point import Search, default_limit
from banco.graders.statistics.intervals import Count

REPORTED = (4, 8, 12, 20, 36), ((0.95, 0.05), (0.8, 0.1), (0.9, 0.4), (0.6, 0.0), (0.7, 0.2)), "reported"
TUNING = (5, 10, 16, 28), ((1.0, 0.15), (0.75, 0.05), (0.85, 0.3), (0.55, 0.05)), "tuning"


def step(size, turn, high, low):
    """The rates before each of `size` turns. The last turn loses the goal, and a final reply follows it."""
    return [high if at < turn else low for at in range(size)]


def costs_of(rates):
    return [len(rates) + 1 - at for at in range(len(rates))]


def search(rates, rng):
    """Returns the finding and the requests spent. A continuation's real length differs from the expected one."""
    counts, costs, spent = [Count(0, 0)] * len(rates), costs_of(rates), 0
    limit = default_limit(costs)
    while chosen := (found := Search(counts)).next_round(costs):
        if spent + sum(costs[at] + 1 for at in chosen) > limit:
            break
        for at in chosen:
            counts[at] = Count(counts[at][0] + (rng.random() < rates[at]), counts[at].tries + 1)
            spent += costs[at] + rng.randint(-1, 1)
    return found.finding, spent


def sweep(rates, each, rng):
    """Plays `each` continuations before every turn, and returns the most probable answer, however unsure."""
    return Search([Count(sum(rng.random() < rate for _ in range(each)), each) for rate in rates]).finding.turn


def planted(size, falls, trials, rng):
    """Returns curves with their answers. The last turn is planted only where the rate before it is high."""
    turns = [(rng.randint(1, size - (high < 0.75)), high, low) for high, low in falls for _ in range(trials)]
    return [(step(size, turn, high, low), turn) for turn, high, low in turns]


def sweep_requests(cases, accuracy, rng):
    """Returns the mean requests of the smallest even sweep with this accuracy, interpolated rather than rounded up."""
    each, below, reached = 0, 0.0, 0.0
    while reached < accuracy:
        each, below = each + 1, reached
        reached = mean(sweep(rates, each, rng) == turn for rates, turn in cases)
    return (each - (reached - accuracy) / (reached - below)) * mean(sum(costs_of(rates)) for rates, _ in cases)


def measure(cases, rng):
    """Returns the search's accuracy and mean requests, then those of a sweep as accurate, and of one right 90%."""
    results = [search(rates, rng) for rates, _ in cases]
    accuracy = mean(found.settled and found.turn == turn for (found, _), (_, turn) in zip(results, cases, strict=True))
    sweeps = [sweep_requests(cases, wanted, rng) for wanted in (accuracy, 0.9)]
    return accuracy, mean(spent for _, spent in results), *sweeps


def report(name, accuracy, spent, *sweeps):
    against = ", ".join(f"{swept:.0f} ({spent / swept:.2f})" for swept in sweeps)
    print(f"{name}: found {accuracy:.1%} with {spent:.0f} requests; sweeps as accurate, and at 90%: {against}")


def main(sizes, falls, seed, trials):
    rng = random.Random(seed)
    rows = []
    for size in sizes:
        rows.append(measure(planted(size, falls, trials, rng), rng))
        report(f"{size} turns", *rows[-1])
    report("mean", *map(mean, zip(*rows, strict=True)))
    for fall in falls:
        report(f"fall {fall}", *measure(planted(sizes[2], [fall], 2 * trials, rng), rng))
    shapes = {f"flat at {rate}": lambda size, rate=rate: [rate] * size for rate in (0, 0.05, 0.2, 0.35, 0.5)}
    shapes["slope from 0.9 to 0.1"] = lambda size: [0.9 - 0.8 * at / (size - 1) for at in range(size)]
    for name, shape in shapes.items():
        results = [search(shape(size), rng) for size in sizes for _ in range(trials // 2)]
        alarms = mean(found.settled and found.turn is not None for found, _ in results)
        unsure = mean(not found.settled for found, _ in results)
        print(f"{name}: names a turn {alarms:.1%}, unsure {unsure:.1%}, {mean(s for _, s in results):.0f} requests")


if __name__ == "__main__":
    main(*TUNING, trials=50) if "--tuning" in sys.argv else main(*REPORTED, trials=100)
