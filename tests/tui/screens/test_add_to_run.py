"""The Runs tab adds players and repetitions to a run."""

import asyncio
from collections import Counter

from tests.tui.driving import SMALL, running


async def test_a_player_joins_a_run_from_the_runs_tab(banco, store):
    await asyncio.to_thread(banco, "run M1 M2 -p bot:noop --reps 2 --name r")
    async with running(lambda app: app.home("runs"), SMALL) as ui:
        await ui.sees("4 of 4 done")
        await ui.press("plus", "enter")
        assert "Name a player" in ui.text
        await ui.type("bot:noop")
        await ui.press("tab", "1", "enter")
        assert "already has 2 repetitions" in ui.text
        await ui.press("escape", "plus")
        await ui.type("bot:oracle")
        await ui.press("tab", "3", "enter")
        await ui.sees("6 to play")
        await ui.press("enter")
        await ui.sees("10 of 10 done")
    assert Counter(log.player.name for log in store.logs()) == {"bot:noop": 4, "bot:oracle": 6}
