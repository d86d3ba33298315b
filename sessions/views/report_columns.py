"""Declares the columns of the report's figures: the heading, wording, meaning and JSON names of each.

To add a column, add it to a list here. If its value is new, first add that to the row's class in `reports/`.
"""

from collections.abc import Sequence
from typing import Any

from banco.graders.labels.ranking import commonest
from banco.sessions.reports import figures
from banco.sessions.reports.figures import Feedback, Score
from banco.sessions.reports.grouping import levels_in
from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.sessions.reports.report import Difficulty
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line
from banco.sessions.views.tables import (
    NOTHING,
    Column,
    Figure,
    cost,
    name,
    percent,
    percent_range,
    points,
    points_range,
    rate_cell,
    signed,
)

INTERVAL = "Where the true figure lies, with 95% confidence, on these very tasks. More tries narrow it."
COST = "In US dollars, for one time through the row's tasks."
_ON_SIMILAR_TASKS = "Where it lies, with 95% confidence, on other tasks like these. Only more tasks narrow it."
_PASS = "The share of graded sessions that ended in the right state, with every task weighing the same."


def _mean(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.1f}"


def _pass_k(score: Score) -> str:
    k = len(score.pass_k)
    return f"{percent(score.pass_k[-1])} k={k}" if k > 1 else NOTHING


def _counts_tokens(groups: Sequence[OutcomeGroup]) -> bool:
    """Returns whether a count of zero tokens would be true, as it is of a script, rather than never reported."""
    return any(group.totals.tokens for group in groups) or all(group.player.is_script for group in groups)


def _tokens(score: Score) -> str:
    if score.tokens is None:
        return "unknown" if score.graded else NOTHING
    return wording.tokens(score.tokens) if _counts_tokens(score.groups) else NOTHING


def _extra_tokens(row: Feedback) -> str:
    return signed(row.extra_tokens if _counts_tokens(row.groups) else None, decimals=0)


def _recovered(counts: tuple[int, int], groups: Sequence[OutcomeGroup]) -> Figure:
    passed, met_a_ko = counts
    text = f"{passed:,}/{met_a_ko:,} {percent(passed / met_a_ko, padded=True):>5}" if met_a_ko else NOTHING
    return Figure(text, [group for group in groups if group.totals.kos])


def _commonest_failure(task: Difficulty) -> str:
    first, *tied = commonest(figures.failure_labels(task.groups)) or [NOTHING]
    return line(first) + (f" +{len(tied)}" if tied else "")


def _in_base(row: Feedback) -> list[OutcomeGroup]:
    return figures.twins(row.groups)[0]


def _in_muto(row: Feedback) -> list[OutcomeGroup]:
    return figures.twins(row.groups)[1]


# These columns say what a row is about. They work in any table whose rows have the attributes that they read.
PLAYER: Column[Any] = Column("player", lambda row: name(row.player), is_name=True, subject="player")
TASK: Column[Any] = Column("task", lambda row: line(row.task), is_name=True, subject="task")
TWIN: Column[Any] = Column("twin", lambda row: row.groups[0].item.twin_name, is_name=True)
LEVEL: Column[Any] = Column("level", lambda row: wording.levels(levels_in(row.groups)), is_name=True)
SURPRISE: Column[Any] = Column(
    "surprise", lambda row: (row.groups[0].item.surprise or "none") if row.groups else "", is_name=True
)

SCORE: list[Column[Score]] = [
    Column("pass", lambda score: rate_cell(score.pass_rate, score.groups), _PASS, json=["pass_rate"]),
    Column(
        "95% interval",
        lambda score: percent_range(score.interval_these_tasks),
        INTERVAL,
        json=["interval_these_tasks"],
    ),
    Column("95% on similar tasks", lambda score: percent_range(score.interval), _ON_SIMILAR_TASKS, json=["interval"]),
    Column(
        "range",
        lambda score: percent_range(score.range if score.repetitions > 1 else None),
        "The lowest and the highest pass rate of one time through all the tasks.",
        json=["repetitions", "range"],
    ),
    Column(
        "do-nothing score",
        lambda score: percent(score.floor),
        "What a player that does nothing scores: at some tasks, that is the right answer.",
        json=["floor"],
        if_same="Doing nothing scores {}.",
    ),
    Column(
        "shortcut",
        lambda score: percent(score.shortcut),
        "What one fixed rule for each task scores, with no reasoning.",
        json=["shortcut"],
        if_same="The shortcut, a fixed rule, scores {}.",
        shown_if=lambda score: score.shortcut is not None,
    ),
    Column("pass^k", _pass_k, "The chance that k tries at one item all pass.", json=["pass_k"]),
    Column(
        "clean",
        lambda score: percent(score.clean_rate),
        "The share of sessions that passed, read before they acted, and met no ko.",
        json=["clean_rate"],
    ),
    Column(
        "graded",
        lambda score: f"{score.graded:,}/{score.attempted:,}",
        "Sessions with a grade, out of those attempted. A provider's fault or an interruption leaves none, "
        "unless the goal was already lost.",
        json=["graded", "attempted"],
    ),
    Column("tasks", lambda score: str(score.tasks), json=["tasks"], if_same="Tasks in each row: {}."),
    Column("kos", lambda score: _mean(score.kos), "Refused calls, in the mean session.", json=["kos"]),
    Column(
        "turns",
        lambda score: _mean(score.turns),
        "Replies by the player, each with any number of calls, in the mean session.",
        json=["turns"],
    ),
    Column("tokens", _tokens, json=["tokens"]),
    Column("cost", cost, COST, json=["cost_per_run_usd"]),
]

FEEDBACK: list[Column[Feedback]] = [
    Column("base", lambda row: rate_cell(row.base, _in_base(row)), json=["base"]),
    Column("muto", lambda row: rate_cell(row.muto, _in_muto(row)), json=["muto"]),
    Column(
        "difference",
        lambda row: points(row.difference, padded=True),
        "Base minus muto, in percentage points: what the explanation of a ko is worth.",
        json=["difference"],
    ),
    Column("95% interval", lambda row: points_range(row.interval_these_tasks), INTERVAL, ["interval_these_tasks"]),
    Column("95% on similar tasks", lambda row: points_range(row.interval), _ON_SIMILAR_TASKS, json=["interval"]),
    Column(
        "recovered: base",
        lambda row: _recovered(row.recovered_base, _in_base(row)),
        "Of the base sessions that met a ko, those that went on and passed.",
        json=["recovered_base"],
    ),
    Column(
        "muto",
        lambda row: _recovered(row.recovered_muto, _in_muto(row)),
        "Of the muto sessions that met a ko, those that went on and passed.",
        json=["recovered_muto"],
        full_heading="recovered: muto",
    ),
    Column("extra turns", lambda row: signed(row.extra_turns), json=["extra_turns"]),
    Column("tokens", _extra_tokens, json=["extra_tokens"], full_heading="extra tokens"),
]

DIFFICULTY: list[Column[Difficulty]] = [
    Column("commonest failure", _commonest_failure, is_name=True),
    Column(
        "spread",
        lambda task: f"{task.spread * 100:.1f}",
        "The standard deviation of the players' pass rates, in percentage points.",
        json=["spread"],
    ),
    Column("players", lambda task: str(task.players), json=["players"]),
    Column("pass", lambda task: rate_cell(task.pass_rate, task.groups), _PASS, json=["pass_rate"]),
]
