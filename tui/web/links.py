"""Gives the links of the demos or of a study, each joined to the pages that it opens."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import quote

from banco.envs.contract.results import Language
from banco.sessions.demos.demo import demo_scenarios, name_of
from banco.sessions.store import studies
from banco.sessions.store.database import Store
from banco.sessions.studies.live_flows import LiveFlows
from banco.sessions.studies.panel import links as single_links
from banco.tui.web.site import Link, Site

_PATIENCE_SECONDS = 0.5
"""How long a handler waits for a lock that was taken after the server's own check. Every visitor waits with it."""


class Printed(NamedTuple):
    """A link to give out."""

    code: str
    path: str
    lang: Language | None = None
    shared: bool = True


@contextmanager
def of_demos() -> Iterator[tuple[Site, Sequence[Printed]]]:
    """Yields the site of the demos, under a new secret, with a link to their list and one to each demo."""
    from banco.tui.web import demos

    link = Link(secrets.token_urlsafe(18), demos.routes())
    names = [name_of(scenario) for scenario in demo_scenarios()]
    printed = [
        Printed("demos", link.secret),
        *(Printed(name, f"{link.secret}/{quote(name, safe='')}") for name in names),
    ]
    yield Site({link.secret: link}.get), printed


@contextmanager
def of_study(database: str | None, name: str) -> Iterator[tuple[Site, Sequence[Printed]]]:
    """Yields the site of a study with its links, and keeps the database open meanwhile."""
    with Store(database, create=False) as store:
        printed, flows = _links_of_study(store, name), LiveFlows(store)
        store.patience = _PATIENCE_SECONDS
        try:
            yield study_site(store, name, flows), printed
        finally:
            if not store.is_locked():  # Only the last seconds of thinking time are not stored yet.
                flows.close()


def study_site(store: Store, name: str, flows: LiveFlows) -> Site:
    """Returns the site of a study. Links are looked up at each request, since a single link makes new ones."""
    from banco.tui.web import panel, study

    languages = list(dict.fromkeys(studies.languages(store, name).values()))
    personal_pages, single = study.routes(flows, name, store.path), studies.single_link(store, name)
    shared = {single: Link(single, panel.routes(store, name), languages[0])} if single else {}

    def find(secret: str) -> Link | None:
        if secret in shared:
            return shared[secret]
        person = studies.by_link(store, secret)
        if person is None or person.study != name:
            return None
        if single and not (person.consented or person.withdrawn):  # a place that nobody has been given yet
            return None
        lang = studies.languages(store, name, person.code).get(person.code, languages[0])
        return Link(secret, personal_pages, lang, person.code)

    return Site(find, languages, store.is_locked)


def _links_of_study(store: Store, name: str) -> list[Printed]:
    """Returns every participant's link or, for a study with a single link, that one and those that it has given out."""
    people, languages = studies.participants(store, name), studies.languages(store, name)
    shared = [Printed("all", path, lang) for lang, path in single_links(store, name)]
    given = [person for person in people if person.consented or not shared]
    return [*shared, *(Printed(person.code, person.link, languages.get(person.code), shared=False) for person in given)]
