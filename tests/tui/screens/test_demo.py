import pytest

from banco.envs import scenario
from banco.sessions.demos import demo
from tests.sweeps import sample, slow
from tests.tui.driving import SMALL, running


async def test_a_demo_stores_no_session_until_someone_plays():
    async with running(lambda app: app.home("demos"), SMALL) as ui:
        await ui.press("enter", "space")
        assert "Where the trap hides" in ui.text and "Hotel Miramare" in ui.text and "priorita" not in ui.text
        await ui.press("=")
        assert "cerca_ordini" in ui.text and "ORD-106  Hotel Miramare" in ui.text
        await ui.press("right")
        assert "The point of no return" in ui.text and "giacenza (stock) 5 → 2" in ui.text
        await ui.press("=")
        assert "ship order ORD-105 ◂ the mistake" in ui.text and "giacenza" not in ui.text
        await ui.press("space", "space", "space")
        assert "✗ failed" in ui.text and "✓ passed" in ui.text
        assert ui.app.store.is_empty
        await ui.press("t")
        assert (ui.log.item.task, ui.log.player.name) == ("M8", "human:ada")


async def test_the_next_trap_and_a_try_by_another_player():
    async with running(lambda app: app.demo(scenario("M2"))) as ui:
        await ui.press("n")
        assert "lowest-unit-price (2 of 4)" in ui.text and "ImportSud has the lowest unit price" in ui.text
        await ui.press("p", "down", "enter")
        assert (ui.log.item.task, ui.log.player.name) == ("M2", "bot:oracle")


@pytest.mark.slow
@pytest.mark.parametrize("size", [(44, 24), (46, 40), SMALL])
async def test_a_finger_or_a_clicker_is_enough(size):
    async with running(lambda app: app.home("demos"), size) as ui:
        ui.app.demo(scenario("G4"))
        await ui.settle()
        for label in ("Next trap", "Next trap", "Next →"):
            await ui.tap(label)
        await ui.pilot.click(offset=(ui.text.split("\n")[-1].index("changes"), size[1] - 1))
        await ui.settle()
        assert "Not the call that was needed" in ui.text and "stops short of the goal" in ui.text
        await ui.tap("English")
        assert " book " in ui.text and "prenota" not in ui.text
        await ui.tap("Italian")
        assert "prenota" in ui.text
        await ui.tap("← Back")
        assert "Where the trap hides" in ui.text
        await ui.tap("What a player can read")  # a panel that has the focus would keep these keys for scrolling
        await ui.press("pagedown", "pagedown", "pageup")
        assert ui.app.screen.position()[0] == 2
        assert "Try it" in ui.text and "Use model" in ui.text and "QR" not in ui.text
        await ui.tap("≡ Demos")
        assert "wrong-order" in ui.text


async def test_the_key_that_chooses_a_surprise_for_a_task_does_so_for_a_demo():
    async with running(lambda app: app.home("demos"), SMALL) as ui:
        await ui.press("asterisk", "asterisk", "asterisk")
        assert "surprise lost: a write goes through" in ui.text
        await ui.press("enter")
        assert "M8 demo · surprise lost" in ui.text


async def test_a_tall_window_has_large_titles_and_a_short_one_plain_titles():
    async with running(lambda app: app.demo(scenario("M8")), (110, 30)) as ui:
        assert "▀█▀ █ █ █▀▀" in ui.text and "The request" not in ui.text
        await ui.pilot.resize_terminal(*SMALL)
        await ui.sees("The request")


@pytest.mark.parametrize("size", sample([SMALL], slow=[(110, 30)]))
@pytest.mark.parametrize(("task", "surprise"), [("M8", None), slow("M2", None), slow("G8", None), ("X4", "lost")])
async def test_every_slide_fits_without_scrolling_and_shows_its_terms(task, surprise, size):
    chosen = scenario(task, surprise=surprise)
    async with running(lambda app: app.demo(chosen), size) as ui:
        for slide in demo.slides(chosen, demo.traps_of(chosen)[0]):
            assert not any(box.max_scroll_y for box in ui.app.screen.query("VerticalScroll") if box.display), ui.text
            assert all(f"{term} means {meaning}" in " ".join(ui.text.split()) for term, meaning in slide.terms.items())
            await ui.press("space")
