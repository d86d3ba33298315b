"""Finds, creates and claims the session of each cell of a run.

The database decides who plays a cell, before any request is sent, so several processes can share a run.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from banco.envs.contract.results import Feedback
from banco.sessions.core.fault_rules import MEMORY_LOST
from banco.sessions.core.forks import complete_turn_count, fork
from banco.sessions.core.log import Log, Provenance
from banco.sessions.core.session import Session
from banco.sessions.runs.plan import Cell, Run
from banco.sessions.store import runs
from banco.sessions.store.database import Store
from banco.sessions.store.writer import Taken


def find(store: Store, run: Run, cell: Cell) -> runs.CellSession | None:
    """Returns what is stored for a cell, or None."""
    return runs.cell(store, run.name, cell.spec.name, cell.scenario.item, cell.repetition)


def unfinished(store: Store, run: Run) -> Iterator[Cell]:
    """Returns the cells that still have to be played."""
    return (cell for cell in run.cells() if not ((stored := find(store, run, cell)) and stored.settled))


def begin(run: Run, cell: Cell) -> Session:
    """Starts an unsaved session for a cell."""
    provenance, max_turns = Provenance("run", run.name, cell.repetition), cell.spec.turn_limit(cell.scenario.world)
    return Session.start(cell.scenario, cell.spec.player, provenance, max_turns=max_turns)


def fork_paired(store: Store, run: Run, cell: Cell, sources: Sequence[Feedback]) -> Session | None:
    """Forks a paired cell at the first ko of its base. Returns None until the base has met a ko or is settled.

    The base is the same cell with the first amount of feedback in `sources` whose session has not been deleted.
    """
    for feedback in sources:
        stored = find(store, run, cell.with_feedback(feedback))
        if stored is None or stored.in_play:
            return None
        if stored.id is not None:
            break
    else:  # there is nothing left to split from
        return begin(run, cell)
    base = store.load(stored.id)
    ko, complete_turns = base.first_ko_turn, complete_turn_count(base)
    if (ko > complete_turns) if ko else not stored.settled:
        return None
    provenance = Provenance("paired", run.name, cell.repetition)
    session = fork(base, ko or complete_turns, feedback=cell.scenario.feedback, provenance=provenance)
    if base.error and not ko:
        _share_fault(base, session)
    return session


def create(store: Store, session: Session) -> bool:
    """Stores a cell's new session. Returns False if another process stored that cell first."""
    try:
        store.save(session.log)
    except Taken:
        return False
    session.save = store.save
    return True


def claim(store: Store, run: Run, cell: Cell) -> Session | None:
    """Claims and returns a cell's unfinished session, or returns None if there is none or another process has it."""
    store.notice_dead_owners()
    with store.writing():  # otherwise another process could finish the session between finding and claiming it
        stored = find(store, run, cell)
        if stored is None or stored.id is None or stored.settled or stored.in_play:
            return None
        log = store.claim(stored.id)
    return Session(log, store.save, cell.scenario)


def start_afresh(store: Store, run: Run, cell: Cell, interrupted: Session) -> Session | None:
    """Deals with a claimed session whose command is gone, and returns the session that now fills the cell.

    A try that had reached its end or lost its goal keeps the cell, since a second try would hide a failure. Any other
    has no grade: it stays stored outside the run, and a new session takes its place. Returns None if another process
    stored that one first.
    """
    interrupted.finish_turn()  # the command had already decided on this turn
    if not interrupted.over and interrupted.log.lost:
        interrupted.stop("error", (MEMORY_LOST, "The command was interrupted when its goal was already out of reach."))
    if interrupted.over:
        return interrupted
    interrupted.stop("interrupted")
    runs.vacate_cell(store, interrupted.log.id)
    return session if create(store, session := begin(run, cell)) else None


def _share_fault(base: Log, twin: Session) -> None:
    """Ends the twin with its base's fault, since the request that failed was the same in both."""
    twin.log.attempts.append(replace(base.attempts[-1], copied=True))
    twin.stop("error", base.error)
