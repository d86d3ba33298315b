"""Work is counted, never timed: SQLite's instructions, and bytes of memory."""

import os
import subprocess
import sys
import tracemalloc
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from banco.sessions.debugging.lineage import family
from banco.sessions.store import listing
from banco.sessions.store.database import Store
from banco.sessions.views import filters
from banco.tui.cli import main
from tests.bench.stock import searchable
from tests.manual import ROOT

pytestmark = pytest.mark.slow

FEW, MANY = 600, 2_400


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    return searchable(folder, FEW), searchable(folder, MANY)


def _instructions(file):
    counted = {}

    def count(name, work, *arguments):
        ticks = []
        store._db.set_progress_handler(lambda: ticks.append(1), 1)
        assert work(store, *arguments), name
        counted[name] = len(ticks)

    with Store(file) as store:
        for typed in (
            "",
            "--player bot:hasty",
            "--player raro --verdict passed",
            "esito",
            "zanzibar",
            "ok --tag letto",
        ):
            count(typed, listing.listed, filters.narrowed(store, filters.terms(typed)), 5)
        log = store.load(listing.page(store, listing.Filter(), 1)[0].id)
        count("load", Store.load, log.id)
        count("twin", listing.played_twin, log)
        count("beside", listing.same_problem_sessions, log, 5)
        count("family", family, log.id)
    return counted


def test_browsing_does_no_more_work_in_a_larger_file(files, monkeypatch):
    monkeypatch.setattr(listing, "_FEW", 20)
    few, many = map(_instructions, files)
    assert {name: (few[name], many[name]) for name in few if many[name] > 1.2 * few[name]} == {}


def _peak(*arguments):
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        tracemalloc.start()
        try:
            assert not main(arguments, standalone_mode=False)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize("command", ["sessions", "report --format csv --rows overall", "mistakes"])
def test_a_command_keeps_no_object_for_each_session(files, command, monkeypatch):
    monkeypatch.setattr(listing, "_AT_ONCE", 50)
    monkeypatch.setattr("banco.tui.cli.sessions._BATCH", 50)
    main([*command.split(), "--db", str(files[1])], standalone_mode=False)  # imports, and fills the caches
    few, many = (_peak(*command.split(), "--db", str(file)) for file in files)
    assert (many - few) / (MANY - FEW) < (200 if "report" in command else 60)  # bytes; a summary takes 700


def test_reading_and_playing_do_not_load_sqlite_utils(banco):
    banco("run M1 -p bot:oracle")
    probe = """
import sys
from banco.sessions.store.database import Store
from banco.tui.cli import main
from tests.playing import played

with Store() as store:
    played("M7", store=store)
for command in ("run M2 -p bot:oracle", "sessions", "sessions --find ordine", "report"):
    assert not main(command.split(), standalone_mode=False)
assert "sqlite_utils" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", probe], cwd=ROOT, check=True)
