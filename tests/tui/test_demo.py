import os
from pathlib import Path

from banco.envs import scenario
from tests.tui.driving import SMALL, running


async def test_a_demo_stores_nothing_until_someone_plays():
    async with running(lambda app: app.home("demos"), SMALL) as ui:
        await ui.press("enter", "space")
        assert "ORD-106  Hotel Miramare" in ui.text
        await ui.press("right")
        assert "The point of no return" in ui.text and "giacenza 5 → 2" in ui.text and "giacenza 5 → 1" in ui.text
        await ui.press("space", "space", "space")
        assert "✗ failed" in ui.text and "✓ passed" in ui.text
        assert not Path(os.environ["BANCO_DB"]).exists()
        await ui.press("t")
        assert (ui.log.item.task, ui.log.player.name) == ("M8", "human:ada")


async def test_the_next_trap_and_a_try_by_another_player():
    async with running(lambda app: app.demo(scenario("M2"))) as ui:
        await ui.press("n")
        assert "lowest-unit-price (2 of 4)" in ui.text and "ImportSud has the lowest unit price" in ui.text
        await ui.press("p", "down", "enter")
        assert (ui.log.item.task, ui.log.player.name) == ("M2", "bot:oracle")
