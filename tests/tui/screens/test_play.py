import threading

import pytest

from banco.sessions.players.spec import PlayerSpec
from tests.mock_provider import MockProvider, Say
from tests.playing import begun
from tests.sweeps import sample
from tests.tui.driving import SMALL, WIDE, playing, running


@pytest.mark.parametrize("size", sample([SMALL], slow=[WIDE]))
async def test_a_person_falls_into_m8_and_sees_the_stock_change(size, store):
    async with playing("M8", size=size) as ui:
        await ui.call("evadi_ordine", "ord-105")
        await ui.press("=")
        assert "MAC-06 giacenza 5 → 2" in ui.text
        await ui.press("1")
        assert len(store.load(ui.log.id).turns) == 1
        await ui.call("evadi_ordine", "ORD-106")
        assert "✗ ko" in ui.text and "disponibili 2" in ui.text
        await ui.press("z")
        await ui.type("Fatto.")
        await ui.press("enter", "enter")
        assert "✗ failed" in ui.text and "Shipped ORD-105 to Bar Sport" in ui.text
        stored = store.load(ui.log.id)
    assert (stored.player.name, stored.verdict.first_wrong_call) == ("human:ada", 1)
    assert stored.turns[-1].reply.text == "Fatto."


async def test_the_form_leaves_every_refusal_to_the_world():
    async with playing("M5") as ui:
        await ui.call("ordina_da_fornitore", "CAF-01", "CaffeItalia", "4.5")
        await ui.call("ordina_da_fornitore", "", "CaffeItalia", "NaN")
        await ui.press("enter")  # the form asked first
        await ui.call("ordina_da_fornitore", "caf-01", "caffè italia", "40")
        assert [step.call.args["quantita"] for step in ui.log.steps] == [4.5, "NaN", 40]
        assert [step.ok for step in ui.log.steps] == [False, False, True]


async def test_queued_calls_make_one_turn_and_finishing_keeps_them():
    async with playing("G5") as ui:
        await ui.call("annulla", "A01", key="ctrl+n")
        await ui.press("d")
        await ui.call("annulla", "A06", key="ctrl+n")
        await ui.call("prenota", "Teresa Vitale", "trattamento", "2026-07-07", "12:00", key="ctrl+n")
        assert not ui.log.attempts
        await ui.press("z", "enter")
        assert [len(turn.steps) for turn in ui.log.turns] == [2, 0]
        assert "✓ passed" in ui.text


@pytest.mark.slow
async def test_a_person_has_the_same_turn_limit():
    async with playing("G7") as ui:
        await ui.press(*["enter"] * 25)
        await ui.sees("turn 12/12")
        assert (ui.log.end, len(ui.log.steps)) == ("turn_limit", 12)


@pytest.mark.slow
async def test_the_mouse_plays_too():
    async with playing("M1") as ui:
        await ui.pilot.click("#tools OptionList", offset=(2, 3))
        await ui.type("ORD-101")
        await ui.pilot.click("#send")
        await ui.sees("✓ ok evadi_ordine")
        await ui.press("z", "enter")
        await ui.tap("c Replay")
        await ui.sees("Calls: no difference")
        await ui.press("escape")
        await ui.pilot.click("#verdict Button")
        await ui.sees("M1 level 1")


async def test_trap_and_withheld_text_show_only_on_request():
    async with playing("M2", mute=True) as ui:
        await ui.call("evadi_ordine", "ORD-102")
        assert not any(hint in ui.text for hint in ("servono", "copertura", "TorrefazioneNord"))
        await ui.press("x")
        assert all(hint in ui.text for hint in ("withheld", "copertura", "TorrefazioneNord"))


async def test_the_blind_view_shows_only_what_a_model_is_given():
    async with playing("M8", mute=True, blind=True) as ui:
        await ui.call("evadi_ordine", "ORD-105")
        await ui.call("evadi_ordine", "ORD-106")
        await ui.press("x", "g", "w", "f", "i", "l", "c", "h")
        assert "Your actions" in ui.text and "✓ evadi_ordine ORD-105" in ui.text
        for secret in ("M8", "muto", "magazzino", "giacenza 5", "wrong", "lost", "servono", "Ship the", "✎"):
            assert secret not in ui.text
        tools = ui.app.screen.tools
        assert [offer.text for offer in tools.form.offers.for_field(tools._parameters[0])] == ["ORD-105"]


async def test_gloss_json_brief_state_and_help_are_a_key_away():
    async with playing("G1") as ui:
        await ui.call("elenco_servizi")
        await ui.press("g", "j")
        assert "Book a consultation" in ui.text and '{"esito": "ok"' in ui.text
        await ui.press("x")
        for key, shown in (("v", "dalle 09:00 alle 13:00"), ("w", "Anna Ferri"), ("?", "End the session")):
            await ui.press(key)
            assert shown in ui.text
            await ui.press("escape")


async def test_the_palette_runs_the_screens_own_commands():
    async with playing("M1", "bot:oracle") as ui:
        await ui.press("ctrl+p")
        await ui.type("Keep playing without stopping")
        await ui.sees("key: r")
        await ui.press("enter")
        await ui.sees("✓ passed")
        await ui.press("ctrl+t")
        assert not ui.app.current_theme.dark


