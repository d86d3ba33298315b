"""`kill -9` at random moments. A job is started again until it ends, and must then have given what it always gives."""

import json
import multiprocessing
import os
import random
import shutil
import time
from itertools import count

import pytest

from banco.sessions.store import Store
from banco.tui.cli import main
from tests.mock_provider import Say
from tests.release.command import FULL
from tests.sessions.helpers import LOOK, SHIP, wire
from tests.sessions.test_migration import dump

FORKS = multiprocessing.get_context("forkserver")
# Loaded once, so that the moments fall in the work and not in the imports.
FORKS.set_forkserver_preload([__name__, "openai", "banco.tui.cli.running", "banco.sessions.records.transfer"])


def command(arguments, printed):
    os.dup2(os.open(printed, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
    main(list(map(str, arguments)))


def survives(arguments, printed, seconds):
    process = FORKS.Process(target=command, args=(arguments, printed))
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    assert process.exitcode in (0, -9)
    return process.exitcode == 0


def outcome(db):
    with Store(db) as store:
        assert [tuple(row) for row in store.query("PRAGMA integrity_check")] == [("ok",)]
        assert not store.query("PRAGMA foreign_key_check")
        logs = list(store.logs())
    told = (
        (log.player.name, log.item.env, log.item.task, log.end, log.verdict, len(log.turns), log.steps) for log in logs
    )
    return sorted(told, key=lambda one: one[:3]), {log.id for log in logs}


@pytest.fixture
def jobs(server, banco, tmp_path):
    server.script = lambda request: [Say(calls=wire(LOOK, SHIP)), Say(calls=wire(SHIP)), Say("Fatto.")][request.turn]
    (records := tmp_path / "records.jsonl").write_text(banco("run -p bot:hasty --twins --reps 6 --json").stdout)

    def run(db):
        if db.exists():
            with Store(db) as store:
                if store.query("SELECT 1 FROM runs"):
                    return ["run", "--resume", "r", "--json"]
        players = ["-p", "bot:hasty", "-p", "local:m", "--base-url", server.url(), "--price", "1,1"]
        return ["run", "magazzino-it", "--paired", "--name", "r", "--json", *players]

    def migration(db):
        if not db.exists():
            shutil.copyfile(FULL, db)
        return ["sessions"]

    return {"run": run, "import": lambda db: ["import", records], "migration": migration}


@pytest.mark.parametrize(
    ("job", "kills"),
    [
        *((job, 3) for job in ("run", "import", "migration")),
        *(pytest.param(*job, marks=pytest.mark.slow) for job in (("run", 100), ("import", 50), ("migration", 50))),
    ],
)
def test_a_killed_job_loses_nothing_and_repeats_nothing(jobs, job, kills, tmp_path):
    dice, files = random.Random(kills), (tmp_path / f"{number}.db" for number in count())

    def start(db, seconds):
        return survives([*jobs[job](db), "--db", db], db.with_suffix(".out"), seconds)

    start(next(files), None)
    began, whole = time.perf_counter(), next(files)
    assert start(whole, None)
    takes, (expected, _) = time.perf_counter() - began, outcome(whole)
    while kills:
        db = next(files)
        while not start(db, dice.uniform(0, takes) if kills else None):
            kills -= 1
        stored, ids = outcome(db)
        assert stored == expected
        if job == "migration":
            (backup,) = tmp_path.glob(f"{db.name}?*.bak")
            assert dump(backup) == dump(shutil.copyfile(FULL, tmp_path / "original"))
        if job == "run":
            lines = db.with_suffix(".out").read_text().splitlines()
            assert {json.loads(f"{line[:21]}}}")["id"] for line in lines if len(line) > 21} <= ids
