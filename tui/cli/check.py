"""`banco check`."""

from dataclasses import replace

import click

from banco.envs.catalog.registry import select
from banco.sessions.scripted.check import problems
from banco.tui.cli import options
from banco.tui.cli.output import emit, marked, say
from banco.tui.wording import words
from banco.tui.wording.text import line


@click.command()
@click.argument("selectors", metavar="[SELECTOR]...", nargs=-1)
@options.seed
@options.seeds
@options.as_json
@options.files
def check(selectors: tuple[str, ...], seed: int, seeds: range | None, as_json: bool) -> None:
    """Check that each task has one right answer, which the oracle reaches in time, and that each trap is wrong.

    The do-nothing, reordered, one-missing and one-extra solutions are played on the real grader. Nothing is stored.
    """
    chosen, unsound = seeds or [seed], 0
    scenarios = select(options.selected(selectors))
    for scenario in scenarios:
        found = [{"seed": n, "problem": text} for n in chosen for text in problems(replace(scenario, seed=n))]
        unsound += len({one["seed"] for one in found})
        if as_json:
            emit({"env": scenario.env, "task": scenario.task.id, "seeds": len(chosen), "problems": found})
            continue
        name = line(f"{scenario.task.id} {scenario.env}")
        for told in [f"✗ {name} seed {one['seed']}: {line(one['problem'], 300)}" for one in found] or [f"✓ {name}"]:
            click.echo(marked(told))
    say(f"{words.count(len(scenarios), 'task')} × {words.count(len(chosen), 'seed')}: {unsound:,} unsound.")
    if unsound:
        raise click.exceptions.Exit(1)
