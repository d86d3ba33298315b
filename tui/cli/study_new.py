"""`banco study new`: creates a study. It has its own module because reading a design file loads pydantic."""

from pathlib import Path
from typing import Any

import click

from banco.sessions.studies import design_file, registry
from banco.sessions.studies.design import Design
from banco.tui.cli import options
from banco.tui.cli.study import print_status


@click.command()
@click.argument("name", required=False)
@click.option(
    "--file",
    "-f",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file of the study's settings.",
)
@click.option(
    "--participants", type=int, metavar="N", help="How many people take part. An even number balances the twins."
)
@click.option(
    "--tasks",
    metavar="SELECTORS",
    multiple=True,
    help="The tasks or environments to use. Default: the 24 standard tasks.",
)
@click.option("--per-person", type=int, metavar="N", help="How many tasks each person plays. Default: 8.")
@click.option(
    "--twins/--no-twins", default=None, help="Put half of each person's tasks in the mute twin. Default: yes."
)
@click.option(
    "--variants/--no-variants", default=None, help="Use fresh data in place of the published tasks. Default: yes."
)
@click.option("--gloss/--no-gloss", default=None, help="Show the English beside the Italian. Default: no.")
@click.option("--seed", type=int, metavar="N", help="Change this to draw another assignment of the same design.")
@click.option(
    "--levels", "--level", metavar="A-B", help="The levels to spread over the tasks. Default: 1, where a task has it."
)
@options.surprise
@options.langs
@options.feedbacks
@click.option("--contact", metavar="TEXT", help="Whom participants can ask. It is shown on the consent page.")
@click.option(
    "--single-link/--no-single-link", default=None, help="Give everyone the same link. Default: a link for each person."
)
@click.option(
    "--away-minutes",
    type=int,
    metavar="N",
    help="With --single-link, give away a person's place after this long an absence. Default: 60.",
)
@click.option("--completion-code", metavar="TEXT", help="A code for a recruiting site, shown to those who finish.")
@click.option("--return-url", metavar="URL", help="A recruiting site's address, offered to those who finish.")
@options.as_json
@options.common
def new(file: Path | None, tasks: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Create the study NAME from flags, a TOML file, or both. NAME may be the file itself, and flags override it.

    With several languages, each participant gets one of them. With several amounts of feedback, each participant's
    tasks are divided among them, in place of the two twins.
    """
    if file is None and (flags["name"] or "").lower().endswith(".toml"):
        file = Path(flags.pop("name"))
    flags |= {"lang": flags.pop("langs") or None, "feedback": flags.pop("feedbacks") or None}
    settings, given = design_file.read(file) if file else {}, options.given(flags)
    if given.keys() & {"twins", "feedback"}:  # they are two ways to say one thing, so either flag wins over both keys
        settings = {name: value for name, value in settings.items() if name not in ("twins", "feedback")}
    settings |= given
    if tasks:
        settings["tasks"] = " ".join(tasks).replace(",", " ").split()
    elif loaded_worlds := options.selected(()):
        settings.setdefault("tasks", loaded_worlds)
    for needed in ("name", "participants"):
        if needed not in settings:
            raise click.UsageError(f"A study needs its {needed}: give it on the command line or in the file.")
    if "away_minutes" in settings and not settings.get("single_link"):
        raise click.UsageError("away_minutes is for a study with a single link: add --single-link, or leave it out.")
    design = Design(**settings)
    with options.open_store(create=True) as store:
        registry.create(store, design)
    print_status(design.name, as_json, list_codes=not design.single_link)
