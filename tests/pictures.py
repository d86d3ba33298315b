"""Regenerates every picture of the manual from the real app: `uv run --group dev python -m tests.pictures`."""

import asyncio
import os
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path

from click.testing import CliRunner

from banco.envs import scenario, select
from banco.sessions import load_worlds
from banco.sessions.players.spec import BOTS, PlayerSpec
from banco.sessions.store.database import Store
from banco.tui.cli import main as command
from tests.manual import blocks
from tests.manual.svg import frame, picture
from tests.playing import played_by
from tests.tui.driving import running
from tests.tui.web import chromium
from tests.tui.web.participant import make_study
from tests.tui.web.test_study_in_chromium import choose, press

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
SIZE = (120, 32)


def banco(*words):
    result = CliRunner().invoke(command, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def playing(task, player=None, size=SIZE):
    """Opens a task in English, as the manual's examples do."""
    spec = PlayerSpec.parse(player) if player else None
    return running(lambda app: app.play(scenario(task, lang="en"), spec, False), size)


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
        await show(2.5)
        await ui.press("enter")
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


async def stopped_at_the_wrong_call(player):
    """Presses the keys that the manual gives, and draws the debugger at its breakpoint."""
    async with playing("M8", player) as ui:
        await ui.press("b", "down", "down", "space", "enter")
        await ui.go("r")
        assert "ORD-105" in ui.text, ui.text
        return picture([frame(ui.app)])


async def debug():
    return await stopped_at_the_wrong_call("bot:hasty")


async def agent():
    Path("agent.py").write_text(blocks("docs/own-agent.md", "python")[0], "utf-8")
    return await stopped_at_the_wrong_call("python:agent.py:play")


async def task():
    Path("mio.toml").write_text(blocks("docs/own-task.md", "toml")[0], "utf-8")
    load_worlds("mio.toml")
    async with playing("M10") as ui:
        for order in ("ORD-106", "ORD-105"):
            await ui.call("ship_order", order)
        await ui.press("z", "enter")
        assert "passed" in ui.text.lower(), ui.text
        return picture([frame(ui.app)])


async def imported():
    Path("chat.json").write_text(blocks("docs/importing.md", "json")[0], "utf-8")
    banco("import", "chat.json", "--task", "M8", "--player", "mine")
    with Store() as store:
        (log,) = store.logs()
    async with running(lambda app: app.open_session(log.id), SIZE) as ui:
        return picture([frame(ui.app)])


async def demo():
    async with running(lambda app: app.demo(scenario("M8", lang="en")), (110, 30)) as ui:
        await ui.press("space", "space")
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


def site():
    """The first page of the site that the manual builds, as a PNG."""
    banco("run", "magazzino-it", "--lang", "en", "--player", "bot:hasty", "--player", "bot:oracle", "--twins")
    Path("intro.md").write_text("Two **scripts** run a warehouse.", "utf-8")
    banco("report", "--site", "public", "--title", "Warehouse leaderboard", "--intro", "intro.md")
    with chromium.launched() as browser:
        page = browser.open(Path("public/index.html").resolve().as_uri())
        browser.problems.clear()  # the site's own files are on disk, and not on the loopback host
        page.set_viewport_size({"width": 1100, "height": 800})
        return page.screenshot()


PICTURES = [play, replay, debug, agent, imported, demo, results, study, site, task]
"""`task` comes last, because it adds a task to the warehouse."""


def main():
    FOLDER.mkdir(exist_ok=True)
    for draw in PICTURES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ.update(
                BANCO_DB=f"{folder}/banco.db", LOGNAME="you", XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder
            )
            if draw in (study, site):
                (FOLDER / f"{draw.__name__}.png").write_bytes(draw())
            else:
                (FOLDER / f"{draw.__name__}.svg").write_text(asyncio.run(draw()), "utf-8")


if __name__ == "__main__":
    main()
