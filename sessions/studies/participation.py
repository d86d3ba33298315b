"""Stores what one participant does in a study: their consent, their turns and their drafts. `flow` sets the order."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from banco.envs.catalog.registry import locate
from banco.envs.contract.call import Call
from banco.sessions.core.log import Interface, Log, Provenance
from banco.sessions.core.session import Session
from banco.sessions.store import studies, writer
from banco.sessions.store.connection import StoreError, Withdrawn
from banco.sessions.store.database import Store
from banco.sessions.store.writer import Taken
from banco.sessions.studies import registry
from banco.sessions.studies.stopwatch import Stopwatch
from banco.sessions.studies.views import Draft


class Participation:
    """One participant's state in one window. Each change is stored at once."""

    def __init__(
        self,
        store: Store,
        study: str,
        code: str,
        clock: Callable[[], float] = time.monotonic,
        interface: Interface = "terminal",
    ) -> None:
        self._store, self._clock, self._interface = store, clock, interface
        self.design = registry.design_of(store, study)
        self._code = studies.participant(store, study, code).code
        self.lang = studies.languages(store, study, self._code)[self._code]
        """The language of everything that this person reads."""
        self.gloss = self.design.gloss and self.lang != "en"
        self.stopwatch = Stopwatch(clock=clock)
        self.session: Session | None = None
        self.draft: Draft | None = None
        self._position = 0
        self._unstored: tuple[Sequence[Call], str, float] | None = None
        self._failed_at: tuple[str, int] | None = None
        """The session's id and number of turns when the database last failed."""

    @property
    def person(self) -> studies.Participant:
        return studies.participant(self._store, self.design.name, self._code)

    def progress(self) -> tuple[int, int]:
        """Returns the number of tasks done, and the number in all."""
        return studies.progress(self._store, self.design.name, self._code)[self._code]

    def consent(self) -> None:
        studies.consent(self._store, self.person)

    def finish_practice(self) -> None:
        studies.finish_practice(self._store, self.person)

    @property
    def resumes(self) -> bool:
        """Whether the next task has been opened before."""
        assignment = studies.next_assignment(self._store, self.person)
        return bool(assignment and assignment.session)

    def unattended_task(self) -> tuple[str, int, Draft | None] | None:
        """Returns the session id, number of turns and draft of a task that was begun and that no window has."""
        assignment = studies.next_assignment(self._store, self.person)
        if assignment and assignment.session:
            self._store.notice_dead_owners()
            if (turns := studies.unattended_turns(self._store, assignment.session)) is not None:
                return assignment.session, turns, assignment.draft
        return None

    def open_task(self, window: str | None = None) -> Session:
        """Opens the first task that has no grade, where it was left, even if another window has it.

        The session is stored before it is shown, because seeing a task counts as trying it.
        """
        with self._store.writing():
            person = self.person
            if (assignment := studies.next_assignment(self._store, person)) is None:
                raise Taken("The last task was finished in another window.")
            studies.note_activity(self._store, person)
            if assignment.session:
                session = Session(self._store.claim(assignment.session, by_force=True), self._store.save)
                if session.current:
                    session.finish_turn()
            else:
                run = studies.run_name(person.study)
                provenance = Provenance(
                    "study", run, repetition=1, blind=True, gloss=self.gloss, window=window, interface=self._interface
                )
                scenario = registry.checked(self._store, self.design, locate(*assignment.address))
                session = Session.start(scenario, person.player, provenance, self._store.save)
                self._store.save(session.log)
        self.session, self._position = session, assignment.position
        if self._failed_at != _id_and_turns(session):
            self.stopwatch = Stopwatch(assignment.thinking, self._clock)
            self.draft, self._unstored = assignment.draft, None
        self._failed_at = None
        if self._unstored:
            self._store_turn(*self._unstored)
        return session

    def play(self, calls: Sequence[Call], text: str = "", draft: Draft | None = None) -> None:
        """Plays and stores a turn, with the draft that remains after it.

        If the database fails, the turn is played when the task is opened again.
        """
        self.draft = draft
        self._store_turn(calls, text, self.stopwatch.lap())

    def keep(self) -> None:
        """Stores the draft and the time of a turn not yet sent, so that closing the window loses neither."""
        if self.session and not self.session.over:
            with self._writing(self.session):
                studies.keep_unsent(self._store, self.person, self._position, self.stopwatch.seconds, self.draft)
                studies.note_activity(self._store, self.person)

    def check(self) -> None:
        """Raises if the person has withdrawn, or another window has taken the task."""
        if self.person.withdrawn:
            self.session = self.draft = self._unstored = None
            raise Withdrawn
        if self.session and not self.session.over and not self._store.owns(self.session.log.id):
            self.session = None
            raise Taken("Another window has taken this task over.")

    def leave(self) -> None:
        """Stores the draft, and marks an unfinished task as interrupted."""
        self.stopwatch.pause()
        if (session := self.session) and not session.over:
            with self._writing(session):
                # This is no activity of theirs: a server also lets go of someone who left long ago.
                studies.keep_unsent(self._store, self.person, self._position, self.stopwatch.seconds, self.draft)
                session.stop("interrupted")
        self.session = None

    def withdraw(self, erase: bool = True) -> None:
        self.session = None
        studies.withdraw(self._store, self.person, erase)

    def _store_turn(self, calls: Sequence[Call], text: str, seconds: float) -> None:
        assert self.session is not None
        self._unstored = calls, text, seconds
        with self._writing(self.session):
            self._record_interface(self.session.log)
            self.session.play(calls, text, seconds=seconds)
            draft = None if self.session.over else self.draft
            studies.keep_unsent(self._store, self.person, self._position, 0.0, draft)
            studies.note_activity(self._store, self.person)
        self._unstored = None

    def _record_interface(self, log: Log) -> None:
        """Records that the next turn comes from this interface. If earlier turns have none, it stays unknown."""
        before = log.provenance.interface
        if before == self._interface or (before is None and log.turns):
            return
        log.provenance = replace(log.provenance, interface="both" if log.turns else self._interface)
        with self._store.writing() as connection:
            writer.update(connection, "sessions", {"interface": log.provenance.interface}, {"id": log.id})

    @contextmanager
    def _writing(self, session: Session) -> Iterator[None]:
        """Opens a transaction if this window still has the task.

        After a failure the session is dropped, since it is ahead of the database.
        """
        place = _id_and_turns(session)
        try:
            with self._store.writing():
                self.check()
                yield
        except StoreError:
            self.stopwatch.pause()
            self.session, self._failed_at = None, place
            raise


def _id_and_turns(session: Session) -> tuple[str, int]:
    return session.log.id, len(session.log.turns)
