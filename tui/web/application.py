"""The aiohttp application. It finds the link of each request, applies the guards, and calls the link's handler."""

from urllib.parse import parse_qsl

from aiohttp import web

from banco.tui.web import rendering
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
}
_DECORATION = " \t\r\n\xa0\u200b.,;:!?*()[]<>«»\"'“”‘’"  # characters that get copied along with a link


def application(site: Site) -> web.Application:
    """Returns the application that serves a site."""

    async def answer(request: web.Request) -> web.Response:
        parts = (part.strip(_DECORATION) for part in request.url.parts[1:])
        secret, *path = [part for part in parts if part] or [""]
        if secret == "static" and (file := rendering.static_files().get("/".join(path))):
            return web.Response(body=file.content, content_type=file.content_type, charset="utf-8")
        if not (link := site.find(secret)):
            raise web.HTTPNotFound
        fields = parse_qsl(await request.text(), keep_blank_values=True)
        form = {name: value.replace("\r\n", "\n") for name, value in fields}
        response = link.handler(Visit(site, link, request, path, form))
        response.headers.update(HEADERS)
        return response

    app = web.Application()
    app.router.add_route("*", r"/{path:[\s\S]*}", answer)
    return app
