"""`banco grade`: grades the sessions in a file without storing them."""

from typing import Any

import click

from banco.envs.contract.errors import BancoError
from banco.sessions.records.formats import Flags, RecordReader
from banco.sessions.records.record import to_record
from banco.sessions.records.splitting import sessions_in_file
from banco.tui.cli import inputs, options
from banco.tui.cli.output import complain, emit


@click.command()
@inputs.argument
@options.file_defaults
@options.played_in
@click.option("--json", is_flag=True, expose_value=False, help="Changes nothing, since the output is always JSON.")
@options.common
def grade(names: tuple[str, ...], **file_defaults: Any) -> None:
    """Play the calls of each session in FILE (- is stdin) and print the graded records. Nothing is stored.

    FILE holds the same logs or records as for `banco import`. Use the flags for what it does not say. A session gets a
    grade only if its log shows every action, and that each one ran.

    \b
    A record can be as small as this:
    {"env": "…", "task": "…", "turns": [{"calls": [{"tool": "…", "args": {}}]}]}
    """
    failed, place, intake = False, "", RecordReader(Flags(**file_defaults))

    def tell(problem: str) -> None:
        complain(f"{place}: {problem}")

    sessions = (
        (name + where, value) for name, stream in inputs.each(names) for where, _, value in sessions_in_file(stream)
    )
    for place, value in sessions:  # noqa: B007 (`tell` reads it)
        try:
            emit(to_record(intake.grade(value, tell)))
        except BancoError as error:
            tell(str(error))
            failed = True
    intake.sum_up()
    if not place:
        complain("The input holds no record, so nothing was graded.")
    if failed:
        raise click.exceptions.Exit(1)
