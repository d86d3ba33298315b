"""Compares the pass rates of two sides, item by item: two players, two runs, two twins, or people and a model."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

from banco.graders.statistics.intervals import Count, Difference, Interval, Pair, difference, interval_on_similar_tasks
from banco.sessions.reports.grouping import grouped, task_of
from banco.sessions.reports.outcome_groups import Member, OutcomeGroup, members
from banco.sessions.reports.treatments import in_italian
from banco.sessions.store.database import Store

Sides = tuple[list[OutcomeGroup], list[OutcomeGroup]]
"""The graded sessions of A and of B at one item."""


@dataclass(frozen=True)
class Contrast:
    """Two sides on the items that both have a grade for."""

    tasks: Sequence[Sequence[Sides]]
    """The items of each task."""
    difference: Difference
    """B's pass rate minus A's."""

    @classmethod
    def of(cls, store: Store, tasks: Sequence[Sequence[Sides]]) -> "Contrast":
        return cls(tasks, difference([_pairs(store, items) for items in tasks]))

    @property
    def items(self) -> list[Sides]:
        return [sides for items in self.tasks for sides in items]

    @property
    def on_similar_tasks(self) -> Interval:
        """The 95% interval of the difference on similar tasks."""
        return interval_on_similar_tasks(
            [fmean(count(b).rate - count(a).rate for a, b in items) for items in self.tasks], -1
        )


def contrast(
    store: Store, a: Sequence[OutcomeGroup], b: Sequence[OutcomeGroup], key: Callable[[OutcomeGroup], Hashable]
) -> Contrast | None:
    """Matches the graded sessions of A and B that have the same `key`. Returns None if there are none."""
    of_a, of_b = (grouped((group for group in side if group.passed is not None), key) for side in (a, b))
    tasks: dict[Hashable, list[Sides]] = {}
    for item, groups in of_a.items():
        if item in of_b:
            tasks.setdefault(task_of(groups[0]), []).append((groups, of_b[item]))
    return Contrast.of(store, list(tasks.values())) if tasks else None


def count(graded: Sequence[OutcomeGroup]) -> Count:
    """Returns the number of passes and of tries."""
    passes = tries = 0
    for group in graded:
        tries += group.size
        passes += group.size if group.passed else 0
    return Count(passes, tries)


def _pairs(store: Store, items: Sequence[Sides]) -> list[Pair]:
    """Returns the counts at each item of a task, and says which items are not independent.

    In a paired run the sessions with less feedback are forked from one, which may be on either side or on neither.
    """
    groups = [group for sides in items for side in sides for group in side]
    forked = {in_italian(group.item.in_base) for group in groups if group.is_forked}
    if not forked:
        return [Pair(count(a), count(b), None, None) for a, b in items]
    sessions = grouped(members(store, groups), attrgetter("group"))
    pairs = []
    for a, b in items:
        of_a, of_b = ([session for group in side for session in sessions.get(group, ())] for side in (a, b))
        problem = in_italian(a[0].item.in_base)
        differing = discordant(of_a, of_b, attrgetter("passed"))
        pairs.append(Pair(count(a), count(b), differing, problem if problem in forked else None))
    return pairs


def discordant(a: Sequence[Member], b: Sequence[Member], outcome: Callable[[OutcomeGroup], object]) -> int | None:
    """Returns how many pairs with a shared start ended differently, or None unless every session is in such a pair."""
    of_a, of_b = ({session.start: outcome(session.group) for session in side} for side in (a, b))
    if len(a) == len(b) == len(of_a) and of_a.keys() == of_b.keys():
        return sum(ending != of_b[start] for start, ending in of_a.items())
    return None
