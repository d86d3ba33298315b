"""What a server serves: its secret links, and the visit that it hands to the handler of a link."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from aiohttp import web

from banco.envs.contract.results import Language
from banco.tui.web import rendering

Handler = Callable[["Visit"], web.Response | Awaitable[web.Response]]
"""Answers every address under a link. It raises `web.HTTPNotFound` for one that it does not know.

Handlers are synchronous, so only one runs at a time. One that has long work to do on the database returns an awaitable.
Until that is done, forms and the same link's pages wait, and other pages are served.
"""


@dataclass(frozen=True)
class Link:
    """A secret that opens some pages. It is the first part of their path."""

    secret: str
    handler: Handler
    lang: Language = "en"
    code: str = ""
    """The participant who owns this link. It is empty for a link that many people share."""


@dataclass(frozen=True)
class Site:
    """What to serve, and where."""

    find: Callable[[str], Link | None]
    """Returns the link that has this secret, if there is one."""
    languages: Sequence[Language] = ("en",)
    """The languages of a page for someone whose link is not known."""
    is_locked: Callable[[], bool] = lambda: False
    """Returns whether another program keeps the handlers from writing just now."""
    host: str = "127.0.0.1"
    public_url: str | None = None
    max_visitors: int = 1000
    requests_per_second: float = 10
    """What one participant may send in the long run."""

    @property
    def root(self) -> str:
        """Returns the path that a proxy removes from every address, with no slash at its end."""
        return urlsplit(self.public_url or "").path.rstrip("/")


@dataclass(frozen=True)
class Visit:
    """A request that has a valid link and has passed the guards."""

    site: Site
    link: Link
    request: web.Request
    path: Sequence[str]
    """The parts of the path after the secret, without the punctuation that gets copied along with a link."""
    form: Mapping[str, str]
    """The fields of a POST. Line breaks are `\\n`."""

    @property
    def method(self) -> str:
        """Returns "POST" or "GET". A HEAD request counts as a GET."""
        return "POST" if self.request.method == "POST" else "GET"

    @property
    def query(self) -> Mapping[str, str]:
        return self.request.query

    def url(self, *parts: object, secret: str | None = None, fragment: str = "", **query: object) -> str:
        """Returns the address of a page under this link, or under another `secret`. It starts with a slash."""
        path = "/".join(quote(str(part), safe="") for part in (secret or self.link.secret, *parts))
        address = f"{self.site.root}/{path}"
        if query:
            address += f"?{urlencode(query)}"
        return f"{address}#{quote(fragment)}" if fragment else address

    def absolute(self, url: str) -> str:
        """Returns an address from `url` with its scheme and host, for a person to copy."""
        base = urlsplit(self.site.public_url or f"http://{self.request.host}")
        return f"{base.scheme}://{base.netloc}{url}"

    def page(self, template: str, /, status: int = 200, **values: Any) -> web.Response:
        """Renders a template, which is also given `url`, `static` and, unless `values` has one, the link's `lang`."""
        return rendering.page(template, self.site.root, status, {"lang": self.link.lang, "url": self.url, **values})

    def redirect(self, url: str) -> web.Response:
        """Sends the browser to another page. Every POST ends this way, so that a reload does not repeat it."""
        return web.Response(status=303, headers={"Location": url})

    def with_cookie(self, response: web.Response, name: str, value: str, seconds: int | None = None) -> web.Response:
        """Adds a cookie for this link alone, which lasts so many seconds or else until the browser is closed."""
        secure = self.absolute("").startswith("https:")
        # With Strict, a person who comes back through a recruiting site would arrive without the cookie.
        response.set_cookie(name, value, max_age=seconds, path=self.url(), secure=secure, httponly=True, samesite="Lax")
        return response
