"""The main screens, cell by cell, on the release's full database.

After a deliberate change, run `BANCO_UPDATE_GOLDEN=1 pytest tests/tui/screens/test_snapshots.py` and read the diff.
A snapshot is the screen's text, then each row's styles as NAME*CELLS, then what each NAME stands for.
"""

import os
import time
import zlib
from difflib import unified_diff
from itertools import groupby
from pathlib import Path

import pytest
from rich.style import Style
from textual.widgets import Input

from tests.release.command import fill, opened
from tests.tui.driving import SMALL, WIDE

FOLDER = Path(__file__).with_name("snapshots")
# For each command line: the snapshots, each with the keys that lead to it and a text which shows that it has loaded.
TOURS = {
    "": [
        ("home-tasks", "", "M6"),
        ("home-sessions", "2", "human:pilota/P01"),
        ("home-demos", "3", "M8"),
        ("home-runs", "4", "unfinished"),
        ("home-results", "5", "distinct mistakes"),  # they load after the tables
    ],
    "play M8": [("play", "", "cerca_ordini")],
    "open debugged": [("debugger", "", "evadi_ordine")],
    "replay e6a6b5 8a2252": [("replay", "n", "muto")],
    "demo M8": [("demo", "space space space", "ship order")],
    "study play pilota P04": [("study-consent", "", "Accetto")],
    "study play pilota P02": [("study-desk", "enter", "turno 2 di 12")],
}


@pytest.fixture(autouse=True)
def same_everywhere(monkeypatch, tmp_path):
    fill(tmp_path)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        patch.setattr("textual.constants.TEXTUAL_ANIMATIONS", "none")
        time.tzset()
        yield
    time.tzset()


def look(segment):
    """A blank shows no ink, so only its background counts."""
    style = segment.style or Style()
    if not (segment.text.strip() or style.reverse or style.underline):
        style = style.background_style
    return str(style + Style())


def drawn(ui):
    rows, legend = [], {}
    for number, strip in enumerate(ui.app.screen._compositor.render_strips(), 1):
        runs = []
        for style, segments in groupby((segment for segment in strip if segment.text), look):
            legend[style] = f"{zlib.crc32(style.encode()):08x}"[:4]  # a new style renames no other
            runs.append(f"{legend[style]}*{sum(segment.cell_length for segment in segments)}")
        rows.append(f"{number:2} {' '.join(runs)}")
    text = [f"{number:2} {line}".rstrip() for number, line in enumerate(ui.text.split("\n"), 1)]
    return [*text, "", *rows, "", *sorted(f"{name} {style}" for style, name in legend.items())]


@pytest.mark.parametrize("size", [SMALL, WIDE], ids="{0[0]}x{0[1]}".format)
@pytest.mark.parametrize("line", TOURS)
async def test_a_screen_looks_as_it_did(line, size):
    changes = []
    async with opened(line, size) as ui:
        for name, keys, loaded in TOURS[line]:
            await ui.until(lambda: ui.text.strip())
            await ui.press(*keys.split())
            await ui.sees(loaded)
            for field in ui.app.screen.query(Input):
                field.cursor_blink = False
            await ui.settle()
            file, now = FOLDER / f"{name}-{size[0]}x{size[1]}.txt", drawn(ui)
            if os.environ.get("BANCO_UPDATE_GOLDEN"):
                file.write_text("\n".join(now) + "\n", "utf-8")
            changes += unified_diff(file.read_text("utf-8").splitlines(), now, file.name, "now", n=0, lineterm="")
    assert not changes, "\n".join([*changes, "If that is meant, redraw with BANCO_UPDATE_GOLDEN=1."])
