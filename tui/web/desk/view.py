"""Gathers what `templates/desk.html` shows of a session in play.

It passes on only what a model would be given: the prompts, the tools and the results. The session itself stays out of
the template, so that no page can tell the task, the amount of feedback or the verdict.
"""

import hashlib
import math
import re
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from banco.envs.contract.call import Call
from banco.envs.contract.names import fold
from banco.envs.contract.results import Language, code_of, data_of, explanation_of
from banco.envs.contract.tools import Parameter, Tool
from banco.envs.contract.wording import WorldText
from banco.sessions.core.log import Step
from banco.sessions.core.session import Session
from banco.sessions.views import form_values
from banco.sessions.views.english import English
from banco.sessions.views.offers import Offers
from banco.sessions.views.safe_text import LIMIT, cell
from banco.sessions.views.transcript import column_names, split_result
from banco.tui.web import rendering
from banco.tui.web.desk import form

_FILES = WorldText(__file__)
_KEPT_RESPONSES = 8_192
_rendered: OrderedDict[bytes, Markup] = OrderedDict()
"""The HTML of recent responses, by a digest of what it depends on. Every page of a task repeats the earlier ones."""


def words(lang: Language) -> Mapping[str, Any]:
    """Returns the words of the task page, from `text/it.toml` or `text/en.toml`."""
    return _FILES.tables(lang)


@dataclass(frozen=True)
class Phrase:
    """A name or a value, with its English if the reader wants a gloss."""

    text: str
    gloss: str = ""


@dataclass(frozen=True)
class Field:
    """One field of a tool's form."""

    id: str
    label: Phrase
    required: bool
    format: str
    """`list`, `choice`, or what `form_values.format_of` returns."""
    text: str
    reading: form_values.Reading
    offers: Sequence[str]


@dataclass(frozen=True)
class ToolForm:
    """A tool and its fields."""

    name: str
    title: str
    description: Phrase
    fields: Sequence[Field]


@dataclass(frozen=True)
class CallText:
    """A call in words."""

    title: str
    arguments: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Row:
    cells: Sequence[Phrase]
    address: str
    id: str
    """What its button puts in a field. It is empty if no tool takes the row."""


@dataclass(frozen=True)
class Table:
    title: Phrase
    headings: Sequence[Phrase]
    numeric: Sequence[bool]
    rows: Sequence[Row]

    @property
    def width(self) -> int:
        """About how many rem its columns need, up to 69. In less room each row becomes a card."""
        columns = zip(self.headings, *(row.cells for row in self.rows), strict=True)
        longest = [max(map(len, " ".join(cell.text for cell in column).split(" ")), default=0) for column in columns]
        buttons = 4 if any(row.id for row in self.rows) else 0
        return min(math.ceil(0.5 * sum(longest) + 0.7 * len(longest) + buttons), 69)


@dataclass(frozen=True)
class Response:
    """A call and what the player was told about it."""

    number: int
    call: CallText
    ok: bool
    refusal: Phrase
    facts: Sequence[tuple[Phrase, Phrase]]
    tables: Sequence[Table]


@dataclass(frozen=True)
class Rendered:
    """A response as HTML, with the tool and the outcome that a screen reader announces first."""

    title: str
    ok: bool
    html: Markup


