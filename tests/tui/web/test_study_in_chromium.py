"""A participant's pages in real Chromium, served by the real `banco serve`."""

import pytest

from banco.envs import call
from banco.tui.web.desk.view import words
from tests.tui.web import chromium
from tests.tui.web.participant import make_study, played

pytestmark = pytest.mark.slow


def button(page, value):
    return page.locator(f'button[value="{value}"]:visible').first


def press(page, value, how="click"):
    """Presses a button, and waits for the page that follows."""
    changed = leaving(page)
    getattr(button(page, value), how)()
    changed()


def leaving(page):
    """Returns a function that waits until another page has replaced this one."""
    hidden = page.locator("form input[type=hidden]").all()
    same = "".join(f':has([name={one.get_attribute("name")}][value="{one.input_value()}"])' for one in hidden)

    def wait():
        page.locator(f"body:not({same}) h1").wait_for()
        page.wait_for_load_state()

    return wait


def choose(page, tool, *texts):
    page.locator(f'[name=tool][value="{tool}"] + label').click()
    for index, text in enumerate(texts):
        page.locator(".tool:visible input").nth(index).fill(text)


def in_view(page, selector):
    from playwright.sync_api import expect

    found = page.locator(selector).all()
    assert found
    for element in found:
        expect(element).to_be_in_viewport(ratio=0.99)


def focus_is(page, selector):
    page.locator(f"{selector}:focus").wait_for()


def calls(store):
    return [[step.call for step in turn.steps] for turn in played(store)[0].turns]


@pytest.mark.parametrize("size", chromium.SIZES)
def test_axe_finds_nothing_in_any_state(store, serving, browser, size):
    make_study(store, ["X3"], practised=False, gloss=True, return_url="https://example.org/done")
    page = browser.open(serving("s").url, size)

    def check(*buttons):
        for value in buttons or [None]:
            if value:
                press(page, value)
            assert chromium.violations(page) == [], value
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            assert page.evaluate("[...document.querySelectorAll('.rows')].every(e => e.scrollWidth <= e.clientWidth)")

    check(None, "decline", "reopen", "accept", "practise")
    page.get_by_role("button", name="Istruzioni").click()
    check()
    page.keyboard.press("Escape")
    check("finish", "end", "start")
    choose(page, "cerca_voli", "Milano", "Parigi", "10/9")
    check("queue")
    choose(page, "converti_valuta", "1.234")
    check("send", "mean:0:1234", "send", "send:anyway", "row:1.0", "finish", "cancel", "pause", "leave", "reopen")
    check("start", "finish", "end", "withdraw", "erase")


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("size", chromium.SIZES)
def test_a_task_is_played_with_the_request_and_the_newest_result_in_view(store, serving, browser, size, scripts):
    make_study(store, ["X3"])
    page = browser.open(serving("s").url, size, scripts)
    press(page, "start")
    choose(page, "prenota_hotel")
    if size == "laptop":
        in_view(page, ".tool:visible :is(input, button)")
    for search in (("cerca_voli", "Milano", "Parigi", "10/09/2026"), ("cerca_hotel", "Parigi")):
        choose(page, *search)
        press(page, "send")
        focus_is(page, "#latest")
        in_view(page, "#latest h4, #request-title, #rules-title")
    assert page.get_by_role("table").count() == 2
    press(page, "row:1.0")
    focus_is(page, "#field-2-1")
    in_view(page, "#field-2-1")
    page.keyboard.type("Paolo")
    changed = leaving(page)
    page.keyboard.press("Enter")
    changed()
    assert calls(store)[-1] == [call("prenota_volo", volo_id="V101", passeggero="Paolo")]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_double_click_reload_back_and_a_second_tab_spend_no_turn(store, serving, browser, scripts):
    make_study(store, ["M1"])
    page = browser.open(serving("s").url, scripts=scripts)
    press(page, "start", "dblclick")
    other = page.context.new_page()
    other.goto(page.url)
    choose(page, "giacenze")
    press(page, "send", "dblclick")
    page.reload()
    page.go_back()
    assert "Turno 2" in page.title()
    choose(other, "cerca_ordini")
    press(other, "send")
    assert other.get_by_role("alert").inner_text() == words("it")["stale"]
    assert calls(store) == [[call("giacenze")]]


def test_a_page_outlasts_a_killed_server(store, serving, browser):
    make_study(store, ["G1"])
    port = chromium.free_port()
    server = serving("s", port=port)
    page = browser.open(server.url)
    press(page, "start")
    choose(page, "agenda_del_giorno", "8/7/2026")
    page.get_by_text("Sarà inviato come 2026-07-08").wait_for()
    page.reload()
    assert page.locator(".tool:visible input").input_value() == "8/7/2026"
    server.process.kill()
    server.process.wait()
    changed = leaving(page)
    button(page, "send").click()
    page.get_by_text(words("it")["waiting"]).wait_for()
    assert chromium.violations(page) == []
    serving("s", port=port)
    changed()
    assert calls(store) == [[call("agenda_del_giorno", data="2026-07-08")]]


@pytest.mark.parametrize("scripts", [True, False])
def test_the_keyboard_alone_is_enough_at_400_percent(store, serving, browser, scripts):
    make_study(store, ["M1"])
    page = browser.open(serving("s").url, scripts=scripts)
    page.set_viewport_size({"width": 320, "height": 180})

    def tab_to(selector, key="Tab"):
        for _ in range(20):
            page.keyboard.press(key)
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"The keyboard does not reach {selector}.")

    def enter_on(value, key="Tab"):
        tab_to(f'[value="{value}"]', key)
        changed = leaving(page)
        page.keyboard.press("Enter")
        changed()

    enter_on("start")
    tab_to("[name=tool]")
    page.keyboard.press("ArrowDown")
    enter_on("send")
    focus_is(page, "#latest")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    enter_on("row:1.0")
    focus_is(page, "#question")
    if scripts:
        assert chromium.violations(page) == []
    enter_on("row:1.0:listino_fornitori")
    focus_is(page, "#field-2-0")
    enter_on("send")
    focus_is(page, "#latest")
    enter_on("finish", "Shift+Tab")
    focus_is(page, "#question")
    enter_on("end")
    assert [[one.tool for one in turn] for turn in calls(store)] == [["giacenze"], ["listino_fornitori"], []]


def test_a_table_is_copied_without_its_buttons_and_read_with_its_headings(store, serving, browser):
    make_study(store, ["X3"])
    page = browser.open(serving("s").url)
    press(page, "start")
    choose(page, "cerca_hotel", "Parigi")
    press(page, "send")
    copied = page.evaluate("getSelection().selectAllChildren(document.querySelector('tbody')), `${getSelection()}`")
    assert copied.splitlines()[0].strip() == "H11\tPalais Doré\t5\t410" and "Usa" not in copied
    tree = page.get_by_role("region", name="Risposte").aria_snapshot()
    assert all(part in tree for part in ('columnheader "Stelle"', 'rowheader "H11"', 'button "Usa H11"'))


def test_a_phone_says_when_the_rules_go_on_below(store, serving, browser):
    make_study(store, ["M8"])
    page = browser.open(serving("s").url, "phone")
    cue_is = "getComputedStyle(document.getElementById('rules'), '::after').visibility == '{}'".format
    press(page, "start")
    assert page.evaluate(cue_is("hidden"))  # they are shown whole until the first turn
    choose(page, "cerca_ordini")
    press(page, "send")
    page.wait_for_function(f"() => {cue_is('visible')}")
    page.evaluate("document.getElementById('rules').scrollTo(0, 9999)")
    page.wait_for_function(f"() => {cue_is('hidden')}")
