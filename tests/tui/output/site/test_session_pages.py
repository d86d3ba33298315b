"""The sessions of a site: each beside its twin, written alike by one process or by several."""

import gzip
import json
import re
from pathlib import Path

import pytest

from banco.envs.catalog import registry
from banco.sessions.core.log import Mark
from banco.sessions.records import workers, world_files
from banco.tui.output.html.site import addresses, session_pages
from tests import toy_world
from tests.playing import played_by


def shown_at(site, session_id):
    """Returns the page that a browser ends on at a session's address."""
    file = site / addresses.session(session_id)
    forward = re.search(r'http-equiv="refresh" content="0; url=([^"]+)"', page := file.read_text())
    return (file.parent / forward[1]).read_text() if forward else page


def sessions_on(page):
    return re.findall(r"<dt>session</dt><dd>(\w+)", page)


def test_a_session_is_shown_beside_its_twin_with_its_picture_and_notes(store, banco, tmp_path):
    base, muto, spare = (played_by("hasty", "G8", store, mute, origin="run") for mute in (False, True, True))
    alone = played_by("hasty", "M8", store, origin="run")
    store.add_marks(muto.id, [Mark("note", None, "Never read the day")])
    banco(["report", "--site", str(site := tmp_path / "site")])
    page = shown_at(site, muto.id)
    assert page == shown_at(site, base.id)
    assert sessions_on(page) == [base.id, muto.id]
    assert sessions_on(shown_at(site, spare.id)) == [base.id, spare.id]
    assert sessions_on(shown_at(site, alone.id)) == [alone.id]
    assert 'class="picture"' in page and "Never read the day" in page
    assert f'href="../{addresses.record(muto.id)}"' in page
    assert not re.search("banco (replay|show|fork|open)", page)


def test_twins_of_a_paired_run_stay_together_and_other_feedback_is_beside_base(banco, records, tmp_path):
    banco(["run", "G8", "-p", "bot:hasty", "--paired", "--reps", "4"])
    banco(["run", "G8", "-p", "bot:hasty", "--feedback", "code"])
    banco(["report", "--site", str(site := tmp_path / "site")])
    stored = {record["id"]: record for record in records(["export"])}
    assert sum(bool(record["parent"]) for record in stored.values()) == 4
    for session_id, record in stored.items():
        left, right = (stored[shown] for shown in sessions_on(shown_at(site, session_id)))
        assert record in (left, right) and left["feedback"] == "full" != right["feedback"]
        assert right["parent"] == (left["id"] if right["feedback"] == "none" else None)


@pytest.mark.slow
def test_spawned_processes_write_the_same_files_with_a_world_of_ones_own(banco, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_worlds", [])
    monkeypatch.setattr(world_files, "LOADED", [])
    banco(["run", "B1", "M8", "-p", "bot:oracle", "--twins", "--reps", "20", "--world", toy_world.__file__])

    def built(name):
        banco(["report", "--site", str(site := tmp_path / name)])
        return {file.relative_to(site): file.read_bytes() for file in site.rglob("*.*") if file.name[0] != "."}

    alone = built("alone")
    monkeypatch.setattr(workers, "SESSIONS_FOR_A_PROCESS", 1)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(session_pages._Writer, "_write", None)  # so only a fresh process can write
    assert built("shared") == alone
    assert len(list(map(json.loads, gzip.decompress(alone[Path(session_pages.ARCHIVE)]).splitlines()))) == 80
