"""What counts, and what it comes to."""

import json
from dataclasses import replace

import pytest

from banco.envs import call, scenario
from banco.sessions.core.forks import fork
from banco.sessions.core.log import Provenance
from banco.sessions.core.turns import Reply, Usage
from tests.envs.moves import ANSWERS, ship
from tests.playing import begun, played, played_by
from tests.sessions.helpers import LOOK, SHIP


@pytest.fixture
def report(banco):
    return lambda flags="": json.loads(banco(f"report --json {flags}").stdout)


def model(store, task, calls, cost=0.01, end=None, error=None, mute=False, seed=0, **fields):
    session = begun(scenario(task, mute=mute, seed=seed), "local:m", store.save, **fields)
    for turn in [[made] for made in calls] + [[]] * (not end):
        session.propose(Reply(calls=turn, usage=Usage(100, 10, cost_usd=cost)))
        session.finish_turn()
    if end:
        session.stop(end, error and (error, "It broke."))
    return session.log


def test_the_bots_give_the_known_figures(banco, report):
    banco("run -p bot:oracle -p bot:hasty -p bot:noop --paired --reps 2")
    made = report()
    assert [(row["player"], row["kind"], row["passed"]) for row in made["overall"] if not row["mute"]] == [
        *(("bot:oracle", "script", 48), ("bot:hasty", "script", 22), ("bot:noop", "script", 6))
    ]
    assert {(row["floor"], row["tasks"], row["cost_per_run_usd"]) for row in made["environments"]} == {(0.125, 8, None)}
    hasty = made["feedback"][1]
    assert hasty["difference"] == pytest.approx(7 / 24) and 0 < hasty["interval"][0] < 7 / 24 < hasty["interval"][1]
    assert (hasty["recovered_base"], hasty["recovered_muto"]) == ([16, 20], [2, 20])
    assert {"M2", "G8"} <= {row["task"] for row in made["feedback_by_task"] if row["difference"]}
    assert [row["task"] for row in made["difficulty"][-2:]] == ["M7", "G7"]
    assert made["players"][1]["failure_labels"]["wrong-order"] == 4


def test_mean_range_pass_k_clean_rate_and_cost_over_repetitions(store, report):
    for repetition, m8 in enumerate([ANSWERS["M8"], [ship("ORD-105")]], 1):
        model(store, "M1", [call("cerca_ordini"), SHIP], run="r", repetition=repetition)
        model(store, "M8", m8, run="r", repetition=repetition)
    (row,) = report()["environments"]
    assert (row["pass_rate"], row["range"], row["pass_k"]) == (0.75, [0.5, 1], {"1": 0.75, "2": 0.5})
    assert (row["clean_rate"], row["turns"], row["tokens"], row["floor"]) == (0.5, 2.5, 275, 0)
    assert (row["cost_per_run_usd"], row["spent_usd"]) == (0.05, 0.1)


def test_a_models_own_fault_fails_and_a_providers_is_kept_out_of_the_rate(store, report):
    model(store, "M7", [LOOK])
    for end, error in (
        ("error", "output_limit"),
        ("error", "context_limit"),
        ("error", "provider"),
        ("interrupted", None),
    ):
        model(store, "M7", [LOOK], end=end, error=error)
    made = report()
    (row,) = made["environments"]
    assert (row["passed"], row["graded"], row["attempted"], row["spent_usd"]) == (1, 3, 5, 0.06)
    assert made["players"][0]["failure_labels"] == {"context-limit": 1, "output-limit": 1}


def test_one_unknown_price_makes_the_cost_unknown(store, report):
    model(store, "M1", [SHIP])
    model(store, "M7", [], cost=None)
    assert [report()["overall"][0][name] for name in ("cost_per_run_usd", "spent_usd")] == [None, None]


def test_the_floor_follows_the_variant(store, report):
    idle = next(seed for seed in range(1, 50) if not scenario("M6", seed=seed).problem.plan.solution)
    model(store, "M6", [], seed=idle)
    model(store, "M6", [])
    assert [report(flags)["overall"][0]["floor"] for flags in ("", "--seed 0", "--seeds 1-50")] == [0.5, 0, 1]
    assert "pools the published tasks with variants" in report()["notes"][0]


