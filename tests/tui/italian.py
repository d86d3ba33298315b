"""Finds a built-in world's Italian in a text."""

import re
from functools import cache

_ALSO_ENGLISH = {"a", "data", "fine", "note", "hotel", "in", "per", "via", "base", "no", "come"}
_COMMON = {"esito", "errore", "codice", "il", "di", "che", "con", "non", "della", "AAAA"}
_DAYS = {"lunedì", "martedì", "mercoledì", "giovedì", "venerdì"}


@cache
def _words_of(world):
    tables = world.text.tables("en")
    pairs = [*tables["names"].items(), *((tool, entry["name"]) for tool, entry in tables["tools"].items())]
    pairs += [pair for group in tables.get("values", []) for pair in group["words"].items()]
    words = {italian for italian, english in pairs if italian != english} | _COMMON | _DAYS
    return re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, words - _ALSO_ENGLISH))})(?![\w-])")


def italian_in(text, world):
    """Returns the world's own names and values, and the commonest Italian words, that occur in a text."""
    return sorted(set(_words_of(world).findall(text)))
