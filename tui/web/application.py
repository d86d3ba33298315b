"""The aiohttp application. It finds the link of each request, applies the guards, and calls the link's handler."""

import asyncio
import time

from aiohttp import web

from banco.sessions.store.connection import Locked, StoreError
from banco.tui.web import guards, notices, rendering
from banco.tui.web.error_log import ErrorLog
from banco.tui.web.notices import Refused
from banco.tui.web.site import Site, Visit

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # A Referer then has no path, and so no secret. `no-referrer` would also blank the Origin of our own forms.
    "Referrer-Policy": "strict-origin",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}
LOCKED_SECONDS = 5.0
"""How long a request waits for a locked database."""
_DECORATION = " \t\r\n\xa0\u200b.,;:!?*()[]<>«»\"'“”‘’"  # characters that get copied along with a link


def application(site: Site) -> web.Application:
    """Returns the application that serves a site."""
    app = web.Application(client_max_size=guards.MAX_BODY_BYTES)
    app.router.add_route("*", r"/{path:[\s\S]*}", _Dispatcher(site).answer)
    app.on_response_prepare.append(_add_headers)
    return app


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)


class _Dispatcher:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._visitors = guards.Visitors(site)
        self._errors = ErrorLog()
        self._busy_link: str | None = None
        """The secret of the link whose handler has returned an awaitable that is not done yet."""

    async def answer(self, request: web.Request) -> web.Response:
        """Answers any request with a static file, the handler's response or a notice."""
        parts = (part.strip(_DECORATION) for part in request.rel_url.parts[1:])
        secret, *path = [part for part in parts if part] or [""]
        if secret == "static" and (file := rendering.static_files().get("/".join(path))):
            return _static(file, request)
        link, form = None, {}
        try:
            guards.check_host(self._site, request)
            if not (link := self._site.find(secret)):
                raise Refused("unknown_link")
            if request.method not in ("GET", "HEAD", "POST"):
                raise Refused("method")
            guards.check_origin(self._site, request)
            has_room = self._visitors.admit(link, request)
            form = await guards.read_form(request)  # even with no room, so that the notice can keep it
            if not has_room:
                raise Refused("full")
            return await self._handle(Visit(self._site, link, request, path, form))
        except Refused as refusal:
            notice = refusal.notice
        except web.HTTPClientError as error:
            notice = "unknown_page" if error.status == 404 else "unreadable"
        except StoreError as error:
            self._errors.report(str(error))
            notice = "database"
        except Exception as error:
            self._errors.report_bug(error)
            notice = "bug"
        return notices.page(notice, self._site, link, request, form)

    async def _handle(self, visit: Visit) -> web.Response:
        if visit.method == "POST" or visit.link.secret == self._busy_link:
            await self._wait_for_database()
        response = visit.link.handler(visit)
        if isinstance(response, web.Response):
            return response
        self._busy_link = visit.link.secret
        try:
            return await response
        finally:
            self._busy_link = None

    async def _wait_for_database(self) -> None:
        """Waits while the database is locked. If a handler did the waiting, every other visitor would wait too."""
        deadline = time.monotonic() + LOCKED_SECONDS
        while self._busy_link or self._site.is_locked():
            if self._busy_link:  # the server's own work will end, so no form is refused because of it
                deadline = time.monotonic() + LOCKED_SECONDS
            elif time.monotonic() >= deadline:
                raise Locked("Another program has locked the database, so visitors are asked to try again: close it.")
            await asyncio.sleep(0.05)


def _static(file: rendering.StaticFile, request: web.Request) -> web.Response:
    kept = "max-age=31536000, immutable" if request.query.get("v") == file.version else "no-cache"
    return web.Response(
        body=file.content, content_type=file.content_type, charset="utf-8", headers={"Cache-Control": kept}
    )
