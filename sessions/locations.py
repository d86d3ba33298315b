"""Finds Banco's files on this machine, and names the current user."""

import getpass
import os
from pathlib import Path

import platformdirs

from banco.envs.contract.errors import warn


def database(given: str | os.PathLike[str] | None = None) -> Path:
    """Returns the database's path: the one given, else BANCO_DB, else the default."""
    chosen = given or os.environ.get("BANCO_DB")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("banco") / "banco.db"


def config(given: str | os.PathLike[str] | None = None) -> Path:
    """Returns the config file's path: the one given, else BANCO_CONFIG, else the default."""
    chosen = given or os.environ.get("BANCO_CONFIG")
    return Path(chosen).expanduser() if chosen else platformdirs.user_config_path("banco") / "config.toml"


def destinations() -> Path:
    """Returns the folder that lists where the user allows keys to be sent. --db and BANCO_DB do not move it."""
    return platformdirs.user_data_path("banco") / "destinations"


def wants_gloss() -> bool:
    return os.access(_choice_file("gloss"), os.F_OK)


def remember_gloss(wanted: bool) -> None:
    """Saves whether the user wants the English gloss."""
    _remember("gloss", "" if wanted else None)


def chosen_theme() -> str:
    """Returns the name of the theme that the user last chose, or "" if there is none."""
    try:
        return _choice_file("theme").read_text("utf-8", "replace").strip()
    except OSError:
        return ""


def remember_theme(name: str) -> None:
    """Saves the name of the user's theme."""
    _remember("theme", name)


def _remember(choice: str, value: str | None) -> None:
    """Writes the file of a choice, or removes it for None."""
    file = _choice_file(choice)
    try:
        if value is None:
            file.unlink(missing_ok=True)
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(value, "utf-8")
    except OSError as error:
        warn(f"This choice holds only until you quit: {file} cannot be changed ({error.strerror}).")


def _choice_file(choice: str) -> Path:
    """Returns the path of the file that keeps one choice made in the app."""
    return platformdirs.user_config_path("banco") / choice


def me() -> str:
    """Returns the player name of the person at this machine."""
    try:
        return f"human:{getpass.getuser()}"
    except (KeyError, OSError):  # a container's user may have no name
        return "human:me"
