"""Turns a report into JSON values. CSV is one of these lists, flattened."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from banco.sessions.reports import figures
from banco.sessions.reports.effects import LanguageGap, Recovery
from banco.sessions.reports.figures import Feedback, Score
from banco.sessions.reports.grouping import PlayerResults, grouped, levels_in
from banco.sessions.reports.levels import LevelRates
from banco.sessions.reports.outcome_groups import OutcomeGroup, session_ids, size
from banco.sessions.reports.report import Difficulty, Report
from banco.sessions.store.database import Store
from banco.sessions.views import mistakes
from banco.sessions.views.report_columns import DIFFICULTY, FEEDBACK, SCORE
from banco.sessions.views.tables import Column


def _json_names(columns: Sequence[Column[Any]]) -> list[str]:
    return [name for column in columns for name in column.json]


_SCORE_NAMES = ["env", "mute", *_json_names(SCORE), "passed", "seconds", "spent_usd", "rank", "apart"]
_FEEDBACK_NAMES = ["task", "pairs", *_json_names(FEEDBACK)]
_DIFFICULTY_NAMES = ["task", *_json_names(DIFFICULTY)]


def report_data(store: Store, report: Report) -> dict[str, Any]:
    """Returns the whole report. The store gives the ids of the sessions in each cell and mistake."""
    return {
        "runs": list(report.scope.runs),
        "players": [_player_data(player) for player in report.players],
        "overall": [score_data(score) for score in report.overall],
        "environments": [score_data(score) for score in report.environments],
        "feedback": [_row_data(row, _FEEDBACK_NAMES) for row in report.feedback],
        "feedback_by_task": [_row_data(row, _FEEDBACK_NAMES) for row in report.feedback_by_task],
        "cells": [cell for player in report.players for cell in _cells_data(store, player)],
        "difficulty": [_row_data(task, _DIFFICULTY_NAMES) for task in report.difficulty],
        "ladders": [_levels_data(rates) for rates in report.ladders],
        "left_out": report.left_out,
        "notes": report.notes,
        "mistakes": [mistakes.to_data(store, mistake) for mistake in report.mistakes],
        "lang": report.treatment.lang,
        "set_apart": [
            {"player": player.name, **player.treatment._asdict(), "attempted": size(player.groups)}
            for player in report.set_apart
        ],
        "language": [_language_data(gap) for gap in report.language],
        "recovery": [_recovery_data(row) for row in report.recovery],
    }


def score_data(score: Score) -> dict[str, Any]:
    pass_k = {str(k): _rounded(value) for k, value in enumerate(score.pass_k, 1)}
    return _row_data(score, _SCORE_NAMES) | {"kind": score.player.kind, "pass_k": pass_k}


def _row_data(row: Score | Feedback | Difficulty | LanguageGap | Recovery, names: Sequence[str]) -> dict[str, Any]:
    """Returns a row's player if it has one, the named attributes, and what its sessions were played with."""
    player, levels = None if isinstance(row, Difficulty) else row.player, levels_in(row.groups)
    return {
        **({"player": player.name} if player else {}),
        **{name: _rounded(getattr(row, name)) for name in names},
        "level": levels[0] if len(levels) == 1 else None,
        "levels": levels,
        "surprise": row.groups[0].item.surprise,
        **_played_with(row.groups),
    }


def _played_with(groups: Sequence[OutcomeGroup]) -> dict[str, Any]:
    """Returns the language and the feedback of some sessions. Either is None if they have several."""
    values = {name: {getattr(group.item, name) for group in groups} for name in ("lang", "feedback")}
    return {name: found.pop() if len(found) == 1 else None for name, found in values.items()}


def _language_data(gap: LanguageGap) -> dict[str, Any]:
    difference = gap.contrast.difference
    return _row_data(gap, []) | {
        "tasks": len(gap.contrast.tasks),
        "items": len(gap.contrast.items),
        "graded": difference.tries,
        "it": _rounded(difference.rate_b),
        "en": _rounded(difference.rate_a),
        "difference": _rounded(difference.value),
        "interval_these_tasks": _rounded(difference.these_tasks),
        "interval": _rounded(gap.contrast.on_similar_tasks),
    }


def _recovery_data(row: Recovery) -> dict[str, Any]:
    return _row_data(row, ["tasks", "shared_starts", "rate", "interval_these_tasks", "interval"]) | {
        "recovered": list(row.count),
        "change": _rounded(row.change and row.change.value),
        "change_interval": _rounded(row.change and row.change.these_tasks),
    }


def _player_data(player: PlayerResults) -> dict[str, Any]:
    return {
        "name": player.name,
        "player": player.base_name,
        "kind": player.kind,
        "harness": player.harness,
        "settings": player.settings,
        "surprise": player.surprise,
        "other_words": player.other_words,
        "fingerprints": dict(sorted({(group.item.world, _world_part(group.version[0])) for group in player.groups})),
        "failure_labels": figures.failure_labels(player.groups),
    }


def _cells_data(store: Store, player: PlayerResults) -> list[dict[str, Any]]:
    cells = grouped(player.groups, attrgetter("item.env", "item.task", "item.level"))
    return [
        {
            "player": player.name,
            "env": env,
            "task": task,
            "passed": size(group for group in groups if group.passed),
            "graded": size(figures.graded(groups)),
            "attempted": size(groups),
            "sessions": session_ids(store, groups),
            "level": level,
            "surprise": player.surprise,
            **_played_with(groups),
        }
        for (env, task, level), groups in sorted(cells.items())
    ]


def _levels_data(rates: LevelRates) -> dict[str, Any]:
    """JSON has no infinity, so a value beyond the levels played is null, and `above` or `below` says on which side."""
    item, (half, low, high) = rates.groups[0].item, rates.half
    first, last = min(rates.rates), max(rates.rates)
    return {
        "player": rates.player.name,
        "env": item.env,
        "task": item.task,
        "surprise": item.surprise,
        "graded": size(rates.groups),
        "half_level": half if math.isfinite(half) else None,
        "above": last if half > last else None,
        "below": first if half < first else None,
        "interval": [None if low < first else min(low, last), None if high > last else max(high, first)],
        "pass_rate": {str(level): _rounded(rate) for level, rate in rates.rates.items()},
        **_played_with(rates.groups),
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_rounded(part) for part in value]
    return round(value, 8) + 0.0 if isinstance(value, float) else value  # adding zero turns -0.0 into 0.0


def _world_part(fingerprint: str) -> str:
    """Returns a session's fingerprint without the part that a task file adds."""
    return fingerprint.partition("+")[0]
