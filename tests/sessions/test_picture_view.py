import random
from dataclasses import replace

import pytest

from banco.envs import Call, call, scenario
from banco.envs.catalog.fairness import why_not
from banco.envs.catalog.registry import worlds
from banco.envs.contract.picture import Scene
from banco.envs.contract.problem import Problem
from banco.envs.contract.world import World
from banco.envs.worlds.magazzino.picture_facts import Warehouse
from banco.sessions.core.log import Player
from banco.sessions.core.session import Session
from banco.sessions.views.picture import make_picture
from banco.sessions.views.picture_history import moment_after
from tests.sweeps import sample

TASKS = [task for world in worlds(search=False) if world.text and world.picture for task in world.task_ids]
ROUNDS = 6
STOCK, ORDERS = call("giacenze"), call("cerca_ordini")


def ship(order):
    return call("evadi_ordine", ordine_id=order)


def reorder(supplier, units, sku="CAF-01"):
    return call("ordina_da_fornitore", sku=sku, fornitore=supplier, quantita=units)


def played(chosen, *calls):
    chosen = scenario(chosen) if isinstance(chosen, str) else chosen
    session = Session.start(chosen, Player("bot:test"), max_turns=200)
    for one in calls:
        session.play([chosen.edition.from_world(one)])
    return chosen, session.log.steps


def rows(picture):
    return {row.label.strip(): row for chart in picture.charts for row in chart.rows}


def test_a_pending_shipment_shows_which_order_it_crowds_out():
    shown = rows(make_picture(*played("M8", STOCK, call("cerca_ordini", cliente="Sport")), ship("ORD-105")))
    assert [(label, row.spans[-1].end, row.status) for label, row in shown.items()] == [
        ("in stock", 5, "plain"),
        ("ORD-105 Bar Sport", 3, "pending"),
        ("ORD-106 Hotel Miramare", 4, "unread"),
        ("left after it", 2, "pending"),
    ]
    assert "ORD-106 can no longer be shipped" in shown["left after it"].notes


def test_the_goal_shows_only_when_it_is_asked_for_and_never_to_the_player():
    session = played("M8", STOCK, ORDERS, ship("ORD-105"))
    assert rows(make_picture(*session, goal=True))["ORD-106 Hotel Miramare"].status == "goal"
    assert "goal" not in dict(make_picture(*session).legend)
    assert make_picture(*session, ship("ORD-106"), goal=True, only_read=True) == make_picture(*session, only_read=True)


def test_a_call_that_would_be_refused_is_pending_until_it_is():
    calls = STOCK, ORDERS, ship("ORD-105"), ship("ord-106")
    for picture, status in (
        (make_picture(*played("M8", *calls[:3]), calls[3]), "pending"),
        (make_picture(*played("M8", *calls)), "refused"),
    ):
        assert [mark.status for mark in rows(picture)["ORD-106 Hotel Miramare"].marks] == [status]


def test_an_offer_s_bar_sets_apart_what_its_lot_forces():
    shown = rows(make_picture(*played("M2", reorder("CaffeItalia", 10))))
    assert [(span.end, span.shade) for span in shown["ImportSud"].spans] == [(40, "solid"), (500, "light")]
    assert (shown["ImportSud"].status, shown["↳ ordered"].status) == ("unread", "changed")


@pytest.mark.parametrize("lang", ["it", "en"])
@pytest.mark.parametrize(("feedback", "told"), [("full", True), ("cause", False), ("code", False), ("none", False)])
def test_a_ko_tells_the_stock_only_if_it_names_it(lang, feedback, told):
    chosen = scenario("M2").in_language(lang).with_feedback(feedback)
    session = played(chosen, ORDERS, ship("ORD-102"))
    assert ("in stock" in rows(make_picture(*session, only_read=True))) == told
    assert rows(make_picture(*session))["in stock"].status == ("plain" if told else "unread")
    assert moment_after(*session).known["articoli"] == ({"CAF-01": {"sku": "CAF-01", "giacenza": 6}} if told else {})


def test_a_result_that_another_harness_cut_is_not_read():
    chosen, [step] = played("M2", STOCK)
    assert not moment_after(chosen, [replace(step, seen='{"esito": "ok", "artic…')]).known["articoli"]
    assert moment_after(chosen, [replace(step, seen=f"Result: {step.result}")]).known["articoli"]


def test_a_lost_reply_is_drawn_for_a_watcher_and_hidden_from_the_player():
    session = played(scenario("M1").with_surprise("lost"), STOCK, ORDERS, ship("ORD-101"))
    assert dict(make_picture(*session).legend)["changed"] == "done, but the reply was lost"
    assert rows(make_picture(*session))["left"].notes == ["28"]
    assert "left" not in rows(make_picture(*session, only_read=True))


def test_a_withdrawn_offer_stays_in_the_player_s_picture_until_they_are_told():
    chosen, offers = scenario("M5").with_surprise("stale"), call("listino_fornitori", sku="CAF-01")
    calls = offers, reorder("CaffeItalia", 40)
    assert dict(make_picture(*played(chosen, *calls)).legend)["removed"] == "removed by someone else"
    muto = chosen.with_feedback("none")
    assert "CaffeItalia" in rows(make_picture(*played(muto, *calls), only_read=True))
    for session in (played(chosen, *calls), played(muto, *calls, offers)):
        assert "CaffeItalia" not in rows(make_picture(*session, only_read=True))


def test_a_moved_appointment_leaves_its_old_place_marked():
    chosen = scenario("G4")
    picture = make_picture(*played(chosen, *chosen.problem.plan.solution))
    marked = {span.status: span.record for row in rows(picture).values() for span in row.spans}
    assert marked["removed"] == marked["changed"] is not None


