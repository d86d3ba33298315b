"""The way from format 1, when things go wrong. That it all arrives is tested in test_old_databases.py."""

import shutil
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from banco.envs import BancoError
from banco.envs.contract.errors import warnings_to
from banco.sessions.store import connection
from banco.sessions.store.connection import WaitingConnection
from banco.sessions.store.database import Store
from banco.sessions.store.locks import Owner
from banco.sessions.store.migrations import backups, format_2
from banco.sessions.studies.participation import Participation
from tests.faults.small_disk import limit_files_to
from tests.release.command import FULL
from tests.sessions.helpers import BANCO, start


def dump(path):
    with closing(sqlite3.connect(path)) as opened:
        return sorted(opened.iterdump()), opened.execute("PRAGMA user_version").fetchone()


def execute(path, sql):
    with closing(sqlite3.connect(path)) as opened:
        opened.executescript(sql)


def beside(path):
    return sorted(file.name for file in path.parent.glob(f"{path.name}?*"))


@pytest.fixture
def old(tmp_path):
    return shutil.copyfile(FULL, tmp_path / "banco.db")


def test_the_backup_is_whole_private_and_told_once(old):
    old.chmod(0o644)
    before, told = dump(old), []
    with warnings_to(told.append):
        for path in (old, old, old.with_name("new.db")):
            Store(path).close()
    (backup,) = old.parent.glob("*.db?*")
    assert dump(backup) == before and backup.stat().st_mode & 0o777 == 0o600
    assert len(told) == 1 and "banco.db.format-1.bak" in told[0]


def modes(path):
    return {file.name.removeprefix(path.name): file.stat().st_mode & 0o777 for file in path.parent.glob("banco.db*")}


def test_a_new_database_is_its_owners_alone(tmp_path):
    with Store() as store:
        assert modes(store.path) == {"": 0o600, "-wal": 0o600, "-shm": 0o600}


def test_an_upgrade_makes_the_file_and_its_earlier_backups_private(old):
    shutil.copyfile(FULL.with_name("format-2.db"), old)
    for file in (old, shutil.copyfile(FULL, f"{old}.format-1.bak")):
        Path(file).chmod(0o644)
    with Store():
        assert modes(old) == dict.fromkeys(["", "-wal", "-shm", ".format-1.bak", ".format-2.bak"], 0o600)


def test_a_file_that_was_shared_with_a_group_stays_shared(old):
    old.chmod(0o660)
    Store().close()
    assert modes(old) == {"": 0o660, ".format-1.bak": 0o600}


@pytest.mark.parametrize("name", ["banco.db", "new.db"])
def test_an_sqlite_without_fts5_is_named_as_the_cause(old, name, monkeypatch):
    def without_fts5(connection, sql, parameters=()):
        if "USING fts5" in sql:
            raise sqlite3.OperationalError("no such module: fts5")
        return sqlite3.Connection.execute(connection, sql, parameters)

    before = dump(old)
    monkeypatch.setattr(WaitingConnection, "execute", without_fts5)
    with pytest.raises(BancoError, match=r"built without FTS5.*another Python"):
        Store(old.with_name(name))
    assert dump(old) == before


@pytest.mark.parametrize(
    "write",
    [
        "UPDATE sessions SET owner = '0123456789abcdef', ending = NULL WHERE id = 'debugged'",
        """CREATE TEMP TABLE one AS SELECT * FROM sessions WHERE passed LIMIT 1;
           UPDATE one SET number = NULL, id = 'new', run = NULL, outcome = NULL;
           INSERT INTO sessions SELECT * FROM one""",
    ],
)
def test_an_older_banco_that_still_has_the_file_open_can_store_no_session(old, write):
    with closing(sqlite3.connect(old)) as idle:
        idle.execute("SELECT count(*) FROM sessions").fetchall()
        Store().close()
        with pytest.raises(sqlite3.IntegrityError, match="upgrade Banco"):
            idle.executescript(write)


