"""`banco tasks`: lists every task, or the tables of a world."""

from contextlib import suppress

import click

from banco.envs.catalog.registry import select, worlds
from banco.envs.contract.errors import UsageError
from banco.sessions.views.safe_text import LIMIT, line
from banco.tui.cli import options
from banco.tui.cli.output import emit, is_terminal, suggest, table


@click.command()
@click.option("--tables", metavar="NAME", help="Print the data that this world or task starts with.")
@click.option("--requests", is_flag=True, help="Print each task's request in place of its title.")
@options.lang_option("List only the tasks that exist in this language, and print their requests in it.")
@options.as_json
@options.common
def tasks(tables: str | None, requests: bool, lang: str | None, as_json: bool) -> None:
    """List every world's tasks, with their levels and titles."""
    options.refuse_together(("tables", "lang"))
    options.refuse_together(("tables", "requests"))
    requests = requests or lang is not None
    if tables is not None:
        _print_tables(tables, as_json)
        return
    scenarios = []
    twins = [(world.id, world.mute_id) if as_json else (world.id,) for world in worlds()]
    for scenario in select(env for envs in twins for env in envs):
        with suppress(UsageError):  # a user's own task may have only one language
            scenarios.append(scenario.in_language(lang))
    if not as_json:  # a slug gives the trap away, so a person sees it only on request
        table(
            [
                (
                    line(scenario.env),
                    line(scenario.task.id),
                    _level_range(scenario.levels),
                    line(scenario.prompt if requests else scenario.title, LIMIT),
                )
                for scenario in scenarios
            ]
        )
        if is_terminal():
            suggest("play one", "play", scenarios[0].task.id, *(["--lang", lang] if lang else []))
        return
    for scenario in scenarios:
        names = {
            "env": scenario.env,
            "task": scenario.task.id,
            "title": scenario.task.title,
            "slug": scenario.task.slug,
            "levels": list(scenario.levels),
            "lang": scenario.lang,
        }
        emit(
            {
                **names,
                "prompt": scenario.prompt,
                "gloss": scenario.problem.gloss,
                "max_turns": scenario.world.max_turns,
            }
        )


def _print_tables(name: str, as_json: bool) -> None:
    """Prints the starting state of a world, or of a task, in the form that a task file uses."""
    from banco.sessions.records.task_export import tables_as_toml

    first = select([name])[0]  # a world's first task is one of its own, and so starts from the world's state
    world, state = first.world, first.problem.start
    if as_json:
        for table_name, records in state.items():
            emit({"world": world.id, "table": table_name, "records": records})
    else:
        click.echo("\n".join(tables_as_toml(world, state)).encode())


def _level_range(levels: range) -> str:
    return f"levels {levels[0]}-{levels[-1]}" if len(levels) > 1 else f"level {levels[0]}"
