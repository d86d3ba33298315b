import threading
from itertools import product

import pytest

from banco.envs import scenario
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.tui.app.banco import Banco
from banco.tui.screens.home.results_grid import ResultsGrid
from tests.mock_provider import MockProvider, Say
from tests.playing import begun, played_by
from tests.sessions.helpers import LOOK, wire
from tests.tui.driving import SMALL, running

pytestmark = pytest.mark.slow


async def test_a_cell_leads_to_its_sessions_and_to_base_beside_muto(store):
    logs = [played_by("hasty", task, store, mute=mute) for task in ("M1", "M2") for mute in (False, True)]
    async with running(lambda app: app.home("results"), SMALL) as ui:
        await ui.sees("bot:hasty (script)")
        assert "+50" in ui.text
        await ui.press("n", "down", "right", "enter")
        assert "muto · M2" in ui.text and [log.id[:6] in ui.text for log in logs] == [False, False, False, True]
        await ui.press("escape", "c")
        assert [log.id for log in ui.app.screen.pair.logs] == [log.id for log in logs[2:]]
        await ui.press("escape", "A")
        await ui.sees("Failures")
        await ui.press("n", "n", "n", "n", "enter", "c")
        assert "No player has a known cost" in ui.text and "both twins" in ui.notices[0]


async def test_the_leaderboard_appears_though_the_screen_is_laid_out_before_its_rows_are_measured(store, monkeypatch):
    def fill_and_lay_out(grid, table, fill=ResultsGrid.fill):
        """A busy machine can run the screen's timer at this moment."""
        fill(grid, table)
        grid.screen._refresh_layout()

    monkeypatch.setattr(ResultsGrid, "fill", fill_and_lay_out)
    played_by("hasty", "M1", store)
    async with running(lambda app: app.home("results"), SMALL) as ui:
        await ui.sees("Doing nothing")
        assert "bot:hasty (script)" in ui.text


async def test_a_run_is_started_watched_paused_and_resumed_from_the_app(store):
    gate = threading.Event()
    with MockProvider([Say(calls=wire(LOOK)), Say("…", gate=gate), Say("Fatto.")]) as server:
        async with running(Banco.home, named={"local:mock": server.spec()}) as ui:
            await ui.press("4", "N", "tab")
            await ui.type("M99")
            await ui.press("enter")
            assert "Unknown task or environment 'M99'" in ui.text
            await ui.type("M7")
            await ui.press("enter")
            assert "2 sessions: 1 player × 1 task × 2 twins" in ui.text
            await ui.press("enter")
            await ui.until(lambda: len(server.requests) == 2 and "local:mock  " in ui.text and "in play  " in ui.text)
            await ui.press("enter")
            assert "live elsewhere" in ui.text and "giacenze" in ui.text
            await ui.press("escape", "r")
            await ui.sees("unfinished")
            await ui.press("r")
            await ui.sees("2 of 2 done · 2 passed")
    assert [len(log.turns) for log in store.logs()] == [2, 2] and len(server.requests) == 3


async def test_language_and_recovery_get_tabs_and_what_is_set_apart_can_be_shown(store):
    for chosen in ({}, {"lang": "en"}, {"feedback": "code"}):
        session = begun(scenario("M2", **chosen), "bot:hasty", store.save)
        Bot(STRATEGIES["hasty"], session.scenario.problem).play_out(session)
    async with running(lambda app: app.home("results"), SMALL) as ui:
        await ui.sees("Leaderboard · Italian")
        await ui.press("n", "n")
        assert "Italian minus English" in ui.text and ui.text.count("●") == 1
        await ui.press("c")
        assert [log.item.lang for log in ui.app.screen.pair.logs] == ["it", "en"]
        await ui.press("escape", "n")
        assert "Recovery after the first ko" in ui.text and ui.text.count("●") == 2
        await ui.press("down", "c")
        assert [log.item.feedback for log in ui.app.screen.pair.logs] == ["full", "code"]
        await ui.press("escape", "C", "enter")
        await ui.sees("bot:hasty:code against bot:hasty:base")
        await ui.press("escape", "n", "n", "m")
        await ui.sees("Heat map · English")
        await ui.press("m")
        await ui.sees("Heat map · Italian with feedback code")


async def test_results_and_mistakes_are_limited_to_tasks_and_players(store):
    for bot, task in product(("hasty", "noop", "oracle"), ("M1", "M3")):
        played_by(bot, task, store)
    async with running(lambda app: app.home("results"), SMALL) as ui:
        await ui.sees("in 3 failed sessions")
        assert "Failures" not in ui.text and "these 2 tasks" in ui.text
        await ui.press("slash", "end", "enter")
        await ui.sees("in 2 failed sessions")
        assert "Leaderboard · M3" in ui.text and "this one task" in ui.text
        await ui.press("slash", "down", "down", "enter")
        await ui.sees("Leaderboard · M3 · bot:hasty")
        assert "bot:oracle" not in ui.text
        await ui.press("slash", "end", "enter")
        await ui.sees("Leaderboard · bot:hasty")
        await ui.press("6")
        await ui.sees("in 3 failed sessions")
        await ui.press("slash", "end", "enter")
        await ui.sees("in 2 failed sessions · M3")
