"""`banco fork --where-lost`: searches a failed session for the turn at which it was lost, with no screen."""

import asyncio

import click

from banco.sessions.core.log import Log
from banco.sessions.debugging.loss_search import LossSearch
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers.agent_pool import AgentPool
from banco.sessions.views import loss_search
from banco.tui.cli import options
from banco.tui.cli.output import emit, say


def print_where_lost(log: Log, spec: PlayerSpec, max_requests: int | None, as_json: bool) -> None:
    """Says on stderr what the search may cost, plays it, and prints the pass rates and the finding."""
    with options.open_store() as store:
        search = LossSearch(store, log, spec)
        limit = search.limit if max_requests is None else max_requests
        if limit and not search.finding.settled:
            spec.require_ready()
            say(loss_search.cost(search, limit))
            asyncio.run(_play(search, limit))
    if not search.finding.settled:
        say("Run the command again to search on, with a higher --max-requests if it played nothing.")
    if as_json:
        emit(loss_search.as_data(search))
        return
    for at, (passes, tries) in enumerate(search.counts):
        if tries:
            click.echo(f"{f'after turn {at}' if at else 'from the start':<15} {passes / tries:4.0%}  {passes}/{tries}")
    click.echo(loss_search.sentence(search))


async def _play(search: LossSearch, limit: int) -> None:
    async with AgentPool() as agents:
        await search.play(agents, limit)
