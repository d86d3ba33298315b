"""The app's list names a damaged session and shows the rest, as `banco sessions` does."""

import pytest

from tests.playing import played_by
from tests.sweeps import one_in
from tests.tui.driving import running


@pytest.mark.parametrize("change", one_in(3, ["player = CAST(x'c3' AS TEXT)", "labels = '['", "seed = 'sette'"]))
async def test_a_damaged_session_is_named_once_and_the_rest_are_listed(store, change):
    first, damaged, last = (played_by("hasty", "M2", store).id for _ in range(3))
    store.query(f"UPDATE sessions SET {change} WHERE number = 2")
    async with running(lambda app: app.home("sessions")) as ui:
        await ui.sees(first[:6])
        ui.app.screen.query_one("SessionsPane").reload()
        await ui.settle()
        assert [entry.summary.id for entry in ui.app.screen.query_one("SessionList").entries] == [last, first]
        (notice,) = ui.notices
        assert f"damaged value in session {damaged}" in notice
        await ui.press("down", "enter")
        assert ui.log.id == first


async def test_a_whole_page_of_damaged_sessions_does_not_end_the_list(store, monkeypatch):
    monkeypatch.setattr("banco.tui.widgets.lists.session_list.PAGE", 3)
    ids = [played_by("noop", "M2", store).id for _ in range(9)]
    store.query("UPDATE sessions SET labels = '[' WHERE number BETWEEN 2 AND 6")
    async with running(lambda app: app.home("sessions")) as ui:
        await ui.sees(ids[-1][:6])
        await ui.press("down", "down")
        listed = [entry.summary.id for entry in ui.app.screen.query_one("SessionList").entries]
        assert listed == [ids[8], ids[7], ids[6], ids[0]]
        (notice,) = ui.notices
        assert ids[5] in notice and "names 4 more" in notice
