"""A run that has taken a new player, or more repetitions for some, is ranked rightly."""

import pytest

from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.report import build


def board(store):
    return [(one.player.name, one.rank, one.pass_rate, one.graded) for one in build(store, Scope()).overall]


@pytest.fixture
def month_old(banco):
    banco("run magazzino-it -p bot:hasty -p bot:noop --name board")


def test_a_new_player_joins_the_ranking(banco, store, month_old):
    banco("run --resume board -p bot:oracle --reps 3")
    assert board(store) == [("bot:oracle", 1, 1, 24), ("bot:hasty", 2, 0.375, 8), ("bot:noop", 3, 0.125, 8)]


def test_unequal_repetitions_weigh_tasks_equally(banco, store, month_old):
    banco("run --resume board -p bot:noop --reps 9")
    with store.writing() as connection:  # as if it were stopped when only the task that it passes had them all
        connection.execute("DELETE FROM sessions WHERE repetition > 1 AND task != 'M7'")
    assert board(store) == [("bot:hasty", 1, 0.375, 8), ("bot:noop", 2, 0.125, 16)]


def test_a_problem_that_has_changed_since_is_not_pooled(banco, store, month_old):
    banco("run --resume board -p bot:oracle -p bot:hasty --reps 2")
    with store.writing() as connection:  # the first sessions are now those of an older version of M1
        connection.execute(
            "UPDATE sessions SET problem = 'old-goal', fingerprint = 'old' "
            "WHERE task = 'M1' AND repetition = 1 AND player != 'bot:oracle'"
        )
    rows = {name: (rank, graded) for name, rank, _, graded in board(store)}
    assert rows == {
        "bot:oracle": (1, 16),
        "bot:hasty": (2, 15),
        "bot:noop": (None, 7),
        "bot:hasty [world old]": (None, 1),
        "bot:noop [world old]": (None, 1),
    }
    assert "has changed since run board began" in banco("run --resume board -p bot:shortcut", 1).stderr
