"""Playing by hand: few keys, every field in view, and nothing sent that was not typed or picked."""

from contextlib import asynccontextmanager

import pytest

from banco.envs import scenario
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.tui.app.study import StudyApp
from tests.tui.driving import SMALL, WIDE, Driver, playing, running

pytestmark = pytest.mark.slow

KEYS = {"⏎": "enter", "↓": "down", "↑": "up", "⇥": "tab", "⎋": "escape"}


async def press(ui, route):
    """Presses each key of a route, in which spaces only separate the calls. Returns the number of keys."""
    keys = [KEYS.get(key, key) for key in route.replace(" ", "")]
    await ui.press(*keys)
    return len(keys)


def sent(log):
    return [(step.call.tool, *step.call.args.values()) for step in log.steps]


def opened(task, lang="it", blind=False, size=SMALL):
    return running(lambda app: app.play(scenario(task, lang=lang), None, blind), size)


# Both routes use only what the screen names: the arrows and Enter, typing, and z.
X2 = "⏎↓⏎↑⏎↓⏎ ⏎↑⏎↓⏎↑⏎ ↓⏎↑⏎ ↓⏎↓⏎↓⏎ ⏎↑⏎↓⏎ ↓⏎↓↓↓⏎↓⏎↓⏎4⏎ z⏎"
G4 = "↓⏎↓⏎ ⏎↓↓⏎ ↓↓⏎↓↓↓⏎↓↓⏎14:30⏎ z⏎"


@pytest.mark.parametrize(("lang", "blind", "size"), [("it", False, SMALL), ("en", True, WIDE)])
@pytest.mark.parametrize(("task", "route", "limit"), [("X2", X2, 50), ("G4", G4, 30)], ids=["X2", "G4"])
async def test_a_task_takes_few_keys_with_its_reads(task, route, limit, lang, blind, size):
    async with opened(task, lang, blind, size) as ui:
        assert await press(ui, route) < limit
        assert ui.log.verdict.passed and all(step.ok for step in ui.log.steps)
        assert sum(not step.changes for step in ui.log.steps) == (3 if task == "X2" else 2)


async def test_a_clicked_row_opens_the_only_tool_that_takes_it_and_a_sold_out_flight_can_be_chosen():
    async with playing("X2", size=WIDE, blind=True) as ui:
        await ui.call("cerca_voli", "Roma", "Barcellona", "18/9")
        await ui.tap("V202")
        await ui.tap("Lucia Neri")
        assert len(ui.log.steps) == 1
        await ui.tap("Send")
        assert sent(ui.log)[1] == ("prenota_volo", "V202", "Lucia Neri") and not ui.log.steps[1].ok


async def test_a_row_is_chosen_by_key_and_the_player_says_which_tool_takes_it():
    async with playing("G4", size=SMALL) as ui:
        await ui.call("agenda_del_giorno", "6 luglio")
        await press(ui, "2⏎↓⎋⏎↓↓⏎")
        assert "A03: choose sposta" in ui.text
        await press(ui, "↓⏎⏎")
        assert sent(ui.log)[1] == ("annulla", "A03")


async def test_a_pinned_row_fills_the_open_form_with_what_its_table_is_about():
    async with playing("M2", size=WIDE, blind=True) as ui:
        await ui.call("listino_fornitori", "CAF-01")
        await ui.press("f5")
        await ui.press("down", "down", "enter")
        pinned = ui.app.screen.pinned
        y = next(y for y, row in enumerate(ui.text.split("\n")) if "ImportSud" in row)
        assert y in pinned.region.line_range
        await ui.pilot.click(offset=(pinned.region.x + 6, y))
        await press(ui, "5*10⏎")
        assert sent(ui.log)[1] == ("ordina_da_fornitore", "CAF-01", "ImportSud", 50)


@pytest.mark.parametrize("task", ["X2", "G9", "X9", "M9"])
async def test_every_field_is_in_view_at_80x24(task):
    async with playing(task, size=SMALL) as ui:
        panel = ui.app.screen.tools
        for tool in panel._tools:
            await ui.press("enter")
            for field in panel.form.fields[: len(tool.parameters)]:
                assert field.size.width > 9 and ui.app.get_widget_at(*field.region.offset)[0] is field
            assert "Send" in ui.text
            await ui.press("escape", "down")


