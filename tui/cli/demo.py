"""`banco demo`."""

import click

from banco.envs.catalog.registry import scenario
from banco.sessions.scripted.demo import listed, traps_of
from banco.tui.cli import options
from banco.tui.cli.output import emit, say, table
from banco.tui.cli.screens import launch
from banco.tui.wording.text import line


@click.command()
@click.argument("task", required=False)
@options.problem
@options.as_json
@options.files
def demo(task: str | None, form: options.Form, as_json: bool) -> None:
    """Show the tempting route of TASK beside the right one. With no TASK, list the demos. Nothing is stored."""
    level = form["level"]
    chosen = listed(level) if task is None else [scenario(task, **form)]
    rows = [(one.task.id, one.task.slug, [trap.label for trap in traps_of(one)]) for one in chosen]
    if as_json:
        for row in rows:
            emit(dict(zip(("task", "slug", "traps"), row, strict=True)))
    elif task is None:
        table([(line(name), line(slug), line(", ".join(traps))) for name, slug, traps in rows])
        say(f"Start with: banco demo {rows[0][0]}" + ("" if level is None else f" --level {level}"))
    else:
        launch(lambda app: app.demo(chosen[0]), instead="demo --json")
