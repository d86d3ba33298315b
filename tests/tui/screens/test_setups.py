import pytest

from tests.tui.driving import SMALL, playing, running

pytestmark = pytest.mark.slow


async def test_a_set_up_from_the_forms_is_played_and_shown(store, tmp_path):
    (file := tmp_path / "cauto.toml").write_text('system = "[b]Leggi[/b] tutto. {system}"\nnudge = "Eseguila."')
    async with playing("M1", size=SMALL) as ui:
        await ui.press("p", "end", "enter", "m", *["tab"] * 6)
        await ui.type(str(file))
        await ui.press("enter", "v")
        assert all(part in ui.text for part in ("set-up cauto", "[b]Leggi[/b] tutto.", "Eseguila."))
        await ui.press("escape")
        assert ui.log.brief.system.startswith("[b]Leggi")
    async with running(lambda app: app.home("runs"), SMALL) as ui:
        await ui.press("N", *["tab"] * 11)
        await ui.type(str(file))
        await ui.press("enter")
        assert "bot:oracle+cauto" in ui.text