async def test_an_empty_field_is_asked_about_and_can_be_insisted_on():
    async with playing("X2", size=SMALL) as ui:
        await press(ui, "⏎Roma")
        await ui.tap("Send")
        assert "Left empty: destinazione" in ui.text and not ui.log.attempts
        await ui.press("ctrl+n", "enter", "enter")
        assert not ui.log.attempts
        await ui.tap("Send")
        assert sent(ui.log) == [("cerca_voli", "Roma", "", "")]


async def test_a_question_outlasts_the_rewriting_of_a_field():
    async with playing("X2", size=SMALL) as ui:
        await press(ui, "↓↓↓⏎H21⏎⏎18/9⏎2*2⏎")
        assert "Left empty: ospite" in ui.text and "2026-09-18" in ui.text and not ui.log.attempts


async def test_picking_an_id_shows_its_row_and_then_the_latest_result_again():
    async with playing("X2", size=SMALL) as ui:
        await press(ui, "⏎↓⏎↑⏎↓⏎ ⏎↑⏎↓⏎↑⏎ ↓⏎↑⏎ ↓⏎")
        assert "H23" in ui.text and "V201 Alidoro" not in ui.text
        await ui.press("down")
        assert "V201 Alidoro" in ui.text and "H23" not in ui.text
        await ui.press("enter")
        assert "H23" in ui.text
        await press(ui, "↓⏎")
        assert "4 ✓ ok prenota_volo" in ui.text


async def test_the_list_does_not_wrap_and_ending_asks_once():
    async with playing("M1", size=SMALL) as ui:
        await press(ui, "↑⏎Bar⎋")
        await ui.press("end", "down", "enter", "enter")
        assert "End for good?" in ui.text and "cerca_ordini." in ui.text and not ui.log.attempts
        await press(ui, "⎋⏎⏎")
        assert not ui.log.attempts
        await ui.press("enter")
        assert ui.log.end == "finished"


async def test_what_is_sent_is_what_was_typed_or_picked():
    async with playing("M2") as ui:
        await press(ui, "⏎⏎ ⏎Bar⏎ ⏎Bar↓⏎ ⏎Bar↓↑⏎")
        assert [call[1:] for call in sent(ui.log)] == [(), ("Bar",), ("Bar Centrale",), ("Bar",)]


async def test_the_worlds_spelling_is_shown_and_an_ambiguous_value_is_never_sent():
    async with opened("X3", "en") as ui:
        await press(ui, "↓↓↓↓⏎510*1.12")
        assert "= 571.2" in ui.text
        await press(ui, "⏎EUR⏎↓⏎ ⏎1.234⇥EUR⏎USD⏎⏎⏎")
        assert "Which do you mean?" in ui.text and "1.2340  1234" in ui.text and len(ui.log.steps) == 1
        await press(ui, "↓⏎⏎⏎")
        assert [call[1:] for call in sent(ui.log)] == [(571.2, "EUR", "USD"), (1.234, "EUR", "USD")]


@asynccontextmanager
async def practising(store, size):
    registry.create(store, Design("s", 1))
    async with StudyApp(None, "s", "P01").run_test(size=size) as pilot:
        ui = Driver(pilot)
        await ui.settle()
        for button in ("Accetto", "Fai un esercizio"):
            await ui.read_on()
            await ui.tap(button)
        yield ui


@pytest.mark.parametrize("size", [(60, 24), SMALL])
async def test_a_participant_clicks_a_row_and_is_asked_in_italian(store, size):
    async with practising(store, size) as ui:
        desk = ui.app.screen
        desk.action_panel("tools")
        await press(ui, "⏎⏎")
        book = next(iter(desk.session.log.steps[0].result["libri"][-1].values()))
        await ui.tap(book)
        await ui.tap("Invia")
        assert "Manca lettore" in ui.text
        await press(ui, "↓⏎")
        assert sent(desk.session.log)[1][:2] == ("presta_libro", book)
        assert sent(desk.session.log)[1][2] in desk.session.log.brief.prompt
