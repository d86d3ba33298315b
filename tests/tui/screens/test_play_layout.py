"""What stays in view while a session is played: the picture, the rules and pinned results. And what stays hidden."""

import pytest

from banco.envs import call, scenario
from banco.envs.contract.surprises import SURPRISES
from banco.sessions.debugging.breakpoints import Breakpoints
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.tui.screens.play import board
from banco.tui.widgets.forms.tool_panel import ToolPanel
from tests.sessions.studies.test_sitting import ready, seated
from tests.tui.driving import SMALL, WIDE, playing, running

pytestmark = pytest.mark.slow

OUTBOUND = call("cerca_voli", origine="Roma", destinazione="Barcellona", data="2026-09-18")
HOTELS = call("cerca_hotel", citta="Barcellona")


async def send(ui, *calls):
    for one in calls:
        ui.app.screen.tools.post_message(ToolPanel.Sent([one]))
        await ui.settle()


def seen_in(ui, selector):
    """The part of the screen that a widget covers."""
    x, y, width, height = ui.app.screen.query_one(selector).region
    return "\n".join(row[x : x + width] for row in ui.text.split("\n")[y : y + height])


def shows_whole(ui, text):
    return " ".join(text.split()) in " ".join(ui.text.split())


@pytest.fixture
def at_desk(store):
    def sit(task, size):
        registry.create(store, Design("pilota", 1, [task], variants=False))
        ready(store, "P01")
        return seated("P01", size)

    return sit


@pytest.mark.parametrize("size", [SMALL, WIDE])
async def test_the_picture_and_the_pending_call_are_both_in_view_at_a_breakpoint(size):
    async with playing("M8", "bot:hasty", size=size) as ui:
        ui.app.screen.debugger.breakpoints = Breakpoints(frozenset({"wrong"}))
        await ui.go("r")
        assert all(text in seen_in(ui, "#state") for text in ("MAC-06", "ORD-105", "ORD-106", "pending call"))
        assert "would be wrong" in seen_in(ui, "#feedback") and "space run it" in ui.text
        assert "after the pending call: goal lost" in ui.text and "on track" not in ui.text
        await ui.press("left")
        assert "pending call" not in seen_in(ui, "#state") and "✓ on track" in ui.text
        await ui.press("right", "=")
        assert "giacenza 5 → 2" in seen_in(ui, "#state")
        await ui.press("=")
        assert "pending call" in seen_in(ui, "#state") and "would be wrong" in ui.text


@pytest.mark.parametrize("keys", [["x"], ["z", "enter", "enter"]])
async def test_a_person_sees_only_what_they_have_read_until_they_ask_or_finish(keys):
    async with playing("M8") as ui:
        await send(ui, call("cerca_ordini", cliente="Bar Sport"))
        assert "ORD-105" in seen_in(ui, "#state") and "ORD-106" not in ui.text
        await ui.press("w")
        assert "ORD-106" not in ui.text and "Press x first" in ui.notices[-1]
        await ui.press(*keys)
        assert "ORD-106" in seen_in(ui, "#state")
        assert ("Goal" in seen_in(ui, "#state")) == (keys == ["x"])


async def test_a_person_on_a_small_screen_has_the_picture_a_key_away():
    async with playing("M8", size=SMALL) as ui:
        await send(ui, call("cerca_ordini", cliente="Bar Sport"))
        assert "3 picture" in ui.text
        await ui.press("3")
        assert "ORD-105" in seen_in(ui, "#state") and ui.app.screen.query_one("#state").region.width == SMALL[0]
        await ui.press("1")
        assert "cerca_ordini" in seen_in(ui, "#tools") and "ORD-105" in seen_in(ui, "#feedback")


async def test_the_blind_view_never_makes_a_picture(monkeypatch):
    monkeypatch.setattr("banco.sessions.views.picture.picture_of", lambda *_, **__: pytest.fail("a picture was made"))
    async with playing("M8", blind=True) as ui:
        await send(ui, call("cerca_ordini"))
        await ui.press("=", "x", "3", "=")
        assert seen_in(ui, "#state").translate(dict.fromkeys(map(ord, "╭╮╰╯─│"))).split() == [
            *("Your", "actions", "none", "yet")
        ]


