"""What a key press costs while a picture is on screen, in CPU time, which a busy machine disturbs least."""

import json
import subprocess
from itertools import cycle
from statistics import median

from tests.bench.probes import BANCO, Terminal, ms, reference, relative
from tests.bench.screens import DOWN, ENTRIES, LEFT, UP
from tests.mock_provider import MockProvider, Say

ITEMS = ("X2", 0), ("G9", 10), ("M9", 10)
"""The task and level of each world's slowest picture."""
MOST_TURNS, OPENINGS = 10, 2


def _run(task, level, *player):
    command = [BANCO, "run", task, "--level", str(level), "--json", "-p", *player]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def _stored(task, level):
    """Stores the oracle's calls spread over as many turns as possible. Returns the id and the turns."""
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
    """Returns the median costs of a key that rewinds to a turn for the first time, and of a key in the bare list."""
    session, turns = _stored(task, level)
    pairs = []
    for _ in range(OPENINGS):
        with Terminal(BANCO, "open", session) as terminal:
            terminal.shows("= changes")  # the hint on the picture's border
            terminal.rest(1)
            for turn in range(turns, 0, -1):
                ours = _cpu(terminal, LEFT, f"rewound to turn {turn}")
                pairs.append((ours, _cpu(bare, next(bare_keys), f"option {ENTRIES - 1}.")))
    return [median(side) for side in zip(*pairs, strict=True)]


def pictures(folder):
    with Terminal(*reference("option_list"), str(ENTRIES)) as bare:
        bare.shows("option 0.")
        bare.press(UP, f"option {ENTRIES - 1}.")
        bare_keys = cycle([DOWN, UP])
        measured = [_visits(task, level, bare, bare_keys) for task, level in ITEMS]
    ours, theirs = max(measured, key=lambda pair: pair[0] / pair[1])
    against = f"a bare Textual list, {ms(theirs, 1)}"
    yield relative("a key that draws a new picture", ms(ours, 1), against, ours / theirs, 1.5)
