"""Values that sit exactly on a limit."""

from dataclasses import replace
from datetime import date, time
from typing import Annotated

import pytest

from banco.envs import BancoError, Count, Plan, Scenario, State, Trap, call, reads, register, scenario, select
from banco.envs.catalog.parsing import seed_range
from banco.envs.catalog.registry import following, worlds
from banco.envs.catalog.variants import flaws
from banco.envs.contract.call import MAX_DEPTH, is_plain, spelled
from banco.envs.contract.dice import Dice
from banco.envs.contract.errors import nearest
from banco.envs.contract.state import plain
from banco.envs.contract.tasks import Ambiguous, only_best
from banco.envs.contract.templates import fill
from banco.envs.contract.wording import echo
from banco.envs.worlds.practice import PRACTICE
from tests.envs.moves import ANSWERS, WAREHOUSE, fly, ship
from tests.toy_world import TOY


def changed(task, table=None, key=None, fields=None, **params):
    problem = scenario(task).problem
    start = problem.start.update(table, key, **fields) if table else problem.start
    return replace(problem, start=start, params={**problem.params, **params})


def test_stock_that_just_covers_an_order_ships_it():
    problem = changed("M2", "articoli", "CAF-01", {"giacenza": 10})
    assert problem.plan.solution == [ship("ORD-102")] and problem.goal["articoli"]["CAF-01"]["giacenza"] == 0


def test_an_article_at_its_minimum_is_not_restocked():
    least = WAREHOUSE.start["articoli"]["BIC-03"]["scorta_minima"]
    assert changed("M3", "articoli", "BIC-03", {"giacenza": least}).plan.solution == ANSWERS["M3"][1:]


@pytest.mark.parametrize("task", ["M6", "X2"])
def test_a_budget_may_be_spent_to_the_last_cent(task):
    goal = scenario(task).problem.goal
    paid = sum(row.get("totale") or row["prezzo"] for row in goal.rows("riordini" if task == "M6" else "prenotazioni"))
    assert changed(task, budget=paid).plan.solution == ANSWERS[task]
    assert changed(task, budget=paid - 0.01).plan.solution == []


@pytest.mark.parametrize(("task", "table", "field"), [("X6", "hotel", "prezzo_notte"), ("H6", "voli", "prezzo")])
def test_a_price_must_be_strictly_under_a_ceiling(task, table, field):
    (booking,) = changed(task, tetto=10**6).plan.solution
    price = scenario(task).problem.start[table][next(iter(booking.args.values()))][field]
    assert [changed(task, tetto=price + more).plan.solution for more in (0, 1)] == [[], [booking]]


def test_a_flight_may_land_on_the_minute():
    lands = scenario("X1").problem.start["voli"]["V104"]["arrivo"]
    assert changed("X1", ora=lands).plan.solution == [fly("V104", "Mario Bianchi")]


def test_a_tie_or_a_fare_on_the_threshold_has_no_one_answer():
    assert only_best([3, 1, 3], float) == 1
    with pytest.raises(Ambiguous, match="tie at 1"):
        only_best([3, 1, 1], float)
    with pytest.raises(Ambiguous, match="within rounding"):
        _ = changed("X3", soglia=616).plan
    assert changed("X3", soglia=615).plan.solution == ANSWERS["X3"] != changed("X3", soglia=618).plan.solution


@pytest.mark.parametrize(
    ("plan", "turns", "flaw"),
    [
        (Plan([], reads=[[call("scaffale")]]), 3, None),
        (Plan([], reads=[[call("scaffale")]]), 2, "the careful route does not fit the turn limit"),
        (Plan([call("scaffale")]), 3, "doing nothing passes"),
        (Plan([], reads=[[call("presta"), call("scaffale")]]), 3, "a look-up is refused: Mancano"),
        (Plan([], traps=[Trap("t", [call("scaffale")], "")]), 3, "the trap t is not wrong"),
    ],
)
def test_an_unfair_plan_is_named(plan, turns, flaw):
    task = replace(TOY.tasks[0], rule=lambda state, almeno: plan)
    found = list(flaws(Scenario(replace(TOY, max_turns=turns), task).problem))
    assert [text[: len(flaw or "")] for text in found] == [flaw] * bool(flaw)


@pytest.mark.parametrize("wrap", [lambda value: [value], lambda value: {"a": value}])
def test_arguments_nest_up_to_the_limit(wrap):
    value = None
    for _ in range(MAX_DEPTH):
        value = wrap(value)
    assert is_plain(value) and not is_plain(wrap(value))
    assert not any(map(is_plain, [{1: 2}, [1, float("inf")], [object()]]))


