"""`import other.db` brings studies and run plans along with the sessions."""

import json
import shutil

import pytest

from banco.envs import call
from banco.sessions.records.formats import RecordReader
from banco.sessions.store import studies
from banco.sessions.store.database import Store
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.sessions.studies.participation import Participation
from tests.release.command import FULL
from tests.sessions.store.test_deleting import WORD, holding
from tests.sessions.studies.test_sitting import ready

DESIGN = Design("pilota", 2, ["M8", "G8"], levels="0")


@pytest.fixture
def other(tmp_path, empty_database):
    with Store(shutil.copyfile(empty_database, tmp_path / "other.db")) as opened:
        yield opened


@pytest.fixture
def shared(banco, store, other):
    """One study, of which both databases have a copy."""
    registry.create(other, DESIGN)
    banco(f"import {other.path}")


def states(store, study="pilota"):
    return [(row["state"], row["done"]) for row in registry.status(store, study)]


def finishes_a_task(store, code, text="Fatto."):
    sitting = ready(store, code)
    sitting.open_task()
    sitting.play([], text)


def leaves_a_task(store, code, draft):
    sitting = ready(store, code)
    sitting.open_task()
    sitting.play([call("x")])
    sitting.draft = draft
    sitting.leave()


def cut_short(banco, store, arguments, kept):
    """Leaves a run as a kill between two sessions does."""
    banco(f"run {arguments} --db {store.path}")
    store.query("DELETE FROM sessions WHERE number > (SELECT min(number) FROM sessions) + ? - 1", [kept])


def everything(store):
    tables = ("studies", "participants", "assignments", "runs", "sessions", "marks", "unstored_tries")
    return {table: list(map(tuple, store.query(f"SELECT * FROM {table}"))) for table in tables}


def test_a_study_comes_whole_and_goes_on(banco, store, other, tmp_path):
    registry.create(other, DESIGN)
    finishes_a_task(other, "P01", WORD)
    leaves_a_task(other, "P02", {"text": "a metà"})
    banco(f"import {other.path}")
    assert states(store) == [("under way", 1), ("under way", 0)]
    for table in ("studies", "participants", "assignments"):
        assert everything(store)[table] == everything(other)[table]
    before = everything(store)
    assert banco(f"import {other.path}").stdout.startswith("0 added") and everything(store) == before
    sitting = Participation(store, "pilota", "P02")
    assert len(sitting.open_task().log.turns) == 1 and sitting.draft == {"text": "a metà"}
    assert holding(tmp_path)
    banco("study withdraw pilota P01 --yes")
    assert holding(tmp_path) == []


def test_the_copies_of_a_study_on_two_machines_merge(banco, store, other, shared):
    finishes_a_task(store, "P01")
    leaves_a_task(other, "P02", {"text": "vecchia"})
    banco(f"import {other.path}")
    finishes_a_task(other, "P02")
    banco(f"import {other.path}")
    assert states(store) == [("under way", 1)] * 2 and len(list(store.logs())) == 2
    assert not store.query("SELECT 1 FROM assignments WHERE draft NOT NULL UNION SELECT 1 FROM unstored_tries")
    assert not any(log.provenance.retake for log in store.logs())


@pytest.mark.parametrize("played_here", [False, True])
def test_a_seed_that_one_copy_changed_for_its_surprise_is_kept(banco, store, other, played_here):
    registry.create(other, Design("pilota", 2, ["M2"], levels="0", surprise="lost"))
    drawn = studies.addresses(other, "pilota")
    banco(f"import {other.path}")
    finishes_a_task(store if played_here else other, "P01")
    banco(f"import {other.path}")
    assert states(store)[0] == ("finished", 1)
    (log,) = store.logs()
    assert ready(store, "P02").open_task().log.item.seed == log.item.seed != drawn[0][2]


def test_a_session_that_is_already_here_is_played_again_only_if_it_has_changed(banco, store, other, monkeypatch):
    banco(f"run M1 M2 -p bot:oracle --db {other.path}")
    banco(f"import {other.path}")
    first, second = other.ids()
    banco(f"tag {second} letto --db {other.path}")
    replayed, restore = [], RecordReader.restore

    def noting(reader, record, tell):
        replayed.append(record["id"])
        return restore(reader, record, tell)

    monkeypatch.setattr(RecordReader, "restore", noting)
    counts = json.loads(banco(f"import {other.path} --json").stdout)
    assert (counts["added"], counts["known"], replayed) == (0, 2, [second])
    assert [[mark.text for mark in store.load(one).marks] for one in (first, second)] == [[], ["letto"]]


def test_an_older_copy_takes_back_neither_a_turn_nor_a_draft(banco, store, other, shared):
    leaves_a_task(other, "P01", {"text": "vecchia"})
    banco(f"import {other.path}")
    leaves_a_task(store, "P01", None)
    banco(f"import {other.path}")
    sitting = Participation(store, "pilota", "P01")
    assert len(sitting.open_task().log.turns) == 2 and sitting.draft is None


