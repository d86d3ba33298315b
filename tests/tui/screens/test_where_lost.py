import asyncio
import threading
from dataclasses import replace
from itertools import count

import pytest

from banco.envs.contract.call import Call
from tests.mock_provider import Say
from tests.planted import SENTENCE, failed_session, planted
from tests.playing import played
from tests.tui.driving import SMALL, playing, running

pytestmark = pytest.mark.slow


def opened(log, spec=None):
    return running(lambda app: app.open_session(log.id, spec), SMALL)


def row(ui, name):
    return next(line for line in ui.text.split("\n") if f" {name}  " in line)


async def finished(ui):
    await ui.until(lambda: ui.app.screen._worker is None)


async def test_it_says_the_cost_then_marks_a_turn_before_the_wrong_write_and_leads_there(store, server):
    server.script = planted()
    async with playing("M8", server.spec("local"), size=SMALL) as ui:
        await ui.press("W")
        assert "Where was it lost?" not in ui.text
        await ui.go("r")
        await ui.tap("W Where lost?")
        assert "at most 840 requests" in ui.text and len(server.requests) == 7
        await ui.press("enter")
        await finished(ui)
        assert SENTENCE in ui.text and len(server.requests) < 200
        assert "lost here" in row(ui, "turn 3") and "░░░░░░░░░░" in row(ui, "turn 3") and "█████" in row(ui, "turn 2")
        assert "goal out of reach" in row(ui, "turn 6") and "wrong evadi_ordine" in row(ui, "turn 6")

        assert "Servo il primo arrivato." in ui.text
        await ui.tap("turn 7")
        assert "Servo il primo arrivato." not in ui.text
        await ui.tap("lost here")
        await ui.press("f")
        assert "Fork after turn 2" in ui.text
        await ui.press("escape", "F")
        assert ui.app.screen._turn.value == "2"
        await ui.press("escape", "enter")
        assert "rewound to turn 2" in ui.text
        await ui.press("h")
        assert "How often, from turn 2?" in ui.text

        before = len(server.requests)
        await ui.press("escape", "W")
        assert SENTENCE in ui.text and len(server.requests) == before


async def test_it_draws_results_as_they_arrive_and_can_be_stopped_and_taken_up_again(store, server):
    server.script = script = planted()
    log = await failed_session(store, spec := server.spec("local"))
    gate, finals = threading.Event(), count()

    def two_then_wait(request):
        say = script(request)
        return replace(say, gate=gate) if not say.calls and next(finals) >= 2 else say

    server.script = two_then_wait
    async with opened(log, spec) as ui:
        await ui.press("W", "escape")
        assert "Not known yet" in ui.text and len(server.requests) == 7
        await ui.press("r", "enter")
        await ui.sees("2 continuations")
        assert "Not sure yet" in ui.text and "of at most" in ui.text
        await ui.press("r")
        await finished(ui)
        assert "Press r to search" in ui.text and "lost here" not in ui.text
        server.script = script
        gate.set()
        await ui.press("escape", "W", "enter")
        await finished(ui)
        assert SENTENCE in ui.text


async def test_a_refused_key_is_shown_and_no_turn_is_blamed(store, server):
    server.script = planted()
    log = await failed_session(store, spec := server.spec("local"))
    server.script = lambda _: Say(status=401)
    async with opened(log, spec) as ui:
        await ui.press("W", "enter")
        await finished(ui)
        assert "Not known yet" in ui.text and "needs a key" in ui.text


async def test_a_persons_session_asks_who_goes_on(store):
    log = played("M8", Call("evadi_ordine", {"ordine_id": "ORD-105"}), store=store, text="[/b]\x1b[2J\nFatto")
    async with opened(log) as ui:
        await ui.press("W")
        assert "Who plays the continuations?" in ui.text
        await ui.press("enter")
        await ui.sees("Lost at turn 1")
        assert "[/b]" in row(ui, "turn 2") and "\x1b" not in ui.text
        await ui.press("enter")
        assert "rewound to turn 0" in ui.text


async def test_the_app_and_the_command_both_start_with_the_sessions_own_player(banco, records):
    (record,) = await asyncio.to_thread(records, ["run", "M8", "--player", "bot:hasty", "--json"])
    assert "bot:hasty" in (await asyncio.to_thread(banco, ["fork", record["id"], "--where-lost"])).stderr
    async with running(lambda app: app.open_session(record["id"]), SMALL) as ui:
        await ui.press("W")
        await ui.sees("where lost · bot:hasty")
