"""How soon the program answers: at the start, and to a key."""

import json
import random
import subprocess
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from statistics import quantiles

from tests.bench.probes import BANCO, BIN, Terminal, cost, medians, ms, reference, relative
from tests.mock_provider import MockProvider, Say

LEFT, RIGHT, UP, DOWN = "\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B"
KEYS, ENTRIES = 100, 20
REWINDING = (LEFT, "rewound to turn 1", "in stock"), (RIGHT, "rewound to turn 2", "just changed")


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
        yield relative(f"first frame of {name}", ms(took), f"a minimal Textual app, {ms(minimal)}", took / minimal, 1.5)
    ours, theirs = medians(3, *(lambda p=program: cost(p, "--help").seconds for program in (BANCO, BIN / "inspect")))
    yield relative("`banco --help`", ms(ours), f"`inspect --help`, {ms(theirs)}", ours / theirs, 0.05)


def _beside_a_bare_list(terminal, *steps):
    """The 95th percentiles, of keys pressed in each in turn. A step is a key and the texts that its repaint brings."""
    dice, ours, theirs = random.Random(0), [], []
    with Terminal(*reference("option_list"), str(ENTRIES)) as bare:
        bare.shows("option 0.")
        terminal.rest(0.5)
        bare.rest(0.1)
        last = f"option {ENTRIES - 1}."  # each key repaints it whole
        sides = (terminal, cycle(steps), ours), (bare, cycle([(DOWN, last), (UP, last)]), theirs)
        for _ in range(KEYS):
            for side, presses, took in sides:
                took.append(side.press(*next(presses)))
                side.rest(dice.uniform(0.05, 0.1))
    slow, least = (quantiles(took, n=20)[-1] for took in (ours, theirs))
    return relative("a key in play", ms(slow, 1), f"a bare Textual list, {ms(least, 1)}", slow / least, 1.5)


def _rewind(terminal, turn):
    terminal.rest(1)
    for earlier in range(turn - 1, 1, -1):
        terminal.press(LEFT, f"rewound to turn {earlier}")


@contextmanager
def _play_at_turn_4(played):
    """Three turns that change the state, and a fourth of look-ups that brings the entries to their number."""
    turns = [[(one["tool"], one["args"]) for one in turn["calls"]] for turn in played["turns"][:3]]
    turns.append(turns[0][:1] * (ENTRIES - 1 - sum(map(len, turns))))  # the first entry is the start
    with (
        MockProvider([Say(calls=calls) for calls in turns]) as server,
        Terminal(BANCO, "play", "M8", "-p", "local:mock", "--base-url", server.url()) as terminal,
    ):
        terminal.shows("Start.")
        for turn in (1, 2, 3, 4):
            terminal.rest(0.5)
            terminal.press(" ", f"turn {turn}/")
        yield terminal


def keys(folder):
    played = json.loads(subprocess.run([BANCO, "run", "M8", "-p", "bot:hasty", "--json"], capture_output=True).stdout)
    with _play_at_turn_4(played) as terminal:
        _rewind(terminal, 4)
        yield _beside_a_bare_list(terminal, *REWINDING)
