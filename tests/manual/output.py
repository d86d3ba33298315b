"""Compares an `output` block of the manual with what its commands printed."""

import re

import click

CHANGING = re.compile(r"\b[0-9a-f]{12}\b|\b\d{8}-\d{6}-[0-9a-f]{4}\b|\d{4}-\d\d-\d\d \d\d:\d\d|(?<=stored in )\S+")
"""What differs each time: a session's id, a run's default name, a time, and the path of the database."""


def missing_lines(block, printed):
    """Returns the lines of the block that were not printed. A line of `…` stands for what the page leaves out.

    Spacing and the order of lines are ignored, because a terminal wraps text and sessions finish in any order.
    """
    printed = _comparable(click.unstyle(printed))
    return [line for line in block.splitlines() if line.strip() not in ("", "…") and _comparable(line) not in printed]


def _comparable(text):
    return f" {CHANGING.sub('*', ' '.join(text.split()))} "
