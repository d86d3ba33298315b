"""The terminal's drawing of a picture, read as plain text, which is how it looks with no colour."""

import random
import re
from itertools import groupby, pairwise
from typing import get_args

import pytest
from rich.cells import cell_len

from banco.envs import scenario, select
from banco.envs.contract.picture import Chart, Mark, Row, Shade, Span, Status, bar
from banco.sessions.views.picture import Picture, picture_of
from banco.tui.output.styled.picture import draw
from tests.playing import played_by

HOURS = {hour * 60: str(hour) for hour in range(9, 19)}


def drawn(*rows, ticks=None, width=60, **options):
    return draw(Picture([Chart("", rows, ticks or {})]), width, **options).plain.split("\n")


def test_a_day_has_a_cell_for_each_quarter_of_an_hour():
    spans = [
        Span(540, 600),
        Span(600, 645),
        Span(780, 840, "lunch", "closed"),
        Span(900, 930, "Dario", status="changed"),
    ]
    assert drawn(Row("Wed", spans, [Mark(810, "1", "refused")]), ticks=HOURS, width=50) == [
        "    9   10  11  12  13  14  15  16  17  18",
        "Wed ▇▇▇▇▅▅▅·········╱╱╱╱····▓▓··········",
        "                      ✗1    ▲ Dario",
        "▓ just changed  ✗ got a ko  ╱ lunch",
    ]


def test_every_shade_and_status_has_its_own_glyph():
    spans = [Span(0, 1, shade=shade) for shade in get_args(Shade)]
    spans += [Span(0, 1, status=status) for status in get_args(Status) if status != "plain"]
    assert len({drawn(Row("a", [span]))[0][2] for span in spans}) == len(spans)


@pytest.mark.parametrize("width", [24, 30, 36, 41, 77, 200])
def test_no_appointment_and_no_gap_rounds_to_nothing(width):
    dice = random.Random(width)
    for _ in range(40):
        edges = [540, *sorted(dice.sample(range(555, 1080, 15), 9)), 1080]
        taken = [dice.random() < 0.7 for _ in edges[1:]]
        spans = [Span(*ends) for ends, is_taken in zip(pairwise(edges), taken, strict=True) if is_taken]
        expected = [is_taken for is_taken, run in groupby(taken) for _ in (run if is_taken else [None])]
        track = drawn(Row("a", spans), ticks=HOURS, width=width)[1][2:]
        assert [glyph != "·" for glyph, _ in groupby(track)] == expected


def test_bars_are_in_proportion():
    lengths = [line.count("▇") for line in drawn(*(Row("a", bar(units)) for units in (5, 3, 4, 0)))]
    assert lengths == [45, 27, 36, 0]


@pytest.mark.parametrize(("value", "is_over"), [(590, False), (600, False), (601, True)])
def test_a_bar_shows_beyond_a_limit_only_if_it_passes_it(value, is_over):
    assert ("┃▇" in drawn(Row("a", bar(value), [Mark(600, "budget")]))[0]) == is_over


@pytest.mark.parametrize("width", [40, 60, 120])
def test_each_label_stays_whole_beside_its_own_pointer(width):
    times = {"Anna Bo": 540, "Bruno": 555, "Carla Neri": 810, "Dino": 1050, "Elsa": 1065}
    _, track, *under, _ = drawn(
        Row("a", marks=[Mark(at, name, "goal") for name, at in times.items()]), ticks=HOURS, width=width
    )
    for name, at in times.items():
        (line,) = (line for line in under if name in line)
        column = line.index(f"◇ {name}") if f"◇ {name}" in line else line.index(f"{name} ◇") + len(name) + 1
        assert column - 2 == pytest.approx((at - 540) * (len(track) - 2) / 540, abs=0.5)


def test_two_bookings_on_one_flight_both_show():
    marks = [Mark(600, "Teresa", record=("bookings", key)) for key in "12"]
    assert drawn(Row("V1", [Span(600, 720)], marks), ticks=HOURS)[1].endswith("● Teresa  ● Teresa")


def test_pictures_beside_each_other_share_a_scale():
    short, long = (Picture([Chart("stock", [Row(label, bar(units))])]) for label, units in (("a", 2), ("long", 8)))
    left, right = draw(short, 40, beside=long).plain, draw(long, 40, beside=short).plain
    assert right.count("▇") == 4 * left.count("▇") and left.index("▇") == right.index("▇")


def test_a_short_picture_keeps_the_changed_row_and_counts_the_rest():
    rows = [Row(f"r{n}", bar(n + 1), status="changed" if n == 20 else "plain") for n in range(24)]
    *shown, legend = drawn(*rows, height=6)
    assert len(shown) == 5 and any(line.startswith("r20") for line in shown) and legend.endswith("+19 rows")


def test_labels_stay_text():
    name = "[red]x[/] \x1b[2J\n山"
    row = Row(name, [Span(540, 600, name, status="changed")], [Mark(700, name, "refused")], [name])
    text = draw(Picture([Chart(name, [row], HOURS)]), 120).plain
    assert text.count("[red]x[/] \\x1b[2J↵山") == 5 and not re.search("[\x00-\x09\x1b]", text)


@pytest.mark.parametrize("task", [one.task.id for one in select()])
def test_every_task_fits_its_room(task):
    picture = picture_of(scenario(task), played_by("hasty", task).steps, goal=True)
    for width, height, large in ((36, 6, False), (56, 12, False), (78, 14, True), (200, 50, True)):
        lines = draw(picture, width, height, large).plain.split("\n")
        assert 1 < len(lines) <= height and max(map(cell_len, lines)) <= width
