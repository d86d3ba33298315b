"""Seeded keys, clicks and resizes on every screen, while a model streams: no crash and no hang."""

import os
import random
from dataclasses import replace

import pytest
from textual.events import Paste

from banco.envs import scenario
from banco.sessions.core.log import Mark
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers import model as models
from banco.sessions.records.importing import load_samples
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from banco.sessions.studies.participation import Participation
from banco.tui.app.banco import Banco
from banco.tui.app.study import StudyApp
from banco.tui.widgets.keys import ACTIONS
from tests.mock_provider import MockProvider, Say
from tests.playing import begun, played_by
from tests.sessions.helpers import LOOK, SHIP, wire
from tests.tui.driving import Driver
from tests.tui.screens.test_own_agents import CALL, SHIP_105, function
from tests.tui.screens.test_own_agents import script as shell_script

pytestmark = pytest.mark.slow

MOVES = ["enter"] * 8 + ["up", "down", "down", "tab", "tab", "shift+tab", "home", "end", "pagedown", "backspace"]
KEYS = [*(key for key, *_ in ACTIONS.values()), *"123456", *MOVES]
KEYS += ["escape", "question_mark", "ctrl+t", "ctrl+p", "f1", "f2", "f3", "f4", "f5", "shift+up", "shift+down"]
TEXTS = ["ordine", "--tag scorte", "--level 3 --unreviewed", '"a b', "#fretta, scorte", "2", "{system} [/b]\nè", " "]


def home(tab):
    return lambda app, log: app.home(tab)


def by_model(app, log):
    app.play(scenario("M8"), app.named["local:mock"])


def played_at_level_10(task):
    chosen = scenario(task, level=10)
    return Bot(STRATEGIES["hasty"], chosen.problem).play_out(begun(chosen, "bot:hasty"))


def by_agent(write):
    return lambda app, log: app.play(scenario("M8"), PlayerSpec.parse(write()))


SCREENS = {
    "play": by_model,
    "command": by_agent(lambda: shell_script(f"{CALL} giacenze >&2", SHIP_105, "exit 1")),
    "function": by_agent(function),
    "attached": by_agent(lambda: "attach:mio"),
    "by hand": lambda app, log: app.play(scenario("G8")),
    "stored": lambda app, log: app.open_session(log.id),
    "replay": lambda app, log: app.replay(log),
    "demo": lambda app, log: app.demo(scenario("X4")),
    **{tab: home(tab) for tab in ("tasks", "sessions", "runs", "results", "mistakes")},
    "search": home("sessions"),
    "marks": lambda app, log: app.open_session(log.id),
    "level": lambda app, log: app.play(scenario("M9", level=3, seed=1)),
    "comparison": lambda app, log: app.compare("bot:hasty", "bot:oracle"),
    "fix": by_model,
    "pins": lambda app, log: app.play(scenario("M9", level=5, seed=2)),
    "offers": lambda app, log: app.play(scenario("M8")),
    "English": lambda app, log: app.play(scenario("G8", lang="en", feedback="code")),
    "gloss": lambda app, log: app.play(scenario("X4"), PlayerSpec.parse("bot:hasty")),
    "surprise": lambda app, log: app.play(scenario("M8", surprise="lost"), PlayerSpec.parse("bot:hasty")),
    "large pictures": lambda app, log: app.replay(played_at_level_10("G9")),
    "two languages": lambda app, log: app.replay(log),
    "English demo": lambda app, log: app.demo(scenario("G8", lang="en")),
    "short report": home("results"),
}
STUDIES = {
    "study": {},
    "study with gloss": {"tasks": ("M8", "G8"), "gloss": True},
    "study in English": {"tasks": ("M9",), "lang": ("en",), "levels": "3", "feedback": ("code",)},
}
"""All but the first start at a task, because random keys seldom get past consent and practice."""
LEAD_IN = {
    "play": ["r"],
    "command": ["r"],
    "search": ["slash", *"ordine", "enter"],
    "marks": ["H", "R", "T", "a", "enter", "number_sign", "b"],
    "fix": ["F", "a", "ctrl+g"],
    "pins": ["enter", "enter", "f5"],
    "offers": ["enter", "enter", "tab"],
    "gloss": ["g", "r"],
    "surprise": ["r"],
    "two languages": ["G"],
    "short report": ["A", "A", "H"],
}
FIRST, LAST = map(int, os.environ.get("MONKEY_SEEDS", "1-1").split("-"))
CASES = [(screen, seed) for seed in range(FIRST, LAST + 1) for screen in (*SCREENS, *STUDIES)]
STEPS = 80


