"""Asks whether to save a report as one page or as a site, and publishes the site."""

import os
import sys
from collections.abc import Callable
from contextlib import redirect_stderr
from functools import partial
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from banco.envs.contract.errors import BancoError, UsageError
from banco.sessions.reports.grouping import Scope
from banco.sessions.store.database import Store
from banco.sessions.views.safe_text import line
from banco.sessions.views.wording import count
from banco.tui.widgets.dialogs.basic import ChoiceDialog, FormDialog

if TYPE_CHECKING:
    from banco.tui.widgets.frame.page import Pane

_ABOUT = "The folder must be new, empty, or a site that Banco made. The introduction is a Markdown file, and optional."


class _Request(NamedTuple):
    folder: Path
    title: str
    intro: str


def ask_page_or_site(pane: "Pane", scope: Scope, save_page: Callable[[], None]) -> None:
    def ask_for_site() -> None:
        fields = {"Folder": "banco-site", "Title": "", "Introduction": ""}
        FormDialog("Publish a site", _ABOUT, fields, _read, "Publish").ask(partial(_publish, pane, scope))

    options = [("one page, to send", save_page), ("a site, with every session, to publish", ask_for_site)]
    ChoiceDialog("Save the report as", options).ask(call)


def _read(folder: str, title: str, intro: str) -> _Request:
    from banco.tui.output.html.site import introduction  # imported late, so that the first frame does not wait

    if not folder.strip():
        raise UsageError("Name a folder for the site.")
    text = introduction.read(_path(intro)) if intro.strip() else ""
    return _Request(_path(folder), title, text)


def _path(typed: str) -> Path:
    return Path(os.path.expanduser(typed.strip()))  # noqa: PTH111 (Path's method raises for an unknown user)


def _publish(pane: "Pane", scope: Scope, request: _Request) -> None:
    """Builds the site on a thread, so that the app can be used meanwhile."""
    from banco.tui.output.html.site import build

    banco, app = pane.banco, pane.app

    def stop_if_closed(*_: object) -> None:
        if not app.is_running:
            raise BancoError("The app was closed before the site was built.")

    def write(store: Store) -> int:
        return build.publish(store, scope, *request, stop_if_closed)

    async def run() -> None:
        with banco.showing_errors():
            sessions = count(await banco.query_in_thread(write), "session")
            index = line(request.folder.absolute() / "index.html", 400)
            app.notify(f"Published {sessions}. Open {index}", markup=False, timeout=15)

    _prepare_processes()
    app.notify("Building the site…")
    app.run_worker(run())


def _prepare_processes() -> None:
    """Starts the helper that worker processes need. It inherits standard error, and Textual's is not a real file."""
    if os.name == "posix":
        from multiprocessing import resource_tracker

        with redirect_stderr(sys.__stderr__):
            resource_tracker.ensure_running()
