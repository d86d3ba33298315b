"""What a key press costs while a picture is on screen, in CPU time, which a busy machine disturbs least."""

import json
import subprocess
from itertools import cycle
from statistics import median

from tests.bench.probes import BANCO, Row, Terminal, ms, reference
from tests.bench.screens import DOWN, ENTRIES, LEFT, RIGHT, UP
from tests.mock_provider import MockProvider, Say

TASKS = {0: ("M8", "G4", "X2"), 10: ("M9", "G9", "X9")}
MOST_TURNS, OPENINGS, RETURNS = 10, 3, 10


def _run(task, level, *player):
    command = [BANCO, "run", task, "--level", str(level), "--json", "-p", *player]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def _stored(task, level):
    """Stores the oracle's calls spread over as many turns as possible. Returns the session's id and those turns."""
    calls = [(one["tool"], one["args"]) for turn in _run(task, level, "bot:oracle")["turns"] for one in turn["calls"]]
    size = -(-len(calls) // MOST_TURNS)
    turns = [Say(calls=calls[at : at + size]) for at in range(0, len(calls), size)]
    with MockProvider([*turns, Say("Fatto.")]) as server:
        return _run(task, level, "local:mock", "--base-url", server.url())["id"], len(turns)


def _cpu(terminal, key, text):
    """Returns the CPU time from a key until the program has painted `text` and come to rest."""
    before = terminal.cpu_seconds()
    terminal.press(key, text)
    terminal.rest(0.08)
    return terminal.cpu_seconds() - before


def _visits(task, level, bare, bare_keys):
    """Returns the medians of first visits and of returns to a turn, each as (Banco's, the bare list's)."""
    session, turns = _stored(task, level)
    first, again = [], []

    def pair(key, turn):
        return _cpu(terminal, key, f"rewound to turn {turn}"), _cpu(bare, next(bare_keys), f"option {ENTRIES - 1}.")

    for _ in range(OPENINGS):
        with Terminal(BANCO, "open", session) as terminal:
            terminal.shows("changed fields")  # the hint on the picture's border
            terminal.rest(1)
            first += [pair(LEFT, turn) for turn in range(turns, 0, -1)]
            for turn in range(2, turns + 1):
                pair(RIGHT, turn)
            again += [pair(*step) for step in [(LEFT, turns - 1), (RIGHT, turns)] * (RETURNS // 2)]
    return [[median(side) for side in zip(*pairs, strict=True)] for pairs in (first, again)]


def pictures(folder):
    with Terminal(*reference("option_list"), str(ENTRIES)) as bare:
        bare.shows("option 0.")
        bare.press(UP, f"option {ENTRIES - 1}.")
        bare_keys = cycle([DOWN, UP])
        for level, tasks in TASKS.items():
            measured = {task: _visits(task, level, bare, bare_keys) for task in tasks}
            for index, visit in enumerate(("a first visit to a turn", "a return to a turn")):
                pairs = {task: both[index] for task, both in measured.items()}
                task = max(pairs, key=lambda task: pairs[task][0] / pairs[task][1])
                ours, theirs = pairs[task]
                what = f"CPU of a key with a picture, level {level}, {visit}: {task}, the slowest of {len(tasks)}"
                yield Row(what, ms(ours, 1), f"bare OptionList, {ms(theirs, 1)}", ours / theirs, 1.5)
