"""`banco delete`: deletes sessions for good."""

import sys

import click

from banco.sessions.store.connection import Damaged
from banco.sessions.store.database import Store
from banco.sessions.store.erasure import deleting
from banco.sessions.views import wording
from banco.tui.cli import options
from banco.tui.cli.output import say, suggest


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
@options.common
def delete(ids: tuple[str, ...], yes: bool) -> None:
    """Delete the sessions with these IDs, after asking, and erase their words from the database and its backups."""
    with options.open_store() as store:
        chosen = list(dict.fromkeys(map(store.whole_id, ids)))
        if not yes:
            if not sys.stdin.isatty():
                raise click.UsageError("Deleting cannot be undone: add --yes to do it without being asked.")
            for session_id in chosen:
                say(f"{session_id}  {_summary_line(store, session_id)}")
            click.confirm(f"Delete {wording.count(len(chosen), 'session')} for good?", abort=True, err=True)
        forks = deleting.forks_left(store, chosen)
        deleting.delete(store, chosen)
        store.erase()
    say(f"Deleted {wording.count(len(chosen), 'session')}.")
    if forks:
        suggest("to erase also the turns that forks have copied", "delete", *forks)


def _summary_line(store: Store, session_id: str) -> str:
    try:
        log = store.load(session_id)
    except Damaged:
        return "damaged"
    task, who = wording.task(log.item.task, log.item.level), wording.player(log.player.name)
    return f"{task}  {log.item.env}  {who}  {wording.outcome_of(log)}"
