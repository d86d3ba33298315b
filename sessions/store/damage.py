"""Detects stored values of the wrong type, which SQLite accepts without complaint, as after an edit by hand."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import get_args

from banco.envs.contract.results import FEEDBACKS, LANGUAGES
from banco.envs.contract.surprises import Surprise
from banco.graders.states.trace import Standing
from banco.sessions.core.log import End, Log, Step

_NUMERIC = """SELECT DISTINCT columns.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
              WHERE tables.name IN ('sessions', 'attempts', 'calls', 'events', 'marks')
              AND columns.type != 'TEXT' AND columns.name != 'id'"""
_ENDS, _SURPRISES = (None, *get_args(End)), (None, *get_args(Surprise))
_STANDINGS = get_args(Standing)


def numeric_columns(db: sqlite3.Connection) -> frozenset[str]:
    """Returns the names of the columns that hold numbers, in the tables of a session."""
    return frozenset(name for (name,) in db.execute(_NUMERIC))


def is_sound(rows: list[sqlite3.Row], numeric: frozenset[str]) -> bool:
    """Returns whether the rows of one query hold no bytes, no infinity, and no text in place of a number."""
    names = tuple(rows[0].keys()) if rows else ()
    return all(_types_are_valid(names, tuple(map(type, row)), numeric) and math.inf not in row for row in rows)


def makes_sense(log: Log) -> bool:
    """Returns whether a loaded session has a known ending, surprise, language and feedback, and well-formed steps."""
    item = log.item
    is_known = item.surprise in _SURPRISES and item.lang in LANGUAGES and item.feedback in FEEDBACKS
    return is_known and log.end in _ENDS and all(map(_is_valid_step, log.steps))


@contextmanager
def reading_bad_text_as_bytes(db: sqlite3.Connection) -> Iterator[None]:
    """Makes a text that is not UTF-8 come back as bytes instead of ending its query. Reading is slower meanwhile."""

    def decode(data: bytes) -> str | bytes:
        try:
            return data.decode()
        except UnicodeDecodeError:
            return data

    previous, db.text_factory = db.text_factory, decode
    try:
        yield
    finally:
        db.text_factory = previous


def _is_valid_step(step: Step) -> bool:
    lists = isinstance(step.changes, list) and isinstance(step.others, (list, tuple))
    return lists and isinstance(step.result, dict) and step.standing in _STANDINGS


@lru_cache(1024)
def _types_are_valid(names: tuple[str, ...], types: tuple[type, ...], numeric: frozenset[str]) -> bool:
    return not any(kind is bytes or (kind is str and name in numeric) for name, kind in zip(names, types, strict=True))
