"""Options that several commands share, and what their values become."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from banco.sessions.players.spec import PlayerSpec, Price

F = TypeVar("F", bound=Callable[..., Any])
LARGEST = 2**31 - 1
"""Keeps every whole number well inside what SQLite stores."""


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
    """`meta` is shared by a command and its group, so the option works on either side of the command's name."""
    if value is not None:
        context.meta[f"banco.{option.name}"] = value


def _price(context: click.Context, option: click.Parameter, value: str | None) -> "Price | None":
    if value is None:
        return None
    from banco.sessions.players.spec import Price

    return Price.parse(value)


def seed_range(context: click.Context, option: click.Parameter, value: str | None) -> range | None:
    if value is None:
        return None
    from banco.envs.catalog import registry

    return registry.seed_range(value)


def _load_worlds(context: click.Context, option: click.Parameter, paths: tuple[str, ...]) -> None:
    for path in paths:
        from pathlib import Path

        from banco.envs.catalog.registry import load

        loaded, file = context.meta.setdefault("banco.worlds", {}), Path(path).expanduser().resolve()
        if file not in loaded:
            loaded[file] = load(file)


def _file(name: str, about: str) -> Callable[[F], F]:
    return click.option(name, metavar="FILE", expose_value=False, callback=_remember, help=about)


files = together(
    _file("--db", "The database. Default: BANCO_DB, else banco.db in your data directory."),
    _file("--config", "Named players. Default: BANCO_CONFIG, else config.toml in your config directory."),
    click.option(
        "--world",
        metavar="FILE",
        multiple=True,
        expose_value=False,
        callback=_load_worlds,
        help="Run this Python file, and add its worlds. Repeatable.",
    ),
)
seed = click.option(
    "--seed", type=click.IntRange(0, LARGEST), metavar="N", default=0, help="0 is the world as written."
)
seeds = click.option("--seeds", metavar="A-B", callback=seed_range, help="Every variant from seed A to seed B.")
variant = together(
    click.option("--muto", is_flag=True, help="Play the mute twin, where a ko explains nothing."),
    seed,
)
settings = together(
    click.option("--base-url", metavar="URL", help="A model's endpoint. Its key is sent there."),
    click.option("--max-tokens", type=click.IntRange(1, LARGEST), metavar="N", help="Output cap for a turn."),
    click.option("--effort", metavar="LEVEL", help="Reasoning: none, minimal, low, medium, high, xhigh or max."),
    click.option("--temperature", type=float, metavar="T", help="From 0 to 2."),
    click.option(
        "--price", metavar="IN,OUT[,CACHE_READ[,CACHE_WRITE]]", callback=_price, help="Dollars per million tokens."
    ),
    click.option("--retries", type=click.IntRange(0, 100), metavar="N", help="Tries after a fault. Default: 4."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one record a line.")
PLAYERS = "bot:oracle, bot:hasty, bot:noop, PROVIDER:MODEL (such as anthropic:… or ollama:…) or a name from the config."


def db() -> str | None:
    return click.get_current_context().meta.get("banco.db")


def world_files() -> list[str]:
    return list(map(str, click.get_current_context().meta.get("banco.worlds", ())))


def selected(selectors: Iterable[str]) -> list[str]:
    """With no selector, --world selects its own worlds."""
    loaded = click.get_current_context().meta.get("banco.worlds", {})
    return list(selectors) or [world.id for worlds in loaded.values() for world in worlds]


def named() -> "dict[str, PlayerSpec]":
    from banco.sessions.players.config import named_players

    return named_players(click.get_current_context().meta.get("banco.config"))


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def tuned(spec: "PlayerSpec", flags: dict[str, Any]) -> "PlayerSpec":
    """The player with the settings flags applied."""
    from dataclasses import replace

    changed = replace(spec, **given(flags))  # checks the values even when a bot has no use for them
    return changed if spec.is_model else spec


def ready(spec: "PlayerSpec", flags: dict[str, Any]) -> "PlayerSpec":
    """`tuned`, once the player is known to have its key."""
    spec = tuned(spec, flags)
    spec.require_ready()
    return spec
