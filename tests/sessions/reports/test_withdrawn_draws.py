"""A draw that fails its proof is not offered. Sessions stored for it stay whole, and leave the figures."""

import json
from dataclasses import replace

import pytest

from banco.envs import BancoError, Plan, Proof, Scenario, Task, Variant, call, scenario
from banco.envs.catalog import registry
from banco.envs.catalog.variants import AFFORDABLE_CANDIDATES
from banco.sessions.reports.versions import WITHDRAWN
from banco.sessions.runs.task_check import task_problems
from banco.sessions.studies import registry as studies
from banco.sessions.studies.design import Design
from banco.sessions.studies.participation import Participation
from tests.sweeps import sample
from tests.toy_world import TOY

UNSOUND = [3, 92, 192, 305, 396, 426, 663, 676, 725, 763, 764, 789, 994]


@pytest.fixture
def as_released(monkeypatch):
    """Makes problems and digests as 0.2.0 did, until the function that it returns is called."""
    make = registry._problem
    with monkeypatch.context() as patch:
        patch.setattr(registry, "_problem", lambda *named: make(*named).withdrawn or make(*named))
        patch.setattr(registry, "digest_of", lambda problem, *_, **__: problem.digest)
        yield patch.undo


@pytest.mark.parametrize("seeds", sample([range(100)], slow=[range(1000)]))
def test_only_the_unsound_seeds_of_m2_are_drawn_again(seeds):
    assert [seed for seed in seeds if scenario("M2", seed=seed).problem.withdrawn] == sorted(set(UNSOUND) & set(seeds))
    assert not any(task_problems(scenario("M2", seed=seed)) for seed in UNSOUND)
    assert scenario("M2", seed=3).problem.digest == "a0b0257d02ff7032"


def test_check_says_which_seeds_were_drawn_again(banco, records):
    assert (
        "1 seed drawn again; in the first draw of seed 3, another final state" in banco("check M2 --seeds 1-5").stdout
    )
    assert [(one["proved"], one["redrawn"]) for one in records("check M2 --seeds 1-5 --json")] == [(True, [3])]


def test_a_withdrawn_draw_does_not_follow_a_scenario_to_another_problem():
    old = scenario("M2", seed=3).as_drawn(None)
    assert old.twin.problem is old.problem is scenario("M2", seed=3).problem.withdrawn
    assert replace(old, seed=92).problem is scenario("M2", seed=92).problem
    assert registry.following(old).problem is scenario("M3", seed=3).problem


@pytest.mark.parametrize("has_digest", [True, False])
def test_old_sessions_leave_the_figures_only_on_a_withdrawn_draw(as_released, banco, records, store, has_digest):
    old = records("run M2 --seeds 2-4 --muto -p bot:hasty --name old --json")
    as_released()
    if not has_digest:
        store.query("UPDATE sessions SET problem = NULL")
    banco("run M2 --seeds 2-4 --muto -p bot:hasty --name new")
    report = banco("report").stdout
    assert f"Left out: 1 {WITHDRAWN}" in report and "[world" not in report
    compared = banco("compare old new").stdout
    assert f"Left out of A: 1 {WITHDRAWN}" in compared and "2 items" in compared
    mistakes = banco("mistakes").stderr
    assert "in 5 failed sessions" in mistakes and f"1 {WITHDRAWN}" in mistakes
    assert "6 replayed, 0 with a difference" in banco("regrade").stderr
    assert all(records(f"fork {one['id']} --at 1 --json")[0]["labels"] == one["labels"] for one in old)


@pytest.mark.parametrize("has_digest", [True, False])
def test_they_are_exported_and_imported_whole(as_released, banco, records, store, tmp_path, has_digest):
    banco("run M2 --seeds 2-3 --twins -p bot:hasty")
    as_released()
    if not has_digest:
        store.query("UPDATE sessions SET problem = NULL, shortcut = NULL")
    exported, other = banco("export").stdout, f"--db {tmp_path}/other.db"
    banco(f"import - {other}", input=exported)
    assert banco(f"export {other}").stdout == exported
    assert f"Left out: 2 {WITHDRAWN}" in banco(f"report {other}").stdout
    for then, now in zip(exported.splitlines(), records("grade -", input=exported), strict=True):
        assert now["diagnosis"] == json.loads(then)["diagnosis"] and not now.get("other_words")


