"""Reads the names and ranges with which a user chooses a variant of a task."""

import re
from collections.abc import Sequence
from typing import TypeVar

from banco.envs.contract.errors import UsageError, nearest
from banco.envs.contract.results import FEEDBACKS, LANGUAGES, Feedback, Language
from banco.envs.contract.surprises import SURPRISES, Surprise

T = TypeVar("T")


def known_surprise(typed: str) -> Surprise:
    """Returns the surprise with this name, or raises UsageError."""
    return _known("surprise", typed, SURPRISES)


def known_language(typed: str) -> Language:
    """Returns the language with this code, or raises UsageError."""
    return _known("language", typed, LANGUAGES)


def known_feedback(typed: str) -> Feedback:
    """Returns the amount of feedback with this name, or raises UsageError. base is `full`, and muto is `none`."""
    return _known("feedback", {"base": "full", "muto": "none"}.get(str(typed), typed), FEEDBACKS)


def _known(what: str, typed: str, names: Sequence[T]) -> T:
    for name in names:
        if name == typed:
            return name
    raise UsageError(f"Unknown {what} {typed!r:.60}. {nearest(str(typed), list(map(str, names)))}")


def seed_range(text: str) -> range:
    """Parses a seed or a range of seeds, such as "7" or "1-20"."""
    return _parse_range(text, "Seeds are given as the first and the last, such as 1-20.")


def level_range(text: str) -> range:
    return _parse_range(text, "Levels are given as the first and the last, such as 1-5.")


def _parse_range(text: str, refusal: str) -> range:
    ends = re.fullmatch(r"\s*([0-9]{1,10})(?:\s*[-–]\s*([0-9]{1,10}))?\s*", text)
    if not ends or not int(ends[1]) <= int(ends[2] or ends[1]) < 2**31:
        raise UsageError(refusal)
    return range(int(ends[1]), int(ends[2] or ends[1]) + 1)
