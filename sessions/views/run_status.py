"""Puts a run's plan and progress into words, for both the shell and the app."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod

from banco.envs.catalog.item import feedback_name
from banco.envs.catalog.registry import Scenario
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs.plan import Run, is_priced
from banco.sessions.runs.progress import Progress, Tally
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line


def plan(run: Run) -> list[str]:
    """Returns lines that say what a run would play, and under which limits."""
    scenarios = run.scenarios
    tasks = list(dict.fromkeys(scenario.task.id for scenario in scenarios))
    feedbacks, langs = run.feedbacks, list(dict.fromkeys(scenario.lang for scenario in scenarios))
    are_twins = set(feedbacks) <= {"full", "none"}
    seeds = run.seeds or sorted({scenario.seed for scenario in scenarios})
    levels = sorted({scenario.level for scenario in scenarios})
    surprises = list(dict.fromkeys(scenario.surprise for scenario in scenarios if scenario.surprise))
    one_feedback = _factored_out(scenarios, len(feedbacks), lambda one: one.with_feedback("full"))
    problems = _factored_out(one_feedback, len(langs), lambda one: replace(one, lang="it"))
    amounts = "2 twins" if are_twins else f"{len(feedbacks)} amounts of feedback"
    fewest, most = min(map(run.reps_of, run.players)), max(map(run.reps_of, run.players))
    factors = [
        wording.count(len(run.players), "player"),
        *(_with_surprises(problems) if surprises else _tasks_and_levels(problems)),
        *([wording.count(len(langs), "language")] if len(problems) < len(one_feedback) else []),
        *([amounts] if len(one_feedback) < len(scenarios) else []),
        *([wording.count(len(run.seeds), "seed")] if run.seeds else []),
        wording.count(most, "repetition") if fewest == most else f"{fewest:,} to {most:,} repetitions",
    ]
    envs = ", ".join(dict.fromkeys(scenario.env for scenario in problems))
    sharing = "the twins" if are_twins else "the amounts"
    cap = "no spending cap" if run.max_cost is None else f"stops at {wording.dollars(run.max_cost)}"
    return [
        f"{wording.count(run.size, 'session')}: {' × '.join(factors)}",
        line(f"{' '.join(tasks)} of {envs}{_span('level', levels)}{_span('seed', seeds)}", 400),
        *([f"Surprises, one in a session: {', '.join(surprises)}"] if surprises else []),
        *([] if langs == ["it"] else [f"Languages: {', '.join(langs)}"]),
        *([] if are_twins else [f"Feedback: {', '.join(map(feedback_name, feedbacks))}"]),
        *([f"Paired: {sharing} share their turns up to the first ko, and pay for them once"] if run.paired else []),
        f"{run.concurrency} at once for each provider · {cap}",
    ]


def _factored_out(scenarios: Sequence[Scenario], size: int, key: Callable[[Scenario], Scenario]) -> Sequence[Scenario]:
    """Returns one scenario for each key if every key has `size` of them, and otherwise all the scenarios."""
    keys = list(dict.fromkeys(map(key, scenarios))) if size > 1 else scenarios
    return keys if len(keys) * size == len(scenarios) else scenarios


def _tasks_and_levels(scenarios: Sequence[Scenario]) -> list[str]:
    """Returns the factors that count the scenarios, such as "3 tasks" and "2 levels"."""
    tasks, levels = (
        len({replace(scenario, level=0) for scenario in scenarios}),
        len({scenario.level for scenario in scenarios}),
    )
    if tasks == len(scenarios):
        return [wording.count(tasks, "task")]
    if tasks * levels == len(scenarios):
        return [wording.count(tasks, "task"), wording.count(levels, "level")]
    return [f"{len(scenarios):,} levels of {wording.count(tasks, 'task')}"]


def _with_surprises(scenarios: Sequence[Scenario]) -> list[str]:
    """Returns the factors that count scenarios with surprises, or a plain total if they form no full grid."""
    sizes = {
        "task": len({(scenario.env, scenario.task) for scenario in scenarios}),
        "level": len({scenario.level for scenario in scenarios}),
        "seed": len({scenario.seed for scenario in scenarios}),
        "surprise": len({scenario.surprise for scenario in scenarios}),
    }
    if prod(sizes.values()) != len(scenarios):
        return [f"{len(scenarios):,} items of {wording.count(sizes['task'], 'task')}"]
    return [wording.count(size, name) for name, size in sizes.items() if size > 1 or name == "task"]


def _span(name: str, numbers: Sequence[int]) -> str:
    if not any(numbers):
        return ""
    return f", {name} {numbers[0]}" if len(numbers) == 1 else f", {name}s {numbers[0]} to {numbers[-1]}"


def readiness(spec: PlayerSpec) -> str:
    """Says whether a player can play: any missing key, its price and its endpoint."""
    return f"{wording.setup(spec.setup)} · {_key_and_price(spec)}" if spec.setup else _key_and_price(spec)


def _key_and_price(spec: PlayerSpec) -> str:
    if spec.is_agent:
        code = [f"code {spec.code} of {', '.join(name for name, _ in spec.files)}"] if spec.files else []
        ready = " · ".join([*code, f"at most {spec.timeout:g} s a session"])
        return line(f"cannot be started: {spec.obstacle}" if spec.obstacle else ready, 300)
    if not spec.is_model:
        return "free"
    price = "price known" if is_priced(spec) else "price unknown"
    if spec.price:
        price = f"${spec.price.input:g} in, ${spec.price.output:g} out per million tokens"
    return line(
        " · ".join([*([f"no key: set {spec.missing_key}"] if spec.missing_key else []), price, spec.endpoint]), 300
    )


def cost(tally: Tally) -> str:
    """Returns what was spent, as "over …" if some sessions have no known price."""
    if not tally.unpriced:
        return wording.dollars(tally.cost_usd)
    return f"over {wording.dollars(tally.cost_usd)}" if tally.cost_usd else wording.dollars(None)


def spending(progress: Progress) -> str:
    """Returns what a run has spent, out of its cap if it has one."""
    if progress.max_cost is not None and progress.counted_usd > progress.total.cost_usd + 1e-9:
        return f"an estimated {wording.dollars(progress.counted_usd)} of {wording.dollars(progress.max_cost)}"
    return cost(progress.total) + ("" if progress.max_cost is None else f" of {wording.dollars(progress.max_cost)}")


def bar(tally: Tally, width: int) -> tuple[str, str]:
    """Returns the filled part and the empty part of a progress bar."""
    full = width * min(tally.done, tally.planned) // max(tally.planned, 1)
    return "━" * full, "─" * (width - full)


def status(progress: Progress, seconds_left: float | None = None) -> str:
    """Returns a run's progress on one line."""
    total = progress.total
    parts = [
        f"{total.done:,} of {total.planned:,} done",
        f"{total.passed:,} passed",
        wording.count(total.errors, "error"),
    ]
    left = [] if seconds_left is None else [f"{wording.duration(seconds_left)} left"]
    return " · ".join([*parts, spending(progress), *left])


