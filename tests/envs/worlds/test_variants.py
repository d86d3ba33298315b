import hashlib
import json
import re
from collections import Counter
from dataclasses import replace
from datetime import date

import pytest

from banco.envs import BancoError, Plan, Scenario, Trap, call, scenario, select
from banco.envs.catalog.registry import worlds
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import plain
from banco.envs.contract.templates import spell
from banco.sessions.runs.task_check import task_problems
from tests.sweeps import sample

DIGESTS = {
    "magazzino-scala": "71066af989a7dd2b",
    "agenda-it": "7a27fb17116e020c",
    "agenda-scala": "60a9ec07d400b934",
    "magazzino-it": "5b55357ea085fffe",
    "viaggi-xhard": "68bd9ed282835b95",
    "viaggi-base": "2fd34c2bf33419d3",
    "viaggi-hard": "efa7ef92ce5d7345",
    "viaggi-scala": "297ec296de9edcb7",
}
LEVEL_DIGESTS = {
    "magazzino-it": "ad62803e19eef699",
    "agenda-it": "087fe0edac34ca47",
    "viaggi-xhard": "da99b1526cb4a68a",
    "magazzino-scala": "b479fe607d043cd0",
    "agenda-scala": "3d26bc2efc291d82",
    "viaggi-scala": "56eedc4478260fec",
}
SEEDS = range(1, 41)
EVERY = select(world.id for world in worlds())
TASKS = [one.task.id for one in EVERY]


def variants(task, seeds=SEEDS):
    return [scenario(task, seed=seed).problem for seed in seeds]


def answers(problem):
    return [tuple(step.args.values()) for step in problem.plan.solution]


@pytest.mark.parametrize("seeds", sample([range(3)], slow=[range(3, 13)]))
@pytest.mark.parametrize("task", TASKS)
def test_variants_are_sound(task, seeds):
    assert [seed for seed in seeds if task_problems(scenario(task, seed=seed))] == []


@pytest.mark.parametrize("task", TASKS)
def test_variants_are_new_and_mostly_trapped(task):
    drawn = variants(task, range(13))
    assert len({json.dumps(plain(problem.start)) for problem in drawn}) == 13
    assert task == "M1" or sum(bool(problem.plan.traps) for problem in drawn) > 6
    idle = {not problem.plan.solution for problem in drawn}
    assert task in ("M6", "X2") or idle == {task in ("M7", "G7", "X6", "H6")}


def test_a_seed_is_the_same_world_in_every_release():
    """Stored sessions and published results name a seed and nothing else, so these digests may never change."""
    digests = {}
    for one in EVERY:
        for offered in variants(one.task.id, (1, 2, 3, 2**31 - 1)):
            problem = offered.withdrawn or offered  # the sessions of a withdrawn draw are still replayed in it
            text = json.dumps([problem.system, problem.prompt, plain(problem.start), answers(problem)])
            digests.setdefault(one.world.id, hashlib.sha256()).update(text.encode())
    assert {world: digest.hexdigest()[:16] for world, digest in digests.items()} == DIGESTS


def test_a_level_is_the_same_world_in_every_release():
    """These may never change either. Each digest covers seed 1 of every task of a world, at every level above 0."""
    digests = {}
    for one in EVERY:
        for level in filter(None, one.levels):
            problem = scenario(one.task.id, seed=1, level=level).problem
            text = json.dumps([problem.digest, answers(problem)])
            digests.setdefault(one.world.id, hashlib.sha256()).update(text.encode())
    assert {world: digest.hexdigest()[:16] for world, digest in digests.items()} == LEVEL_DIGESTS


def test_a_problem_s_digest_is_the_same_in_every_release():
    """Stored sessions are pooled by it, so a change in how it is worked out would set them all apart."""
    digests = (replace(one, surprise=surprise).digest for one in select() for surprise in (None, "stale"))
    assert hashlib.sha256(" ".join(digests).encode()).hexdigest()[:16] == "d7c4b8ed0ab7959a"


def minutes(clock):
    return int(clock[:2]) * 60 + int(clock[3:])


def accepted_slots(problem, tool, **args):
    """Asks the world about every quarter of an hour, which shares nothing with the rules' own arithmetic."""
    slots = [(day, f"{m // 60:02}:{m % 60:02}") for day in problem.start["giorni"] for m in range(540, 1080, 15)]
    return [s for s in slots if not problem.world.apply(problem.start, call(tool, **args, data=s[0], ora=s[1])).code]


@pytest.mark.parametrize("task", ["G1", "G2", "G3", "G6", "G7", "G8"])
def test_the_agendas_answers_agree_with_trying_every_time(task):
    for problem in variants(task, range(8)):
        params = problem.params
        free = accepted_slots(problem, "prenota", cliente="X", servizio=params["servizio"])
        free = [slot for slot in free if task == "G6" or slot[0] == str(params["giorno"])]
        since = {"G2": "14:00", "G8": params.get("ora")}.get(task, "")
        free = [slot for slot in free if since <= slot[1] < ("13:00" if task in ("G6", "G7") else "24:00")]
        assert [answer[2:] for answer in answers(problem)] == (free[-1:] if task == "G3" else free[:1])


