"""`banco demo`."""

import click

from banco.envs.catalog.registry import Scenario, scenario
from banco.envs.contract.errors import UsageError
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
    chosen = listed(level, form["surprise"]) if task is None else [scenario(task, **form)]
    if not chosen:
        raise UsageError(f"The surprise {form['surprise']} applies to no task at this level.")
    if as_json:
        for one in sorted(chosen, key=lambda one: one.surprise is not None):
            row = {"task": one.task.id, "slug": one.task.slug, "traps": _traps(one)}
            emit(row | {"surprise": one.surprise} if one.surprise else row)
    elif task is None:
        table([(_typed(one), line(one.task.slug), line(", ".join(_traps(one)))) for one in chosen])
        say(f"Start with: banco demo {_typed(chosen[0])}" + ("" if level is None else f" --level {level}"))
    else:
        launch(lambda app: app.demo(chosen[0]), instead="demo --json")


def _traps(one: Scenario) -> list[str]:
    return [trap.label for trap in traps_of(one)]


def _typed(one: Scenario) -> str:
    return line(one.task.id) + (f" --surprise {one.surprise}" if one.surprise else "")
