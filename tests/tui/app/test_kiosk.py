"""The served demos, as a visitor meets them."""

import re
import sqlite3
from contextlib import asynccontextmanager

import pytest
import segno

from banco.tui.app.kiosk import Kiosk
from tests.tui.driving import SMALL, Driver

ADDRESS = "http://192.168.100.123:8000/demos/0123456789abcdefghijkl"
PHONE = (46, 40)


@asynccontextmanager
async def visiting(demo=None, size=SMALL, address=ADDRESS):
    async with Kiosk(demo, address).run_test(size=size, notifications=True) as pilot:
        ui = Driver(pilot)
        await ui.settle()
        yield ui


async def fall_into_the_trap(ui):
    for order in ("ORD-105", "ORD-106"):
        ui.app.screen.action_tab("tools")
        await ui.call("evadi_ordine", order)


async def test_a_visitor_on_a_phone_tries_the_trap_sees_both_twins_and_gets_back(tmp_path):
    async with visiting("M8", PHONE) as ui:
        await ui.tap("Try it")
        await fall_into_the_trap(ui)
        await ui.tap("z Finish")
        await ui.press("enter")
        assert "✗ failed" in ui.text
        await ui.tap("Base and muto")
        await ui.tap("Next →")
        assert "withheld: Giacenza insufficiente" in ui.text and "only replayed" in ui.text
        await ui.tap("Play on in the twin")
        assert (ui.log.item.mute, ui.log.player.name) == (True, "human:visitor")
        await ui.press("c")
        assert [(log.item.mute, log.provenance.origin) for log in ui.app.screen.pair.logs] == [
            (False, "demo"),
            (True, "fork"),
        ]
        for label in ("Close", "← Demo", "≡ Demos", "wrong-order", "Try it"):
            await ui.tap(label)
        assert not ui.log.attempts
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("place", ["list", "demo", "try", "verdict", "replay"])
async def test_no_key_or_button_reaches_anything_of_the_host(place, tmp_path, monkeypatch):
    reached = []
    monkeypatch.setattr(sqlite3, "connect", lambda *_, **__: reached.append("database"))
    monkeypatch.setattr("banco.sessions.providers.agent_pool.AgentPool.agent", lambda *_: reached.append("player"))
    monkeypatch.setenv("LOGNAME", "hostess")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hostess")
    fit = {"DemoList", "DemoScreen", "TryScreen", "ReplayScreen", "LinkScreen", "TextDialog"}

    async def arrive():
        while len(ui.app.screen_stack) > 2:
            await ui.app.pop_screen()
        if place != "list":
            await ui.press("home", "enter")
        if place in ("try", "verdict", "replay"):
            await ui.press("t")
            await ui.call("evadi_ordine", "ORD-106")
        if place == "verdict":
            await ui.press("z", "enter")
        if place == "replay":
            ui.app.screen.action_compare()
            await ui.settle()
        return ui.app.screen

    async with visiting() as ui:
        here = await arrive()
        bound = {key for _, bindings in here._binding_chain for key in bindings.key_to_bindings}
        assert {"q", "escape"} <= bound  # and a key that is not bound does nothing: see test_keys.py
        for act in [*sorted(bound | {"ctrl+p"}), *range(len(here.query("Button")))]:
            if isinstance(act, str):
                if place == "try":
                    here.action_tab("feedback")  # a form would take the letters
                await ui.press(act)
            else:
                here.query("Button")[act].press()
                await ui.settle()
            assert not ui.app._exit and type(ui.app.screen).__name__ in fit, act
            assert not re.search(f"hostess|Nothing is stored here|{tmp_path.name}", f"{ui.text} {ui.notices}"), act
            while here in ui.app.screen_stack[:-1]:
                await ui.app.pop_screen()
            if ui.app.screen is not here:
                here = await arrive()
    assert not reached and not list(tmp_path.iterdir())


@pytest.mark.parametrize("theme", [[], ["ctrl+t"]], ids=["dark", "light"])
async def test_the_qr_code_is_the_link_in_black_on_white_with_its_quiet_zone(theme):
    async with visiting("M8") as ui:
        await ui.press(*theme)
        await ui.tap("QR code")
        assert f"{ADDRESS}/M8" in ui.text
        ink, modules = {"#000000": 1, "#ffffff": 0}, []
        for strip in ui.app.screen._compositor.render_strips():
            cells = [(cell, part.style) for part in strip for cell in part.text if part.style.bgcolor.name in ink]
            if cells:
                modules.append([ink[(style.color if cell == "▀" else style.bgcolor).name] for cell, style in cells])
                modules.append([ink[style.bgcolor.name] for _, style in cells])
        assert modules[:-1] == [list(row) for row in segno.make_qr(f"{ADDRESS}/M8", error="L").matrix_iter(border=4)]
        await ui.pilot.resize_terminal(80, 12)
        await ui.sees("needs a larger window")
        await ui.tap("larger")
        assert "M8 demo" in ui.text


async def test_an_unknown_demo_opens_the_list_and_without_an_address_there_is_no_code():
    async with visiting("Z9", address=None) as ui:
        await ui.press("L")
        assert "wrong-order" in ui.text and "QR" not in ui.text


async def test_a_second_try_is_set_beside_its_own_calls_in_muto():
    async with visiting("M8") as ui:
        await ui.press("t")
        await fall_into_the_trap(ui)
        await ui.press("z", "enter", "c")
        await ui.tap("Play on in the twin")
        await ui.tap("← Demo")
        await ui.press("t")
        await ui.call("evadi_ordine", "ORD-106")
        await ui.press("z", "enter", "c")
        assert [(log.item.mute, [step.call.args for step in log.steps]) for log in ui.app.screen.pair.logs] == [
            (mute, [{"ordine_id": "ORD-106"}]) for mute in (False, True)
        ]
