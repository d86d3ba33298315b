"""`banco study …`."""

import click

from banco.sessions.store import Store, studies
from banco.sessions.studies import registry
from banco.sessions.studies.sitting import Sitting
from banco.tui.cli import options
from banco.tui.cli.group import Commands
from banco.tui.cli.output import emit, say, table
from banco.tui.cli.screens import need_terminal
from banco.tui.wording.text import line

COMMANDS = {
    "new": ("study_new:new", "Create a study from flags, a TOML file, or both."),
    "play": ("study:play", "Hand this terminal to a participant."),
    "status": ("study:status", "Show how far each participant has got."),
    "report": ("report:of_study", "Report the people's results, drop-outs and methods."),
    "withdraw": ("study:withdraw", "Erase a participant's data at their request."),
}


@click.group(commands=Commands(COMMANDS))
@options.files
def study() -> None:
    """Collect a human baseline: design a study, let its participants play, and report on it."""


@click.command()
@click.argument("name")
@click.argument("code")
@options.files
def play(name: str, code: str) -> None:
    """Hand this terminal to the participant with this CODE. They go on where they left off."""
    from banco.tui.apps.study import StudyApp

    app = StudyApp(options.db(), name, code)
    need_terminal(f"serve {name}")
    app.launch()


@click.command()
@click.argument("name", required=False)
@options.as_json
@options.files
def status(name: str | None, as_json: bool) -> None:
    """Show how far each participant has got, in the study NAME or in all. It shows no result."""
    print_status(name, as_json)


@click.command()
@click.argument("name")
@click.argument("code")
@click.confirmation_option(prompt="Erase all that this participant did, for good?")
@options.files
def withdraw(name: str, code: str) -> None:
    """Erase a participant's data at their request. They can also do it themselves."""
    with Store(options.db()) as store:
        Sitting(store, name, code).withdraw()
    say(f"{code.upper()} has withdrawn from {name}.")


def print_status(name: str | None, as_json: bool) -> None:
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
