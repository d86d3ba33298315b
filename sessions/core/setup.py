"""The text that a player is given, and set-ups, which override parts of that text."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from banco.envs.contract.edition import Edition, edition_of, languages_of
from banco.envs.contract.errors import UsageError, nearest
from banco.envs.contract.world import World

MAX_NAME = 60
MAX_SHOWN = 100_000
"""The most characters of one text that are shown. It exceeds a set-up file's size limit, so nothing is cut."""


@dataclass(frozen=True)
class Brief:
    """The system prompt, request and tools that the player is given before its first turn."""

    system: str
    prompt: str
    tools: Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Setup:
    """Overrides for the system prompt and the tool descriptions, and an optional nudge.

    `{system}` in `system`, and `{description}` in a tool's text, stand for the world's own text.
    """

    name: str
    system: str | None = None
    nudge: str | None = None
    """A message that is sent once, if the player's final reply only announces an action."""
    tools: tuple[tuple[str, str], ...] = ()
    """Pairs of tool name and description, sorted by name."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "tools", tuple(sorted(self.tools)))

    @classmethod
    def of(cls, name: str, content: Mapping[str, Any]) -> Self:
        """Builds a set-up from a name and a dict in the form of `content`."""
        return cls(name, content.get("system"), content.get("nudge"), tuple(content.get("tools", {}).items()))

    def checked(self) -> Self:
        """Validates a set-up that a user wrote, and returns it."""
        if not (self.name.strip() and self.name.isprintable() and len(self.name) <= MAX_NAME):
            raise UsageError(f'A set-up\'s name is 1 to {MAX_NAME} printable characters, as in name = "prudente".')
        if self.nudge is not None and not self.nudge.strip():
            raise UsageError("The nudge is empty: write the message to send, or leave it out.")
        return self

    def require_tools(self, worlds: Iterable[World]) -> None:
        """Raises UsageError for a tool that no world has. A typo would otherwise change nothing, in silence."""
        worlds = list(worlds)
        known = [tool.name for world in worlds for tool in world.tools]
        if any(tool not in known for tool, _ in self.tools):
            known = [name for world in worlds for edition in _editions(world) for name in edition.tools_by_name]
        for tool, _ in self.tools:
            if tool not in known:
                fix = "Move it above [tools]." if tool in ("name", "system", "nudge") else nearest(tool, known, limit=2)
                raise UsageError(f"Set-up {self.name} describes {tool[:60]!r}, a tool of no selected world. {fix}")

    def require_language(self, edition: Edition) -> None:
        """Raises UsageError for a tool that is described only under its name in another language.

        That text would be skipped in silence, and applying it would mix two languages.
        """
        described = {tool for tool, _ in self.tools}
        if not (foreign := described - edition.tools_by_name.keys()):
            return
        for other in _editions(edition.world):
            for here, there in zip(edition.tools, other.tools, strict=True):
                if there.name in foreign and here.name not in described:
                    raise UsageError(
                        f"Set-up {self.name} describes {there.name}, which is {here.name} in {edition.language}:"
                        f" add a text for {here.name} under [tools], or play in {other.language}."
                    )

    @property
    def reference(self) -> dict[str, str]:
        """The name and digest that identify this set-up in JSON output."""
        return {"name": self.name, "digest": self.digest}

    @property
    def content(self) -> dict[str, Any]:
        """The overrides, under the keys that a set-up file uses."""
        overrides = {"system": self.system, "nudge": self.nudge, "tools": dict(self.tools) or None}
        return {key: value for key, value in overrides.items() if value is not None}

    @cached_property
    def digest(self) -> str:
        """Hash of the overrides, without the name. The file's layout and comments do not affect it."""
        return hashlib.sha256(json.dumps(self.content).encode()).hexdigest()[:16]

    def apply(self, brief: Brief) -> Brief:
        """Returns the brief with the overrides applied.

        Tools that it lacks are skipped, since one set-up may serve several worlds.
        """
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
        """Returns the text of a set-up file that reads back as this set-up."""
        import tomli_w

        # In a multi-line string, tomli_w writes CRLF as LF, which would change the digest.
        texts = [self.system or "", self.nudge or "", *(text for _, text in self.tools)]
        has_crlf = any("\r\n" in text for text in texts)
        return tomli_w.dumps({"name": self.name, **self.content}, multiline_strings=not has_crlf)


def _editions(world: World) -> list[Edition]:
    return [edition_of(world, language) for language in languages_of(world)]
