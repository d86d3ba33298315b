"""Data goes to stdout and messages to stderr. Click drops colour on the way into a pipe."""

import json
import os
from collections.abc import Sequence
from typing import Any

import click

from banco.tui.wording.text import line

_COLOURS = {"✓": "green", "✗": "red", "○": "yellow", "●": "cyan"}


def emit(value: Any) -> None:
    """ASCII-escaped, so that neither a control character nor a lone surrogate gets out."""
    click.echo(json.dumps(value, allow_nan=False))


def say(message: str) -> None:
    click.echo(line(message, 1_000), err=True)


def complain(message: str) -> None:
    say(f"banco: {message}")


def marked(text: str) -> str:
    """Colours a text by the symbol that it starts with."""
    colour = None if os.environ.get("NO_COLOR") else _COLOURS.get(text[:1])
    return click.style(text, fg=colour) if colour else text


def row(cells: Sequence[str], widths: Sequence[int]) -> str:
    """The cells must already be safe to print."""
    return "  ".join(marked(cell.ljust(width)) for cell, width in zip(cells, widths, strict=True)).rstrip()


def table(rows: Sequence[Sequence[str]], err: bool = False) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for cells in rows:
        click.echo(row(cells, widths), err=err)
