"""Going on with a run's failure in the debugger does not take it out of the figures."""

import json

import pytest

from banco.envs import scenario
from banco.sessions.core.session import Session
from banco.sessions.debugging.debugger import Debugger
from banco.sessions.players.config import player_of
from tests.playing import begun


def cut_short(store, **provenance):
    session = begun(scenario("M1"), "bot:oracle", store.save, **provenance)
    session.stop("error", ("output_limit", "The reply was cut."))
    return session.log


@pytest.mark.parametrize("flags", ["", "-p bot:hasty"])
def test_it_goes_on_in_a_fork(banco, store, flags):
    log = cut_short(store, origin="run", run="r", repetition=1)
    before = json.loads(banco("report --json").stdout)["overall"]
    went_on = banco(f"open {log.id} --json {flags}")
    record = json.loads(went_on.stdout)
    assert (record["outcome"], record["parent"]) == ("passed", log.id) and "stays one" in went_on.stderr
    assert json.loads(banco("report --json").stdout)["overall"] == before
    assert (before[0]["passed"], before[0]["graded"]) == (0, 1)


@pytest.mark.parametrize(("origin", "can_act"), [("run", False), ("mcp", False), ("play", True), ("fork", True)])
def test_only_a_session_that_began_in_the_debugger_goes_on_there(store, origin, can_act):
    log = store.load(cut_short(store, origin=origin).id)
    assert Debugger(Session(log), player_of(log), lambda: store, stored=True).can_act == can_act
