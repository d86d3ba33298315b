"""What is chosen shows with no colour at all, and the theme is remembered."""

import pytest
from textual.widgets import Button, DataTable, Input, OptionList

from banco.envs import scenario
from banco.sessions import locations
from banco.tui.widgets.frame.tab_bar import TabBar
from tests.playing import played_by
from tests.tui.driving import SMALL, WIDE, running

pytestmark = pytest.mark.slow


def marked(ui, widget):
    """Returns the places in a widget that are in reverse video or hold the bar. Colours are not looked at."""
    places = set()
    for y, strip in enumerate(ui.app.screen._compositor.render_strips()):
        cells = [(letter, segment.style) for segment in strip for letter in segment.text]
        places |= {(x, y) for x, (letter, style) in enumerate(cells) if letter == "▌" or (style and style.reverse)}
    return {place for place in places if ui.app.screen.get_widget_at(*place)[0] is widget}  # not its scrollbars


@pytest.fixture
def logs(store):
    return [played_by(bot, task, store) for task in ("M8", "M2", "M5") for bot in ("hasty", "oracle")]


@pytest.mark.parametrize(
    ("opening", "keys", "kind"),
    [
        ("tasks", [], OptionList),
        ("sessions", [], OptionList),
        ("demos", [], OptionList),
        ("mistakes", [], OptionList),
        ("results", [], DataTable),
        ("tasks", ["p"], OptionList),
        ("play", [], OptionList),
        ("replay", [], OptionList),
    ],
)
async def test_the_mark_of_the_chosen_row_follows_the_cursor(opening, keys, kind, logs, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    openings = {"play": lambda app: app.play(scenario("M8")), "replay": lambda app: app.replay(*logs[2:4])}
    async with running(openings.get(opening, lambda app: app.home(opening)), SMALL) as ui:
        await ui.press("ctrl+t", *keys)
        await ui.until(lambda: isinstance(ui.app.focused, kind) and marked(ui, ui.app.focused))
        before = marked(ui, ui.app.focused)
        await ui.press("down")
        after = marked(ui, ui.app.focused)
        assert after and min(y for _, y in after) > max(y for _, y in before)


async def test_the_chosen_tab_button_field_and_command_are_in_reverse_video(logs):
    async with running(size=WIDE) as ui:
        tabs = ui.app.screen.query_one(TabBar)
        first = marked(ui, tabs)
        button = ui.app.screen.query(Button).first()
        assert first and not marked(ui, button)
        button.focus()
        await ui.settle()
        assert marked(ui, button)
        await ui.press("2")
        assert min(marked(ui, tabs)) > max(first)
        field = ui.app.screen.query_one(Input)
        field.cursor_blink = False
        assert not marked(ui, field)
        await ui.press("slash")
        assert marked(ui, field)
        await ui.press("escape", "ctrl+p")
        await ui.sees("Choose a theme")
        await ui.press("down")
        assert marked(ui, ui.app.screen.query_one(OptionList))


async def test_the_theme_is_remembered_only_by_the_users_own_app():
    async with running(remembers=True) as ui:
        assert locations.chosen_theme() == ""
        await ui.press("ctrl+t")
    async with running() as ui:
        assert ui.app.theme == "banco-dark"
        await ui.press("ctrl+t", "ctrl+t")
    async with running(remembers=True) as ui:
        assert ui.app.theme == "banco-light"
    locations.remember_theme("no-such-theme")
    async with running(remembers=True) as ui:
        assert ui.app.theme == "banco-dark"