@pytest.mark.parametrize("task", ["M2", "M5", "M6"])
def test_the_reorders_agree_with_trying_every_quantity(task):
    for problem in variants(task):
        params, state = problem.params, problem.start
        if task == "M2":
            (order,) = state.rows("ordini", cliente=params["cliente"])
            sku = order["righe"][0]["sku"]
            params = {"sku": sku, "quantita": order["righe"][0]["quantita"] - state["articoli"][sku]["giacenza"]}
            if params["quantita"] <= 0:
                assert answers(problem) == [(order["id"],)]
                continue
        totals = sorted(
            (round(quantity * offer["prezzo_unitario"], 2), (offer["sku"], offer["fornitore"], quantity))
            for offer in state.rows("listini", sku=params["sku"])
            for quantity in range(max(params["quantita"], offer["lotto_minimo"]), 100)
            if offer["giorni_consegna"] <= params.get("giorni", 99)
        )
        assert totals[0][0] < totals[1][0]
        assert answers(problem) == ([totals[0][1]] if totals[0][0] <= params.get("budget", 1e9) else [])


@pytest.mark.parametrize("task", ["X1", "X4", "X5", "X7", "X8"])
def test_the_flight_is_the_one_cheapest_and_its_row_tells_nothing(task):
    places = Counter()
    for problem in variants(task):
        params = problem.params
        rows = problem.start.rows("voli", origine=params["da"], destinazione=params["a"], data=str(params["giorno"]))
        allowed = [
            row
            for row in rows
            if row["posti_disponibili"] >= (3 if task == "X5" else 1)
            and (task not in ("X1", "X5") or not row["scali"])
            and row["partenza"] < row["arrivo"] <= params.get("ora", "23:59")
        ]
        (best,) = (row for row in allowed if row["prezzo"] == min(other["prezzo"] for other in allowed))
        assert {answer[0] for answer in answers(problem)} == {best["id"]}
        places[rows.index(best)] += 1
    assert len(places) == len(rows) and max(places.values()) < 0.6 * len(SEEDS)


@pytest.mark.parametrize(
    ("task", "side"),
    [
        ("M6", lambda p: bool(p.plan.solution)),
        ("X2", lambda p: bool(p.plan.solution)),
        ("M8", lambda p: p.start["ordini"][answers(p)[0][0]]["cliente"] == p.params["primo"]),
        ("X3", lambda p: p.start["voli"][answers(p)[0][0]]["data"] == str(p.params["giorno"])),
    ],
)
def test_seeds_fall_on_both_sides_of_a_branch(task, side):
    assert min(Counter(map(side, variants(task)))[which] for which in (False, True)) >= 5


def test_prompts_are_in_correct_italian():
    assert [spell(date(2026, 9, n), "del n mese") for n in (1, 8, 11, 18)] == [
        *("del 1° settembre", "dell'8 settembre", "dell'11 settembre", "del 18 settembre")
    ]
    wrong = re.compile(
        r"\b(il|del|dal|i) (8|11|8\d\d?)\b|\ba A|\b1 (notti|giorni)|primo domenica|un (consul|prima)|[{}_]"
    )
    assert not [p.prompt for task in TASKS for p in variants(task, range(13)) if wrong.search(p.prompt)]
    for problem in variants("G8", range(13)):
        assert ("prenotala" in problem.prompt) == ("chiede una" in problem.prompt)
        assert f"venerdì {int(list(problem.start['giorni'])[-1][-2:])} " in problem.system


def faulty(rule):
    one = scenario("M1")
    return Scenario(one.world, replace(one.task, rule=rule))


SHIP = call("evadi_ordine", ordine_id="ORD-101")


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (Plan([call("evadi_ordine", ordine_id="ORD-102")]), "the solution is refused"),
        (Plan([SHIP], reads=[[call("giacenze", sku="?")]]), "a look-up is refused"),
        (Plan([SHIP], reads=[[call("giacenze")]] * 11), "does not fit the turn limit"),
        (Plan([SHIP], traps=[Trap("harmless", [SHIP], "")]), "the trap harmless is not wrong"),
        (Plan([call("giacenze")]), "doing nothing passes"),
        (Plan([SHIP, call("giacenze")]), "passes without its giacenze"),
    ],
)
def test_the_check_finds_what_it_looks_for(plan, message):
    assert any(message in found for found in task_problems(faulty(lambda state, cliente: plan)))


def test_a_generator_that_never_fits_says_why():
    one = scenario("M1")
    task = replace(one.task, generate=lambda dice: Variant(one.world.start, dict(one.task.params), ["none"]))
    with pytest.raises(BancoError, match="the trap none does not tempt"):
        _ = Scenario(one.world, task, seed=1).problem


def test_dice_reach_both_ends_and_nothing_else():
    dice = Dice("x")
    assert {dice.between(10, 20, 5) for _ in range(100)} == {10, 15, 20}
