"""One key saves what is shown as a page."""

import asyncio

import pytest
from click.testing import CliRunner

from banco.tui.cli import main
from tests.playing import played_by
from tests.tui.driving import running

pytestmark = pytest.mark.slow


async def test_a_key_saves_a_page_says_where_and_overwrites_nothing(store, tmp_path, monkeypatch):
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    one, other = played_by("hasty", "M2", store), played_by("oracle", "M2", store)
    (taken := folder / f"banco-M2-{one.id}.html").write_text("mine")

    async def saved(ui, name):
        await ui.press("H")
        assert list(ui.app._notifications)[-1].message == f"Saved {folder / name}"
        return (folder / name).read_text("utf-8")

    async with running(lambda app: app.replay(one)) as ui:
        alone = await saved(ui, f"banco-M2-{one.id}-2.html")
        assert one.id in alone and "Two sessions" not in alone and taken.read_text() == "mine"
        await ui.press("o", "enter")
        assert "Two sessions" in await saved(ui, f"banco-M2-{one.id}-{other.id}.html")
        ui.app.open_session(other.id)
        await ui.sees("✓ passed")
        assert other.id in await saved(ui, f"banco-M2-{other.id}.html")
        ui.app.compare("bot:hasty", "bot:oracle")
        await ui.sees("points")
        assert "bot:oracle against bot:hasty" in await saved(ui, "banco-bot-hasty-bot-oracle.html")
        (tmp_path / "gone").mkdir()
        monkeypatch.chdir(tmp_path / "gone")
        (tmp_path / "gone").rmdir()
        await ui.press("H")
        assert "Cannot save the page" in list(ui.app._notifications)[-1].message


async def test_the_key_works_on_every_tab_that_lists_sessions_or_counts_them(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    await asyncio.to_thread(CliRunner().invoke, main, "run M1 -p bot:oracle --name prima", catch_exceptions=False)
    failed = played_by("hasty", "M3", store)

    async def saved(ui, tab, shown, name):
        await ui.press(tab)
        await ui.sees(shown)
        await ui.press("H", *["enter"] * (tab == "5"))  # Results also offers a site
        await ui.until(lambda: list(tmp_path.glob(name)))
        return next(tmp_path.glob(name)).read_text("utf-8")

    async with running() as ui:
        assert failed.id in await saved(ui, "2", "bot:hasty", f"banco-M3-{failed.id}.html")
        of_run = await saved(ui, "4", "prima", "banco-report-prima.html")
        assert "bot:oracle" in of_run and "bot:hasty" not in of_run
        assert 'id="mistakes"' in await saved(ui, "5", "bot:oracle", "banco-report.html")
        assert "✓ passed" in await saved(ui, "6", "1 distinct mistake", f"banco-M3-{failed.id}-*.html")
