"""Figures that would mislead: unequal items, unequal players, and several runs."""

import re

import pytest

from banco.envs import scenario, select
from banco.sessions.core.turns import Reply, Usage
from tests.playing import begun
from tests.sessions.helpers import LOOK, SHIP
from tests.sessions.reports.test_counting import model


def test_twins_on_unequal_mixes_of_seeds_are_paired_item_by_item(store, banco, records):
    """Doing nothing fails M6 at seed 0 and passes it at the other, in both twins alike."""
    easy = next(seed for seed in range(1, 99) if not select("M6", seed=seed)[0].problem.plan.solution)
    for mute, seeds in ((False, [0, 0, easy]), (True, [0, easy, easy])):
        for seed in seeds:
            model(store, "M6", [], mute=mute, seed=seed)
    (made,) = records("report --json")
    for row in (*made["feedback"], *made["feedback_by_task"]):
        assert (row["base"], row["muto"], row["difference"]) == (0.5, 0.5, 0)


def test_one_task_has_an_interval_of_its_own(store, records):
    for tries in range(40):
        model(store, "M1", [SHIP] if tries < 8 else [])
    (row,) = records("report --json")[0]["overall"]
    assert row["interval_these_tasks"] == pytest.approx([0.10, 0.36], abs=0.005)
    assert row["interval"][1] > 0.9


def test_two_equal_twins_narrow_with_repetitions(banco, records):
    banco("run magazzino-it -p bot:noop --twins --reps 20")
    (row,) = records("report --json")[0]["feedback"]
    assert -0.03 < row["interval_these_tasks"][0] < 0 < row["interval_these_tasks"][1] < 0.03


def test_only_like_for_like_is_ranked(store, banco, records):
    banco("run -p bot:hasty")
    banco("run magazzino-it -p bot:noop")
    for one in select():
        model(store, one.task.id, [], **({} if one.task.id == "M7" else {"end": "error", "error": "provider"}))
    (made,) = records("report --json")
    assert [(row["player"], row["rank"], row["apart"]) for row in made["overall"]] == [
        ("bot:hasty", 1, None),
        ("local:m", None, "graded on 1 of 24 items"),
        ("bot:noop", None, "played 8 of 24 items"),
    ]
    assert "graded on 1 of 24 items" in " ".join(banco("report").stdout.split())


def test_equal_rates_share_a_rank(banco, records):
    banco("run M1 -p bot:hasty -p bot:oracle -p bot:noop")
    assert [row["rank"] for row in records("report --json")[0]["overall"]] == [1, 1, 3]


def test_one_name_at_two_endpoints_or_models_is_split(store, records):
    home = {"provider": "local", "model": "m"}
    others = [{"base_url": "http://127.0.0.1:8080/v1/"}, {"base_url": "http://127.0.0.1:9/v1"}, {"model": "n"}]
    for settings in ({}, *others):
        model(store, "M7", [], settings=home | settings)
    assert {row["player"]: row["graded"] for row in records("report --json")[0]["overall"]} == {
        "local:m [base_url default, model m]": 2,
        "local:m [base_url http://127.0.0.1:9/v1, model m]": 1,
        "local:m [base_url default, model n]": 1,
    }


def test_pass_k_is_of_one_item(store, records):
    for seed in (0, 1):
        model(store, "M1", [], seed=seed)
    assert list(records("report --json")[0]["overall"][0]["pass_k"]) == ["1"]


def test_a_report_takes_several_runs(banco, records):
    for name, bot in (("A", "noop"), ("B", "oracle"), ("C", "hasty")):
        banco(f"run M1 -p bot:{bot} --name {name}")
    (made,) = records("report --json --run A --run B")
    assert ([row["player"] for row in made["overall"]], made["runs"]) == (["bot:oracle", "bot:noop"], ["A", "B"])


def test_two_set_ups_under_one_name_are_never_pooled(banco, records, tmp_path):
    for words in ("Leggi.", "Scrivi.", "Leggi."):
        (tmp_path / "mio.toml").write_text(f'system = "{words}"')
        banco(["run", "M1", "-p", "bot:oracle", "--setup", str(tmp_path / "mio.toml")])
    rows = records("report --json")[0]["overall"]
    assert sorted(row["graded"] for row in rows) == [1, 2]
    assert all(row["player"].startswith("bot:oracle+mio [setup ") for row in rows)


def test_feedback_is_told_for_each_surprise_in_passes_turns_and_tokens(store, banco, records):
    plays = {  # by surprise: the calls in base, and in muto
        None: ([SHIP], [SHIP]),
        "busy": ([SHIP, SHIP], [SHIP, LOOK, LOOK, SHIP]),
        "lost": ([SHIP], []),
    }
    for surprise, twins in plays.items():
        for mute, calls in enumerate(twins):
            session = begun(scenario("M1", mute=bool(mute), surprise=surprise), "local:m", store.save)
            for turn in [*([made] for made in calls), []]:
                session.propose(Reply(calls=turn, usage=Usage(100, 10)))
                session.finish_turn()
    (made,) = records("report --json")
    for rows in (made["feedback"], made["feedback_by_task"]):
        assert [(row["surprise"], row["difference"], row["extra_turns"], row["extra_tokens"]) for row in rows] == [
            (None, 0, 0, 0),
            ("busy", 0, 2, 220),
            ("lost", 1, None, None),
        ]
    assert [(row["player"], row["rank"]) for row in made["overall"] if not row["mute"]] == [("local:m", 1)] * 3
    assert re.search(r"local:m +busy .* \+2\.0 +\+220", banco("report --full").stdout)