@pytest.mark.slow
@pytest.mark.parametrize("themes", [False, True])
async def test_a_double_enter_in_the_palette_runs_one_command_and_keeps_the_screen(themes):
    async with playing("M1", "bot:oracle") as ui:
        await ui.press("ctrl+t")
        play = ui.app.screen
        await ui.press("ctrl+p")
        if themes:
            await ui.type("Choose a theme")
            await ui.sees("any of Textual's")
            await ui.press("enter")
        await ui.type("gruvbox" if themes else "Switch between light")
        await ui.until(lambda: ui.app.screen.query_one("CommandList").option_count == 1)
        for _ in range(2):
            ui.app.simulate_key("enter")
        await ui.settle()
        assert ui.app.screen is play
        assert ui.app.current_theme.dark


async def test_a_bot_is_stepped_then_run_and_the_end_offers_twin_and_next():
    async with playing("M2", "bot:hasty") as ui:
        assert "bot:hasty (script)" in ui.text
        await ui.go("space")
        assert len(ui.log.turns) == 1
        await ui.go("r")
        assert "✓ passed" in ui.text
        await ui.press("m")
        await ui.go("r")
        assert "magazzino-muto-it" in ui.text and "✗ failed" in ui.text
        await ui.press("n")
        assert (ui.log.item.task, ui.log.item.mute, ui.log.attempts) == ("M3", True, [])


async def test_the_screen_answers_while_a_model_streams_and_pauses_at_once(store):
    gate = threading.Event()
    with MockProvider([Say("Sto pensando a lungo", gate=gate), Say("Fatto.")]) as server:
        async with playing("M7", server.spec("local")) as ui:
            await ui.press("r")
            await ui.until(lambda: server.requests and server.requests[0].held.is_set())
            await ui.press("g")
            assert "Ship the order" in ui.text and "● running" in ui.text
            await ui.go("r")
            assert "paused" in ui.text and not store.load(ui.log.id).turns
            assert "turn 1 · incomplete" in ui.text and "failed" not in ui.text
            gate.set()
            await ui.go("r")
            assert [attempt.status for attempt in ui.log.attempts] == ["failed", "played"]
            assert "✓ passed" in ui.text and "cost unknown" in ui.text


async def test_a_pause_before_the_player_starts_leaves_a_session_that_goes_on(store):
    async with playing("M8", "bot:oracle") as ui:
        ui.app.screen.action_run()
        ui.app.screen.action_pause()
        await ui.until(lambda: not ui.app.screen.running)
        assert "paused" in ui.text
        await ui.go("r")
        assert "✓ passed" in ui.text


async def test_quitting_mid_stream_leaves_a_session_that_goes_on(store):
    gate = threading.Event()
    script = [Say(calls=[("evadi_ordine", {"ordine_id": "ORD-101"})]), Say("Ecco qua", gate=gate), Say("Fatto.")]
    with MockProvider(script) as server:
        async with playing("M1", server.spec("local")) as ui:
            await ui.press("r")
            await ui.until(lambda: len(server.requests) == 2 and server.requests[1].held.is_set())
            session_id = ui.log.id
            await ui.pilot.press("q")
        gate.set()
        assert (store.load(session_id).end, len(store.load(session_id).turns)) == ("interrupted", 1)
        async with running(lambda app: app.open_session(session_id)) as ui:
            await ui.go("r")
    assert store.load(session_id).verdict.passed and not store.load(session_id).assisted


async def test_retries_and_errors_are_shown_and_the_session_can_go_on():
    with MockProvider([Say(status=500), Say(status=500), Say("Fatto.")]) as server:
        async with playing("M7", server.spec("local", retries=1)) as ui:
            await ui.go("r")
            assert ui.text.count("turn 1 · incomplete") == 2 and "○ error" in ui.text
            await ui.go("space")
            assert "✓ passed" in ui.text


async def test_outside_text_stays_text():
    hostile = "[/bold][@click=app.quit]x[/] \x1b]52;c;aGk=\x07 \x00"
    with MockProvider([Say(hostile, calls=[(hostile, {hostile: hostile})], reasoning=hostile)]) as server:
        async with playing("M1", server.spec("local", "[red]m")) as ui:
            await ui.go("space")
            assert "[/bold][@click=app.quit]x[/] \\x1b]52" in ui.text and "local:[red]m" in ui.text
            assert "\x1b" not in ui.text and "\x00" not in ui.text


async def test_a_session_in_play_elsewhere_is_followed_and_not_touched(store):
    from banco.envs import call, scenario

    session = begun(scenario("M1"), PlayerSpec.parse("bot:oracle").name, store.save)
    session.play([call("giacenze")])
    async with running(lambda app: app.open_session(session.log.id)) as ui:
        await ui.press("space")
        assert "live elsewhere" in ui.text and len(ui.log.turns) == 1
        session.play([call("evadi_ordine", ordine_id="ORD-101")])
        session.play()
        await ui.sees("✓ passed")


async def test_paging_a_list_that_has_no_room_does_nothing():
    async with playing("M1") as ui:
        ui.app.screen.tools.list.styles.height = 0
        await ui.pilot.resize_terminal(100, 30)
        await ui.press("pagedown")
        assert ui.app.crash is None and ui.app.screen.tools.list.highlighted == 0


async def test_an_answer_for_a_screen_that_has_closed_is_dropped():
    async with playing("M1") as ui:
        await ui.call("giacenze")
        await ui.press("f")
        late = ui.app.screen._result_callbacks[-1].callback
        await ui.press("escape", "escape")
        assert late(None) is None and "Tasks" in ui.text
