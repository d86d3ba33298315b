"""Which sessions of an agent a report pools."""

from pathlib import Path

import pytest

from tests.sessions.agents.helpers import SHIP, command, script, solver


@pytest.fixture
def rows(records):
    """Returns the passed and graded sessions of each row of the report."""
    return lambda: sorted((row["passed"], row["graded"]) for row in records("report --json")[0]["overall"])


@pytest.mark.parametrize("kind", ["def", "cmd"])
def test_an_edited_agent_is_not_pooled_with_its_earlier_self(kind, banco, rows):
    for summary in ("Fatto.", "Evaso.", "Fatto."):
        banco(["run", "M1", "-p", solver(kind, summary)])
    assert rows() == [(1, 1), (2, 2)]


def test_a_file_that_the_command_names_is_part_of_the_agent(banco, rows):
    for prompt in ("uno", "due"):
        Path("prompt.txt").write_text(prompt)
        banco(["run", "M1", "-p", script("true") + " --prompt=prompt.txt"])
    assert rows() == [(0, 1), (0, 1)]


def test_an_agent_that_is_edited_during_a_run_is_stopped(banco, rows):
    player = script("echo '# edited' >> agent.sh")
    assert "has been edited" in banco(["run", "M1", "--reps", "3", "--concurrency", "1", "-p", player], 1).stderr
    assert rows() == [(0, 1)]


def test_two_reported_prompts_are_not_pooled_but_the_tasks_that_one_quotes_are(banco, rows, monkeypatch):
    player = command('client.report(prompt=os.environ["TONE"] + sys.stdin.read())')
    for tone, tasks in (("Sii breve.", ["M1", "M2"]), ("Sii prudente.", ["M1", "M2", "M3"])):
        monkeypatch.setenv("TONE", tone)
        banco(["run", *tasks, "-p", player])
    assert rows() == [(0, 2), (0, 3)]


def test_a_crash_before_the_prompt_is_reported_counts_against_the_prompt_of_its_run(banco, rows, monkeypatch):
    player = command(f"""
        if not os.path.exists(tone := os.environ["TONE"]):
            open(tone, "w")
            sys.exit(1)
        {SHIP}
        client.report(prompt=tone)
    """)
    for tone, reps in (("breve", "2"), ("prudente", "3")):
        monkeypatch.setenv("TONE", tone)
        banco(["run", "M1", "--reps", reps, "--concurrency", "1", "--name", tone, "-p", player], None)
    assert rows() == [(1, 2), (2, 3)]
    banco("compare breve prudente")
