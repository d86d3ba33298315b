"""A database of each format, beside the records that it gave when it was made. Neither is ever changed."""

import json
import shutil

import pytest

from banco.sessions.store import Store
from banco.sessions.store.schema import VERSION
from tests.manual import ROOT

FIXTURES = ROOT / "tests" / "fixtures"


@pytest.fixture(params=range(1, VERSION + 1))
def then(request, tmp_path):
    shutil.copyfile(FIXTURES / f"format-{request.param}.db", tmp_path / "banco.db")
    return (FIXTURES / f"format-{request.param}.jsonl").read_text()


def holds(now, before):
    """A later release may add fields."""
    if isinstance(before, dict):
        return all(name in now and holds(now[name], value) for name, value in before.items() if name != "format")
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


def test_every_session_opens_whole(then, records, banco, tmp_path):
    before = [json.loads(line) for line in then.splitlines()]
    assert len(before) == 10 and holds(records("export"), before)
    banco(f"import - --db {tmp_path}/other.db", input=then)
    assert holds(records(f"export --db {tmp_path}/other.db"), before)


def test_what_was_under_way_goes_on(then, records):
    assert [record["passed"] for record in records("run --resume unplayed --json")] == [True, True]
    assert records("open debugged --player bot:oracle --json")[0]["passed"]
    assert [(row["code"], row["done"]) for row in records("study status pilota --json")] == [("P01", 1), ("P02", 0)]


def test_an_old_database_ends_with_the_tables_of_a_new_one(then, tmp_path):
    def tables(file):
        sql = "SELECT name, sql FROM sqlite_master WHERE name NOT GLOB '*_sqlite_migr*'"
        with Store(tmp_path / file) as store:
            return set(map(tuple, store.query(sql)))

    assert tables("banco.db") == tables("new.db"), "a released migration is never edited: add another"
