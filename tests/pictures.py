"""Regenerates every picture of the manual from the real app: `uv run --group dev python -m tests.pictures`."""

import asyncio
import os
import tempfile
from itertools import product
from pathlib import Path

from banco.envs import scenario, select
from banco.sessions.debugging.breakpoints import Breakpoints
from banco.sessions.players.spec import BOTS
from banco.sessions.store.database import Store
from tests.manual.svg import frame, picture
from tests.playing import played_by
from tests.tui.driving import playing, running
from tests.tui.web import chromium
from tests.tui.web.participant import make_study
from tests.tui.web.test_study_in_chromium import choose, press

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
SIZE = (120, 32)


async def play():
    """The README's animation: M8's trap, key by key, as the world's picture fills in."""
    frames, seconds = [], []

    async def show(stays, *keys):
        await ui.press(*keys)
        frames.append(frame(ui.app))
        seconds.append(stays)

    async def fill_in(value):
        await show(0.4, "enter")
        ui.app.focused.cursor_blink = False
        for letter in value:
            ui.app.focused.insert_text_at_cursor(letter)
            await ui.settle()
            await show(0.1)
        seconds[-1] = 0.7

    async with playing("M8", size=(120, 34)) as ui:
        await show(4, "g")
        await ui.press("g", "enter")
        await show(2.5, "enter")
        await show(0.3, "down")
        await fill_in("MAC-06")
        await show(3, "enter")
        assert "in stock" in ui.text, ui.text
        for _ in range(2):
            await show(0.2, "down")
        await fill_in("ORD-105")
        await show(3, "enter")
        await fill_in("ORD-106")
        await show(3, "enter")
        assert "✗ ko" in ui.text
        await show(0.8, "z")
        await show(6, "enter")
        assert "wrong-order" in ui.text, ui.text
    return picture(frames, seconds)


async def replay():
    with Store() as store:
        logs = [played_by("hasty", "M2", store, mute=mute) for mute in (False, True)]
    async with running(lambda app: app.replay(*logs), (120, 36)) as ui:
        await ui.press("n")
        assert "in stock" in ui.text, ui.text
        return picture([frame(ui.app)])


async def debug():
    async with playing("M8", "bot:hasty", size=SIZE) as ui:
        ui.app.screen.debugger.breakpoints = Breakpoints(frozenset({"wrong"}))
        await ui.go("r")
        return picture([frame(ui.app)])


async def demo():
    async with running(lambda app: app.demo(scenario("M8")), (110, 30)) as ui:
        await ui.press("space", "space", "space")
        return picture([frame(ui.app)])


async def results():
    with Store() as store:
        for bot, one, mute in product(BOTS, select(), (False, True)):
            played_by(bot, one.task.id, store, mute=mute)
    async with running(lambda app: app.home("results"), (132, 16)) as ui:
        await ui.sees("bot:hasty (script)")
        await ui.press("n")
        return picture([frame(ui.app)])


def study():
    """A participant's task in Chromium, as a PNG."""
    with Store() as store:
        make_study(store, ["M8"], lang=["en"])
    server = chromium.Server("s")
    try:
        with chromium.launched() as browser:
            page = browser.open(server.url)
            press(page, "start")
            choose(page, "search_orders")
            press(page, "send")
            press(page, "row:1.4")
            page.get_by_role("heading", name="Responses").scroll_into_view_if_needed()
            return page.screenshot()
    finally:
        server.stop()


PICTURES = [play, replay, debug, demo, results, study]


def main():
    FOLDER.mkdir(exist_ok=True)
    for draw in PICTURES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ.update(
                BANCO_DB=f"{folder}/banco.db", LOGNAME="you", XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder
            )
            if draw is study:
                (FOLDER / "study.png").write_bytes(study())
            else:
                (FOLDER / f"{draw.__name__}.svg").write_text(asyncio.run(draw()), "utf-8")


if __name__ == "__main__":
    main()
