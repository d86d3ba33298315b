"""The warehouse's levels are sound, and no rule passes them without reasoning. BANCO_SEEDS raises the counts."""

import json
import os
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest

from banco.envs import scenario
from banco.envs.catalog.proving import objections
from banco.envs.contract.call import call
from banco.envs.contract.dice import Dice
from banco.envs.worlds.magazzino.tasks.m9_most_orders.generator import LEVELS
from banco.envs.worlds.magazzino.tasks.m9_most_orders.search import fits, needs_and_stock, search_effort, sets_that_fit
from banco.graders.states.goal_distance import gap
from banco.graders.states.trace import Trace
from banco.graders.verdict import judge
from banco.sessions.runs.task_check import task_problems
from tests.envs.worlds.warehouse_shortcuts import shortcuts_of
from tests.sweeps import slow

SEEDS = int(os.environ.get("BANCO_SEEDS", "0"))
TASKS = [f"M{n}" for n in range(1, 9)]


@cache
def drawn(task, level, count):
    return [scenario(task, seed=seed, level=level).problem for seed in range(1, max(count, SEEDS) + 1)]


def rates(variants):
    passes = Counter()
    for problem in variants:
        verdicts = {}  # many rules make the same writes
        for name, rule in shortcuts_of(problem.task).items():
            writes = rule(problem.start, **problem.params)
            if (key := repr(writes)) not in verdicts:
                verdicts[key] = not gap(problem, problem.after(writes), problem.goal)
            passes[name] += verdicts[key]
    return {name: count / len(variants) for name, count in passes.items()}


@pytest.mark.parametrize(
    ("task", "level"),
    [*((task, 1) for task in TASKS), *(("M9", n) for n in range(1, 8)), *(slow("M9", n) for n in range(8, 11))],
)
def test_every_level_is_sound(task, level):
    for seed in range(max(SEEDS, 1 if task in ("M4", "M9") else 4)):
        assert task_problems(scenario(task, seed=seed, level=level)) == [], seed


def test_m6_says_to_abstain_from_level_1():
    assert [("non ordinare nulla" in scenario("M6", level=n).problem.prompt) for n in (0, 1)] == [False, True]


@pytest.mark.parametrize("task", [*TASKS, "M9"])
def test_a_proof_objects_to_a_rule_that_stops_short(task):
    problem = next(problem for problem in drawn(task, 1, 50) if problem.plan.solution)
    short = replace(problem.plan, solution=problem.plan.solution[:-1])
    assert list(objections(replace(problem, task=replace(problem.task, rule=lambda state, **_: short))))


def test_the_first_shortcut_passes_level_0_and_none_passes_level_1():
    assert sum(next(iter(rates(drawn(task, 0, 6)).values())) for task in TASKS) / 8 > 0.85
    best = [max(rates(drawn(task, 1, 50)).values()) for task in TASKS]
    # The best of thirty rules on few seeds is luckier than it is on many.
    assert max(best) <= 0.6 and sum(best) / 8 < (0.33 if SEEDS >= 400 else 0.38), best


@pytest.mark.parametrize("ignored", ["budget", "giorni"])
def test_m6_fails_whoever_ignores_one_limit(ignored):
    variants = drawn("M6", 1, 50)
    lax = [variant.task.rule(variant.start, **{**variant.params, ignored: 10**6}).solution for variant in variants]
    assert sum(calls == variant.plan.solution for calls, variant in zip(lax, variants, strict=True)) <= 0.6 * len(
        variants
    )


def test_m7_fails_whoever_reorders_what_can_be_had():
    variants = drawn("M7", 1, 50)
    assert sum("forced-a-reorder" in [trap.label for trap in variant.plan.traps] for variant in variants) >= 0.4 * len(
        variants
    )


@pytest.mark.parametrize("task", TASKS)
def test_level_1_sets_its_trap_and_sometimes_asks_for_nothing(task):
    plans = [problem.plan for problem in drawn(task, 1, 50)]
    assert sum(bool(plan.traps) for plan in plans) >= len(plans) / 2
    assert any(not plan.solution for plan in plans) == (task != "M5")


