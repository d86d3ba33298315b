import pytest

from banco.envs import call
from banco.sessions.core.log import Mark
from banco.sessions.store import listing
from banco.sessions.store.search import index
from banco.tui.output.styled.session_lines import listed_lines
from tests.playing import played, played_by
from tests.tui.driving import SMALL, running

pytestmark = pytest.mark.slow


async def test_a_hit_is_shown_and_opened_at_its_turn(store):
    looks = [call("giacenze"), call("cerca_ordini", cliente="[b]Zanzibàr"), *[call("giacenze")] * 3]
    wanted, hasty = played("M1", *looks, store=store), played_by("hasty", "M8", store)
    store.add_marks(hasty.id, [Mark("tag", None, "scorte"), Mark("reviewed", None)])
    async with running(lambda app: app.home("sessions"), SMALL) as ui:
        await ui.sees(f"• {hasty.id[:6]}")
        assert "#scorte" in ui.text
        await ui.press("slash")
        assert "⏎ search" in ui.text and "/ search" not in ui.text
        await ui.type("zanzibar --twin")
        await ui.press("enter")
        assert "--twin needs a value" in ui.notices[0]
        await ui.type("zanzibar --twin base")
        await ui.press("enter")
        assert "turn 2, call: " in ui.text and "[b]Zanzibàr" in ui.text and hasty.id[:6] not in ui.text
        await ui.press("enter")
        assert ui.log.id == wanted.id and ui.app.screen.transcript.place.calls == 2 and "Zanzibàr" in ui.text
        await ui.press("escape")
        await ui.tap("more ▾")
        await ui.press("down", "enter")
        assert "zanzibar --twin base --reviewed" in ui.text and "No session matches" in ui.text
        await ui.press("slash", "x", "escape")
        assert "zanzibar --twin base --reviewed" in ui.text


async def test_the_next_unreviewed_session_is_the_next_hit_even_with_its_world_gone(store, monkeypatch):
    asked = call("cerca_ordini", cliente="Zanzibar")
    older, _, newer = (played("M1", call("giacenze"), *more, store=store) for more in ([asked], [], [asked]))
    store.query("UPDATE sessions SET problem = 'changed' WHERE id = ?", [older.id])
    monkeypatch.setattr(index, "_FAR", 1)
    async with running(lambda app: app.home("sessions"), SMALL) as ui:
        await ui.sees(newer.id[:6])
        await ui.press("slash")
        await ui.type("zanzibar")
        await ui.press("enter")
        await ui.sees("turn 2, call")
        await ui.press("U")
        assert ui.log.id == newer.id and ui.app.screen.transcript.place.calls == 2
        await ui.press("R", "U")
        assert ui.app.screen.pair.logs[0].id == older.id and ui.app.screen.position()[0] == 1
        await ui.press("R", "U")
        assert "Every other session of the list is reviewed." in ui.notices


def test_a_hit_s_context_is_cut_only_where_there_is_no_room(store):
    played("M8", call("cerca_ordini", cliente="Hotel Miramare"), store=store)
    (entry,) = listing.listed(store, listing.Filter(text="hotel miramare"))
    assert "call: cerca_ordini {cliente: Hotel Miramare}" in listed_lines(entry, 75).plain
    assert "…" in listed_lines(entry, 45).plain.split("\n")[1].partition("Hotel Miramare")[0]
