"""Where each surprise applies, that it is fair there, and how the bots meet it."""

from dataclasses import replace

import pytest

from banco.envs import scenario, select
from banco.envs.catalog.fairness import telling_reads, why_not
from banco.envs.contract.call import call
from banco.envs.contract.ko import Refusal
from banco.envs.contract.state import State
from banco.envs.contract.surprises import SURPRISES
from banco.envs.contract.tools import reads
from banco.envs.contract.wording import SHARED_TEXT
from banco.graders.states.trace import Trace
from banco.sessions.players.bots import Bot, hasty, oracle
from banco.sessions.runs.task_check import task_problems
from tests.playing import begun

APPLIES = {
    "busy": "G1 G2 G3 G4 G5 G6 G8 M1 M2 M3 M4 M5 M6 M8 X1 X2 X3 X4 X5 X7 X8",
    "stale": "G1 G2 G3 G4 G8 M2 M3 M5 M6 X1 X3 X4 X5 X7",
    "lost": "G1 G2 G3 G4 G5 G6 G8 M1 M8 X1 X3 X4 X5 X7",
}


def play(strategy, task, surprise, mute):
    chosen = scenario(task, mute=mute, surprise=surprise)
    return Bot(strategy, chosen.problem).play_out(begun(chosen, "bot"))


def in_world(task, **changes):
    problem = scenario(task).problem
    return replace(problem, world=replace(problem.world, **changes))


@pytest.mark.parametrize("surprise", SURPRISES)
def test_where_a_surprise_applies_and_that_it_is_fair(surprise):
    applying = [one for one in select() if not why_not(one.problem, surprise)]
    assert sorted(one.task.id for one in applying) == APPLIES[surprise].split()
    sample = [one.with_surprise(surprise) for one in applying if one.task.id in ("G4", "G5", "M2", "M8", "X5")]
    assert [text for one in sample for text in task_problems(one)] == []


@pytest.mark.parametrize(
    ("task", "surprise", "why"),
    [
        ("X2", "lost", "what became of prenota_hotel"),
        ("X2", "stale", "sent in the same turn"),
        ("X8", "lost", "from someone else's"),
        ("G6", "stale", "leave one right answer"),
        ("G7", "busy", "no write"),
    ],
)
def test_the_reason_that_it_does_not_apply(task, surprise, why):
    assert why in why_not(scenario(task).problem, surprise)


def test_the_changed_problem_must_pass_the_proof():
    assert "after the change the two best" in why_not(scenario("M5", seed=4, level=1).problem, "stale")


def test_a_look_up_outside_the_plan_counts_and_so_do_the_turns():
    @reads("Elenca i riordini.")
    def riordini(state: State) -> dict:
        return {"riordini": state.rows("riordini")}

    listed = in_world("M5", tools=(*scenario("M5").world.tools, riordini))
    assert why_not(listed, "lost") is None
    assert call("riordini") in telling_reads(listed, listed.start, listed.plan.solution[0])
    assert "turns" in why_not(in_world("G1", max_turns=4), "lost")


def test_check_finds_a_surprise_that_leaves_too_few_turns():
    chosen = scenario("G1")
    short = replace(chosen, world=replace(chosen.world, max_turns=3))
    assert task_problems(short) == []
    assert "does not lead to a pass in time" in task_problems(replace(short, surprise="busy"))[0]


@pytest.mark.parametrize("surprise", SURPRISES)
def test_it_strikes_the_right_write_once_however_spelled_and_not_the_undoing_of_a_mistake(surprise):
    problem = scenario("G1").problem
    (right,) = problem.plan.solution
    wrong = next(trap for trap in problem.plan.traps if trap.label == "missed-first-slot").route[0]
    key = Trace(problem, [wrong]).effects[0].result["id"]
    spelled = call("prenota", **{**right.args, "cliente": "BIANCHI mario", "servizio": "Consulenza"})
    trace = Trace(problem, [wrong, call("annulla", appuntamento_id=key), spelled, right], surprise)
    assert [effect.surprise for effect in trace.effects] == [None, None, surprise, None]
    assert not trace.blamed


def test_the_oracle_goes_by_what_it_reads_after_the_same_bare_ko():
    logs = {surprise: play(oracle, "X4", surprise, mute=True) for surprise in SURPRISES}
    assert all(log.verdict.passed for log in logs.values())
    assert all([step.call.tool for step in log.steps[1:3]] == ["prenota_volo", "cerca_voli"] for log in logs.values())
    busy, stale, lost = ([step.call for step in log.steps] for log in logs.values())
    assert (busy[3:], lost[3:]) == ([busy[1]], [])
    assert stale[3].args["volo_id"] != stale[1].args["volo_id"]


@pytest.mark.parametrize(("task", "surprise"), [("M1", "busy"), ("G1", "stale"), ("X4", "stale"), ("X4", "lost")])
def test_hasty_passes_only_where_the_ko_explains(task, surprise):
    base, muto = (play(hasty, task, surprise, mute) for mute in (False, True))
    assert (base.verdict.passed, muto.verdict.passed, muto.end) == (True, False, "finished")


def test_both_kos_have_a_gloss():
    for refusal in (Refusal("busy", SHARED_TEXT), Refusal("lost", SHARED_TEXT)):
        assert refusal.in_words("en") != refusal.text