def left_to_play(run: Run, progress: Progress) -> str:
    """Returns a stored run's progress, and how many sessions a resume would play."""
    tallies = [progress.players[spec.name] for spec in run.active_players]
    return f"{status(progress)} · {sum(tally.planned - tally.done for tally in tallies):,} to play"


def state(progress: Progress, playing: bool) -> str:
    """Returns a symbol and a word or two for where a run stands."""
    if playing:
        return "● in play"
    if progress.total.done >= progress.total.planned:
        return "✓ complete"
    return "○ at its cap" if progress.capped else "○ unfinished"


def score(tally: Tally) -> str:
    """Returns how many sessions passed, how many do not count and why, and what they used."""
    left_out = {
        "with no grade": tally.stored - tally.done,
        "not played": tally.planned - tally.stored,
        "deleted and not played again": tally.deleted,
    }
    notes = [f"{number:,} {what}" for what, number in left_out.items() if number > 0]
    used = [f"{wording.tokens(tally.tokens)} tokens", cost(tally)] if tally.tokens or tally.cost_usd else []
    return " · ".join([f"passed {tally.passed:,} of {tally.done:,}", *notes, *used])


def template_hint(progress: Progress) -> str | None:
    """Says which players wrote their calls as text, and what the likely cause is. None if no player did."""
    affected = [
        f"{wording.player(player)} in {tally.calls_as_text:,} of {wording.count(tally.done, 'session')}"
        for player, tally in progress.players.items()
        if tally.calls_as_text
    ]
    if not affected:
        return None
    return (
        f"Calls were written as text, and never ran: {', '.join(affected)}."
        " The likely cause is the server's tool template: check it, then start a new run."
    )
