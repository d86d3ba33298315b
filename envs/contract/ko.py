"""How a world says no."""

from collections.abc import Iterable
from typing import Any

from banco.envs.contract.call import spelled
from banco.envs.contract.names import match

_MAX_ECHO = 60


class Ko(Exception):
    """Raised by a tool to refuse a call. `code` is for programs; `text` tells the player what to correct."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.code = code
        self.text = text


def echo(value: Any) -> str:
    """What the player sent, short enough to repeat in a ko."""
    text = spelled(value)
    return text if len(text) <= _MAX_ECHO else text[:_MAX_ECHO] + "…"


def choose(typed: str, names: Iterable[str], code: str, text: str) -> str:
    """The name that `typed` means, or a ko whose `text` may use `{typed}` and `{valid}`."""
    valid = list(names)
    if typed in valid:
        return typed
    found = match(typed, valid)
    if found is None:
        raise Ko(code, text.format(typed=echo(typed), valid=", ".join(valid) or "nessuno"))
    return found
