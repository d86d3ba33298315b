"""Reads a study's design from a TOML file."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from banco.envs.contract.errors import UsageError, nearest
from banco.sessions import toml
from banco.sessions.studies.design import Design, names_in


class _File(BaseModel):
    model_config = ConfigDict(strict=True)

    name: str | None = None
    participants: int | None = None
    tasks: list[str] | str | None = None
    per_person: int | None = None
    twins: bool | None = None
    variants: bool | None = None
    seed: int | None = None
    contact: str | dict[str, str] | None = None
    consent: str | dict[str, str] | None = None
    gloss: bool | None = None
    levels: str | int | None = None
    surprise: str | None = None
    lang: list[str] | str | None = None
    feedback: list[str] | str | None = None
    single_link: bool | None = None
    away_minutes: int | None = None
    completion_code: str | None = None
    return_url: str | None = None


def read(file: Path) -> dict[str, Any]:
    """Returns the settings that the file gives, as arguments for `Design`."""
    try:
        document, known = toml.read(file), [field.name for field in fields(Design)]
        for name in sorted(document.keys() - known):
            raise UsageError(f"unknown setting {name[:40]!r}. {nearest(name, known, limit=2)}")
        settings = toml.validate(document, _File).model_dump(exclude_none=True)
        for name in ("lang", "feedback"):
            if name in settings and not names_in(settings[name]):
                raise UsageError(f"{name} is empty: give it a value, or leave it out.")
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from None
    if isinstance(settings.get("tasks"), str):
        settings["tasks"] = settings["tasks"].replace(",", " ").split()
    if "levels" in settings:
        settings["levels"] = str(settings["levels"])
    return settings
