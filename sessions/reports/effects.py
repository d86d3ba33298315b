"""Measures what the language and the amount of feedback do to a player, on identical problems."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from operator import attrgetter

from banco.envs.contract.results import FEEDBACKS, LANGUAGES, Feedback
from banco.graders.statistics import intervals
from banco.graders.statistics.intervals import Count, Difference, Interval, Pair
from banco.sessions.reports.contrast import Contrast, Sides, contrast, discordant
from banco.sessions.reports.figures import graded
from banco.sessions.reports.grouping import PlayerResults, by_surprise, grouped, task_and_level_of, task_of
from banco.sessions.reports.outcome_groups import Member, OutcomeGroup, members
from banco.sessions.reports.treatments import USUAL, in_italian
from banco.sessions.reports.versions import shared_versions
from banco.sessions.store.database import Store

ProblemKey = Callable[[OutcomeGroup], Hashable]
Tries = Mapping[Feedback, Sequence[Member]]
"""The sessions of one problem that met a ko, for each amount of feedback."""


@dataclass(frozen=True)
class LanguageGap:
    """A player's pass rate in Italian minus that in English, with one amount of feedback."""

    player: PlayerResults
    contrast: Contrast
    """English is its side A, and Italian its side B."""

    @property
    def sides(self) -> list[Sides]:
        """The Italian and the English sessions of each problem."""
        return [(italian, english) for english, italian in self.contrast.items]

    @property
    def groups(self) -> list[OutcomeGroup]:
        return [group for sides in self.sides for side in sides for group in side]


@dataclass(frozen=True)
class Recovery:
    """How often a player went on after its first ko and passed, with one amount of feedback."""

    player: PlayerResults
    groups: Sequence[OutcomeGroup]
    """Exactly the sessions that were counted."""
    sides: list[Sides]
    """For each problem, the sessions with the most feedback and those with this amount, or else with the least."""
    count: Count
    rate: float
    interval_these_tasks: Interval
    interval: Interval
    """The 95% interval on similar tasks."""
    tasks: int
    shared_starts: int
    """How many of the sessions have the same turns, up to the first ko, as one with each other amount."""
    change: Difference | None
    """This amount minus the most feedback that the player had. It is None for that amount itself."""


def measure(store: Store, players: Sequence[PlayerResults]) -> tuple[list[LanguageGap], list[Recovery]]:
    """Takes players with all their treatments, and returns the figures that their sessions allow."""
    players = [player for player in players if any(group.treatment != USUAL for group in player.groups)]
    versions = shared_versions(store, (group.latest for player in players for group in player.groups))
    gaps: list[LanguageGap] = []
    recoveries: list[Recovery] = []

    def problem_of(group: OutcomeGroup) -> Hashable:
        return in_italian(group.item.in_base), versions[group.item, group.version]

    for player in (part for whole in players for part in by_surprise(whole)):
        # A participant meets a problem only once, so people are matched on task and level.
        key = task_and_level_of if player.kind == "people" else problem_of
        played = grouped(graded(player.groups), attrgetter("item.lang", "item.feedback"))
        for feedback in FEEDBACKS:
            if both := contrast(store, played.get(("en", feedback), []), played.get(("it", feedback), []), key):
                gaps.append(LanguageGap(player, both))
        for lang in LANGUAGES:
            with_ko = [group for amount in FEEDBACKS for group in played.get((lang, amount), []) if group.totals.kos]
            recoveries += _recoveries(store, player, with_ko, key)
    return gaps, recoveries


def _recoveries(
    store: Store, player: PlayerResults, with_ko: Sequence[OutcomeGroup], key: ProblemKey
) -> Iterator[Recovery]:
    """Yields the recovery at each amount of feedback, on the problems at which every amount met a ko.

    Until its first ko a player cannot tell the amounts apart, so leaving out the sessions without one favours none.
    """
    problems = list(grouped(with_ko, key).values())
    if not (amounts := _amounts_to_compare(problems)):
        return
    sessions = grouped(members(store, with_ko), attrgetter("group"))
    by_task: dict[Hashable, list[Tries]] = {}
    for groups in problems:
        tries = grouped((one for group in groups for one in sessions.get(group, ())), attrgetter("group.item.feedback"))
        if tries.keys() >= set(amounts):
            tries = {amount: tries[amount] for amount in amounts}
            by_task.setdefault(task_of(groups[0]), []).append(_with_shared_start(tries) or tries)
    if by_task:  # the sessions may have been deleted since they were grouped
        yield from (_recovery(player, list(by_task.values()), amount, amounts[0]) for amount in amounts)


def _amounts_to_compare(problems: Sequence[Sequence[OutcomeGroup]]) -> tuple[Feedback, ...]:
    """Returns the most amounts of feedback that have a problem in common and, of several such sets, the widest.

    Base and muto alone are not enough, since the table of feedback already compares those.
    """
    played = [{group.item.feedback for group in groups} for groups in problems]
    candidates = (amounts for count in (4, 3, 2) for amounts in combinations(FEEDBACKS, count))
    reach = {amounts: sum(had >= set(amounts) for had in played) for amounts in candidates}
    usable = (amounts for amounts in reach if reach[amounts] and amounts != ("full", "none"))
    return max(usable, key=lambda amounts: (len(amounts), reach[amounts]), default=())


def _with_shared_start(tries: Tries) -> Tries | None:
    """Returns only the sessions whose start was continued with every amount of feedback, or None if there are none."""
    starts = set.intersection(*({session.start for session in sessions} for sessions in tries.values()))
    if not starts:
        return None
    return {amount: _regrouped([one for one in sessions if one.start in starts]) for amount, sessions in tries.items()}


def _regrouped(sessions: Sequence[Member]) -> list[Member]:
    """Returns the same sessions in groups that hold no others, so that a figure leads only to what it counted."""
    by_group = grouped(sessions, attrgetter("group"))
    narrowed = {group: group.only([session.number for session in kept]) for group, kept in by_group.items()}
    return [session._replace(group=narrowed[session.group]) for session in sessions]


def _recovery(player: PlayerResults, tasks: Sequence[Sequence[Tries]], amount: Feedback, most: Feedback) -> Recovery:
    problems = [tries for task in tasks for tries in task]
    counts = [[_count(tries[amount]) for tries in task] for task in tasks]
    sessions = [session for tries in problems for session in tries[amount]]
    pairs = [[_pair(tries[most], tries[amount]) for tries in task] for task in tasks]
    less = list(problems[0])[-1] if amount == most else amount
    return Recovery(
        player,
        _groups(sessions),
        [(_groups(tries[most]), _groups(tries[less])) for tries in problems],
        _count(sessions),
        rate=intervals.rate(counts),
        interval_these_tasks=intervals.rate_interval(counts),
        interval=intervals.interval_on_similar_tasks([intervals.rate([items]) for items in counts]),
        tasks=len(tasks),
        shared_starts=sum(len(tries[amount]) for tries in problems if _with_shared_start(tries)),
        change=None if amount == most else intervals.difference(pairs),
    )


def _groups(sessions: Sequence[Member]) -> list[OutcomeGroup]:
    return list(dict.fromkeys(session.group for session in sessions))


def _count(sessions: Sequence[Member]) -> Count:
    return Count(sum(session.group.has_recovered for session in sessions), len(sessions))


def _pair(a: Sequence[Member], b: Sequence[Member]) -> Pair:
    return Pair(_count(a), _count(b), discordant(a, b, attrgetter("has_recovered")))
