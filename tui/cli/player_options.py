"""The options that name a player and give a model's settings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from banco.sessions.core.setup import Setup
from banco.sessions.players.config import named_players, read_setup
from banco.sessions.players.endpoint_choice import apply_base_url
from banco.sessions.players.spec import PlayerSpec, Price
from banco.tui.cli.options import given, number, together

PLAYERS = (
    "bot:oracle, bot:hasty, bot:shortcut, bot:noop, PROVIDER:MODEL (such as anthropic:… or ollama:…), "
    "your own agent (python:FILE:FUNCTION, cmd:COMMAND or, in play, attach:NAME) or a name from the config file."
)


def _price(context: click.Context, option: click.Parameter, value: str | None) -> Price | None:
    return None if value is None else Price.parse(value)


def _setup(context: click.Context, option: click.Parameter, value: str | None) -> Setup | None:
    return None if value is None else read_setup(value)


settings = together(
    click.option("--setup", metavar="FILE", callback=_setup, help="A TOML file that changes what the player is told."),
    click.option("--base-url", metavar="URL", help="The server to send the model's requests and API key to."),
    number("--max-tokens", 1, "The most tokens that a model may write in one turn."),
    click.option(
        "--effort", metavar="LEVEL", help="How much to reason: none, minimal, low, medium, high, xhigh or max."
    ),
    click.option("--temperature", type=float, metavar="T", help="The sampling temperature, from 0 to 2."),
    click.option(
        "--price",
        metavar="IN,OUT[,CACHE_READ[,CACHE_WRITE]]",
        callback=_price,
        help="The model's price, in dollars per million tokens.",
    ),
    click.option(
        "--retries",
        type=click.IntRange(0, 100),
        metavar="N",
        help="How many times to retry a failed request. Default: 4.",
    ),
    click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="How long your own agent may take over a session. Default: 600.",
    ),
)


def named() -> dict[str, PlayerSpec]:
    """Returns the players of the config file, which is read once for a command."""
    meta = click.get_current_context().meta
    if "banco.named" not in meta:
        meta["banco.named"] = named_players(meta.get("banco.config"))
    return dict(meta["banco.named"])


def configure_all(specs: Sequence[PlayerSpec], flags: dict[str, Any]) -> list[PlayerSpec]:
    """Applies the settings flags to the players of a command. A set-up applies to all, and a time-out to agents."""
    configured = []
    for spec in apply_base_url(specs, flags["base_url"], named()):
        changed = replace(spec, **model_flags(flags | {"base_url": None}))  # checks the values even for a bot
        timed = replace(spec, **given({"timeout": flags["timeout"]}))
        changed = changed if spec.is_model else timed if spec.is_agent else spec
        configured.append(changed.with_setup(flags["setup"] or spec.setup))
    return configured


def configure(spec: PlayerSpec, flags: dict[str, Any]) -> PlayerSpec:
    """Applies the settings flags to one player."""
    return configure_all([spec], flags)[0]


def model_flags(flags: dict[str, Any]) -> dict[str, Any]:
    """Returns the given flags that only a model can take."""
    return given({**flags, "setup": None, "timeout": None})


def ready(spec: PlayerSpec, flags: dict[str, Any]) -> PlayerSpec:
    """Applies the settings flags to a player, and checks that it has its key."""
    spec = configure(spec, flags)
    spec.require_ready()
    return spec
