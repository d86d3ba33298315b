"""The commands that print stored sessions."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, starmap
from typing import Any

import click

from banco.sessions.locations import me
from banco.sessions.records.record import to_record
from banco.sessions.store import unstored_tries
from banco.sessions.store.listing import Listed, each_listed, logs_with_hits, page
from banco.sessions.store.search.hits import Hit
from banco.sessions.views import filters, wording
from banco.sessions.views.safe_text import line
from banco.tui.cli import options
from banco.tui.cli.output import (
    clipped,
    coloured,
    complain,
    emit,
    is_narrow,
    is_terminal,
    painted,
    row,
    say,
    suggest,
    suggest_a_first_run,
)
from banco.tui.output.columns import column_widths
from banco.tui.output.session_text import transcript

_HEADINGS = ("id", "started (UTC)", "task", "env", "player", "verdict", "turns", "labels")
_NARROW_HEADINGS = ("id", "task", "twin", "player", "verdict", "labels")
_BATCH = 500
"""How many rows are measured and printed at once."""


def _option(name: str, flag: filters.Flag) -> Callable[[Any], Any]:
    """Returns the click option for one filter."""
    repeatable = name in filters.REPEATABLE
    return click.option(
        f"--{name}",
        *(["-p"] if name == "player" else []),
        is_flag=None if flag.metavar else True,  # False would make click take the value for optional
        multiple=repeatable,
        type=click.Choice(flag.choices, case_sensitive=False) if flag.choices else None,
        metavar=None if flag.choices else flag.metavar or None,
        help=f"{flag.help} Repeatable." if repeatable else flag.help,
    )


@click.command()
@options.together(*starmap(_option, filters.FLAGS.items()))
@options.number("--limit", 1, "Only the newest N.")
@options.as_json
@options.common
def sessions(limit: int | None, as_json: bool, **flags: str | bool | tuple[str, ...] | None) -> None:
    """List stored sessions, oldest first. A session must meet every filter that you give.

    TEXT is plain text: whole words, in any order, whatever their case and accents. Words joined by punctuation, as in
    ORD-101 or non-posso, must follow each other.
    """
    options.refuse_together(("reviewed", "unreviewed"))
    terms: list[filters.Term] = []
    for name, value in flags.items():
        if isinstance(value, tuple):
            terms += [(name, text) for text in value]
        elif isinstance(value, str):
            terms.append((name, value))
        elif value:
            terms.append((name, ""))
    with options.open_store() as store, store.skipping_damaged(complain) as damaged:
        wanted = filters.narrowed(store, terms)
        newest = page(store, wanted, 1)
        if store.is_empty:
            say(f"No session is stored in {store.path} yet.")
            suggest_a_first_run()
        elif not (newest or damaged):
            say(f"No session in {store.path} matches. {filters.no_match_hint(store, wanted)}".strip())
        elif as_json:
            for log, hit in logs_with_hits(store, wanted, limit):
                emit(to_record(log) | ({"hit": hit and hit._asdict()} if wanted.searches else {}))
        else:
            _print(each_listed(store, wanted, limit))
            if newest and is_terminal():
                suggest("open one, such as the newest", "open", newest[0].id)
    if damaged:
        raise click.exceptions.Exit(1)


def _print(entries: Iterator[Listed]) -> None:
    """Prints the list in batches, so that memory stays flat. A later batch may widen a column, but never narrows it."""
    narrow = is_narrow()
    headings = _NARROW_HEADINGS if narrow else _HEADINGS
    widths: list[int] = []

    def fitted_row(cells: Sequence[str]) -> str:
        return row(clipped(cells, widths) if narrow else cells, widths)

    while batch := list(islice(entries, _BATCH)):
        rows = [_narrow_cells(entry) if narrow else _cells(entry) for entry in batch]
        is_first = not widths
        widths = list(map(max, widths or map(len, headings), column_widths(rows)))
        lines = [fitted_row(headings)] if is_first else []
        for entry, cells in zip(batch, rows, strict=True):
            lines.append(fitted_row(cells))
            if entry.hit:
                lines.append(_hit(entry.hit))
        click.echo("\n".join(lines))


def _hit(hit: Hit) -> str:
    """Returns the line that shows where a search matched."""
    match = painted(line(hit.match), "yellow", bold=True)
    return f"  {line(hit.place)}: {line(hit.before)}{match}{line(hit.after)}"


def _narrow_cells(entry: Listed) -> tuple[str, ...]:
    cells = dict(zip(_HEADINGS, _cells(entry), strict=True)) | {"twin": wording.twin(entry.summary.item)}
    return tuple(cells[heading] for heading in _NARROW_HEADINGS)


def _cells(entry: Listed) -> tuple[str, ...]:
    summary = entry.summary
    marks = [*(["reviewed"] if entry.reviewed else []), *(f"#{tag}" for tag in entry.tags)]
    return (
        *map(line, (summary.id, summary.started[:16].replace("T", " ") or "unknown")),
        wording.variant(summary.item),
        line(" ".join([summary.item.env, *wording.edition(summary.item)])),
        wording.player(summary.player.name),
        wording.outcome(summary.ending, summary.passed),
        str(summary.turns),
        line(", ".join([*wording.caveats(summary), *summary.labels, *marks]), 200),
    )


@click.command()
@click.argument("session_id", metavar="ID")
@options.as_json
@options.common
def show(session_id: str, as_json: bool) -> None:
    """Print one session. Any unique start of its ID will do."""
    with options.open_store() as store:
        log = store.load(session_id)
        if not as_json:
            with store.writing() as connection:
                unstored_tries.remember_sight(connection, me(), log.item)
    if as_json:
        emit(to_record(log))
    else:
        click.echo("\n".join(transcript(log, paint=coloured)))
