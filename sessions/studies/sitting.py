"""One participant's way through a study: consent, practice, then each task once."""

import time
from collections.abc import Callable, Sequence

from banco.envs.catalog.registry import locate
from banco.envs.contract.call import Call
from banco.sessions.playing.log import Filing
from banco.sessions.playing.session import Session
from banco.sessions.store import Store, studies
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
        self._code = studies.participant(store, study, code).code
        self.stopwatch = Stopwatch(clock=clock)
        self.session: Session | None = None
        self._position = 0

    @property
    def person(self) -> studies.Participant:
        return studies.participant(self._store, self.design.name, self._code)

    def progress(self) -> tuple[int, int]:
        """Tasks done, and tasks in all."""
        return studies.progress(self._store, self.design.name, self._code)[self._code]

    def consent(self) -> None:
        studies.consent(self._store, self.person)

    def finish_practice(self) -> None:
        studies.finish_practice(self._store, self.person)

    def open_task(self) -> Session:
        """The first task with no grade, where it was left. It is stored before it is shown: to see it is to try."""
        person = self.person
        self._position, thinking, stored, address = studies.next_assignment(self._store, person)
        if stored:
            self.session = Session(self._store.claim(stored), self._store.save)
            if self.session.current:
                self.session.finish_turn()
        else:
            filing = Filing("study", studies.run_name(person.study), repetition=1, blind=True)
            self.session = Session.start(locate(*address), person.player, filing, self._store.save)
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
        studies.keep_time(self._store, self.person, self._position, self.stopwatch.seconds)

    def leave(self) -> None:
        if self.session and not self.session.over:
            self.stopwatch.pause()
            self.keep_time()
            self.session.stop("interrupted")
        self.session = None

    def withdraw(self) -> None:
        self.leave()
        studies.withdraw(self._store, self.person)
