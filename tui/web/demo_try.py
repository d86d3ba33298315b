"""Lets a visitor try the task of a demo, at `LINK/TASK/try`, or in English at `LINK/TASK/try/en`."""

import re
import secrets
from collections.abc import Callable

from aiohttp import web

from banco.envs.contract.results import Language
from banco.sessions.demos.tries import NoRoom, Result, TooLarge, Tries, Try
from banco.sessions.views.picture import picture_of
from banco.tui.output.html.demos import Address, Demo
from banco.tui.web.desk import form, view
from banco.tui.web.notices import Refused
from banco.tui.web.rendering import LAYOUT
from banco.tui.web.site import Visit

TRY_LANGUAGES: dict[tuple[str, ...], Language] = {("try",): "it", ("try", "en"): "en"}
"""The language of a try, by what follows the demo's name in its address."""
_COOKIE = "visitor"
_SECRET = re.compile(r"[0-9a-f]{32}")
_NO_COOKIE = "Nothing was sent. Allow cookies for this site, which needs one to tell your try from the others."


def try_url(visit: Visit, demo: Demo, lang: Language) -> str:
    """Returns the address of a try. Its language is in the path, to which the task page's script posts."""
    return visit.url(demo.name, "try", *(["en"] if lang == "en" else []))


class TryPage:
    """Answers one request for the try at a demo. `href` gives the address of a slide.

    A random cookie tells visitors apart. So a try is still there after a reload or a look at the slides, and an address
    that is copied or shown on a projector gives nobody else the try.
    """

    def __init__(self, visit: Visit, tries: Tries, demo: Demo, lang: Language, href: Callable[[Address], str]) -> None:
        self._visit, self._tries, self._demo, self._lang = visit, tries, demo, lang
        self._slides, self._list = href(Address(lang, demo.name)), href(Address(lang))
        cookie = visit.request.cookies.get(_COOKIE, "")
        self._is_new = not _SECRET.fullmatch(cookie)
        self._visitor = secrets.token_hex(16) if self._is_new else cookie
        self._try = tries.of(self._visitor, demo.scenario)

    def answer(self) -> web.Response:
        visit = self._visit
        try:
            self._tries.require_room(self._visitor, visit.site.max_visitors)
            if visit.method == "GET":
                response = self._page()
            else:
                response = self._page(_NO_COOKIE, 400) if self._is_new else self._act()
        except NoRoom:
            raise Refused("full") from None
        except TooLarge as error:
            response = self._page(str(error), 413)
        return visit.with_cookie(response, _COOKIE, self._visitor) if self._is_new else response

    def _act(self) -> web.Response:
        """Does what the posted form asks for, unless it comes from an older page."""
        visit, session = self._visit, self._try.session()
        button = visit.form.get("do")
        if visit.form.get("token") == str(self._try.number):
            if session.over and button in ("retry", "twin"):
                self._keep(self._try.again(in_twin=button == "twin"))
            elif submission := form.submit(session, self._try.draft, visit.form):
                self._keep(self._try.after(submission.turns, submission.draft))
        if button == "save":
            return web.json_response(form.spellings(session, self._try.draft))
        return visit.redirect(self._slides if button == "leave" else try_url(visit, self._demo, self._lang))

    def _keep(self, latest: Try) -> None:
        self._tries.keep(self._visitor, self._demo.scenario, latest, self._visit.site.max_visitors)
        self._try = latest

    def _page(self, notice: str = "", status: int = 200) -> web.Response:
        visit, demo, session = self._visit, self._demo, self._try.session()
        if session.over:
            return visit.page(
                "try_result.html",
                layout=LAYOUT,
                lang="en",
                demo=demo,
                result=Result(self._try),
                token=self._try.number,
                offers={"The demo": self._slides, "All demos": self._list},
            )
        scenario, other = session.scenario, demo.other_language
        return visit.page(
            "try.html",
            status,
            lang=scenario.lang,
            title=f"{demo.name} · {scenario.item.twin_name}",
            desk=view.Desk(session, self._try.draft),
            token=self._try.number,
            notice=notice,
            known=picture_of(scenario, session.log.steps, only_read=True, english=True),
            translation=try_url(visit, demo, other) if other else "",
        )
