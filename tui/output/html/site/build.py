"""Builds a site: the report, a page for each world, task and player, the demos, and the sessions behind them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from banco.sessions.demos.focus import state_alone
from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.outcome_groups import size
from banco.sessions.reports.report import build
from banco.sessions.store.database import Store
from banco.sessions.views.report import Document
from banco.sessions.views.safe_text import line
from banco.sessions.views.subjects import Subjects
from banco.tui.output.html import demos, pages, redaction
from banco.tui.output.html.site import addresses, introduction, privacy, session_pages
from banco.tui.output.html.site.folder import replacing
from banco.tui.output.html.site.links import Site
from banco.tui.output.html.site.list_pages import ListPages
from banco.tui.output.html.site.lists import OUTCOMES, Lists

Progress = Callable[[str, int, int], None]
"""Is told what is being written, how many of those are done, and how many there are."""
_STYLE_SHEETS = ("page.css", "tables.css", "session.css", "picture.css", "demo.css", "site.css")
_LONGEST_TITLE = 200


class Page(NamedTuple):
    address: str
    template: str
    values: dict[str, Any]


def publish(
    store: Store, scope: Scope, folder: Path, title: str = "", intro: str = "", progress: Progress = lambda *_: None
) -> int:
    """Writes the site of a scope in a folder, and returns how many sessions it holds. `intro` is Markdown."""
    with replacing(folder) as draft:
        builder = _Builder(store, scope, title, draft, progress)
        builder.write_pages(intro)
        builder.write_lists()
        return builder.write_sessions()


class _Builder:
    """Writes every file of a site in an empty folder."""

    def __init__(self, store: Store, scope: Scope, title: str, draft: Path, progress: Progress) -> None:
        self._store, self._draft, self._progress = store, draft, progress
        self._cleaner = privacy.Cleaner(store)
        self._report = report = self._cleaner.report(store, build(store, scope))
        title = line(self._cleaner.text(title.strip()), _LONGEST_TITLE)
        self._site = Site(title or Document(report).title, pages.made())
        self._lists, self._subjects = Lists(report.all_players), Subjects(store, report)
        self._groups = self._lists.groups
        self._demos = demos.Demos(self._subjects.tasks)

    def write_pages(self, intro: str) -> None:
        self._save(addresses.STYLE, "\n".join(pages.TEMPLATES.get_template(name).render() for name in _STYLE_SHEETS))
        self._save(addresses.DEMO_SCRIPT, pages.TEMPLATES.get_template("demo.js").render())
        known = [*self._reports(intro), *self._subject_pages(), *self._demo_pages()]
        for done, page in enumerate(known, 1):
            self._write(page)
            self._progress("pages", done, len(known))

    def write_lists(self) -> None:
        """Writes the lists of sessions that the pages have linked to."""
        list_pages = ListPages(self._store, self._lists, self._subjects)
        for done, listed in enumerate(self._lists.wanted.values(), 1):
            for part in list_pages.of(listed):
                self._write(Page(listed.address(part.number), "site_list.html", {"page": part, "outcomes": OUTCOMES}))
            self._progress("lists", done, len(self._lists.wanted))

    def write_sessions(self) -> int:
        """Writes the sessions and their records, and returns how many there are."""
        done, total = 0, size(self._groups)

        def advance(sessions: int) -> None:
            nonlocal done
            done += sessions
            self._progress("sessions", done, total)

        advance(0)
        session_pages.write(self._store, self._report.all_players, self._draft, self._site, self._cleaner, advance)
        return total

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
                yield Page(addresses.demo(slide.at), "slide.html", shared | {"page": slide})

    def _write(self, page: Page) -> None:
        def href(at: demos.Address) -> str:
            return addresses.relative(page.address, addresses.demo(at))

        text = self._site.render(page.address, page.template, self._lists, **page.values, href=href)
        text = self._cleaner.page(text)
        if "intro" in page.values:  # added last, since its author may mean to publish a study's link or contact
            text = text.replace("<!--introduction-->", page.values["intro"])
        self._save(page.address, text)

    def _save(self, address: str, text: str) -> None:
        file = self._draft / address
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode("utf-8", "replace"))
