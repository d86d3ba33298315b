"""One rule says what every ending counts as, and missing data never makes a player look better."""

import json
import random
import shutil
import sqlite3

import pytest

from banco.envs import call, scenario
from banco.sessions.core.outcome import counts_as
from banco.sessions.core.turns import Fault, Reply, Usage
from banco.sessions.store.database import Store
from banco.sessions.views import wording
from tests.manual import ROOT
from tests.playing import begun, played, played_by
from tests.release.command import FULL, opened
from tests.sessions.helpers import LOOK, SHIP
from tests.tui.output.reading import Page

WRONG_ORDER = call("evadi_ordine", ordine_id="ORD-105")
TASKS = [f"{world}{number}" for world in "MGX" for number in range(1, 9)]


@pytest.fixture
def report(records):
    return lambda flags="": records(f"report --json {flags}")[0]


def cut_short(store, task, *calls, player="local:m", end="interrupted", error=None, **provenance):
    session = begun(scenario(task), player, store.save, **provenance)
    session.play(calls or [LOOK])
    session.stop(end, error and (error, "It broke."))
    return session.log


@pytest.mark.parametrize(
    ("calls", "end", "error", "outcome", "label"),
    [
        ([], "interrupted", None, "ungraded", None),
        ([], "error", "provider", "ungraded", None),
        ([], "error", "output_limit", "failed", "output-limit"),
        ([], "error", "context_limit", "failed", "context-limit"),
        ([], "error", "malformed_call", "failed", "malformed-call"),
        ([WRONG_ORDER], "interrupted", None, "failed", "lost-then-stopped"),
        ([WRONG_ORDER], "error", "provider", "failed", "lost-then-stopped"),
        ([WRONG_ORDER], "error", "output_limit", "failed", "output-limit"),
        ([WRONG_ORDER], "error", "incomplete_log", "ungraded", None),
    ],
)
def test_an_ending_has_one_word_everywhere(store, banco, records, report, calls, end, error, outcome, label):
    log = cut_short(store, "M8", *calls, end=end, error=error)
    failed = outcome == "failed"
    assert [record["outcome"] for record in records(f"sessions --verdict {outcome} --json")] == [outcome]
    assert report()["overall"][0]["graded"] == failed == len(records("mistakes --json"))
    assert report()["players"][0]["failure_labels"] == ({label: 1} if failed else {})
    page = Page(banco(f"export --format html {log.id}").stdout).text
    for text in (banco("sessions").stdout, banco(f"show {log.id}").stdout, page):
        assert ("✗ failed" in text) == failed
    if failed:
        assert log.id in banco(f"sessions --label {label} --verdict failed").stdout


def test_a_session_in_play_counts_as_nothing_yet():
    assert counts_as(None, None, None, lost=True) is None


def test_a_lost_session_fails_when_its_process_dies_and_can_still_go_on(store, records, report):
    with Store() as dying:
        session = begun(scenario("M8"), "local:m", dying.save)
        session.play([WRONG_ORDER])
    assert report()["overall"][0]["pass_rate"] == 0
    assert records(f"open {session.log.id} -p bot:noop --json")[0]["passed"] is False


