"""Converts between a tool's arguments and the text in its form, and says what to ask before the form is sent."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, repeat
from typing import Any, Literal

from banco.envs.contract.call import Call, is_plain, spelled
from banco.envs.contract.results import Language
from banco.envs.contract.tools import Parameter, Tool
from banco.sessions.views import spelling

Doubt = Literal["empty", "unreadable", "ambiguous"]
"""Why a person is asked before a field is sent. They may insist on an empty or unreadable one, as a model may."""


@dataclass(frozen=True)
class Reading:
    """What the text in one field means."""

    text: str
    """The text in the world's spelling or, if there is a doubt, as it was typed."""
    value: Any
    """What is sent."""
    doubt: Doubt | None = None
    meanings: Sequence[str] = ()
    """The texts between which a person must choose, if it is ambiguous."""


@dataclass(frozen=True)
class Question:
    """What to ask a person before their form spends a turn."""

    doubt: Doubt
    names: Sequence[str]
    """The fields that it is about."""
    first: int
    """The index of the first of them."""


def hint(parameter: Parameter) -> str:
    """Returns what a form says about a field: its description, with its format or its choices."""
    kind = parameter.kind
    if "items" in kind.schema:
        return f"{parameter.own_words} [{kind.hint or '…'}, …]".strip()
    return ": ".join(filter(None, [parameter.description, "" if kind.hint in parameter.description else kind.hint]))


def format_of(parameter: Parameter) -> str:
    """Returns what a field, or each item of a list, holds: text, date, time, integer, number or boolean."""
    expected, json_type = parameter.kind.expected, parameter.kind.element["type"]
    name = expected.facts["item"].name if expected.name == "list" else expected.name
    return str(json_type if json_type != "string" else name if name in ("date", "time") else "text")


def read(parameter: Parameter, text: str, language: Language, year: int | None = None) -> Reading:
    """Reads one field. Free text is kept exactly as typed. A date with no year is in `year`."""
    is_list, form = "items" in parameter.kind.schema, format_of(parameter)
    if not text.strip():
        return Reading(text, [] if is_list else text, "empty" if parameter.required else None)
    if not is_list:
        return _read_one(form, text, language, year)
    try:
        if isinstance(value := json.loads(text), list) and is_plain(value):
            return Reading(text, value)
    except (ValueError, RecursionError):
        pass
    parts = text.strip().removeprefix("[").removesuffix("]").split(";" if ";" in text else ",")
    items = [_read_one(form, part.strip(), language, year) for part in parts if part.strip()]
    texts, values = [item.text for item in items], [item.value for item in items]
    joiner = "; " if ";" in text else ", "
    for index, item in enumerate(items):
        if item.doubt:
            meanings = [joiner.join([*texts[:index], meaning, *texts[index + 1 :]]) for meaning in item.meanings]
            return Reading(text, values, item.doubt, meanings)
    if form == "number" and ";" not in text and re.fullmatch(r"\s*\d+,\d+\s*", text):  # one decimal, or two numbers
        return Reading(text, values, "ambiguous", [*spelling.numbers(text), joiner.join(texts)])
    return Reading(joiner.join(texts), values)


def _read_one(form: str, text: str, language: Language, year: int | None) -> Reading:
    if form == "text":
        return Reading(text, text)
    if form in ("date", "time"):
        meanings = spelling.dates(text, language, year) if form == "date" else spelling.times(text)
    else:
        meanings = spelling.truths(text) if form == "boolean" else spelling.numbers(text)
    if len(meanings) != 1:
        return Reading(text, text, "ambiguous" if meanings else "unreadable", meanings)
    return Reading(meanings[0], meanings[0] if form in ("date", "time") else json.loads(meanings[0]))


def question(parameters: Sequence[Parameter], readings: Sequence[Reading]) -> Question | None:
    """Returns what to ask about a form, if anything. An ambiguous value comes first, since it is never sent."""
    for doubt in ("ambiguous", "empty", "unreadable"):
        if indexes := [index for index, reading in enumerate(readings) if reading.doubt == doubt]:
            return Question(doubt, [parameters[index].name for index in indexes], indexes[0])
    return None


def call_of(tool: Tool, readings: Sequence[Reading]) -> Call:
    """Returns the call that a form makes, given a reading of each field. Empty optional arguments are left out."""
    pairs = zip(tool.parameters, readings, strict=True)
    return Call(tool.name, {p.name: reading.value for p, reading in pairs if p.required or reading.text.strip()})


def texts_of(call: Call, parameters: Sequence[Parameter]) -> list[str]:
    """Returns the text of each field for editing an existing call."""
    given = call.args if isinstance(call.args, dict) else {}
    return [_text_of(given.get(parameter.name)) for parameter in parameters]


def _text_of(value: Any) -> str:
    if isinstance(value, float):
        return spelling.spell_number(Decimal(str(value)))
    return "" if value is None else value if isinstance(value, str) else spelled(value)


def filled(parameters: Sequence[Parameter], texts: Sequence[str], given: Mapping[str, str]) -> list[str]:
    """Returns the text of each field after a row has given some of them a value. A list gains it as one more item."""
    after = []
    for parameter, text in zip(parameters, chain(texts, repeat("")), strict=False):
        kept = f"{text.rstrip(', ')}, " if text and "items" in parameter.kind.schema else ""
        after.append(kept + given[parameter.name] if parameter.name in given else text)
    return after


def split_last_item(parameter: Parameter, text: str) -> tuple[str, str]:
    """Splits a field's text into what an offer keeps and what it replaces. Only a list keeps anything."""
    before, comma, last = text.rpartition(",") if "items" in parameter.kind.schema else ("", "", text)
    return f"{before}, " if comma else "", last.strip()
