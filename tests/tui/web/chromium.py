"""The real `banco serve`, a real Chromium, and axe-core's check of a page. All of it is on loopback."""

import json
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

SIZES = {"phone": (390, 844), "zoomed": (683, 585), "laptop": (1280, 550)}
AXE = Path(__file__).parents[3] / "node_modules/axe-core/axe.min.js"
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


class Server:
    """A `banco serve` process. `links` has each address that it printed, by its code, and `url` is the first."""

    def __init__(self, *arguments, port=0):
        command = [sys.executable, "-m", "banco.tui.cli", "serve", *arguments, "--port", str(port), "--json"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        printed = []
        while not (line := self.process.stdout.readline()).startswith("Serving"):
            assert line, "".join(printed)
            printed.append(line)
        self.links = {row["code"]: row["url"] for row in (json.loads(line) for line in printed if line[0] == "{")}
        self.url = next(iter(self.links.values()))

    def stop(self):
        """Ends the process, and returns what it printed while it served."""
        self.process.terminate()
        return "" if self.process.stdout.closed else self.process.communicate()[0]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Browser:
    """Opens pages, and notes what none may do: fetch from another host, raise, or break the security policy."""

    def __init__(self, chromium):
        self._chromium, self.problems = chromium, []

    def open(self, url, size="laptop", scripts=True, dark=False, **options):
        """Returns a Playwright page on a device of its own. `page.context.new_page()` is a second tab."""
        context = self._chromium.new_context(
            viewport=dict(zip(("width", "height"), SIZES[size], strict=True)),
            java_script_enabled=scripts,
            color_scheme="dark" if dark else "light",
            has_touch=size == "phone",
            **options,
        )
        context.on("request", self._check_host)
        context.on("weberror", lambda failure: self.problems.append(str(failure.error)))
        context.on("console", self._check_policy)
        page = context.new_page()
        page.goto(url)
        return page

    def _check_host(self, request):
        if urlsplit(request.url).hostname != "127.0.0.1":
            self.problems.append(request.url)

    def _check_policy(self, message):
        if "Content Security Policy" in message.text:
            self.problems.append(message.text)


@contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Put chromium on PATH."
    with sync_playwright() as playwright:
        browser = Browser(playwright.chromium.launch(executable_path=program, args=["--disable-quic", "--disable-gpu"]))
        yield browser
    assert not browser.problems


def violations(page):
    """Returns what axe-core finds against WCAG 2.2 AA, in light and in dark colours. The page needs scripts on."""
    assert AXE.exists(), "Install axe-core with the npm command in .ci/run."
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text("utf-8"))
    found = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        results = page.evaluate("tags => axe.run({runOnly: tags, preload: false})", WCAG_22_AA)
        found += [
            (scheme, rule["id"], node["html"], node["failureSummary"])
            for rule in results["violations"]
            for node in rule["nodes"]
        ]
    return found


@contextmanager
def proxy(port, prefix):
    """Runs a reverse proxy that removes `prefix` and names the upstream in `Host`, as nginx does by default.

    It yields its own public address, and a list of the path and the headers of every request.
    """
    requests = []

    class Forwarder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers))
            if not self.path.startswith(f"{prefix}/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {**self.headers, "Host": f"127.0.0.1:{port}", "X-Forwarded-For": self.client_address[0]}
            with closing(HTTPConnection("127.0.0.1", port)) as upstream:
                upstream.request(self.command, self.path.removeprefix(prefix), body or None, headers)
                response = upstream.getresponse()
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    self.send_header(name, value)
                self.end_headers()
                return self.wfile.write(response.read())

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{prefix}", requests
        finally:
            server.shutdown()
