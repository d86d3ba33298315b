"""`banco serve` in real Chromium, from consent to the last task. Run it with `pytest -m slow`."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

from banco.envs.catalog.registry import locate
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from tests.studies.browsing import readable

pytestmark = pytest.mark.slow


class Tab:
    """The page draws on a canvas, so its text is read from the frames that it receives."""

    def __init__(self, browser, url, requested):
        self.frames, self.page = [], browser.new_page(viewport={"width": 1280, "height": 760})
        self.page.on("request", lambda request: requested.append(request.url))
        self.page.on("websocket", lambda socket: socket.on("framereceived", self.frames.append))
        self.page.goto(url)

    def sees(self, text):
        while text not in readable(self.frames):
            self.page.wait_for_timeout(50)
            self.waited = getattr(self, "waited", 0) + 1
            assert self.waited < 2000, f"{text!r} never appeared"
        self.page.wait_for_selector("body.-first-byte")
        self.frames.clear()

    def press(self, key, then):
        self.page.keyboard.press(key)
        self.sees(then)

    def fill(self, text):
        """Opens the chosen form and types. Keys that arrive before the field has the focus are lost, so it repeats."""
        self.page.keyboard.press("Enter")
        for _ in range(60):
            self.page.keyboard.press("Control+u")
            self.page.keyboard.insert_text(text)
            self.page.wait_for_timeout(500)
            if text in readable(self.frames):
                return self.frames.clear()
        raise AssertionError("the field never took the focus")


def test_a_participant_needs_only_a_link(store, tmp_path):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.fail("Put chromium on PATH.")
    registry.create(store, Design("pilota", 1, ["M1", "M7"]))
    command = [sys.executable, "-m", "banco.tui.cli", "serve", "pilota", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, sync_playwright() as playwright:
        try:
            url, requested = json.loads(server.stdout.readline())["url"], []
            browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
            tab = Tab(browser, url, requested)
            tab.sees("Accetto")
            tab.page.screenshot(path=tmp_path / "consent.png")
            tab.press("Enter", "esercizio di prova")
            tab.press("Enter", "Pinocchio")
            finish(tab, "Compito 1 di 2")
            for task, seed, env in store.query("SELECT task, seed, env FROM assignments ORDER BY position"):
                tab.press("Enter", "turno 1 di")
                for needed in locate(env, task, seed).problem.plan.solution:
                    for tool in ("Elenca gli articoli", "offerte dei", "Evade un ordine"):
                        tab.press("ArrowDown", tool)
                    tab.fill(needed.args["ordine_id"])
                    tab.press("Enter", "turno 2 di")
                    tab.page.screenshot(path=tmp_path / "task.png")
                    tab.page.close()
                    tab = Tab(browser, url, requested)
                    tab.sees("Inizia")
                    tab.press("Enter", "turno 2 di")
                finish(tab, "Ritirati")
        finally:
            server.send_signal(signal.SIGINT)
    assert [log.verdict.passed for log in store.logs()] == [True, True]
    assert all(address.startswith(url.rsplit("/", 1)[0]) for address in requested) and server.returncode == 0


def finish(tab, then):
    tab.press("End", "Chiude il compito")
    tab.fill("Fatto.")
    tab.press("Enter", then)
