"""Levels are drawn, and never pooled in silence."""

import csv
import io

import pytest

from banco.envs import scenario
from tests.playing import begun


def climb(store, player, passes, levels, **how):
    for level in levels:
        for seed in (1, 2):
            one = scenario("G9", seed=seed, level=level, **how)
            session = begun(one, player, store.save)
            if level <= passes:
                session.play(one.problem.plan.solution)
            session.play(text="Fatto.")


@pytest.fixture
def climbers(store):
    for player, passes in (("local:none", 0), ("local:mid", 2), ("local:all", 4)):
        climb(store, player, passes, range(1, 5))


def test_each_player_has_a_half_level_in_every_format(climbers, banco, records):
    (made,) = records("report --json")
    assert [(row["player"], row["half_level"], row["above"], row["below"]) for row in made["ladders"]] == [
        ("local:all", None, 4, None),
        ("local:mid", 2.5, None, None),
        ("local:none", None, None, 1),
    ]
    assert made["ladders"][1]["pass_rate"] == {"1": 1, "2": 1, "3": 0, "4": 0}
    for form in ("table", "md", "html"):
        text = " ".join(banco(f"report --format {form}").stdout.split())
        assert all(told in text for told in ("above 4", "below 1", "2.5", "pools levels 1, 2, 3, 4"))
    assert text.count("<polyline") == 3
    rows = list(csv.DictReader(io.StringIO(banco("report --format csv --rows ladders").stdout)))
    assert [row["half_level"] for row in rows] == ["", "2.5", ""]


def test_rows_say_their_level(climbers, store, banco, records):
    climb(store, "local:mid", 1, (1, 2), mute=True)
    (made,) = records("report --json")
    assert (made["overall"][0]["level"], made["overall"][0]["levels"]) == (None, [1, 2, 3, 4])
    for rows in ("environments", "cells"):
        assert [row["level"] for row in made[rows][:4]] == [1, 2, 3, 4]
    assert sorted(row["level"] for row in made["difficulty"]) == [1, 2, 3, 4]
    assert [(row["level"], row["difference"]) for row in made["feedback_by_task"]] == [(1, 0), (2, 1)]
    assert banco("report --format csv").stdout.partition("\n")[0].count(",level,levels,surprise") == 1
    assert {row["level"] for row in records("report --json --level 3")[0]["overall"]} == {3}
    assert records("report --json --levels 2-3")[0]["ladders"][0]["above"] == 3
    (compared,) = records("compare local:mid local:all --json")
    assert [flip["level"] for flip in compared["flips"]] == [3, 4]
    assert "G9 L3" in banco("compare local:mid local:all").stdout and "G9 L4" in banco("sessions").stdout


def test_the_shortcut_stands_beside_the_floor(banco, records):
    banco("run G9 -p bot:shortcut -p bot:oracle --seeds 1-6")
    rows = {row["player"]: row for row in records("report --json")[0]["overall"]}
    assert rows["bot:oracle"]["shortcut"] == rows["bot:shortcut"]["pass_rate"]
    said = " ".join(banco("report").stdout.split())
    assert "Doing nothing scores 0%. The shortcut, a fixed rule, scores 100%." in said
