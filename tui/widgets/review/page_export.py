"""Saves what a screen shows as an HTML page in the working folder."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import App

from banco.envs.contract.errors import BancoError
from banco.sessions.core.log import Log
from banco.sessions.views.safe_text import line

if TYPE_CHECKING:
    from banco.sessions.reports.grouping import Scope
    from banco.sessions.store.database import Store
    from banco.tui.widgets.frame.page import Pane


def save_sessions_page(app: App[Any], logs: Sequence[Log]) -> None:
    """Saves a page of one session, or of two side by side."""
    from banco.tui.output.html.pages import of_sessions  # the first frame does not wait for Jinja

    save_page(app, of_sessions(logs), logs[0].item.task, *(log.id for log in logs))


def save_report_page(pane: "Pane", run: str = "", scope: "Scope | None" = None, full: bool = False) -> None:
    """Saves the report of a run or of a scope. It is built on a thread, since a large one takes seconds."""
    from banco.sessions.reports.grouping import Scope
    from banco.sessions.reports.report import build
    from banco.sessions.views.report import Document
    from banco.tui.output.html.pages import of_report

    chosen, banco, app = scope or Scope([run]), pane.banco, pane.app

    def render(store: "Store") -> str:
        return of_report(Document(build(store, chosen, full=full), full=full), store)

    async def save() -> None:
        with banco.showing_errors():
            save_page(app, await banco.query_in_thread(render), "report", *chosen.runs)

    app.run_worker(save())


def save_page(app: App[Any], page: str, *names: str) -> None:
    """Writes a page to a new file named after `names`, and tells the user where it is."""
    stem = "-".join(re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[:40] for name in ("banco", *names))
    try:
        file = write_new(stem, ".html", page.encode())
    except OSError as error:
        raise BancoError(f"Cannot save the page in this folder ({error.strerror}): start Banco in another.") from error
    app.notify(f"Saved {line(file, 400)}", markup=False, timeout=15)


def write_new(stem: str, suffix: str, content: bytes) -> Path:
    """Writes a file under the first free name that starts with `stem`. A failed write leaves no file behind."""
    for number in count(1):
        file = Path(f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}").absolute()
        try:
            file.touch(exist_ok=False)
            break
        except FileExistsError:
            continue
    try:
        file.write_bytes(content)
    except OSError:
        file.unlink()
        raise
    return file
