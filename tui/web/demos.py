"""Serves the demos. `LINK` lists them, and `LINK/TASK`, `LINK/TASK/3` and `LINK/TASK/TRAP/3` are slides.

`?lang=en` chooses the English edition, and `?qr` shows the QR code of the address that it is added to.
"""

from dataclasses import replace
from functools import partial

import segno
from aiohttp import web
from markupsafe import Markup

from banco.sessions.demos.tries import Tries
from banco.tui.output.html.demos import Address, Demos
from banco.tui.web.demo_try import TRY_LANGUAGES, TryPage, try_url
from banco.tui.web.rendering import LAYOUT
from banco.tui.web.site import Handler, Visit


def routes() -> Handler:
    """Returns the handler of the demos' link. It has no database, and reads no file, key or model."""
    demos, tries = Demos(), Tries()

    def handle(visit: Visit) -> web.Response:
        href = partial(_url, visit)
        if (lang := TRY_LANGUAGES.get(tuple(visit.path[1:]))) and (demo := demos.find(visit.path[0], lang)):
            return TryPage(visit, tries, demo, lang, href).answer()
        at = _address(visit)
        page = demos.page(at)
        if visit.method != "GET" or (at.demo and not page):
            raise web.HTTPNotFound
        at = page.at if page else at
        if "qr" in visit.query:
            return _qr_code(visit, at)
        offers = {"QR code": _url(visit, at, qr=1)}
        render = partial(visit.page, layout=LAYOUT, lang="en", href=href, offers=offers)
        if page:
            return render("slide.html", page=page, try_it=try_url(visit, page.demo, at.lang))
        translation = replace(at, lang="it" if at.lang == "en" else "en")
        return render("demos.html", sections=demos.sections(at.lang), translation=translation)

    return handle


def _address(visit: Visit) -> Address:
    """Returns the page that a visit asks for. It is the reverse of `_url`."""
    at = Address("en" if visit.query.get("lang") == "en" else "it", visit.path[0] if visit.path else "")
    rest = list(visit.path[1:])
    if rest and rest[-1].isdecimal() and len(rest[-1]) < 4:
        at = replace(at, slide=int(rest.pop()))
    return replace(at, trap="/".join(rest))


def _url(visit: Visit, at: Address, **query: object) -> str:
    parts = filter(None, [at.demo, at.trap, str(at.slide) if at.slide > 1 else ""])
    return visit.url(*parts, secret=None, fragment="", **({"lang": "en"} if at.lang == "en" else {}), **query)


def _qr_code(visit: Visit, at: Address) -> web.Response:
    """Shows the link to the list, or to the first slide of a demo, for an audience to scan."""
    link = visit.absolute(_url(visit, Address(at.lang, at.demo)))
    code = Markup(segno.make_qr(link, error="L").svg_inline(omitsize=True, light="#fff", title="The link's QR code"))
    return visit.page("qr.html", layout=LAYOUT, lang="en", link=link, code=code, offers={"← Back": _url(visit, at)})