@pytest.mark.parametrize("paired", ["--twins", "--paired"])
def test_a_half_done_run_is_resumed(as_released, banco, records, store, paired):
    banco(f"run M2 --seeds 2-4 {paired} -p bot:oracle --name r")
    as_released()
    store.query("DELETE FROM sessions WHERE seed = 4 OR (seed = 3 AND env != world)")
    store.query("UPDATE sessions SET ending = 'interrupted', passed = NULL, outcome = NULL, diagnosis = NULL")
    for table in ("calls", "attempts"):
        store.query(f"DELETE FROM {table} WHERE turn > 1")
    banco("run --resume r")
    assert [one["passed"] for one in records("export")] == [True] * 6
    assert f"Left out: {2 if paired == '--paired' else 1} {WITHDRAWN}" in banco("report").stdout


def test_a_participant_goes_on_in_the_draw_that_they_began(as_released, store):
    studies.create(store, Design("pilota", 1, ["M2"], twins=False, levels="0"))
    store.query("UPDATE assignments SET seed = 3")
    sitting = Participation(store, "pilota", "P01")
    sitting.consent()
    begun = sitting.open_task().scenario.problem
    sitting.play(begun.plan.reads[0])
    sitting.leave()
    as_released()
    session = sitting.open_task()
    sitting.play(begun.plan.solution)
    sitting.play([])
    assert session.log.verdict.passed and sitting.progress() == (1, 1)


def lend(title):
    return [call("presta", titolo=title)]


def library(candidates):
    """The rule lends the first of the fullest shelves, and overlooks a tie that the proof sees."""

    def generate(task, dice):
        state = TOY.start
        for title in state["libri"]:
            state = state.update("libri", title, copie=dice.between(1, 3))
        return Variant(state, {})

    def rule(state):
        return Plan(lend(max(state.rows("libri"), key=lambda book: book["copie"])["titolo"]))

    def meets(before, after):
        most = max(book["copie"] for book in before.rows("libri"))
        return before["libri"][after.rows("prestiti")[0]["titolo"]]["copie"] == most

    task = Task("B1", "presta", "Presta il libro che ha più copie.", rule, proof=Proof(candidates, meets))
    return replace(TOY, tasks=[task], generate=generate)


def unsound_seeds(world):
    return [seed for seed in range(1, 9) if task_problems(Scenario(world, world.tasks[0], seed=seed))]


def test_an_own_world_s_draws_must_pass_its_proof():
    world = library(lambda state: map(lend, state["libri"]))
    unproved = replace(world, tasks=[replace(world.tasks[0], prove_when_drawn=False)])
    redrawn = [seed for seed in range(1, 9) if Scenario(world, world.tasks[0], seed=seed).problem.withdrawn]
    assert unsound_seeds(world) == [] != redrawn == unsound_seeds(unproved)


def test_a_large_proof_is_left_to_check():
    world = library(lambda state: [*map(lend, state["libri"]), *[lend("?")] * AFFORDABLE_CANDIDATES])
    assert unsound_seeds(world)


def test_a_proof_that_no_draw_passes_is_named():
    world = library(lambda state: [])
    with pytest.raises(BancoError, match="in 200 tries; in the last, no candidate meets the request"):
        _ = Scenario(world, world.tasks[0], seed=1).problem


@pytest.mark.parametrize("seeds_of_b", ["2-4", "2"])
def test_the_gate_does_not_pass_over_an_item_that_a_played_only_on_a_withdrawn_draw(
    as_released, banco, records, seeds_of_b
):
    banco("run M2 --seeds 2-3 -p bot:oracle --name old")
    as_released()
    banco(f"run M2 --seeds {seeds_of_b} -p bot:oracle --name new")
    result = banco("compare old new --check --margin 100", status=4)
    assert "changed since A played them: M2 (1 of the 2 items of A)" in result.stderr
    assert "Play A again" in result.stderr
    assert [item["seed"] for item in records("compare old new --json")[0]["not_compared"]] == [3]
    banco("run M2 --seeds 3 -p bot:oracle --name old-again")
    banco("run M2 --seeds 2-4 -p bot:oracle --name newest")
    banco("compare bot:oracle newest --check --margin 100")