def test_an_earlier_backup_is_neither_overwritten_nor_doubled(old):
    first = backups.make(old, 1)
    assert backups.make(old, 1) == first
    before = dump(first)
    execute(old, "DELETE FROM runs")
    Store().close()
    assert beside(old) == ["banco.db.format-1-2.bak", "banco.db.format-1.bak"] and dump(first) == before


def test_what_a_user_did_in_the_shell_survives_and_no_number_is_used_again(old):
    execute(
        old,
        """CREATE VIEW mine AS SELECT id FROM sessions; CREATE INDEX my_index ON sessions (kos);
           CREATE TABLE my_log (id);
           CREATE TRIGGER my_trigger AFTER INSERT ON sessions BEGIN INSERT INTO my_log VALUES (new.id); END;
           DELETE FROM sessions WHERE number > 17; UPDATE sqlite_sequence SET seq = 900""",
    )
    with Store() as store:
        start(save=store.save).play()
        assert len(store.query("SELECT * FROM mine")) == 18
        assert len(store.query("SELECT * FROM my_log")) == 1
        assert store.query("SELECT max(number) FROM sessions INDEXED BY my_index")[0][0] == 901
        assert store.query("PRAGMA foreign_keys")[0][0] == 1


def test_a_migration_that_would_orphan_rows_is_undone(old, monkeypatch):
    before = dump(old)
    monkeypatch.setattr(format_2, "_enforce_withdrawals", lambda db: db.table("sessions").delete_where())
    with pytest.raises(BancoError, match="is unchanged"):
        Store()
    assert dump(old) == before and beside(old) == []


@pytest.mark.parametrize("kib", [40, pytest.param(120, marks=pytest.mark.slow)])
def test_a_full_disk_is_one_line_and_changes_nothing(old, kib):
    def small_disk():
        limit_files_to(kib * 1024)

    before = dump(old)
    full = subprocess.run([*BANCO, "sessions"], preexec_fn=small_disk, capture_output=True, encoding="utf-8")
    (line,) = full.stderr.splitlines()
    assert full.returncode == 1 and "is unchanged" in line and "MiB free" in line
    assert dump(old) == before and beside(old) == []


def test_a_second_opener_waits_past_its_patience(old, monkeypatch):
    under_way, waited, make = threading.Event(), threading.Event(), backups.make

    def slowly(*arguments):
        under_way.set()
        assert waited.wait(30)
        return make(*arguments)

    def count():
        with Store(patience=0.01) as store:
            return len(list(store.logs()))

    monkeypatch.setattr(backups, "make", slowly)
    monkeypatch.setattr(connection, "_QUIET_SECONDS", 0.2)
    with warnings_to(lambda _: waited.set()), ThreadPoolExecutor() as pool:
        first = pool.submit(count)
        assert under_way.wait(30) and count() == first.result() == 25
    Store().close()  # two connections that close at once may each leave the write-ahead log to the other
    assert beside(old) == ["banco.db.format-1.bak"]


def test_a_file_in_which_an_older_banco_plays_is_left_to_it(old):
    before, playing = dump(old), Owner(old)
    with pytest.raises(BancoError, match="older Banco is playing"):
        Store()
    assert dump(old) == before
    playing.release()
    Store().close()


def test_a_withdrawal_reaches_the_backups(old):
    with Store() as store:
        backup, damaged = old.with_name("banco.db.format-1.bak"), old.with_name("banco.db.format-1-2.bak")
        damaged.write_bytes(backup.read_bytes()[:9000])
        assert b"human:pilota/P01" in backup.read_bytes()
        Participation(store, "pilota", "P01").withdraw()
        left = [log.id for log in store.logs()]
    assert b"human:pilota/P01" not in backup.read_bytes() and not damaged.exists()
    with Store(backup) as restored:
        assert [log.id for log in restored.logs()] == left and Participation(restored, "pilota", "P01").person.withdrawn
