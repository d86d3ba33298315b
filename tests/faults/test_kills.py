"""`kill -9` at random moments. A job is started again until it ends, and must then have given what it always gives."""

import multiprocessing
import os
import random
import re
import shutil
import time
from itertools import count

import pytest

from banco.sessions.records import importing as import_module
from banco.sessions.records import regrading, workers
from banco.sessions.runs import bot_batch
from banco.sessions.store.database import Store
from banco.sessions.store.listing import Filter, page
from banco.sessions.store.search import index
from banco.tui.cli import main
from tests.mock_provider import Say
from tests.release.command import FULL
from tests.sessions.helpers import LOOK, SHIP, wire
from tests.sessions.records.test_other_harnesses import as_messages, lines
from tests.sessions.store.test_migration import dump

pytestmark = pytest.mark.slow

FORKS = multiprocessing.get_context("forkserver")
# Loaded once, so that the moments fall in the work and not in the imports.
FORKS.set_forkserver_preload(
    [
        *(__name__, "openai", "httpcore2", "banco.sessions.providers.transport"),
        *(f"banco.tui.cli.{name}" for name in ("run", "importing", "regrade", "report", "marks", "sessions")),
    ]
)


SEARCHES = [Filter(text="ORD-101"), Filter(facets=(("tag", "b"),)), Filter(facets=(("review", "reviewed"),))]
FIRST, LAST = map(int, os.environ.get("KILL_SEEDS", "1-1").split("-"))


def work(commands, db, cores):
    os.dup2(os.open(db.with_suffix(".out"), os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
    index.BATCH = 5  # so that kills also fall in the indexing
    import_module._BATCH = regrading._BATCH = 10  # and between one batch and the next
    bot_batch._SECONDS = 0.01
    workers.cores, workers.SESSIONS_FOR_A_PROCESS, import_module._BATCHES_BEFORE_WORKERS = lambda: cores, 1, 1
    for arguments in commands:
        assert not main([*map(str, arguments), "--db", str(db)], standalone_mode=False)


def survives(commands, db, seconds, cores=1):
    process = FORKS.Process(target=work, args=(commands, db, cores))
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    assert process.exitcode in (0, -9)
    return process.exitcode == 0


def outcome(db):
    """What is stored and what searches find, apart from ids and times; then the ids of the sessions and their marks."""
    with Store(db) as store:
        assert [tuple(row) for row in store.query("PRAGMA integrity_check")] == [("ok",)]
        assert not store.query("PRAGMA foreign_key_check")
        found = [{one.id for one in page(store, wanted)} for wanted in SEARCHES]
        with store.writing() as connection:
            connection.execute("INSERT INTO search (search) VALUES ('integrity-check')")
            numbers = [number for (number,) in connection.execute("SELECT number FROM sessions")]
            indexed = connection.execute("SELECT rowid, words FROM search ORDER BY rowid")
            assert list(map(tuple, indexed)) == index._rows(connection, numbers)
        logs = list(store.logs())
    assert found[0]
    told = (
        (
            (log.player.name, log.item, log.provenance.repetition, log.provenance.forked_at),
            [(mark.kind, mark.turn, mark.text) for mark in log.marks],
            [log.id in ids for ids in found],
            (log.end, log.verdict, len(log.turns), log.steps),
        )
        for log in logs
    )
    return sorted(told, key=lambda one: repr(one[:2])), {one.id for log in logs for one in (log, *log.marks)}


# A job gives the commands that are left to do on a database.


@pytest.fixture
def model(server):
    server.script = lambda request: [Say(calls=wire(LOOK, SHIP)), Say(calls=wire(SHIP)), Say("Fatto.")][request.turn]
    return ["-p", "local:m", "--base-url", server.url(), "--price", "1,1"]


def running(*arguments):
    def left(db):
        if db.exists():
            with Store(db) as store:
                store.catch_up()  # as a search would, so that half-played sessions get into the index
                if store.query("SELECT 1 FROM runs"):
                    return [["run", "--resume", "r", "--json"]]
        return [["run", *arguments, "--name", "r", "--json"]]

    return left


@pytest.fixture
def run(model):
    return running("magazzino-it", "--paired", "-p", "bot:hasty", *model)


@pytest.fixture
def batched_run():
    return running("M1", "M8", "-p", "bot:hasty", "-p", "bot:oracle", "--lang", "it,en", "--seeds", "0-2", "--reps", 4)


@pytest.fixture
def four_amounts_run(model):
    return running("M2", "M8", "--paired", "--feedback", "full,cause,code,none", "--reps", 2, "-p", "bot:hasty", *model)


def importing(file, text):
    file.write_text(text)
    return lambda db: [["import", file]]


@pytest.fixture
def own_records(records, tmp_path):
    played = records("run -p bot:hasty --twins --reps 6 --json")
    return importing(tmp_path / "in.jsonl", lines(*(one | {"tags": ["a", "b"], "notes": ["Qui."]} for one in played)))


@pytest.fixture
def varied(banco, tmp_path):
    """A database with both languages and every amount of feedback."""
    flags = ["--paired", "--feedback", "full,cause,code,none", "--lang", "it,en", "--db", str(tmp_path / "varied.db")]
    banco(["run", "M1", "M2", "M4", "M8", "-p", "bot:hasty", *flags])
    return tmp_path / "varied.db"


@pytest.fixture
def database(varied):
    return lambda db: [["import", varied]]


@pytest.fixture
def regrade(varied):
    with Store(varied) as store:
        store.query("""UPDATE sessions SET labels = '["old"]', diagnosis = '{"evidence": {"old": "why"}}'""")

    def left(db):
        if not db.exists():
            shutil.copyfile(varied, db)
        return [["regrade", "--update"]]

    return left


@pytest.fixture
def site(varied):
    def left(db):
        if not db.exists():
            shutil.copyfile(varied, db)
        return [["report", "--site", db.with_suffix(".site")]]

    return left


def site_files(db):
    """Returns every file of a database's site with its bytes, hidden ones too."""
    folder = db.with_suffix(".site")
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder): file.read_bytes() for file in files}


