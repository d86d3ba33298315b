"""Results publishes a site through the key that saves a page."""

import pytest

from tests.playing import played_by
from tests.tui.driving import running

pytestmark = pytest.mark.slow


async def test_results_publishes_a_site(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed = played_by("hasty", "M3", store)
    (tmp_path / "i.md").write_text("Our *own* board")
    async with running() as ui:
        await ui.press("5")
        await ui.sees("bot:hasty")
        await ui.press("H", "down", "enter", "tab", *"Mine", "tab", *"i.m", "enter")
        await ui.sees("Cannot read the introduction")
        await ui.press("d", "enter")
        await ui.until(lambda: any("Published 1 session." in note.message for note in ui.app._notifications))
    index = (tmp_path / "banco-site/index.html").read_text("utf-8")
    assert "<h1>Mine</h1>" in index and "Our <em>own</em> board" in index
    assert (tmp_path / f"banco-site/sessions/{failed.id}.html").exists()
