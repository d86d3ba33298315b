"""Every kind of a site's page in a real browser, from a file host and from disk."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from banco.tui.output.html.site import addresses
from tests.tui.web.chromium import launched, violations

pytestmark = pytest.mark.slow


def test_pages_are_accessible_fit_a_phone_and_work_under_any_path(banco, tmp_path):
    banco("run M8 G8 -p bot:hasty -p bot:oracle --twins")
    banco("run M8 G8 -p bot:hasty --lang en")
    site = tmp_path / "www/some/path"
    banco(["report", "--site", str(site)])
    kinds = [*(file.name for file in site.glob("*.html")), addresses.WORLDS, addresses.PLAYERS]
    kinds += [addresses.world("magazzino-it"), addresses.task("magazzino-it", "M8"), addresses.player("bot:hasty")]
    kinds += ["demos/en/index.html", "demos/en/m8/3.html", f"lists/{min(site.glob('lists/*')).name}"]
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, launched() as browser:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            root = f"http://127.0.0.1:{server.server_port}/some/path/"
            page = browser.open(root, "phone")
            for address in kinds:
                page.goto(root + address)
                assert page.evaluate("document.documentElement.scrollWidth") <= 390, address
                assert violations(page) == [], address
        finally:
            server.shutdown()
        page.goto((site / "index.html").as_uri())
        page.click("td a[href^='lists/']")
        assert page.evaluate("getComputedStyle(document.querySelector('.listed')).listStyleType") == "none"
        page.click(".ids a")
        page.wait_for_selector("#calls")
        browser.problems[:] = [problem for problem in browser.problems if not problem.startswith(site.as_uri())]
