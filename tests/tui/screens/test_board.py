"""What the play screen shows and keeps back, in any room."""

import pytest
from textual.widgets import Button

from banco.envs.catalog.registry import worlds
from banco.tui.screens.home.tasks import TasksPane
from banco.tui.screens.play.request import Request
from tests.long_sessions import writes
from tests.sessions.helpers import start
from tests.tui.driving import playing, running

pytestmark = pytest.mark.slow

TINY = (48, 24)


async def test_a_person_is_not_told_of_a_wrong_call_before_asking_or_finishing():
    async with playing("M8") as ui:
        assert "on track" not in ui.text
        await ui.press("=")
        await ui.call("evadi_ordine", "ORD-105")
        assert "giacenza 5 → 2" in ui.text and "wrong" not in ui.text and "lost" not in ui.text
        await ui.press("x")
        assert "◂ wrong" in ui.text and "lost" in ui.text
        await ui.press("x", "z", "enter")
        assert "◂ wrong" in ui.text and "lost" in ui.text


def test_a_request_is_whole_or_says_where_the_rest_is():
    request, drawn = Request(), []
    request.update = drawn.append
    for task in (task for world in worlds(search=False) for task in world.tasks):
        session = start(task.id)
        chosen = session.scenario
        for height in (2, 8):
            request.show(session.log, chosen, True, 46, height)
            shown = drawn[-1]
            assert len(shown.wrap(46)) <= height
            whole = f"{chosen.prompt}\n{chosen.in_language('en').prompt}".split()
            assert shown.plain.split() == whole or shown.plain.endswith("the whole request")


async def test_48_columns_show_one_panel_every_button_and_the_way_to_help():
    async with playing("M8", "bot:oracle", size=TINY) as ui:
        assert "emettere riordini." in ui.text and "? help" in ui.text and ui.text.count("╭") == 1
        await ui.go("r")
        assert all(str(button.label) in ui.text for button in ui.app.screen.query("#verdict Button") if button.display)
        await ui.pilot.click("#request", offset=(5, 3))
        await ui.sees("What the player is told")


async def test_breakpoint_boxes_read_without_colour():
    async with playing("M8", "bot:oracle", size=TINY) as ui:
        await ui.press("b", "down", "space")
        assert "[ ] before every call" in ui.text and "[x] before any write" in ui.text


async def test_help_lists_only_keys_that_work():
    async with playing("M8", "bot:oracle", size=(120, 60)) as ui:
        await ui.press("?")
        assert "Set breakpoints" in ui.text and "Go back one step" in ui.text and "^p" in ui.text
        assert "End the session" not in ui.text
    async with playing("M8", blind=True, size=(120, 60)) as ui:
        await ui.press("?")
        assert "End the session" in ui.text
        assert [text for text in ("gloss", "the trap", "where to stop", "whole state") if text in ui.text] == []


async def test_home_has_its_labels_from_the_first_frame_and_every_tab_at_48_columns(monkeypatch):
    monkeypatch.setattr(TasksPane, "_fill", lambda _: None)  # it comes after the first frame
    async with running(size=TINY) as ui:
        assert [str(button.label)[:6] for button in ui.app.screen.query(Button)][:3] == ["m twin", "p play", "u view"]
        assert "5 Results" in ui.text


async def test_a_long_session_is_drawn_only_where_it_is_looked_at(store):
    session, calls = start("M2"), writes("M2", 500)
    for at in range(0, 500, 50):
        session.play(calls[at : at + 50])
    session.play(text="Fatto.")
    store.save(session.log)
    async with running(lambda app: app.open_session(session.log.id)) as ui:
        transcript = ui.app.screen.transcript
        assert "RIO-500" in ui.text and len(transcript._drawn) < 200
        transcript.scroll_to(y=250, animate=False)
        await ui.settle()
        assert "RIO-251" in ui.text and "│ … " not in ui.text
        transcript.highlighted = 60
        await ui.press("=")
        assert "60 ✓ ok" in ui.text
        assert ui.app.screen.query_one("#state").children[0].render().plain.endswith("… 10 more")
