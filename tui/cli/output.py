"""Prints for the commands: data goes to stdout, and messages to stderr. Click drops colour when writing to a pipe."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from typing import Any

import click

from banco.sessions.views.safe_text import line
from banco.tui.cli.options import command_line
from banco.tui.output.columns import column_widths, padded_row

_NARROW_BELOW = 110
_COLOURS = {"✓": "green", "✗": "red", "○": "yellow", "●": "cyan"}


def emit(value: Any) -> None:
    """Prints one line of JSON, in ASCII so that it holds no control character and no lone surrogate."""
    click.echo(json.dumps(value, allow_nan=False))


def say(message: str) -> None:
    """Prints a message on stderr."""
    click.echo(line(message, 1_000), err=True)


def complain(message: str) -> None:
    """Prints an error or a warning on stderr."""
    say(f"banco: {message}")


def suggest(why: str, *command: str) -> None:
    """Suggests the next command. The command ends the line, so that it is easy to copy."""
    say(f"Next, {why}: {command_line(*command)}")


def suggest_a_page(name: str, *command: str) -> None:
    say(f"Next, make a page to send: {command_line(*command, '--format', 'html')} > {name}.html")


def suggest_a_first_run() -> None:
    suggest("let a script play, with no key", "run", "--player", "bot:hasty", "--twins")


def is_terminal() -> bool:
    """Returns whether stdout is a terminal, and so whether a person is reading it."""
    return sys.stdout.isatty()


def output_width(in_a_pipe: int = 160) -> int:
    """Returns how many columns the output may take."""
    return max(shutil.get_terminal_size().columns, 40) if is_terminal() else in_a_pipe


def is_narrow() -> bool:
    """Returns whether the terminal is too narrow for all the columns of a list of sessions."""
    return output_width() < _NARROW_BELOW


def painted(text: str, colour: str | None, bold: bool | None = None) -> str:
    """Returns a text in a colour, unless NO_COLOR is set."""
    return click.style(text, colour, bold=bold) if colour and not os.environ.get("NO_COLOR") else text


def coloured(text: str) -> str:
    """Colours a text by the symbol that it starts with. Trailing spaces stay uncoloured, so they can be stripped."""
    words = text.rstrip()
    return painted(words, _COLOURS.get(text[:1])) + text[len(words) :]


def clipped(cells: Sequence[str], widths: Sequence[int]) -> list[str]:
    """Returns the cells with the last one shortened, so that the row fits on one line of the terminal."""
    *others, last = cells
    available = max(output_width() - sum(widths[:-1]) - 2 * len(others), 12)
    return [*others, last if len(last) <= available else f"{last[: available - 1]}…"]


def row(cells: Sequence[str], widths: Sequence[int]) -> str:
    """Returns one coloured line of a table that is printed row by row. The cells must be safe to print."""
    return padded_row(cells, widths, paint=coloured)


def table(rows: Sequence[Sequence[str]], err: bool = False) -> None:
    """Prints a whole table. The cells must be safe to print."""
    widths = column_widths(rows)
    for cells in rows:
        click.echo(row(cells, widths), err=err)
