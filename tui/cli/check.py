"""`banco check`."""

from dataclasses import replace

import click

from banco.envs.catalog.registry import Scenario, at_levels, select
from banco.sessions.scripted.check import problems
from banco.tui.cli import options
from banco.tui.cli.output import emit, marked, say
from banco.tui.wording import words
from banco.tui.wording.text import line


@click.command()
@click.argument("selectors", metavar="[SELECTOR]...", nargs=-1)
@options.problem
@options.seeds
@options.levels
@options.as_json
@options.files
def check(
    selectors: tuple[str, ...], form: options.Form, seeds: range | None, levels: range | None, as_json: bool
) -> None:
    """Check that each task has one right answer, which the oracle reaches in time, and that each trap is wrong.

    Where a task states a proof, every candidate answer is tried. The do-nothing, reordered, one-missing and one-extra
    solutions are played on the real grader. Nothing is stored.
    """
    options.one_or_other(("level", "levels"))
    chosen, unsound = seeds or [form["seed"]], 0
    scenarios = at_levels(select(options.selected(selectors), **form), levels)
    for scenario in scenarios:
        found = [{"seed": n, "problem": text} for n in chosen for text in problems(replace(scenario, seed=n))]
        unsound += len({one["seed"] for one in found})
        proved = not found and _has_proof(scenario)
        if as_json:
            names = {"env": scenario.env, "task": scenario.task.id, "level": scenario.level}
            emit({**names, "seeds": len(chosen), "proved": proved, "problems": found})
            continue
        name = line(f"{scenario.task.id} {scenario.env}") + (f" level {scenario.level}" if scenario.level else "")
        for one in found:
            click.echo(marked(f"✗ {name} seed {one['seed']}: {line(one['problem'], 300)}"))
        if not found:
            click.echo(marked(f"✓ {name}: {'proved unique' if proved else 'rule checked, no proof stated'}"))
    tasks = len({(scenario.env, scenario.task) for scenario in scenarios})
    at = f" ({len(scenarios):,} levels in all)" if len(scenarios) > tasks else ""
    say(f"{words.count(tasks, 'task')}{at} × {words.count(len(chosen), 'seed')}: {unsound:,} unsound.")
    if unsound:
        raise click.exceptions.Exit(1)


def _has_proof(scenario: Scenario) -> bool:
    return scenario.task.at(scenario.level).proof is not None
