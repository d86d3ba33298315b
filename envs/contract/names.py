"""Matches names regardless of case, accents, apostrophes, spaces and underscores."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import permutations
from typing import Any

_IGNORED = re.compile(r"[\s_'’‘`´ʼ\u0300-\u036f]+")
_MAX_WORDS = 6
_LONGEST_CACHED = 200


def fold(text: str) -> str:
    """Returns the form in which names are compared. Short texts are cached, as a search folds every name in a table."""
    return _cached(text) if len(text) <= _LONGEST_CACHED else _fold(text)


def _fold(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())


_cached = lru_cache(4096)(_fold)


def match(typed: str, names: Iterable[str]) -> str | None:
    """Returns the name that matches `typed`, or None."""
    folded = fold(typed)
    return next((name for name in names if name == typed or fold(name) == folded), None)


def translated(value: Any, words: Mapping[str, str]) -> Any:
    """Returns a text, or each text of a list, as `words` has it. Any other value is returned unchanged."""
    if type(value) in (list, tuple):
        return [translated(item, words) for item in value]
    return words.get(value, value) if isinstance(value, str) else value


class People:
    """Gives every spelling of a person's name one form.

    Spaces are ignored and so is word order, so sorting the typed words is not enough ("Deluca Marta"):
    a name is looked up among the word orders of the people whom the task knows.
    """

    def __init__(self, known: Iterable[str]) -> None:
        self._forms = {
            "".join(order): " ".join(words)
            for words in map(_words, known)
            if len(words) <= _MAX_WORDS
            for order in permutations(words)
        }

    def canonical(self, name: str) -> str:
        return self._forms.get(fold(name)) or " ".join(_words(name))


def _words(name: str) -> list[str]:
    return sorted(filter(None, map(fold, name.split())))
