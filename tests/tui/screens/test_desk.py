"""A task goes on through reloads, other windows, a failing database and small screens."""

import sqlite3
from contextlib import closing, contextmanager

import pytest

from banco.envs import call
from banco.sessions.records.record import to_record
from banco.sessions.store.database import Store
from banco.sessions.store.writer import Taken
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.sessions.studies.findings import findings
from banco.sessions.studies.participation import Participation
from banco.tui.output.session_text import transcript
from tests.sessions.studies.test_sitting import ready, seated, words


async def start(ui, turn=1):
    await ui.sees("Inizia")
    await ui.press("enter")
    await ui.sees(f"turno {turn} di 12")
    return ui.app.screen


async def test_the_newest_window_takes_over_with_the_draft_and_the_older_says_so(pilot):
    ready(pilot, "P01")
    async with seated("P01") as ui:
        desk = await start(ui)
        await ui.press("enter", "ctrl+n", "end", "enter", "c", "i", "a", "o")
        draft = desk.tools.draft
        assert draft["queue"] and "ciao" in str(draft["values"])
        with Store() as other:
            newer = Participation(other, "pilota", "P01")
            newer.open_task()
            assert newer.draft == draft
            await ui.sees("un'altra finestra")
            await ui.press("enter")
            await ui.sees("riprende da dove")
            assert (await start(ui)).tools.draft == draft
            with pytest.raises(Taken):
                newer.play([call("x")])
    assert [log.turns for log in pilot.logs()] == [[]]


async def test_the_last_turn_shows_its_result(pilot):
    sitting = ready(pilot, "P01")
    sitting.open_task()
    for _ in range(11):
        sitting.play([call("x")])
    async with seated("P01") as ui:
        desk = await start(ui, 12)
        await ui.press("enter", "enter")
        await ui.sees("i turni sono finiti")
        assert desk.session.log.steps[-1].call.tool in ui.text and "✓ ok" in ui.text
        await ui.press("enter")
        await ui.sees("Compito 2 di 2")


@contextmanager
def locked(store):
    store._db.patience = 0.01
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def full(store):
    store.query("PRAGMA max_page_count = 1")  # SQLite takes it as the present size
    yield
    store.query("PRAGMA max_page_count = 1000000")


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "cause"), [(locked, "è occupato"), (full, "è pieno")])
async def test_a_turn_that_cannot_be_stored_is_said_so_and_stored_once_later(pilot, fault, cause):
    ready(pilot, "P01")
    async with seated("P01") as ui:
        desk = await start(ui)
        with fault(ui.app.store):
            desk.post_message(desk.tools.Sent([call("x", text="y" * 50_000)]))
            await ui.sees("non è stata salvata")
            assert cause in ui.text and next(pilot.logs()).turns == []
        await ui.press("enter")
        await start(ui, 2)
    assert [step.call.tool for step in next(pilot.logs()).steps] == ["x"]


async def test_a_withdrawal_that_fails_is_not_called_done(pilot):
    ready(pilot, "P01")
    async with seated("P01") as ui:
        with locked(ui.app.store):
            await ui.press("left", "enter", "right", "enter")
            await ui.sees("Non cancellato")
        await ui.press("enter")
        await ui.sees("sono stati cancellati")


@pytest.mark.slow
async def test_a_small_window_waits_and_a_narrow_one_shows_a_panel_at_a_time(pilot):
    ready(pilot, "P01")
    async with seated("P01", (40, 40)) as ui:
        assert "troppo piccola" in ui.text and pilot.is_empty
        await ui.pilot.resize_terminal(48, 24)
        desk = await start(ui)
        assert words(desk.session.log.brief.prompt) <= words(ui.text) and "F3 Pausa" in ui.text
        await ui.press("f4", "enter", "enter")
        await ui.sees("turno 2 di 12")
        assert "Invia" not in ui.text
        await ui.press("enter", "enter")  # the first row of the result
        assert "Invia" in ui.text
        for key in ("f1", "f2"):
            await ui.press(key)
            assert ui.app.screen is not desk
            await ui.press("escape")
            assert ui.app.screen is desk
        await ui.pilot.resize_terminal(40, 24)
        await ui.sees("troppo piccola")
    assert to_record(next(pilot.logs()))["window"] == "48x24"


async def test_ctrl_c_quits(pilot):
    async with seated("P01") as ui:
        await ui.press("ctrl+c")
        assert ui.app._exit


@pytest.mark.parametrize("gloss", [False, True])
async def test_the_gloss_follows_the_design_and_is_on_record(store, gloss):
    registry.create(store, Design("pilota", 1, ["M8"], gloss=gloss))
    ready(store, "P01")
    async with seated("P01") as ui:
        problem = (await start(ui)).session.scenario.problem
        assert (words(problem.gloss) <= words(ui.text)) is gloss
    (log,) = store.logs()
    assert to_record(log)["gloss"] is gloss and ("English gloss" in next(transcript(log))) is gloss
    assert ("also shown an English gloss" in findings(store, "pilota").methods) is gloss


@pytest.mark.parametrize("by_key", [True, False])
async def test_finishing_is_always_in_view_and_asks_first(pilot, by_key):
    ready(pilot, "P01")
    async with seated("P01") as ui:
        desk = await start(ui)
        await ui.pilot.resize_terminal(80, 24)
        await ui.sees("z ho finito")
        await (ui.press("z") if by_key else ui.pilot.click("#finish"))
        await ui.until(lambda: desk.tools.form.note)
        assert not desk.session.over
        await ui.press("enter")
        assert desk.session.over
