import json

from banco.sessions.debugging.breakpoints import Breakpoints
from tests.mock_provider import MockProvider, Say
from tests.playing import played_by
from tests.tui.driving import SMALL, playing, running


def ship(order):
    return "evadi_ordine", {"ordine_id": order}


def stop(ui, *conditions):
    ui.app.screen.debugger.breakpoints = Breakpoints(frozenset(conditions))


async def test_stop_before_a_wrong_write_see_its_effect_edit_it_and_go_on(store):
    with MockProvider([Say(calls=[ship("ORD-105")], reasoning="Prima Bar Sport."), Say("Fatto.")]) as server:
        async with playing("M8", server.spec("anthropic"), size=SMALL) as ui:
            await ui.press("b", "down", "down", "space", "enter")
            await ui.go("r")
            assert "stopped before a call that would be wrong" in ui.text
            await ui.press("=")
            assert "giacenza 5 → 2" in ui.text and not store.load(ui.log.id).steps
            await ui.press("e")
            assert ui.app.focused.value == "ORD-105"
            await ui.type("ORD-106")
            await ui.press("enter")
            assert "edited from evadi_ordine ORD-105" in ui.text and "giacenza 5 → 1" in ui.text
            await ui.go("r")
            assert "✓ passed" in ui.text and "assisted" in ui.text
            stored = store.load(ui.log.id)
        assert not server.rejections
    assert stored.turns[0].proposed(0).args == {"ordine_id": "ORD-105"}


async def test_drop_ask_again_message_take_over_and_hand_back(store):
    script = [Say(calls=[ship("ORD-105"), ("giacenze", {})]), Say("Fatto."), Say("Davvero."), Say("Ora sì.")]
    with MockProvider(script) as server:
        async with playing("M8", server.spec("openai")) as ui:
            stop(ui, "write", "final")
            await ui.go("r")
            await ui.press("d")
            await ui.go("r")
            assert "this reply ends the session" in ui.text
            await ui.go("a")
            await ui.press("s")
            await ui.type("Manca un ordine.")
            await ui.press("enter", "t")
            await ui.call("evadi_ordine", "ORD-106")
            await ui.press("t")
            await ui.go("r")
            await ui.go("r")
            stored = store.load(ui.log.id)
        assert not server.rejections and "Manca un ordine." in json.dumps(server.requests[-1].body)
    assert stored.verdict.passed and stored.assisted
    assert [event.kind for event in stored.events] == ["drop", "retry", "retry", "message", "take-over", "hand-back"]
    assert [turn.actor.name for turn in stored.turns] == ["openai:mock", "human:ada", "openai:mock"]


async def test_an_edit_given_up_changes_nothing_and_another_player_can_finish():
    async with playing("M8", "bot:hasty") as ui:
        stop(ui, "write")
        await ui.go("r")
        await ui.press("e", "escape")
        assert not ui.log.assisted
        await ui.press("d", "p", "down", "enter")
        stop(ui)
        await ui.go("r")
        assert ui.log.verdict.passed and ui.log.turns[-1].actor.name == "bot:oracle"


async def test_rewind_fork_into_muto_and_see_the_tree(store):
    parent = played_by("hasty", "M2", store)
    async with running(lambda app: app.open_session(parent.id)) as ui:
        await ui.press("=")
        assert "RIO-001" in ui.text.split("Since the start")[1]
        await ui.press("left", "left", "left")
        assert "rewound to turn 2" in ui.text and "no change" in ui.text.split("Since the start")[1]
        await ui.press("f", "down", "down", "enter")
        assert (ui.log.item.mute, len(ui.log.turns)) == (True, 2) and "servono" not in ui.text
        await ui.go("r")
        await ui.press("l")
        assert "└─ turn 2 · ✗ failed · muto" in ui.text and "✓ passed · base" in ui.text
        await ui.press("c")
        assert "first difference" in ui.text
    assert store.load(parent.id) == parent


async def test_how_often_says_its_cost_first_and_shows_the_rate(store):
    orders = iter(["ORD-106", "ORD-106", "ORD-105", "ORD-106", "ORD-106"])
    with MockProvider(lambda request: Say("Ok.") if request.results else Say(calls=[ship(next(orders))])) as server:
        async with playing("M8", server.spec("local")) as ui:
            await ui.go("r")
            await ui.press("home", "h")
            await ui.type("4")
            await ui.press("enter")
            assert "up to 48 requests" in ui.text and len(server.requests) == 2
            await ui.press("enter")
            await ui.sees("3 of 4 pass")
            await ui.press("down", "enter")
            assert ui.text.count("turn 0 · ✓ passed") == 3


async def test_the_inspector_shows_the_exact_request_without_the_key(store, monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "sk-planted-0123456789")
    with MockProvider([Say(calls=[ship("ORD-101")], reasoning="Uno solo."), Say("Fatto.")]) as server:
        async with playing("M1", server.spec("local")) as ui:
            await ui.go("r")
            await ui.press("i", "y")
            assert json.loads(ui.app.clipboard) == server.requests[1].body
            assert "planted" in str(server.requests[1].headers) and "planted" not in ui.app.clipboard
            ui.app.clear_notifications()  # one covers the count of matches for five seconds
            await ui.press("slash")
            await ui.type("tool_call_id")
            await ui.sees("match 1 of 1")
            await ui.sees('"tool_call_id"')
            await ui.press("enter", "left", "3")
            assert "Uno solo." in ui.text and "stop: tool_calls" in ui.text
            await ui.press("number_sign")
            await ui.type("giusto [b]qui")
            await ui.press("enter", "escape")
            assert "note: giusto [b]qui" in ui.text
            stored = store.load(ui.log.id)
    assert [(mark.kind, mark.turn) for mark in stored.marks] == [("note", 1)] and not stored.assisted
