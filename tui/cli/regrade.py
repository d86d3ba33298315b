"""`banco regrade`: replays the stored sessions, and prints or stores what differs."""

from collections import Counter
from contextlib import closing, nullcontext

import click

from banco.sessions.records.regrading import Finding, audit_all
from banco.sessions.store import listing, verdicts
from banco.sessions.views import wording
from banco.sessions.views.safe_text import cell, line
from banco.tui.cli import options
from banco.tui.cli.output import complain, emit, say


@click.command()
@click.option(
    "--update", is_flag=True, help="Store today's labels and diagnosis, and the new verdict if a rule was corrected."
)
@options.as_json
@options.common
def regrade(update: bool, as_json: bool) -> None:
    """Replay every stored session, and print each result or verdict that differs. Only --update changes anything."""
    checked = differing = updated = regraded = flipped = kept = reworded = damaged = 0
    skipped: Counter[str] = Counter()
    with options.open_store() as store, closing(audit_all(store)) as batches:
        for batch in batches:
            checked, reworded = checked + batch.replayed, reworded + batch.reworded
            skipped, damaged = skipped + batch.skipped, damaged + len(batch.damaged)
            for message in batch.damaged:
                complain(message)
            with store.writing() if update and batch.findings else nullcontext():  # one commit for each batch
                for session_id, _, outcome, replay in batch.findings:
                    differing += bool(replay.differences)
                    if update and replay.regraded:
                        stored = verdicts.regrade(store, session_id, replay.regraded)
                        regraded, flipped = regraded + stored, flipped + (stored and replay.regraded.outcome != outcome)
                    elif update and replay.diagnosis:
                        updated += listing.rediagnose(store, session_id, replay.diagnosis)
                    elif replay.differences:
                        kept += 1
            for finding in batch.findings:  # after the commit, since a pager may make this wait
                _print_differences(finding, as_json)
    for why, count in skipped.items():
        complain(f"{count:,} not replayed: {why}")
    say(f"{checked:,} replayed, {differing:,} with a difference.")
    if reworded:
        say(f"{reworded:,} had a non-standard prompt or results, which stay as they were seen.")
    if regraded:
        say(f"Graded {wording.count(regraded, 'session')} against today's goal. Results that changed: {flipped:,}.")
    if update:
        left = f" {kept:,} left alone: the problem, a result or the pass is no longer the same." if kept else ""
        say(f"Updated the diagnosis of {wording.count(updated, 'session')}.{left}")
    if skipped or damaged:
        raise click.exceptions.Exit(1)


def _print_differences(finding: Finding, as_json: bool) -> None:
    for difference in finding.audit.differences:
        if as_json:
            emit({"id": finding.id, "env": finding.item.env, "task": finding.item.task, **difference})
        else:
            label = line(f"{finding.id} {finding.item.task} {difference['what']}")
            click.echo(f"{label}: stored {cell(difference['stored'], 300)}, now {cell(difference['now'], 300)}")