def test_a_new_number_was_never_in_a_key():
    state = State(t={"P2": {}, "P7": {}}, u={"a": {}}, v={})
    assert [state.next_number(table) for table in state] == [8, 2, 1]
    assert state.remove("t", "P7").next_number("t") == 8
    assert state.put("v", "x", {}).remove("v", "x").next_number("v") == 2


@pytest.mark.parametrize("table", [[{}], {1: {}}, {"a": 1}, {"a": {"b": float("nan")}}])
def test_a_state_holds_only_tables_of_json_records(table):
    with pytest.raises(TypeError):
        State(t=table)


def test_nothing_inside_a_state_can_be_changed_but_a_copy_can():
    lines = WAREHOUSE.start["ordini"]["ORD-101"]["righe"]
    for change in (lines.clear, lambda: lines[0].update(quantita=0)):
        with pytest.raises(TypeError, match="in place"):
            change()
    plain(lines).clear()
    assert lines == [{"sku": "ZUC-02", "quantita": 12}]


def test_a_signature_gives_the_schema_and_the_checks():
    @reads("Prova.")
    def prova(state, giorno: date, ora: Annotated[time, "Inizio"], n: Count | None = None, video: bool = False):
        return {"video": video}

    schema = prova.schema["parameters"]
    assert schema["required"] == ["giorno", "ora"]
    assert [one.get("description") for one in schema["properties"].values()] == [
        "(AAAA-MM-GG)",
        "Inizio (HH:MM)",
        None,
        None,
    ]
    world, when = replace(TOY, tools=[prova]), {"giorno": date(2026, 5, 4), "ora": time(9, 30)}
    outcomes = [world.apply(TOY.start, call("prova", **when, video=video)) for video in (True, 1)]
    assert [(one.code, one.result.get("video")) for one in outcomes] == [(None, True), ("bad-argument", None)]
    for odd in (lambda: None, lambda state, *rest: None):
        with pytest.raises(BancoError):
            reads("Prova.")(odd)


def test_the_practice_desk_lends_a_book_once():
    lend = call("presta_libro", libro_id="L3", lettore="Ugo")
    assert PRACTICE.apply(PRACTICE.start, lend).code is None
    assert PRACTICE.apply(PRACTICE.apply(PRACTICE.start, lend).state, lend).code == "lent"


def test_seeds_are_named_by_their_ends():
    assert [seed_range(text) for text in ("7", " 1 – 3 ", "0-0")] == [range(7, 8), range(1, 4), range(1)]
    for text in ("3-1", "a", str(2**31), "-1"):
        with pytest.raises(BancoError, match="such as 1-20"):
            seed_range(text)
    with pytest.raises(BancoError, match="has no variants"):
        _ = Scenario(TOY, TOY.tasks[0], seed=1).problem
    with pytest.raises(BancoError, match=r"no variants at level 0.*--level 1"):
        _ = Scenario(scenario("M1").world, replace(scenario("M1").task, generate=None), seed=1).problem


def test_the_catalogue_goes_round_and_registers_once():
    assert [following(scenario(task)).task.id for task in ("M1", "M8")] == ["M2", "M1"]
    assert select("M8") == [scenario("M8")]
    known = worlds()
    register(WAREHOUSE)
    assert worlds() == known


def test_chance_holds_at_both_ends():
    dice = Dice("edges")
    assert [sum(dice.chance(percent) for _ in range(2000)) for percent in (0, 100)] == [0, 2000]
    assert 0 < sum(dice.chance(1) for _ in range(2000)) < 40


def test_words_are_cut_and_spelled_exactly():
    assert [echo("a" * length)[-2:] for length in (58, 59)] == ['a"', "a…"]
    assert spelled({"b": "è", "a": 1}) == '{"a": 1, "b": "è"}'
    values = {"d": date(2026, 1, 8), "s": "a_b"}
    assert fill("{d} {d:d month} {s} {s:words}", values) == "2026-01-08 8 January a_b a b"
    offered = [nearest("?", "abcdefghi"[:count]) for count in (0, 8, 9)]
    assert offered == ["There are none.", "Known: a, b, c, d, e, f, g, h.", "Known: a, b, c, d, e, f, g, h, …."]


def test_a_shipment_that_takes_an_article_off_its_minimum_calls_for_a_reorder():
    stock = WAREHOUSE.start["articoli"]["CAF-01"]["giacenza"]
    solutions = [changed("M4", "articoli", "CAF-01", {"scorta_minima": stock + more}).plan.solution for more in (0, 1)]
    assert [[step.args.get("sku") for step in steps] for steps in solutions] == [
        [None, "ZUC-02", "CAF-01"],
        [None, "ZUC-02"],
    ]
