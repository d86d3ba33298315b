"""How soon the program answers: at the start, and to a key."""

import json
import random
import subprocess
from functools import partial
from statistics import quantiles

from tests.bench.probes import BANCO, BIN, Row, Terminal, cost, medians, ms, reference
from tests.mock_provider import MockProvider, Say

LEFT, RIGHT, UP, DOWN = "\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B"
KEYS = 200


def first_frame(text, *command):
    with Terminal(*command) as terminal:
        return terminal.shows(text)


def start(folder):
    minimal, play, home = medians(
        15,
        partial(first_frame, "first frame", *reference("minimal_app")),
        partial(first_frame, "evadi_ordine", BANCO, "play", "M8"),
        partial(first_frame, "Caffetteria Duomo", BANCO),
    )
    for name, took in (("play", play), ("home", home)):
        yield Row(f"first frame of {name}", ms(took), f"minimal Textual app, {ms(minimal)}", took / minimal, 2.2)
    ours, theirs = medians(5, *(lambda p=program: cost(p, "--help").seconds for program in (BANCO, BIN / "inspect")))
    yield Row("`banco --help`, times faster", ms(ours), f"`inspect --help`, {ms(theirs)}", theirs / ours, 20, True)


def _slow_key(terminal, *steps):
    """The 95th percentile. Each step is a key and the texts that its repaint brings."""
    dice, took = random.Random(0), []
    for _ in range(KEYS // len(steps)):
        for step in steps:
            terminal.rest(dice.uniform(0, 0.1))
            took.append(terminal.press(*step))
    return quantiles(took, n=20)[-1]


def _rewinding(terminal):
    terminal.rest(1)
    terminal.press(LEFT, "rewound to turn 2")
    return _slow_key(terminal, (LEFT, "rewound to turn 1", "no change"), (RIGHT, "rewound to turn 2", "evaso"))


def keys(folder):
    with Terminal(*reference("option_list")) as terminal:
        terminal.shows("option 0.")
        bare = _slow_key(terminal, (DOWN, "option 1."), (UP, "option 0."))
    played = json.loads(subprocess.run([BANCO, "run", "M8", "-p", "bot:hasty", "--json"], capture_output=True).stdout)
    took = {}
    with Terminal(BANCO, "replay", played["id"]) as terminal:
        terminal.shows("turn 1 ·")
        terminal.press(RIGHT, "2/5")
        took["replay"] = _slow_key(terminal, (RIGHT, "3/5", "turn 2 ·"), (LEFT, "2/5", "turn 1 ·"))
    opening = [Say(calls=[(one["tool"], one["args"]) for one in turn["calls"]]) for turn in played["turns"][:3]]
    endless = Say("abc " * 100_000, chunk_size=4, chunk_delay=1 / 200)
    with (
        MockProvider([*opening, endless]) as server,
        Terminal(BANCO, "play", "M8", "-p", "local:mock", "--base-url", server.url()) as terminal,
    ):
        terminal.shows("Start.")
        for turn in (1, 2, 3):
            terminal.rest(0.5)
            terminal.press(" ", f"turn {turn} ·")
        took["play"] = _rewinding(terminal)
        terminal.press("r", "writing")
        took["play, while a model streams"] = _rewinding(terminal)
        terminal.press("", "writing")
    for name, slow in took.items():
        yield Row(f"key to repaint in {name}", ms(slow), f"bare OptionList, {ms(bare)}", slow / bare, 2)
