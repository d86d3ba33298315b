"""`banco mistakes`: prints failed sessions, grouped by what went wrong."""

import sys
import textwrap
from collections.abc import Iterator

import click

from banco.envs.catalog.registry import scenario
from banco.envs.contract.errors import nearest
from banco.envs.contract.results import Feedback, Language
from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.mistakes import Mistake, find, passing
from banco.sessions.store.listing import Summary, distinct
from banco.sessions.store.runs import require_known
from banco.sessions.views import mistakes as wording
from banco.sessions.views.safe_text import line
from banco.tui.cli import options
from banco.tui.cli.output import emit, output_width, say, suggest, suggest_a_first_run


@click.command()
@options.scope
@options.played_in
@click.option("--task", metavar="TASK", help="Only this task, in both twins.")
@click.option("--player", "-p", metavar="PLAYER", help="Only this player.")
@click.option("--all", "everything", is_flag=True, help="Include the sessions that no report counts, such as forks.")
@options.number("--limit", 1, "Only the largest N groups.")
@options.as_json
@options.common
def mistakes(
    runs: tuple[str, ...],
    task: str | None,
    player: str | None,
    seeds: range | None,
    levels: range | None,
    lang: Language | None,
    feedback: Feedback | None,
    everything: bool,
    limit: int | None,
    as_json: bool,
) -> None:
    """Group failed sessions by what went wrong, largest first. A provider's error is not a mistake."""
    with options.open_store() as store:
        if task is not None and task not in distinct(store, "task"):  # a stored task's world may not be installed
            task = scenario(task).task.id
        names = [require_known(store, run) for run in runs]
        scope = Scope(names, seeds, players=[player] if player else [], levels=levels, lang=lang, feedback=feedback)
        groups, left_out = find(store, scope, task, everything)
        shown = groups[:limit]
        passes = passing(store, shown)
        if not groups:
            players = distinct(store, "player")
            hint = nearest(player, players) if player and players and player not in players else ""
            say(f"No failed session in {store.path} {'counts' if left_out else 'matches'}. {hint}".strip())
            if not players:
                suggest_a_first_run()
        for mistake in shown:
            passed = passes.get(mistake)
            if as_json:
                emit(wording.to_data(store, mistake) | {"passing": passed and passed.id})
            else:
                click.echo("\n".join(_lines(mistake, passed)))
    if groups and not as_json:
        say(wording.total(groups) + (f"; these are the largest {len(shown):,}." if shown != groups else "."))
    if left_out:
        say(f"{wording.left_out(left_out)} --all includes them.")
    if shown and not as_json:
        suggest("open one, and press F to try a fix", "open", shown[0].typical.session.id)


def _lines(mistake: Mistake, passed: Summary | None) -> Iterator[str]:
    """Yields the lines of one group. They are not wrapped in a pipe, so that grep finds a whole sentence."""
    width = output_width(in_a_pipe=sys.maxsize)
    yield textwrap.fill(wording.sentence(mistake), width, subsequent_indent="  ", break_on_hyphens=False)
    for name, text in wording.facts(mistake).items():
        yield textwrap.fill(f"    {name:9}{text}", width, subsequent_indent=" " * 13, break_on_hyphens=False)
    typical = mistake.typical.session.id
    command = options.command_line("replay", typical, passed.id) if passed else options.command_line("show", typical)
    if passed:
        yield f"    {'see':9}{line(command, 1_000)}  # beside a pass\n"
    else:
        yield f"    {'see':9}{line(command, 1_000)}  # no pass of this item is stored\n"
