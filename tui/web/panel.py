"""Serves a study's single link: the consent page that leads each newcomer to a personal link.

Only a POST takes a code, so a link preview or a crawler takes none. Nothing is read from a request but its ticket.
"""

from aiohttp import web

from banco.envs.contract.results import Language
from banco.sessions.store import studies
from banco.sessions.store.database import Store
from banco.sessions.studies import panel, registry
from banco.sessions.studies.texts import Texts
from banco.tui.web.site import Handler, Visit

_COOKIE = "banco-ticket"
_COOKIE_SECONDS = 365 * 24 * 60 * 60


def routes(store: Store, study: str) -> Handler:
    """Returns the handler of the study's single link."""
    return _SingleLink(store, study).answer


class _SingleLink:
    """The pages of one study's single link. Its path may end in a language, to admit only readers of that one."""

    def __init__(self, store: Store, study: str) -> None:
        self._store, self._design = store, registry.design_of(store, study)
        self._languages = list(dict.fromkeys(studies.languages(store, study).values()))
        self._tasks = max(tasks for _, tasks in studies.progress(store, study).values())

    def answer(self, visit: Visit) -> web.Response:
        """Answers any request under the link."""
        lang = next((lang for lang in self._languages if lang in visit.path[:1]), None)
        start = [lang] if lang else []
        match visit.method, visit.path[len(start) :]:
            case "GET", [] | ["declined"] if visit.request.query_string:
                # A recruiting site adds the person's id to the link. This takes it out of the address bar.
                return visit.redirect(visit.url(*visit.path))
            case "GET", []:
                return self._welcome(visit, lang)
            case "GET", ["declined"]:
                return self._page(visit, "declined", lang)
            case "POST", [] if visit.form.get("do") == "accept":
                return self._accept(visit, lang)
            case "POST", []:
                return visit.redirect(visit.url(*start, "declined"))
        raise web.HTTPNotFound

    def _welcome(self, visit: Visit, lang: Language | None) -> web.Response:
        """Sends a returning browser to its personal link, and asks anyone else for consent if there is room."""
        ticket = _ticket(visit) or panel.new_ticket()
        if person := panel.holder(self._store, self._design, ticket):
            return visit.redirect(visit.url(secret=person.link))
        if panel.next_place(self._store, self._design, lang) is None:
            return self._page(visit, "full", lang)
        return visit.with_cookie(self._page(visit, "consent", lang, ticket), _COOKIE, ticket)

    def _accept(self, visit: Visit, lang: Language | None) -> web.Response:
        ticket = _ticket(visit)
        if ticket and (person := panel.join(self._store, self._design, ticket, lang)):
            return visit.with_cookie(visit.redirect(visit.url(secret=person.link)), _COOKIE, ticket, _COOKIE_SECONDS)
        return visit.redirect(visit.url(*visit.path))

    def _page(self, visit: Visit, state: str, lang: Language | None, ticket: str = "") -> web.Response:
        """Renders a page in one language or, if the newcomer may be given either, in both."""
        languages = [lang] if lang else self._languages
        texts = [Texts(language) for language in languages]
        return visit.page(
            "panel.html",
            lang=languages[0],
            state=state,
            texts=texts,
            consents={one.lang: one.consent(self._design, None, self._tasks) for one in texts},
            recruited=bool(self._design.completion_code or self._design.return_url),
            start=visit.url(*([lang] if lang else [])),
            ticket=ticket,
        )


def _ticket(visit: Visit) -> str | None:
    """Returns the browser's ticket. The form carries a copy, so a double click takes one code even without cookies."""
    sent = (visit.request.cookies.get(_COOKIE, ""), visit.form.get("ticket", ""))
    return next(filter(panel.is_ticket, sent), None)