def test_help_forks_and_a_persons_second_sight_never_count(store, report):
    log = model(store, "M1", [LOOK])
    for origin in ("fork", "continuation"):
        fork(log, 1, provenance=Provenance(origin), save=store.save).play()
    helped = begun(scenario("M7"), "local:m", store.save)
    helped.intervene("message", "Non fare nulla.")
    helped.play()
    played("M1", SHIP, store=store, started="2026-01-01")
    played("M1", SHIP, store=store, mute=True, blind=True)
    played("M8", store=store, blind=True, started="2026-01-01")
    played("M8", *ANSWERS["M8"], store=store, blind=True)
    made = report()
    assert [(row["player"], row["passed"], row["graded"]) for row in made["overall"]] == [
        ("human:ada", 0, 1),
        ("local:m", 0, 1),
    ]
    assert made["left_out"] == {
        **{"assisted": 1, "debugging forks": 2, "not a person's first attempt": 2},
        "played by a person in the open view": 1,
    }


def test_settings_harnesses_and_versions_are_kept_apart(store, report):
    for fields in ({}, {"settings": {"retries": 9}}, {"settings": {"temperature": 1}}, {"origin": "mcp"}):
        model(store, "M7", [], **fields)
    store.save(replace(played("M7", player="local:m"), fingerprint="0123456789ab", problem="0123"))
    assert {row["player"]: row["graded"] for row in report()["overall"]} == {
        "local:m [temperature default]": 2,
        "local:m [temperature 1]": 1,
        "local:m [via mcp]": 1,
        "local:m [temperature default, world 0123456789ab]": 1,
    }


def test_only_variants_graded_in_both_twins_are_contrasted(store, report):
    model(store, "M1", [SHIP])
    model(store, "M1", [], mute=True)
    model(store, "M1", [], seed=1)
    model(store, "M7", [])
    model(store, "M7", [], mute=True, end="error", error="provider")
    assert [(row["pairs"], row["difference"]) for row in report()["feedback"]] == [(1, 1)]


def test_export_then_import_gives_the_same_report_and_merging_adds_up(banco, store, report, tmp_path):
    banco("run M2 G8 -p bot:hasty --paired --seeds 0-2 --reps 2 --name here")
    model(store, "M1", [SHIP], settings={"temperature": 1})
    played("M1", SHIP, store=store, blind=True)
    lines = banco("export").stdout.splitlines(keepends=True)
    banco(f"import - --db {tmp_path}/copy.db", input="".join(reversed(lines)))
    for flags in ("", "--run here"):
        assert report(f"{flags} --db {tmp_path}/copy.db") == report(flags)
    banco(f"run M1 -p bot:hasty --db {tmp_path}/there.db")
    banco(f"import {tmp_path}/there.db")
    made = report()
    assert sum(row["graded"] for row in made["overall"]) + made["left_out"]["trials"] == len(lines) + 1
    assert "Did you mean here" in banco("report --run hear", status=1).stderr


def test_a_note_that_holds_of_several_players_is_said_once(store, report):
    for bot in ("hasty", "oracle"):
        for seed in (0, 1):
            begun(scenario("M1", seed=seed), f"bot:{bot}", store.save).play()
    assert report()["notes"] == [
        "For every player, each figure pools the published tasks with variants: --seeds tells them apart."
    ]


def test_a_script_that_fails_has_claimed_nothing():
    assert list(played_by("hasty", "M8").verdict.evidence) == ["wrong-order"]


def test_doing_nothing_scores_its_floor_however_unevenly_the_variants_were_played(banco, report):
    idle = next(seed for seed in range(1, 50) if not scenario("M6", seed=seed).problem.plan.solution)
    banco(f"run M6 -p bot:noop --seeds {idle} --reps 9")
    banco("run M6 -p bot:noop")
    row = report()["overall"][0]
    assert row["pass_rate"] == row["floor"] == 0.5
