"""Where Banco keeps things, and what it calls its user."""

import getpass
import os
from pathlib import Path

import platformdirs


def database(given: str | os.PathLike[str] | None = None) -> Path:
    chosen = given or os.environ.get("BANCO_DB")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("banco") / "banco.db"


def config(given: str | os.PathLike[str] | None = None) -> Path:
    chosen = given or os.environ.get("BANCO_CONFIG")
    return Path(chosen).expanduser() if chosen else platformdirs.user_config_path("banco") / "config.toml"


def me() -> str:
    try:
        return f"human:{getpass.getuser()}"
    except (KeyError, OSError):  # a container's user may have no name
        return "human:me"
