import re
from dataclasses import replace

import pytest

from banco.envs import call, scenario
from banco.envs.catalog.item import Item
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.sessions.records.formats import RecordReader
from tests.playing import begun, played, played_by
from tests.sessions.records.test_other_harnesses import REWORDED
from tests.tui.driving import SMALL, WIDE, running


def replaying(*logs, **options):
    return running(lambda app: app.replay(*logs), **options)


async def test_a_session_goes_beside_its_played_twin_with_base_on_the_left(store):
    played_by("hasty", "M2", store)
    async with replaying(played_by("hasty", "M2", store, mute=True)) as ui:
        assert [log.item.mute for log in ui.app.screen.pair.logs] == [False, True]
        assert "first difference" in ui.text and "1 in common" in ui.text and "only replayed" not in ui.text
        await ui.press("n")
        assert "withheld: Giacenza insufficiente" in ui.text
        await ui.press("exclamation_mark")
        assert "✗ goal lost at call 4" in ui.text and "✓ on track" in ui.text
        await ui.press("w")
        assert "✓ at the goal" in ui.text and "extra   a reorder of 10 CAF-01" in ui.text
        await ui.press("escape", "k", "k")
        assert ui.app.screen.position()[0] == 1


async def test_without_a_played_twin_the_calls_are_labelled_and_one_can_play_on(store):
    base = played_by("hasty", "M2", store)
    async with replaying(base, size=SMALL) as ui:
        assert "same calls, only replayed" in ui.text
        assert len(list(store.logs())) == 1
        await ui.press("m")
        assert (ui.log.item.mute, ui.log.provenance.parent, ui.log.provenance.forked_at) == (True, base.id, 2)
        await ui.go("r")
        assert "✗ failed" in ui.text
        await ui.press("c")
        assert ui.app.screen.pair.logs[0].id == base.id


async def test_replay_plays_by_itself_to_the_end_and_swaps_the_other_side(store):
    model = played_by("oracle", "M8", store)
    person = played("M8", call("evadi_ordine", ordine_id="ORD-105"), store=store)
    async with replaying(person) as ui:
        await ui.press("o", "enter")
        assert [log.id for log in ui.app.screen.pair.logs] == [person.id, model.id]
        await ui.press("plus", "plus", "plus", "r")
        await ui.sees("5/5 · paused at 8×")
        assert "Nothing is missing" in ui.text and "wrong-order" in ui.text


async def test_a_session_whose_world_is_gone_can_still_be_read(store):
    log = replace(played_by("hasty", "M8"), item=Item("gone", "gone", "M8"), fingerprint="0")
    store.save(log)
    async with running(lambda app: app.open_session(log.id)) as ui:
        await ui.press("exclamation_mark")
        assert "giacenza 5 → 2" in ui.text


@pytest.mark.parametrize("size", [(4, 24), (6, 24)])
async def test_a_window_too_small_to_read_is_survived(store, size):
    log = played_by("hasty", "M2", store)
    async with running(lambda app: app.replay(log), size) as ui:
        await ui.press("down", "end", "w", "escape")
        await ui.pilot.resize_terminal(80, 24)
        await ui.settle()
        assert "replay" in ui.text and "evadi_ordine" in ui.text


async def test_an_imported_session_shows_the_words_that_its_player_saw():
    async with replaying(RecordReader().grade(REWORDED), size=SMALL) as ui:
        assert all(text in ui.text for text in ("non-standard prompt", "Servi il Duomo.", "Spedito [b]"))
        assert "no difference" in ui.text
        await ui.press("v")
        assert "Sei Gino." in ui.text and "Spedisce." in ui.text


def sides_of(ui):
    """Returns the lines of the left panel and of the right one."""
    rows, panels = ui.text.split("\n"), (ui.app.screen.query_one(name).region for name in ("#left", "#right"))
    return [[rows[y][panel.x : panel.right] for y in panel.line_range] for panel in panels]


@pytest.mark.parametrize("size", [SMALL, WIDE])
async def test_each_side_has_its_picture_and_one_key_lists_the_changed_fields(size):
    logs = [played_by("hasty", "M2", mute=mute) for mute in (False, True)]
    async with replaying(*logs, size=size) as ui:
        await ui.press("n")
        base, muto = map("\n".join, sides_of(ui))
        assert "in stock" in base and "in stock" in muto and "Giacenza insufficiente" in base
        assert re.search("in stock +░", muto) and re.search("in stock +▇", base), (
            "only the explained ko tells the stock"
        )
        assert "? help" in ui.text
        await ui.press("exclamation_mark")
        assert "▓" in ui.text
        await ui.press("equals_sign")
        assert "▓" not in ui.text and "riordini" in ui.text
        await ui.press("equals_sign")
        assert "▓" in ui.text


async def test_the_two_pictures_are_on_one_scale():
    def ordering(quantity):
        reorder = call("ordina_da_fornitore", sku="CAF-01", fornitore="CaffeItalia", quantita=quantity)
        return played("M2", call("listino_fornitori", sku="CAF-01"), reorder)

    def unused_offer(ui):
        return [sum(map(next(row for row in side if "ImportSud" in row).count, "▇▒░")) for side in sides_of(ui)]

    small, large = ordering(10), ordering(200)
    async with replaying(small, small) as ui:
        await ui.press("right")
        alone = unused_offer(ui)[0]
    async with replaying(small, large, size=(121, 36)) as ui:
        await ui.press("right")
        left, right = unused_offer(ui)
        assert 0 < left == right < alone


async def test_a_long_result_is_cut_until_its_panel_has_the_focus():
    async with replaying(played_by("oracle", "X2"), size=SMALL) as ui:
        panel = ui.app.screen.query_one("#left")
        assert "more lines" in "".join(sides_of(ui)[0]) and not panel.max_scroll_y
        await ui.press("tab")
        assert "more lines" not in "".join(sides_of(ui)[0]) and panel.max_scroll_y


@pytest.mark.parametrize(("size", "rows_for_a_side"), [(WIDE, 10), (SMALL, 8)])
async def test_a_long_request_leaves_room_for_both_pictures_and_scrolls(size, rows_for_a_side):
    session = begun(chosen := scenario("G9", level=10), "bot:hasty")
    async with replaying(Bot(STRATEGIES["hasty"], chosen.problem).play_out(session), size=size) as ui:
        sides = ui.app.screen.query_one("#sides").region
        assert sides.height >= rows_for_a_side and ui.app.screen.query_one("#tour").region.contains_region(sides)
        assert "v shows the whole request" in ui.text and chosen.prompt[-20:] not in ui.text
        await ui.press(*["shift+down"] * 20)
        assert chosen.prompt[-20:] in ui.text
