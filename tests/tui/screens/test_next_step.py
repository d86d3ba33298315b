"""Home offers the next thing to do, and space does it."""

import asyncio

import pytest

from banco.envs import scenario
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs import stored_plan
from banco.sessions.runs.plan import Run
from banco.sessions.store import latest
from banco.sessions.store.marks import set_reviewed
from banco.sessions.views.next_step import next_step
from tests.playing import begun, played, played_by
from tests.tui.driving import SMALL, running

pytestmark = pytest.mark.slow


def passes(store, task, **form):
    chosen = scenario(task, **form)
    session = begun(chosen, "human:ada", store.save)
    for write in chosen.problem.plan.solution:
        session.play([write])
    session.play()
    assert session.log.verdict.passed


async def test_from_nothing_to_a_demo_then_back_to_a_session_left_half_way():
    async with running(size=SMALL) as ui:
        await ui.sees("space Watch the M8 demo")
        await ui.press("space")
        assert "M8 demo · wrong-order" in ui.text
        await ui.press("t")
        await ui.call("giacenze")
        left = ui.log.id
        await ui.press("escape", "escape", "escape")
        ui.app.clear_notifications()  # one covers the line for five seconds
        await ui.sees("human:ada, 1 turn so far")
        await ui.tap("Continue M8")
        assert ui.log.id == left


async def test_a_pass_leads_one_level_up(store):
    passes(store, "M9", level=2)
    async with running(size=SMALL) as ui:
        await ui.sees("Climb to M9 L3")
        await ui.press("space")
        assert (ui.log.item.task, ui.log.item.level, ui.log.player.name) == ("M9", 3, "human:ada")


async def test_failures_lead_to_the_mistakes_and_only_the_first_tab_offers_it(store):
    played_by("hasty", "M8", store)
    async with running(size=SMALL) as ui:
        await ui.sees("not yet reviewed: M8")
        await ui.press("space")
        await ui.sees("1 distinct mistake")
        assert "Next:" not in ui.text and "H HTML page" in ui.text


async def test_an_unfinished_run_is_opened_and_not_resumed(store):
    stored_plan.create(store, Run.of([PlayerSpec.parse("bot:hasty")], [scenario("M8")], 1, "prova"))
    async with running(size=SMALL) as ui:
        await ui.sees("Open the run prova")
        await ui.press("space")
        await ui.sees("r resume")
    assert store.is_empty


async def test_a_study_leads_to_its_next_code_in_a_shell(banco):
    await asyncio.to_thread(banco, "study new pilota --participants 2")
    async with running(size=SMALL) as ui:
        await ui.sees("banco study play pilota P01")
        await ui.press("space")
        assert "banco study play pilota P01" in ui.text


def test_the_last_thing_done_decides(store):
    passes(store, "M1", level=1)
    assert next_step(store).label == "Play M2 L1"
    played("M8", store=store, mute=True)
    assert next_step(store)[:2] == ("Try M8 again", "you failed M8 in muto")
    failures = [played_by("hasty", task, store) for task in ("M3", "M3", "M5")]
    assert next_step(store).why == "not yet reviewed: M3, M5"
    set_reviewed(store, failures[0], True)
    assert next_step(store).why == "not yet reviewed: M5"
    set_reviewed(store, failures[2], True)
    assert next_step(store).tab == "results"


@pytest.mark.parametrize("counted", [2, 2_000])
def test_a_run_is_unfinished_until_its_last_cell_is_settled(counted, store, monkeypatch):
    monkeypatch.setattr(latest, "_MOST_COUNTED", counted)
    tasks = ["M1", "M2", "M3", "M4"]
    stored_plan.create(store, Run.of([PlayerSpec.parse("bot:hasty")], list(map(scenario, tasks)), 1, "r"))
    for task in tasks:
        assert latest.is_unfinished(store, "r")
        played_by("hasty", task, store, run="r", repetition=1)
    assert not latest.is_unfinished(store, "r") and not latest.is_unfinished(store, "imported")


def test_the_work_does_not_grow_with_the_sessions(store, monkeypatch):
    def instructions():
        steps = []
        store._db.set_progress_handler(lambda: steps.append(1), 1)
        assert next_step(store).tab == "mistakes"
        store._db.set_progress_handler(None, 0)
        return len(steps)

    def store_more(many):
        with store.writing():
            for _ in range(many):
                set_reviewed(store, played("M8", store=store, run="r", repetition=next(repetitions)), True)
                played_by("noop", "M1", store, run="r", repetition=next(repetitions))

    repetitions = iter(range(1_000))
    for limit in ("_MOST_COUNTED", "_RECENT_FAILURES", "_RECENT_MARKS"):
        monkeypatch.setattr(latest, limit, 5)
    stored_plan.create(store, Run.of([PlayerSpec.parse("bot:noop")], [scenario("M1")], 1, "r"))
    store_more(6)
    instructions()  # newer versions of SQLite also count the preparing of statements
    few = instructions()
    store_more(60)
    assert instructions() == few
