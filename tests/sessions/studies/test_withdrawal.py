"""After a withdrawal, nothing of that person's can be stored again."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from banco.envs import call, scenario
from banco.envs.contract.errors import BancoError
from banco.sessions.core.forks import fork
from banco.sessions.core.log import Mark, Player
from banco.sessions.core.session import Session
from banco.sessions.records.importing import import_files
from banco.sessions.records.record import to_record
from banco.sessions.store import marks, studies
from banco.sessions.store.connection import Withdrawn
from banco.sessions.store.database import Store
from banco.sessions.studies.participation import Participation
from tests.sessions.studies.test_sitting import ready, seated


def withdraw_elsewhere():
    with Store() as other:
        Participation(other, "pilota", "P01").withdraw()


def played(store, code):
    sitting = ready(store, code)
    sitting.open_task()
    sitting.play([call("x")])
    return sitting


def test_the_store_refuses_every_kind_of_write(pilot):
    sitting = played(pilot, "P01")
    log, person = sitting.session.log, sitting.person
    withdraw_elsewhere()
    withdraw_elsewhere()
    for write in (
        lambda: sitting.play([call("y")]),
        sitting.consent,
        sitting.finish_practice,
        sitting.open_task,
        lambda: studies.keep_unsent(pilot, person, 1, 3.0, None),
        lambda: studies.keep_unsent(pilot, person, 1, 0.0, {"tool": "x"}),
        lambda: pilot.save(Session.start(scenario("M1"), person.player).log),
        lambda: pilot.save(fork(log, 1, player=Player("bot:hasty")).log),
    ):
        with pytest.raises(Withdrawn):
            write()
    assert pilot.is_empty
    with closing(sqlite3.connect(pilot.path)) as plain, pytest.raises(sqlite3.IntegrityError, match="withdrawn"):
        plain.execute("UPDATE participants SET withdrawn = NULL")


def test_what_a_reviewer_wrote_of_them_is_erased_too(pilot):
    log = played(pilot, "P01").session.log
    marks.change(pilot, log, add=[log.note(1, "zibaldone"), Mark("tag", None, "zibellino")])
    withdraw_elsewhere()
    files = [file for file in pilot.path.parent.glob(f"{pilot.path.name}*") if file.is_file()]
    assert pilot.path in files and not any(re.search(b"baldone|bellino", file.read_bytes()) for file in files)
    with pytest.raises(BancoError, match="only a stored session"):
        marks.change(pilot, log, add=log.marks)


@pytest.mark.parametrize("name", ["earlier.jsonl", "earlier.db"])
def test_an_import_refuses_their_sessions_and_forks_and_takes_the_rest(pilot, tmp_path, name):
    fork(played(pilot, "P01").session.log, 1, player=Player("bot:hasty"), save=pilot.save).stop("interrupted")
    played(pilot, "P02").leave()
    (tmp_path / "earlier.jsonl").write_text("".join(f"{json.dumps(to_record(log))}\n" for log in pilot.logs()))
    pilot.query("VACUUM INTO ?", [str(tmp_path / "earlier.db")])
    withdraw_elsewhere()
    pilot.query("DELETE FROM sessions")
    told = []
    with (tmp_path / name).open("rb") as stream, Store() as other:
        done = import_files(other, [("", stream)], told.append)
    assert (done.added, done.refused) == (1, 2) and sum("has withdrawn" in one for one in told) == 2
    assert [log.player.name for log in pilot.logs()] == ["human:pilota/P02"]


@pytest.mark.slow
@pytest.mark.parametrize("keys", [(), ("enter", "enter"), ("f2",), ("f3",)])
async def test_an_open_task_gives_way_to_the_goodbye(pilot, keys, monkeypatch):
    if "enter" in keys:  # the store's refusal must bring the goodbye: had the watch come first, Enter would close it
        monkeypatch.setattr("banco.tui.app.study._WATCH_SECONDS", 3600)
    ready(pilot, "P01")
    async with seated("P01") as ui:
        await ui.press("enter")
        await ui.sees("turno 1 di 12")
        withdraw_elsewhere()
        for key in keys:
            ui.app.simulate_key(key)
        await ui.sees("Hai lasciato lo studio")
        assert len(ui.app.screen_stack) == 2
    assert ui.app.crash is None and pilot.is_empty


async def test_enter_cannot_consent_before_the_last_clause_has_been_shown(pilot):
    async with seated("P01", (80, 24)) as ui:
        assert "partecipare." not in ui.text and "Non partecipo" in ui.text
        await ui.press("enter")
        assert "partecipare." in ui.text and "Leggi oltre" not in ui.text
        assert ui.app.flow.peek().name == "consent"
        await ui.buttons_ready()
        await ui.press("enter")
        await ui.sees("Ritirati dallo studio")


@pytest.mark.slow
@pytest.mark.parametrize("size", [(32, 14), (40, 40), (80, 24)])
async def test_erasing_is_in_reach_but_never_under_the_first_click(pilot, size):
    async with seated("P01", size) as ui:
        await ui.read_on()
        assert "Accetto" in ui.text and "Non partecipo" in ui.text
        await ui.press("enter")
        await ui.sees("Ritirati dallo studio")
        first = ui.app.screen.query_one("#withdraw").region
        await ui.press("left", "enter")
        await ui.sees("Sì, cancella tutto")
        assert not any(button.region.overlaps(first) for button in ui.app.screen.query("Button"))
        await ui.press("right", "enter")
        await ui.sees("Hai lasciato")