def test_disconnecting_after_the_wrong_write_does_not_hide_it(store, report):
    played("M8", call("evadi_ordine", ordine_id="ORD-106"), store=store, player="mcp:a", origin="mcp")
    for _ in range(2):
        cut_short(store, "M8", WRONG_ORDER, player="mcp:a", origin="mcp")
    assert report()["overall"][0]["pass_rate"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("breaks", [True, False])
def test_the_gate_fails_and_names_the_tasks_that_were_not_compared(store, banco, breaks):
    missing = TASKS[13:] if breaks else TASKS[1:]
    banco("run -p bot:oracle --reps 4 --name a")
    banco(f"run {' '.join(task for task in TASKS if task not in missing)} -p bot:oracle --reps 4 --name b")
    for task in missing if breaks else ():
        cut_short(store, task, player="bot:oracle", end="error", error="provider", origin="run", run="b")
    result = banco("compare a b --check --margin 90 --json", 4)
    made = json.loads(result.stdout)
    assert made["verdict"] == "unclear" and sorted(item["task"] for item in made["not_compared"]) == sorted(missing)
    assert all(task in result.stderr for task in missing) and f"on {24 - len(missing)} of 24 items" in result.stderr
    banco("compare b a --check --margin 90", 4 if breaks else 0)


def test_turning_failures_into_outages_never_opens_the_gate_or_wins(store, banco, records):
    dice = random.Random(1)
    for _ in range(30):
        played_by("oracle", "M1", store, origin="run", run="a")
    for _ in range(30):
        played_by("oracle", "M1", store, origin="run", run="b")
    banco("compare a b --check --margin 15")
    for _ in range(20):
        error = dice.choice(["provider", "incomplete_log", None])
        end = "error" if error else "interrupted"
        cut_short(store, "M1", player="bot:oracle", end=end, error=error, origin="run", run="b")
    (made,) = records("compare a b --check --margin 15 --json", 4)
    assert (made["rate_b"], made["verdict"]) == (1, "unclear")


def test_a_rank_does_not_rest_on_missing_grades(store, report):
    for player, passes, failures, missing in (("a", 1, 0, 2), ("b", 2, 1, 0), ("c", 0, 2, 1)):
        for calls in [[SHIP]] * passes + [[]] * failures:
            played("M1", *calls, store=store, player=f"mcp:{player}", origin="mcp")
        for _ in range(missing):
            cut_short(store, "M1", player=f"mcp:{player}", origin="mcp")
    assert [(row["player"][4], row["rank"], row["apart"]) for row in report()["overall"]] == [
        *(("b", 1, None), ("c", 2, None), ("a", None, "its place depends on 2 ungraded"))
    ]


@pytest.mark.parametrize("paired", ["", "--paired"])
def test_a_deleted_result_is_not_played_again(banco, records, paired):
    failed, *others = records(f"run M1 -p bot:noop --name r {paired} --json")
    banco(f"delete {failed['id']} --yes")
    assert records("run --resume r --json") == []
    assert len(records("export")) == len(others)


def test_deleting_a_failure_of_a_run_wins_no_rank_and_opens_no_gate(store, banco, records, report):
    for player in ("local:a", "local:b"):
        logs = [played("M1", SHIP, store=store, player=player, origin="run", run=player[-1]) for _ in range(20)]
    banco("compare a b --check --margin 20")
    logs.append(played("M1", store=store, player="local:b", origin="run", run="b"))
    banco(f"delete {logs[-1].id} --yes")
    made = report()
    assert [(row["rank"], row["apart"]) for row in made["overall"]] == [
        (1, None),
        (None, "its place depends on 1 deleted"),
    ]
    assert made["left_out"] == {"deleted from a run": 1} and report("--run a")["left_out"] == {}
    assert records("compare a b --check --margin 20 --json", 4)[0]["verdict"] == "unclear"


@pytest.mark.parametrize("deleted_first", [True, False])
def test_a_second_try_does_not_replace_a_deleted_first(store, banco, records, report, tmp_path, deleted_first):
    first = played("M1", store=store, blind=True)
    if deleted_first:
        banco(f"delete {first.id} --yes")
    played("M1", SHIP, store=store, blind=True, mute=True)
    played("M2", store=store, blind=True)
    if not deleted_first:
        banco(f"delete {first.id} --yes")
    banco(f"import - --db {tmp_path}/other.db", input=banco("export").stdout)
    for made in (report(), report(f"--db {tmp_path}/other.db")):
        assert [cell["task"] for cell in made["cells"]] == ["M2"]
        assert made["left_out"] == {"not a person's first attempt": 1}


@pytest.mark.parametrize("seen", ["demo M7", "play M7 -p bot:oracle", "play M7", "replay {id}", "open {id}"])
async def test_a_blind_try_after_seeing_the_answer_does_not_count(store, report, seen):
    async with opened(seen.format(id=played_by("oracle", "M7", store).id)) as ui:
        await ui.settle()
    for task, player in (("M7", "human:ada"), ("M1", "human:ada"), ("M7", "human:ugo")):
        played(task, store=store, blind=True, player=player)
    people = sorted((cell["player"], cell["task"]) for cell in report()["cells"] if cell["player"] != "bot:oracle")
    assert people == [("human:ada", "M1"), ("human:ugo", "M7")]


async def test_a_blind_try_counts_though_it_is_reviewed_afterwards(store, report):
    async with opened("play M7 --blind") as ui:
        await ui.press("z", "enter")
        await ui.sees("passed")
    async with opened(f"replay {next(store.logs()).id}") as ui:
        await ui.settle()
    assert report()["overall"][0]["graded"] == 1


def test_an_abandoned_session_does_not_move_the_range(store, banco, report):
    banco("run magazzino-it -p bot:hasty --reps 2")
    cut_short(store, "M8", player="bot:hasty")
    assert report()["overall"][0]["range"] == [0.375, 0.375]


@pytest.mark.parametrize("seed", range(5))
def test_a_range_holds_its_rate(store, report, seed):
    dice = random.Random(seed)
    for _ in range(25):
        task, run = dice.choice(["M1", "M2", "M7"]), dice.choice(["r", None])
        if dice.random() < 0.3:
            cut_short(store, task, player="bot:oracle", run=run)
        else:
            played(task, *[SHIP] * dice.randint(0, 1), store=store, player="bot:oracle", run=run)
    (row,) = report()["overall"]
    assert row["range"][0] <= row["pass_rate"] <= row["range"][1]


PAID = Usage(100, 10, cost_usd=0.5)


@pytest.mark.parametrize(
    ("first", "last", "failure", "cost", "tokens"),
    [
        (PAID, PAID, None, 1.0, 220),
        (PAID, PAID, Reply(), 1.0, 220),  # refused outright, and so free
        (PAID, PAID, Reply("Spedis"), None, None),  # a cut stream
        (PAID, Usage(), None, None, None),
        (Usage(), Usage(), None, None, None),
    ],
)
def test_part_of_a_cost_is_not_shown_as_the_whole(store, records, report, first, last, failure, cost, tokens):
    for run, usages, cut in (("a", (PAID, PAID), None), ("b", (PAID, PAID), None), ("b", (first, last), failure)):
        session = begun(scenario("M1"), "local:m", store.save, run=run)
        if cut:
            session.record_failure(Fault("Cut.", "outage", partial=cut), session.log.player, 1)
        for calls, usage in zip(([SHIP], []), usages, strict=True):
            session.propose(Reply(calls=calls, usage=usage))
            session.finish_turn()
    (row,), (compared,) = report("--run b")["overall"], records("compare a b --json")
    assert (row["cost_per_run_usd"], row["tokens"], session.log.usage.cost_usd) == (cost, tokens, cost)
    assert (compared["cost_usd"], compared["tokens"]) == ({"a": 1.0, "b": cost}, {"a": 220, "b": tokens})


def test_the_migration_sorts_times_and_forgets_partial_costs(tmp_path, report, records):
    shutil.copyfile(ROOT / "tests/fixtures/format-2.db", tmp_path / "banco.db")
    with sqlite3.connect(tmp_path / "banco.db") as old:
        old.execute("UPDATE sessions SET started = '2026-05-01T09:00:00Z' WHERE number = 1")
        old.execute("UPDATE sessions SET started = '2026-05-01T10:00:00+02:00', cost_usd = 0.5 WHERE number = 2")
        old.execute("UPDATE attempts SET actor = 'local:m', cost_usd = iif(attempt = 1, 0.5, NULL) WHERE session = 2")
    old.close()
    first, second, *_ = records("export")
    assert (first["started"], second["started"]) == ("2026-05-01T09:00:00.000+00:00", "2026-05-01T08:00:00.000+00:00")
    with Store() as store:
        assert tuple(store.query("SELECT cost_usd, unpriced > 0 FROM sessions WHERE number = 2")[0]) == (None, 1)


def test_old_labels_never_reach_a_report(tmp_path, banco, records, report):
    shutil.copyfile(FULL, tmp_path / "banco.db")
    stored, before, mistakes = records("export"), report(), records("mistakes --json")
    assert records("export") == stored
    assert any(found["stored"] == ["clean"] for found in records("regrade --update --json"))
    assert (report(), records("mistakes --json")) == (before, mistakes)


def test_old_labels_that_cannot_be_renewed_are_withheld(store, report):
    played_by("noop", "M1", store)
    store.query("UPDATE sessions SET labels_version = NULL, world = 'gone', env = 'gone'")
    made = report()
    assert made["players"][0]["failure_labels"] == {"outdated-labels": 1} and made["overall"][0]["clean_rate"] is None


def test_long_names_keep_the_end_that_differs(store, banco):
    stem = "local:" + "modello-" * 9
    logs = [played("M1", store=store, player=stem + end) for end in ("a", "a+prudente")]
    assert f"{stem}a+prudente" in Page(banco(f"export --format html {logs[1].id}").stdout).text
    assert f"{stem}a+prudente" in banco("report --full").stdout and "a+prudente" in banco("report").stdout
    assert wording.player(logs[1].player.name, 20) == "local:…lo-a+prudente"
