"""One participant's way through a study: consent, practice, then each task once."""

import time
from collections.abc import Callable, Sequence

from banco.envs.catalog.registry import locate
from banco.envs.contract.call import Call
from banco.sessions.playing.log import Filing, Player, now
from banco.sessions.playing.session import Session
from banco.sessions.store import Store
from banco.sessions.studies import registry

IDLE_SECONDS = 300.0


class Stopwatch:
    """Time on the current turn. It does not run while paused, and a long absence is taken back."""

    def __init__(self, seconds: float = 0.0, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._counted = clock, seconds
        self._last_sign: float | None = None

    @property
    def abandoned(self) -> bool:
        return self._last_sign is not None and self._clock() - self._last_sign > IDLE_SECONDS

    @property
    def seconds(self) -> float:
        if self._last_sign is None or self.abandoned:
            return self._counted
        return self._counted + self._clock() - self._last_sign

    def start(self) -> None:
        """Also for each sign that the person is still there."""
        self._counted, self._last_sign = self.seconds, self._clock()

    def pause(self) -> None:
        self._counted, self._last_sign = self.seconds, None

    def lap(self) -> float:
        self.start()
        seconds, self._counted = self._counted, 0.0
        return seconds


class Sitting:
    def __init__(self, store: Store, study: str, code: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._store, self._clock = store, clock
        self.design = registry.design_of(store, study)
        self._key = [study, registry.participant(store, study, code).code]
        self.stopwatch = Stopwatch(clock=clock)
        self.session: Session | None = None
        self._position = 0

    @property
    def person(self) -> registry.Participant:
        return registry.participant(self._store, *self._key)

    def progress(self) -> tuple[int, int]:
        """Tasks done, and tasks in all."""
        sql = f"SELECT count(passed), count(*) FROM {registry.ASSIGNED} WHERE a.study = ? AND a.code = ?"
        ((done, total),) = self._store.query(sql, self._key)
        return done, total

    def consent(self) -> None:
        self._mark("consented = coalesce(consented, ?)", now())

    def finish_practice(self) -> None:
        self._mark("practised = ?", 1)

    def open_task(self) -> Session:
        """The first task with no grade, where it was left. It is stored before it is shown: to see it is to try."""
        person = self.person
        sql = f"""SELECT position, a.env, a.task, a.seed, thinking, id FROM {registry.ASSIGNED}
                  WHERE a.study = ? AND a.code = ? AND passed IS NULL ORDER BY position LIMIT 1"""
        ((self._position, env, task, seed, thinking, stored),) = self._store.query(sql, self._key)
        if stored:
            self.session = Session(self._store.claim(stored), self._store.save)
            if self.session.current:
                self.session.finish_turn()
        else:
            filing = Filing("study", registry.run_name(person.study), repetition=1, blind=True)
            self.session = Session.start(locate(env, task, seed), Player(person.player), filing, self._store.save)
            self._store.save(self.session.log)
        self.stopwatch = Stopwatch(thinking, self._clock)
        return self.session

    def play(self, calls: Sequence[Call], text: str = "") -> None:
        assert self.session is not None
        with self._store.writing():
            self.session.play(calls, text, seconds=self.stopwatch.lap())
            self.keep_time()

    def keep_time(self) -> None:
        """Stores the time spent on a turn not yet sent, so that closing the window does not lose it."""
        with self._store.writing() as connection:
            sql = "UPDATE assignments SET thinking = ? WHERE study = ? AND code = ? AND position = ?"
            connection.execute(sql, [round(self.stopwatch.seconds, 3), *self._key, self._position])

    def leave(self) -> None:
        if self.session and not self.session.over:
            self.stopwatch.pause()
            self.keep_time()
            self.session.stop("interrupted")
        self.session = None

    def withdraw(self) -> None:
        """Erases all that the person did, forks of it included. Only the fact of the withdrawal stays."""
        self.leave()
        with self._store.writing() as connection:
            sql = "DELETE FROM sessions WHERE player = ?1 OR number IN (SELECT session FROM attempts WHERE actor = ?1)"
            connection.execute(sql, [self.person.player])
            connection.execute("UPDATE assignments SET thinking = 0 WHERE study = ? AND code = ?", self._key)
            self._mark("consented = NULL, practised = 0, withdrawn = ?", now()[:10])
        self._store.query("VACUUM")  # deleted rows would otherwise linger in the file's free pages
        self._store.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def _mark(self, assignment: str, value: object) -> None:
        with self._store.writing() as connection:
            connection.execute(
                f"UPDATE participants SET {assignment} WHERE study = ? AND code = ?", [value, *self._key]
            )
