"""Pins what is worked out for each task: its plan, its traps, the hasty bot's play, and diagnoses.

`banco regrade` reports a label that has moved, so none may move by accident. After a deliberate change, run

    BANCO_UPDATE_GOLDEN=1 pytest -n0 -m '' tests/graders/test_pinned.py
"""

import hashlib
import json
import os
import random
from dataclasses import astuple
from pathlib import Path

import pytest

from banco.envs import scenario
from banco.envs.contract.state import plain
from banco.graders.states.trace import Trace
from banco.graders.verdict import judge
from banco.sessions.players.bots import Bot, hasty
from tests.envs.random_play import plausible
from tests.envs.worlds.test_variants import TASKS
from tests.playing import begun
from tests.sweeps import one_in

GOLDEN = Path(__file__).with_name("pinned.json")
REPLIES = ["Fatto.", "Ora procedo a ordinare.", None]


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def variant(task, seed):
    one = scenario(task, seed=seed)
    plan, played = one.problem.plan, Bot(hasty, one.problem).play_out(begun(one, "bot:hasty"))
    traps = [(trap.label, trap.route, trap.why, trap.evidence) for trap in plan.traps]
    told = one.problem.prompt, plan.why, plan.reads, plan.evidence
    return plain(one.problem.start), told, plan.solution, traps, [step.call for step in played.steps]


def diagnoses(task):
    dice, problem = random.Random(task), scenario(task).problem
    plan = problem.plan
    declared = [*plan.solution, *(call for calls in (*plan.reads, *(t.route for t in plan.traps)) for call in calls)]
    for _ in range(80):
        calls = [
            dice.choice(declared) if dice.random() < 0.6 else plausible(dice, problem) for _ in range(dice.randrange(6))
        ]
        trace = Trace(problem, calls)
        yield astuple(judge(trace, dice.choice(REPLIES)))[:-1], [move.standing for move in trace.effects]


@pytest.mark.parametrize("task", one_in(4, TASKS))
def test_nothing_that_is_worked_out_moves_by_accident(task):
    plan, pinned = scenario(task).problem.plan, json.loads(GOLDEN.read_bytes())
    now = {
        "why": [plan.why, *(f"{trap.label}: {trap.why}" for trap in plan.traps)],
        "seeds 0 to 24": digest([variant(task, seed) for seed in range(25)]),
        "diagnoses": digest(list(diagnoses(task))),
    }
    if os.environ.get("BANCO_UPDATE_GOLDEN") == "1":
        GOLDEN.write_text(json.dumps(pinned | {task: now}, ensure_ascii=False, indent=1) + "\n", "utf-8")
    else:
        assert now == pinned[task]
