"""Who plays a cell is settled in the database, before any request, so processes can share a run."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from banco.sessions.playing.forks import fork, whole_turns
from banco.sessions.playing.log import Filing, Log
from banco.sessions.playing.session import Session
from banco.sessions.runs.plan import Cell, Run
from banco.sessions.store import Store
from banco.sessions.store.writer import Taken

SETTLED = "(passed IS NOT NULL OR coalesce(error_kind, 'provider') != 'provider')"
"""SQL: a session that is never played again. A model's own fault is a result, and a second try would be help."""


class Found(NamedTuple):
    id: str
    settled: bool
    in_play: bool


def find(store: Store, run: Run, cell: Cell) -> Found | None:
    sql = f"""SELECT id, {SETTLED}, owner IS NOT NULL FROM sessions
              WHERE run = ? AND NOT imported AND player = ? AND env = ? AND task = ? AND seed = ? AND repetition = ?"""
    scenario = cell.scenario
    key = [run.name, cell.spec.name, scenario.env, scenario.task.id, scenario.seed, cell.repetition]
    return next((Found(*row) for row in store.query(sql, key)), None)


def unsettled(store: Store, run: Run) -> Iterator[Cell]:
    return (cell for cell in run.cells() if not ((found := find(store, run, cell)) and found.settled))


def begin(run: Run, cell: Cell) -> Session:
    return Session.start(cell.scenario, cell.spec.player, Filing("run", run.name, cell.repetition))


def split(store: Store, run: Run, cell: Cell) -> Session | None:
    """The mute twin of a paired cell, from its stored base. None until that has met a ko or is settled."""
    found = find(store, run, cell._replace(scenario=cell.scenario.twin))
    if found is None or found.in_play:
        return None
    base = store.load(found.id)
    ko, whole = base.first_ko_turn, whole_turns(base)
    if (ko > whole) if ko else not found.settled:
        return None
    session = fork(base, ko or whole, twin=True, filing=Filing("paired", run.name, cell.repetition))
    if base.error and not ko:
        _share_fault(base, session)
    return session


def create(store: Store, session: Session) -> bool:
    """False if another process stored this cell first."""
    try:
        store.save(session.log)
    except Taken:
        return False
    session.save = store.save
    return True


def claim(store: Store, run: Run, cell: Cell) -> Session | None:
    """A stored session that has turns left to play, unless another process has it."""
    store.notice_dead_owners()
    with store.writing():  # or it could be settled between the look and the claim
        found = find(store, run, cell)
        if found is None or found.settled or found.in_play:
            return None
        log = store.claim(found.id)
    return Session(log, store.save, cell.scenario)


def _share_fault(base: Log, twin: Session) -> None:
    """The request that failed was the same in both twins, and so is the outcome."""
    twin.log.attempts.append(replace(base.attempts[-1], copied=True))
    twin.stop("error", base.error)
