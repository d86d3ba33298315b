"""A player's API key, held where neither a repr nor a crash report shows it."""

import os
from typing import Any

from banco.sessions.players.contract import Fault
from banco.sessions.players.spec import PlayerSpec

SHORTEST_SECRET = 8
"""A shorter key is a placeholder such as "ollama", and hiding it would garble ordinary words."""


class Key:
    def __init__(self, spec: PlayerSpec) -> None:
        self._value = os.environ.get(spec.key_variable, "").strip()
        if not (self._value.isascii() and self._value.isprintable()):
            raise Fault(f"{spec.key_variable} holds a character that no key has: set it again.", fatal=True)

    def __bool__(self) -> bool:
        return bool(self._value)

    def header(self) -> str:
        return f"Bearer {self._value}"

    def hide(self, value: Any) -> Any:
        """A copy of a JSON value without the key: servers echo it in their errors."""
        if len(self._value) < SHORTEST_SECRET:
            return value
        if isinstance(value, str):
            return value.replace(self._value, "[key]")
        if isinstance(value, dict):
            return {self.hide(name): self.hide(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.hide(item) for item in value]
        return value
