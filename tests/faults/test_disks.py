"""A database that cannot be written: the command says why, and what was stored stays."""

import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest

from banco.sessions.store import connection
from tests.playing import played_by
from tests.sessions.helpers import BANCO
from tests.tui.driving import playing


def test_a_run_that_fills_the_disk_is_resumed(banco, records):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    command = [*BANCO, "run", "-p", "bot:oracle", "--twins", "--name", "r"]
    full = subprocess.run(command, preexec_fn=small_disk, capture_output=True, encoding="utf-8")
    (_, error), printed = full.stderr.splitlines(), [line.split()[0] for line in full.stdout.splitlines()]
    assert full.returncode == 1 and "every earlier turn is safe" in error and 0 < len(printed) < 48
    banco("run --resume r")
    stored = {record["id"]: record["passed"] for record in records("export")}
    assert list(stored.values()) == [True] * 48 and set(printed) <= set(stored)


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
