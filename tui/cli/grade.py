"""`banco grade`."""

from typing import BinaryIO, cast

import click

from banco.envs.contract.errors import BancoError
from banco.sessions.records import to_record
from banco.sessions.records.grading import grade as graded
from banco.sessions.records.reader import Gradable, validate
from banco.sessions.records.source import found_in
from banco.tui.cli import options
from banco.tui.cli.output import complain, emit


@click.command()
@click.argument("file")
@click.option("--json", is_flag=True, expose_value=False, help="The output is always JSON, one record a line.")
@options.files
def grade(file: str) -> None:
    """Play the calls of each record in FILE (- is stdin) and print the graded records. Nothing is stored.

    \b
    FILE is JSON Lines, or JSON with a record or an array of them. A record is:
    {"env": "…", "task": "…", "turns": [{"calls": [{"tool": "…", "args": {}}]}]}
    """
    failed, place = False, ""

    def tell(problem: str) -> None:
        complain(f"{place}: {problem}")

    with click.open_file(file, "rb") as stream:
        for place, _, value in found_in(cast(BinaryIO, stream)):  # noqa: B007 (`tell` reads it)
            try:
                emit(to_record(graded(validate(value, Gradable), tell)))
            except BancoError as error:
                tell(str(error))
                failed = True
    if not place:
        complain("The input holds no record, so nothing was graded.")
    if failed:
        raise click.exceptions.Exit(1)
