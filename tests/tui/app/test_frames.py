"""What keeps the first frame and a key quick, and that the short cuts paint what Textual would. Nothing is timed."""

import subprocess
import sys

import pytest
from rich.cells import cell_len
from textual._compositor import ChopsUpdate, Compositor
from textual.css.stylesheet import Stylesheet

from banco.envs import scenario
from banco.tui.app.banco import Banco
from banco.tui.widgets.frame.page import Page
from tests.tui.driving import WIDE, playing, running

pytestmark = pytest.mark.slow

OPENINGS = {"home": Banco.home, "play": lambda app: app.play(scenario("M8"))}
UNTIL_THE_FIRST_FRAME = """
import os, sys
from textual.app import App

def display(app, screen, update):
    if update and screen.id != "_default":
        compiled = sys.modules["banco.graders.labels.final_reply"]._COMING.cache_info().currsize
        print(compiled, *sys.modules, file=sys.__stdout__, flush=True)
        os._exit(0)

run = App.run
App._display, App.run = display, lambda app: run(app, headless=True)
sys.stdin.isatty = sys.stdout.isatty = lambda: True
from banco.tui.cli import main
main()
"""
LATER = (
    *("anthropic", "openai", "pydantic", "jinja2", "sqlite3", "sqlite_utils", "importlib.metadata"),
    *("textual.widgets._data_table", "textual.widgets._text_area", "textual.widgets._markdown"),
    *(f"banco.sessions.{room}" for room in ("store", "reports", "runs", "studies", "providers.model")),
    *("banco.tui.output.html", "banco.tui.screens.play.dialogs", "banco.tui.widgets.dialogs.player_picker"),
)


@pytest.mark.parametrize(("command", "screen"), [("", "home"), ("play M8", "play")])
def test_the_first_frame_waits_only_for_what_it_needs(command, screen):
    probe = [sys.executable, "-c", UNTIL_THE_FIRST_FRAME, *command.split()]
    compiled, *loaded = subprocess.check_output(probe, input="", text=True, timeout=60).split()
    assert {name.split(".")[3] for name in loaded if name.startswith("banco.tui.screens.")} == {screen}
    assert not [name for name in loaded if name.startswith(LATER)]
    assert compiled == "0"


UNTIL_COLLECTING = """
import gc, sys
from textual.app import App

async def leave_once_collecting(pilot):
    while not gc.isenabled():
        await pilot.pause()
    pilot.app.exit()

run = App.run
App.run = lambda app: run(app, headless=True, auto_pilot=leave_once_collecting)
sys.stdin.isatty = sys.stdout.isatty = lambda: True
from banco.tui.cli import main
main(standalone_mode=False)
print(gc.isenabled(), gc.get_freeze_count() > 0)
"""


def test_garbage_is_collected_again_after_the_first_frame():
    probe = [sys.executable, "-c", UNTIL_COLLECTING, "play", "M8"]
    assert subprocess.check_output(probe, input="", text=True, timeout=60).split() == ["True", "True"]


class Glass:
    """Keeps what was painted, cell by cell, as a terminal does."""

    def __init__(self, monkeypatch):
        self.cells, self.frames, self.touched = {}, [], 0
        monkeypatch.setattr(Banco, "_display", lambda app, screen, update: self._paint(app, screen, update))

    def _paint(self, app, screen, update):
        if update is None or app._batch_count or screen.id == "_default":
            return
        if isinstance(update, ChopsUpdate):
            for y, left, right in update.spans:
                pieces = (cells(strip, x, y) for x, strip in update.chops[y].items() if strip is not None)
                painted = {at: cell for piece in pieces for at, cell in piece.items() if left <= at[0] < right}
                self.cells |= painted
                self.touched += len(painted)
        else:
            for y, line in enumerate(update.strips):
                whole = cells((segment for strip in line for segment in strip), 0, y)
                self.cells |= whole
                self.touched += len(whole)
        self.frames.append(dict(self.cells))


def cells(segments, x, y):
    found = {}
    for text, style, _ in segments:
        for character in text:
            found[x, y] = character, style and (style.color, style.bgcolor, style.bold, style.italic, style.reverse)
            x += cell_len(character)
    return found


def by_textual_alone(app):
    """The screen styled and painted from nothing, by Textual's own classes."""
    sheet = Stylesheet(variables=app.get_css_variables())
    sheet.source = dict(app.stylesheet.source)
    sheet.parse()
    sheet.update(app.screen)
    for widget in app.screen.walk_children(with_self=True):
        widget.notify_style_update()
        widget._set_dirty()
    compositor = Compositor()
    compositor.reflow(app.screen, app.size)
    return {at: cell for y, line in enumerate(compositor.render_strips()) for at, cell in cells(line, 0, y).items()}


@pytest.mark.parametrize(("opening", "text"), [("home", "Move an appointment"), ("play", "evadi_ordine")])
async def test_the_first_frame_is_filled_and_misses_no_style_sheet(opening, text, monkeypatch):
    glass = Glass(monkeypatch)
    async with running(OPENINGS[opening]) as ui:
        first, kind = glass.frames[0], type(ui.app.screen)
    assert text in "".join(character for character, _ in first.values())
    assert kind.FIRST_SHEETS
    monkeypatch.setattr(kind, "FIRST_SHEETS", Page.FIRST_SHEETS)
    glass = Glass(monkeypatch)
    async with running(OPENINGS[opening]):
        assert glass.frames[0] == first


async def painted(ui):
    screen = ui.app.screen
    await ui.settle()
    await ui.until(lambda: not (screen._dirty_widgets or screen._repaint_required or screen._scroll_required))


async def test_painting_only_the_changes_leaves_nothing_stale(monkeypatch):
    glass = Glass(monkeypatch)
    async with playing("M8", "bot:hasty") as ui:
        await ui.go("r")
        for key in ("left", "left", "left", "3", "right", "left", "ctrl+t", "right"):
            await painted(ui)
            await ui.press(key)
            await painted(ui)
            assert dict(glass.cells) == by_textual_alone(ui.app), key


async def test_rewinding_lays_nothing_out_and_repaints_little(monkeypatch):
    glass, layouts = Glass(monkeypatch), []
    async with playing("M8", "bot:hasty") as ui:
        for _ in range(2):
            await ui.go("space")
        await ui.press("left")
        await painted(ui)
        monkeypatch.setattr(ui.app.screen, "_refresh_layout", lambda *_, **__: layouts.append(1))
        glass.touched = 0
        await ui.press("left")
        await ui.until(lambda: glass.touched)
        assert not layouts
        assert glass.touched < WIDE[0] * WIDE[1] / 3


async def test_text_in_a_panel_can_be_selected_and_let_go(monkeypatch):
    glass = Glass(monkeypatch)
    async with playing("M8", "bot:hasty") as ui:
        await ui.press("=")
        await painted(ui)
        plain = dict(glass.cells)
        ui.app.screen.query_one("#state").children[0].text_select_all()
        await ui.until(lambda: glass.cells != plain)
        assert "Since the start" in ui.app.screen.get_selected_text()
        ui.app.screen.clear_selection()
        await ui.until(lambda: glass.cells == plain)


async def test_a_screen_opened_before_the_first_frame_has_its_style_sheets(monkeypatch):
    glass = Glass(monkeypatch)
    async with running(lambda app: (app.home(), app.demo(scenario("M8")))) as ui:
        await painted(ui)
        assert dict(glass.cells) == by_textual_alone(ui.app)
        assert ui.app.screen.query_one("#words").styles.padding.left == 2
