"""`banco study` and its subcommands `play`, `status` and `withdraw`."""

from typing import Any

import click

from banco.sessions.store import studies
from banco.sessions.studies import panel, registry
from banco.sessions.studies.participation import Participation
from banco.sessions.views.safe_text import line
from banco.tui.cli import options
from banco.tui.cli.group import Commands, GroupedCommands
from banco.tui.cli.launching import need_terminal
from banco.tui.cli.output import emit, say, suggest, table

COMMANDS = {
    "new": ("study_new:new", "Create a study from flags, a TOML file, or both."),
    "play": ("study:play", "Hand this terminal to a participant."),
    "status": ("study:status", "Show how far each participant has got."),
    "report": ("report:of_study", "Report the people's results, drop-outs and methods."),
    "withdraw": ("study:withdraw", "Erase a participant's data at their request."),
}


@click.group(cls=GroupedCommands, commands=Commands({"Commands, in the order of a study": COMMANDS}))
@options.common
def study() -> None:
    """Collect a human baseline: design a study, let its participants play, and report on it."""


@click.command()
@click.argument("name")
@click.argument("code")
@options.common
def play(name: str, code: str) -> None:
    """Hand this terminal to the participant with this CODE. They continue where they left off."""
    from banco.tui.app.study import StudyApp

    options.open_store().close()  # the app would create one at a mistyped path
    app = StudyApp(options.db(), name, code)
    need_terminal(f"serve {name}")
    with options.open_store() as store:
        if studies.single_link(store, name):
            # The link must not give this code to someone else while the consent page is being read here.
            studies.note_activity(store, studies.participant(store, name, code))
    app.launch()
    suggest("see how far everyone has got", "study", "status", name)


@click.command()
@click.argument("name", required=False)
@options.as_json
@options.common
def status(name: str | None, as_json: bool) -> None:
    """Show how far each participant has got, in the study NAME or in every study. No grades are shown."""
    print_status(name, as_json)


@click.command()
@click.argument("name")
@click.argument("code")
@click.confirmation_option(prompt="Erase all that this participant did, for good?")
@options.common
def withdraw(name: str, code: str) -> None:
    """Erase a participant's data at their request. They can also do it themselves."""
    with options.open_store() as store:
        Participation(store, name, code).withdraw()
    say(f"{code.upper()} has withdrawn from {name}.")


def print_status(name: str | None, as_json: bool, list_codes: bool = True) -> None:
    """Prints each participant's progress in one study or, with no name, in all."""
    with options.open_store() as store:
        names = [name] if name else studies.names(store)
        rows = [row for study_name in names for row in registry.status(store, study_name)]
        links = {study_name: found[0][1] for study_name in names if (found := panel.links(store, study_name))}
    if as_json:
        for row in rows:
            emit(row | ({"single_link": f"/{links[row['study']]}"} if row["study"] in links else {}))
    elif rows:
        if list_codes:
            _print_table(rows)
        for study_name, link in links.items():
            own = [row for row in rows if row["study"] == study_name]
            finished = {row["place"] for row in own if row["state"] == "finished"}
            say(f"{line(study_name)}: {len(finished)} of {len({row['place'] for row in own})} places finished.")
            say(f"Its single link is the server's address followed by /{line(link)}")
        _suggest_next_step([row for row in rows if row["study"] == rows[-1]["study"]])
    else:
        say("There is no study yet.")
        suggest("create one", "study", "new", "pilota", "--participants", "12")


def _print_table(rows: list[dict[str, Any]]) -> None:
    """Prints the rows of `registry.status`. The language and the place are shown only if they tell something."""
    columns = {
        "study": [line(row["study"]) for row in rows],
        "code": [line(row["code"]) for row in rows],
        "state": ["away" if row.get("away") else row["state"] for row in rows],
        "tasks": [f"{row['done']}/{row['tasks']}" for row in rows],
    }
    if any(row["lang"] != "it" for row in rows):
        columns["language"] = [row["lang"] for row in rows]
    replaced = [line(row["place"]) if row.get("place", row["code"]) != row["code"] else "" for row in rows]
    if any(replaced):
        columns["in place of"] = replaced
    table([tuple(columns), *zip(*columns.values(), strict=True)])


def _suggest_next_step(rows: list[dict[str, Any]]) -> None:
    """Suggests the next command. It offers an unused code first, since someone under way may have dropped out."""
    name = rows[0]["study"]
    finished_places = {row.get("place") for row in rows if row["state"] == "finished"}
    if any("place" in row and row["place"] not in finished_places for row in rows):
        suggest("serve the study and print its whole link", "serve", name)
    elif waiting := [row["code"] for row in rows if row["state"] == "not started"]:
        say(f"For a link to send to each participant: {options.command_line('serve', name)}")
        suggest("hand this terminal to a participant", "study", "play", name, waiting[0])
    else:
        suggest("see the results", "study", "report", name)
