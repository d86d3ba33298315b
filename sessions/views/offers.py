"""Says which values a form offers for a field, and which fields a row of a result can fill.

It is given only what a model is given: the tools, the system prompt, the request and the results so far. Values keep
the order in which the player met them, and none is left out for being a bad choice, so an offer hints at nothing.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.names import fold
from banco.envs.contract.results import Language, Result, data_of
from banco.envs.contract.tools import Parameter, Tool
from banco.sessions.core.log import Log
from banco.sessions.views import form_values, request_values
from banco.sessions.views.safe_text import line
from banco.sessions.views.transcript import split_result

RowAddress = tuple[int, int]
"""The number of a call, from 1, and the index of a row in its result, counting through all of its tables."""

_DATE, _TIME, _PERSON, _PLACE, _CURRENCY = "<date>", "<time>", "<person>", "<place>", "<currency>"
_KIND_WORDS = {
    _PLACE: re.compile(r"\b(citt[aà]|city|town|luogo|origine?|destinazione|destination)\b"),
    _CURRENCY: re.compile(r"\b(valuta|currency)\b"),
    _PERSON: re.compile(
        r"\b(cognome|(last|full) name|surname|cliente?|customer|persona?|passeggero|passenger|ospite|guest"
        r"|paziente|patient|lettore|reader|utente|user|socio|member)\b"
    ),
}
_ID_WORDS = re.compile(r"\b(id|identificativo|codice|code|sku)\b")
_DATE_OR_TIME = re.compile(r"(?P<date>\d{4}-\d\d-\d\d)|\d\d:\d\d")


@dataclass(frozen=True)
class Offer:
    """A value that a field offers."""

    text: str
    row: RowAddress | None = None
    """The latest row of which it is the id."""


@dataclass(frozen=True)
class _Row:
    id: str
    kinds: set[str]
    heading: Mapping[str, str] = field(default_factory=dict)
    """The texts above its table, by kind, such as the item that a price list is for."""


class Offers:
    """The values on offer after some calls. Nothing is read until it is first asked for.

    Every field and every value has a kind, and a field offers the values of its kind. The kind is a date, a time, a
    person, a place, a currency, or else the stem of a name: `volo_id` takes the first column of the table `voli`.
    """

    def __init__(
        self,
        tools: Sequence[Tool],
        language: Language = "it",
        system: str = "",
        request: str = "",
        results: Sequence[tuple[Call, Result]] = (),
    ) -> None:
        self.language = language
        self._tools, self._system, self._request, self._results = tools, system, request, results

    @classmethod
    def of(cls, tools: Sequence[Tool], log: Log) -> "Offers":
        """Returns the offers for the next turn of a session. `tools` are in the player's language."""
        results = [(step.call, step.result) for step in log.steps]
        return cls(tools, log.item.lang, log.brief.system, log.brief.prompt, results)

    def for_field(self, parameter: Parameter, typed: str = "") -> list[Offer]:
        """Returns a field's offers that contain the typed text: first the request's, then those of the results."""
        element = parameter.kind.element
        if "enum" in element or element["type"] == "boolean":
            offers = [Offer(str(value)) for value in element.get("enum", ("true", "false"))]
        else:
            seen = self._seen[0].get(_kind_of(parameter), {})
            offers = [Offer(text, seen.get(text)) for text in dict.fromkeys([*self._requested(parameter, seen), *seen])]
        return [offer for offer in offers if fold(typed) in fold(offer.text)] if typed else offers

    def fills(self, address: RowAddress) -> dict[str, dict[str, str]]:
        """Returns, for each tool that takes a row's id, the text that the row gives to each of its fields."""
        row, fills = self._seen[1].get(address, _Row("", set())), {}
        for tool in self._tools:
            kinds = {parameter.name: _kind_of(parameter) for parameter in tool.parameters}
            if target := next((name for name, kind in kinds.items() if kind in row.kinds), None):
                heading = {name: row.heading[kind] for name, kind in kinds.items() if kind in row.heading}
                fills[tool.name] = heading | {target: row.id}
        return fills

    def id_of(self, address: RowAddress) -> str:
        """Returns the id of a row, or nothing if it fills no field."""
        row = self._seen[1].get(address)
        return row.id if row and row.kinds else ""

    @property
    def has_rows(self) -> bool:
        """Whether any row of a result can fill a field."""
        return any(row.kinds for row in self._seen[1].values())

    def read(self, parameter: Parameter, text: str) -> form_values.Reading:
        """Reads a field's text in this session's language and year."""
        return form_values.read(parameter, text, self.language, self.year)

    @cached_property
    def year(self) -> int | None:
        """The year of a date that is written without one."""
        return request_values.year_in(self._request) or request_values.year_in(self._system)

    @cached_property
    def _kinds(self) -> dict[str, str]:
        """The kind of each argument's name. A column with the same name has the same kind."""
        return {p.name: _kind_of(p) for tool in self._tools for p in tool.parameters}

    def _requested(self, parameter: Parameter, seen: Iterable[str]) -> Iterable[str]:
        """Returns the values in the request that suit a field, given the field's values in the results."""
        kind, request = _kind_of(parameter), self._request
        if kind == _DATE:
            return request_values.dates(request, self.language, self.year)
        if kind == _TIME:
            return request_values.times(request)
        if kind == _CURRENCY:
            return request_values.currencies(request)
        if kind in (_PERSON, _PLACE):
            return [name for name, name_kind in self._names if name_kind == kind]
        if parameter.kind.element["type"] != "string":
            return ()
        if _ID_WORDS.search(_words(parameter)):
            prefixes = set(map(_prefix, seen))
            return [code for code in request_values.codes(request) if not prefixes or _prefix(code) in prefixes]
        return request_values.quotations(request)

    @cached_property
    def _names(self) -> Sequence[tuple[str, str]]:
        tools = " ".join(f"{tool.name} {tool.description.lower()}" for tool in self._tools)
        return _names_in(self._request, f"{self._system} {tools}", _PLACE in self._kinds.values())

    @cached_property
    def _seen(self) -> tuple[dict[str, dict[str, RowAddress | None]], dict[RowAddress, _Row]]:
        """The values in the results by kind, each with the row whose id it is, and every row that has an id."""
        values: dict[str, dict[str, RowAddress | None]] = defaultdict(dict)
        rows: dict[RowAddress, _Row] = {}
        wanted, by_prefix = set(self._kinds.values()), dict[str, set[str]]()

        def collect(name: str, value: Any) -> None:
            if isinstance(value, dict):
                for key, item in value.items():
                    collect(key, item)
            elif isinstance(value, list):
                for item in value:
                    collect(name, item)
            elif text := _offered(value):
                for kind in by_prefix.get(_prefix(text), {"id"}) if name == "id" else {self._kind(name, text)}:
                    values[kind].setdefault(text, None)

        for number, (call, result) in enumerate(self._results, 1):
            plain, tables = split_result(data_of(result))
            collect("", plain)
            # A date or a place above a table is where the player looked. Whether to act there is for them to say.
            above = {self._kind(name, value): value for name, value in plain.items() if isinstance(value, str)}
            heading = {kind: text for kind, text in above.items() if not kind.startswith("<") and _offered(text)}
            records = ((table, record) for table, listed in tables.items() for record in listed)
            for index, (table, record) in enumerate(records):
                column = "id" if "id" in record else next(iter(record))
                if key := _offered(record[column]):
                    kinds = {self._kind(column, key), _stem(table)} & wanted
                    if not kinds and column == "id":  # a table of estimates may list the things that the tool names
                        kinds = set(map(_stem, call.tool.split("_"))) & wanted
                    rows[number, index] = _Row(key, kinds, heading)
                    for kind in kinds:
                        values[kind][key] = number, index
                    if kinds and _prefix(key):
                        by_prefix[_prefix(key)] = kinds
                collect("", {name: value for name, value in record.items() if name != "id"})
        return values, rows

    def _kind(self, column: str, text: str) -> str:
        """Returns the kind of a value in a result."""
        if found := _DATE_OR_TIME.fullmatch(text):
            return _DATE if found["date"] else _TIME
        named = self._kinds.get(column, "")
        return _stem(column) if named in ("", _DATE, _TIME) else named


