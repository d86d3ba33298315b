"""Drives the real app through Textual's pilot, and reads what it has drawn."""

import asyncio
from contextlib import asynccontextmanager

from banco.envs import scenario
from banco.sessions.players.spec import PlayerSpec
from banco.tui.app import Banco

WIDE, SMALL = (120, 36), (80, 24)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        """The screen as a person reads it."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def log(self):
        return self.app.screen.debugger.log

    @property
    def notices(self):
        return [notice.message for notice in self.app._notifications]

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    async def type(self, text):
        """As a paste, which is one event instead of one for each letter."""
        self.app.focused.value = text
        await self.pilot.pause()

    async def call(self, tool, *values, key="enter"):
        """Chooses a tool in the list, fills in its form and sends it."""
        tools = self.app.screen.tools
        tools.list.highlighted = [known.name for known in tools._tools].index(tool)
        await self.pilot.pause()
        for index, value in enumerate(values):
            await self.pilot.press("enter")
            self.app.focused.value = value
            assert self.app.focused is tools._inputs[index]
        await self.press(key)

    async def until(self, condition):
        """Waits for something that a worker or a timer brings about."""
        async with asyncio.timeout(30):
            while not condition():
                await self.pilot.pause()
        await self.pilot.pause()

    async def sees(self, text):
        try:
            await self.until(lambda: text in self.text)
        except TimeoutError:
            raise AssertionError(f"{text!r} never appeared on:\n{self.text}") from None

    async def go(self, key):
        """Presses a key that sets the player going, and waits for it to stop."""
        await self.press(key)
        await self.until(lambda: not self.app.screen.running)


@asynccontextmanager
async def running(opening=Banco.home, size=WIDE, **options):
    app = Banco(opening, **options)
    async with app.run_test(size=size, notifications=True) as pilot:
        await pilot.pause()
        yield Driver(pilot)


def playing(task, player=None, *, mute=False, blind=False, seed=0, size=WIDE):
    spec = PlayerSpec.parse(player) if isinstance(player, str) else player
    return running(lambda app: app.play(scenario(task, mute=mute, seed=seed), spec, blind), size)
