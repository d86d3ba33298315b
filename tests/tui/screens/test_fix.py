import threading
import tomllib

import pytest
from textual.events import Paste

from banco.envs import scenario
from banco.sessions.store.listing import Filter, page
from tests.fixing import FIX, heeding
from tests.mock_provider import MockProvider, Say
from tests.playing import played_by
from tests.tui.driving import SMALL, playing, running

pytestmark = pytest.mark.slow


async def paste(ui, text):
    ui.app.post_message(Paste(text))
    await ui.settle()


async def play_edit(ui, key="ctrl+g"):
    await ui.press(key)
    await ui.until(lambda: "^g play" in ui.text and not ui.app.screen._planned)


async def test_edit_play_save_and_start_the_suite(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prudente.toml").write_text("# mine")
    with MockProvider(heeding) as server:
        async with playing("M8", server.spec("local"), size=SMALL) as ui:
            await ui.go("r")
            await ui.tap("F Try a fix")
            await ui.press("ctrl+g")
            assert "Nothing is changed yet" in ui.notices[-1]
            ui.app.clear_notifications()
            await paste(ui, f" {FIX} [/b]\x1b[2J")
            assert "{+ " + FIX in ui.text and "\x1b" not in ui.text
            ui.app.screen._count.value = "4"
            await ui.sees("4 with + 4 without: up to 88 requests")
            await ui.press("escape")
            assert "neither saved nor played" in ui.text and len(server.requests) == 3
            await ui.press("enter")
            await play_edit(ui)
            assert "0/4" in ui.text and "4/4 100%  better +100 (" in ui.text

            await ui.press("ctrl+s")
            await ui.type("prudente")
            await ui.press("enter")
            assert "prudente.toml exists" in ui.text and (tmp_path / "prudente.toml").read_text() == "# mine"
            await ui.press("down", "enter")
            saved = tomllib.loads((tmp_path / "prudente.toml").read_text())
            assert saved == {"name": "prudente", "system": f"{{system}} {FIX} [/b]\x1b[2J"}
            ui.app.clear_notifications()

            await ui.press("ctrl+l")
            await ui.type("M8")
            await ui.press("enter", "enter")
            run = ui.app.screen._suite.name
            await ui.sees("6 of 6 done")
            played = sorted((one.player.name, one.passed) for one in page(store, Filter(run=run)))
            assert played == [("local:mock", 0)] * 3 + [("local:mock+prudente", 1)] * 3

            await ui.press("ctrl+o")
            await ui.sees("local:mock+prudente")
            await ui.sees("+100")
            await ui.press("escape", "escape", "l")
            assert "4 of 4 pass · local:mock+fix-" in ui.text and "0 of 4 pass · local:mock" in ui.text
            await ui.press("escape", "F", "shift+tab", "shift+tab", "down", "enter", "end", "enter")
            assert "{+ " + FIX in ui.text
            await ui.press("enter", "enter")
            assert ui.log.verdict.passed and FIX in ui.log.brief.system
        assert not server.rejections


async def test_a_bots_session_asks_for_a_model_and_faults_and_stops_keep_the_edit(store, monkeypatch):
    parent, script = played_by("hasty", "M8", store), [Say(status=401)]
    with MockProvider(lambda _: script[-1]) as server:
        spec = server.spec("local", key_env="FIX_KEY")
        async with running(lambda app: app.open_session(parent.id), named={spec.name: spec}) as ui:
            await ui.press("F")
            assert "Which model" in ui.text and "bot:oracle" not in ui.text
            await ui.press("enter", "x", "ctrl+g")
            assert "set FIX_KEY" in ui.notices[-1] and not server.requests
            monkeypatch.setenv("FIX_KEY", "k")
            await play_edit(ui)
            assert "refused the key" in ui.notices[-1] and len(server.requests) <= 4
            ui.app.clear_notifications()
            script.append(Say("Un attimo.", gate=(gate := threading.Event())))
            await ui.press("ctrl+g")
            await ui.sees("0 of 16 over")
            await play_edit(ui)
            gate.set()
            assert ui.app.screen._editor.text_area.text.endswith("x")
    assert all(one.ending and one.passed is None for one in page(store, Filter(parent=parent.id)))


async def test_a_blind_session_offers_no_fix():
    async with playing("M8", blind=True) as ui:
        await ui.call("giacenze")
        await ui.press("F")
        assert ui.log.attempts and "fix" not in ui.text and "Which model" not in ui.text


@pytest.mark.parametrize(
    ("task", "mute", "level", "sessions"), [("M9", False, 2, 6), ("M8", False, 1, 144), ("M8", True, 1, 48)]
)
async def test_the_suite_is_offered_where_the_session_was_played(task, mute, level, sessions):
    with MockProvider(lambda _: Say("Fatto.")) as server:
        item = scenario(task, mute=mute, level=level)
        async with running(lambda app: app.play(item, server.spec("local"), False), SMALL) as ui:
            await ui.go("r")
            await ui.press("F")
            await paste(ui, f" {FIX}")
            await ui.press("ctrl+l", "enter")
            (run,) = ui.app.screen._options[0][1].args
            assert run.size == sessions and {(one.level, one.mute) for one in run.scenarios} == {(level, mute)}