@pytest.fixture
def model(monkeypatch):
    """Whatever player or address gets typed, its requests go to this mock."""

    def script(request):
        calls = wire(LOOK, SHIP) * (request.turn < 3)
        return Say("Controllo. " * 20, calls, "Penso. " * 20, chunk_size=4, chunk_delay=0.005)

    load = models._load  # every client is made here, a probe's too
    with MockProvider(script) as server:
        monkeypatch.setattr(
            models, "_load", lambda spec, tell: load(replace(spec, base_url=server.url(spec.provider)), tell)
        )
        yield server.spec()


@pytest.mark.parametrize(("screen", "seed"), CASES)
async def test_a_monkey_cannot_break_the_app(store, model, screen, seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # it saves pages and set-ups
    load_samples(store)
    for bot in ("hasty", "oracle"):
        for task in ("M2", "M8", "G1"):
            store.add_marks(played_by(bot, task, store).id, [Mark("tag", None, "scorte"), Mark("note", 1, "Qui.")])
    registry.create(store, Design("s", 1, **STUDIES.get(screen, {})))
    if STUDIES.get(screen):
        participation = Participation(store, "s", "P01")
        participation.consent()
        participation.finish_practice()
    dice, log = random.Random(f"{screen} {seed}"), next(store.logs())
    done = []
    while len(done) < STEPS:  # it may quit, and is then let in again
        named = {model.name: model}
        app = StudyApp(None, "s", "P01") if screen in STUDIES else Banco(lambda a: SCREENS[screen](a, log), named=named)
        async with app.run_test(notifications=True) as pilot:
            ui = Driver(pilot)
            await ui.settle()
            if screen == "fix":
                await ui.go("r")
            await ui.press(*LEAD_IN.get(screen, ()))
            assert screen != "fix" or type(app.screen).__name__ == "FixScreen"
            assert screen != "pins" or len(done) > 0 or app.screen.pinned.display
            while len(done) < STEPS and app.is_running and not app._exit:
                done.append(await _act(ui, dice))
                print(type(app.screen_stack[-1:] and app.screen).__name__, done[-1])
            await ui.settle()
        assert app.crash is None


async def _act(ui, dice):
    (kind,) = dice.choices(["keys", "offered", "paste", "click", "resize"], [8, 6, 1, 3, 2])
    if kind == "resize":
        size = dice.choice([(40, 10), (300, 80), (dice.randint(40, 300), dice.randint(10, 80))])
        await ui.pilot.resize_terminal(*size)
        return size
    if kind == "click":
        spot = dice.randrange(min(ui.app.size.width, 120)), dice.randrange(ui.app.size.height)
        await ui.pilot.click(offset=spot, times=dice.choice([1, 1, 2]))
        return spot
    if kind == "paste":
        ui.app.post_message(Paste(text := dice.choice(TEXTS)))
        await ui.settle()
        return text
    # Most keys do nothing on a given screen, so some draws are among its own.
    offered = sorted(key for key, active in ui.app.active_bindings.items() if active.binding.id in ACTIONS)
    keys = dice.choices((kind == "offered" and offered) or KEYS, k=dice.choice([1, 1, 1, 4]))
    for key in keys:  # together, as from a fast typist
        ui.app.simulate_key(key)
    await ui.settle()
    return keys
