"""Italian minus English and recovery after the first ko, on simulated players whose true figures are known.

`BANCO_SIMULATED_PLAYERS=1000 pytest -s` runs a larger simulation, and prints what it finds.
"""

import json
import os
import random
from statistics import fmean

import pytest

from banco.sessions.reports import effects
from banco.sessions.reports.grouping import Scope, select_sessions
from tests.sessions.reports.simulated import Simulation
from tests.sweeps import sample

PLAYERS = int(os.environ.get("BANCO_SIMULATED_PLAYERS", 60))
RATES = {"M1": 0.9, "M2": 0.75, "M3": 0.6, "M4": 0.5, "M5": 0.4, "M6": 0.3}
EASY = ("M1", "M2", "M3")
AMOUNTS = ("full", "cause", "code", "none")


@pytest.fixture
def simulation(store):
    return Simulation(store, RATES)


def measured(store, simulation):
    simulation.save()
    return effects.measure(store, select_sessions(store, Scope()).players)


def check(estimates, name):
    """Takes the true value, the estimate and the interval of each player."""
    errors = [value - truth for truth, value, _ in estimates]
    coverage = fmean(low - 1e-9 <= truth <= high + 1e-9 for truth, _, (low, high) in estimates)
    print(f"\n{name}: {len(errors)} players, bias {fmean(errors):+.3f}, coverage {coverage:.3f}", end="")
    assert len(errors) > PLAYERS * 0.9 and coverage >= 0.93
    assert abs(fmean(errors)) < 3.5 * (fmean(error**2 for error in errors) / len(errors)) ** 0.5


DESIGNS = {
    "equal": lambda task, lang: 5,
    "one try": lambda task, lang: 1,
    "unequal tries": lambda task, lang: 8 if (task in EASY) == (lang == "it") else 2,
    "unequal tasks": lambda task, lang: 0 if (task, lang) in (("M1", "en"), ("M6", "it")) else 4,
}


@pytest.mark.parametrize("gap", sample([0.25], slow=[0]))
@pytest.mark.parametrize("design", DESIGNS)
def test_the_language_gap_is_unbiased_and_its_interval_covers_it(store, simulation, design, gap):
    chance = random.Random(f"{design} {gap}")
    for player in range(PLAYERS):
        for task, rate in RATES.items():
            for lang in ("it", "en"):
                for _ in range(DESIGNS[design](task, lang)):
                    simulation.add(f"m{player}", task, int(chance.random() < rate - gap * (lang == "en")), lang)
    found = [row.contrast.difference for row in measured(store, simulation)[0]]
    check([(gap, one.value, one.these_tasks) for one in found], f"language, {design}, {gap}")


@pytest.mark.slow
@pytest.mark.parametrize("step", [0.08, 0])
@pytest.mark.parametrize("design", ["paired with faults", "unequal", "paired", "unpaired"])
def test_recovery_is_unbiased_and_its_intervals_cover_it(store, simulation, design, step):
    """Hard tasks meet more kos. A start has its own luck, which the sessions that share it have in common."""
    chance, truths = random.Random(f"{design} {step}"), {}

    def try_once(player, task, amounts):
        met_a_ko, luck, first = chance.random() < 1.2 - RATES[task], chance.random(), None
        for amount in amounts:
            draw = luck if chance.random() < 0.7 else chance.random()
            passed = int(not met_a_ko or draw < RATES[task] - step * AMOUNTS.index(amount))
            if design == "paired with faults" and amount == "code" and chance.random() < 0.3:
                passed = None
            made = simulation.add(player, task, passed, feedback=amount, kos=int(met_a_ko), parent=first)
            first = first or made

    for player in range(PLAYERS):
        for task in RATES:
            for amounts in [AMOUNTS] if design.startswith("paired") else [[amount] for amount in AMOUNTS]:
                tries = 4
                if design == "unequal":
                    tries = 7 if (task in EASY) == (amounts == ["full"]) else 2
                    tries *= (task, *amounts) != ("M6", "full")
                for _ in range(tries):
                    try_once(f"m{player}", task, amounts)
    rows = measured(store, simulation)[1]
    for index, amount in enumerate(AMOUNTS):
        at_amount = [row for row in rows if row.groups[0].item.feedback == amount]
        truths = [fmean(RATES[task] for task in {group.item.task for group in row.groups}) for row in at_amount]
        rates = [
            (truth - step * index, row.rate, row.interval_these_tasks)
            for truth, row in zip(truths, at_amount, strict=True)
        ]
        check(rates, f"recovery, {design}, {step}, {amount}")
        if index:
            changes = [(-step * index, row.change.value, row.change.these_tasks) for row in at_amount if row.change]
            check(changes, f"change, {design}, {step}, {amount}")


def test_recovery_uses_only_the_starts_that_every_amount_continued(banco, simulation):
    for base, cause in [(1, 1), (1, 0), (0, 0), (1, None)]:
        start = simulation.add("m", "M1", base, kos=1)
        simulation.add("m", "M1", cause, feedback="cause", kos=2, parent=start)
    simulation.add("m", "M1", 1, feedback="cause", parent=simulation.add("m", "M1", 1))  # no ko
    simulation.add("m", "M1", 1, kos=1)  # not paired
    simulation.add("m", "M2", 0, kos=1)  # not played with cause
    simulation.save()
    rows = json.loads(banco("report --json").stdout)["recovery"]
    assert [(row["feedback"], row["recovered"], row["shared_starts"], row["tasks"], row["change"]) for row in rows] == [
        ("full", [2, 3], 3, 1, None),
        ("cause", [1, 3], 3, 1, -0.33333333),
    ]


def test_a_shared_start_narrows_the_interval_of_the_change(store, simulation):
    for player in ("paired", "apart"):
        for passed in [0, 1] * 10:
            start = simulation.add(player, "M1", passed, kos=1)
            simulation.add(player, "M1", passed, feedback="code", kos=1, parent=start if player == "paired" else None)
    highs = {row.player.name: row.change.these_tasks[1] for row in measured(store, simulation)[1] if row.change}
    assert highs["paired"] < 0.2 < 0.3 < highs["apart"]


def test_an_amount_that_shares_no_problem_does_not_hide_the_others(store, simulation):
    for task, amount in [("M1", "full"), ("M1", "cause"), ("M1", "none"), ("M2", "code")]:
        simulation.add("m", task, 1, feedback=amount, kos=1)
    assert [row.groups[0].item.feedback for row in measured(store, simulation)[1]] == ["full", "cause", "none"]
