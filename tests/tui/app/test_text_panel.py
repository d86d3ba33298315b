"""A text panel renders and caches its lines one by one, and must still behave as one text."""

import pytest
from textual.app import App
from textual.content import Content

from banco.tui.widgets.frame.fitted_text import TextPanel


class OnePanel(App):
    def compose(self):
        yield TextPanel(lambda width: Content("same\nsecond\nsame"))


def painted(app):
    return [strip.text.rstrip() for strip in app.screen._compositor.render_strips()]


async def test_changed_lines_are_repainted_and_lines_that_went_are_cleared():
    async with OnePanel().run_test(size=(20, 4)) as pilot:
        await pilot.pause()
        assert painted(pilot.app) == ["same", "second", "same", ""]
        pilot.app.query_one(TextPanel).draw(lambda width: Content("same\nother"))
        await pilot.pause()
        assert painted(pilot.app) == ["same", "other", "", ""]


async def test_the_mouse_finds_its_place_in_a_line_that_occurs_twice():
    async with OnePanel().run_test(size=(20, 4)) as pilot:
        await pilot.pause()
        assert [pilot.app.screen.get_widget_and_offset_at(2, y)[1] for y in range(3)] == [(2, 0), (2, 1), (2, 2)]


@pytest.mark.parametrize("early", [True, False])
async def test_an_early_panel_has_its_text_in_the_first_layout(early):
    class Watched(TextPanel):
        def on_resize(self):  # it runs before the base class's handler
            heights.append(self.children[0].size.height)

    class Shown(App):
        def compose(self):
            yield Watched(lambda width: Content("one\ntwo\nthree"), early=early)

    heights = []
    async with Shown().run_test(size=(20, 4)) as pilot:
        await pilot.pause()
        assert (heights[0] == 3) == early and painted(pilot.app) == ["one", "two", "three", ""]
