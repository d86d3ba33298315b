"""A database that cannot be written: the command says why, and what was stored stays."""

import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from banco.envs import BancoError, scenario
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs.plan import Run
from banco.sessions.store import connection
from banco.sessions.store.locks import read_only
from tests.faults.small_disk import limit_files_to
from tests.playing import played_by
from tests.sessions.helpers import BANCO
from tests.tui.driving import playing, running

pytestmark = pytest.mark.slow


def test_a_run_that_fills_the_disk_is_resumed(banco, records):
    def small_disk():
        limit_files_to(2**20)

    command = [*BANCO, "run", "-p", "bot:oracle", "--twins", "--reps", "10", "--name", "r"]
    full = subprocess.run(command, preexec_fn=small_disk, capture_output=True, encoding="utf-8")
    (_, error), printed = full.stderr.splitlines(), [line.split()[0] for line in full.stdout.splitlines()]
    assert (
        full.returncode == 1
        and "every earlier turn is safe" in error
        and "--resume r" in error
        and 0 < len(printed) < 480
    )
    banco("run --resume r")
    stored = {record["id"]: record["passed"] for record in records("export")}
    assert list(stored.values()) == [True] * 480 and set(printed) <= set(stored)


def test_output_to_a_full_disk_is_one_line(store):
    played_by("oracle", "M1", store)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run([*BANCO, "export"], stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    assert (done.returncode, done.stderr) == (1, "banco: Input or output failed: No space left on device.\n")


@pytest.mark.parametrize("ends_while_full", [False, True])
async def test_a_person_s_turns_are_stored_once_there_is_room_again(store, ends_while_full):
    async with playing("M1") as ui:
        await ui.call("giacenze")
        ui.app.store.query("PRAGMA max_page_count = 1")
        await ui.call("evadi_ordine", "ORD-101" + " " * 9000)
        assert "the disk is full" in ui.notices[-1]
        if ends_while_full:
            await ui.press("z", "enter")
        ui.app.store.query("PRAGMA max_page_count = 100000")
        await ui.press(*["z", "enter"] * (not ends_while_full), "escape")
    assert [(log.verdict.passed, len(log.turns)) for log in store.logs()] == [(True, 3)]


def test_a_locked_database_is_still_read_and_a_writer_is_told(store, banco, records, monkeypatch):
    played_by("oracle", "M1", store)
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "locked by another program" in banco("run M1 -p bot:oracle", 1).stderr
        assert len(records("export")) == 1


@pytest.mark.parametrize("kept", [0.01, 0.3, 0.6, 0.99])
def test_every_command_refuses_a_truncated_database_and_leaves_it_alone(banco, tmp_path, kept):
    banco("run -p bot:oracle")
    db = tmp_path / "banco.db"
    db.write_bytes(cut := db.read_bytes()[: int(db.stat().st_size * kept)])
    for command in ("sessions", "report", "export", "regrade", "run M1 -p bot:noop", f"import {db} --db {db}2"):
        assert "damaged or cut short" in banco(command, 1).stderr
    assert db.read_bytes() == cut


@pytest.mark.parametrize("spare_disk", [True, False])
async def test_quitting_on_a_full_disk_hands_over_the_record(store, banco, tmp_path, monkeypatch, capsys, spare_disk):
    async with playing("M1") as ui:
        await ui.call("giacenze")
        ui.app.store.query("PRAGMA max_page_count = 1")
        await ui.call("evadi_ordine", "ORD-101" + " " * 9000)
        await ui.press("z", "enter")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path if spare_disk else tmp_path / "missing"))
    monkeypatch.setattr(ui.app, "run", lambda: None)
    with pytest.raises(BancoError, match=r"could not take all of session .* `banco import "):
        ui.app.launch()
    record = next(tmp_path.glob("banco-*.jsonl")).read_text() if spare_disk else capsys.readouterr().out
    assert [len(log.turns) for log in store.logs()] == [1]
    banco("import -", input=record)
    assert [(log.verdict.passed, len(log.turns)) for log in store.logs()] == [(True, 3)]


async def test_a_session_left_while_the_database_is_locked_is_stored_on_quitting(store, monkeypatch):
    monkeypatch.setattr("banco.tui.app.banco.Banco.PATIENCE", 0.01)
    async with playing("M1") as ui:
        await ui.call("giacenze")
        with store.writing():
            await ui.call("evadi_ordine", "ORD-101")
            await ui.press("escape", "escape")
            assert "locked" in ui.notices[0] and not any("is stored" in notice for notice in ui.notices)
            assert "not stored" in ui.notices[-1]
    assert [(log.end, len(log.turns)) for log in store.logs()] == [("interrupted", 2)]


@pytest.mark.parametrize("stop", [True, False])
def test_a_writer_says_that_it_waits_for_a_lock_and_can_be_stopped(store, stop):
    def hear_ctrl_c():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    log = played_by("oracle", "M1", store)
    command = [*BANCO, "fork", log.id, "--at", "1", "--json"]
    with subprocess.Popen(command, preexec_fn=hear_ctrl_c, stderr=subprocess.PIPE, text=True) as writer:
        with store.writing():
            assert "Waiting up to 30 s" in writer.stderr.readline()
            if stop:
                writer.send_signal(signal.SIGINT)
                writer.wait(20)
        assert len(writer.stderr.readlines()) == stop
    assert (writer.returncode, len(list(store.logs()))) == ((1, 1) if stop else (0, 2))


def test_merging_on_a_full_disk_does_not_blame_the_other_database(banco, tmp_path):
    def small_disk():
        limit_files_to(2**17)

    banco(f"run -p bot:oracle --twins --reps 20 --db {tmp_path}/other.db")  # more than SQLite keeps in memory
    banco("run M1 -p bot:noop")
    command = [*BANCO, "import", tmp_path / "other.db"]
    full = subprocess.run(command, preexec_fn=small_disk, capture_output=True, text=True)
    assert full.returncode == 1 and full.stderr.startswith("banco: The temporary folder cannot take a working copy")


def test_a_file_on_a_windows_share_has_a_uri_that_sqlite_takes(store):
    assert read_only(PureWindowsPath(r"\\nas\dati\a b.db")) == "file:////nas/dati/a%20b.db?mode=ro"
    assert read_only(PureWindowsPath(r"C:\a.db")) == "file:///C:/a.db?mode=ro"
    with closing(sqlite3.connect(read_only(PurePosixPath(f"/{store.path}")), uri=True)) as opened:
        assert opened.execute("SELECT count(*) FROM sessions").fetchone() == (0,)


async def test_a_run_in_the_app_soon_gives_up_on_a_lock_and_resumes(store, monkeypatch):
    monkeypatch.setattr("banco.tui.app.background_runs._PATIENCE", 0.01)
    monkeypatch.setattr(connection, "BUSY_SECONDS", 3600)
    run = Run("locked", [PlayerSpec.parse("bot:oracle")], [scenario("M1")])
    async with running() as ui:
        with store.writing():
            ui.app.runs.start(run)
            await ui.until(lambda: ui.notices)
        assert "locked by another program" in ui.notices[0]
        ui.app.runs.start(run)
        await ui.until(lambda: not ui.app.runs.is_playing("locked"))
    assert [log.verdict.passed for log in store.logs()] == [True]
