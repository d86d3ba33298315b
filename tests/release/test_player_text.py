"""Pins the bytes that players read: prompts, tools, results and kos, over many tasks, seeds, levels and surprises.

The digests were taken from release 0.2.0, and never change. To pin a new task, run

    BANCO_UPDATE_GOLDEN=1 pytest -n0 -m '' tests/release/test_player_text.py
"""

import hashlib
import json
import os
import random
from pathlib import Path

import pytest

from banco.envs import BancoError, Call, scenario
from banco.envs.catalog.registry import worlds
from banco.sessions import Game, Reply
from tests.sweeps import one_in

PINS = Path(__file__).with_name("player_text.json")
LEVELS = [(task.id, level) for world in worlds(False) for task in world.tasks for level in world.levels_of(task)]
SEEDS = (0, 1, 2, 7, 41, 1234, 99991)
WRONG = (
    None,
    "",
    "boh",
    "Niente 9",
    -1,
    0,
    2.5,
    3,
    10**7,
    True,
    [],
    "2026-13-01",
    "2030-01-01",
    "25:00",
    "9:10",
    "13:30",
)


def calls_to_try(problem, dice):
    """Returns the task's own look-ups, traps and solution, among variations of them that meet every kind of ko."""
    plan = problem.plan
    own = [call for calls in (*plan.reads, *(trap.route for trap in plan.traps[:3]), plan.solution) for call in calls]
    rows = [row for table in problem.start.values() for row in table.values()]
    values = [value for row in rows for value in row.values() if isinstance(value, str | int | float)]
    tried = [Call("inventato", {}), Call(own[0].tool, "{"), Call(own[0].tool, {"altro": 1})]
    for tool in problem.world.schemas:
        tried.append(Call(tool["name"], {}))
        for _ in range(3):
            alike = [call for call in own if call.tool == tool["name"]] or own
            known = dice.choice(alike).args
            args = {name: known.get(name, dice.choice(values)) for name in tool["parameters"]["properties"]}
            changed = {name: dice.choice(dice.choice([values, WRONG])) for name in dice.sample(list(args), bool(args))}
            tried += [Call(tool["name"], args), Call(tool["name"], args | changed)]
    return [*dice.sample(own, min(len(own), 25)), *tried]


def read_in(chosen, dice):
    """Returns all that a player is told in one session. It begins with the solution, which a surprise then strikes."""
    with Game(chosen) as game:
        calls = [*(chosen.problem.plan.solution if chosen.surprise else ()), *calls_to_try(chosen.problem, dice)]
        for start in range(0, len(calls), 40):
            game.turn(Reply(calls=calls[start : start + 40]))
        told = game.conversation
        results = [result for turn in told.history for _, result in turn.calls]
        return [told.system, told.prompt, list(told.tools), results, game.record["fingerprint"]]


def sample(task, level):
    dice = random.Random(f"{task} {level}")
    for seed in SEEDS if level <= 1 else SEEDS[1:2]:
        yield read_in(scenario(task, seed=seed, level=level, mute=seed == SEEDS[-1]), dice)
    for surprise in ("busy", "stale", "lost") if level <= 1 else ():
        try:
            yield read_in(scenario(task, level=level, surprise=surprise), dice)
        except BancoError:
            yield f"{surprise} does not apply"


@pytest.mark.parametrize("item", one_in(6, LEVELS), ids="{0[0]}-{0[1]}".format)
def test_a_player_reads_what_the_release_gave(item):
    task, level = item
    pins, name = json.loads(PINS.read_bytes()), f"{task} level {level}"
    digest = hashlib.sha256(json.dumps(list(sample(task, level))).encode()).hexdigest()[:16]
    if name not in pins and os.environ.get("BANCO_UPDATE_GOLDEN") == "1":
        PINS.write_text(json.dumps(pins | {name: digest}, indent=1) + "\n", "utf-8")
    else:
        assert digest == pins[name]
