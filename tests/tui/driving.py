"""Drives the real app through Textual's pilot, and reads what it has drawn."""

import asyncio
from contextlib import asynccontextmanager
from itertools import count

import textual.screen
from textual.css.model import RuleSet
from textual.css.stylesheet import Stylesheet
from textual.events import Key
from textual.keys import _character_to_key

from banco.envs import scenario
from banco.sessions.players.spec import PlayerSpec
from banco.tui.app.banco import Banco
from banco.tui.widgets.textual_internals import is_busy

WIDE, SMALL = (120, 36), (80, 24)
_UNHURRIED = count(step=10)  # seconds: no press is taken for the repeat of a held key
_QUIET_PASSES = 8  # of the event loop
_PARSED = {}


def _parse_once(sheet, parse=Stylesheet.parse):
    """Every app of a test run has the same CSS, so those with the same theme share what is parsed."""
    own, sheet._parse_cache = sheet._parse_cache, _PARSED.setdefault(frozenset(sheet._variables.items()), {})
    try:
        parse(sheet)
    finally:
        sheet._parse_cache = own


Stylesheet.parse = _parse_once
textual.screen.UPDATE_PERIOD = 0.1  # `settle` draws what is due, and a quick timer only adds half-built frames
RuleSet.__hash__ = object.__hash__  # by identity, as Textual's is, but not in Python: each styling hashes every rule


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
        for key in keys:
            event = Key(key if len(key) > 1 else _character_to_key(key), key if len(key) == 1 else None)
            event.time = next(_UNHURRIED)
            self.app.post_message(event)
            await self.settle()

    async def settle(self):
        """Waits until nothing is left to handle or draw. The pilot's guess, from CPU time, fails on a busy machine."""
        app, quiet = self.app, 0
        async with asyncio.timeout(60):
            for passes in count():
                if quiet == _QUIET_PASSES or not app.is_running or app._exit:
                    return
                await asyncio.sleep(0 if quiet or passes < 200 else 0.001)  # by then it waits for a thread or a timer
                quiet = 0 if app.input.waiting or self._handling() or self._drawing() else quiet + 1

    def _handling(self):
        nodes = (self.app, *self.app._registry)
        return any(node._task and not node._task.done() and (is_busy(node) or node._next_callbacks) for node in nodes)

    def _drawing(self):
        """Draws the frame that is due, without waiting for its timer."""
        screen = self.app.screen
        due = screen._layout_required or screen._scroll_required or screen._repaint_required or screen._dirty_widgets
        if due := bool(due or screen._callbacks or screen._recompose_required):
            screen._on_timer_update()
            screen.check_idle()
        return due or not screen.is_mounted

    async def tap(self, text):
        """Clicks where `text` is last seen on the screen."""
        rows = [(row.index(text), y) for y, row in enumerate(self.text.split("\n")[:-1]) if text in row]
        assert rows, f"{text!r} is not on:\n{self.text}"
        await self.buttons_ready()
        await self.pilot.click(offset=rows[-1])
        await self.settle()

    async def read_on(self):
        """Scrolls a study's card to its end, by its button."""
        while "Leggi oltre" in self.text:
            await self.tap("Leggi oltre")
        await self.buttons_ready()

    async def buttons_ready(self):
        """Waits until no button is flashing from a press. While it flashes, it ignores the next one."""
        await self.until(lambda: not self.app.screen.query(".-active"))

    async def type(self, text):
        """As a paste, which is one event instead of one for each letter."""
        self.app.focused.value = text
        await self.settle()

    async def call(self, tool, *values, key="enter"):
        """Chooses a tool in the list, fills in its form and sends it."""
        tools = self.app.screen.tools
        tools.list.highlighted = [known.name for known in tools._tools].index(tool)
        await self.settle()
        for index, value in enumerate(values):
            await self.press("enter")
            self.app.focused.value = value
            assert self.app.focused is tools.form.fields[index]
        await self.press(*["enter"] * (not values), key)

    async def until(self, condition):
        """Waits for something that a worker or a timer brings about."""
        pause = 0.005
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(pause := min(pause * 1.3, 0.05))  # looking costs as much as a frame
                await self.settle()
        await self.settle()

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
        driver = Driver(pilot)
        await driver.settle()
        yield driver


def playing(task, player=None, *, mute=False, blind=False, seed=0, size=WIDE):
    spec = PlayerSpec.parse(player) if isinstance(player, str) else player
    return running(lambda app: app.play(scenario(task, mute=mute, seed=seed), spec, blind), size)
