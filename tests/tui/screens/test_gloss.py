"""English on the play screen: what it covers, what it must not tell, and who remembers it."""

import pytest

from banco.tui.app.banco import Banco
from tests.mock_provider import MockProvider, Say
from tests.tui.driving import playing, running

pytestmark = pytest.mark.slow


async def test_a_stored_session_is_glossed_in_kos_columns_and_diffs():
    async with playing("M8") as ui:
        await ui.call("giacenze", "MAC-06")
        await ui.call("evadi_ordine", "ORD-105")
        await ui.call("evadi_ordine", "ORD-106")
        session = ui.log.id
    async with running(lambda app: app.open_session(session)) as ui:
        await ui.press("=")
        english = ("minimum", "giacenza (stock) 5 → 2", "articoli (items)", "Not enough stock for ORD-106")
        assert [text for text in english if text in ui.text] == []
        await ui.press("g")
        assert [text for text in english if text not in ui.text] == []
        assert "Customer name" in ui.text
        await ui.press("v")
        assert "Item code; if omitted, all items" in ui.text


async def test_a_mute_ko_is_not_explained_in_english_before_it_is_revealed():
    async with playing("M8", mute=True) as ui:
        await ui.press("g")
        await ui.call("evadi_ordine", "ORD-999")
        assert "✗ ko" in ui.text and "does not exist" not in ui.text
        await ui.press("x")
        assert 'Order "ORD-999" does not exist' in ui.text


async def test_blind_play_has_no_gloss_even_when_it_is_on():
    async with playing("M8", blind=True) as ui:
        ui.app.gloss = True
        await ui.call("evadi_ordine", "ORD-999")
        assert "inesistente" in ui.text and "does not exist" not in ui.text and "Ship the" not in ui.text


async def test_a_model_gets_the_same_requests_with_the_gloss_on():
    async def requests(*keys):
        with MockProvider([Say(calls=[("giacenze", {}), ("evadi_ordine", {})]), Say("Fatto.")]) as server:
            async with playing("M8", server.spec("openai")) as ui:
                await ui.press(*keys)
                await ui.go("r")
                assert ("Required arguments are missing" in ui.text) == bool(keys)
        return [request.body for request in server.requests]

    plain = await requests()
    assert len(plain) == 2 and await requests("g") == plain


async def test_the_choice_is_remembered_only_by_the_users_own_app():
    Banco(Banco.home).gloss = True
    assert not Banco(Banco.home, remembers=True).gloss
    Banco(Banco.home, remembers=True).gloss = True
    assert Banco(Banco.home, remembers=True).gloss and not Banco(Banco.home).gloss
    Banco(Banco.home, remembers=True).gloss = False
    assert not Banco(Banco.home, remembers=True).gloss


async def test_a_choice_that_cannot_be_remembered_still_holds(tmp_path, capsys):
    (tmp_path / "config").write_text("a file in the directory's place")
    app = Banco(Banco.home, remembers=True)
    app.gloss = True
    assert app.gloss and "holds only until you quit" in capsys.readouterr().err