@lru_cache(maxsize=request_values.CACHED_REQUESTS)
def _names_in(request: str, other_text: str, has_places: bool) -> Sequence[tuple[str, str]]:
    """Returns each name in a request, with its kind. One word is a place, in a world that has places."""
    common = set(re.findall(r"[^\W_]+", f"{request} {other_text}"))
    found = list(request_values.names(request, common, has_places))
    places = {name for name, as_place in found if as_place or " " not in name}
    quoted = " ".join(request_values.quotations(request))
    return tuple(
        (name, _PLACE if has_places and name in places else _PERSON) for name, _ in found if name not in quoted
    )


def _kind_of(parameter: Parameter) -> str:
    """Returns the kind of value that a field takes, judging by its type, name and description."""
    return _kind_of_field(parameter.name, _words(parameter), form_values.format_of(parameter))


@lru_cache(maxsize=1024)
def _kind_of_field(name: str, words: str, form: str) -> str:
    if form in ("date", "time"):
        return f"<{form}>"
    if form != "text":
        return _stem(name) if form == "integer" and _ID_WORDS.search(words) else ""
    kind = next((kind for kind, pattern in _KIND_WORDS.items() if pattern.search(words)), None)
    return kind if kind and (kind == _CURRENCY or not _ID_WORDS.search(words)) else _stem(name)


def _words(parameter: Parameter) -> str:
    return f"{parameter.name.replace('_', ' ')} {parameter.description}".lower()


@lru_cache(maxsize=1024)
def _stem(name: str) -> str:
    """Returns what the singular, the plural and the id of a thing have in common: `vol` for `voli` and `volo_id`."""
    name = re.sub(r"^(id|codice)_|_(id|code)$", "", name.lower())
    return re.sub(r"(?<=[cg])h$", "", fold(name).rstrip("aeiouys")) or name


def _prefix(code: str) -> str:
    """Returns the letters before the digits of an id."""
    return code.rstrip("0123456789") if code[-1:].isdigit() else ""


def _offered(value: Any) -> str:
    """Returns a value as a field would hold it, or nothing unless it is a whole number or one short line of text."""
    if isinstance(value, str):
        return value if line(value) == value else ""
    return str(value) if type(value) is int else ""