class Desk:
    """The content of the task page for a session and a draft. `hint` is a line of advice, as in the practice."""

    def __init__(self, session: Session, draft: form.Draft | None = None, hint: str = "") -> None:
        log, scenario = session.log, session.scenario
        draft = form.with_refused_call(session, draft or {})
        self._log, self._tools, self._draft = log, scenario.edition.tools, draft
        self._english = english = English.of(scenario, log.provenance.gloss)
        self._offers = Offers.of(self._tools, log)
        self._accents = _accented_words(" ".join(_descriptions(self._tools)))
        self.year = self._offers.year or date.today().year
        self.is_new = not log.turns
        self.lang, self.words, self.hint, self.over = scenario.lang, words(scenario.lang), hint, session.over
        self.request = Phrase(log.brief.prompt, english.request_gloss(scenario))
        self.rules = Phrase(log.brief.system, english.system_gloss(scenario))
        self.turn, self.max_turns = min(len(log.turns) + 1, log.max_turns), log.max_turns
        self.revision, self.chosen = form.revision_of(draft), draft.get("tool")
        self.focus = draft.get("focus", "")
        self.asking, _, self.row = draft.get("asking", "").partition(":")
        self.reply = "".join(draft.get("values", {}).get("", ()))
        self.queue = [self._call_text(call) for call in form.queue_of(draft)]

    @property
    def tools(self) -> list[ToolForm]:
        return [self._tool_form(number, tool) for number, tool in enumerate(self._tools)]

    @property
    def unsent(self) -> list[str]:
        """The tools whose forms are filled in but not sent."""
        return [self._in_words(tool.name) for tool in self._tools if any(form.texts_of(self._draft, tool))]

    @property
    def row_choice(self) -> tuple[str, list[Phrase], list[ToolForm]]:
        """The id of the row that the page asks about, its other cells, and the tools that take it."""
        number, index = address = form.row_address(self.row)
        tables = self._response(number, self._log.steps[number - 1]).tables
        row, fills = [row for table in tables for row in table.rows][index], self._offers.fills(address)
        cells = [cell for cell in row.cells if cell.text != row.id]
        return row.id, cells, [tool for tool in self.tools if tool.name in fills]

    @property
    def actions(self) -> list[CallText]:
        """The calls that change something and were accepted, as far as the player was told."""
        writes = {tool.name for tool in self._tools if tool.writes}
        return [self._call_text(step.call) for step in self._log.steps if step.call.tool in writes and step.ok]

    @property
    def turns(self) -> list[tuple[int, list[Rendered]]]:
        """The number and the responses of each turn, newest turn first."""
        turns, before = [], 0
        for attempt in self._log.turns:
            if attempt.steps:
                turns.append((attempt.turn, [self._render(n, s) for n, s in enumerate(attempt.steps, before + 1)]))
            before += len(attempt.steps)
        return turns[::-1]

    def _tool_form(self, number: int, tool: Tool) -> ToolForm:
        glosses = self._english.argument_glosses(tool.name)
        fields = [
            self._field(form.field_name(number, index), parameter, text, glosses.get(parameter.name, ""))
            for index, (parameter, text) in enumerate(
                zip(tool.parameters, form.texts_of(self._draft, tool), strict=True)
            )
        ]
        description = Phrase(tool.description, self._english.tool_gloss(tool.name))
        return ToolForm(tool.name, self._in_words(tool.name), description, fields)

    def _field(self, field_id: str, parameter: Parameter, text: str, gloss: str) -> Field:
        offers, kind = [offer.text for offer in self._offers.for_field(parameter)], form_values.format_of(parameter)
        if "items" in parameter.kind.schema:
            kind, kept = "list", form_values.split_last_item(parameter, text)[0]
            offers = [kept + offer for offer in offers]
        elif "enum" in parameter.kind.schema or kind == "boolean":
            kind, offers = "choice", list(dict.fromkeys(["", *offers, text]))
        label = Phrase(parameter.description or self._in_words(parameter.name), gloss)
        reading = self._offers.read(parameter, text)
        return Field(field_id, label, parameter.required, kind, text, reading, offers)

    def _render(self, number: int, step: Step) -> Rendered:
        log = self._log
        content = log.item.world, self.lang, log.provenance.gloss, self.over, number, step.call, step.result
        key = hashlib.sha256(ascii(content).encode()).digest()
        if key not in _rendered:
            parts: Any = rendering.TEMPLATES.get_template("desk_parts.html").module
            _rendered[key] = parts.response(self._response(number, step), self.words, not self.over)
            if len(_rendered) > _KEPT_RESPONSES:
                _rendered.popitem(last=False)
        _rendered.move_to_end(key)
        return Rendered(self._in_words(step.call.tool), step.ok, _rendered[key])

    def _response(self, number: int, step: Step) -> Response:
        explanation = explanation_of(step.result)
        gloss = self._english.ko_gloss(step) if explanation else ""
        plain, tables = split_result(data_of(step.result))
        if tables and isinstance(step.call.args, dict):  # the arguments are shown just above
            plain = {name: value for name, value in plain.items() if (name, value) not in step.call.args.items()}
        facts = [(self._name(name), self._value(name, value)) for name, value in plain.items()]
        shown, before = [], 0
        for title, records in tables.items():
            names = column_names(records)
            rows = [
                Row(
                    [self._value(name, record.get(name, "")) for name in names],
                    f"{number}.{index}",
                    self._offers.id_of((number, index)),
                )
                for index, record in enumerate(records, before)
            ]
            numeric = [type(records[0].get(name)) in (int, float) for name in names]
            shown.append(Table(self._name(title), list(map(self._name, names)), numeric, rows))
            before += len(records)
        refusal = Phrase(explanation or code_of(step.result) or "", gloss)
        return Response(number, self._call_text(step.call), step.ok, refusal, facts, shown)

    def _name(self, name: str) -> Phrase:
        return Phrase(self._in_words(name), self._english.name_gloss(name))

    def _value(self, name: str, value: Any) -> Phrase:
        if isinstance(value, bool):
            return Phrase(self.words["true" if value else "false"])
        if value is None or value == []:
            return Phrase(self.words["nothing"])
        text = cell(value, LIMIT)
        if isinstance(value, list):  # a quantity stays on the line of its item
            text = text.replace(" × ", "\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}")
        return Phrase(text, self._english.value_gloss(name, value))

    def _call_text(self, call: Call) -> CallText:
        given = call.args if isinstance(call.args, dict) else {}
        arguments = [(self._in_words(name), cell(value, LIMIT)) for name, value in given.items()]
        return CallText(self._in_words(call.tool), arguments)

    def _in_words(self, name: str) -> str:
        """Returns the name of a tool, a field or a column as ordinary words: `Unit price` for `unit_price`."""
        text = " ".join(self._accents.get(word, word) for word in name.split("_")).strip()
        return text[:1].upper() + text[1:]


def _descriptions(tools: Sequence[Tool]) -> Iterator[str]:
    for tool in tools:
        yield tool.description
        yield from (parameter.description for parameter in tool.parameters)


@lru_cache(maxsize=64)
def _accented_words(text: str) -> dict[str, str]:
    """Returns the accented words of a text by their plain spelling, which is how a name in a schema has them.

    Short words are left out, since their plain spelling is often another word.
    """
    return {fold(word): word for word in re.findall(r"\w{5,}", text.lower()) if not word.isascii()}
