"""Help finds a command by its job, and a command's last line is the next one to type."""

import shlex
from types import SimpleNamespace

import pytest

from banco.tui.cli import JOBS, main, output


@pytest.fixture
def on_screen(monkeypatch):
    """The runner has a new `sys.stdout` for each command, so the terminal is given to the module that asks."""
    monkeypatch.setattr(output, "sys", SimpleNamespace(stdout=SimpleNamespace(isatty=lambda: True)))
    monkeypatch.setenv("COLUMNS", "80")


def following(result):
    opening, _, command = result.stderr.splitlines()[-1].partition(": banco ")
    assert opening.startswith("Next, ")
    return shlex.split(command.partition(" > ")[0])


def test_help_groups_every_command_by_job_with_its_summary_on_one_line(banco):
    lines = banco("--help", terminal_width=78).stdout.splitlines()
    assert max(map(len, lines)) <= 78
    for job, commands in JOBS.items():
        below = lines[lines.index(f"{job}:") + 1 :][: len(commands)]
        assert [line.split(maxsplit=1) for line in below] == [[name, about] for name, (_, about) in commands.items()]
    assert sum(map(len, JOBS.values())) == len(main.commands)


def test_study_alone_lists_its_commands_in_order_and_each_is_found_from_outside(banco):
    lines = banco("study", 2).stderr.splitlines()
    assert [line.split()[0] for line in lines[-5:]] == ["new", "play", "status", "report", "withdraw"]
    assert "Did you mean study status?" in banco("status", 2).stderr


@pytest.mark.parametrize("first", ["sessions", "report", "mistakes"])
def test_an_empty_database_leads_to_a_run(first, banco, store):
    assert following(banco(first)) == ["run", "--player", "bot:hasty", "--twins"]


def test_a_run_leads_to_its_failures_in_the_same_database(banco, tmp_path):
    db = ["--db", str(tmp_path / "my file.db")]
    mistakes = following(banco(["run", "M8", "-p", "bot:hasty", "--name", "a b", *db]))
    assert mistakes == ["mistakes", "--run", "a b", *db]
    verb, session, *rest = following(banco(mistakes))
    assert (verb, rest) == ("open", db) and "wrong-order" in banco(["show", session, *db]).stdout


def test_two_players_lead_to_a_comparison_and_no_failure_to_a_report_and_both_to_a_page(banco, on_screen):
    for players, verb in (("-p bot:hasty -p bot:oracle", "compare"), ("-p bot:oracle", "report")):
        command = following(banco(f"run M8 {players}"))
        assert command[0] == verb
        assert banco(following(banco(command))).stdout.startswith("<!DOCTYPE html>")


def test_a_study_leads_to_its_next_participant_and_then_to_its_report(banco, on_screen, store):
    assert following(banco(following(banco("study status")))) == ["study", "play", "pilota", "P01"]
    banco("study new due --participants 2")
    banco("study withdraw due P01 --yes")
    assert following(banco("study status due")) == ["study", "play", "due", "P02"]
    banco("study withdraw due P02 --yes")
    assert following(banco(following(banco("study status due")))) == ["study", "status", "due"]


def test_data_for_a_program_comes_with_no_advice(banco):
    for command in ("run M8 -p bot:hasty --json", "mistakes --json", "sessions", "report", "tasks", "demo --json"):
        assert "Next" not in banco(command).stderr


def test_the_demos_as_json_have_a_row_for_each_task(records):
    rows = records("demo --json")
    assert len({row["task"] for row in rows}) == len(rows)
    with_lost = [row["task"] for row in rows if "lost" in row["surprises"]]
    assert "X4" in with_lost and [row["task"] for row in records("demo --json --surprise lost")] == with_lost


def test_a_listed_session_shows_its_seed_and_its_surprise(banco):
    for printed in (banco("run X4 -p bot:oracle --seed 3 --surprise lost"), banco("sessions")):
        assert " X4#3 " in printed.stdout and "surprise lost" in printed.stdout


def test_lists_of_sessions_fit_a_small_terminal(banco, on_screen, tmp_path):
    played = banco("run M8 G5 -p bot:hasty --twins").stdout
    assert " M8  muto  ✗ failed  wrong-order · 4 turns" in played
    of_two = banco(f"run M8 G5 -p bot:hasty -p bot:noop --twins --db {tmp_path}/two.db").stdout
    assert " M8  muto  bot:hasty (script)  ✗ failed  wrong-order" in of_two
    widest = [max(map(len, text.splitlines())) for text in (played, of_two, banco("demo").stdout)]
    assert widest[0] <= 80 and widest[1:] == [80, 80]
    heading, *rows = banco("sessions").stdout.splitlines()
    assert heading.split() == ["id", "task", "twin", "player", "verdict", "labels"]
    assert len(rows) == 4 and max(map(len, rows)) == 80 and "wrong-order" in rows[0]


def test_help_leaves_out_a_bound_that_only_the_database_sets_but_it_holds(banco):
    assert "2147483647" not in banco("play --help").stdout
    assert "2147483647" in banco("play M1 --seed 2147483648", 2).stderr
