"""Groups sessions with identical outcomes. Every figure of a report is computed from these groups."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from copy import copy
from itertools import chain
from operator import add, attrgetter
from statistics import median
from typing import NamedTuple, TypeVar

from banco.sessions.reports.treatments import TREATMENTS, Treatment, treatment_of
from banco.sessions.reports.versions import Played
from banco.sessions.store.database import Store
from banco.sessions.store.listing import Summary
from banco.sessions.store.listing_groups import SessionGroup, Totals, durations, in_played_order

Key = TypeVar("Key", bound=Hashable)
_size_of: Callable[["OutcomeGroup"], int] = attrgetter("size")


class OutcomeGroup:
    """Sessions of one player and item that have the same outcome and labels."""

    def __init__(self, stored: SessionGroup) -> None:
        first = stored.first
        self.id, self.provenance = first.id, first.provenance  # these two describe only the first session
        self.item, self.player, self.version = first.item, first.player, first.version
        self.passed, self.labels, self.ending = first.passed, first.labels, first.ending
        self.nothing_to_do, self.shortcut = first.nothing_to_do, first.shortcut
        self.max_turns, self.other_words = first.max_turns, first.other_words
        self.treatment = treatment_of(first.item)
        self.is_priced = first.cost_usd is not None
        self.is_forked = bool(first.provenance.parent)
        self.numbers, self.size, self.totals = stored.numbers, len(stored.numbers), stored.totals
        self.earliest, self._latest = stored.earliest, stored.latest
        self.part_of: OutcomeGroup | None = None
        """The group that this one was taken from by `only`."""

    @property
    def latest(self) -> Played:
        """The newest session."""
        return Played(*self._latest, self.item, self.version)

    @property
    def has_recovered(self) -> bool:
        """Whether these sessions met a ko, went on and passed."""
        return bool(self.totals.kos and self.passed and "ended-on-ko" not in self.labels)

    @property
    def is_missing(self) -> bool:
        """Whether these sessions lack a grade that they should have. A model left in the debugger needs none."""
        is_abandoned = self.provenance.origin == "play" and self.ending != "error" and not self.player.is_person
        return self.passed is None and not is_abandoned

    def with_outcome(self, passed: int) -> "OutcomeGroup":
        """Returns a copy with this outcome, to work out what a missing grade could change."""
        group = copy(self)
        group.passed = passed
        return group

    def only(self, numbers: Sequence[int]) -> "OutcomeGroup":
        """Returns the group of just these of its sessions. It is for listing them: its `totals` stay the whole's."""
        if len(numbers) == self.size:
            return self
        group = copy(self)
        group.numbers, group.size, group.part_of = array("q", numbers), len(numbers), self
        return group

    def add(self, stored: SessionGroup) -> None:
        self.numbers += stored.numbers
        self.size = len(self.numbers)
        self.totals = Totals(*map(add, self.totals, stored.totals))
        self.earliest = min(filter(None, (self.earliest, stored.earliest)), default="")
        self._latest = max(self._latest, stored.latest)


class Member(NamedTuple):
    """One session of an outcome group."""

    id: str
    parent: str | None
    group: OutcomeGroup
    number: int

    @property
    def seed(self) -> int:
        return self.group.item.seed

    @property
    def start(self) -> str:
        """The id of the session that played its first turns. The sessions of one try in a paired run share it."""
        return self.parent or self.id


def merged(stored_groups: Iterable[SessionGroup], key_of: Callable[[Summary], Key]) -> list[tuple[Key, OutcomeGroup]]:
    """Merges the groups that SQL kept apart but no figure distinguishes, such as those of different runs.

    Groups for which `key_of` differs are never merged. Each is returned with that key.
    """
    groups: dict[tuple[Key, Hashable], OutcomeGroup] = {}
    for stored in stored_groups:
        first = stored.first
        # Equal players are one object, and a player cannot be hashed.
        player = id(first.player), first.provenance.origin, not first.provenance.parent, first.other_words
        problem = first.item, first.version, first.max_turns, first.nothing_to_do, first.shortcut
        outcome = first.passed, first.ending == "error", first.labels, not first.kos, first.cost_usd is None
        key = key_of(first), (*player, *problem, *outcome)
        if key in groups:
            groups[key].add(stored)
        else:
            groups[key] = OutcomeGroup(stored)
    return [(key, group) for (key, _), group in groups.items()]


def size(groups: Iterable[OutcomeGroup]) -> int:
    """Returns how many sessions the groups hold."""
    return sum(map(_size_of, groups))


def treatments_in(groups: Iterable[OutcomeGroup]) -> list[Treatment]:
    """Returns the treatments of these sessions in the order of preference. Those with no grade at all come last."""
    seen = {(group.treatment, group.passed is not None) for group in groups}
    in_order = [treatment for graded in (True, False) for treatment in TREATMENTS if (treatment, graded) in seen]
    return list(dict.fromkeys(in_order))


def members(store: Store, groups: Sequence[OutcomeGroup]) -> Iterator[Member]:
    """Yields the groups' sessions, in the order of run, seed and repetition."""
    for index, session_id, parent, number in in_played_order(store, (group.numbers for group in groups)):
        yield Member(session_id, parent, groups[index], number)


def session_ids(store: Store, groups: Sequence[OutcomeGroup]) -> list[str]:
    """Returns the ids of the groups' sessions, in the order of `members`."""
    return [session_id for _, session_id, *_ in in_played_order(store, (group.numbers for group in groups))]


def outcomes(store: Store, groups: Sequence[OutcomeGroup]) -> list[int | None]:
    """Returns whether each session passed, in the order of `members`."""
    if len({group.passed for group in groups}) == 1:
        return [groups[0].passed] * size(groups)
    return [groups[index].passed for index, *_ in in_played_order(store, (group.numbers for group in groups))]


def median_seconds(store: Store, groups: Iterable[OutcomeGroup]) -> float | None:
    """Returns the median time of a session, or None if all have been deleted since they were grouped."""
    seconds = list(durations(store, chain.from_iterable(group.numbers for group in groups)))
    return median(seconds) if seconds else None
