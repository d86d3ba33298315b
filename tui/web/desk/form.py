"""Turns the posted form of the task page into a new draft and the turns to play. It stores and plays nothing itself.

A draft is JSON data. It has the keys of the terminal's draft (`queue`, `tool` and `values`), so a person can change
from one to the other, and these of its own:

- `revision` counts the buttons pressed. The page posts it back, which shows up a form from an older page.
- `taken` is a digest of the form that made this revision, which tells a double click from another tab.
- `asking` is the question on the page: `send`, `queue`, `end`, `full`, or `row:` and the address of a row.
- `focus` names the element on which the page opens.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.tools import Tool
from banco.sessions.core.session import Session
from banco.sessions.views import form_values
from banco.sessions.views.offers import Offers, RowAddress

Draft = Mapping[str, Any]
Turn = tuple[Sequence[Call], str]
"""The calls of a turn or, if there are none, the final reply."""

MAX_QUEUE_CHARACTERS = 20_000
"""The most that the queued calls may hold as JSON. That is some hundreds of ordinary calls."""


@dataclass(frozen=True)
class Submission:
    """What a posted form comes to."""

    draft: dict[str, Any]
    turns: Sequence[Turn] = ()


def submit(session: Session, draft: Draft | None, form: Mapping[str, str]) -> Submission | None:
    """Returns the draft to keep and the turns to play, or None if the form comes from an older page.

    The field `do` names the button. With `save`, or a button of the surrounding page, only what is typed is kept.
    """
    draft = draft or {}
    if session.over or form.get("revision") != revision_of(draft):
        return None
    editor = _Editor(session, draft, form)
    action, _, argument = form.get("do", "").partition(":")
    if action != "save":
        editor.draft.update(revision=draft.get("revision", 0) + 1, taken=_digest(form), asking="", focus="")
        editor.press(action, argument)
    return Submission(editor.draft, editor.turns)


def with_refused_call(session: Session, draft: Draft) -> Draft:
    """Returns the draft to show. Just after a turn, its last refused call is back in its form, to be corrected."""
    steps = session.log.turns[-1].steps if draft.get("focus") == "latest" and session.log.turns else ()
    call = next((step.call for step in reversed(steps) if not step.ok), None)
    tool = call and session.scenario.edition.tools_by_name.get(call.tool)
    if not (call and tool) or draft.get("tool") or any(texts_of(draft, tool)):
        return draft
    values = {**draft.get("values", {}), tool.name: form_values.texts_of(call, tool.parameters)}
    return {**draft, "tool": tool.name, "values": values}


def revision_of(draft: Draft | None) -> str:
    return str((draft or {}).get("revision", 0))


def was_taken(draft: Draft | None, form: Mapping[str, str]) -> bool:
    """Returns whether this very form was the last to be taken, as after a double click."""
    return (draft or {}).get("taken") == _digest(form)


def _digest(form: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(dict(form)).encode()).hexdigest()[:16]


def spellings(session: Session, draft: Draft) -> dict[str, str]:
    """Returns, by the name of each field on the page, what would be sent in place of its text, if that differs."""
    tools = session.scenario.edition.tools
    offers = Offers.of(tools, session.log)
    return {
        field_name(number, index): reading.text
        for number, tool in enumerate(tools)
        for index, (parameter, text) in enumerate(zip(tool.parameters, texts_of(draft, tool), strict=True))
        if (reading := offers.read(parameter, text)).text != text
    }


def field_name(tool: int, parameter: int) -> str:
    """Returns the name and id of a field on the page. It is made of numbers, since a world may use any names."""
    return f"field-{tool}-{parameter}"


def texts_of(draft: Draft, tool: Tool) -> list[str]:
    """Returns the text of each of a tool's fields."""
    texts = draft.get("values", {}).get(tool.name, [])
    return [texts[index] if index < len(texts) else "" for index in range(len(tool.parameters))]


def queue_of(draft: Draft) -> list[Call]:
    return [Call(call["tool"], call["args"]) for call in draft.get("queue", ())]


def row_address(text: str) -> RowAddress:
    """Reads an address such as `3.0`. Anything else gives an address that no row has."""
    call, _, row = text.partition(".")
    return _index(call), _index(row)


def _index(text: str) -> int:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 7 else -1


