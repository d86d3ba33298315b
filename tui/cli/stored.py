"""The commands that print stored sessions."""

import click

from banco.envs.catalog.registry import scenario
from banco.envs.contract.errors import nearest
from banco.sessions.records import to_record
from banco.sessions.store import Store
from banco.sessions.store.listing import Filter, Grade, Summary, distinct, logs, page
from banco.tui.cli import options
from banco.tui.cli.output import emit, say, table
from banco.tui.cli.transcript import transcript
from banco.tui.wording import words
from banco.tui.wording.text import line

_HEADINGS = ("id", "started (UTC)", "task", "env", "player", "verdict", "turns", "labels")


@click.command()
@click.option("--task", metavar="TASK", help="Only this task, in both twins.")
@click.option("--player", "-p", metavar="PLAYER", help="Only this player.")
@click.option(
    "--verdict", type=click.Choice(["passed", "failed", "ungraded"], case_sensitive=False), help="Only these."
)
@click.option("--run", metavar="NAME", help="Only this run.")
@click.option("--limit", type=click.IntRange(1, options.LARGEST), metavar="N", help="Only the newest N.")
@options.as_json
@options.files
def sessions(
    task: str | None, player: str | None, verdict: Grade | None, run: str | None, limit: int | None, as_json: bool
) -> None:
    """List stored sessions, oldest first."""
    with Store(options.db()) as store:
        if task is not None and task not in distinct(store, "task"):  # a stored task's world may not be installed
            task = scenario(task).task.id
        wanted = Filter(task, player, verdict, run=run)
        newest = page(store, wanted, limit or (1 if as_json else -1))
        if not newest:
            players = distinct(store, "player")
            hint = nearest(player, players) if player and players and player not in players else ""
            say(f"No session in {store.path} matches. {hint}".strip())
        elif as_json:
            for log in logs(store, wanted, limit):
                emit(to_record(log))
        else:
            table([_HEADINGS, *map(_cells, reversed(newest))])


def _cells(summary: Summary) -> tuple[str, ...]:
    return (
        *map(line, (summary.id, summary.started[:16].replace("T", " "))),
        words.task(summary.item.task, summary.item.level),
        line(summary.item.env),
        words.player(summary.player.name),
        words.outcome(summary.ending, summary.passed),
        str(summary.turns),
        line(", ".join([*summary.labels, "assisted"] if summary.assisted else summary.labels)),
    )


@click.command()
@click.argument("session_id", metavar="ID")
@options.as_json
@options.files
def show(session_id: str, as_json: bool) -> None:
    """Print one session. Any unique start of its ID will do."""
    with Store(options.db()) as store:
        log = store.load(session_id)
    if as_json:
        emit(to_record(log))
    else:
        click.echo("\n".join(transcript(log)))
