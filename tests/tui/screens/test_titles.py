"""Tasks are listed by their titles, which no player reads."""

import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from banco.envs import scenario
from banco.envs.catalog.built_in import ALL
from banco.envs.catalog.registry import Scenario, titles_of
from banco.envs.catalog.task_files import definition_of, task_from
from banco.tui.cli import main
from tests.playing import played, played_by
from tests.tui.driving import SMALL, running

pytestmark = pytest.mark.slow

FIRST_FRAME = """
import asyncio, sys
from banco.tui.screens.home.screen import HomeScreen
from tests.tui.driving import running

async def main():
    HomeScreen.on_screen_resume = lambda self: None  # what follows the first frame
    async with running() as ui:
        assert "Book a return trip with a hotel" in ui.text

asyncio.run(main())
print(*sys.modules)
"""


def test_every_built_in_task_has_a_short_title_of_its_own_that_names_no_trap_and_no_seed():
    built_in = [Scenario(world, task) for world in ALL for task in world.tasks]
    assert len({task.title for task in built_in}) == len(built_in)
    for task in built_in:
        title = task.task.title
        assert 0 < len(title) <= 35 and title == titles_of(task.world)[task.task.id]
        assert re.fullmatch("[A-Z][a-z,' -]+", title), "a name or a number would be true of one seed only"
        assert not any(trap.label.replace("-", " ") in title.lower() for trap in task.problem.plan.traps)
        english = task.in_language("en")
        assert title not in json.dumps([english.system, english.edition.schemas])


def test_the_title_of_a_task_file_changes_no_digest():
    world = scenario("M1").world
    content = {"id": "M10", "world": world.id, "request": "Non fare nulla."}
    plain, titled = (
        Scenario(world, task_from(world, definition_of(content | more))) for more in ({}, {"title": "Wait"})
    )
    assert (plain.title, titled.title) == ("Non fare nulla.", "Wait")
    assert plain.digest == titled.digest


def test_the_first_frame_imports_only_the_chosen_task_of_the_suite():
    modules = subprocess.run([sys.executable, "-c", FIRST_FRAME], capture_output=True, text=True, check=True).stdout
    assert set(re.findall(r"\.tasks\.([mgx][1-8]|vh)_", modules)) == {"m1"}


async def test_the_panel_shows_the_request_the_world_and_everyones_results_but_no_trap(store):
    played("M8", store=store)
    played_by("oracle", "M8", store, mute=True)
    played_by("hasty", "M1", store)
    async with running() as ui:
        await ui.sees("bot:hasty (script)  ")
        await ui.press(*["down"] * 7, "m", "u")
        for text in ("Evadi gli ordini", "Ship the orders", "up to 12 turns", "writes  evadi_ordine"):
            assert text in ui.text
        assert re.search(r"human:ada +✗ 0/1 +·", ui.text) and re.search(r"bot:oracle \(script\) +· +✓ 1/1", ui.text)
        assert "Play M8 muto, yourself, blind" in ui.text
        assert not any(text in ui.text for text in ("bot:hasty (script)  ", "ORD-", "wrong-order", "priorità”"))
        await ui.press("x")
        assert "wrong-order" in ui.text


async def test_a_small_window_scrolls_to_the_rest_of_the_panel():
    async with running(size=SMALL) as ui:
        assert "shift+↓ more" in ui.text and "evadi_ordine" not in ui.text
        await ui.press("shift+down", "shift+down")
        assert "evadi_ordine" in ui.text
        await ui.press("down")
        assert "Il cliente Bar Centrale" in ui.text


async def test_the_demos_and_the_filter_of_sessions_list_titles(store):
    played("M8", store=store)
    async with running(lambda app: app.home("demos")) as ui:
        assert "M8  Ship for several customers" in ui.text and "priorità" not in ui.text
        await ui.press("2")
        await ui.sees("task: all")
        await ui.tap("task: all")
        assert "M8 · Ship for several customers" in ui.text


def test_the_tasks_command_lists_each_task_once_by_title_or_by_request():
    titles, requests = (
        CliRunner().invoke(main, ["tasks", *flags]).output.splitlines() for flags in ([], ["--requests"])
    )
    assert len(titles) == len(requests) == sum(len(world.task_ids) for world in ALL)
    assert titles[0].endswith("Ship a customer's order") and requests[0].endswith("Caffetteria Duomo.")
