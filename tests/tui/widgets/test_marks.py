"""A reviewer's keys, in each screen that shows a session."""

import pytest

from banco.envs import scenario
from banco.sessions.core import marks
from banco.sessions.core.forks import fork
from banco.sessions.core.log import Mark
from banco.sessions.store.listing import Filter
from banco.sessions.store.marks import next_unreviewed, set_reviewed
from banco.tui.output.styled.calls import View
from banco.tui.output.styled.entries import entries_of
from tests.playing import begun, played_by
from tests.sessions.helpers import LOOK
from tests.tui.driving import SMALL, running

pytestmark = pytest.mark.slow


def held(store, log):
    return [(mark.kind, mark.turn, mark.text) for mark in store.load(log.id).marks]


async def mark(ui, key, text, *keys):
    await ui.press(key)
    await ui.type(text)
    await ui.press(*keys, "enter")


@pytest.mark.parametrize("wanted", [Filter(task="M2"), Filter(text="M2")])
def test_the_next_unreviewed_session_is_the_next_of_the_list_and_goes_round(store, wanted):
    a, b, _, c, d = (played_by("noop", task, store) for task in ("M2", "M2", "M1", "M2", "M2"))
    set_reviewed(store, b, True)
    assert [next_unreviewed(store, wanted, log.id) for log in (d, c, b, a)] == [c.id, a.id, a.id, d.id]
    for log in (a, d):
        set_reviewed(store, log, True)
    assert next_unreviewed(store, wanted, c.id) is None and next_unreviewed(store, wanted, "deleted") == c.id


async def test_a_finished_session_is_marked_and_leads_to_the_next(store):
    older, done, log = (played_by("hasty", task, store) for task in ("M1", "M3", "M2"))
    set_reviewed(store, done, True)
    async with running(lambda app: app.open_session(log.id), SMALL) as ui:
        await mark(ui, "#", " ")
        assert "The note is empty" in ui.text
        await ui.type("sbaliato [/b]")
        await ui.press("enter")
        await mark(ui, "T", "#Fretta, scorte")
        await ui.press("R")
        assert "session: reviewed · #fretta #scorte" in ui.text and "note on session: sbaliato [/b]" in ui.text
        await ui.press("D", "end", "enter", "home", "down")
        await mark(ui, "#", "qui")
        assert "✎ note: qui" in ui.text and "sbaliato" not in ui.text
        await ui.press("U")
        assert ui.log.id == older.id
        await ui.press("U")
        assert ui.log.id == older.id and "Every other session is reviewed." in ui.notices
    expected = [("tag", None, "fretta"), ("tag", None, "scorte"), ("reviewed", None, ""), ("note", 1, "qui")]
    assert held(store, log) == expected and not store.load(log.id).assisted


async def test_either_side_of_a_replay_is_marked(store):
    alone = played_by("hasty", "M1", store, mute=True)
    base, muto = (played_by("hasty", "M2", store, mute=mute) for mute in (False, True))
    async with running(lambda app: app.replay(store.load(muto.id))) as ui:
        await mark(ui, "#", "a destra")
        await mark(ui, "T", "sinistra", "up")
        assert "✎ note: a destra" in ui.text and "✎ #sinistra" in ui.text
        await ui.press("R", "end", "enter", "U")
        assert ui.app.screen.pair.logs[1].id == alone.id
        await ui.press("R", "end")  # the left side is only replayed, so nothing is asked
        await mark(ui, "#", "la risposta", "down")
        assert f"note on turn {len(alone.turns)}: la risposta" in ui.text
    assert held(store, muto) == [("note", 1, "a destra"), ("reviewed", None, "")]
    assert held(store, base) == [("tag", 1, "sinistra"), ("reviewed", None, "")]
    assert marks.is_reviewed(store.load(alone.id))


async def test_a_search_is_read_through_hit_by_hit(store):
    c, _, b, a = (played_by("hasty", task, store) for task in ("M2", "M1", "M2", "M2"))
    async with running(lambda app: app.home("sessions")) as ui:
        await ui.sees(a.id[:6])
        await ui.press("slash")
        await ui.type("giacenza insufficiente")
        await ui.press("enter", "R", "U")
        assert ui.log.id == b.id
        await ui.press("R", "U")
        assert ui.log.id == c.id and ui.app.screen.transcript.place.turns == 2 and "✓ passed" in ui.text
        await ui.press("R")
        assert "reviewed · session" in ui.text
        await ui.press("U")
        assert "Every other session of the list is reviewed." in ui.notices
        await ui.press("escape", "enter")
        assert ui.log.id == c.id


async def test_the_next_one_comes_from_the_list_beneath(store):
    failed = [played_by("noop", task, store, run="a", repetition=1) for task in ("M1", "M2", "M3")]
    for task in ("M1", "M2", "M3"):
        played_by("oracle", task, store, run="b", repetition=1)
    child = fork(failed[0], 0, save=store.save)
    child.stop("interrupted")
    set_reviewed(store, failed[1], True)

    async def reads(task):
        await ui.until(lambda: hasattr(ui.app.screen, "pair") and ui.app.screen.pair.logs[0].item.task == task)

    async with running(lambda app: app.compare("a", "b")) as ui:
        await ui.sees("▲ M3")
        await ui.press("enter", "U")
        await reads("M3")
        ui.app.home("mistakes")
        await ui.sees("3 distinct mistakes")
        await ui.press("enter")
        await ui.until(lambda: hasattr(ui.app.screen, "pair"))
        first = ui.app.screen.pair.logs[0].item.task
        await ui.press("U")
        await reads("M1" if first == "M3" else "M3")
        ui.app.lineage(failed[0].id)
        await ui.settle()
        await ui.press("enter", "U")
        assert ui.log.id == child.log.id
        await ui.press("escape")
        assert "Forks" in ui.text


async def test_whoever_can_still_play_a_session_is_not_shown_its_marks(store):
    for blind in (True, False):
        session = begun(scenario("M2"), "human:ada", store.save, blind=blind)
        session.play([LOOK])
        session.stop("interrupted")
        store.add_marks(session.log.id, [Mark("note", 1, "ordinane 4"), Mark("tag", None, "ordinane")])
        async with running(lambda app, log=session.log: app.open_session(log.id)) as ui:
            assert "giacenze" in ui.text and "ordinane" not in ui.text
            await ui.press(*(["D", "i"] if blind else []), "2", "x")
            assert ("ordinane" in ui.text) != blind
            # A study's desk draws with the default view.
            entries = entries_of(ui.app.screen.debugger.session, View(), "")
            assert not any("ordinane" in entry.draw(View()).plain for entry in entries)
