"""Decides whether a request may reach a handler: its host, its origin, its body, and how many others there are."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from urllib.parse import parse_qsl

from aiohttp import web
from yarl import URL

from banco.tui.web.notices import Refused
from banco.tui.web.site import Link, Site

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MAX_BODY_BYTES = 256 * 1024
MAX_FIELDS = 200
BODY_SECONDS = 10.0
"""How long a form may take to arrive."""
IDLE_SECONDS = 300.0
"""How long someone counts as a visitor after their last request."""
BURST_SECONDS = 20
"""A visitor may send this many seconds' worth of requests at once."""
SHARED_RATE = 5
"""How many times faster one address may use a shared link, since a whole room can be behind that address."""


def check_host(site: Site, request: web.Request) -> None:
    """Refuses a name other than this machine's own on a server that only it can reach, which blocks DNS rebinding.

    Behind a proxy the header is the proxy's choice, and no address or check is made from it.
    """
    if site.public_url:
        return
    try:
        name = URL(f"http://{request.host}").host
    except ValueError:
        raise Refused("unreadable") from None
    if site.host in LOOPBACK and name not in LOOPBACK:
        raise Refused("host")


def check_origin(site: Site, request: web.Request) -> None:
    """Refuses whatever a page of another origin sends, except for following a link.

    A browser sends `Sec-Fetch-Site` only over HTTPS and to loopback, but it sends `Origin` with every POST.
    """
    if sender := request.headers.get("Sec-Fetch-Site"):
        follows_link = request.method != "POST" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        allowed = follows_link or sender in ("same-origin", "none")
    else:
        own = str(URL(site.public_url or f"http://{request.host}").origin())
        allowed = request.headers.get("Origin", own) == own
    if not allowed:
        raise Refused("origin")


async def read_form(request: web.Request) -> dict[str, str]:
    """Returns the fields of a POST, or refuses a body that no page of ours would send."""
    if request.method != "POST" or not request.body_exists:
        return {}
    if (request.content_length or 0) > MAX_BODY_BYTES:
        raise Refused("too_large")
    if request.content_type != "application/x-www-form-urlencoded" or "Content-Encoding" in request.headers:
        raise Refused("unreadable")
    try:
        async with asyncio.timeout(BODY_SECONDS):
            body = await request.read()
        if body.count(b"&") >= MAX_FIELDS:
            raise Refused("too_large")
        fields = parse_qsl(body.decode(), keep_blank_values=True, errors="strict")
    except web.HTTPRequestEntityTooLarge:
        raise Refused("too_large") from None
    except TimeoutError:
        raise Refused("too_slow") from None
    except (UnicodeDecodeError, ConnectionError, web.RequestPayloadError):
        raise Refused("unreadable") from None
    return {name: value.replace("\r\n", "\n") for name, value in fields}


class Visitors:
    """Limits how many visitors there are, and the rate of each one's requests, with a token bucket.

    A visitor is a participant's link or, on a shared link, a network address. Addresses are only kept in memory, and
    only while they count.
    """

    def __init__(self, site: Site, clock: Callable[[], float] = time.monotonic) -> None:
        self._site, self._clock = site, clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()  # last request and tokens, oldest first

    def admit(self, link: Link, request: web.Request) -> bool:
        """Counts a request, and returns whether there is room for its sender. It refuses one that comes too fast."""
        now = self._clock()
        while self._buckets and next(iter(self._buckets.values()))[0] <= now - IDLE_SECONDS:
            self._buckets.popitem(last=False)
        visitor = f"link {link.secret}" if link.code else f"address {self._address(request)}"
        if visitor not in self._buckets and len(self._buckets) >= self._site.max_visitors:
            return False
        rate = self._site.requests_per_second * (1 if link.code else SHARED_RATE)
        last, tokens = self._buckets.pop(visitor, (now, rate * BURST_SECONDS))
        tokens = min(tokens + (now - last) * rate, rate * BURST_SECONDS)
        self._buckets[visitor] = now, tokens - 1 if tokens >= 1 else tokens
        if tokens < 1:
            raise Refused("too_fast")
        return True

    def _address(self, request: web.Request) -> str:
        """Returns the sender's address. Of `X-Forwarded-For`, only the last entry is the proxy's own word."""
        forwarded = request.headers.getall("X-Forwarded-For", [""])[-1] if self._site.public_url else ""
        return forwarded.rpartition(",")[2].strip()[:64] or request.remote or ""
