"""The appointment book's levels are sound, and rules that need no reasoning fail them. BANCO_SEEDS tries more."""

import json
import os
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product
from math import prod
from statistics import mean

import pytest

from banco.envs import call, scenario
from banco.envs.catalog.proving import objections
from banco.envs.contract.dice import Dice
from banco.envs.worlds.agenda.tasks.g9_therapist_away.absence import Absence
from banco.envs.worlds.agenda.tasks.g9_therapist_away.difficulty import count_guesses, demand_by_quarter
from banco.envs.worlds.agenda.tasks.g9_therapist_away.greedy import forced_moves
from banco.envs.worlds.agenda.tasks.g9_therapist_away.search import Sweep, bits_of, placements, schedules
from banco.graders.states.trace import Trace
from banco.graders.verdict import judge
from banco.sessions.runs.task_check import task_problems
from tests.envs.worlds.agenda_shortcuts import shortcuts_of
from tests.sweeps import one_in, sample

MORE = int(os.environ.get("BANCO_SEEDS", 0))
TRAPS = {
    **dict.fromkeys(("G1", "G4", "G6"), "gap-too-short"),
    **{"G2": "wrong-band", "G3": "past-closing", "G5": "cancelled-another"},
    **{"G7": "booked-elsewhere", "G8": "closed-hour"},
}


def seeds(count):
    return range(1, max(count, MORE) + 1)


@cache
def draws(task, level, count):
    return [scenario(task, seed=seed, level=level).problem for seed in seeds(count)]


@cache
def rates(task, level, count):
    drawn = draws(task, level, count)
    return {
        name: mean(one.after(rule(one.start, **one.params)) == one.goal for one in drawn)
        for name, rule in shortcuts_of(drawn[0].task).items()
    }


@pytest.mark.parametrize("task", TRAPS)
def test_both_levels_are_sound(task):
    for level in (0, 1):
        assert [flaw for seed in seeds(1) for flaw in task_problems(scenario(task, seed=seed, level=level))] == []


@pytest.mark.parametrize("task", one_in(4, TRAPS))
def test_level_one_has_every_branch_and_its_trap_and_no_fixed_rule(task):
    drawn = draws(task, 1, 30)
    assert len({len(one.plan.solution) for one in drawn}) == 2
    assert mean(TRAPS[task] in {trap.label for trap in one.plan.traps} for one in drawn) >= 0.5
    assert max(rates(task, 1, 30).values()) <= 0.6


@pytest.mark.slow
def test_the_first_shortcut_passes_level_zero_and_fails_level_one():
    assert mean(next(iter(rates(task, 0, 3).values())) for task in TRAPS) >= 0.9
    assert mean(next(iter(rates(task, 1, 30).values())) for task in TRAPS) < 0.25


@pytest.mark.slow
def test_the_best_rule_of_each_task_passes_under_a_third():
    """The limit is looser on few seeds, where the best of many rules is partly lucky."""
    assert mean(max(rates(task, 1, 30).values()) for task in TRAPS) < (0.33 if MORE >= 200 else 0.42)


@pytest.mark.parametrize("level", sample([1, 3, 6], slow=[2, 4, 5, 7, 8, 9, 10]))
def test_g9_is_sound_and_needs_a_search(level):
    for seed in seeds(1):
        assert task_problems(scenario("G9", seed=seed, level=level)) == []
    if level >= 3:
        assert max(rates("G9", level, 1).values()) <= 0.1
        for one in draws("G9", level, 1):
            options = Absence(one.start, **one.params).options
            assert prod(map(len, options.values())) > 50
            assert len(forced_moves(options)) < len(options)


@pytest.mark.parametrize(("level", "least"), [(6, 35), (7, 120), (8, 400), (9, 1200), (10, 2000)])
def test_the_upper_levels_leave_time_to_spare_and_need_a_long_search(level, least):
    for one in draws("G9", level, 1):
        absence = Absence(one.start, **one.params)
        assert absence.free.bit_count() > sum(absence.sizes)
        assert count_guesses(absence.options, least) == least
        assert max(map(len, absence.windows)) <= 7
        wanted = demand_by_quarter(absence.options)
        assert min(wanted[at] for at in bits_of(absence.free)) >= (2 if level >= 8 else 0)


def test_the_sweep_finds_what_trying_everything_finds():
    dice, free, counts = Dice("sweep"), 0b1111_00_11111_0, set()
    for _ in range(40):
        options = {patient: sorted(dice.some(placements(free, size), 3)) for patient, size in enumerate((2, 1, 3, 2))}
        apart = [masks for masks in product(*options.values()) if sum(masks).bit_count() == 8]
        assert sorted(tuple(found[one] for one in options) for found in schedules(options)) == apart
        sweep = Sweep({patient: [] for patient in options}, free)
        for patient, masks in options.items():
            sweep.allow({patient: masks})
        assert {mask for mask in options[0] if sweep.others_fit(0, mask)} == {masks[0] for masks in apart}
        counts.add(len(apart))
    assert counts > {0, 1, 2}


def test_forced_moves_are_not_guesses():
    assert count_guesses({0: [1], 1: [1, 2], 2: [1, 2, 4]}, 100) == 0
    assert count_guesses({0: [1, 2], 1: [1, 2]}, 100) == 1


def test_the_top_has_fourteen_patients_and_is_quick_to_read():
    (top, *_) = draws("G9", 10, 1)
    reads = [read for turn in top.plan.reads for read in turn]
    text = top.system + top.prompt + "".join(json.dumps(top.world.apply(top.start, read).result) for read in reads)
    assert len(top.plan.solution) == 14
    assert len(reads) + 14 < top.world.max_turns / 2
    assert len(text) / 2 < 12_000


def test_the_proof_sees_a_second_arrangement():
    written = scenario("G9").problem
    assert task_problems(scenario("G9")) == []
    loose = [(name, (("2026-07-06", "14:00", "18:00"),)) for name, _ in written.params["pazienti"]]
    other = replace(written, params={**written.params, "pazienti": loose})
    vars(other)["plan"] = written.plan
    assert list(objections(other))


def test_a_wrong_move_is_explained_and_can_be_repaired():
    problem = scenario("G9").problem
    greedy = call("sposta", appuntamento_id="a19", data="2026-07-06", ora="14:00")
    assert "only if Carlo Monti has Monday 14:00" in judge(Trace(problem, [greedy])).explanation
    absent = call("sposta", appuntamento_id="A20", data="2026-07-08", ora="10:00")
    assert "Carlo Monti cannot come" in judge(Trace(problem, [absent])).explanation
    for one in (problem, *draws("G9", 6, 1)):
        assert Counter(step.tool for step in one.world.repair(one.start, one.goal)).keys() == {"sposta"}
        for trap in one.plan.traps:
            assert not Trace(one, [*trap.route, *one.world.repair(one.after(trap.route), one.goal)]).gap
