"""The web server. Each secret link opens its own app, and nothing else is served."""

import asyncio
import secrets
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import WSCloseCode, web
from jinja2 import StrictUndefined, Template

from banco.envs.contract.results import Language
from banco.tui.web.tab import Tab
from banco.tui.web.texts import DEMOS, of_study

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HERE = Path(__file__).parent
_PAGE = Template((_HERE / "page.html").read_text("utf-8"), autoescape=True, undefined=StrictUndefined)
_MAX_MESSAGE = 64 * 1024
_SECONDS_TO_RELOAD = 5
_DECORATION = " \t\r\n\xa0\u200b.,;:!?*()[]<>«»\"'“”‘’"  # characters that get copied along with a link


@dataclass(frozen=True)
class Site:
    """What to serve, and where."""

    links: Mapping[str, Sequence[str]]
    """Each secret, with the arguments of the `visitor` that it opens."""
    personal: bool
    """A study's links are one person's each, so a new tab takes over from an old one."""
    host: str = "127.0.0.1"
    public_url: str | None = None
    max_connections: int = 20
    demos: Sequence[str] = ()
    """The tasks that may follow a secret in an address."""
    languages: Mapping[str, Language] = field(default_factory=dict)
    """The language of each of a study's links. The default is Italian."""

    def languages_of(self, link: str) -> list[Language]:
        """Returns the language of a link or, for an unknown one, all those of the study."""
        return [self.languages[link]] if link in self.languages else [*dict.fromkeys(self.languages.values())] or ["it"]


class _Handlers:
    """The request handlers. Each connected tab takes one of a limited number of seats."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.tabs: dict[str, Tab] = {}
        self._reserved: dict[str, float] = {}  # the seats of tabs that may be reloading, and until when

    async def page(self, request: web.Request) -> web.Response:
        parts = (part.strip(_DECORATION) for part in request.match_info["path"].split("/"))
        typed, *rest = [part for part in parts if part] or [""]
        link, demo = self._link(typed), self._demo("/".join(rest))
        if not link:
            return self._render(request, 404, "unknown")
        if rest and not demo:
            return self._render(request, 404, "unknown", link)
        # With no room it is still the whole page, which waits for a seat, or claims the one it had before a reload.
        return self._render(request, 200 if self._has_room(link) else 503, "loading", link, demo)

    def _render(self, request: web.Request, status: int, notice: str, link: str = "", demo: str = "") -> web.Response:
        address = self._address(request)
        socket = f"{address.replace('http', 'ws', 1)}/{link}/ws"
        policy = (
            f"default-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self' {socket}; frame-ancestors 'none'"
        )
        headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer", "Cache-Control": "no-store"}
        if status == 503:
            headers["Retry-After"] = "60"
        text = _PAGE.render(
            texts=of_study(self.site.languages_of(link)) if self.site.personal else DEMOS,
            personal=self.site.personal,
            root=urlsplit(address).path,
            notice=notice,
            link=link,
            demo=demo,
            socket=socket,
            opened=time.time_ns(),
        )
        return web.Response(status=status, text=text, content_type="text/html", headers=headers)

    async def socket(self, request: web.Request) -> web.StreamResponse:
        link, address, query = self._link(request.match_info["link"]), self._address(request), request.query
        if not link:
            return self._render(request, 404, "unknown")
        own = urlsplit(address)
        if request.headers.get("Origin") != f"{own.scheme}://{own.netloc}":
            raise web.HTTPForbidden(text="Foreign origin.")
        seat = link if self.site.personal else query.get("tab") or secrets.token_hex()
        if not self._has_room(seat):
            return self._render(request, 503, "full")
        self._reserve(seat)
        socket = web.WebSocketResponse(heartbeat=15, max_msg_size=_MAX_MESSAGE, timeout=1)
        await socket.prepare(request)
        opened = _moment(query.get("opened", ""))
        while other := self.tabs.get(seat):
            if other.opened > opened:  # an older page that comes back by itself yields to the one opened meanwhile
                await socket.close(message=b"replaced")
                return socket
            await other.dismiss(b"replaced")
        particulars = {
            "phone": query.get("phone") == "true",
            "demo": self._demo(query.get("demo", "")) or None,
            "address": f"{address}/{link}",
        }
        self.tabs[seat] = Tab(self.site.links[link], particulars, socket, opened)
        # Shielded, so that a tab counts as there until its process has stored everything and gone.
        await asyncio.shield(self._attend(seat, query.get("width"), query.get("height")))
        return socket

    async def _attend(self, seat: str, width: object, height: object) -> None:
        tab = self.tabs[seat]
        self._reserved.pop(seat, None)
        try:
            await tab.attend(width, height)
        finally:
            if tab.socket.close_code == WSCloseCode.GOING_AWAY:
                self._reserve(seat)
            self.tabs.pop(seat).gone.set()

    async def close_tabs(self, _: web.Application) -> None:
        await asyncio.gather(*(tab.dismiss(b"lost") for tab in list(self.tabs.values())))

    def _link(self, typed: str) -> str:
        given = typed.encode("utf-8", "replace")
        return next((link for link in self.site.links if secrets.compare_digest(link.encode(), given)), "")

    def _demo(self, typed: str) -> str:
        return next((demo for demo in self.site.demos if demo.casefold() == typed.casefold()), "")

    def _reserve(self, seat: str) -> None:
        self._reserved[seat] = time.monotonic() + _SECONDS_TO_RELOAD

    def _has_room(self, seat: str) -> bool:
        self._reserved = {held: until for held, until in self._reserved.items() if until > time.monotonic()}
        taken = {*self.tabs, *self._reserved}
        return seat in taken or len(taken) < self.site.max_connections

    def _address(self, request: web.Request) -> str:
        """Returns the site's public URL. On loopback it refuses any other host name, which blocks DNS rebinding."""
        if self.site.public_url:
            return self.site.public_url.rstrip("/")
        if self.site.host in LOOPBACK and request.url.host not in LOOPBACK:
            raise web.HTTPForbidden(text="Unknown host: behind a proxy, start the server with --public-url.")
        return str(request.url.origin())


def _moment(stamp: str) -> int:
    """Returns when a page was served, by the server's clock, which is the only one that two devices share."""
    now = time.time_ns()
    return min(int(stamp), now) if stamp.isascii() and stamp.isdigit() and len(stamp) < 21 else now


async def _asset(file: Path, _: web.Request) -> web.FileResponse:
    return web.FileResponse(file, headers={"Cache-Control": "no-cache"})


def application(site: Site) -> web.Application:
    handlers, app, theirs = _Handlers(site), web.Application(), Path(str(files("textual_serve")))
    for folder, pattern in ((theirs, "static/*/*"), (_HERE, "*.js")):
        for file in folder.glob(pattern):
            app.router.add_get(f"/{file.relative_to(folder).as_posix()}", partial(_asset, file))
    app.router.add_get("/{link}/ws", handlers.socket)
    app.router.add_get(r"/{path:[\s\S]*}", handlers.page)
    app.on_shutdown.append(handlers.close_tabs)
    return app


async def serve(site: Site, port: int, ready: Callable[[int], None]) -> None:
    """Serves until cancelled or terminated. There is no access log, because every address holds a secret."""
    runner, stop = web.AppRunner(application(site), access_log=None), asyncio.Event()
    with suppress(NotImplementedError):  # on Windows
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    await runner.setup()
    try:
        await web.TCPSite(runner, site.host, port).start()
        ready(runner.addresses[0][1])
        await stop.wait()
    finally:
        await runner.cleanup()