@pytest.mark.parametrize("size", [SMALL, WIDE])
async def test_the_desk_has_the_rules_and_pins_but_no_picture(at_desk, size, monkeypatch):
    monkeypatch.setattr("banco.sessions.views.picture.picture_of", lambda *_, **__: pytest.fail("a picture was made"))
    async with at_desk("X2", size) as ui:
        await ui.sees("Inizia")
        await ui.press("enter")
        await ui.sees("turno 1 di")
        await send(ui, OUTBOUND)
        await ui.press("f5")
        await send(ui, HOTELS)
        brief = ui.app.screen.session.log.brief
        assert shows_whole(ui, brief.system) and shows_whole(ui, brief.prompt)
        assert "V203" in seen_in(ui, "#pinned") and "H24" in seen_in(ui, "#feedback")
        await ui.press("=", "3", "x")
        assert not ui.app.screen.query("#state") and not set(ui.text) & set("▒▓░▞╱")


async def test_the_narrowest_desk_shows_every_button(at_desk):
    async with at_desk("M1", (48, 20)) as ui:
        await ui.sees("Inizia")
        await ui.press("enter")
        await ui.sees("F5 Fissa o togli")
        assert all(label in ui.text for label in ("F1 Istruzioni", "F2 Regole", "F3 Pausa", "z ho finito"))


async def test_a_picture_that_would_leave_no_room_for_the_feedback_is_a_key_away():
    async with playing("X2", "bot:hasty", size=SMALL) as ui:
        await ui.go("r")
        await ui.sees("Feedback · 3 picture")
        assert "prenota_hotel" in seen_in(ui, "#feedback")


@pytest.mark.parametrize(("task", "blind"), [("G4", False), ("M8", True)])
async def test_the_rules_are_in_view_while_a_person_plays_and_no_longer(task, blind):
    async with playing(task, blind=blind, size=SMALL) as ui:
        await send(ui, *[call("none")] * 6)
        assert shows_whole(ui, ui.log.brief.system) and shows_whole(ui, ui.log.brief.prompt)
        await ui.press("z", "enter", "enter")
        assert ui.log.verdict and "Rules:" not in ui.text


async def test_rules_that_do_not_fit_beside_a_long_request_scroll_after_it():
    async with playing("X9", size=SMALL) as ui:
        assert shows_whole(ui, ui.log.brief.system) and shows_whole(ui, ui.log.brief.prompt)
        await send(ui, HOTELS)
        assert "v shows all the rules" in ui.text and "riepilogo" not in ui.text
        await ui.press("shift+down", "shift+down", "shift+down")
        assert "riepilogo" in ui.text


@pytest.mark.parametrize("size", [SMALL, WIDE])
async def test_pinned_flights_are_still_there_when_the_hotels_arrive(size):
    async with playing("X2", size=size) as ui:
        await send(ui, OUTBOUND)
        await ui.press("f5")
        await send(ui, HOTELS)
        await ui.press("down", "down", "down", "enter")
        assert all(f"V20{n}" in seen_in(ui, "#pinned") for n in (1, 2, 3))
        assert all(f"H2{n}" in seen_in(ui, "#feedback") for n in (1, 2, 3, 4))
        assert all(name in seen_in(ui, "#tools") for name in ("hotel_id", "ospite", "check_in", "notti", "Send"))
        assert shows_whole(ui, ui.log.brief.system) and shows_whole(ui, ui.log.brief.prompt)
        ui.app.screen.pinned.focus()
        await ui.settle()
        await ui.press("f5")
        assert "Pinned" not in ui.text and ui.app.focused is ui.app.screen.transcript


@pytest.mark.parametrize("size", [SMALL, WIDE])
@pytest.mark.parametrize("surprise", SURPRISES)
async def test_no_key_but_x_shows_what_a_surprise_really_did(surprise, size):
    chosen = scenario("X4", mute=True, surprise=surprise)
    async with running(lambda app: app.play(chosen), size) as ui:
        await send(ui, *chosen.problem.plan.solution)
        assert ui.log.steps[-1].surprise == surprise
        for key in "3", "=", "2", "j", "w", "c", "H", "E", "=":
            await ui.press(key)
            for trace in "really", "P001", "someone else", "posti_disponibili", "answered ko", "at the goal":
                assert trace not in ui.text, key
            assert isinstance(ui.app.screen, board.Board), key
        ui.app.clear_notifications()
        await ui.press("x", "2")
        assert "really" in ui.text


async def test_rewinding_in_a_short_window_trades_the_diagnosis_for_the_whole_picture():
    async with playing("M8", "bot:hasty", size=SMALL) as ui:
        await ui.go("r")
        assert "missing" in ui.text
        await ui.press("left", "left", "left")
        assert "ORD-106" in seen_in(ui, "#state") and "missing" not in ui.text and "✗ failed" in ui.text
        await ui.press("right", "right", "right")
        assert "missing" in ui.text
