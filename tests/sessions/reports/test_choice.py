"""A report limited to worlds, environments, tasks and players."""

import pytest

from banco.envs.contract.errors import BancoError
from banco.sessions.reports.choosing import limited
from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.report import build


@pytest.fixture
def report(banco, store):
    banco("run -p bot:oracle -p bot:hasty -p bot:noop --paired --name board")
    return lambda *selectors, players=(), **scope: build(store, limited(store, Scope(**scope), selectors, players))


def ranks(made):
    return {score.player.name: score.rank for score in made.overall if score.rank}


def test_players_are_ranked_within_the_choice(report):
    assert ranks(report()) == {"bot:oracle": 1, "bot:hasty": 2, "bot:noop": 3}
    assert ranks(report("m1")) == {"bot:oracle": 1, "bot:hasty": 1, "bot:noop": 3}
    assert ranks(report(players=["BOT:Noop", " bot:hasty"])) == {"bot:hasty": 1, "bot:noop": 2}


def test_a_world_holds_both_twins_and_an_environment_one(report):
    world = report("Magazzino-IT", "g7", "M1")
    assert [task for _, task in world.tasks] == [*(f"M{number}" for number in range(1, 9)), "G7"]
    assert {(score.mute, score.graded) for score in world.overall} == {(False, 9), (True, 9)}
    assert {(score.mute, score.graded) for score in report("magazzino-muto-it").overall} == {(True, 8)}


def test_mistakes_and_notes_follow_the_choice(banco, store, report):
    deleted = "SELECT id FROM sessions WHERE task = 'M2' AND player = 'bot:hasty' AND feedback = 'none'"
    banco(f"delete {store.query(deleted)[0][0]} --yes")
    made = report("M8", players=["bot:hasty"])
    assert {(one.typical.session.item.task, *one.players) for one in made.mistakes} == {("M8", "bot:hasty")}
    assert not made.left_out
    assert report("M2").left_out == {"deleted from a run": 1}


def test_the_world_need_not_be_installed(store, report):
    with store.writing() as connection:
        connection.execute(
            "UPDATE sessions SET world = 'Altro', env = replace(env, world, 'Altro'), task = 'Z' || task "
            "WHERE world = 'magazzino-it'"
        )
    assert len(report("altro").tasks) == 8
    assert report("zm8").tasks == [("Altro", "ZM8")]


@pytest.mark.parametrize(
    ("selectors", "choice", "message"),
    [
        (["magazino-it"], {}, "no world or task named 'magazino-it'. Did you mean magazzino-it"),
        (["M1", "G9"], {}, "no session of G9"),
        ([""], {}, "no world or task named ''"),
        ([], {"players": ["hasty"]}, "no player named 'hasty'. Did you mean bot:hasty"),
        (["M1"], {"seeds": range(4, 6)}, "no session for M1, seeds 4 to 5"),
    ],
)
def test_a_name_without_sessions_is_an_error(report, selectors, choice, message):
    with pytest.raises(BancoError, match=message):
        report(*selectors, **choice)
