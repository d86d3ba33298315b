"""`banco report --site`: publishes the report as a folder of static pages."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from banco.envs.contract.errors import UsageError
from banco.sessions.reports.grouping import Scope
from banco.sessions.store.database import Store
from banco.sessions.views.wording import count
from banco.tui.cli import options
from banco.tui.cli.output import say, suggest_a_first_run

if TYPE_CHECKING:
    from banco.tui.output.html.site.build import Progress

flags = options.together(
    click.option("--site", metavar="DIR", help="Write a static site there, with the sessions behind every figure."),
    click.option("--title", metavar="TEXT", help="The site's title."),
    click.option("--intro", metavar="FILE.md", help="The site's introduction, in Markdown."),
)


def publish(store: Store, scope: Scope, site: str | None, title: str | None, intro: str | None) -> None:
    """Builds the site that the flags ask for, and says where it starts."""
    from banco.tui.output.html.site import build, introduction  # imported late, so that other reports do not wait

    if not site:
        raise UsageError("Name the site's folder with --site DIR. --title and --intro are only for a site.")
    folder = Path(site)
    text = "" if intro is None else introduction.read(Path(intro))
    with _progress_bar() as progress:
        sessions = build.publish(store, scope, folder, title or "", text, progress)
    say(f"Published {count(sessions, 'session')}. Open {folder / 'index.html'}, or upload the folder to any file host.")
    if not sessions:
        suggest_a_first_run()


@contextmanager
def _progress_bar() -> Iterator["Progress"]:
    """Yields a function that moves a bar on standard error, if that is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Reading the results", total=None)
        yield lambda what, done, total: bar.update(task, description=f"Writing {what}", completed=done, total=total)
