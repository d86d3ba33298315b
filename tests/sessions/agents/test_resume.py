"""Resuming a run of an agent, whose code only the user may name."""

import json
import os
import signal
from pathlib import Path

import pytest

from tests.sessions.agents.helpers import PATIENCE, SHIP, command, function, running, script

pytestmark = pytest.mark.slow
STOPS = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
WAIT = 'open("waited", "w"); print("ready", file=open("lifeline", "w"), flush=True); threading.Event().wait()'


def waits_once(first_call='client.call("giacenze", {})'):
    """Writes a command that makes a call and hangs in its first session, and solves M1 in any later one."""
    return command(f"""
        import threading
        open("ran", "a").write(".")
        if not os.path.exists("waited"):
            {first_call}
            {WAIT}
        {SHIP}
    """)


@pytest.fixture
def interrupt(lifeline):
    def run(player, *flags, number=signal.SIGINT):
        with running("run", "M1", "--name", "prova", "--concurrency", "1", "-p", player, *flags) as process:
            assert lifeline.read().startswith(b"ready")
            os.killpg(process.pid, number)
            process.wait(PATIENCE)
        Path("ran").unlink(missing_ok=True)
        return player

    return run


@STOPS
def test_an_interrupted_command_plays_its_cell_afresh(number, interrupt, banco, records):
    player = interrupt(waits_once(), "--reps", "2", number=number)
    banco(["run", "--resume", "prova", "-p", player])
    assert [(one["passed"], len(one["turns"])) for one in records("export --run prova")] == [(True, 2)] * 2
    assert [one["end"] for one in records("export")] == ["interrupted", "finished", "finished"]
    for scope in ("--run prova", ""):
        (row,) = records(f"report --json {scope}")[0]["overall"]
        assert (row["passed"], row["graded"], row["attempted"]) == (2, 2, 2)


@STOPS
def test_a_try_that_had_lost_its_goal_is_not_replaced(number, interrupt, banco, records):
    wrong = 'client.call("evadi_ordine", {"ordine_id": "ORD-103"})'
    player = interrupt(waits_once(wrong), number=number)
    banco(["run", "--resume", "prova", "-p", player], None)
    assert [one["outcome"] for one in records("export")] == ["failed"]
    assert not Path("ran").exists()


@pytest.mark.parametrize("end", ["exit 1", "tail -f /dev/null", "yes"])
def test_a_crash_a_time_out_or_a_flood_is_not_played_again(end, banco, records):
    player = script(end)
    banco(["run", "M1", "--name", "prova", "--timeout", "0.3", "-p", player], None)
    (before,) = records("export")
    banco(["run", "--resume", "prova", "-p", player], None)
    assert records("export") == [before]
    assert before["outcome"] == "failed"


def test_an_interrupted_function_goes_on_from_its_last_turn(interrupt, banco, records):
    player = function(f"""
        if not conversation.history:
            return Reply(calls=[call("evadi_ordine", ordine_id="ORD-101")])
        if not os.path.exists("waited"):
            {WAIT}
        return Reply("Fatto.")
    """)
    banco(["run", "--resume", "prova", "-p", interrupt(player)])
    assert [(one["passed"], len(one["turns"])) for one in records("export")] == [(True, 2)]


def test_a_resume_needs_the_same_agent_to_be_named_again(interrupt, banco):
    player = interrupt(waits_once())
    for flags in ([], ["--probe"]):
        assert "name it again with --player" in banco(["run", "--resume", "prova", *flags], 1).stderr
    waits_once("pass")
    assert "agent.py has been edited" in banco(["run", "--resume", "prova", "-p", player], 2).stderr
    assert not Path("ran").exists()
    banco(["run", "--resume", "prova", "-p", waits_once()])
    assert Path("ran").exists()


def test_a_named_agent_resumes_only_while_the_config_file_names_the_same_code(interrupt, banco, records):
    def configure(player):
        Path("players.toml").write_text(f"[players.mio]\nplayer = {json.dumps(player)}\n")

    configure(waits_once())
    interrupt("mio", "--config", "players.toml")
    assert "--config" in banco("run --resume prova", 1).stderr
    configure("cmd:touch ran")
    assert "is not the agent that began this run" in banco("run --resume prova --config players.toml", 2).stderr
    assert not Path("ran").exists()
    configure(waits_once())
    assert [one["passed"] for one in records("run --resume prova --config players.toml --json")] == [True]


@pytest.mark.parametrize("kind", ["def", "cmd"])
@pytest.mark.parametrize("copy", ["the database", "imported records", "an imported database"])
def test_no_command_runs_the_code_that_a_stored_session_names(kind, copy, interrupt, banco, records, tmp_path):
    if kind == "cmd":
        interrupt(waits_once())
    else:
        interrupt(function(f'open("ran", "w")\nif not os.path.exists("waited"):\n    {WAIT}'))
    (record,) = records("export")
    Path("records.jsonl").write_text(json.dumps(record))
    db = [] if copy == "the database" else ["--db", "other.db"]
    if db:
        banco(["import", "records.jsonl" if copy == "imported records" else str(tmp_path / "banco.db"), *db])
    banco(["show", record["id"], *db])
    assert "--player" in banco(["fork", record["id"], "--at", "0", "--json", *db], None).stderr
    assert banco(["run", "--resume", "prova", *db], None).exit_code
    assert not Path("ran").exists()
