"""`banco export`: prints stored sessions as records, ATIF, a page or a task file."""

from collections.abc import Iterator

import click

from banco.sessions.core.log import Log
from banco.sessions.records.atif import to_trajectory
from banco.sessions.records.record import to_record
from banco.sessions.store import runs
from banco.sessions.store.connection import Damaged
from banco.sessions.store.database import Store
from banco.tui.cli import options
from banco.tui.cli.output import complain, emit, say


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "atif", "html", "task"], case_sensitive=False),
    default="jsonl",
    help="Banco's records (the default), ATIF v1.8 trajectories, a page of one ID or of two side by side, or a task"
    " file whose solution is the accepted writes of one ID.",
)
@click.option("--run", "run_names", metavar="NAME", multiple=True, help="Only this run. Repeatable.")
@click.option("--json", is_flag=True, expose_value=False, help="Changes nothing, since records are already JSON.")
@options.common
def export(ids: tuple[str, ...], form: str, run_names: tuple[str, ...]) -> None:
    """Print the sessions with these IDs, or all of them, oldest first."""
    if ids and run_names:
        raise click.UsageError("Give either session ids or --run.")
    if form == "html":
        _print_page(ids)
        return
    if form == "task":
        _print_task_file(ids)
        return
    with options.open_store() as store, store.skipping_damaged(complain) as damaged:
        written = 0
        for log in _by_id(store, ids) if ids else _by_run(store, run_names):
            try:
                emit(to_trajectory(log) if form == "atif" else to_record(log))
            except (ValueError, LookupError, TypeError, AttributeError):  # JSON of another shape than was stored
                store.skip_damaged(log.id)
            written += 1
        if not (written or damaged):
            say(f"No session in {store.path} matches.")
    if damaged:
        raise click.exceptions.Exit(1)


def _by_id(store: Store, prefixes: tuple[str, ...]) -> Iterator[Log]:
    for session_id in [store.whole_id(prefix) for prefix in prefixes]:  # a mistyped one stops it before any output
        try:
            yield store.load(session_id)
        except Damaged:
            store.skip_damaged(session_id)


def _by_run(store: Store, names: tuple[str, ...]) -> Iterator[Log]:
    """Returns the sessions of these runs or, with none, every session. It leaves out any that is stored meanwhile."""
    known = [runs.require_known(store, name) for name in names]
    return store.logs(f"run IN ({', '.join('?' * len(known))})", known) if known else store.logs()


def _print_page(ids: tuple[str, ...]) -> None:
    from banco.tui.output.html.pages import of_sessions

    if len(ids) not in (1, 2):
        raise click.UsageError(
            f"A page holds one session or two, not {len(ids) or 'all of them'}: give an ID or two from"
            " `banco sessions`, or use `banco report --format html`."
        )
    with options.open_store() as store:
        logs = {log.id: log for log in map(store.load, ids)}
    click.echo(of_sessions(list(logs.values())).encode())  # as bytes, because a file is UTF-8 whatever the locale


def _print_task_file(ids: tuple[str, ...]) -> None:
    from banco.sessions.records.task_export import fresh_id, to_task_file

    if len(ids) != 1:
        raise click.UsageError("A task file is made from one session: give one ID from `banco sessions`.")
    with options.open_store() as store:
        log = store.load(ids[0])
    click.echo(to_task_file(log, fresh_id(log)).encode(), nl=False)
    if log.outcome is not True:
        say("This session did not pass, and its writes are the file's solution: correct them before you rely on it.")
