"""Saves a session as a task file in the working folder."""

from typing import Any

from textual.app import App

from banco.envs.catalog.registry import BUILT_IN
from banco.envs.contract.errors import BancoError
from banco.sessions import shell
from banco.sessions.core.log import Log
from banco.sessions.views.safe_text import line
from banco.tui.widgets.review.page_export import write_new


def save_task_file(app: App[Any], log: Log) -> None:
    """Writes a task file whose solution is the session's accepted writes, and says how to try it."""
    from banco.sessions.records.task_export import fresh_id, to_task_file

    task_id = fresh_id(log)
    content = to_task_file(log, task_id).encode()
    try:
        file = write_new(task_id, ".toml", content)
    except OSError as error:
        raise BancoError(f"Cannot save the task in this folder ({error.strerror}): start Banco in another.") from error
    command = shell.join(["banco", "play", task_id, "--world", file.name])
    if log.item.world not in BUILT_IN.ids:
        command += ", with the --world of its world too"
    app.notify(f"Saved {line(file, 400)}\nEdit it, then try it:\n{command}", markup=False, timeout=30)
