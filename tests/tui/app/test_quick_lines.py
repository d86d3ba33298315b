"""Text that is painted by a short cut has the cells that Textual would give it."""

import pytest
from textual.app import App
from textual.content import Content
from textual.widgets import Static

from banco.tui.output.styled.basics import DIM, GLOSS, HEADING, KO
from banco.tui.widgets.frame.fitted_text import TextPanel
from banco.tui.widgets.frame.quick_lines import Wrapped
from banco.tui.widgets.textual_internals import LongOptionList, MarkedList
from tests.tui.app.test_frames import cells

TEXTS = {
    "styles": Content.assemble(("a ", HEADING), ("b\n\nc ", DIM), ("d", GLOSS), (" e ", "reverse")).stylize(KO, 1, 6),
    "wide letters and a tab": Content.assemble(("日本語", KO), "\tx  \n"),
    "too long": Content.assemble("short\n", ("word " * 12, DIM)),
}


def visible(character, style):
    """A plain space shows only its background."""
    _, background, *_, reverse = style
    return background if character == " " and not reverse else (character, style)


async def screen_of(widget):
    app = App()
    app.compose = lambda: [widget]
    async with app.run_test(size=(30, 16)) as pilot:
        await pilot.pause()
        strips = app.screen._compositor.render_strips()
    assert any(strip.text.strip() for strip in strips)
    return [[visible(*cell) for cell in cells(strip, 0, 0).values()] for strip in strips]


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
async def test_an_option_looks_the_same_whether_chosen_or_not(text):
    quick = await screen_of(LongOptionList(Wrapped.of(text), Wrapped.of(text)))
    assert quick == await screen_of(MarkedList(text, text))


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
async def test_a_panel_looks_the_same_whether_given_a_text_or_its_lines(text):
    usual = await screen_of(Static(text))
    assert await screen_of(TextPanel(lambda width: text)) == usual
    assert await screen_of(TextPanel(lambda width: text.split(allow_blank=True))) == usual
