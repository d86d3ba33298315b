"""An import neither loses a try nor doubles one, and a corrected import replaces the first."""

import json
import shutil

import pytest

from banco.envs import scenario
from banco.sessions.core.log import Mark
from tests.playing import begun
from tests.sessions.records.test_other_harnesses import (
    DONE,
    LOOK,
    REWORDED,
    SHIP,
    SHIPPED,
    as_messages,
    asks,
    chat,
    lines,
    told,
)
from tests.sweeps import sample

ASKED = [{"role": "user", "content": "Servi il Duomo."}]
PASS, FAIL = chat(asks(SHIP), told("Spedito."), DONE, opening=ASKED), chat(DONE, opening=ASKED)
BARE = {"turns": [{"calls": [{"tool": SHIP.tool, "args": SHIP.args}]}]}


@pytest.fixture
def write(tmp_path):
    def written(name, *values):
        (file := tmp_path / name).parent.mkdir(exist_ok=True)
        file.write_text(lines(*values))
        return str(file)

    return written


@pytest.fixture
def grades(records):
    return lambda flags="": [record["passed"] for record in records(f"export {flags}")]


@pytest.mark.parametrize("alike", [PASS, PASS | {"id": "M1"}, BARE], ids=["messages", "the task as id", "record"])
@pytest.mark.parametrize("name", sample(["{}/t.json"], slow=["t{}.json"]))
@pytest.mark.parametrize("singly", sample([True], slow=[False]))
def test_nine_alike_files_are_nine_tries_and_again_add_nothing(banco, write, grades, alike, name, singly):
    files = [write(name.format(n), alike if n else FAIL) for n in range(10)]
    for order in (files, files[::-1]):
        for batch in [[file] for file in order] if singly else [order]:
            banco(["import", *batch, "--task", "M1"])
        assert sorted(grades()) == [False, *[True] * 9]
    graded = banco(["grade", *files, "--task", "M1"]).stdout
    for again in (graded, banco("export").stdout, banco("export --format atif").stdout, lines(alike)):
        assert banco("import - --task M1", input=again).stdout.startswith("0 added")


def test_files_that_were_graded_one_by_one_are_as_many_tries(banco, records, write, grades):
    (graded,) = records("grade - --task M1", input=lines(PASS))
    for n in [0, 1, 2] * 2:
        banco(f"import {write(f'g{n}', graded)}")
    assert grades() == [True] * 3


def test_a_file_that_was_moved_or_grew_adds_only_what_is_new(banco, write, grades, tmp_path):
    banco(f"import {write('a', PASS, PASS)} --task M1")
    assert banco(f"import {write('a', PASS, FAIL, PASS, PASS)} --task M1").stdout.startswith("2 added, 2 already")
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert banco(f"import {moved} --task M1").stdout.startswith("0 added, 4 already")


def test_a_copy_of_a_log_with_a_random_id_is_the_same_session(banco, write, tmp_path):
    call_id = "call_aB3dE5fG7hJ9kL1mN3pQ5rS7"
    file = write("a", chat(asks(SHIP, ids=[call_id]), told(SHIPPED, call_id), DONE))
    assert banco(["import", file, str(shutil.copy(file, tmp_path / "b"))]).stdout.startswith("1 added, 1 already")


def test_a_session_with_no_source_is_claimed_by_one_file(banco, write, store, grades):
    """As those are that a database of format 2 holds."""
    banco("import - --task M1", input=lines(PASS))
    store.query("UPDATE sessions SET source = NULL")
    assert banco(f"import {write('a', PASS)} --task M1").stdout.startswith("0 added, 1 already")
    assert banco(f"import {write('b', PASS)} --task M1").stdout.startswith("1 added")


def test_a_log_keeps_the_id_that_format_2_gave_it(records):
    assert records("grade -", input=lines(REWORDED))[0]["id"] == "d65d118d31b2"


def test_alike_tries_of_two_databases_all_survive_a_merge(banco, write, grades, tmp_path):
    banco(f"import {write('a', PASS)} --task M1")
    banco(f"import {write('b', PASS)} --task M1 --db {tmp_path / 'other.db'}")
    for _ in range(2):
        banco(f"import {tmp_path / 'other.db'}")
    assert grades() == [True, True]


