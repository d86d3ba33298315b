"""Every figure leads to exactly the sessions that it counted, as SQL counts them afresh."""

import json
import random
from itertools import product

import pytest

from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.outcome_groups import session_ids
from banco.sessions.reports.report import build, telling_pair
from banco.sessions.views.report import report_table
from tests.sessions.reports.simulated import Simulation


def stored(store, ids):
    """Returns the passes and the graded sessions among these, which must all differ."""
    assert len(set(ids)) == len(ids)
    sql = "SELECT total(outcome), count(outcome) FROM sessions WHERE id IN (SELECT value FROM json_each(?))"
    return tuple(store.query(sql, [json.dumps(ids)])[0])


@pytest.mark.parametrize("seed", range(3))
def test_rates_gaps_and_recoveries(store, seed):
    dice, tasks = random.Random(seed), ["M1", "M2", "M3"]
    simulation = Simulation(store, tasks)
    for player, task, lang, _ in product("ab", tasks, ("it", "en"), range(8)):
        start = simulation.add(player, task, dice.choice([0, 1, 1, None]), lang, kos=1)
        for feedback in ("cause", "none"):
            parent = dice.choice([start, start, None])
            simulation.add(player, task, dice.choice([0, 1, None]), lang, feedback, kos=1, parent=parent)
    simulation.save()
    report = build(store, Scope(), with_mistakes=False)

    def behind(groups):
        return stored(store, session_ids(store, groups))

    for score in (*report.overall, *report.environments):
        assert behind(score.groups) == (score.passed, score.graded)
        assert len(session_ids(store, score.groups)) == score.attempted
    assert report.language and any(group.part_of for row in report.recovery for group in row.groups)
    for gap in report.language:
        assert behind(gap.groups)[1] == sum(group.size for group in gap.groups)
    for row, cells in zip(report.recovery, report_table(report, "Kos").rows, strict=True):
        assert {behind(cell.groups) for cell in cells} == {tuple(row.count)}
        assert telling_pair(store, row.sides, row.groups)


def test_cells_and_mistakes(banco, store):
    banco("run magazzino-it -p bot:hasty -p bot:noop --paired --reps 2")
    banco("run M8 -p bot:hasty --reps 3")
    report = build(store, Scope())
    table = report_table(report, "Heat map")
    cells = [cell for row in table.rows for cell in row[table.names :]]
    assert len(cells) == 32
    for cell in cells:
        assert stored(store, session_ids(store, cell.groups)) == (2 * cell.heat, 2)
    for mistake in report.mistakes:
        assert stored(store, mistake.session_ids(store)) == (0, mistake.count)
    assert sum(mistake.count for mistake in report.mistakes) == sum(one.graded - one.passed for one in report.overall)
