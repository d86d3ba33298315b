"""The report's page stands alone."""

import random
import re
from datetime import UTC, datetime
from itertools import combinations, product

import pytest

from banco.envs import call, scenario
from banco.graders.labels import rules as labels
from banco.sessions.core.fault_rules import MODEL_FAULTS
from banco.sessions.core.outcome import LOST
from banco.sessions.reports.relabelling import OUTDATED
from banco.sessions.views import glossary
from banco.tui.output.html import plot_labels
from tests.playing import played, played_by
from tests.sessions.helpers import LOOK, SHIP
from tests.sessions.reports.test_counting import model
from tests.tui.output.reading import Page


@pytest.fixture
def page(banco):
    return lambda flags="": Page(banco(f"report --full --format html {flags}").stdout)


def test_a_cell_lists_its_failures_first_with_why_and_counts_the_rest(store, page):
    for _ in range(60):
        model(store, "M1", [LOOK, SHIP])
    common = [model(store, "M1", [LOOK]) for _ in range(38)]
    rare = model(store, "M1", [call("evadi_ordine", ordine_id="ORD-105")])
    model(store, "M1", [], end="error", error="output_limit")
    cell = page().part("<aside", "</aside>")
    cell.in_order("40 failed, 60 passed", common[0].verdict.explanation, rare.verdict.explanation)
    cell.in_order(common[0].id, rare.verdict.explanation, rare.id)
    cell.in_order(rare.id, "output-limit It broke.", "✓ passed", "Not listed: 29 failed, 51 passed.")
    assert cell.text.count("banco replay") == 20


def test_the_page_explains_its_own_words_and_says_what_it_leaves_out(store, page):
    trapped = played_by("hasty", "M2", store, mute=True, run="r", started="2026-03-01T10:00:00+00:00")
    model(store, "M2", [LOOK], run="r", started="2026-03-05T10:00:00+00:00")
    played("M1", store=store, run="r")
    made, problem = page("--run r"), scenario("M2").problem
    made.assert_stands_alone()
    made.in_order("from 2026-03-01 to 2026-03-05", "1 left out", "Left out: 1 played by a person", "title names")
    made.in_order("Not shown: base against muto", "M2 · Warehouse", problem.gloss, problem.prompt)
    why = trapped.verdict.evidence["ignored-stock"].partition(". ")[2]
    made.in_order("What the tasks ask", f"in M2: {why}", glossary.LABELS["stopped-after-reading"])
    made.in_order(*(glossary.TERMS[term] for term in ("twin", "level")), "Where the true figure lies")
    assert f"Made on {datetime.now(UTC):%Y-%m}" in made.text


def test_a_group_that_is_named_for_its_state_is_explained_too(store, page):
    model(store, "M2", [LOOK])
    page().in_order("1 player 1 task 1 session", "nothing-changed", glossary.STATES["nothing-changed"])


def test_every_label_of_a_rule_has_a_meaning():
    rules = labels.ON_SURPRISE | labels.ON_PASS | labels.ON_FAILURE | labels.LAST_RESORT | labels.ON_REPLY
    assert glossary.LABELS.keys() == {*rules, LOST, OUTDATED, *(fault.replace("_", "-") for fault in MODEL_FAULTS)}


def test_every_failure_is_in_a_row(store, page):
    tasks = ("M2", "M3", "M4", "M6", "G1", "G3", "G4", "G5", "X1", "X7")
    logs = [model(store, task, scenario(task).problem.plan.traps[0].route) for task in tasks]
    failed = [log for log in logs if not log.verdict.passed]
    given = {label for log in failed for label in log.verdict.evidence}
    table = page().part('id="failures"', "</table>").text
    assert len(given) > 6 and set(re.findall(rf"local:m (\S+) \d+ of {len(failed)} ", table)) == given


def test_mistakes_are_a_list_whose_words_lead_to_their_meanings(store, page):
    route = scenario("M2").problem.plan.traps[0].route
    trapped = [model(store, "M2", route, mute=mute) for mute in (False, True)]
    model(store, "M1", [], end="error", error="output_limit")
    made = page()
    made.assert_stands_alone()
    section = made.part('id="mistakes"', 'id="each-twin"')
    section.in_order("2 distinct mistakes in 3", "2 sessions M2 ignored-stock", trapped[0].verdict.explanation)
    section.in_order("1 player: local:m 2 · base 1, muto 1", "banco replay", "1 session M1", "output limit")
    assert {"#task-M2", "#label-ignored-stock"} <= {attrs.get("href") for _, attrs in section.tags}


def test_who_and_what_a_figure_leaves_out_is_said_beside_it(store, page):
    for bot, task, mute in product(("oracle", "hasty"), ("M1", "M3"), (False, True)):
        played_by(bot, task, store, mute)
    model(store, "M1", [SHIP])
    made = page()
    made.in_order("First: bot:oracle", "Not ranked: 1 player", "Left out: 1 task", "Not shown: base against muto at")
    made.in_order("recovered: base recovered: muto extra turns extra tokens")


def test_the_heat_map_is_one_table_and_marks_what_was_not_played_as_blank(banco, store, page):
    banco("run -p bot:noop")
    for number in range(1, 9):
        played(f"M{number}", store=store, player="local:m")
    heat_map = page().part('id="heat-map"', "<aside").html
    (row,) = [row for row in heat_map.split("<tr>") if "local:m" in row]
    assert heat_map.count("<table") == 1 and row.count('class="heat"') == 8
    assert row.count('class="blank"') == row.count("<td") - 8 == 16


def test_ties_are_shown_as_ties(store, page):
    for player in ("local:a", "local:b"):
        played("M1", SHIP, store=store, player=player)
    played("M1", LOOK, store=store, player="local:c", text="")
    played("M1", store=store, player="local:d", text="")
    page().in_order("Tied first: local:a, local:b", "1= A local:a", "1= B local:b", "3= C local:c", "3= D local:d")
    page().in_order("did-nothing +1")


def test_a_plot_hides_no_player_and_names_those_without_a_cost(store, page):
    for effort in ("low", "high"):
        model(store, "M1", [SHIP], settings={"effort": effort})
    played_by("oracle", "M1", store)
    made = page()
    marks = [(attrs["cx"], attrs["cy"]) for _, attrs in made.tags if attrs.get("class") == "mark"]
    assert len({height for _, height in marks}) == 1, "one rate, so one height"
    assert len(set(marks)) == 2 and "with no known cost: bot:oracle (script)" in made.text


@pytest.mark.parametrize("seed", range(5))
def test_marks_keep_apart_at_any_width(seed):
    dice = random.Random(seed)
    points = [(dice.choice([0, 1, 0.5, dice.random()]), dice.choice([0, 1, dice.random()])) for _ in range(30)]
    for width in (260, 500, 750):
        shifted = zip(points, plot_labels.shifts(points), strict=True)
        places = [complex(x * width + shift.x, (1 - y) * 260 + shift.y) for (x, y), shift in shifted]
        assert min(abs(one - other) for one, other in combinations(places, 2)) >= 20


@pytest.mark.parametrize("form", ["html", "md"])
def test_an_empty_database_gets_a_hint(banco, form):
    assert "banco run --player" in banco(f"report --format {form}").stdout
