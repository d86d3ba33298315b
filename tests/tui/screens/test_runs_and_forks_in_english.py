"""Choosing the language and the feedback in the app: the run form, the fork dialog, and trying a fix."""

import pytest
from textual.events import Paste

from banco.envs import scenario
from tests.mock_provider import Say
from tests.tui.driving import SMALL, playing, running

pytestmark = pytest.mark.slow


async def test_the_run_form_starts_a_paired_run_in_both_languages(store):
    async with running(lambda app: app.home("runs"), SMALL) as ui:
        await ui.press("N")
        assert all(label in ui.text for label in ("Lists take", "players", "languages", "set-up file", "Next"))
        for typed in ("bot:hasty", "M8", "paired, cause, cod", "it, en"):
            await ui.type(typed)
            await ui.press("tab")
        await ui.press("enter")
        assert "Feedback is any of" in ui.text and "Next" in ui.text
        await ui.press("shift+tab", "shift+tab")
        await ui.type("paired, cause, code")
        await ui.press("enter", "enter")
        await ui.sees("4 of 4 done")
    assert [(log.item.lang, log.item.feedback, log.provenance.origin) for log in store.logs()] == [
        *(("it", "cause", "run"), ("it", "code", "paired"), ("en", "cause", "run"), ("en", "code", "paired"))
    ]


async def test_a_session_is_forked_into_english_and_then_into_a_code(store):
    async with playing("M8", "bot:hasty", size=SMALL) as ui:
        await ui.go("r")
        await ui.press("f", "end", "up", "enter")
        await ui.go("r")
        await ui.press("f")
        assert "In Italian" in ui.text
        await ui.press(*["down"] * 6, "enter")
        await ui.go("r")
        assert (ui.log.item.lang, ui.log.item.feedback) == ("en", "code")
        assert ui.log.steps[0].call.tool == "search_orders"
        await ui.press("l")
        assert "base en" in ui.text and "code en" in ui.text


async def test_a_fix_is_tried_and_proved_in_the_language_and_feedback_that_failed(store, server):
    server.script = lambda request: Say("Done.")
    failed, spec = scenario("M1", lang="en", feedback="cause"), server.spec("local")
    async with running(lambda app: app.play(failed, spec, False), SMALL) as ui:
        await ui.go("r")
        await ui.press("F")
        ui.app.post_message(Paste(" Be careful."))
        await ui.settle()
        ui.app.screen._count.value = "1"
        await ui.press("ctrl+g")
        await ui.until(lambda: len(server.requests) == 3 and not ui.app.screen._planned)
        await ui.press("ctrl+l")
        await ui.type("M1")
        await ui.press("enter", "enter")
        await ui.sees("6 of 6 done")
    assert {log.item for log in store.logs()} == {failed.item}
    assert {request.system for request in server.requests} == {failed.system, f"{failed.system} Be careful."}
