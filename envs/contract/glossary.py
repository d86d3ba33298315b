"""Gives the English for a world's Italian. It is shown beside the Italian, and is never stored or sent to a model."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from banco.envs.contract.ko import Refusal
from banco.envs.contract.tools import Parameter
from banco.envs.contract.wording import SHARED_TEXT, WorldText

Entries = Mapping[str, str] | Callable[[], Mapping[str, str]]
"""The English for each Italian text, or a function that loads it."""
_BLANK = re.compile(r"\{(\w+)\}")
_MAX_DEPTH = 12


class Glossary:
    """Looks up the English for names, values and sentences. Nothing is loaded until the first look-up.

    An entry may have blanks, such as `{book}`, which stand for any text and carry it over into the English. That is
    how a user's own world translates its kos. A built-in ko is written in English from its facts.
    """

    def __init__(self, entries: Entries) -> None:
        self._source = entries

    def __call__(self, italian: str) -> str:
        """Returns the English for a text, or an empty string if there is none."""
        return self._entries.get(italian) or self._match_pattern(italian, _MAX_DEPTH)

    def of_ko(self, refusal: Refusal) -> str:
        """Returns a ko's explanation in English, or an empty string if there is none."""
        if isinstance(refusal.source, WorldText):
            return refusal.source.explain(refusal.code, refusal.facts, "en")
        return refusal.source.fill(refusal.source.gloss, refusal.facts, "en") or self(refusal.text)

    def of_argument(self, parameter: Parameter) -> str:
        """Returns the English for an argument's description and format or, failing that, for its name."""
        hint = parameter.kind.hint
        if english := self(parameter.description):
            return english
        if english := self(parameter.description.removesuffix(f" ({hint})")):
            return f"{english} ({self(hint) or hint})"
        return ", ".join(filter(None, [self(parameter.name), self(hint)]))

    @cached_property
    def _entries(self) -> Mapping[str, str]:
        return {**SHARED_TEXT.glossary(), **(self._source() if callable(self._source) else self._source)}

    @cached_property
    def _patterns(self) -> list[tuple[list[str], str]]:
        """The entries with blanks. Those with more fixed text come first, since a vaguer one may also match."""
        patterns = [(_BLANK.split(italian), english) for italian, english in self._entries.items() if blanks(italian)]
        return sorted(patterns, key=lambda pattern: -sum(map(len, pattern[0][::2])))

    def _match_pattern(self, italian: str, depth: int) -> str:
        for parts, english in self._patterns if depth else ():
            if (values := _read_blanks(parts, italian)) is not None:
                return self._fill_blanks(english, values, depth - 1)
        return ""

    def _fill_blanks(self, english: str, values: Mapping[str, str], depth: int) -> str:
        """Fills an English entry. A blank's text is translated if it matches an entry too, unless a player typed it."""
        translated = {
            name: text if name == "typed" else self._match_pattern(text, depth) or text for name, text in values.items()
        }
        return _BLANK.sub(lambda blank: translated.get(blank[1], blank[0]), english)


def blanks(text: str) -> set[str]:
    """Returns the names of the blanks in an entry."""
    return set(_BLANK.findall(text))


def _read_blanks(parts: list[str], text: str) -> dict[str, str] | None:
    """Returns the text that stands in each blank, or None if `text` does not match.

    `parts` alternates fixed text and names of blanks. This takes one pass, while a regular expression could backtrack
    for a long time.
    """
    prefix, *middle, last_blank, suffix = parts
    if not (text.startswith(prefix) and text[len(prefix) :].endswith(suffix)):
        return None
    values, rest = {}, text[len(prefix) : len(text) - len(suffix)]
    for blank, fixed in zip(middle[::2], middle[1::2], strict=True):
        if (position := rest.find(fixed)) < 0:
            return None
        values[blank], rest = rest[:position], rest[position + len(fixed) :]
    return {**values, last_blank: rest}
