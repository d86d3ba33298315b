"""Builds a site: the report, a page for each world, task and player, the demos, and the sessions behind them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from banco.sessions.demos.focus import state_alone
from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.outcome_groups import OutcomeGroup, size
from banco.sessions.reports.report import build, without_flags
from banco.sessions.store.database import Store
from banco.sessions.views.report import Document
from banco.sessions.views.safe_text import line
from banco.sessions.views.subjects import Subjects
from banco.tui.output.html import demos, pages, redaction
from banco.tui.output.html.site import addresses, introduction, privacy, session_pages
from banco.tui.output.html.site.folder import replacing
from banco.tui.output.html.site.links import Links, Site
from banco.tui.output.html.site.list_pages import ListPages
from banco.tui.output.html.site.lists import OUTCOMES, Lists

Progress = Callable[[str, int, int], None]
"""Is told what is being written, how many of those are done, and how many there are."""
_STYLE_SHEETS = ("page.css", "tables.css", "session.css", "picture.css", "demo.css", "site.css")
_LONGEST_TITLE = 200
_PAGES_FOR_A_BATCH = 8
"""How many other pages are written for each batch of sessions. With many more, the workers would run out of batches."""
_REMEMBERED_GROUPS = 12_000


class Page(NamedTuple):
    address: str
    template: str
    values: dict[str, Any]
    is_all_bancos: bool = False
    """Whether all of its text comes with Banco, so that it need not be searched for secrets."""


def publish(
    store: Store, scope: Scope, folder: Path, title: str = "", intro: str = "", progress: Progress = lambda *_: None
) -> int:
    """Writes the site of a scope in a folder, and returns how many sessions it holds. `intro` is Markdown."""
    with replacing(folder) as draft:
        return _Builder(store, scope, title, draft, progress).write(intro)


class _Builder:
    """Writes every file of a site in an empty folder."""

    def __init__(self, store: Store, scope: Scope, title: str, draft: Path, progress: Progress) -> None:
        self._store, self._draft, self._progress = store, draft, progress
        self._cleaner = privacy.Cleaner(store)
        self._report = report = self._cleaner.report(store, build(store, scope))
        report.notes[:] = map(without_flags, report.notes)  # a visitor has no command to add them to
        title = line(self._cleaner.text(title.strip()), _LONGEST_TITLE)
        self._site = Site(title or Document(report).title, pages.made())
        self._lists, self._subjects = Lists(report.all_players), Subjects(store, report)
        self._groups = self._lists.groups
        self._demos = demos.Demos(self._subjects.tasks)

    def write(self, intro: str) -> int:
        """Writes the site, and returns how many sessions it holds.

        This process would mostly wait while others write the sessions, so it writes the other pages in that time.
        """
        steps = chain(self._write_pages(intro), self._write_lists())
        done, total = 0, size(self._groups)

        def advance(sessions: int) -> None:
            nonlocal done
            done += sessions
            self._progress("sessions", done, total)
            list(islice(steps, _PAGES_FOR_A_BATCH))

        self._progress("sessions", 0, total)
        session_pages.write(self._store, self._report.all_players, self._draft, self._site, self._cleaner, advance)
        for step in steps:
            self._progress(*step)
        return total

    def _write_pages(self, intro: str) -> Iterator[tuple[str, int, int]]:
        """Writes the pages that are neither lists nor sessions, and yields its progress after each."""
        self._save(addresses.STYLE, "\n".join(pages.TEMPLATES.get_template(name).render() for name in _STYLE_SHEETS))
        self._save(addresses.DEMO_SCRIPT, pages.TEMPLATES.get_template("demo.js").render())
        known = [*self._reports(intro), *self._subject_pages(), *self._demo_pages()]
        for done, page in enumerate(known, 1):
            self._write(page)
            yield "pages", done, len(known)

    def _write_lists(self) -> Iterator[tuple[str, int, int]]:
        """Writes the lists of sessions that the pages have linked to, and yields its progress after each page."""
        macros: Any = pages.TEMPLATES.get_template("site_parts.html").module
        links = Links(self._site, addresses.session_list(""))  # all lists are in one folder

        @lru_cache(_REMEMBERED_GROUPS)
        def described(group: OutcomeGroup) -> Any:
            return macros.described(group, self._lists.player_of(group), links)

        # A session has the same lines in every list, and no text in a list runs over two lines.
        clean = lru_cache(2 * _REMEMBERED_GROUPS)(self._cleaner.page)
        list_pages = ListPages(self._store, self._lists, self._subjects)
        for done, listed in enumerate(self._lists.wanted.values(), 1):
            for part in list_pages.of(listed):
                address = listed.address(part.number)
                text = self._site.render(address, "site_list.html", page=part, outcomes=OUTCOMES, described=described)
                self._save(address, "\n".join(map(clean, text.split("\n"))))
                yield "lists", done, len(self._lists.wanted)

    def _reports(self, intro: str) -> Iterator[Page]:
        short, full = (pages.report_values(Document(self._report, full=full), self._store) for full in (False, True))
        labels = self._subjects.labels  # a single page quotes a session instead, which may be a person's
        short["labels"], full["labels"] = ({name: labels[name] for name in one["labels"]} for one in (short, full))
        players = {id(group.player): group.player for group in self._groups}.values()
        front = {"title": self._site.title, "intro": redaction.redact(introduction.as_html(intro), players)}
        yield Page(addresses.INDEX, "site_index.html", short | front)
        yield Page(addresses.REPORT, "report.html", full | {"title": "The full report"})
        yield Page(addresses.GUIDE, "site_guide.html", {"terms": full["terms"] | short["terms"], "labels": labels})

    def _subject_pages(self) -> Iterator[Page]:
        subjects = self._subjects
        shared = {"subjects": subjects, "report": self._report, "state_alone": state_alone}
        yield Page(addresses.WORLDS, "site_worlds.html", shared)
        yield Page(addresses.PLAYERS, "site_players.html", shared)
        for world in subjects.worlds.values():
            yield Page(addresses.world(world.id), "site_world.html", shared | {"world": world})
        for key, task in subjects.tasks.items():
            values = {"task": task, "demo": self._demos.of_task(*key)}
            yield Page(addresses.task(*key), "site_task.html", shared | values)
        for name, rows in subjects.players.items():
            yield Page(addresses.player(name), "site_player.html", shared | {"name": name, "rows": rows})

    def _demo_pages(self) -> Iterator[Page]:
        shared = {"layout": "site_demo.html", "offers": {}, "try_it": "", "script": addresses.DEMO_SCRIPT}
        for at in (demos.Address("en"), demos.Address("it")):
            translation = replace(at, lang="it" if at.lang == "en" else "en")
            values = {"sections": self._demos.sections(at.lang), "translation": translation}
            yield Page(addresses.demo(at), "demos.html", shared | values)
            for slide in self._demos.pages(at.lang):
                scenario = slide.demo.scenario
                built_in = not (privacy.is_own_world(scenario.world.id) or scenario.task.definition)
                yield Page(addresses.demo(slide.at), "slide.html", shared | {"page": slide}, built_in)

    def _write(self, page: Page) -> None:
        def href(at: demos.Address) -> str:
            return addresses.relative(page.address, addresses.demo(at))

        text = self._site.render(page.address, page.template, self._lists, **page.values, href=href)
        if not page.is_all_bancos:
            text = self._cleaner.page(text)
        if "intro" in page.values:  # added last, since its author may mean to publish a study's link or contact
            text = text.replace("<!--introduction-->", page.values["intro"])
        self._save(page.address, text)

    def _save(self, address: str, text: str) -> None:
        file = self._draft / address
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode("utf-8", "replace"))
