"""`banco study …`."""

from pathlib import Path
from typing import Any

import click

from banco.tui.cli import options
from banco.tui.cli import report as reporting
from banco.tui.cli.output import emit, say, table
from banco.tui.cli.screens import need_terminal
from banco.tui.wording.text import line


@click.group(short_help="Collect a human baseline: new, play, status, report.")
@options.files
def study() -> None:
    """Collect a human baseline: design a study, let its participants play, and report on it."""


@study.command()
@click.argument("name", required=False)
@click.option("--file", "-f", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A TOML design.")
@click.option("--participants", type=int, metavar="N", help="How many people. An even number balances the twins.")
@click.option("--tasks", metavar="SELECTORS", multiple=True, help="Tasks or environments. Default: the 24.")
@click.option("--per-person", type=int, metavar="N", help="Tasks for each person. Default: 8.")
@click.option("--twins/--no-twins", default=None, help="Half of each person's tasks in muto. Default: yes.")
@click.option("--variants/--no-variants", default=None, help="Fresh variants, not the published data. Default: yes.")
@click.option("--seed", type=int, metavar="N", help="Another assignment for the same design.")
@click.option("--contact", metavar="TEXT", help="Whom participants can ask; shown on the consent page.")
@options.as_json
@options.files
def new(file: Path | None, tasks: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Create the study NAME from flags, a TOML file, or both; flags win. NAME may be the file itself."""
    from banco.sessions.store import Store
    from banco.sessions.studies import design_file, registry
    from banco.sessions.studies.design import Design

    if file is None and (flags["name"] or "").lower().endswith(".toml"):
        file = Path(flags.pop("name"))
    settings = (design_file.read(file) if file else {}) | options.given(flags)
    if tasks:
        settings["tasks"] = " ".join(tasks).replace(",", " ").split()
    elif own := options.selected(()):
        settings.setdefault("tasks", own)
    for needed in ("name", "participants"):
        if needed not in settings:
            raise click.UsageError(f"A study needs its {needed}: give it on the command line or in the file.")
    design = Design(**settings)
    with Store(options.db()) as store:
        registry.create(store, design)
    _status(design.name, as_json)
    say(f"Next: `banco study play {design.name} CODE` at this terminal, or `banco serve {design.name}` for links.")


@study.command()
@click.argument("name")
@click.argument("code")
@options.files
def play(name: str, code: str) -> None:
    """Hand this terminal to the participant with this CODE. They go on where they left off."""
    from banco.tui.apps.study import StudyApp

    app = StudyApp(options.db(), name, code)
    need_terminal(f"serve {name}")
    app.launch()


@study.command()
@click.argument("name", required=False)
@options.as_json
@options.files
def status(name: str | None, as_json: bool) -> None:
    """Show how far each participant has got, in the study NAME or in all. It shows no result."""
    _status(name, as_json)


@study.command()
@click.argument("name")
@reporting.formats
@options.files
def report(name: str, **how: Any) -> None:
    """Report the people's results, drop-outs and methods, beside any model that played the same items."""
    from banco.sessions.store import Store
    from banco.sessions.studies.findings import findings
    from banco.tui.documents.document import Document

    with Store(options.db()) as store:
        found = findings(store, name)
    reporting.write(Document(found.report, found), **how)


@study.command()
@click.argument("name")
@click.argument("code")
@click.confirmation_option(prompt="Erase all that this participant did, for good?")
@options.files
def withdraw(name: str, code: str) -> None:
    """Erase a participant's data at their request. They can also do it themselves."""
    from banco.sessions.store import Store
    from banco.sessions.studies.sitting import Sitting

    with Store(options.db()) as store:
        Sitting(store, name, code).withdraw()
    say(f"{code.upper()} has withdrawn from {name}.")


def _status(name: str | None, as_json: bool) -> None:
    from banco.sessions.store import Store, studies
    from banco.sessions.studies import registry

    with Store(options.db()) as store:
        rows = [row for one in ([name] if name else studies.names(store)) for row in registry.status(store, one)]
    if as_json:
        for row in rows:
            emit(row)
    elif rows:
        cells = [(line(row["study"]), line(row["code"]), row["state"], f"{row['done']}/{row['tasks']}") for row in rows]
        table([("study", "code", "state", "tasks"), *cells])
    else:
        say("There is no study yet: create one with `banco study new`.")
