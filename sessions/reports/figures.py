"""Computes the numbers of a report from outcome groups. Every task weighs the same, however often it was played."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

from banco.graders.labels.ranking import ranked
from banco.graders.statistics import intervals
from banco.graders.statistics.intervals import Count, Interval, interval_on_similar_tasks, pass_power, rate_interval
from banco.sessions.reports.contrast import Contrast, contrast, count
from banco.sessions.reports.grouping import PlayerResults, grouped, task_and_level_of, task_of
from banco.sessions.reports.outcome_groups import OutcomeGroup, median_seconds, outcomes, size
from banco.sessions.reports.relabelling import OUTDATED
from banco.sessions.store.database import Store

MAX_K = 10
"""The largest k for which pass^k is given."""
ByItem = list[list[list[OutcomeGroup]]]
"""For each task, the groups of each of its items."""


@dataclass(frozen=True)
class Score:
    """A player's figures in one environment, or in all those of one twin. With nothing graded, they are None.

    `views/report_columns.py` says what each means, and gives it a column and a JSON name.
    """

    player: PlayerResults
    env: str | None
    mute: bool
    groups: Sequence[OutcomeGroup]
    attempted: int
    graded: int = 0
    passed: int = 0
    tasks: int = 0
    pass_rate: float | None = None
    interval: Interval | None = None
    """The 95% interval on similar tasks."""
    interval_these_tasks: Interval | None = None
    repetitions: int = 0
    range: Interval | None = None
    pass_k: tuple[float, ...] = ()
    """For k = 1, 2 and so on."""
    clean_rate: float | None = None
    floor: float | None = None
    """The do-nothing score."""
    kos: float | None = None
    turns: float | None = None
    tokens: float | None = None
    seconds: float | None = None
    """The median time of a session."""
    cost_per_run_usd: float | None = None
    spent_usd: float | None = None
    rank: int | None = None
    apart: str | None = None
    """Why the leaderboard gives it no rank."""
    shortcut: float | None = None
    """What `bot:shortcut` scores on the same items, if that is known for all of them."""


@dataclass(frozen=True)
class Feedback:
    """Base minus muto, on the items graded in both twins, for one player or for one task."""

    player: PlayerResults | None
    task: str | None
    groups: Sequence[OutcomeGroup]
    pairs: int
    base: float
    muto: float
    difference: float
    interval: Interval
    """The 95% interval on similar tasks or, for one task, with similar players."""
    interval_these_tasks: Interval
    recovered_base: tuple[int, int]
    """How many sessions passed after a ko, and how many met one."""
    recovered_muto: tuple[int, int]
    extra_turns: float | None
    """How much more a pass took in muto than in base, on the items passed in both."""
    extra_tokens: float | None


def graded(groups: Sequence[OutcomeGroup]) -> list[OutcomeGroup]:
    return [group for group in groups if group.passed is not None]


def twins(groups: Sequence[OutcomeGroup]) -> tuple[list[OutcomeGroup], list[OutcomeGroup]]:
    """Splits groups into those of base and those of muto."""
    return [group for group in groups if not group.item.mute], [group for group in groups if group.item.mute]


def rate(groups: Sequence[OutcomeGroup]) -> float | None:
    """Returns the pass rate of the graded sessions. Every task weighs the same, and so does every item within it."""
    by_item = _by_item(graded(groups))
    return intervals.rate(_counts(by_item)) if by_item else None


def lowest_rate(groups: Sequence[OutcomeGroup]) -> float:
    """Returns the pass rate if every missing grade turned out to be a failure."""
    by_item = _by_item([group for group in groups if group.passed is not None or group.is_missing])
    return intervals.rate(_counts(by_item)) if by_item else 0.0


def score(
    store: Store, player: PlayerResults, env: str | None, groups: Sequence[OutcomeGroup], full: bool = True
) -> Score:
    """Computes a player's figures from some of its groups.

    Without `full` it leaves out the time, the range and the repetitions, which have to read every session.
    """
    counted, spent, mute = graded(groups), _dollars(groups, "spent_usd"), groups[0].item.mute
    if not counted:
        return Score(player, env, mute, groups, size(groups), spent_usd=spent)
    by_item = _by_item(counted)
    counts = _counts(by_item)
    pass_rate = intervals.rate(counts)
    on_similar_tasks = interval_on_similar_tasks([intervals.rate([items]) for items in counts])
    if player.kind == "people":  # the participants are a sample too
        by_person = grouped(counted, attrgetter("player.name")).values()
        on_similar_tasks = _union(
            on_similar_tasks, interval_on_similar_tasks([count(person).rate for person in by_person])
        )
    rounds = _round_rates(store, groups) if full and player.kind != "people" else Counter[float]()
    fewest_tries = min(item.tries for items in counts for item in items)
    has_labels = not any(OUTDATED in group.labels for group in counted)
    has_shortcut = all(group.shortcut is not None for group in counted)
    return Score(
        player,
        env,
        mute,
        groups,
        attempted=size(groups),
        graded=size(counted),
        passed=count(counted).passes,
        tasks=len(by_item),
        pass_rate=pass_rate,
        interval=on_similar_tasks,
        interval_these_tasks=rate_interval(counts),
        repetitions=rounds.total(),
        range=(min(*rounds, pass_rate), max(*rounds, pass_rate)) if rounds else None,
        pass_k=tuple(pass_power(counts, k) for k in range(1, min(MAX_K, fewest_tries) + 1)),
        clean_rate=_share(by_item, lambda group: "clean" in group.labels) if has_labels else None,
        floor=_share(by_item, attrgetter("nothing_to_do")),
        kos=_mean(counted, "kos"),
        turns=_mean(counted, "turns"),
        tokens=_mean(counted, "tokens") if tokens_are_known(counted) else None,
        seconds=median_seconds(store, counted) if full else None,
        cost_per_run_usd=_cost_per_run(counted),
        spent_usd=spent,
        shortcut=_share(by_item, attrgetter("shortcut")) if has_shortcut else None,
    )


def across_twins(store: Store, player: PlayerResults) -> Contrast | None:
    """Sets a player's muto sessions (as A) against its base sessions (as B).

    People are matched on task and level, because a participant meets a variant in one twin only and may drop out.
    """
    base, muto = twins(player.groups)
    return contrast(store, muto, base, task_and_level_of if player.kind == "people" else attrgetter("item.in_base"))


def feedback(player: PlayerResults | None, task: str | None, both: Contrast) -> Feedback:
    """Computes base minus muto for a player or for a task. For a task, each entry of `both.tasks` is one player."""
    groups = [group for sides in both.items for side in sides for group in side]
    gain, pairs, interval = both.difference, len(both.tasks), both.on_similar_tasks
    if task and pairs == 1:  # with one player, only its tries are sampled
        pairs, interval = sum(min(map(size, sides)) for sides in both.items), gain.these_tasks
    if player and player.kind == "people":
        by_person = map(twins, grouped(groups, attrgetter("player.name")).values())
        if gains := [count(base).rate - count(muto).rate for base, muto in by_person if base and muto]:
            interval = _union(interval, interval_on_similar_tasks(gains, -1))
    base, muto = twins(groups)
    return Feedback(
        player,
        task,
        groups,
        pairs=pairs,
        base=gain.rate_b,
        muto=gain.rate_a,
        difference=gain.value,
        interval=interval,
        interval_these_tasks=gain.these_tasks,
        recovered_base=_recovered(base),
        recovered_muto=_recovered(muto),
        extra_turns=_extra_in_muto(both, "turns"),
        extra_tokens=_extra_in_muto(both, "tokens") if tokens_are_known(groups) else None,
    )


def failure_labels(groups: Sequence[OutcomeGroup]) -> dict[str, int]:
    """Returns how many failed sessions have each label, with causes before remarks."""
    counts = Counter[str]()
    for group in groups:
        if group.passed == 0:
            counts.update(dict.fromkeys(group.labels, group.size))
    return ranked(counts)


def cost_is_known(groups: Sequence[OutcomeGroup]) -> bool:
    """Returns whether some session has a cost, and no reply of a model lacks one."""
    return any(group.is_priced for group in groups) and not any(group.totals.unpriced for group in groups)


def tokens_are_known(groups: Sequence[OutcomeGroup]) -> bool:
    """Returns False if only some replies came with a count of tokens, since that part would pass for the whole."""
    return not (any(group.totals.uncounted for group in groups) and any(group.totals.tokens for group in groups))


def _by_item(groups: Sequence[OutcomeGroup]) -> ByItem:
    return [list(grouped(task, attrgetter("item")).values()) for task in grouped(groups, task_of).values()]


def _counts(by_item: ByItem) -> list[list[Count]]:
    return [[count(item) for item in task] for task in by_item]


def _share(by_item: ByItem, test: Callable[[OutcomeGroup], object]) -> float:
    """Returns the share of sessions that meet a test, weighed as the pass rate is so that the two can be compared."""
    return intervals.rate([Count(size(filter(test, item)), size(item)) for item in task] for task in by_item)


def _sum(groups: Sequence[OutcomeGroup], name: str) -> float:
    """Adds up one field of the groups' `Totals`."""
    return float(sum(map(attrgetter(f"totals.{name}"), groups)))


