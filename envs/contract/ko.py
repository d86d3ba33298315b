"""Refusing a call. A refusal is called a ko, which is the word that players read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from banco.envs.contract.names import match
from banco.envs.contract.results import Language
from banco.envs.contract.wording import Facts, WorldText, echo, list_names


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a call was refused: a code for programs, and the facts that the player's text is made from."""

    code: str
    source: WorldText | str
    """The texts that put the facts into words or, in a user's own world, the finished sentence."""
    facts: Facts = field(default_factory=dict)

    @property
    def text(self) -> str:
        """The whole explanation, in Italian unless it is a user's own sentence."""
        return self.in_words("it")

    def in_words(self, language: Language, cause_only: bool = False) -> str:
        """Returns the cause and what would be accepted, or the cause alone."""
        if isinstance(self.source, WorldText):
            return self.source.explain(self.code, self.facts, language, cause_only)
        return self.source


class Ko(Exception):
    """Raised by a tool to refuse a call. `code` is for programs, and `text` tells the player what to correct.

    A built-in tool passes its world's `TEXT` in place of a sentence, and then the facts that its entry needs.
    """

    def __init__(self, code: str, text: str | WorldText, **facts: Any) -> None:
        super().__init__(code, text)
        self.code = code
        self.refusal = Refusal(code, text, facts)

    @property
    def text(self) -> str:
        return self.refusal.text

    def __str__(self) -> str:
        return self.text


def choose(typed: str, names: Iterable[str], code: str, text: str | WorldText, **facts: Any) -> str:
    """Returns the name that `typed` means, or raises a ko whose `text` may use `{typed}` and `{valid}`."""
    valid = list(names)
    if typed in valid:
        return typed
    if (name := match(typed, valid)) is not None:
        return name
    if isinstance(text, WorldText):
        raise Ko(code, text, typed=typed, valid=valid, **facts)
    raise Ko(code, text.format(typed=echo(typed), valid=list_names(valid), **facts))
