"""Typing in the list of tools is safe, and a session that ends half done says so."""

import pytest

from banco.sessions.core.marks import is_reviewed
from tests.tui.driving import SMALL, WIDE, playing

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("typed", ["ORD-105", "Parigi", "TRD"])
async def test_typing_after_a_send_fills_the_same_form_and_marks_nothing(typed):
    async with playing("M8", size=WIDE) as ui:
        await ui.call("evadi_ordine", "ORD-106")
        assert not ui.app.screen.tools.form.fields[0].parent.size.height
        await ui.press(*typed)
        assert ui.app.screen.tools.form.values[0] == typed
        await ui.press("enter")
        assert len(ui.log.steps) == 2 and not is_reviewed(ui.log)


@pytest.mark.parametrize("key", ["enter", "escape", "down"])
async def test_a_small_letter_is_never_typed_and_the_rest_of_its_word_does_nothing(key):
    async with playing("M8", size=SMALL) as ui:
        await ui.call("evadi_ordine", "ORD-106")
        screen = ui.app.screen
        await ui.press(*"o2xZq")
        assert "To type, press Enter" in ui.text and screen.tools.list.has_focus and not any(screen.tools.form.values)
        await ui.press(key)
        assert ui.app.screen is screen and "To type" not in ui.text and len(ui.log.steps) == 1


@pytest.mark.parametrize("word", ["caf-01", "fil-05", "parigi"])
async def test_a_word_that_begins_with_a_shortcut_changes_and_reveals_nothing(store, word):
    async with playing("M8", size=SMALL) as ui:
        await ui.call("evadi_ordine", "ORD-105")
        await ui.press(*word, "enter")
        assert "wrong" not in ui.text
        await ui.press("escape")
        assert store.ids() == [ui.log.id] and not ui.log.assisted and len(ui.log.turns) == 1


async def test_an_id_that_begins_with_the_finish_key_does_not_end_the_session():
    async with playing("M4", size=SMALL) as ui:
        await ui.press(*"zuc-02", "enter")
        assert ui.log.end is None and "End for good?" in ui.text
        await ui.press("enter")
        assert ui.log.end == "finished"


async def test_capitals_do_nothing_on_a_tool_without_fields():
    async with playing("G7", size=SMALL) as ui:
        await ui.press("enter", "enter", *"RTD")
        assert ui.app.screen.tools.list.has_focus and len(ui.log.steps) == 1 and not is_reviewed(ui.log)


async def test_a_session_that_fails_undone_is_not_on_track():
    async with playing("M8", size=WIDE) as ui:
        await ui.call("giacenze")
        assert "z I'm done" in ui.text and "■ I'm done" in ui.text
        await ui.press("z", "enter")
        await ui.sees("stops short of the goal")
        await ui.press("=")
        assert "stops short of the goal" in ui.text and "on track" not in ui.text
