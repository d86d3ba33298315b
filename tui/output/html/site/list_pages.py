"""Divides a list of sessions into pages, with one row for the sessions that went alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from banco.sessions.reports.grouping import task_of
from banco.sessions.reports.outcome_groups import OutcomeGroup
from banco.sessions.store.database import Store
from banco.sessions.store.listing_groups import in_played_order
from banco.sessions.views.subjects import Subjects
from banco.tui.output.html.site import privacy
from banco.tui.output.html.site.lists import OUTCOMES, Lists, SessionList

PAGE_SIZE = 200
_NEARBY = 3


class Row(NamedTuple):
    """Sessions of one player and item that have the same outcome and labels."""

    group: OutcomeGroup
    """The group of the first of them."""
    ids: Sequence[str]


@dataclass(frozen=True)
class ListPage:
    """One page of a list."""

    of: SessionList
    number: int
    counts: dict[str, int]
    """How many sessions of the whole list have each outcome."""
    rows: Sequence[Row]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def span(self) -> tuple[int, int]:
        """The places in the list of this page's first and last session."""
        return (self.number - 1) * PAGE_SIZE + 1, min(self.number * PAGE_SIZE, self.total)

    @property
    def pager(self) -> list[int]:
        """The pages to link to. The first links to all, so that any session is three clicks from a figure."""
        last = -(-self.total // PAGE_SIZE)
        if self.number == 1:
            return list(range(1, last + 1))
        return sorted({1, *range(max(self.number - _NEARBY, 1), min(self.number + _NEARBY, last) + 1), last})


class ListPages:
    """Reads the sessions of a site's lists. Failures come first, then the order is that of the players and tasks."""

    def __init__(self, store: Store, lists: Lists, subjects: Subjects) -> None:
        self._store, self._lists, self._tasks = store, lists, subjects.tasks
        self._player_places = {row.name: place for place, row in enumerate(subjects.rows)}
        self._task_places = {key: place for place, key in enumerate(subjects.tasks)}

    def of(self, listed: SessionList) -> Iterator[ListPage]:
        placed = sorted(((self._place(part[0]), part) for part in self._numbers(listed)), key=itemgetter(0))
        places, parts = [place for place, _ in placed], [part for _, part in placed]
        counts = Counter[str]()
        for group, numbers in parts:
            counts[OUTCOMES[group.passed]] += len(numbers)
        found = in_played_order(self._store, (numbers for _, numbers in parts))
        sessions = iter(sorted(((index, session_id) for index, session_id, *_ in found), key=itemgetter(0)))
        for number in range(1, max(-(-counts.total() // PAGE_SIZE), 1) + 1):
            rows = []
            for _, alike in groupby(islice(sessions, PAGE_SIZE), lambda session: places[session[0]]):
                indexes, ids = zip(*alike, strict=True)
                group = parts[indexes[0]][0]
                rows.append(Row(group, list(map(privacy.session_id, ids))))
            yield ListPage(listed, number, counts, rows)

    def _numbers(self, listed: SessionList) -> list[tuple[OutcomeGroup, Sequence[int]]]:
        """Returns each group that has sessions in the list, with their numbers in the store."""
        if listed.mistake is None:
            return [(group, group.numbers) for group in dict.fromkeys(listed.groups)]
        wanted = set(listed.mistake.numbers)
        failed = (group for group in self._tasks[task_of(listed.mistake.typical.session)].groups if group.passed == 0)
        return [(group, shared) for group in failed if (shared := list(wanted.intersection(group.numbers)))]

    def _place(self, group: OutcomeGroup) -> tuple[Any, ...]:
        item, player = group.item, self._player_places[self._lists.player_of(group).name]
        variant = item.level, item.surprise or "", item.seed, item.lang == "en", item.twin_name
        return list(OUTCOMES).index(group.passed), player, self._task_places[task_of(group)], variant, group.labels
