"""The pages that say why a request was not served. Their words are in `text/it.toml` and `text/en.toml`."""

from collections.abc import Mapping

from aiohttp import web

from banco.envs.contract.wording import WorldText
from banco.tui.web import rendering
from banco.tui.web.site import Link, Site

_TEXTS = WorldText(__file__)
STATUSES = {
    "unreadable": 400,
    "host": 403,
    "origin": 403,
    "unknown_link": 404,
    "unknown_page": 404,
    "method": 405,
    "too_slow": 408,
    "too_large": 413,
    "too_fast": 429,
    "bug": 500,
    "full": 503,
    "database": 503,
}
"""The HTTP status of each notice."""
_RETRY_SECONDS = {"too_fast": 5, "full": 60, "database": 10}
_OFFERS_RETRY = ("bug", "full", "database")
_NO_WAY_BACK = ("host", "too_slow", "too_fast")


class Refused(Exception):
    """A request is answered with this notice, which is a key of `STATUSES`."""

    def __init__(self, notice: str) -> None:
        super().__init__(notice)
        self.notice = notice


def page(notice: str, site: Site, link: Link | None, request: web.Request, form: Mapping[str, str]) -> web.Response:
    """Renders a notice in the language of the link or, if that is not known, in all those of the site.

    When the fault is the server's, the page holds the form that was sent, with a button that sends it again.
    """
    languages = [link.lang] if link and link.code else site.languages
    retry = notice in _OFFERS_RETRY
    # With one leading slash, the address cannot name another host.
    address = f"{site.root}/{request.rel_url.raw_path_qs.lstrip('/')}"
    values = {
        "lang": languages[0],
        "texts": {lang: _TEXTS.tables(lang) for lang in languages},
        "notice": notice,
        "retry": address if retry else "",
        "form": form if retry else {},
        "home": f"{site.root}/{link.secret}" if link and notice not in _NO_WAY_BACK else "",
    }
    response = rendering.page("notice.html", site.root, STATUSES[notice], values)
    if notice in _RETRY_SECONDS:
        response.headers["Retry-After"] = str(_RETRY_SECONDS[notice])
    if notice == "method":
        response.headers["Allow"] = "GET, HEAD, POST"
    return response
