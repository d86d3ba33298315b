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
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from tests.manual.svg import frame, picture
from tests.playing import played_by
from tests.sessions.studies.test_sitting import ready, seated
from tests.tui.driving import playing, running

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
    async with running(lambda app: app.home("results"), (120, 16)) as ui:
        await ui.sees("bot:hasty (script)")
        await ui.press("n", "n")
        return picture([frame(ui.app)])


async def study():
    with Store() as store:
        registry.create(store, Design("pilota", 2, ["M1", "M8"], variants=False))
        ready(store, "P01")
    async with seated("P01", SIZE) as ui:
        await ui.press("enter")
        await ui.sees("turno 1 di 12")
        await ui.call("cerca_ordini")
        return picture([frame(ui.app)])


PICTURES = [play, replay, debug, demo, results, study]


def main():
    FOLDER.mkdir(exist_ok=True)
    for draw in PICTURES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ.update(
                BANCO_DB=f"{folder}/banco.db", LOGNAME="you", XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder
            )
            (FOLDER / f"{draw.__name__}.svg").write_text(asyncio.run(draw()), "utf-8")


if __name__ == "__main__":
    main()
