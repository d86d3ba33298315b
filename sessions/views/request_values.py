"""Finds the names, dates and codes that a request spells out, in the order in which it gives them.

It reads only the words. It works nothing out, so "the first Friday of August" and "the day after" yield no date.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from banco.envs.contract.names import fold
from banco.envs.contract.results import Language
from banco.sessions.views import spelling

CACHED_REQUESTS = 1024
"""A server reads each participant's request again for every page, so the slower readings are cached."""
# These patterns are plain strings, which `re` compiles on first use. Compiling them here would slow the app's start.
_MONTH = f"(?:{'|'.join(spelling.MONTHS)})"
_DAY = r"\d\d?(?:st|nd|rd|th|°|º)?"
_DATE = (
    rf"(?im)\b(?P<whole>\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{4}}|{_DAY} {_MONTH}\b(?: \d{{4}})?"
    rf"|(?-i:(?=[A-Z])){_MONTH} {_DAY}\b(?:, \d{{4}})?)"
    rf"|\b(?:il |l'|on the )(?P<day>{_DAY})(?=[.,;:](?!\d)|$)"
)
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][^\W\d_]*(?:['’-](?!s\b)[^\W\d_]+)*(?![\w-])"
_LINK = r" (?:(?:de[il]|dell[aeo]|degli|al|alla|&) |dell['’]|d['’])?"
_NAME = rf"(?<![\w-]){_CAPITALISED}(?:{_LINK}{_CAPITALISED})*"
_NAME_WITH_DA = rf"(?<![\w-]){_CAPITALISED}(?:(?: da |{_LINK}){_CAPITALISED})*"
"""Where there are no places, "Trattoria da Nino" is one name. Where there are, "Anna Neri da Roma" is two."""
_STARTS_A_SENTENCE = r"(^|[.!?\n])\W*$"
_BEFORE_A_PLACE = r"\b(da|a|ad|in|from|to|visita|visits|leaves) $"
_OPENERS = frozenset({"il", "lo", "la", "a", "per", "se", "poi", "the", "for", "if", "then", "please", "move", "put"})


@lru_cache(maxsize=CACHED_REQUESTS)
def year_in(text: str) -> int | None:
    """Returns the year of the dates in a text, if they all have the same one."""
    years = {year for found in re.finditer(_DATE, text) for year in re.findall(r"\d{4}", found[0])}
    return int(years.pop()) if len(years) == 1 else None


@lru_cache(maxsize=CACHED_REQUESTS)
def dates(text: str, language: Language, year: int | None) -> Sequence[str]:
    """Returns each date. A bare day, as in "torna il 22", counts only if it is later in the month just named."""
    days, last = [], ""
    for found in re.finditer(_DATE, text):
        if found["whole"]:
            meanings = spelling.dates(found["whole"], language, year)
        else:
            meanings = [day for day in spelling.dates(last[:8] + found["day"], language) if day > last]
        days += meanings
        last = meanings[0] if len(meanings) == 1 else ""
    return tuple(days)


def times(text: str) -> list[str]:
    return [time for found in re.findall(r"\b\d\d?:\d\d\b", text) for time in spelling.times(found)]


def codes(text: str) -> list[str]:
    """Returns the words that look like ids, such as ORD-101."""
    return re.findall(r"\b[A-Z]+-?\d+\b", text)


def currencies(text: str) -> list[str]:
    return re.findall(r"\b[A-Z]{3}\b(?!-)", text)


def quotations(text: str) -> list[str]:
    return re.findall(r'[«“"]([^«»“”"\n]{1,80})[»”"]', text)


def names(text: str, common_words: Collection[str], has_places: bool) -> Iterator[tuple[str, bool]]:
    """Yields each run of capitalised words, and whether it stands where a place would, as after "from".

    A sentence's first word is left out if it stands alone or is one of `common_words`, which are in lower case.
    """
    for found in re.finditer(_NAME if has_places else _NAME_WITH_DA, text):
        words, before = found[0].split(), text[max(found.start() - 12, 0) : found.start()]
        if re.search(_STARTS_A_SENTENCE, before) and (
            len(words) == 1 or words[0].lower() in common_words or words[0].lower() in _OPENERS
        ):
            del words[0]
        is_a_date = all(fold(word) in spelling.MONTHS or fold(word) in spelling.WEEKDAYS for word in words)
        if not is_a_date and not (name := " ".join(words)).isupper():
            yield name, bool(re.search(_BEFORE_A_PLACE, before))