class _Editor:
    """Applies what was typed, and then one button, to a copy of a draft."""

    def __init__(self, session: Session, draft: Draft, form: Mapping[str, str]) -> None:
        self._log, self._tools = session.log, session.scenario.edition.tools
        self._by_name = session.scenario.edition.tools_by_name
        self._offers = Offers.of(self._tools, session.log)
        values = {
            tool.name: [form.get(field_name(number, index), text) for index, text in enumerate(texts_of(draft, tool))]
            for number, tool in enumerate(self._tools)
        }
        values[""] = [form["reply"]] if "reply" in form else draft.get("values", {}).get("", [])
        chosen = form.get("tool", draft.get("tool"))
        self.draft: dict[str, Any] = {
            **draft,
            "queue": list(draft.get("queue", ())),
            "tool": chosen if chosen in self._by_name else None,
            "values": {name: texts for name, texts in values.items() if any(texts)},
        }
        self.turns: list[Turn] = []

    def press(self, action: str, argument: str) -> None:
        tool = self._by_name.get(self.draft["tool"])
        match action:
            case "send" | "queue" if tool:
                self._add_call(tool, action, insists=argument == "anyway")
            case "enter" if tool and any(texts_of(self.draft, tool)):
                self._add_call(tool, "send", insists=False)
            case "enter" if tool:  # choosing a tool never spends a turn
                self._fill(tool, texts_of(self.draft, tool))
            case "send-queue" if self.draft["queue"]:
                self._send_queue()
            case "remove" if 0 <= _index(argument) < len(self.draft["queue"]):
                del self.draft["queue"][_index(argument)]
                self.draft["focus"] = "queue" if self.draft["queue"] else "tools"
            case "mean" if tool:
                index, _, meaning = argument.partition(":")
                texts = texts_of(self.draft, tool)
                self._fill(tool, [meaning if at == _index(index) else text for at, text in enumerate(texts)])
            case "row":
                self._use_row(*argument.partition(":")[::2])
            case "again" if 0 < _index(argument) <= len(self._log.steps):
                call = self._log.steps[_index(argument) - 1].call
                if tool := self._by_name.get(call.tool):
                    self._fill(tool, form_values.texts_of(call, tool.parameters), at=0)
            case "finish":
                self.draft.update(asking="end", focus="question")
            case "end":
                self._end()
            case "cancel" | "enter":
                self.draft["focus"] = "tools"

    def _add_call(self, tool: Tool, action: str, insists: bool) -> None:
        """Queues or sends the call in a tool's form, unless there is something to ask first."""
        readings = list(map(self._offers.read, tool.parameters, texts_of(self.draft, tool)))
        question = form_values.question(tool.parameters, readings)
        if question and (question.doubt == "ambiguous" or not insists):
            self.draft.update(asking=action, focus=field_name(self._tools.index(tool), question.first))
            return
        queue = [*self.draft["queue"], {"tool": tool.name, "args": form_values.call_of(tool, readings).args}]
        if len(json.dumps(queue, ensure_ascii=False)) > MAX_QUEUE_CHARACTERS:
            self.draft.update(asking="full", focus="question")
            return
        self.draft["values"].pop(tool.name, None)
        self.draft.update(queue=queue, tool=None, focus="queue")
        if action == "send":
            self._send_queue()

    def _send_queue(self) -> None:
        self.turns.append((queue_of(self.draft), ""))
        self.draft.update(queue=[], focus="latest")

    def _end(self) -> None:
        """Ends the task. Queued calls are sent first, so that finishing never throws them away."""
        if self.draft["queue"]:
            self._send_queue()
        if len(self._log.turns) + len(self.turns) < self._log.max_turns:
            self.turns.append(([], "".join(self.draft["values"].get("", ()))))

    def _use_row(self, address: str, tool_name: str) -> None:
        """Puts a row's id in the named tool, the chosen one or the only one that takes it. Otherwise it asks which."""
        fills = self._offers.fills(row_address(address))
        only = next(iter(fills)) if len(fills) == 1 else None
        name = next((name for name in (tool_name, self.draft["tool"], only) if name in fills), None)
        if name:
            tool = self._by_name[name]
            self._fill(tool, form_values.filled(tool.parameters, texts_of(self.draft, tool), fills[name]))
        elif fills:
            self.draft.update(asking=f"row:{address}", focus="question")

    def _fill(self, tool: Tool, texts: list[str], at: int | None = None) -> None:
        """Opens a tool with these texts, on the field `at`, or else its first empty one, or else its last."""
        if at is None:
            at = texts.index("") if "" in texts else len(texts) - 1
        self.draft["values"][tool.name] = texts
        self.draft.update(tool=tool.name, focus=field_name(self._tools.index(tool), at) if texts else "send")