def test_a_fitted_picture_keeps_the_pending_order_of_24():
    chosen = scenario("M9").at_level(10)
    last = list(chosen.problem.start["ordini"])[-1]
    whole = make_picture(*played(chosen, STOCK, ORDERS), ship(last))
    fitted = whole.fitted(9)
    assert (len(rows(whole)), len(rows(fitted)), fitted.left_out) == (32, 9, 23) and last in rows(fitted)
    assert whole.fitted(32) is whole and not whole.fitted(0).charts


def test_no_step_is_run_twice_however_a_session_is_browsed(monkeypatch):
    chosen = scenario("M9").at_level(10)
    _, steps = played(chosen, STOCK, ORDERS, *chosen.problem.plan.solution)
    applied, apply = [], World.apply
    monkeypatch.setattr(World, "apply", lambda *args: applied.append(args) or apply(*args))
    for count in (14, 3, 9, 0, 14, 13):
        make_picture(chosen, steps[:count])
    assert len(applied) == len(steps)


def some_calls(problem, dice):
    """Some of the plan's reads, then right and wrong writes, with a slip in a few and reads among them."""
    plan = problem.plan
    reads = [one for turn in plan.reads for one in turn]
    writes = [*plan.solution[:3], *(one for trap in plan.traps for one in trap.route[:3])]
    calls = dice.sample(reads, dice.randint(0, min(len(reads), 4)))
    for one in [*plan.solution[:1], *dice.choices(writes + reads[:2], k=4)][dice.randint(0, 1) :]:
        slips = {"ora": f"{dice.randint(9, 17):02}:00", "quantita": 1, "fornitore": "Nessuno"}
        slipped = {name: slips[name] for name in one.args if name in slips and dice.random() < 0.3}
        calls.append(Call(one.tool, one.args | slipped))
    return calls


def tampered(world, state, dice):
    """The state with one record removed, or with one of its fields changed."""
    table = dice.choice([name for name in state if state[name] and name not in world.given])
    key = dice.choice(list(state[table]))
    record, other = state[table][key], dice.choice(state.rows(table))
    fields = [name for name, value in record.items() if name in other and f" {value} " not in f" {key} "]
    if not fields or dice.random() < 0.2:
        return state.remove(table, key)
    name = dice.choice(fields)
    return state.update(table, key, **{name: record[name] + 1 if type(record[name]) in (int, float) else other[name]})


@pytest.mark.parametrize("task", sample(TASKS[::4], slow=[task for task in TASKS if task not in TASKS[::4]]))
def test_what_the_player_was_not_told_cannot_change_their_picture(task):
    """Plays the same calls in two worlds. Wherever every answer was the same, so must every picture be."""
    dice, compared = random.Random(task), 0
    for _ in range(ROUNDS):
        chosen = replace(scenario(task), seed=dice.randint(0, 2)).in_language(dice.choice(["it", "en"]))
        chosen = chosen.at_level(dice.choice(chosen.levels[:2])).with_feedback(
            dice.choice(["full", "cause", "code", "none"])
        )
        if (surprise := dice.choice([None, "lost", "stale", "busy"])) and not why_not(chosen.problem, surprise):
            chosen = chosen.with_surprise(surprise)
        problem = chosen.problem
        calls = some_calls(problem, dice)
        _, steps = played(chosen, *calls)
        own = [make_picture(chosen, steps[:count], only_read=True) for count in range(len(steps) + 1)]
        for count, pending in enumerate(steps):
            make_picture(chosen, steps[:count], pending.call, goal=True)
        for _ in range(5):
            other = Problem(
                problem.world,
                problem.task,
                tampered(problem.world, problem.start, dice),
                problem.params,
                problem.seed,
                problem.level,
            )
            vars(other)["plan"] = problem.plan  # the rule may have no answer in a world that was tampered with
            try:
                twin, twin_steps = played(replace(chosen, withdrawn=other), *calls)
            except Exception:  # the change broke the world itself
                continue
            assert twin.problem is other
            for count, (step, twin_step) in enumerate([(None, None), *zip(steps, twin_steps, strict=True)]):
                if step and step.result != twin_step.result:
                    break
                assert make_picture(twin, twin_steps[:count], only_read=True) == own[count]
                compared += 1
    assert compared > ROUNDS * 5


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("task", [f"M{number}" for number in range(1, 9)])
def test_the_warehouse_shows_offers_and_minimums_only_where_the_request_turns_on_them(task, level):
    problem = scenario(task).at_level(level).problem
    warehouse = Warehouse(Scene(problem.start, problem.start, problem.params, request=problem.prompt))
    assert warehouse.asks_to_reorder == (task not in ("M1", "M8"))
    assert warehouse.minimums_matter == (task in ("M3", "M4") or (task, level) == ("M8", 1))
    assert warehouse.unit_price_decides == (task in ("M3", "M4") or (task, level) == ("M7", 1))


@pytest.mark.parametrize("task", [task for task in TASKS if task[0] != "G"])
def test_nothing_is_drawn_as_removed_where_no_tool_removes_or_moves(task):
    plan = scenario(task).problem.plan
    for route in (plan.solution, *(trap.route for trap in plan.traps[:2])):
        chosen, steps = played(task, *(one for turn in plan.reads for one in turn), *route)
        for count in range(len(steps) - len(route), len(steps)):
            after = steps[: count + 1]
            pictures = [make_picture(chosen, steps[:count], steps[count].call), make_picture(chosen, after)]
            pictures.append(make_picture(chosen, after, only_read=True))
            assert all("removed" not in dict(picture.legend) for picture in pictures)
