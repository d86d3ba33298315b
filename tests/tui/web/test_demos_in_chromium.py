"""The demos and a visitor's try in real Chromium, served by the real command."""

import pytest

from tests.tui.web import chromium

pytestmark = pytest.mark.slow
SIZES = {**chromium.SIZES, "projector": (1920, 1080)}


def opened(browser, url, size, scripts=True):
    page = browser.open(url, scripts=scripts)
    page.set_viewport_size(dict(zip(("width", "height"), SIZES[size], strict=True)))
    return page


def assert_sound(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    assert chromium.violations(page) == [], page.url


def ship(page, order, turn):
    page.get_by_text("Evadi ordine", exact=True).first.click()
    page.locator(".tool:visible input").fill(order)
    page.locator(".tool:visible [value=send]").click()
    page.locator("p.count", has_text=f"Turno {turn + 1} di").wait_for()


@pytest.mark.parametrize("size", SIZES)
def test_every_kind_of_slide_is_accessible_and_fits_the_width(serving, browser, size):
    url = serving().url
    page = opened(browser, url, size)
    assert_sound(page)
    for path in ("M8", "M8/2", "M8/4", "M2/6?lang=en", "M2/9", "G8/4", "X4-lost/5", "X4-lost/7", "M8?qr"):
        page.goto(f"{url}/{path}")
        if size == "projector":
            assert page.evaluate("document.documentElement.scrollHeight <= innerHeight"), path
        for summary in page.locator("summary").all():
            summary.click()
        assert_sound(page)


def test_a_clicker_steps_through_the_slides(serving, browser):
    url = serving().url
    page = opened(browser, f"{url}/M8", "projector")
    for key, path in (("PageDown", "M8/2"), ("ArrowRight", "M8/3"), ("PageUp", "M8/2"), ("ArrowLeft", "M8")):
        page.keyboard.press(key)
        page.wait_for_url(f"{url}/{path}")


@pytest.mark.parametrize("scripts", [True, False], ids=["scripts", "no-scripts"])
@pytest.mark.parametrize("size", SIZES)
def test_a_visitor_tries_the_trap_and_loses_nothing_on_a_reload_or_back(serving, browser, size, scripts):
    page = opened(browser, f"{serving().url}/M8", size, scripts)
    page.get_by_text("Next →").click()
    page.get_by_text("Try it").click()
    ship(page, "ORD-105", 1)
    page.reload()
    page.go_back()
    page.go_forward()
    ship(page, "ORD-106", 2)
    if scripts:
        assert_sound(page)
    page.locator("[value=finish]").click()
    page.locator("[value=end]").click()
    page.get_by_role("heading", name="You did not pass").wait_for()
    page.reload()
    assert page.locator(".made", has_text="ship order").count() == 4
    assert page.locator(".reason").all_inner_texts()[1] == "No reason is given."
    if scripts:
        assert_sound(page)
    page.get_by_text("Try in muto").click()
    page.get_by_role("heading", name="M8 · muto").wait_for()


def test_a_call_made_with_no_network_is_sent_once_when_it_returns(serving, browser):
    page = opened(browser, f"{serving().url}/M8/try", "phone")
    page.get_by_text("Evadi ordine", exact=True).click()
    page.locator(".tool:visible input").fill("ORD-106")
    page.context.set_offline(True)
    with page.expect_event("requestfailed"):
        page.locator(".tool:visible [value=send]").click()
    page.context.set_offline(False)
    page.locator("p.count", has_text="Turno 2 di").wait_for()
    assert page.locator(".response").count() == 1
