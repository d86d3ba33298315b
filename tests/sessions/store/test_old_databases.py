"""A database of each format, beside the records that it gave when it was made. A released one is never changed.

Scripts stand in for people and models in all of them. The one of format 3 is that of format 2, upgraded and regraded,
with what only format 3 can hold: a removed note, a run with a deleted result, an imported log with its source, a
person's retake, a session that was stopped after its goal was lost, one in English and one with the feedback `cause`.
"""

import json
import re
import shutil

import pytest

from banco.sessions.store.database import Store
from banco.sessions.store.migrations import VERSION
from tests.manual import ROOT
from tests.release.command import FULL, fill, opened

FIXTURES = ROOT / "tests" / "fixtures"


@pytest.fixture(params=range(1, VERSION + 1))
def then(request, tmp_path):
    shutil.copyfile(FIXTURES / f"format-{request.param}.db", tmp_path / "banco.db")
    return (FIXTURES / f"format-{request.param}.jsonl").read_text()


def as_written_today(line):
    """Reads an old record. Those listed each note among the events, and a record now has it only among the marks."""
    record = json.loads(line)
    notes = [event for event in record["events"] if event["kind"] == "note"]
    record["events"] = [event for event in record["events"] if event["kind"] != "note"]
    if "marks" not in record:
        record["marks"] = [{name: note[name] for name in ("kind", "turn", "text", "at")} for note in notes]
    return record


def holds(now, before):
    """A later release may add fields."""
    if isinstance(before, dict):
        return all(name in now and holds(now[name], value) for name, value in before.items() if name != "format")
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


def test_every_session_opens_whole(then, records, banco, tmp_path):
    before = [as_written_today(line) for line in then.splitlines()]
    (debugged,) = (record for record in before if record["id"] == "debugged")
    debugged["usage"]["cost_usd"] = None  # a reply came with no usage, which formats 1 and 2 took to be free
    assert len(before) >= 10 and holds(records("export"), before)
    banco(f"import - --db {tmp_path}/other.db", input=then)
    regraded = records(f"export --db {tmp_path}/other.db")
    for record, now in zip(before, regraded, strict=True):
        if "recovered" in record["labels"] and "ended-on-ko" in now["labels"]:  # it only stopped after its ko
            assert record["turns"][-2]["calls"][-1]["result"]["esito"] == "ko"
            record["labels"][record["labels"].index("recovered")] = "ended-on-ko"
            del record["diagnosis"]["evidence"]["recovered"]
        if "ignored-stock" in record["labels"]:  # its evidence has been reworded, and still names the same call
            old, new = (one["diagnosis"]["evidence"].pop("ignored-stock") for one in (record, now))
            assert old.split(".")[0] == new.split(".")[0]
        if record["id"] == "d494b7d75782":  # it began with an order that the oldest-first rule would not ship
            record["labels"].remove("oldest-first")
            del record["diagnosis"]["evidence"]["oldest-first"]
        if record["id"] == "ef959c82ec0f":  # 14:00 was free, and only its call for a later time met someone
            assert now["diagnosis"]["evidence"]["taken-slot"].startswith("call 3. ")
            del record["diagnosis"]["evidence"]["taken-slot"]
            record["labels"][-2:] = ["gap-too-short", "taken-slot"]
        assert holds(now, {**record, "labels": now["labels"]})
        added_later = {"false-claim", "gave-up"} - {*record["labels"]}  # an import is graded afresh
        assert [name for name in now["labels"] if name not in added_later] == record["labels"]


def test_what_was_under_way_goes_on(then, records):
    assert [record["passed"] for record in records("run --resume unplayed --json")] == [True, True]
    assert records("open debugged --player bot:oracle --json")[0]["passed"]
    assert [(row["code"], row["done"]) for row in records("study status pilota --json")] == [("P01", 1), ("P02", 0)]


def test_an_old_database_ends_with_the_tables_of_a_new_one(then, tmp_path):
    def tables(file):
        sql = "SELECT name, sql FROM sqlite_master WHERE name NOT GLOB '*_sqlite_migr*'"
        with Store(tmp_path / file) as store:
            # sqlite-utils quotes names and breaks lines in statements that released versions wrote by hand.
            return {(name, re.sub(r'["\s]', "", text or "")) for name, text in store.query(sql)}

    assert tables("banco.db") == tables("new.db"), "a released migration is never edited: add another"


