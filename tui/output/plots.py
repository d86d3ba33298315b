"""Draws a report's plots with characters, for the terminal and for Markdown."""

import math
from collections.abc import Iterable
from itertools import pairwise

from banco.sessions.views import cost_plot, interval_plots, levels, wording
from banco.sessions.views.report import Document
from banco.sessions.views.tables import Table
from banco.tui.output.columns import column_widths

_AXIS_LABEL_WIDTH = len("100% ┤")


def plots_above(table: Table, document: Document, width: int = 80) -> list[list[str]]:
    """Returns the lines of each plot that goes above this table of a report. Most tables have none."""
    across, height = min(width - 16, 64), 11 if document.full else 5
    if table.title == levels.TITLE:
        return [level_plot(picture, across, height) for picture in levels.pictures(document.report)]
    if table.title == cost_plot.TITLE:
        return [cost_against_score(cost_plot.plot(document.report), across)]
    if plot := interval_plots.plots(document.report).get(table.title):
        return [intervals(plot, min(width, 100) - 2)]
    return []


def intervals(plot: interval_plots.IntervalPlot, width: int = 78, rows: slice = slice(None)) -> list[str]:
    """Draws each point as a dot on a bar that spans its interval. With `rows`, it draws only some of the points."""
    subjects = [wording.shortened(point.subject, max(width // 4, 8)) for point in plot.points]
    label_widths = column_widths(
        [[subject, point.condition] for subject, point in zip(subjects, plot.points, strict=True)]
    )
    margin, text_width = sum(label_widths) + 3, max(len(point.text) for point in plot.points)
    last = max((width - margin - text_width - 3) // 4, 4) * 4  # so that the ticks are evenly spaced
    drawn, above = [], None
    for subject, point in list(zip(subjects, plot.points, strict=True))[rows]:
        bar = [" "] * (last + 1)
        low, place, high = (round(share * last) for share in (point.low, point.place, point.high))
        bar[low : high + 1] = "─" * (high + 1 - low)
        bar[low], bar[high] = "├", "┤"
        if plot.zero is not None:
            zero = round(plot.zero * last)
            bar[zero] = "┼" if point.low <= plot.zero <= point.high else bar[zero].replace(" ", "┊")
        bar[place] = "●"
        drawn.append([subject if point.subject != above else "", point.condition, "".join(bar), point.text])
        above = point.subject
    axis, tick_labels = _axis(plot.ticks if last >= 24 else plot.ticks[::2], last + 1, margin)
    caption = plot.axis.center(last + 1).rjust(margin + last + 1).rstrip()
    return [*(_row(cells, label_widths) for cells in drawn), " " * margin + axis, tick_labels, caption]


def _row(cells: list[str], label_widths: list[int]) -> str:
    subject, condition, bar, text = cells
    padding = " " * (label_widths[0] - column_widths([[subject]])[0])
    return f"{subject}{padding} {condition:{label_widths[1]}}  {bar}  {text}"


def cost_against_score(plot: cost_plot.Plot, width: int = 64, height: int = 11) -> list[str]:
    """Draws each player as a letter, by its cost and its pass rate."""
    return _scatter([(point.mark, point.x, point.y) for point in plot.points], plot.ticks, width, height)


def level_plot(picture: levels.Picture, width: int = 64, height: int = 11) -> list[str]:
    """Draws each player's pass rate at each level of a task, as letters joined by dots."""
    letters = [(curve.mark, x, y) for curve in picture.curves for x, y in curve.points]
    dots = []
    for curve in picture.curves:
        for (x, y), (next_x, next_y) in pairwise(curve.points):
            steps = math.ceil((next_x - x) * width / 2)
            dots += [(x + (next_x - x) * step / steps, y + (next_y - y) * step / steps) for step in range(1, steps)]
    *rows, tick_labels = _scatter(letters, picture.ticks, width, height, dots)
    return [*rows, f"{picture.task:5}{tick_labels[5:]}  level"]


def _scatter(
    letters: Iterable[tuple[str, float, float]],
    ticks: Iterable[tuple[float, str]],
    width: int,
    height: int,
    dots: Iterable[tuple[float, float]] = (),
) -> list[str]:
    """Draws points whose coordinates run from 0 to 1. A letter whose place is taken moves along its line."""
    grid = [[" "] * width for _ in range(height)]
    for x, y in dots:
        grid[round((1 - y) * (height - 1))][round(x * (width - 1))] = "·"
    for letter, x, y in letters:
        row, target = grid[round((1 - y) * (height - 1))], round(x * (width - 1))
        free_columns = (column for column in range(width) if row[column] in " ·")
        row[min(free_columns, key=lambda column: abs(column - target), default=target)] = letter
    axis, tick_labels = _axis(ticks, width, _AXIS_LABEL_WIDTH)
    rate_labels = {0: "100% ┤", (height - 1) // 2: " 50% ┤", height - 1: "  0% ┤"}
    rows = [(rate_labels.get(index, "     │") + "".join(row)).rstrip() for index, row in enumerate(grid)]
    return [*rows, "     └" + axis, tick_labels]


def _axis(ticks: Iterable[tuple[float, str]], width: int, margin: int) -> tuple[str, str]:
    """Draws a horizontal axis, and the line of its labels. Only that line includes the margin."""
    axis, tick_labels = ["─"] * width, ""
    for x, label in ticks:
        column = round(x * (width - 1))
        axis[column] = "┬"
        tick_labels = f"{tick_labels} ".ljust(margin + column - len(label) // 2) + label
    return "".join(axis), tick_labels