@pytest.mark.parametrize("level", [4, 7, 10])
def test_no_greedy_rule_passes_the_upper_levels(level):
    assert max(rates(drawn("M9", level, 4)).values()) <= 0.1


def test_no_order_is_forced_in_or_out_at_the_top():
    """Checks the stock of each article, and of all together, against the smallest other orders."""
    for problem in drawn("M9", 10, 4):
        (needs, stock), count = needs_and_stock(problem.start), problem.params["quanti"]
        needs, stock = [[*need, sum(need)] for need in needs], [*stock, sum(stock)]
        for n, need in enumerate(needs):
            columns = [sorted(column) for column in zip(*needs[:n], *needs[n + 1 :], strict=True)]
            assert fits([sum(column[:count]) for column in columns], stock)
            assert fits([units + sum(column[: count - 1]) for units, column in zip(need, columns, strict=True)], stock)


@pytest.mark.parametrize("level", [7, 10])
def test_the_upper_levels_are_dense_leave_an_uneven_spare_and_take_a_long_search(level):
    least = LEVELS[level - 1].least_effort
    for problem in drawn("M9", level, 4):
        needs, stock = needs_and_stock(problem.start)
        spare = needs_and_stock(problem.goal)[1]
        assert all(map(all, needs))
        assert sum(spare) > 3 * len(spare) and max(spare) > min(spare) + 1
        assert search_effort(needs, stock, problem.params["quanti"], least) == least >= 500


def test_effort_counts_cases_until_the_answer():
    needs = [(4, 4), (1, 3), (3, 1)]
    assert search_effort(needs, (3, 3), 2, 99) == 1  # the bounds bar everything
    assert search_effort(needs, (5, 5), 2, 99) == 3  # they bar the first order
    assert search_effort(needs, (6, 6), 2, 99) == 5  # it has to be tried, and taken back
    assert search_effort(needs, (6, 6), 2, 2) == 2


def test_the_search_agrees_with_trying_every_set():
    dice = Dice("packings")
    needs = [[dice.between(0, 6) for _ in range(3)] for _ in range(16)]
    sets = [list(s) for s in combinations(range(16), 4) if all(sum(needs[n][a] for n in s) <= 10 for a in range(3))]
    assert sets and sorted(sets_that_fit(needs, [10] * 3, 4)) == sets


def test_the_top_is_short_to_read_and_a_wrong_shipment_loses_it_with_a_reason():
    problem = drawn("M9", 10, 4)[0]
    plan, world = problem.plan, problem.world
    reads = [read for turn in plan.reads for read in turn]
    assert (len(problem.start["ordini"]), len(problem.start["articoli"])) == (24, 8)
    assert 2 * (len(reads) + len(plan.solution)) < world.max_turns
    assert len(json.dumps([world.apply(problem.start, read).result for read in reads])) < 12_000
    route = plan.traps[0].route
    assert Trace(problem, route).standing == "lost"
    assert plan.blame(route[-1]).startswith(f"{route[-1].args['ordine_id']} takes ")
    assert plan.blame(plan.solution[0]) is None


@pytest.mark.parametrize(
    ("shipped", "trap", "other"),
    [("ORD-351 ORD-354", "used-the-reserve", "wrong-order"), ("ORD-354 ORD-351", "wrong-order", "used-the-reserve")],
)
def test_two_traps_that_end_alike_are_told_apart_by_the_route_taken(shipped, trap, other):
    """The urgent ORD-351 leaves the stock below its minimum, and just enough for ORD-354."""
    problem = scenario("M8", seed=15, level=1).problem
    assert "solo se dopo resta almeno la scorta minima" in problem.prompt
    labels = judge(Trace(problem, [call("evadi_ordine", ordine_id=key) for key in shipped.split()])).evidence
    assert trap in labels and other not in labels
