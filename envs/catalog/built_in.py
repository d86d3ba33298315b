"""Finds Banco's own worlds from their indexes, and imports a world only when it is needed.

Each package of `banco.envs.worlds` has two modules that are read here:

- `tasks` holds `INDEX`, the task ids of each environment, `TITLES` and `FINGERPRINTS`. It imports nothing.
- `world` holds `WORLDS`, which maps each environment's id to a function that builds it.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import overload

from banco.envs.contract.world import World

_PACKAGES = {
    "magazzino-it": "magazzino",
    "agenda-it": "agenda",
    "viaggi-xhard": "viaggi",
    "viaggi-base": "viaggi",
    "viaggi-hard": "viaggi",
    "magazzino-scala": "magazzino",
    "agenda-scala": "agenda",
    "viaggi-scala": "viaggi",
}
"""The package of each built-in world, in the order in which worlds are listed."""


@cache
def task_ids(world_id: str) -> Sequence[str]:
    """Returns the ids of a built-in world's tasks, without importing the world."""
    index: Mapping[str, Mapping[str, str]] = import_module(f"banco.envs.worlds.{_PACKAGES[world_id]}.tasks").INDEX
    return tuple(index[world_id])


@cache
def load_world(world_id: str) -> World:
    """Returns a built-in world. It is built once, since worlds are compared by identity."""
    package = f"banco.envs.worlds.{_PACKAGES[world_id]}"
    world: World = import_module(f"{package}.world").WORLDS[world_id]()
    world.preset_fingerprint(import_module(f"{package}.tasks").FINGERPRINTS[world_id])
    return world


class LazyWorlds(Sequence[World]):
    """A list of built-in worlds. Asking whether it holds a world imports no other world."""

    def __init__(self, ids: Sequence[str]) -> None:
        self.ids = ids

    @overload
    def __getitem__(self, position: int) -> World: ...
    @overload
    def __getitem__(self, position: slice) -> Sequence[World]: ...
    def __getitem__(self, position: int | slice) -> World | Sequence[World]:
        return LazyWorlds(self.ids[position]) if isinstance(position, slice) else load_world(self.ids[position])

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, world: object) -> bool:
        return isinstance(world, World) and world.id in self.ids and load_world(world.id) is world


ALL = LazyWorlds(tuple(_PACKAGES))
