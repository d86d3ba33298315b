import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from banco.envs import BancoError, Call, call, scenario
from banco.sessions.core.log import Player
from banco.sessions.core.turns import Fault, Reply, Usage
from banco.sessions.records.record import to_record
from banco.sessions.store.database import Store
from tests.manual import ROOT
from tests.playing import begun, played, played_by
from tests.sessions.helpers import LOOK, SHIP, start

CREATOR = """
import sys
from banco.sessions.store.database import Store
from tests.sessions.helpers import SHIP, start
print(flush=True)
sys.stdin.read()
with Store() as store:
    for _ in range(5):
        session = start(save=store.save)
        session.play([SHIP])
        session.play()
"""


@pytest.mark.parametrize(
    "odd", ["\ud800", "a\x00b", "è😀\x1b", 2**63, -(10**400), pytest.param(10**5000, id="vast"), float("nan"), None]
)
def test_any_value_reads_back_the_same(store, odd):
    session, text = start(save=store.save), odd if isinstance(odd, str) else ""
    session.play([call("giacenze", sku=odd), Call(text, {text: [odd]}, text), Call("giacenze", odd)], text)
    session.play(text=text)
    assert store.load(session.log.id[:6]) == session.log


def test_the_store_and_the_record_keep_every_attempt_and_intervention(store):
    session = start(save=store.save)
    session.record_failure(Fault("Cut.", partial=Reply("Ev", usage=Usage(5))), Player("local:m"), 0.5)
    session.propose(Reply("No", [SHIP]))
    session.discard()
    session.propose(Reply("", [Call("giacenze", {}, "c1"), call("inventato"), LOOK], "Penso", raw={"a": 1}))
    session.edit(SHIP)
    session.advance()
    session.edit(None)
    store.add_note(session.log, 1, "odd")
    assert store.load(session.log.id) == session.log
    record = to_record(session.log)
    (turn,) = record["turns"]
    assert [(one["attempt"], one["status"]) for one in record["unplayed"]] == [(1, "failed"), (2, "discarded")]
    assert [(one["tool"], one["id"]) for one in turn["calls"]] == [("evadi_ordine", "c1")]
    assert (len(turn["proposed"]), list(turn["edits"]), len(turn["pending"])) == (3, ["0", "1"], 1)
    assert (turn["reasoning"], turn["raw"], record["usage"]["input_tokens"]) == ("Penso", {"a": 1}, 5)
    assert [event["kind"] for event in record["events"]] == ["retry", "edit", "drop"]


def test_a_session_can_be_claimed_only_once_its_owner_is_gone(store):
    with Store() as owner:
        session = start(save=owner.save)
        session.play([LOOK])
        assert store.load(session.log.id).end is None
        with pytest.raises(BancoError, match="being played elsewhere"):
            store.claim(session.log.id)
    assert store.load(session.log.id).end == "interrupted"
    assert store.claim(session.log.id) == session.log


def test_the_lock_files_of_dead_players_are_swept_and_a_live_one_is_kept(store):
    start(save=store.save).play([LOOK])
    (live,), dead = store.path.parent.glob("*-owner-*"), store.path.with_name("banco.db-owner-dead")
    dead.touch()
    for file in (live, dead):
        os.utime(file, (0, 0))
    with Store() as other:
        start(save=other.save).play([LOOK])
    assert list(store.path.parent.glob("*-owner-*")) == [live]


@pytest.mark.slow
def test_eight_processes_create_one_file_at_once():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    creators = [subprocess.Popen([sys.executable, "-c", CREATOR], cwd=ROOT, **pipes) for _ in range(8)]
    for creator in creators:
        with creator.stdout:
            creator.stdout.readline()
    for creator in creators:
        creator.stdin.close()
    assert [creator.wait(60) for creator in creators] == [0] * 8
    with Store() as store:
        assert [log.verdict.passed for log in store.logs()] == [True] * 40


def execute(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda path: path.write_text("appunti\n" * 99), "not a Banco database"),
        (lambda path: path.unlink() or execute(path, "CREATE TABLE sessions (x)"), "not a Banco database"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.chmod(0o444), "read-only"),
        (lambda path: execute(path, "PRAGMA user_version = 999"), "newer Banco"),
    ],
)
def test_an_unusable_file_is_refused_and_untouched(tmp_path, spoil, why):
    path = tmp_path / "banco.db"
    with Store(path) as store:
        start(save=store.save).play()
    spoil(path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(BancoError, match=why):
        Store(path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.durable
def test_every_commit_waits_for_the_disk_except_a_bots_turn(store):
    def waits_after(write):
        write()
        return store.query("PRAGMA synchronous")[0][0] == 2

    def bot():
        return played_by("oracle", "M1", store)

    def taken_over():
        session = begun(scenario("M1"), "bot:oracle", store.save)
        session.propose(Reply("", [LOOK]), Player("human:ada"))
        session.finish_turn()

    log = bot()
    for write in (
        lambda: played("M1", SHIP, store=store),
        lambda: played("M1", SHIP, store=store, player="local:m"),
        lambda: played("M1", SHIP, store=store, player="mcp:agent"),
        lambda: store.add_note(log, None, "letta"),
        taken_over,
    ):
        assert not waits_after(bot) and waits_after(write)
