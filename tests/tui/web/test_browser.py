"""`banco serve` in real Chromium. Run it with `pytest -m slow`."""

import shutil
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from banco.envs.catalog.registry import locate
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from tests.sessions.studies.test_sitting import ready
from tests.tui.web.chromium import Proxy, Server, Tab, free_port

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 390, "height": 664}, "device_scale_factor": 3, "is_mobile": True, "has_touch": True}


@pytest.fixture
def device():
    from playwright.sync_api import sync_playwright

    def make(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 760}, **options})
        context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        context.on("weberror", lambda failure: errors.append(failure.error))
        return context

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.fail("Put chromium on PATH.")
    hosts, errors = set(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic", "--disable-gpu"])
        yield make
    assert hosts == {"127.0.0.1"} and not errors


@pytest.fixture
def serve():
    def start(*arguments, **options):
        server = Server(*arguments, **options)
        started.callback(server.stop)
        return server

    with ExitStack() as started:
        yield start


def fill(tab, text):
    tab.page.keyboard.press("Enter")
    tab.page.keyboard.type(text)
    tab.sees(text)


def running(marker):
    return [
        row for row in subprocess.getoutput("ps -Aww -o args").splitlines() if "web.visitor" in row and marker in row
    ]


def test_a_participant_needs_only_a_link(store, serve, device):
    def finish(then):
        tab.press("End", "Chiude il compito")
        fill(tab, "Fatto.")
        tab.press("Enter", "Chiudere il compito?")
        tab.page.keyboard.press("End")  # or the next Enter would pass for the last one held
        tab.press("Enter", then)

    registry.create(store, Design("pilota", 1, ["M1", "M7"], levels="0"))
    tab = Tab(device(), f"{serve('pilota').url}/")
    tab.click("Accetto", "esercizio di prova", times=2)
    tab.click("Fai un esercizio", "Pinocchio", times=2)
    finish("Compito 1 di 2")
    for task, seed, env in store.query("SELECT task, seed, env FROM assignments ORDER BY position"):
        tab.click("Inizia", "turno 1 di")
        for needed in locate(env, task, seed).problem.plan.solution:
            for tool in ("Elenca gli articoli", "offerte dei", "Evade un ordine"):
                tab.press("ArrowDown", tool)
            fill(tab, needed.args["ordine_id"])
            tab.click("Invia", "turno 2 di", times=2)
        finish("Ritirati")
    assert [log.verdict.passed for log in store.logs()] == [True, True]
    assert sorted(len(log.turns) for log in store.logs()) == [1, 2]
    tab.click("Ritirati", "cancella tutto", times=2)
    assert len(list(store.logs())) == 2
    tab.click("cancella tutto", "Chiudi")
    tab.click("Chiudi")
    tab.is_told("Non conserviamo nessuna")
    assert "salvat" not in tab.notice


def test_a_stall_and_a_killed_server_lose_nothing(store, serve, device):
    registry.create(store, Design("pilota", 1, ["M1"]))
    ready(store, "P01")
    proxy, computer = Proxy(port := free_port()), device(permissions=["clipboard-read", "clipboard-write"])
    server = serve("pilota", "--public-url", proxy.url, port=port)
    Tab(device(**PHONE), server.url).sees("Serve un computer")
    tab = Tab(computer, server.url)
    tab.click("Inizia", "turno 1 di")
    proxy.flowing.clear()
    tab.page.keyboard.type("\nRossi e figli\n")
    tab.page.wait_for_timeout(3000)
    proxy.flowing.set()
    tab.sees("turno 2 di")
    assert [step.call.args for log in store.logs() for step in log.steps] == [{"cliente": "Rossi e figli"}]

    server.process.kill()
    tab.is_told("sono salvate")
    tab.until(lambda: not running(str(store.path)))
    serve("pilota", "--public-url", proxy.url, port=port)
    tab.sees("Compito 1 di 1")
    newer = Tab(computer, server.url)
    tab.is_told("in un'altra finestra")
    newer.sees("Compito 1 di 1")
    newer.page.wait_for_timeout(500)
    newer.press("Enter", "turno 2 di")

    newer.press("End", "Chiude il compito")
    fill(newer, "prima riga")
    for key in ("Shift+Home", "Control+c"):
        newer.page.keyboard.press(key)
    newer.until(lambda: newer.page.evaluate("navigator.clipboard.readText()") == "prima riga")
    newer.page.evaluate("navigator.clipboard.writeText('una riga\\nun’altra riga')")
    newer.press("Control+v", "un’altra riga")
    newer.press("Enter", "Grazie")
    assert "in un'altra finestra" in tab.notice
    proxy.listener.close()


def test_a_demo_has_its_own_link_and_works_on_a_phone(serve, device):
    server = serve("--max-connections", "1")
    tab = Tab(device(**PHONE), server.url)
    tab.page.touchscreen.tap(*tab.place_of("M8"))
    tab.until(lambda: tab.page.url == f"{server.url}/M8")
    assert tab.size[0] == 48
    waiting = Tab(device(), f"{server.url}/g4/")
    waiting.is_told("Too many people")
    tab.page.reload()
    tab.sees("M8")
    assert "G4" not in tab.text and "Too many people" in waiting.notice
    tab.page.set_viewport_size({"width": 664, "height": 300})
    tab.until(lambda: tab.size[0] > 72)
    tab.page.keyboard.press("Escape")
    tab.until(lambda: tab.page.url == server.url and "Demos" in tab.text)
    assert "X9" not in tab.text
    for _ in range(4):
        tab.swipe(200, 250, 20)
    tab.sees("X9")
    server.stop()
    tab.is_told("Nothing that you do here is saved")
