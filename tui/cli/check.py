"""`banco check`: audits tasks, and prints whether each is sound."""

from collections import Counter
from dataclasses import replace
from typing import Any

import click

from banco.envs.catalog.fairness import why_not
from banco.envs.catalog.proving import objections
from banco.envs.catalog.registry import Scenario, at_levels, select
from banco.sessions.runs.task_check import task_problems
from banco.sessions.views import wording
from banco.sessions.views.picture_check import picture_problems
from banco.sessions.views.safe_text import line
from banco.tui.cli import options
from banco.tui.cli.output import coloured, emit, say


@click.command()
@click.argument("selectors", metavar="[SELECTOR]...", nargs=-1)
@options.lang
@options.feedback
@options.problem
@options.seeds
@options.levels
@options.as_json
@options.common
def check(
    selectors: tuple[str, ...], item: options.ItemFlags, seeds: range | None, levels: range | None, as_json: bool
) -> None:
    """Check that each task has one right answer, which fits in the turn limit, and that its traps are wrong.

    Banco grades the solution as written, in other orders, with a call missing and with one added, and also grades doing
    nothing. If a task has a proof, it tries every candidate answer. With --surprise, it also checks that a player can
    recover. Nothing is stored.

    Each task is checked in every language that it has. With --lang or --feedback, it must also support those.
    """
    options.refuse_together(("level", "levels"))
    chosen_seeds, surprise, unsound, left_out = seeds or [item["seed"]], item["surprise"], 0, 0
    # Whether a surprise applies depends on the seed, so it cannot narrow the selection.
    selected = select(options.selected(selectors), **(item | {"surprise": None}))
    scenarios = at_levels(selected, levels)
    for scenario in scenarios:
        unsound_seeds: list[dict[str, Any]] = []
        skipped: list[dict[str, Any]] = []
        redrawn: list[int] = []
        for seed in chosen_seeds:
            variant = replace(scenario, seed=seed, surprise=surprise)
            if texts := task_problems(variant) or picture_problems(variant):
                unsound_seeds += [{"seed": seed, "problem": text} for text in texts]
                continue
            if variant.problem.withdrawn:
                redrawn.append(seed)
            if surprise and (why := why_not(variant.problem, surprise)):
                skipped.append({"seed": seed, "why": why})
        unsound += len({entry["seed"] for entry in unsound_seeds})
        left_out += len(skipped)
        applies = len(chosen_seeds) - len(skipped)
        proved = not unsound_seeds and applies > 0 and _has_proof(scenario)
        if as_json:
            names: dict[str, Any] = {"env": scenario.env, "task": scenario.task.id, "level": scenario.level}
            names["languages"] = list(scenario.languages)
            fairness = {"surprise": surprise, "does_not_apply": skipped} if surprise else {}
            emit(
                {
                    **names,
                    "seeds": len(chosen_seeds),
                    "proved": proved,
                    "problems": unsound_seeds,
                    "redrawn": redrawn,
                    **fairness,
                }
            )
            continue
        name = line(f"{scenario.task.id} {scenario.env}") + (f" level {scenario.level}" if scenario.level else "")
        for entry in unsound_seeds:
            click.echo(coloured(f"✗ {name} seed {entry['seed']}: {line(entry['problem'], 300)}"))
        if applies and not unsound_seeds:
            fair = f"; {surprise} is fair" if surprise else ""
            unproved = "solution checked" if scenario.task.definition else "rule checked, no proof stated"
            click.echo(coloured(f"✓ {name}: {'proved unique' if proved else unproved}{fair}"))
        if redrawn:
            click.echo(f"- {name}: {_why_redrawn(replace(scenario, seed=redrawn[0]), len(redrawn))}")
        for why, count in Counter(entry["why"] for entry in skipped).items():
            where = f" at {count:,} of {len(chosen_seeds):,} seeds" if len(chosen_seeds) > 1 else ""
            click.echo(f"- {name}: {surprise} does not apply{where}, since {line(why, 300)}")
    tasks = len({(scenario.env, scenario.task) for scenario in scenarios})
    levels_note = f" ({len(scenarios):,} levels in all)" if len(scenarios) > tasks else ""
    surprise_note = f"; {surprise} does not apply to {left_out:,}" if left_out else ""
    checked = f"{wording.count(tasks, 'task')}{levels_note} × {wording.count(len(chosen_seeds), 'seed')}"
    say(f"{checked}: {unsound:,} unsound{surprise_note}.")
    if unsound:
        raise click.exceptions.Exit(1)


def _why_redrawn(first: Scenario, count: int) -> str:
    """Says how many seeds were drawn again, and why the first was. Many would point to a wrong rule or generator."""
    assert first.problem.withdrawn is not None
    why = line(next(objections(first.problem.withdrawn)), 300)
    return f"{wording.count(count, 'seed')} drawn again; in the first draw of seed {first.seed}, {why}"


def _has_proof(scenario: Scenario) -> bool:
    return scenario.task.at(scenario.level).proof is not None
