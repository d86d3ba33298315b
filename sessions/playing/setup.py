"""What a player is told, and a set-up, which changes those words and nothing else."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

_NEEDS_ESCAPE = re.compile(r'[\\\x00-\x08\x0b-\x1f\x7f]|"(?="|\Z)')


@dataclass(frozen=True, slots=True)
class Brief:
    """What the player was told before its first turn."""

    system: str
    prompt: str
    tools: Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Setup:
    """`{system}` in `system` and `{description}` in a tool's text stand for the world's own words."""

    name: str
    system: str | None = None
    nudge: str | None = None
    tools: tuple[tuple[str, str], ...] = ()
    """Each tool's name and description, in the order of the names."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "tools", tuple(sorted(self.tools)))

    @classmethod
    def of(cls, name: str, content: Mapping[str, Any]) -> Self:
        """The inverse of `content`."""
        return cls(name, content.get("system"), content.get("nudge"), tuple(content.get("tools", {}).items()))

    @property
    def content(self) -> dict[str, Any]:
        """The words, under the keys of the file."""
        words = {"system": self.system, "nudge": self.nudge, "tools": dict(self.tools) or None}
        return {key: value for key, value in words.items() if value is not None}

    @cached_property
    def digest(self) -> str:
        """Of the words alone: the name, and the file's layout and comments, change nothing."""
        return hashlib.sha256(json.dumps(self.content).encode()).hexdigest()[:16]

    def apply(self, brief: Brief) -> Brief:
        """A tool that this world lacks is passed over, since one set-up may serve several worlds."""
        system = brief.system if self.system is None else self.system.replace("{system}", brief.system)
        texts = dict(self.tools)
        tools = [
            {**tool, "description": texts[tool["name"]].replace("{description}", tool["description"])}
            if tool["name"] in texts
            else tool
            for tool in brief.tools
        ]
        return Brief(system, brief.prompt, tools)

    def toml(self) -> str:
        """A file that reads back as this set-up."""
        texts = {"name": self.name, "system": self.system, "nudge": self.nudge}
        lines = [_entry(key, text) for key, text in texts.items() if text is not None]
        if self.tools:
            lines += ["", "[tools]", *(_entry(*tool) for tool in self.tools)]
        return "\n".join(lines) + "\n"


def _entry(key: str, text: str) -> str:
    key = key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _quoted(key)
    if "\n" not in text:
        return f"{key} = {_quoted(text)}"
    return f'{key} = """\n{_NEEDS_ESCAPE.sub(lambda found: _quoted(found[0])[1:-1], text)}"""'


def _quoted(text: str) -> str:
    """A JSON string is a TOML string, once DEL is escaped too."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
