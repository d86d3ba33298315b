"""What a key press costs while a picture is on screen, in CPU time, which a busy machine disturbs least."""

import json
import subprocess
from itertools import cycle
from statistics import median

from tests.bench.probes import BANCO, Row, Terminal, ms, reference
from tests.bench.screens import DOWN, ENTRIES, LEFT, RIGHT, UP
from tests.mock_provider import MockProvider, Say

TASKS = {0: ("M8", "G4", "X2"), 10: ("M9", "G9", "X9")}
CASES = ("rewinding", "open", 0), ("rewinding", "open", 10), ("replay", "replay", 0)
READY = {"open": "changed fields", "replay": "turn 1 ·"}  # the hint on the picture's border; the text under a picture
MOST_TURNS, OPENINGS = 10, 3


def _run(task, level, *player):
    command = [BANCO, "run", task, "--level", str(level), "--json", "-p", *player]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def _stored(task, level):
    """Stores the oracle's calls spread over as many turns as possible. Returns the id, and both counts."""
    calls = [(one["tool"], one["args"]) for turn in _run(task, level, "bot:oracle")["turns"] for one in turn["calls"]]
    size = -(-len(calls) // MOST_TURNS)
    turns = [Say(calls=calls[at : at + size]) for at in range(0, len(calls), size)]
    with MockProvider([*turns, Say("Fatto.")]) as server:
        return _run(task, level, "local:mock", "--base-url", server.url())["id"], len(turns), len(calls)


def _cpu(terminal, key, text):
    """Returns the CPU time from a key until the program has painted `text` and come to rest."""
    before = terminal.cpu_seconds()
    terminal.press(key, text)
    terminal.rest(0.08)
    return terminal.cpu_seconds() - before


def _walks(screen, turns, calls):
    """Returns the keys that visit each place for the first time, and those that go back and forth over them again.

    Each key comes with a text that its repaint brings.
    """
    if screen == "replay":
        there = [(RIGHT, f"{row}/{calls + 1}") for row in range(2, calls + 2)]
        back = [(LEFT, f"{row}/{calls + 1}") for row in range(calls, 0, -1)]
        return there, back + there
    there = [(LEFT, f"rewound to turn {turn}") for turn in range(turns, 0, -1)]
    back = [(RIGHT, f"rewound to turn {turn}") for turn in range(2, turns + 1)]
    return there, back + there[1:]


def _visits(screen, task, level, bare, bare_keys):
    """Returns the medians of first visits and of returns, each as (Banco's, the bare list's)."""
    session, turns, calls = _stored(task, level)
    first, again = [], []
    for _ in range(OPENINGS):
        with Terminal(BANCO, screen, session) as terminal:
            terminal.shows(READY[screen])
            terminal.rest(1)
            for pairs, walk in zip((first, again), _walks(screen, turns, calls), strict=True):
                for step in walk:
                    pairs.append((_cpu(terminal, *step), _cpu(bare, next(bare_keys), f"option {ENTRIES - 1}.")))
    return [[median(side) for side in zip(*pairs, strict=True)] for pairs in (first, again)]


def pictures(folder):
    with Terminal(*reference("option_list"), str(ENTRIES)) as bare:
        bare.shows("option 0.")
        bare.press(UP, f"option {ENTRIES - 1}.")
        bare_keys = cycle([DOWN, UP])
        for name, screen, level in CASES:
            measured = {task: _visits(screen, task, level, bare, bare_keys) for task in TASKS[level]}
            for index, visit in enumerate(("a first visit", "a return")):
                pairs = {task: both[index] for task, both in measured.items()}
                task = max(pairs, key=lambda task: pairs[task][0] / pairs[task][1])
                ours, theirs = pairs[task]
                what = f"CPU of a key with a picture, {name}, level {level}, {visit}: {task}, the slowest of 3"
                yield Row(what, ms(ours, 1), f"bare OptionList, {ms(theirs, 1)}", ours / theirs, 1.5)