def test_a_withdrawal_there_is_carried_out_here(banco, store, other, shared, tmp_path):
    finishes_a_task(store, "P01", WORD)
    Participation(other, "pilota", "P01").withdraw()
    assert "P01 has withdrawn from pilota" in banco(f"import {other.path}").stderr
    assert holding(tmp_path) == [] and states(store)[0] == ("withdrawn", 0)


def test_a_withdrawal_here_keeps_out_what_is_still_there(banco, store, other, shared, tmp_path):
    finishes_a_task(other, "P01", WORD)
    leaves_a_task(other, "P01", {"text": WORD})
    finishes_a_task(other, "P02")
    Participation(store, "pilota", "P01").withdraw()
    banco(f"import {other.path}", status=1)
    assert holding(tmp_path) == [] and states(store) == [("withdrawn", 0), ("under way", 1)]
    assert studies.participant(store, "pilota", "P01").consented is None


@pytest.mark.parametrize("came_as_records", [False, True])
def test_another_study_of_the_same_name_is_kept_apart(banco, records, store, other, came_as_records):
    for one in (store, other):
        registry.create(one, DESIGN)
    finishes_a_task(store, "P01")
    finishes_a_task(other, "P02")
    Participation(other, "pilota", "P01").withdraw()
    if came_as_records:
        banco("import -", input=banco(f"export --db {other.path}").stdout)
    assert "imported as pilota-2" in banco(f"import {other.path}").stderr
    banco(f"import {other.path}")
    assert states(store) == [("under way", 1), ("not started", 0)]
    assert states(store, "pilota-2") == [("withdrawn", 0), ("under way", 1)]
    assert [(one["run"], one["player"], one["turns"][0]["actor"]) for one in records("export")] == [
        ("study:pilota", *["human:pilota/P01"] * 2),
        ("study:pilota-2", *["human:pilota-2/P02"] * 2),
    ]
    banco(f"import {store.path} --db {other.path}")  # and back, where each has the other's name
    assert [states(other), states(other, "pilota-3")] == [states(store, "pilota-2"), states(store)]
    assert len(list(other.logs())) == 2


def test_a_run_resumes_where_the_other_machine_stopped(banco, records, other):
    cut_short(banco, other, "M1 M2 M8 -p bot:oracle --name r", kept=1)
    banco(f"import {other.path}")
    assert [one["task"] for one in records("run --resume r --json")] == ["M2", "M8"]
    assert banco(f"import {other.path}").stdout.startswith("0 added") and len(records("export --run r")) == 3


def test_one_run_from_two_machines_fills_its_gaps_and_loses_no_session(banco, records, store, other):
    cut_short(banco, store, "M1 M2 M8 -p bot:oracle --name r", kept=1)
    cut_short(banco, other, "M1 M2 M8 -p bot:oracle --name r", kept=2)
    banco(f"import {other.path}")
    assert [one["task"] for one in records("run --resume r --json")] == ["M8"]
    assert sorted(one["task"] for one in records("export --run r")) == ["M1", "M1", "M2", "M8"]


def test_a_session_that_was_deleted_there_is_not_played_again_here(banco, records, other):
    failed, _ = records(f"run M2 M1 -p bot:hasty --name r --json --db {other.path}")
    banco(f"delete {failed['id']} --yes --db {other.path}")
    banco(f"import {other.path}")
    assert records("run --resume r --json") == []


def test_a_finished_run_with_another_plan_joins_the_run_of_its_name(banco, records, other):
    banco("run M1 -p bot:oracle --name r")
    banco(f"run M2 -p bot:hasty --name r --db {other.path}")
    banco(f"import {other.path}")
    assert len(records("export --run r")) == 2 and records("run --resume r --json") == []


def test_an_unfinished_run_with_another_plan_gets_a_name_of_its_own(banco, records, other):
    banco("run M1 -p bot:oracle --name r")
    cut_short(banco, other, "M2 M8 -p bot:hasty --name r", kept=1)
    assert "imported as r-2" in banco(f"import {other.path}").stderr
    banco(f"run --resume r --db {other.path}")
    assert banco(f"import {other.path}").stdout.startswith("1 added")
    assert [one["run"] for one in records("export")] == ["r", "r-2", "r-2"]
    assert records("run --resume r-2 --json") == []


def test_a_database_of_the_first_release_brings_its_study_and_runs(banco, records, store, tmp_path):
    old = shutil.copyfile(FULL, tmp_path / "old.db")
    banco(f"import {old}")
    assert old.read_bytes() == FULL.read_bytes() and not list(tmp_path.glob("*.bak"))
    assert states(store) == [("finished", 2), ("under way", 1), ("withdrawn", 0), ("not started", 0)]
    assert records("run --resume finished --json") == [] and len(records("run --resume half --json")) == 4
