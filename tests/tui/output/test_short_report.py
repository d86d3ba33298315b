"""The default report is short, and loses no warning."""

import re
from itertools import product

import pytest
from rich.cells import cell_len

from banco.envs.catalog.registry import select
from banco.sessions.views.tables import letter, percent, points, signed
from banco.tui.output.columns import wrapped
from tests.playing import played_by
from tests.sessions.helpers import LOOK, SHIP
from tests.sessions.reports.simulated import Simulation
from tests.sessions.reports.test_counting import model
from tests.tui.output.reading import Page

NAMES = [f"openrouter:esempio/Finto-3.3-70B-Instruct-Turbo-2026-10-0{number}" for number in range(6)]


def said(banco, flags=""):
    """The report's words on one line, whatever its format."""
    text = banco(f"report {flags}").stdout
    return " ".join((Page(text).text if "html" in flags else text.replace("\\", "")).split())


@pytest.mark.parametrize("tries", [1, 12])
def test_six_players_fit_in_60_lines_of_80_columns(store, banco, tries):
    tasks = [one.task.id for one in select()]
    simulation = Simulation(store, tasks)
    for (place, name), (index, task) in product(enumerate(NAMES), enumerate(tasks)):
        for feedback in ["full", "none"] * tries:
            simulation.add(name, task, index >= 3 + place + (feedback == "none"), feedback=feedback)
    simulation.save()
    store.query("UPDATE sessions SET cost_usd = 0.0013, spent_usd = 0.0013, unpriced = 0")
    lines = banco("report").stdout.splitlines()
    assert len(lines) <= 60 and max(map(cell_len, lines)) <= 80
    (first,) = [index for index, text in enumerate(lines) if text.startswith("1 ")]
    assert re.search(r"87\.5% +\S+% +83\.3% +\+4\.2 +\$0\.0312$", lines[first])
    assert lines[first].split()[2] + lines[first + 1].strip() == NAMES[0]
    rows = {text.split()[0]: text.split()[1:] for text in lines if re.match(r"[MGX]\d ", text)}
    assert list(rows) == tasks and rows["M4"] == [f"{tries}/{tries}", *[f"0/{tries}"] * 11]
    assert sum("×" in text for text in lines) >= 3


def test_counts_that_would_split_the_heat_map_become_rates(store, banco):
    simulation = Simulation(store, tasks := ["M1", "M2", "M3", "M4"])
    for name, task, feedback in product(NAMES, tasks, ["full", "none"]):
        for attempt in range(100 if task == "M1" else 3):
            simulation.add(name, task, task == "M1" or attempt > 0, feedback=feedback)
    simulation.save()
    short = banco("report").stdout
    rows = [text.split() for text in short.splitlines() if re.match("M[12] ", text)]
    assert rows == [["M1", *["100%"] * 12], ["M2", *["67%"] * 12]] and "share of 3 to 100 tries" in short
    assert "100/100" in banco("report --full").stdout


@pytest.mark.parametrize("form", ["table", "md", "html"])
def test_the_other_tables_need_full(banco, form):
    banco("run M1 M3 -p bot:hasty --twins")
    short, full = said(banco, f"--format {form}"), said(banco, f"--full --format {form}")
    assert all(title in short and title in full for title in ("Leaderboard", "Heat map", "Mistakes"))
    assert all(title not in short and title in full for title in ("Environments", "on similar tasks", "Failures"))


@pytest.mark.parametrize("form", ["table", "md", "html"])
def test_a_short_report_keeps_every_warning_and_gives_a_reason_once(store, banco, records, form):
    banco("run M1 M3 -p bot:oracle --lang it,en")
    flags = f"--format {form}"
    model(store, "M3", [], end="interrupted")
    for task in ("M1", "M3"):
        model(store, task, [LOOK])
    banco("run M1 M3 -p bot:hasty --seed 1")
    text, (data,) = said(banco, flags), records("report --json")
    assert len(data["notes"]) >= 3 and all(note in text for note in data["notes"])
    assert "bot:oracle (script)" in text and "0/1?" in text and "no grade" in text and "Italian minus English" in text
    assert said(banco, f"--full {flags}").count("played 0 of 2 items") == 1


def test_a_muto_rate_on_other_items_is_marked(store, banco):
    for task, mute in (("M1", False), ("M3", False), ("M1", True)):
        played_by("hasty", task, store, mute)
    assert re.search(r"50\.0% \S+ \*100% 0 .* \* is not on the same items as base", said(banco))


def test_what_is_the_same_in_every_row_is_a_footnote(banco):
    banco("run M1 -p bot:hasty -p bot:oracle --surprise busy")
    text = said(banco)
    assert "# player base base 95% interval 1" in text and "player M1" in text
    assert "All under the surprise busy." in text and "All in base." in text


def test_a_choice_is_named_and_ranked_within_itself(banco):
    banco("run M1 M3 -p bot:hasty -p bot:oracle -p bot:noop")
    text = said(banco, "m1 -p bot:hasty -p bot:oracle")
    assert text.startswith("Leaderboard, M1, bot:hasty, bot:oracle") and text.count("1= ") == 2
    assert "M3" not in text and "noop" not in text


def test_the_page_plots_base_against_muto(store, banco):
    for mute in (False, True):
        model(store, "M1", [LOOK] if mute else [SHIP], mute=mute)
    page = Page(banco("report --format html").stdout)
    page.assert_stands_alone()
    page.in_order("Pass rate against cost", "Base against muto", "100% base, 0% muto")
    assert '<svg x="0.0%" y="0.0%">' in page.html.partition("Base against muto")[2]


def test_no_difference_is_a_plain_zero(banco):
    assert [points(value) for value in (0, -0.0, -1e-4, -0.125, 0.5)] == ["0", "0", "0", "-12.5", "+50"]
    assert [signed(-0.04), signed(-0.4, 0), signed(None), signed(-1200, 0)] == ["0", "0", "–", "-1,200"]
    banco("run M1 -p bot:oracle --twins")
    (row,) = [
        text for text in banco("report --full").stdout.partition("\nFeedback\n")[2].splitlines()[:6] if "bot" in text
    ]
    assert row.split()[-2:] == ["0", "0"]


def test_a_rate_has_a_decimal_and_never_rounds_to_all_or_none():
    rates = (0, 1e-6, 0.5, 0.875, 1 - 1e-6, 1)
    assert list(map(percent, rates)) == ["0%", "0.1%", "50%", "87.5%", "99.9%", "100%"]


def test_no_two_players_share_a_letter():
    assert letter(0) == "A" and len(set(map(letter, range(200)))) == 200


@pytest.mark.parametrize("name", [NAMES[0], "x" * 90, "local:" + "模型" * 30])
def test_a_wrapped_name_is_whole(name):
    lines = wrapped(name, 21)
    assert "".join(lines) == name and max(map(cell_len, lines)) <= 21
