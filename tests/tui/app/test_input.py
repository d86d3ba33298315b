"""Input as a terminal sends it, without waiting for the screen: what is stored is what was meant."""

import asyncio
import random
import time

import pytest
from textual import events
from textual.keys import _character_to_key

from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.tui.app.study import StudyApp
from tests.tui.driving import Driver, playing

pytestmark = pytest.mark.slow

NAMED = {"⏎": "enter", "⇥": "tab", "↓": "down", "↑": "up", "⎋": "escape", "⌦": "delete", "⊕": "ctrl+n", "⇲": "end"}
SPEEDS = [(0, False), (1, False), (2, True), (3, True)]


async def burst(ui, keys, seed=0, real=False):
    """Each key is stamped 0 to 200 ms after the last. The gap is really waited, or is a few passes of the loop."""
    dice, now = random.Random(seed), getattr(ui, "clock", time.monotonic()) + 10
    for key in keys:
        event = events.Key(NAMED[key], None) if key in NAMED else events.Key(_character_to_key(key), key)
        gap = dice.choice([0, dice.uniform(0, 0.03), dice.uniform(0, 0.2)]) if seed else 0
        event.time = ui.clock = now = now + gap
        ui.app.post_message(event)
        for pause in [gap] if real else [0] * int(gap * 200):
            await asyncio.sleep(pause)
    await ui.settle()


async def click(ui, target, times=1):
    x, y = ui.app.screen.query(target).first().region.offset
    ui.clock = getattr(ui, "clock", time.monotonic()) + 10
    for kind in [events.MouseDown, events.MouseUp] * times:
        event = kind(None, x + 1, y, 0, 0, 1, False, False, False)
        event.time = ui.clock = ui.clock + 0.06
        ui.app.post_message(event)
    await ui.settle()


def turns(log):
    return [[(step.call.tool, *step.call.args.values()) for step in turn.steps] for turn in log.turns]


def to(ui, name):
    """The keys that lead from the first tool to this one."""
    return "↓" * [tool.name for tool in ui.app.screen.tools._tools].index(name)


@pytest.mark.parametrize(("seed", "real"), SPEEDS)
async def test_play_stores_the_same_session_at_any_speed(store, seed, real):
    async with playing("G5") as ui:
        keys = f"{to(ui, 'prenota')}⏎Ada⇥x⏎2026-07-07⇥12:00⏎⏎Eva⊕v⎋⏎Ugo⇥y⇥8/7⇥9⏎z"
        await burst(ui, keys + "Ok⏎⏎⏎", seed, real)
        assert ui.log.end is None  # a held Enter does not answer the question whether to end
        await burst(ui, "⏎⏎⏎", seed, real)
        stored = store.load(ui.log.id)
        assert ui.log.id == stored.id and "failed" in ui.text
    rest = ("x", "2026-07-07", "12:00")
    assert turns(stored) == [
        [("prenota", "Ada", *rest)],
        [("prenota", "Eva", *rest), ("prenota", "Ugo", "y", "2026-07-08", "09:00")],
        [],
    ]
    assert stored.turns[-1].reply.text == "Ok"


@pytest.mark.parametrize(("seed", "real"), SPEEDS[1:])
async def test_a_dialog_gets_the_same_text_at_any_speed(store, seed, real):
    async with playing("M1", "bot:oracle") as ui:
        await burst(ui, "sfermati qui⏎⏎t⏎⏎", seed, real)
        stored = store.load(ui.log.id)
    assert "fermati qui" in repr(stored.events) and [len(turn) for turn in turns(stored)] == [1]


@pytest.mark.parametrize(("seed", "real"), SPEEDS[1:])
async def test_a_study_stores_the_same_session_at_any_speed(store, seed, real):
    registry.create(store, Design("s", 1))
    async with StudyApp(None, "s", "P01").run_test(size=(120, 36)) as pilot:
        ui = Driver(pilot)
        held = "⏎" * 6 + "↑"
        await burst(ui, f"{held}{held}⇲⏎{held}{held}{held}⇲⏎fatto{held}{held}", seed, real)
    (log,) = store.logs()
    assert [turn.reply.text for turn in log.turns] == ["fatto"]


async def test_a_repeat_spends_no_turn_and_a_mistake_can_still_be_made():
    async with playing("M1") as ui:
        await burst(ui, to(ui, "evadi_ordine") + "⏎" * 12)
        assert not ui.log.attempts and "Left empty" in ui.text
        await burst(ui, "X" + "⏎" * 12)
        await click(ui, "#send", times=2)
        await burst(ui, "⏎⌦")
        await click(ui, "#send", times=2)
        assert turns(ui.log) == [[("evadi_ordine", "X")]] * 2
        await click(ui, "#send")
        assert turns(ui.log)[2:] == [[("evadi_ordine", "")]]


async def test_a_second_click_never_lands_on_the_next_card(store):
    registry.create(store, Design("s", 1))
    async with StudyApp(None, "s", "P01").run_test(size=(120, 36)) as pilot:
        ui = Driver(pilot)
        await ui.settle()
        await ui.press("enter")
        for _ in range(2):  # two cards with their buttons in one place
            ui.app.push_screen(type(ui.app.screen)(ui.app.flow.texts, "Carta", "Testo", {"go": "continue"}))
        await ui.settle()
        cards = len(ui.app.screen_stack)
        await click(ui, "Button", times=2)
        assert len(ui.app.screen_stack) == cards - 1


async def test_what_is_shown_is_sent_and_nothing_typed_is_lost():
    async with playing("G1") as ui:
        await burst(ui, f"{to(ui, 'elenco_servizi')}⏎⏎")
        await ui.press("home")
        await burst(ui, f"{to(ui, 'prenota')}⏎")
        ui.app.post_message(events.Paste("Ada\r\nNeri\x1b\r\n"))
        await burst(ui, "⇥prima↓⇥7/7⎋↑↓")
        assert "Ada↵Neri�" in ui.text
        await burst(ui, "⏎⇥⇥⇥10.15⏎")
        assert turns(ui.log)[1] == [("prenota", "Ada\nNeri\x1b", "prima_visita", "2026-07-07", "10:15")]


@pytest.mark.parametrize("size", [(48, 24), (130, 26)])
async def test_a_queue_is_in_sight_removable_kept_and_sent_alone(size):
    async with playing("G5", size=size) as ui:
        await burst(ui, f"{to(ui, 'annulla')}⏎A01⊕⊕⊕⏎A02⊕⏎A03⊕")
        assert all(f"annulla A0{number}" in ui.text for number in (1, 2, 3))
        await click(ui, "CallQueue Button", times=2)
        await ui.press("escape")
        assert "not sent yet" in ui.text
        await ui.press("enter")
        tools = ui.app.screen.tools
        draft = tools.draft
        tools.restore({})
        tools.restore(draft)
        await ui.settle()
        await click(ui, "#send")
        assert turns(ui.log) == [[("annulla", "A02"), ("annulla", "A03")]]
