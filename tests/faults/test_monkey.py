"""Seeded keys, clicks and resizes on every screen, while a model streams: no crash and no hang."""

import os
import random
from dataclasses import replace

import pytest

from banco.envs import scenario
from banco.sessions.players import providers
from banco.sessions.records.transfer import load_samples
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.tui.apps.banco import Banco
from banco.tui.apps.study import StudyApp
from banco.tui.widgets.keys import ACTIONS
from tests.mock_provider import MockProvider, Say
from tests.sessions.helpers import LOOK, SHIP, wire
from tests.tui.driving import Driver

MOVES = ["enter"] * 8 + ["up", "down", "down", "tab", "tab", "shift+tab", "home", "end", "pagedown", "backspace"]
KEYS = [*(key for key, *_ in ACTIONS.values()), *"12345", *MOVES]
KEYS += ["escape", "question_mark", "ctrl+t", "ctrl+p", "f2", "f3"]
SCREENS = {
    "play": lambda app, log: app.play(scenario("M8"), app.named["local:mock"]),
    "by hand": lambda app, log: app.play(scenario("G8")),
    "stored": lambda app, log: app.open_session(log.id),
    "replay": lambda app, log: app.replay(log),
    "demo": lambda app, log: app.demo(scenario("X4")),
    **{tab: lambda app, log, tab=tab: app.home(tab) for tab in ("tasks", "sessions", "runs", "results")},
}
FIRST, LAST = map(int, os.environ.get("MONKEY_SEEDS", "1-1").split("-"))
CASES = [
    ("play", 0, 60),
    *(
        pytest.param(screen, seed, 80, marks=pytest.mark.slow)
        for seed in range(FIRST, LAST + 1)
        for screen in (*SCREENS, "study")
    ),
]


@pytest.fixture
def model(monkeypatch):
    """Whatever player or address gets typed, its requests go to this mock."""

    def script(request):
        calls = wire(LOOK, SHIP) * (request.turn < 3)
        return Say("Controllo. " * 20, calls, "Penso. " * 20, chunk_size=4, chunk_delay=0.005)

    connect = providers.connect
    with MockProvider(script) as server:
        monkeypatch.setattr(
            providers, "connect", lambda spec: connect(replace(spec, base_url=server.url(spec.provider)))
        )
        yield server.spec()


@pytest.mark.parametrize(("screen", "seed", "steps"), CASES)
async def test_a_monkey_cannot_break_the_app(store, model, screen, seed, steps):
    load_samples(store)
    registry.create(store, Design("s", 1))
    dice, log = random.Random(f"{screen} {seed}"), next(store.logs())
    done = []
    while len(done) < steps:  # it may quit, and is then let in again
        named = {model.name: model}
        app = StudyApp(None, "s", "P01") if screen == "study" else Banco(lambda a: SCREENS[screen](a, log), named=named)
        async with app.run_test(notifications=True) as pilot:
            ui = Driver(pilot)
            await ui.settle()
            await ui.press(*["r"] * (screen == "play"))
            while len(done) < steps and app.is_running and not app._exit:
                done.append(await _act(ui, dice))
                print(type(app.screen_stack[-1:] and app.screen).__name__, done[-1])
            await ui.settle()
        assert app.crash is None


async def _act(ui, dice):
    (kind,) = dice.choices(["keys", "click", "resize"], [7, 2, 1])
    if kind == "resize":
        size = dice.choice([(40, 10), (300, 80), (dice.randint(40, 300), dice.randint(10, 80))])
        await ui.pilot.resize_terminal(*size)
        return size
    if kind == "click":
        spot = dice.randrange(min(ui.app.size.width, 120)), dice.randrange(ui.app.size.height)
        await ui.pilot.click(offset=spot, times=dice.choice([1, 1, 2]))
        return spot
    keys = dice.choices(KEYS, k=dice.choice([1, 1, 1, 4]))
    for key in keys:  # together, as from a fast typist
        ui.app.simulate_key(key)
    await ui.settle()
    return keys
