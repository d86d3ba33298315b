import asyncio

import pytest

from banco.envs import call, scenario
from tests.playing import begun, played_by
from tests.tui.driving import SMALL, running

pytestmark = pytest.mark.slow


async def test_results_and_runs_lead_to_a_comparison_and_a_flip_to_its_replay(banco):
    await asyncio.to_thread(banco, "run M1 M3 -p bot:hasty --name prima")
    await asyncio.to_thread(banco, "run M1 M3 -p bot:oracle -p bot:noop --name dopo")
    async with running(lambda app: app.home("results"), SMALL) as ui:
        await ui.sees("bot:hasty (script)")
        await ui.press("C", "enter")
        await ui.sees("▲ M3")
        assert "bot:oracle against bot:hasty" in ui.text and "+50 points" in ui.text
        await ui.press("X")
        await ui.sees("▼ M3")
        await ui.press("enter")
        assert [(log.provenance.run, log.item.task) for log in ui.app.screen.pair.logs] == [
            ("dopo", "M3"),
            ("prima", "M3"),
        ]
        await ui.press("escape", "escape", "4")
        await ui.sees("C compare")
        await ui.press("C", "enter")
        await ui.sees("Which player of dopo?")
        await ui.press("enter")
        await ui.sees(" (script) in dopo, ")
        assert "A: prima, played by bot:hasty" in ui.text


async def test_a_comparison_follows_what_is_stored_meanwhile_and_keeps_its_cursor(store, monkeypatch):
    monkeypatch.setattr("banco.tui.screens.compare.screen._REFRESH_SECONDS", 0.02)
    for task in ("M3", "M5", "M8"):
        played_by("hasty", task, store)
    async with running(lambda app: app.compare("bot:hasty", "bot:oracle"), SMALL) as ui:
        await ui.until(lambda: "has no player or run named" in " ".join(ui.text.split()))
        for task in ("M5", "M8"):
            played_by("oracle", task, store)
        await ui.sees("▲ M8")
        await ui.press("down")
        played_by("oracle", "M3", store)
        await ui.sees("▲ M3")
        await ui.press("enter")
        assert [log.item.task for log in ui.app.screen.pair.logs] == ["M8", "M8"]


async def test_a_comparison_opened_too_early_waits_for_its_run(store, monkeypatch):
    monkeypatch.setattr("banco.tui.screens.compare.screen._REFRESH_SECONDS", 0.02)
    under_way = begun(scenario("M8"), "bot:noop", store.save, run="r")
    under_way.play([call("giacenze")])
    played_by("oracle", "M8", store, run="r")
    async with running(lambda app: app.compare("bot:noop@r", "bot:oracle@r"), SMALL) as ui:
        await ui.sees("The run is in play")
        assert "● in play" in ui.text
        under_way.play()
        await ui.sees("▲ M8")
        assert "in play" not in ui.text
