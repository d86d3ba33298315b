"""Opens the files that `banco import` and `banco grade` read."""

import glob
import sys
from collections.abc import Iterator, Sequence
from io import BufferedReader
from pathlib import Path
from typing import cast

import click


def _check_readable(context: click.Context, parameter: click.Parameter, files: Sequence[str]) -> Sequence[str]:
    """Checks that every file can be opened, so that a mistyped name stops the command before it reads any."""
    if sys.platform == "win32":  # its shells leave wildcards to the program
        patterns = {name: name.replace("[", "[[]") for name in files}  # there, only * and ? are wildcards
        files = [file for name in files for file in sorted(glob.glob(patterns[name])) or [name]]  # noqa: PTH207
    for file in files:
        if file != "-" and not Path(file).is_fifo():  # a pipe can be opened only once
            Path(file).open("rb").close()
    return files


argument = click.argument("names", metavar="FILE...", nargs=-1, required=True, callback=_check_readable)


def each(files: Sequence[str]) -> Iterator[tuple[str, BufferedReader]]:
    """Yields each open file, after the prefix for messages about it: its name if there are several, else nothing."""
    for file in files:
        with click.open_file(file, "rb") as opened:
            stream = opened if hasattr(opened, "peek") else BufferedReader(opened)  # type: ignore[type-var]
            yield f"{file}, " if len(files) > 1 else "", cast(BufferedReader, stream)
