"""The store keeps languages and amounts of feedback apart, and finds sessions by either."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from banco.envs import scenario
from banco.sessions.store import failures, listing
from banco.sessions.store.choice import Choice
from banco.sessions.store.database import Store
from banco.sessions.store.listing_groups import session_groups
from banco.sessions.views import filters
from tests.manual import ROOT
from tests.playing import begun

RUN = "run M8 -p bot:hasty -p bot:noop --lang it,en --feedback full,cause,code,none --name all"


@pytest.fixture
def full(store, banco):
    banco(RUN)
    return store


def found(store, typed):
    wanted = filters.narrowed(store, filters.terms(f"{typed} --player bot:hasty"))
    return {f"{summary.item.twin_name} {summary.item.lang}" for summary in listing.page(store, wanted)}


def test_nothing_is_pooled(full):
    assert len(list(session_groups(full, Choice()))) == 16
    assert [played for _, played in listing.tally(full, "bot:noop").values()] == [1] * 8
    failed = failures.matching(full, Choice(players=["bot:noop"]))
    assert [failure.summary.item.lang for failure in failed] == ["en"] * 4 + ["it"] * 4


def test_a_twin_is_in_the_same_language(full):
    for log, _ in listing.logs_with_hits(full, listing.Filter()):
        assert (
            full.load(listing.played_twin(full, log)).item
            == scenario("M8", lang=log.item.lang).with_feedback("none" if log.item.feedback == "full" else "full").item
        )
        assert len(listing.same_problem_sessions(full, log, 99)) == 15


def test_a_person_has_one_first_try_across_them_all(store):
    ways = ({"lang": "en"}, {"feedback": "code"}, {})
    sessions = [begun(scenario("M1", **way), "human:ada", store.save) for way in ways]
    for session in sessions:
        session.play(text="No.")
    assert listing.first_attempts(store) == {sessions[0].log.id}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("--lang en --feedback cause", {"cause en"}),
        ("--lang IT --twin code", {"code it"}),
        ("--feedback full", {"base it", "base en"}),
        ("--feedback muto", {"muto it", "muto en"}),
        ("--lang it", {"base it", "cause it", "code it", "muto it"}),
        ("muto en", {"muto en"}),
        ("cause", {"cause it", "cause en"}),
        ("--called ship_order --twin base", {"base en"}),
        ("ship order --twin base", {"base en"}),
    ],
)
def test_sessions_are_found_by_the_words_that_a_list_shows(full, typed, expected):
    assert found(full, typed) == expected


def test_the_shell_s_list_names_both(full, banco):
    _, row = banco("sessions --lang en --feedback code -p bot:noop").stdout.splitlines()
    assert "magazzino-it en code" in row


def test_a_deleted_result_stays_deleted_in_a_merge_though_its_other_language_is_there(full, banco, records, tmp_path):
    (deleted,) = records("sessions --lang en --feedback code -p bot:noop --json")
    banco(f"delete {deleted['id']} --yes")
    other = f"--db {tmp_path}/other.db"
    for _ in range(2):
        banco(f"import {full.path} {other}")
    banco(f"run --resume all {other}")
    assert len(records(f"export {other}")) == 15
    with Store(tmp_path / "other.db") as merged:
        assert [tuple(row) for row in merged.query("SELECT lang, feedback FROM unstored_tries")] == [("en", "code")]


@pytest.mark.parametrize("version", [1, 2])
def test_an_upgrade_gives_muto_the_feedback_none(tmp_path, version):
    own = {"bar": "full", "bar-muto": "none", "bar-muto-it": "none", "film-muto": "full", "film-muto-muto": "none"}
    file = shutil.copyfile(ROOT / "tests" / "fixtures" / f"format-{version}.db", tmp_path / "old.db")
    with closing(sqlite3.connect(file)) as db, db:
        sql = "INSERT INTO assignments (study, code, position, env, task, seed) VALUES ('pilota', 'P02', ?1, ?2, ?2, 0)"
        db.executemany(sql, enumerate(own, 100))
    with Store(file) as store:
        assigned = dict(map(tuple, store.query("SELECT env, feedback FROM assignments")))
        assert {env: assigned.pop(env) for env in own} == own
        assert {("muto" in env, feedback) for env, feedback in assigned.items()} == {(False, "full"), (True, "none")}
        stored = {tuple(row) for row in store.query("SELECT env = world, lang, feedback FROM sessions")}
        assert stored == {(1, "it", "full"), (0, "it", "none")}
        for typed, sql in (("--lang it", "1"), ("--lang it --feedback none", "env != world")):
            wanted = filters.narrowed(store, filters.terms(typed))
            assert len(listing.page(store, wanted)) == len(store.query(f"SELECT 1 FROM sessions WHERE {sql}"))
