"""`banco grade`."""

from typing import BinaryIO, cast

import click

from banco.tui.cli import options
from banco.tui.cli.output import complain, emit


@click.command(short_help="Grade the calls in a JSON Lines file, storing nothing.")
@click.argument("file")
@click.option("--json", is_flag=True, expose_value=False, help="The output is always JSON, one record a line.")
@options.files
def grade(file: str) -> None:
    """Play the calls of each record in FILE (- is stdin) and print the graded records. Nothing is stored.

    \b
    A record is one line, such as:
    {"env": "…", "task": "…", "turns": [{"calls": [{"tool": "…", "args": {}}]}]}
    """
    from banco.envs.errors import BancoError
    from banco.sessions.record import to_record
    from banco.sessions.record.grading import grade as graded
    from banco.sessions.record.reader import Gradable, lines, parse

    failed, number = False, 0
    with click.open_file(file, "rb") as stream:
        for number, data in lines(cast(BinaryIO, stream)):
            try:
                emit(to_record(graded(parse(data, Gradable))))
            except BancoError as error:
                complain(f"line {number}: {error}")
                failed = True
    if not number:
        complain("The input holds no record, so nothing was graded.")
    if failed:
        raise click.exceptions.Exit(1)
