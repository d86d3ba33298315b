"""Turns a number, date, time or truth value, as a person writes it, into the spelling that a world accepts.

Each function returns every value that the text can mean: none if it cannot be read, and several if it is ambiguous.
Each value that it returns means only itself, so choosing one settles the question.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from fractions import Fraction

from banco.envs.contract.names import fold
from banco.envs.contract.results import Language

MAX_LENGTH = 100
"""Longer text is not read. With no power operator, this also bounds the depth and the cost of a calculation."""
_DECIMALS = 10

_MONTH_NAMES = (
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "january february march april may june july august september october november december",
)
MONTHS = {
    name[:length]: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, None)
}
"""The number of each month, by its Italian or English name, whole or abbreviated."""
WEEKDAYS = {
    name[:length]
    for names in (
        "lunedi martedi mercoledi giovedi venerdi sabato domenica",
        "monday tuesday wednesday thursday friday saturday sunday",
    )
    for name in names.split()
    for length in (3, None)
}

_OPERATORS: Mapping[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SIGNS = str.maketrans("x×÷−", "**/-", "€$£")
_NUMERAL = re.compile(r"[0-9.,]+")
_GROUPED = re.compile(r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.,])\d{3}((?P=mark)\d{3})*)((?!(?P=mark))[.,](?P<part>\d+))?")
_TIME = re.compile(r"(\d\d?)(?:[:.,h ]?(\d\d)(?::00)?)? ?(?:([ap])\.?m\.?)?", re.ASCII)
_TRUTHS = dict.fromkeys(("true", "vero", "si", "yes"), "true") | dict.fromkeys(("false", "falso", "no"), "false")


def numbers(text: str) -> list[str]:
    """Reads a number with either decimal mark, or works out a calculation with + - * / and brackets.

    In `1.234` and `1,234` the mark may start the decimals or group the thousands, so both values are returned.
    """
    text = text.strip().translate(_SIGNS)
    if len(text) > MAX_LENGTH or not re.fullmatch(r"[-+*/()0-9., ]+", text):
        return []
    try:
        values = [_calculate(text, prefer_thousands) for prefer_thousands in (False, True)]
    except (SyntaxError, ValueError, ZeroDivisionError):
        return []
    return list(dict.fromkeys(spell_number(Decimal(f"{round(v * 10**_DECIMALS)}e-{_DECIMALS}")) for v in values))


def spell_number(number: Decimal) -> str:
    """Writes a number with a decimal point, adding a zero where three decimals could be taken for thousands."""
    text = f"{number:f}"
    text = text.rstrip("0").removesuffix(".") if "." in text else text
    return f"{text}0" if _GROUPED.fullmatch(text.removeprefix("-")) else text


def _calculate(text: str, prefer_thousands: bool) -> Fraction:
    """Works out an expression exactly. Python only parses it, with each numeral quoted so that it is not rounded."""

    def value(node: ast.expr) -> Fraction:
        match node:
            case ast.Constant(str(numeral)):
                return _numeral(numeral.removesuffix(";"), prefer_thousands)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return -value(operand) if isinstance(sign, ast.USub) else value(operand)
            case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
                return _OPERATORS[type(operation)](value(left), value(right))
        raise ValueError

    # The semicolon spoils two numerals in a row, which Python would join into one string.
    return value(ast.parse(_NUMERAL.sub(r"'\g<0>;'", text).strip(), mode="eval").body)


def _numeral(text: str, prefer_thousands: bool) -> Fraction:
    grouped = _GROUPED.fullmatch(text)
    if grouped and (prefer_thousands or len(re.findall("[.,]", text)) > 1):
        return Fraction(f"{grouped['whole'].replace(grouped['mark'], '')}.{grouped['part'] or 0}")
    return Fraction(text.replace(",", "."))


def dates(text: str, language: Language, year: int | None = None) -> list[str]:
    """Reads a date such as `23/10/2026`, `23 ottobre` or `Oct 23, 2026`. A date with no year is in `year`.

    Italian puts the day first. In English, `03/04/2026` may put either the day or the month first.
    """
    if len(text) > MAX_LENGTH:
        return []
    text = re.sub(r"(?<=\d)(st|nd|rd|th|°|º)", "", text.lower())
    text = re.sub(r"^\s*(\d{4})(\d\d)(\d\d)\s*$", r"\1-\2-\3", text)
    parts = [fold(part) for part in re.findall(r"[0-9]+|[^0-9\s/.,-]+", text)]
    if parts and parts[0] in WEEKDAYS and (parts[0] not in MONTHS or len(parts) > 3 or MONTHS.keys() & parts[1:]):
        del parts[0]  # "mar" is both martedì and March
    if len(parts) == 2 and year:
        parts.append(str(year))
    if len(parts) != 3:
        return []
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        orders = [(first, second, third)]
    else:
        orders = [(third, second, first)]
        if language == "en" or first in MONTHS:
            orders.append((third, first, second))
    found = []
    for years, month, day in orders:
        with suppress(ValueError, OverflowError):
            if len(years) in (2, 4):
                found.append(date(int(f"20{years}"[-4:]), MONTHS.get(month) or int(month), int(day)).isoformat())
    return list(dict.fromkeys(found))


def times(text: str) -> list[str]:
    """Reads a time such as `10.15`, `1015`, `9` or `2:30 pm`."""
    if not (parts := _TIME.fullmatch(text.strip().lower())):
        return []
    hour, minute = int(parts[1]), int(parts[2] or 0)
    if parts[3]:
        if not 1 <= hour <= 12:
            return []
        hour = hour % 12 + (12 if parts[3] == "p" else 0)
    return [f"{hour:02}:{minute:02}"] if hour < 24 and minute < 60 else []


def truths(text: str) -> list[str]:
    """Reads yes or no, in either language."""
    return [_TRUTHS[fold(text)]] if fold(text) in _TRUTHS else []
