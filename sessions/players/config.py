"""Players named in the config file, and the player that a stored session goes on with."""

import os
from collections.abc import Mapping
from dataclasses import replace

from banco.envs.contract.errors import BancoError
from banco.sessions import locations
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.playing.log import Log, Player


def named_players(path: str | os.PathLike[str] | None = None) -> dict[str, PlayerSpec]:
    """`path` defaults to `BANCO_CONFIG`, then to a file in the user's config directory, which need not exist."""
    file = locations.config(path)
    if not (path or os.environ.get("BANCO_CONFIG") or file.exists()):
        return {}
    from banco.sessions.players.config_file import read  # pydantic is slow to load, and most people have no file

    try:
        return read(file)
    except OSError as error:
        raise BancoError(f"{file} cannot be read: {error.strerror}. Name another file with --config.") from error


def resolve(name: str, named: Mapping[str, PlayerSpec]) -> PlayerSpec:
    return named.get(name.strip()) or PlayerSpec.parse(name, also=named)


def player_of(log: Log) -> PlayerSpec:
    """The last one switched to, if any. An imported session may not choose where this machine's keys are sent."""
    switches = [
        event.text for event in log.events if event.kind == "switch" and event.turn > (log.filing.forked_at or 0)
    ]
    name = switches[-1] if switches else log.player.name
    used = (attempt.actor for attempt in reversed(log.attempts) if attempt.actor.name == name and not attempt.copied)
    try:
        player = next(used, log.player if name == log.player.name else Player(name))
        spec = PlayerSpec.restore(replace(player, setup=log.player.setup))
    except BancoError:
        return PlayerSpec(name, "unknown", "", setup=log.player.setup)  # it can be read, and another player can go on
    return replace(spec, base_url=None, key_env=None, headers=()) if log.imported else spec