@pytest.mark.parametrize(
    ("flags", "key", "value"),
    [
        ("--task M1 --seed 7", "seed", 7),
        ("--task M1 --muto", "env", "magazzino-muto-it"),
        ("--task M7", "task", "M7"),
        ("--task M1 --player io", "player", "io"),
    ],
)
def test_a_corrected_import_replaces_the_first_and_keeps_its_marks(banco, records, write, store, flags, key, value):
    file = write("c.json", PASS)
    banco(f"import {file} --task M1")
    (first,) = records("export")
    store.add_marks(first["id"], [Mark("tag", None, "visto")])
    assert banco(f"import {file} {flags}").stdout == "0 added, 1 replaced, 0 already here, 0 refused.\n"
    assert banco(f"import {file} {flags}").stdout == "0 added, 1 already here, 0 refused.\n"
    assert "other flags" in banco("import -", input=lines(first)).stderr  # an older export does not undo it
    (record,) = records("export")
    assert (record["id"], record["tags"], record[key]) == (first["id"], ["visto"], value)


def test_a_source_goes_with_its_session_to_another_database(banco, write, grades, tmp_path):
    file, other = write("c.json", PASS), f"--db {tmp_path / 'other.db'}"
    banco(f"import {file} --task M1")
    assert str(tmp_path) not in banco("export").stdout
    banco(f"import - {other}", input=banco("export").stdout)
    banco(f"import {file} --task M7 {other}")
    assert grades(other) == [False]


def test_a_pipe_corrects_only_a_reading_that_fits_worse(banco, grades):
    session = begun(chosen := scenario("M1", seed=7), "x")
    for made in [LOOK, *chosen.problem.plan.solution]:
        session.play([made])
    text = lines(as_messages(session.log))
    banco("import - --task M1", input=text)
    assert grades() == [None]
    banco("import - --seed 7", input=text)
    assert grades() == [True]
    banco("import - --seed 7 --muto", input=text)  # the twins are the same bytes until a ko
    assert grades() == [True, True]


def test_the_fix_that_a_message_names_replaces_the_ungraded_session(banco, write, grades):
    long = chat(*[asks(LOOK), told("tanti")] * 12, asks(SHIP), told(SHIPPED), DONE)
    assert "max_turns" in banco(f"import {write('c', long)}").stderr
    banco(f"import {write('c', long | {'max_turns': 20})}")
    assert grades() == [True]


def test_a_correction_never_removes_turns_that_were_played_here(banco, records, write):
    file = write("c.json", {"task": "M1", "env": "magazzino-it", "id": "cut", "turns": [], "end": "interrupted"})
    banco(f"import {file}")
    banco("open cut -p bot:oracle --json")
    banco(f"import {file} --seed 7")
    banco(f"import {file} --seed 7")
    assert [(record["seed"], record["passed"]) for record in records("export")] == [(0, True), (7, None)]


def test_a_log_that_was_wrongly_graded_loses_its_grade_when_imported_again(banco, write, store, grades):
    file = write("c.json", chat(asks(SHIP), told("denied"), DONE))
    banco(f"import {file}")
    store.query(
        "UPDATE sessions SET source = NULL, ending = 'finished', passed = 1, error_kind = NULL, diagnosis = ?",
        [json.dumps({"missing": [], "extra": [], "explanation": "", "evidence": {}})],
    )
    assert "1 replaced" in banco(f"import {file}").stdout and grades() == [None]


def test_a_replaced_session_of_a_person_is_still_their_first_try(banco, write, store):
    file = write("c.json", PASS)
    for task in ("M7", "M1"):
        banco(f"import {file} --task {task} --player human:ada")
    assert not store.query("SELECT 1 FROM unstored_tries")


def test_a_damaged_stored_copy_stops_no_other_session(banco, write, store):
    banco(f"import {write('a', PASS)} --task M1")
    store.query("UPDATE calls SET result = '{'")
    result = banco(f"import {write('a', PASS, FAIL)} --task M1", 1)
    assert result.stdout == "1 added, 0 already here, 1 refused.\n" and "damaged" in result.stderr


def test_every_time_is_stored_in_utc_so_that_text_order_is_time_order(banco, records):
    def at(time):
        note = {"kind": "note", "text": "x", "at": time}
        event = {"kind": "message", "turn": 1, "after": 0, "at": time}
        fields = {"env": "magazzino-it", "task": "M7", "format": 2, "started": time}
        return fields | {"turns": [{"text": "No.", "at": time}], "marks": [note], "events": [event]}

    banco("import -", input=lines(*map(at, ["2026-03-01T10:00+02:00", "2026-03-01T09:00:00Z", "2026-03-01 09:30"])))
    for record, time in zip(records("export"), ["08:00", "09:00", "09:30"], strict=True):
        times = {record["started"], *(one["at"] for key in ("turns", "marks", "events") for one in record[key])}
        assert times == {f"2026-03-01T{time}:00.000+00:00"}
