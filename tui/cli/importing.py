"""`banco import`: adds the sessions in files to the database."""

from dataclasses import asdict
from typing import Any

import click

from banco.tui.cli import inputs, options
from banco.tui.cli.output import complain, emit, is_terminal, suggest


@click.command("import")
@inputs.argument
@options.file_defaults
@options.played_in
@options.as_json
@options.common
def import_(names: tuple[str, ...], as_json: bool, **file_defaults: Any) -> None:
    """Add the sessions in each FILE (- is stdin): Banco's records, another harness's log, or a Banco database.

    A log may be in the format of OpenAI, Anthropic, Bedrock, ATIF, Inspect or tau2-bench. Use the flags for what it
    does not say. Each session is played again, and gets a grade only if its log shows every action, and that each one
    ran. Importing a file again adds nothing, unless you give other flags, which correct the first import.
    """
    from banco.sessions.records import formats, importing  # pydantic is slow to load

    intake = formats.RecordReader(formats.Flags(**file_defaults))
    with options.open_store(create=True) as store:
        counts = importing.import_files(store, inputs.each(names), complain, intake)
    if as_json:
        emit({name: count for name, count in asdict(counts).items() if count or name != "replaced"})
    else:
        replaced = f"{counts.replaced:,} replaced, " if counts.replaced else ""
        click.echo(f"{counts.added:,} added, {replaced}{counts.known:,} already here, {counts.refused:,} refused.")
        if counts.added and is_terminal():
            suggest("list them", "sessions", "--limit", str(counts.added))
    if counts.refused:
        raise click.exceptions.Exit(1)
