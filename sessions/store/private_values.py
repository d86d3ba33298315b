"""Reads what a database holds that must stay out of anything published from it."""

import json
from collections.abc import Iterator

from banco.sessions.core.log import Player
from banco.sessions.store import studies
from banco.sessions.store.database import Store


def players(store: Store) -> list[Player]:
    """Returns every player that has settings, whether or not its sessions count. Those name endpoints and keys."""
    sql = "SELECT DISTINCT player, settings FROM sessions WHERE json_valid(settings) AND json_type(settings) = 'object'"
    return [Player(name, json.loads(settings)) for name, settings in store.rows(f"{sql} AND settings != '{{}}'")]


def first_sessions_of_people(store: Store) -> dict[str, str]:
    """Returns the id of each person's first stored session, by the person's name."""
    sql = "SELECT player, id, min(number) FROM sessions WHERE player GLOB 'human:*' GROUP BY player"
    return {name: session_id for name, session_id, _ in store.rows(sql)}


def of_studies(store: Store) -> Iterator[str]:
    """Yields every study's secret links, its contact, its completion code and its return address."""
    yield from (link for (link,) in store.rows("SELECT link FROM participants UNION SELECT link FROM studies") if link)
    for name in studies.names(store):
        design = studies.design(store, name)
        for value in filter(None, map(design.get, ("contact", "completion_code", "return_url"))):
            yield from value.values() if isinstance(value, dict) else [value]