@pytest.fixture
def full(tmp_path):
    """Made by commit 3f9fc62, with scripts and the mock server in the place of people and models.

    It holds the runs `finished`, `half` (paired, cut short) and `faults` (each kind of error), every kind of
    intervention, notes, forks, continuations, imported sessions, and a study with a participant in each state.
    """
    fill(tmp_path)
    return [as_written_today(line) for line in FULL.with_suffix(".jsonl").read_text().splitlines()]


def changed(now, before):
    by_id = {record["id"]: record for record in now}
    return [record["id"] for record in before if not holds(by_id.get(record["id"], {}), record)]


def test_a_full_database_opens_whole(full, records):
    assert len(full) == 25 and changed(records("export"), full) == []
    assert [row["id"] for row in records("sessions --json")] == [record["id"] for record in full]
    assert [found["id"] for found in records("regrade --json") if found["what"] != "labels"] == ["older-world"]
    for run in ("finished", "half", "faults"):
        assert holds(records(f"export --run {run}"), [record for record in full if record["run"] == run])


def test_old_labels_are_updated_on_request_and_nothing_else_is(full, records):
    def undiagnosed():
        return [{**record, "labels": None, "diagnosis": None} for record in records("export")]

    before = undiagnosed()
    moved = [(found["stored"], found["now"]) for found in records("regrade --update --json")]
    assert (["clean"], ["unearned"]) in moved and undiagnosed() == before
    assert [found["id"] for found in records("regrade --json")] == ["older-world"]


def test_a_full_database_can_be_imported_from(full, records, tmp_path):
    assert records(f"import {tmp_path}/banco.db --db {tmp_path}/other.db --json")[0]["added"] == len(full)
    kept = [{name: record[name] for name in ("id", "player", "end", "passed", "events", "marks")} for record in full]
    assert changed(records(f"export --db {tmp_path}/other.db"), kept) == []


def test_its_half_finished_run_ends_as_an_unbroken_one_does(full, records, banco):
    def outcomes(run):
        return sorted(
            (one["task"], one["env"], one["passed"], [(turn["copied"], turn["calls"]) for turn in one["turns"]])
            for one in records(f"export --run {run}")
        )

    assert records("run --resume finished --json") == []
    assert len(records("run --resume half --json")) == 4
    banco("run M2 M8 G1 --paired -p bot:hasty --name unbroken")
    assert outcomes("half") == outcomes("unbroken")
    (cut,) = [record for record in full if record["run"] == "half" and record["end"] == "interrupted"]
    assert changed(records("export"), full) == [cut["id"]]
    assert holds(records(f"export {cut['id']}")[0]["turns"][:1], cut["turns"])


def test_its_debugged_session_goes_on_and_its_forks_fork(full, records):
    (debugged,) = records("open debugged --player bot:oracle --json")
    assert debugged["end"] == "finished" and debugged["assisted"]
    assert records("fork parent --at 1 --player bot:oracle --json")[0]["passed"]
    assert changed(records("export"), full) == ["debugged"]


async def test_its_half_finished_study_goes_on(full, records):
    def states():
        return [(row["state"], row["done"]) for row in records("study status pilota --json")]

    assert states() == [("finished", 2), ("under way", 1), ("withdrawn", 0), ("not started", 0)]
    for code, greeting in (("P01", "Grazie"), ("P03", "Hai lasciato lo studio")):
        async with opened(f"study play pilota {code}") as ui:
            await ui.sees(greeting)
    async with opened("study play pilota P02") as ui:
        await ui.sees("Compito 2 di 2")
        await ui.press("enter")
        await ui.sees("turno 2 di 12")
        await ui.press("end", "enter", "enter", "enter")
        await ui.sees("Grazie")
    async with opened("study play pilota P04") as ui:
        for text, keys in (
            ("Accetto", "enter"),
            ("Fai un esercizio", "enter"),
            ("Esercizio di prova", "end enter enter enter"),
            ("Compito 1 di 2", "enter"),
            ("turno 1 di 12", "end enter enter enter"),
        ):
            await ui.sees(text)
            await ui.press(*keys.split())
        await ui.sees("Compito 2 di 2")
    assert states() == [("finished", 2), ("finished", 2), ("withdrawn", 0), ("under way", 1)]
    *_, resumed, begun = now = records("export")
    assert changed(now, full) == [resumed["id"]] and holds(resumed["turns"][:1], full[-1]["turns"])
    assert resumed["turns"][1]["seconds"] >= 8, "the time that was stored for the unsent turn"
    assert [begun[name] for name in ("player", "env", "task", "seed")] == [
        *("human:pilota/P04", "magazzino-muto-it", "M8", 374899)
    ]
