"""Holds a player's key and secret headers where neither a repr nor a crash report shows them."""

import os
from string import Template
from typing import Any

from banco.sessions.core.json_values import map_texts
from banco.sessions.core.turns import Fault
from banco.sessions.players.endpoint import SHORTEST_SECRET, variables_in
from banco.sessions.players.spec import PlayerSpec


class Secrets:
    """Reads a player's secrets from the environment, and removes them from what a server sends back."""

    def __init__(self, spec: PlayerSpec) -> None:
        values = {name: os.environ.get(name, "").strip() for name in (spec.key_variable, *variables_in(spec.headers))}
        for name, value in values.items():
            if not (value.isascii() and value.isprintable()):
                raise Fault(f"{name} holds a character that no key has: set it again.", "access")
        self.variables = [name for name, value in values.items() if value]
        """The names of the player's environment variables that are set."""
        secrets = [*values.values(), *spec.literal_keys]
        self._secrets = sorted((secret for secret in secrets if len(secret) >= SHORTEST_SECRET), key=len, reverse=True)
        self._headers = {"authorization": f"Bearer {key}"} if (key := values[spec.key_variable]) else {}
        self._headers |= {name.lower(): Template(value).substitute(values).strip() for name, value in spec.headers}

    def headers(self) -> dict[str, str]:
        return self._headers

    def hide(self, value: Any) -> Any:
        """Returns a JSON value with the secrets replaced by `[key]`, since servers echo them in errors."""
        return map_texts(value, self._hide_in_text) if self._secrets else value

    def _hide_in_text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text
