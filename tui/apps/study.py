"""The participant's app: one path from consent to the last task."""

import asyncio
from functools import partial
from typing import ClassVar

from textual import events, work
from textual.binding import BindingType

from banco.envs.catalog.registry import Scenario
from banco.envs.worlds.practice import PRACTICE
from banco.sessions.playing.log import Player
from banco.sessions.playing.session import Session
from banco.sessions.store.writer import Taken
from banco.sessions.studies.sitting import Sitting
from banco.tui.apps.shell import Shell
from banco.tui.screens.study import texts
from banco.tui.screens.study.card import Card
from banco.tui.screens.study.desk import Desk
from banco.tui.widgets import keys

_KEEP_TIME_SECONDS = 5.0
_WITHDRAW = {"withdraw": "Ritirati dallo studio"}


class StudyApp(Shell):
    TITLE = "Studio"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = keys.STUDY

    def __init__(self, db: str | None, study: str, code: str, phone: bool = False) -> None:
        """`phone` is a device with a touch screen and no mouse."""
        super().__init__(db)
        self.sitting = Sitting(self.store, study, code)
        self._phone, self._timing = phone, False

    def on_mount(self) -> None:
        self._guide()
        self.set_interval(_KEEP_TIME_SECONDS, self._tick)

    def on_unmount(self) -> None:
        self.sitting.leave()

    async def on_event(self, event: events.Event) -> None:
        if self._timing and isinstance(event, events.InputEvent):
            self.sitting.stopwatch.start()
        await super().on_event(event)

    @work
    async def _guide(self) -> None:
        sitting = self.sitting
        if not (sitting.person.consented or sitting.person.withdrawn):
            text = texts.consent(sitting.design, sitting.person.code, sitting.progress()[1])
            if await self._card("Consenso", text, accept="Accetto", decline="Non partecipo") != "accept":
                return await self._end(texts.DECLINED)
            sitting.consent()
        if not (sitting.person.practised or sitting.person.withdrawn):
            await self._practise()
        while not sitting.person.withdrawn:
            await self._next_task()
        return await self._end(texts.WITHDRAWN)

    async def _practise(self) -> None:
        await self._card("Istruzioni", texts.INSTRUCTIONS, go="Fai un esercizio di prova")
        session = Session.start(Scenario(PRACTICE, PRACTICE.tasks[0]), Player("human:practice"))
        pause = partial(self._start_pause, timed=False)
        await self.push_screen_wait(Desk(session, "Esercizio di prova", session.play, pause, texts.PRACTICE_HINTS))
        self.sitting.finish_practice()

    async def _next_task(self) -> None:
        sitting = self.sitting
        done, total = sitting.progress()
        if done == total:
            await self._choose("Fine", texts.THANKS, close="Chiudi", **_WITHDRAW)
            return
        title = f"Compito {done + 1} di {total}"
        text = f"Compiti conclusi: {done} su {total}. Il tempo parte quando premi «Inizia»." if done else texts.READY
        if await self._choose(title, text, go="Inizia", leave="Esci e riprendi dopo", **_WITHDRAW) != "go":
            return
        try:
            session = sitting.open_task()
        except Taken:
            await self._card(title, texts.ELSEWHERE, again="Riprova")
            return
        if not session.over:
            self._set_timing(True)
            await self.push_screen_wait(Desk(session, title, sitting.play, partial(self._start_pause, timed=True)))
            self._set_timing(False)

    def _start_pause(self, timed: bool) -> None:
        self._set_timing(False)
        self._pause(timed)

    @work
    async def _pause(self, timed: bool) -> None:
        while (
            await self._choose("Pausa", texts.PAUSED, go="Riprendi", leave="Esci e riprendi dopo", **_WITHDRAW) != "go"
        ):
            if self.sitting.person.withdrawn:
                await self._end(texts.WITHDRAWN)
        self._set_timing(timed)

    async def _choose(self, title: str, text: str, **buttons: str) -> str:
        """A card on which one can also leave, or withdraw."""
        choice = await self._card(title, text, **buttons)
        if choice == "leave":
            self.sitting.leave()
            await self._end(texts.GOODBYE)
        if choice == "close":
            self.exit()
            await asyncio.Event().wait()  # the app cancels this as it closes
        if choice == "withdraw":
            answer = await self._card("Vuoi ritirarti?", texts.WITHDRAW, stay="No, resto", erase="Sì, cancella tutto")
            if answer == "erase":
                self.sitting.withdraw()
        return choice

    async def _card(self, title: str, text: str, **buttons: str) -> str:
        return await self.push_screen_wait(Card(title, text, buttons))

    async def _end(self, text: str) -> None:
        """Never returns: the app closes."""
        await self._choose("A presto", text, close="Chiudi")

    def _set_timing(self, running: bool) -> None:
        self._timing = running
        (self.sitting.stopwatch.start if running else self.sitting.stopwatch.pause)()

    def _tick(self) -> None:
        if self._timing:
            self.sitting.keep_time()
            if self.sitting.stopwatch.abandoned:
                self._start_pause(timed=True)
