"""What the play and replay screens show of a ko at each amount of feedback."""

import pytest

from banco.envs import call, scenario
from tests.playing import begun
from tests.tui.driving import running

pytestmark = pytest.mark.slow

CAUSE, FIX, ENGLISH_CAUSE, ENGLISH_FIX = "inesistente", "Ordini validi", "does not exist", "Valid orders"
PARTS = "unknown-order", CAUSE, FIX, ENGLISH_CAUSE, ENGLISH_FIX


def shown(ui):
    return [part for part in PARTS if part in ui.text]


@pytest.mark.parametrize(("feedback", "given"), [("code", ["unknown-order"]), ("cause", [CAUSE, ENGLISH_CAUSE])])
async def test_neither_the_ko_nor_its_gloss_says_more_until_it_is_revealed(feedback, given):
    async with running(lambda app: app.play(scenario("M8", feedback=feedback))) as ui:
        await ui.press("g")
        await ui.call("evadi_ordine", "ORD-999")
        assert shown(ui) == given and f"M8 {feedback}" in ui.text
        await ui.press("x")
        assert {FIX, ENGLISH_FIX} <= set(shown(ui))


@pytest.mark.parametrize(("feedback", "given"), [("code", ["unknown-order"]), ("cause", [CAUSE])])
async def test_the_blind_view_shows_only_what_was_given(feedback, given):
    async with running(lambda app: app.play(scenario("M8", feedback=feedback), blind=True)) as ui:
        await ui.call("evadi_ordine", "ORD-999")
        await ui.press("x", "g")
        assert shown(ui) == given and feedback not in ui.text.split("\n")[0]


async def test_replay_names_any_two_amounts_of_feedback():
    sessions = [begun(scenario("M8", feedback=feedback), "human:ada") for feedback in ("cause", "code")]
    for session in sessions:
        session.play([call("evadi_ordine", ordine_id="ORD-999")])
    async with running(lambda app: app.replay(*(session.log for session in sessions))) as ui:
        assert all(part in ui.text for part in ("cause · human:ada", "code · human:ada", " ≈ ", "unknown-order"))
