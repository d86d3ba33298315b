"""`banco demo`: lists the demos, or opens one."""

import click

from banco.envs.catalog.fairness import why_not
from banco.envs.catalog.registry import Scenario, scenario
from banco.envs.contract.errors import UsageError
from banco.envs.contract.surprises import SURPRISES
from banco.sessions.demos.demo import demo_scenarios, traps_of
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line
from banco.tui.cli import options
from banco.tui.cli.launching import launch
from banco.tui.cli.output import clipped, emit, is_terminal, suggest, table
from banco.tui.output.columns import column_widths


@click.command()
@click.argument("task", required=False)
@options.lang
@options.problem
@options.as_json
@options.common
def demo(task: str | None, item: options.ItemFlags, as_json: bool) -> None:
    """Show slides of how a player falls into TASK's trap, and of how to avoid it. With no TASK, list the demos."""
    level = item["level"]
    chosen = demo_scenarios(level, item["surprise"], item["lang"]) if task is None else [scenario(task, **item)]
    if not chosen:
        raise UsageError(f"The surprise {item['surprise']} applies to no task at this level.")
    if as_json:
        for offered in (offered for offered in chosen if offered.surprise == item["surprise"]):
            possible = [kind for kind in SURPRISES if not why_not(offered.problem, kind)]
            row: dict[str, object] = {"task": offered.task.id, "slug": offered.task.slug, "title": offered.task.title}
            row |= {"traps": _traps(offered), "surprises": possible}
            emit(row | {"surprise": offered.surprise} if offered.surprise else row)
    elif task is None:
        rows = [[line(" ".join(_arguments(one))), line(one.title, 40), _description(one)] for one in chosen]
        widths = column_widths(rows)
        table([clipped(cells, widths) for cells in rows] if is_terminal() else rows)
        flags = [
            *([] if level is None else ["--level", str(level)]),
            *(["--lang", item["lang"]] if item["lang"] else []),
        ]
        suggest("watch one", "demo", *_arguments(chosen[0]), *flags)
    else:
        launch(lambda app: app.demo(chosen[0]), instead="demo --json")


def _traps(offered: Scenario) -> list[str]:
    return [trap.label for trap in traps_of(offered)]


def _description(offered: Scenario) -> str:
    return wording.SURPRISES[offered.surprise] if offered.surprise else line(", ".join(_traps(offered)))


def _arguments(offered: Scenario) -> list[str]:
    return [offered.task.id, *(["--surprise", offered.surprise] if offered.surprise else [])]
