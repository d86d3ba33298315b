"""A study's design as a small TOML file."""

import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from banco.envs.errors import UsageError, nearest
from banco.sessions.studies.design import Design

MAX_BYTES = 64 * 1024


class _File(BaseModel):
    model_config = ConfigDict(strict=True)

    name: str | None = None
    participants: int | None = None
    tasks: list[str] | str | None = None
    per_person: int | None = None
    twins: bool | None = None
    variants: bool | None = None
    seed: int | None = None
    contact: str | None = None
    consent: str | None = None


def read(file: Path) -> dict[str, Any]:
    """The settings that the file gives, as arguments for `Design`."""
    with file.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UsageError(f"{file} is over {MAX_BYTES // 1024} KiB, too large for a study file.")
    try:
        document = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text: save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file} is not valid TOML: {error}.") from None
    known = [field.name for field in fields(Design)]
    for name in document.keys() - known:
        raise UsageError(f"{file}: unknown setting {name[:40]!r}. {nearest(name, known, limit=2)}")
    try:
        settings = _File.model_validate(document).model_dump(exclude_none=True)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        hint = ", with no quotes" * (first["type"] in ("int_type", "bool_type"))
        raise UsageError(f"{file}: {first['loc'][0]}: {first['msg']}{hint}.") from None
    if isinstance(settings.get("tasks"), str):
        settings["tasks"] = settings["tasks"].replace(",", " ").split()
    return settings