def _mean(groups: Sequence[OutcomeGroup], name: str) -> float:
    return _sum(groups, name) / size(groups)


def _dollars(groups: Sequence[OutcomeGroup], name: str) -> float | None:
    return _sum(groups, name) if cost_is_known(groups) else None


def _cost_per_run(groups: Sequence[OutcomeGroup]) -> float | None:
    """Returns the cost of playing each task once, or None if that of any task is unknown."""
    tasks = grouped(groups, task_of).values()
    return sum(_mean(task, "cost_usd") for task in tasks) if all(map(cost_is_known, tasks)) else None


def _round_rates(store: Store, groups: Sequence[OutcomeGroup]) -> Counter[float]:
    """Counts the rounds that have each pass rate. A round is one time through all the tasks.

    A run's ungraded session keeps its place, so that the rounds stay aligned, and counts as its task's rate.
    """
    in_rounds = (group for group in groups if group.passed is not None or group.provenance.run)
    task_rates, task_outcomes = [], []
    for task in grouped(in_rounds, task_of).values():
        if (task_rate := rate(task)) is not None:
            task_rates.append(task_rate)
            task_outcomes.append(outcomes(store, task))
    return Counter(
        fmean([task_rate if passed is None else passed for passed, task_rate in zip(passes, task_rates, strict=True)])
        for passes in zip(*task_outcomes, strict=False)
        if passes.count(None) < len(passes)
    )


def _extra_in_muto(both: Contrast, name: str) -> float | None:
    """Returns how many more turns or tokens a pass took in muto. Failures are left out, since giving up is cheap."""
    by_task = []
    for items in both.tasks:
        passes = ([[group for group in side if group.passed] for side in sides] for sides in items)
        if gaps := [_mean(muto, name) - _mean(base, name) for muto, base in passes if muto and base]:
            by_task.append(fmean(gaps))
    return fmean(by_task) if by_task else None


def _union(first: Interval, second: Interval) -> Interval:
    return min(first[0], second[0]), max(first[1], second[1])


def _recovered(groups: Sequence[OutcomeGroup]) -> tuple[int, int]:
    """Returns how many sessions went on after a ko and passed, and how many met a ko."""
    met_a_ko = [group for group in groups if group.totals.kos]
    return size(group for group in met_a_ko if group.has_recovered), size(met_a_ko)
