"""SQL groups the sessions, and what belongs to a single session is fetched later."""

import pytest

from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.outcome_groups import session_ids
from banco.sessions.reports.report import build
from banco.sessions.store.choice import Choice
from banco.sessions.store.listing_groups import session_groups
from tests.playing import played_by


def test_repetitions_share_a_row_and_are_listed_in_the_order_of_play(store):
    ids = {n: played_by("hasty", "M3", store, origin="run", run="r", repetition=n).id for n in (10, 2, 1)}
    (stored,) = session_groups(store, Choice())
    assert (stored.first.id, len(stored.numbers), stored.totals.turns) == (ids[1], 3, 3 * stored.first.turns)
    report = build(store, Scope())
    played_by("hasty", "M3", store, origin="run", run="r", repetition=3)  # too late for this report
    assert session_ids(store, report.overall[0].groups) == [ids[1], ids[2], ids[10]]
    assert set(report.mistakes[0].session_ids(store)) == set(ids.values())


@pytest.mark.parametrize("column", ["turns", "seconds", "cost_usd", "input_tokens"])
def test_a_damaged_number_is_not_summed_as_zero(store, banco, column):
    *_, last = (played_by("oracle", "M1", store) for _ in range(3))
    store.query(f"UPDATE sessions SET {column} = 'x' WHERE id = ?", [last.id])
    assert f"damaged value in session {last.id}" in banco("report", status=1).stderr
