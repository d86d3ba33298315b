"""Decides which environment variables a command gets, and keeps their secrets out of what an agent says."""

import os
import re
from collections.abc import Iterable
from typing import Any, Self

from banco.sessions.core.json_values import map_texts
from banco.sessions.players.endpoint import SHORTEST_SECRET
from banco.sessions.players.secret_patterns import is_random, without_tokens

_WITHHELD = ("BANCO_DB", "BANCO_CONFIG", "BANCO_SESSION")
"""These lead to stored sessions, and so to the twin and the verdict."""
_NAMES_A_SECRET = re.compile(r"(API_?KEY|_KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_MAY_NAME_A_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH", re.IGNORECASE)


def command_environment() -> dict[str, str]:
    """Returns the environment for an agent's command. Its PATH ends with the folder that holds `banco`."""
    import sysconfig

    environment = {name: value for name, value in os.environ.items() if name not in _WITHHELD}
    return environment | {"PATH": os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])}


class KeyFilter:
    """Replaces known keys, and whatever has the shape of one, with `[key]`."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = sorted((key for key in keys if len(key) >= SHORTEST_SECRET), key=len, reverse=True)

    @classmethod
    def of_environment(cls) -> Self:
        """Returns a filter for the secrets in this process's environment, all of which an agent can read."""
        return cls(value.strip() for name, value in os.environ.items() if _is_secret(name, value))

    def with_key(self, key: str) -> "KeyFilter":
        return KeyFilter([*self._keys, key])

    def hide(self, value: Any) -> Any:
        """Returns a JSON value without keys."""
        return map_texts(value, self._hide_in_text)

    def _hide_in_text(self, text: str) -> str:
        if len(text) < SHORTEST_SECRET:
            return text
        for key in self._keys:
            text = text.replace(key, "[key]")
        return without_tokens(text, "[key]")


def _is_secret(name: str, value: str) -> bool:
    if value.startswith("/"):  # the path of a file that holds a key
        return False
    return bool(_NAMES_A_SECRET.search(name) or (_MAY_NAME_A_SECRET.search(name) and is_random(value)))
