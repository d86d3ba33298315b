"""The numbers of a report. Each keeps the sessions behind it. Every task weighs the same, however often played."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean, median

from banco.graders.statistics import Interval, difference_interval, pass_power, rate_interval
from banco.sessions.reports.trials import Entrant, Trial, grouped

MAX_K = 10
task_of = attrgetter("item.world", "item.task")


def graded(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.passed is not None]


def rate(trials: Sequence[Trial]) -> float | None:
    """Of the graded sessions, the share that passed."""
    passes = [trial.passed for trial in trials if trial.passed is not None]
    return sum(passes) / len(passes) if passes else None


@dataclass(frozen=True)
class Score:
    """A player in an environment, or in all those of one twin. With nothing graded, the figures are None."""

    entrant: Entrant
    env: str | None
    mute: bool
    trials: Sequence[Trial]
    attempted: int
    graded: int = 0
    passed: int = 0
    tasks: int = 0
    pass_rate: float | None = None
    interval: Interval | None = None
    repetitions: int = 0
    range: Interval | None = None
    pass_k: tuple[float, ...] = ()
    """For k from 1."""
    clean_rate: float | None = None
    floor: float | None = None
    kos: float | None = None
    turns: float | None = None
    tokens: float | None = None
    seconds: float | None = None
    cost_per_run_usd: float | None = None
    spent_usd: float | None = None


def score(entrant: Entrant, env: str | None, trials: Sequence[Trial]) -> Score:
    counted, spent = graded(trials), _money(trials, "spent_usd")
    if not counted:
        return Score(entrant, env, trials[0].item.mute, trials, len(trials), spent_usd=spent)
    tasks = list(grouped(counted, task_of).values())
    counts = [(sum(trial.passed or 0 for trial in tries), len(tries)) for tries in tasks]
    people = [trial.player.name for trial in counted] if entrant.kind == "people" else []
    rounds = [] if people else _rounds(trials)
    costs = [_money(tries, "cost_usd") for tries in tasks]
    return Score(
        entrant,
        env,
        trials[0].item.mute,
        trials,
        attempted=len(trials),
        graded=len(counted),
        passed=sum(passes for passes, _ in counts),
        tasks=len(tasks),
        pass_rate=pass_power(counts, 1),
        interval=rate_interval([trial.passed or 0 for trial in counted], list(map(task_of, counted)), people),
        repetitions=len(rounds),
        range=(min(rounds), max(rounds)) if rounds else None,
        pass_k=tuple(pass_power(counts, k) for k in range(1, min(MAX_K, *(n for _, n in counts)) + 1)),
        clean_rate=fmean(fmean("clean" in trial.labels for trial in tries) for tries in tasks),
        floor=fmean(fmean(trial.nothing_to_do for trial in tries) for tries in tasks),
        kos=fmean(trial.kos for trial in counted),
        turns=fmean(trial.turns for trial in counted),
        tokens=fmean(trial.tokens for trial in counted),
        seconds=median(trial.seconds for trial in counted),
        cost_per_run_usd=(
            None if None in costs else sum((cost or 0) / len(tries) for cost, tries in zip(costs, tasks, strict=True))
        ),
        spent_usd=spent,
    )


def _rounds(trials: Sequence[Trial]) -> list[float]:
    """The rate of each time through all the tasks. An ungraded session keeps its place, so that rounds stay aligned."""
    rates = map(rate, zip(*grouped(trials, task_of).values(), strict=False))
    return [found for found in rates if found is not None]


def _money(trials: Sequence[Trial], column: str) -> float | None:
    """Unknown if any session used tokens at no known price, or if none has a price at all."""
    if any(trial.tokens and trial.cost_usd is None for trial in trials) or all(t.cost_usd is None for t in trials):
        return None
    return float(sum(getattr(trial, column) or 0 for trial in trials))


@dataclass(frozen=True)
class Contrast:
    """Base minus muto, over what was graded in both: for a player, for a task, or for a player at a task."""

    entrant: Entrant | None
    task: str | None
    trials: Sequence[Trial]
    pairs: int
    base: float
    muto: float
    difference: float
    interval: Interval
    recovered_base: tuple[int, int]
    """Of the sessions that met a ko: how many passed, and how many there were."""
    recovered_muto: tuple[int, int]


def matched(entrant: Entrant, trials: Sequence[Trial]) -> list[list[Trial]]:
    """For each task, the graded sessions of the variants that were graded in both twins.

    A participant meets a variant in one twin only, and may drop out, so for people the task alone must match.
    """
    item = task_of if entrant.kind == "people" else attrgetter("item.in_base")
    both = (tries for tries in grouped(graded(trials), item).values() if _has_both(tries))
    return list(grouped((trial for tries in both for trial in tries), task_of).values())


def contrast(entrant: Entrant | None, task: str | None, pairs: Sequence[Sequence[Trial]]) -> Contrast:
    """Each of `pairs` holds sessions of both twins, and is one unit of the interval."""
    trials = [trial for tries in pairs for trial in tries]
    rates = list(map(_twin_rates, pairs))
    low, high = difference_interval([base - muto for base, muto in rates])
    if entrant and entrant.kind == "people":  # they are a sample too, so the interval must also hold across them
        each = [_twin_rates(own) for own in grouped(trials, attrgetter("player.name")).values() if _has_both(own)]
        across = difference_interval([base - muto for base, muto in each]) if each else (low, high)
        low, high = min(low, across[0]), max(high, across[1])
    base, muto = map(fmean, zip(*rates, strict=True))
    return Contrast(
        entrant, task, trials, len(pairs), base, muto, base - muto, (low, high), *map(_recovered, twins(trials))
    )


def twins(trials: Sequence[Trial]) -> tuple[list[Trial], list[Trial]]:
    return [trial for trial in trials if not trial.item.mute], [trial for trial in trials if trial.item.mute]


def failure_labels(trials: Sequence[Trial]) -> dict[str, int]:
    counts = Counter(label for trial in trials if trial.passed == 0 for label in trial.labels)
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


def _has_both(trials: Sequence[Trial]) -> bool:
    return len({trial.item.mute for trial in trials}) == 2


def _twin_rates(trials: Sequence[Trial]) -> tuple[float, float]:
    base, muto = twins(trials)
    return rate(base) or 0, rate(muto) or 0


def _recovered(trials: Sequence[Trial]) -> tuple[int, int]:
    met = [trial.passed or 0 for trial in trials if trial.kos]
    return sum(met), len(met)
