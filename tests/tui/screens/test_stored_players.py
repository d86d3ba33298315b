"""No way of going on in the app sends a key to an endpoint that only the database names."""

from dataclasses import replace

import pytest

from banco.envs import scenario
from banco.sessions.runs import stored_plan
from banco.sessions.runs.plan import Run
from tests.mock_provider import MockProvider, Say
from tests.playing import begun
from tests.sessions.helpers import LOOK
from tests.tui.driving import running

pytestmark = pytest.mark.slow

REFUSED = "where you have not pointed it"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "my-own-openai-key")
    with MockProvider(lambda request: Say("Fatto.")) as mock:
        yield mock


@pytest.fixture
def theirs(store, server):
    spec = server.spec("openai")
    session = begun(scenario("M1"), spec.name, store.save, settings=spec.player.settings)
    session.play([LOOK])
    session.stop("interrupted")
    return session.log.id


def is_refused(ui):
    return REFUSED in " ".join([*ui.notices, *ui.text.replace("│", " ").split()])


@pytest.mark.parametrize("keys", [["r"], ["space"], ["f", "enter"], ["h", "enter"], ["c", "m"]], ids=" ".join)
async def test_a_stored_session_is_shown_and_its_player_is_refused(server, theirs, keys):
    async with running(lambda app: app.open_session(theirs)) as ui:
        await ui.press(*keys)
        await ui.until(lambda: is_refused(ui))
    assert not server.requests


async def test_a_fix_is_not_rolled_out(server, theirs):
    async with running(lambda app: app.open_session(theirs)) as ui:
        await ui.press("F", "x", "ctrl+g")
        await ui.until(lambda: is_refused(ui))
    assert not server.requests


async def test_a_named_player_of_the_user_s_confirms_the_endpoint(server, theirs):
    named = {"mio": replace(server.spec("openai"), name="mio")}
    async with running(lambda app: app.open_session(theirs), named=named) as ui:
        await ui.go("r")
    assert [request.headers["authorization"] for request in server.requests] == ["Bearer my-own-openai-key"]


async def test_a_stored_run_is_resumed_only_once_its_endpoint_is_confirmed(server, store):
    stored_plan.create(store, Run.of([server.spec("openai")], [scenario("M7")], 1, "r"))
    async with running(lambda app: app.follow_run("r")) as ui:
        await ui.sees("r resume")
        await ui.press("r")
        assert is_refused(ui) and not server.requests
        ui.app.named["mio"] = replace(server.spec("openai"), name="mio")
        await ui.press("r")
        await ui.until(lambda: server.requests)
