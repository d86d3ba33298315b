"""A study that Banco 0.2.0 left in the middle of a turn goes on in a terminal, and in a browser."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from banco.sessions.records.record import to_record
from banco.sessions.store.database import Store
from banco.sessions.studies.findings import findings
from banco.sessions.studies.live_flows import LiveFlows
from banco.tui.web import study
from banco.tui.web.site import Link, Site
from tests.manual import ROOT
from tests.sessions.studies.test_sitting import seated
from tests.tui.web.conftest import client_of  # noqa: F401 (a fixture)

SECONDS_BEFORE_THE_KILL = 37.037


@pytest.fixture
def half_done(tmp_path):
    path = shutil.copyfile(ROOT / "tests" / "fixtures" / "format-2.db", tmp_path / "banco.db")
    with closing(sqlite3.connect(path)) as old:
        old.executescript(Path(__file__).with_name("half_done.sql").read_text(encoding="utf-8"))
    with Store() as store:
        yield store


def check_the_finished_study(store):
    log = store.load("dd0e513eb450")
    assert [[step.call.tool for step in turn.steps] for turn in log.turns] == [
        ["elenco_servizi"],
        ["agenda_del_giorno"],
        [],
    ]
    assert log.steps[1].ok and log.turns[1].seconds >= SECONDS_BEFORE_THE_KILL
    assert log.end == "finished" and to_record(log)["interface"] is None
    found = findings(store, "pilota")
    assert found.states["finished"] == 1 and found.interfaces["unknown"] == 2


async def test_it_goes_on_in_a_terminal(half_done):
    async with seated("P01") as ui:
        await ui.sees("riprende da dove")
        await ui.press("enter")
        await ui.sees("turno 2 di 12")
        assert "Ornella Br" in [field.value for field in ui.app.screen.tools.form.fields]
        await ui.press("end", "enter", "enter", "enter")
        await ui.sees("Grazie")
    check_the_finished_study(half_done)


async def test_it_goes_on_in_a_browser(half_done, client_of):  # noqa: F811
    handler = study.routes(LiveFlows(half_done), "pilota", half_done.path)
    client = await client_of(Site({"s": Link("s", handler, code="P01")}.get))

    async def press(page, button):
        assert f'value="{button}"' in page
        hidden = dict(re.findall(r'name="(token|revision)" value="(\w*)"', page))
        return await (await client.post("/s", data={**hidden, "do": button})).text()

    page = await (await client.get("/s")).text()
    assert "riprende da dove" in page
    page = await press(page, "start")
    assert 'value="Ornella Br"' in page
    assert "Grazie" in await press(await press(page, "finish"), "end")
    check_the_finished_study(half_done)
