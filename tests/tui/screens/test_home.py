import pytest

from banco.envs import BancoError
from banco.sessions.core.session import Session
from banco.tui.app.banco import Banco
from tests.mock_provider import MockProvider, Say
from tests.playing import played, played_by
from tests.tui.driving import running


def row(ui, start):
    return next(line for line in ui.text.splitlines() if start in line)


async def test_home_shows_ones_own_results_and_starts_the_chosen_twin(store):
    played("M7", store=store)
    played("M1", store=store, mute=True)
    played_by("oracle", "M2", store)
    async with running() as ui:
        await ui.sees("✓ 1/1")
        assert "✓ 1/1" in row(ui, "│ M7 ") and "✗ 0/1" in row(ui, "│▌M1 ") and "1/1" not in row(ui, "│ M2 ")
        await ui.press("down", "m", "u", "enter")
        assert (ui.log.item.env, ui.log.item.task, ui.log.provenance.blind) == ("magazzino-muto-it", "M2", True)


async def test_the_player_list_shows_who_has_no_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-something")
    async with running() as ui:
        await ui.press("p")
        assert "no key: set ANTHROPIC_API_KEY" in row(ui, "anthropic:") and "ready" in row(ui, "openai:")
        await ui.press(*["down"] * 8, "enter", "enter")
        assert "needs a key: set ANTHROPIC_API_KEY" in ui.text


async def test_a_local_model_is_set_up_from_home(store):
    with MockProvider([Say("Fatto.")]) as server:
        async with running() as ui:
            await ui.press("p", "end", "enter")
            for value in ("tiny", server.url("local"), "64", "", "0.5", "1,2"):
                await ui.type(value)
                await ui.press("tab")
            await ui.press("enter", "enter")
            await ui.go("r")
            stored = store.load(ui.log.id)
    assert (stored.player.name, stored.player.settings["max_tokens"], stored.player.settings["temperature"]) == (
        "local:tiny",
        64,
        0.5,
    )
    assert stored.usage.cost_usd > 0


async def test_sessions_are_filtered_paged_and_opened(store):
    failed = played_by("hasty", "M8", store)
    for _ in range(70):
        played("M7", store=store)
    async with running(lambda app: app.home("sessions")) as ui:
        await ui.sees("human:ada")
        await ui.press("end", "end")
        assert "bot:hasty (script)" in ui.text
        await ui.tap("verdict: all")
        await ui.press("down", "down", "enter")
        assert "verdict: failed" in ui.text and "human:ada" not in ui.text
        await ui.press("enter")
        assert ui.log.id == failed.id


async def test_a_foreign_database_closes_the_app_with_its_sentence(tmp_path):
    (foreign := tmp_path / "notes.txt").write_text("not a database, but long enough to tell")
    app = Banco(Banco.home, str(foreign))
    with pytest.raises(Exception, match="not a Banco database"):
        async with app.run_test():
            await app._exception_event.wait()
    assert isinstance(app.crash, BancoError)


async def test_deleting_a_session_asks_first(store):
    played("M7", store=store)
    async with running(lambda app: app.home("sessions")) as ui:
        await ui.sees("human:ada")
        await ui.press("delete", "enter")
        assert len(list(store.logs())) == 1
        await ui.press("delete", "down", "enter")
        assert "No sessions yet" in ui.text and not list(store.logs())


async def test_an_empty_home_offers_the_recorded_samples(store):
    async with running() as ui:
        await ui.sees("Load sample sessions")
        await ui.press("S")
        await ui.sees("local:SmolLM2-1.7B-Instruct")
        assert "Load sample sessions" not in ui.text
        await ui.press("c")
        assert "only replayed" not in ui.text and "first difference" in ui.text
    logs = list(store.logs())
    assert {log.item.mute for log in logs} == {False, True} and all(log.attempts[0].reply.raw for log in logs)
    assert all(Session(log).scenario.task.id == log.item.task for log in logs), "record them again: a world has changed"