@pytest.fixture
def atif(banco, records, tmp_path):
    """Every other trajectory reads as another harness's."""
    banco("run -p bot:hasty --twins")
    written = records("export --format atif")
    for one in written[::2]:
        one |= {"agent": {"name": "altro", "version": "1"}, "extra": {}}
    return importing(tmp_path / "in.jsonl", lines(*written))


@pytest.fixture
def messages(banco, store, tmp_path):
    banco("run -p bot:hasty -p bot:oracle")
    chats = ({"messages": as_messages(log), "model": log.player.name[4:]} for log in store.logs())
    return importing(tmp_path / "in.jsonl", lines(*chats))


@pytest.fixture
def marks(banco, tmp_path):
    """A command is given again only if nothing of it is stored, so one that was stored in part would stay so."""
    banco(["run", "magazzino-it", "-p", "bot:hasty", "--db", str(unmarked := tmp_path / "unmarked.db")])

    def left(db):
        if not db.exists():
            shutil.copyfile(unmarked, db)
        with Store(db) as store:
            kinds = {log.id: {mark.kind for mark in log.marks} for log in store.logs()}
        commands = [
            [kind, id, "a", "b", "c", "--json"] for id in kinds for kind in ("note", "tag") if kind not in kinds[id]
        ]
        commands += [["reviewed", *kinds]] * (not any("reviewed" in held for held in kinds.values()))
        return [command for marking in commands for command in (marking, ["sessions", "--find", "nessuna"])]

    return left


@pytest.fixture
def migration():
    def left(db):
        if not db.exists():
            shutil.copyfile(FULL, db)
        return [["sessions"]]

    return left


KILLS = {"run": 100, "own_records": 50, "migration": 50, "marks": 20, "atif": 20, "messages": 20}
KILLS |= {"batched_run": 20, "four_amounts_run": 20, "database": 10, "regrade": 10, "site": 6}
KILLS_WITH_WORKERS = {"own_records": 3, "regrade": 3, "site": 3}


@pytest.mark.parametrize(
    ("job", "kills", "seed", "cores"),
    [
        (*job, seed, cores)
        for seed in range(FIRST, LAST + 1)
        for cores, jobs in ((1, KILLS), (2, KILLS_WITH_WORKERS))
        for job in jobs.items()
    ],
)
def test_a_killed_job_loses_nothing_and_repeats_nothing(request, job, kills, seed, cores, tmp_path):
    left = request.getfixturevalue(job)
    dice, files = random.Random(seed), (tmp_path / f"{number}.db" for number in count())

    def start(db, seconds):
        return survives(left(db), db, seconds, cores)

    survives([], next(files), None)  # the first start also loads the server that forks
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
        if job == "site":
            assert site_files(db) == site_files(whole) != {}
        if job.endswith("run") or job == "marks":
            printed = db.with_suffix(".out").read_text()
            announced = re.findall(r'^\{(?:"session": "\w+", )?"id": "(\w+)"', printed, re.MULTILINE)
            assert announced and set(announced) <= ids
