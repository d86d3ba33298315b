"""Reads values that a person typed into a form."""

from banco.envs.contract.errors import BancoError
from banco.sessions.core.setup import Setup
from banco.sessions.players.config import read_setup


def whole_number(text: str, what: str, low: int, high: int) -> int:
    """Returns the number in `text`, or raises an error that starts with `what` and gives the range."""
    text = text.strip()
    if not (text.isascii() and text.isdigit() and len(text) < 19 and low <= int(text) <= high):
        raise BancoError(f"{what} is a whole number from {low} to {high:,}.")
    return int(text)


def spending_cap(text: str) -> float | None:
    """Returns the dollars in `text`, or None if it is blank."""
    try:
        return float(text.strip().removeprefix("$")) if text.strip() else None
    except ValueError:
        raise BancoError("A spending cap is a number of dollars, such as 2.50.") from None


def optional_setup(text: str) -> Setup | None:
    """Returns the set-up in the file that `text` names, or None if it is blank."""
    return read_setup(text.strip()) if text.strip() else None
