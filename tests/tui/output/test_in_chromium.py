"""The three pages in real Chromium: wide, on a phone and on A4. Run it with `pytest -m slow`."""

import shutil

import pytest

from tests.playing import played_by
from tests.sessions.reports.test_counting import model

pytestmark = pytest.mark.slow
A4 = 703
"""Pixels between the margins."""
OUTSIDE = """[...document.querySelectorAll('main *')]
    .filter(e => e.checkVisibility() && !(e instanceof SVGElement))
    .filter(e => e.getBoundingClientRect().right > innerWidth + 1
        || e.matches('.sheet') && e.scrollWidth > e.clientWidth)
    .map(e => e.outerHTML.slice(0, 80))"""
UNREADABLE = """[...document.querySelectorAll('.letter')]
    .filter(e => getComputedStyle(e).color == getComputedStyle(e).backgroundColor)
    .concat([...document.querySelectorAll('.plot text')].filter(e => {
        const box = e.getBoundingClientRect(), figure = e.closest('figure');
        return box.left < figure.getBoundingClientRect().left
            || box.bottom > figure.querySelector('figcaption').getBoundingClientRect().top;
    })).map(e => e.outerHTML)"""
FIGURES = """[...document.querySelectorAll('td:not(.blank, :empty)')].filter(td => td.checkVisibility()).map(td => [
    [...td.parentNode.querySelectorAll('th')].map(th => th.innerText.trim()).join(), td.dataset.heading, td.innerText,
    td.closest('table').tHead.checkVisibility() || getComputedStyle(td, '::before').content.includes(td.dataset.heading)
].join('|'))"""


def test_no_width_loses_a_figure_or_parts_it_from_its_names(banco, store, tmp_path):
    from playwright.sync_api import sync_playwright

    banco("run -p bot:hasty -p bot:oracle --twins")
    model(store, "M1", [], settings={"model": "molto-lungo-" * 8})
    model(store, "M1", [], settings={"model": "m"})
    ids = " ".join(played_by("hasty", "X2", store, mute=mute).id for mute in (False, True))
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.fail("Put chromium on PATH.")
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"]).new_page()
        for command in ("report", "report --full", "compare bot:hasty bot:oracle", f"export {ids}"):
            (file := tmp_path / "page.html").write_text(banco(f"{command} --format html").stdout, "utf-8")
            tab.goto(file.as_uri())
            seen = []
            for width, media in ((1600, "screen"), (1200, "screen"), (800, "screen"), (390, "screen"), (A4, "print")):
                tab.set_viewport_size({"width": width, "height": 800})
                tab.emulate_media(media=media)
                assert tab.evaluate(OUTSIDE) == [], (command, width)
                seen.append(sorted(tab.evaluate(FIGURES)))
                assert tab.evaluate(UNREADABLE) == [], (command, width)
            assert all(figures == seen[0] for figures in seen) and len(seen[0]) > 20
            assert all(figure.endswith("|true") for figure in seen[0])
