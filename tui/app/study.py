"""The app of a study's participant. It leads from consent, through a practice task, to the last task."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.binding import BindingType

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError
from banco.envs.worlds.practice import PRACTICE
from banco.sessions.core.log import Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.store.connection import DiskError, StoreError, Withdrawn
from banco.sessions.store.writer import Taken
from banco.sessions.studies.participation import Participation
from banco.sessions.studies.texts import Texts
from banco.tui.app.base import BaseApp
from banco.tui.screens.study.card import Card
from banco.tui.screens.study.desk import Desk, last_turn
from banco.tui.widgets import keys
from banco.tui.widgets.frame.fitted_text import Drawing

_MIN_COLUMNS, _MIN_ROWS = 48, 20
_SAVE_SECONDS = 5.0
_WATCH_SECONDS = 0.5
_WITHDRAW = {"withdraw": "withdraw"}
_LEAVE = {"leave": "leave", **_WITHDRAW}


class StudyApp(BaseApp):
    """Shows a sequence of cards and tasks. `_run_study` is the whole sequence, written as one coroutine."""

    ENABLE_COMMAND_PALETTE = False
    PATIENCE = 1.5  # after this a card reports the problem, and the turn is kept for another try
    BINDINGS: ClassVar[list[BindingType]] = keys.STUDY

    def __init__(self, db: str | None, study: str, code: str, phone: bool = False) -> None:
        """Opens the study for the participant with this code. `phone` means a touch screen and no mouse."""
        super().__init__(db)
        self.participation = Participation(self.store, study, code)
        self._texts = Texts(self.participation.lang)
        self._titles, self._messages = self._texts.titles, self._texts.messages
        self.title = self._titles["study"]
        self._phone = phone
        self._working = self._withdrawing = False
        self._too_small: Card | None = None

    def on_mount(self) -> None:
        self._start_flow(self._run_study)
        self.set_interval(_SAVE_SECONDS, self._save_time)
        self.set_interval(_WATCH_SECONDS, self._check_for_changes)

    def on_unmount(self) -> None:
        with suppress(BancoError):  # every turn and draft is already stored, or the participant was told otherwise
            self.participation.leave()

    async def on_event(self, event: events.Event) -> None:
        if self._working and isinstance(event, events.InputEvent):
            self.participation.stopwatch.start()
        await super().on_event(event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """Turns off quitting in a browser, where Ctrl+C copies."""
        return not (action == "quit" and self.is_web) and super().check_action(action, parameters)

    @property
    def _window_is_usable(self) -> bool:
        return not self._phone and self.size.width >= _MIN_COLUMNS and self.size.height >= _MIN_ROWS

    async def _run_study(self) -> None:
        participation = self.participation
        participation.check()
        if not participation.person.consented:
            text = self._texts.consent(participation.design, participation.person.code, participation.progress()[1])
            if await self._card(self._titles["consent"], text, accept="accept", decline="decline") != "accept":
                await self._end(self._messages["declined"])
            participation.consent()
        if not participation.person.practised:
            await self._practise()
        while True:
            await self._next_task()

    async def _practise(self) -> None:
        await self._wait_for_go(
            self._titles["instructions"], self._messages["instructions"], go="practise", **_WITHDRAW
        )
        provenance = Provenance(gloss=self.participation.gloss)
        practice = Scenario(PRACTICE, PRACTICE.tasks[0], lang=self.participation.lang)
        session = Session.start(practice, Player("human:practice"), provenance)
        hints = list(self._texts.hints.values())
        await self._run_task(Desk(session, self._titles["practice"], session.play, self._start_pause, hints))
        self.participation.finish_practice()

    async def _next_task(self) -> None:
        participation = self.participation
        done, total = participation.progress()
        if done == total:
            await self._choose(self._titles["thanks"], self._messages["thanks"], close="close", **_WITHDRAW)
            return
        text = self._messages["progress" if done else "ready"].format(done=done, total=total)
        title = self._titles["task"].format(number=done + 1, total=total)
        await self._wait_for_go(
            title, self._messages["resumes"] if participation.resumes else text, go="start", **_LEAVE
        )
        if participation.progress()[0] == done:  # otherwise another window has moved on meanwhile
            session = participation.open_task("{}x{}".format(*self.size))
            await self._run_task(
                Desk(session, title, self._play, self._start_pause, (), participation.draft, self._save_draft)
            )

    async def _run_task(self, desk: Desk) -> None:
        """Shows a task until it ends, with the stopwatch running."""
        if not desk.session.over:
            self._set_working(True)
            await self.push_screen_wait(desk)
            self._set_working(False)
        if desk.session.log.end == "turn_limit":
            await self._card(self._titles["out_of_turns"], partial(last_turn, desk.session.log), go="continue")

    def _play(self, calls: Sequence[Call], text: str) -> None:
        if self.participation.session:
            with self._handling_store_errors():
                self.participation.play(calls, text)

    def _save_draft(self, draft: Any) -> None:
        if self.participation.session and draft != self.participation.draft:
            self.participation.draft = draft
            with self._handling_store_errors():
                self.participation.keep()

    def _save_time(self) -> None:
        if self._working:
            with self._handling_store_errors():
                self.participation.keep()

    def _check_for_changes(self) -> None:
        """Reacts to what happens without a key press: a withdrawal, another window, a long absence or a resize."""
        if not self._withdrawing:
            with suppress(StoreError), self._handling_store_errors((Withdrawn, Taken)):
                self.participation.check()
        if self._working and (self.participation.stopwatch.abandoned or not self._window_is_usable):
            self._start_pause()
        if self._too_small and self._window_is_usable:
            self._too_small.answer("fits")

    def _start_pause(self) -> None:
        if self._working:
            self._set_working(False)
            self._start_flow(self._pause)

    async def _pause(self) -> None:
        self.participation.keep()
        text = self._messages["paused" if self.participation.session else "practice_paused"]
        await self._wait_for_go(self._titles["paused"], text, go="resume", **_LEAVE)
        self._set_working(True)

    async def _wait_for_go(self, title: str, text: str, **buttons: str) -> None:
        """Shows a card until the participant presses its `go` button in a window that is large enough for a task."""
        while True:
            if not self._window_is_usable:
                why = "phone" if self._phone else "too_small"
                self._too_small = Card(self._texts, self._titles[why], self._messages[why], _LEAVE)
                await self._handle_common_button(await self.push_screen_wait(self._too_small))
                self._too_small = None
            elif await self._choose(title, text, **buttons) == "go" and self._window_is_usable:
                return

    async def _choose(self, title: str, text: str, **buttons: str) -> str:
        """Shows a card, acts on a button that is common to all cards, and returns the button's key."""
        await self._handle_common_button(choice := await self._card(title, text, **buttons))
        return choice

    async def _handle_common_button(self, choice: str) -> None:
        """Handles the buttons that mean the same on every card: leave, close and withdraw."""
        if choice == "leave":
            self.participation.leave()
            await self._end(self._messages["goodbye"])
        if choice == "close":
            self.exit()
            await asyncio.Event().wait()  # the app cancels this as it closes
        if choice == "withdraw":
            answer = await self._card(self._titles["withdraw"], self._messages["withdraw"], back="stay", erase="erase")
            if answer == "erase":
                await self._withdraw()

    async def _withdraw(self) -> None:
        """Erases the participant's data, asking to retry until that succeeds, and then raises Withdrawn."""
        self._withdrawing = True
        while True:
            try:
                self.participation.withdraw()
            except BancoError as error:
                await self._card(self._titles["not_erased"], self._failure(error, "not_erased"), again="retry")
            else:
                raise Withdrawn

    async def _card(self, title: str, text: str | Drawing, **buttons: str) -> str:
        return await self.push_screen_wait(Card(self._texts, title, text, buttons))

    async def _end(self, text: str) -> None:
        """Shows the last card. It never returns, because the app closes."""
        await self._choose(self._titles["goodbye"], text, close="close")

    def _set_working(self, working: bool) -> None:
        self._working = working
        (self.participation.stopwatch.start if working else self.participation.stopwatch.pause)()

    def _start_flow(self, flow: Callable[[], Awaitable[None]], alone: bool = False) -> None:
        """Runs a sequence of cards as a worker. With `alone`, it cancels any other sequence."""

        async def guarded() -> None:
            with self._handling_store_errors():
                await flow()

        self.run_worker(guarded, group="path", exclusive=alone)  # type: ignore[arg-type]

    @contextmanager
    def _handling_store_errors(
        self, kinds: tuple[type[BancoError], ...] = (Withdrawn, Taken, StoreError)
    ) -> Iterator[None]:
        """Replaces whatever is on screen with an explanatory card if the block raises one of `kinds`."""
        try:
            yield
        except kinds as error:
            self._set_working(False)
            self._withdrawing |= isinstance(error, Withdrawn)
            self._start_flow(partial(self._show_store_error, error), alone=True)

    async def _show_store_error(self, error: BancoError) -> None:
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        if isinstance(error, Withdrawn):
            await self._end(self._messages["withdrawn"])
        elif isinstance(error, Taken):
            await self._card(self._titles["elsewhere"], self._messages["elsewhere"], again="continue_here")
        else:
            await self._choose(self._titles["not_saved"], self._failure(error, "not_saved"), again="retry", **_WITHDRAW)
        await self._run_study()

    def _failure(self, error: BancoError, consequence: str) -> str:
        """Returns why the database failed, followed by the message named `consequence`."""
        cause = "disk_full" if isinstance(error, DiskError) else "unavailable"
        return f"{self._messages[cause]}\n{self._messages[consequence]}"
