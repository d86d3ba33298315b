"""Fills prompt templates, with the Italian articles that dates need, and without the locale."""

from collections.abc import Mapping
from datetime import date
from string import Formatter
from typing import Any

from banco.envs.contract.errors import WorldError

_GIORNI = ("lunedì", "martedì", "mercoledì", "giovedì", "venerdì", "sabato", "domenica")
_MESI = (
    *("gennaio", "febbraio", "marzo", "aprile", "maggio", "giugno"),
    *("luglio", "agosto", "settembre", "ottobre", "novembre", "dicembre"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_ORDINAL_ENDINGS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
_ELIDED = {"il": "l'", "del": "dell'", "dal": "dall'"}


def spell(day: date, words: str) -> str:
    """`spell(day, "del n mese anno")` is "del 10 settembre 2026", or "dell'8 settembre 2026".

    The words are `giorno n mese anno` and the articles `il del dal`; in English, `day d nth month year`.
    """
    parts = {
        "giorno": _GIORNI[day.weekday()],
        "n": "1°" if day.day == 1 else str(day.day),
        "mese": _MESI[day.month - 1],
        "anno": str(day.year),
        "day": _DAYS[day.weekday()],
        "d": str(day.day),
        "nth": f"{day.day}{_ORDINAL_ENDINGS.get(day.day, 'th')}",
        "month": _MONTHS[day.month - 1],
        "year": str(day.year),
    }
    if day.day in (8, 11):  # "otto" and "undici" begin with a vowel
        parts |= _ELIDED
    return " ".join(parts.get(word, word) for word in words.split()).replace("' ", "'")


def euro(amount: float) -> str:
    return f"{amount:.2f}".removesuffix(".00") + " €"


class _Template(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, date) and format_spec:
            return spell(value, format_spec)
        if format_spec == "euro":
            return euro(value)
        if format_spec == "words":
            return str(value).replace("_", " ")
        return format(value, format_spec)


def fill(template: str, values: Mapping[str, Any]) -> str:
    """Formats like `str.format`, with the extra specs `euro`, `words` (no underscores) and `spell`'s date words."""
    try:
        return _Template().vformat(template, (), values)
    except (LookupError, AttributeError, TypeError, ValueError) as error:
        why = f"it names {error}, and has only: {', '.join(values)}" if isinstance(error, KeyError) else error
        raise WorldError(f"The text {template[:60]!r} cannot be filled in: {why}.") from None
