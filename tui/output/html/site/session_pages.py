"""Writes the page and the record of every session of a site, on several cores if there are many."""

import gzip
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice, zip_longest
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from banco.sessions.records import workers
from banco.sessions.records.record import to_record
from banco.sessions.reports.grouping import PlayerResults, grouped
from banco.sessions.reports.outcome_groups import Member, members, size
from banco.sessions.store.database import Store
from banco.tui.output.html import pages
from banco.tui.output.html.site import addresses, privacy
from banco.tui.output.html.site.links import Site

ARCHIVE = "records.jsonl.gz"
_BATCH = 25


class _Page(NamedTuple):
    """The sessions that one page shows, the one with more feedback first."""

    shown: tuple[str, ...]
    own: tuple[str, ...]
    """Those for which this is their page. The first gives it its address, and any other's address leads to it."""
    player: str
    """The public name under which they are reported."""


class _Written(NamedTuple):
    sessions: int
    without_record: int
    archive: bytes
    """Their records, as one member of a gzip file. Members that are joined make a valid file."""


@dataclass(frozen=True)
class _Writer:
    """Writes pages and records into a site's folder. It can be sent to another process."""

    folder: Path
    site: Site
    cleaner: privacy.Cleaner

    def write(self, store: Store, batch: Sequence[_Page]) -> _Written:
        records = [record for page in batch for record in self._write(store, page)]
        archive = gzip.compress(b"".join(records), compresslevel=4, mtime=0)
        sessions = sum(len(page.own) for page in batch)
        return _Written(sessions, sessions - len(records), archive)

    def _write(self, store: Store, page: _Page) -> Iterator[bytes]:
        """Writes one page, and yields each record that it writes."""
        sessions = {session_id: self.cleaner.session(store.load(session_id)) for session_id in page.shown}
        if len(sessions) > 1 and not all(one.has_turns for one in sessions.values()):  # there is nothing to line up
            for session_id in page.own:
                yield from self._write(store, _Page((session_id,), (session_id,), page.player))
            return
        logs, address = [one.log for one in sessions.values()], addresses.session(page.own[0])
        no_record = [one.log.id for one in sessions.values() if not one.has_record]
        values = pages.session_values(logs) | {"player": page.player, "no_record": no_record}
        values["only_the_outcome"] = not sessions[page.own[0]].has_turns
        html = self.site.render(address, "session.html", **values)
        self._save(address, (self.cleaner.page(html) if privacy.is_own_world(logs[0].item.world) else html).encode())
        for other in map(addresses.session, page.own[1:]):
            html = self.site.render(other, "forward.html", title=values["title"], to=address)
            self._save(other, html.encode())
        for session_id in page.own:
            if sessions[session_id].has_record:
                record = json.dumps(to_record(sessions[session_id].log), separators=(",", ":")).encode() + b"\n"
                self._save(addresses.record(session_id), record)
                yield record

    def _save(self, address: str, content: bytes) -> None:
        (self.folder / address).write_bytes(content)


def write(
    store: Store,
    players: Sequence[PlayerResults],
    folder: Path,
    site: Site,
    cleaner: privacy.Cleaner,
    advance: Callable[[int], None],
) -> None:
    """Writes the players' sessions, the archive of their records and its page. `advance` gets each batch's count."""
    for address in (addresses.session("id"), addresses.record("id")):
        (folder / address).parent.mkdir(parents=True, exist_ok=True)
    writer, wanted = _Writer(folder, site, cleaner), _pages(store, players)
    batches = iter(lambda: list(islice(wanted, _BATCH)), [])
    total, without_record = sum(size(player.groups) for player in players), 0
    results = workers.in_order(partial(writer.write, store), batches, workers.processes_for(total))
    with closing(results), (folder / ARCHIVE).open("wb") as archive:  # no process may write after an error
        for written in results:
            archive.write(written.archive)
            without_record += written.without_record
            advance(written.sessions)
        megabytes = archive.tell() / 1e6
    worlds = {group.item.world for player in players for group in player.groups}
    page = site.render(
        addresses.DOWNLOADS,
        "downloads.html",
        title="Downloads",
        archive=ARCHIVE,
        records=total - without_record,
        without_record=without_record,
        megabytes=megabytes,
        own_worlds=sorted(filter(privacy.is_own_world, worlds)),
    )
    (folder / addresses.DOWNLOADS).write_bytes(page.encode())


def _pages(store: Store, players: Sequence[PlayerResults]) -> Iterator[_Page]:
    """Yields every page. Those of one problem come together, in any language, so that it is generated only once."""
    player_of = {group: player for player in players for group in player.groups}
    for of_problem in grouped(player_of, attrgetter("item.world", "item.task", "item.level", "item.seed")).values():
        for groups in grouped(of_problem, lambda group: (group.item.in_base, player_of[group].name)).values():
            yield from _beside_twins(members(store, groups), player_of[groups[0]].base_name)


def _beside_twins(sessions: Iterable[Member], player: str) -> Iterator[_Page]:
    """Yields pages for one player's sessions of one item. Base is beside muto, and any other feedback beside base."""
    by_feedback = grouped(sessions, attrgetter("group.item.feedback"))
    base, muto = by_feedback.pop("full", []), by_feedback.pop("none", [])
    for left, right in _matched(base, muto):
        yield _Page(_ids(left or _last(base), right or _last(muto)), _ids(left, right), player)
    for others in by_feedback.values():
        for left, right in _matched(base, others):
            if right:
                yield _Page(_ids(left or _last(base), right), _ids(right), player)


def _ids(*sessions: Member | None) -> tuple[str, ...]:
    return tuple(session.id for session in sessions if session)


def _matched(left: Sequence[Member], right: Sequence[Member]) -> Iterator[tuple[Member | None, Member | None]]:
    """Pairs the sessions that share their first turns, and then the rest in the order in which they were played."""
    by_start = {member.start: member for member in right}
    pairs = {member.id: twin for member in left if (twin := by_start.pop(member.start, None))}
    taken = {twin.id for twin in pairs.values()}
    yield from ((member, pairs[member.id]) for member in left if member.id in pairs)
    yield from zip_longest((one for one in left if one.id not in pairs), (one for one in right if one.id not in taken))


def _last(sessions: Sequence[Member]) -> Member | None:
    return sessions[-1] if sessions else None
