"""Players named in the config file, and the player that a stored session goes on with."""

from collections.abc import Mapping
from dataclasses import replace

from banco.sessions.log import Log
from banco.sessions.players.spec import PlayerSpec


def resolve(name: str, named: Mapping[str, PlayerSpec]) -> PlayerSpec:
    return named.get(name.strip()) or PlayerSpec.parse(name)


def player_of(log: Log) -> PlayerSpec:
    """An imported session may not choose where this machine's keys are sent."""
    spec = PlayerSpec.restore(log.player, log.settings)
    return replace(spec, base_url=None, key_env=None) if log.imported else spec
