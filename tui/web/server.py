"""Serves each secret link its own app, and nothing else."""

import asyncio
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from urllib.parse import urlsplit

from aiohttp import web
from jinja2 import StrictUndefined, Template

from banco.tui.web.tab import Tab

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PAGE = Template(
    files("banco.tui.web").joinpath("page.html").read_text("utf-8"), autoescape=True, undefined=StrictUndefined
)
_MAX_MESSAGE = 64 * 1024
_TEXTS = {
    "it": {
        "title": "Studio",
        "loading": "Un momento…",
        "closed": "La pagina è scollegata. Quello che avevi inviato è salvato.",
        "again": "Riprendi",
        "full": "Ci sono troppe persone collegate in questo momento. Riprova tra qualche minuto.",
        "unknown": "Questo collegamento non è valido. Controlla di averlo copiato per intero.",
    },
    "en": {
        "title": "Banco demos",
        "loading": "One moment…",
        "closed": "This page is disconnected.",
        "again": "Start again",
        "full": "Too many people are connected just now. Try again in a few minutes.",
        "unknown": "This link is not valid. Check that you copied all of it.",
    },
}


@dataclass(frozen=True)
class Site:
    links: Mapping[str, Sequence[str]]
    """Each secret, with the arguments of the `visitor` that it opens."""
    personal: bool
    """A study's links are one person's each: they are in Italian, and a new tab takes over from an old one."""
    host: str = "127.0.0.1"
    public_url: str | None = None
    max_connections: int = 20


class _Handlers:
    def __init__(self, site: Site) -> None:
        self.site, self.language = site, "it" if site.personal else "en"
        self.tabs: dict[str, Tab] = {}

    async def page(self, request: web.Request) -> web.Response:
        link = self._link(request)
        self._require_room(link)
        socket = f"{self._address(request).replace('http', 'ws', 1)}/{link}/ws"
        policy = f"default-src 'self'; style-src 'self' 'unsafe-inline'; connect-src {socket}; frame-ancestors 'none'"
        headers = {"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer", "Cache-Control": "no-store"}
        text = _PAGE.render(_TEXTS[self.language], language=self.language, socket=socket)
        return web.Response(text=text, content_type="text/html", headers=headers)

    async def socket(self, request: web.Request) -> web.WebSocketResponse:
        link, own = self._link(request), urlsplit(self._address(request))
        if request.headers.get("Origin") != f"{own.scheme}://{own.netloc}":
            raise web.HTTPForbidden(text="Foreign origin.")
        self._require_room(link)
        key = link if self.site.personal else secrets.token_hex()
        while older := self.tabs.get(key):
            await older.dismiss()
        self._require_room(link)
        socket = web.WebSocketResponse(heartbeat=15, max_msg_size=_MAX_MESSAGE, timeout=2)
        await socket.prepare(request)
        tab = self.tabs[key] = Tab(self.site.links[link], socket)
        # Shielded, so that a tab counts as there until its process has stored everything and gone.
        await asyncio.shield(self._attend(key, request.query.get("width"), request.query.get("height")))
        return tab.socket

    async def _attend(self, key: str, width: object, height: object) -> None:
        try:
            await self.tabs[key].attend(width, height)
        finally:
            self.tabs.pop(key).gone.set()

    async def close_tabs(self, _: web.Application) -> None:
        await asyncio.gather(*(tab.dismiss() for tab in list(self.tabs.values())))

    def _link(self, request: web.Request) -> str:
        typed = request.match_info.get("link", "").encode("utf-8", "replace")
        for link in self.site.links:
            if secrets.compare_digest(link.encode(), typed):
                return link
        raise web.HTTPNotFound(text=_TEXTS[self.language]["unknown"])

    def _require_room(self, link: str) -> None:
        if link not in self.tabs and len(self.tabs) >= self.site.max_connections:
            raise web.HTTPServiceUnavailable(text=_TEXTS[self.language]["full"], headers={"Retry-After": "60"})

    def _address(self, request: web.Request) -> str:
        """Where the browser finds this site. On loopback, any other name is a page that rebound its own to us."""
        if self.site.public_url:
            return self.site.public_url.rstrip("/")
        if self.site.host in LOOPBACK and request.url.host not in LOOPBACK:
            raise web.HTTPForbidden(text="Unknown host: behind a proxy, start the server with --public-url.")
        return str(request.url.origin())


async def _focus_script(_: web.Request) -> web.FileResponse:
    return web.FileResponse(str(files("banco.tui.web") / "focus.js"))


def application(site: Site) -> web.Application:
    handlers, app = _Handlers(site), web.Application()
    app.router.add_static("/static", str(files("textual_serve") / "static"))
    app.router.add_get("/focus.js", _focus_script)
    app.router.add_get("/", handlers.page)
    app.router.add_get("/{link}", handlers.page)
    app.router.add_get("/{link}/ws", handlers.socket)
    app.on_shutdown.append(handlers.close_tabs)
    return app


async def serve(site: Site, port: int, ready: Callable[[int], None]) -> None:
    """Until cancelled. There is no access log, because every address holds a secret."""
    runner = web.AppRunner(application(site), access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, site.host, port).start()
        ready(runner.addresses[0][1])
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()
