"""A person climbs a ladder, and can read its top."""

import re

import pytest

from banco.envs import scenario
from banco.envs.catalog import registry
from tests.tui.driving import SMALL, WIDE, running

pytestmark = pytest.mark.slow


async def test_a_pass_offers_the_next_level_and_home_remembers(monkeypatch):
    made, make = [], registry._problem
    monkeypatch.setattr(registry, "_problem", lambda *asked: made.append(make(*asked)) or made[-1])
    async with running() as app:
        assert made and all(problem.start is problem.world.start for problem in made)
        tasks = app.app.screen.query_one("#tasks > OptionList")
        tasks.highlighted = tasks.get_option_index("G9")
        await app.press("u", "enter", ">")
        assert app.log.item.level == 1 and "level" not in app.text.lower()
        app.app.screen.debugger.play_by_hand(app.app.screen.scenario.problem.plan.solution, "")
        await app.press("z", "enter")
        await app.tap("> Level 2")
        assert (app.log.item.level, app.log.provenance.blind) == (2, True)
        await app.press("z", "enter", ">")
        assert app.log.item.level == 2 and "> Level" not in app.text
        await app.press("escape")
        await app.sees("✓1 [✗2] 3")
        assert "✓ L1" in app.text
        await app.press(">", ">", "<", "enter")
        assert app.log.item.level == 3


async def test_a_long_request_and_a_long_result_scroll_from_the_form():
    top = scenario("G9", level=10, seed=1)
    plan = top.problem.plan
    async with running(lambda app: app.play(top), SMALL) as app:
        last = top.problem.prompt.splitlines()[-1][:25]
        for read in [call for turn in plan.reads for call in turn][:2]:
            await app.call(read.tool, *map(str, read.args.values()))
        assert not re.search(r"(lun|mar|mer|gio|ven) +\n", app.text), "a line breaks between a day and its hours"
        assert last not in app.text and "1 ✓ ok" not in app.text
        await app.press("enter", *["shift+down"] * 24, *["pageup"] * 4)
        assert last in app.text and "1 ✓ ok" in app.text
        await app.press("escape")
        await app.call(plan.solution[0].tool, *map(str, plan.solution[0].args.values()))
        assert "1 ✓ ok" in app.text and "3 ✓ ok" in app.text


async def test_the_english_of_a_long_request_keeps_each_day_with_its_hours():
    async with running(lambda app: app.play(scenario("G9", level=10, seed=1)), WIDE) as app:
        await app.press("g")
        assert re.search(r"Wed \d", app.text) and not re.search(r"(Mon|Tue|Wed|Thu|Fri) +\n", app.text)


@pytest.mark.parametrize(("size", "at_once"), [(WIDE, 24), (SMALL, 9)])
async def test_the_orders_of_the_top_level_are_a_matrix_of_every_amount(size, at_once):
    top = scenario("M9", level=10, seed=1)
    wanted = {
        " ".join([order["id"], *(str(line["quantita"]) for line in order["righe"])])
        for order in top.problem.start.rows("ordini")
    }
    async with running(lambda app: app.play(top), size) as app:
        await app.call("cerca_ordini")
        assert app.text.count("stato aperto") == 1
        seen = set()
        for _ in range(8):
            await app.press("pagedown")
            seen |= (shown := {" ".join(row.split()) for row in re.findall(r"ORD-\d+(?: +\d+){8}", app.text)})
        assert len(wanted) == 24 and seen == wanted and len(shown) >= at_once
