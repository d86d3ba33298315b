"""Lays out a session as the lines of plain text that `banco show` prints."""

import json
from collections.abc import Callable, Iterator, Sequence
from textwrap import indent

from banco.envs.contract.call import Call
from banco.envs.contract.results import keys_of
from banco.graders.states.diff import Change
from banco.sessions.core.log import Log
from banco.sessions.core.marks import MAX_NOTE
from banco.sessions.core.setup import MAX_SHOWN
from banco.sessions.views import session, wording
from banco.sessions.views.english import English
from banco.sessions.views.safe_text import LIMIT, cell, line, safe
from banco.sessions.views.transcript import (
    CallView,
    InterventionView,
    MarksView,
    Record,
    TurnView,
    marks_on,
    split_result,
    walk,
)

Paint = Callable[[str], str]

_MAX_IMPORTED_TEXT = 30_000
"""Characters shown of each prompt that another harness sent. The record holds all of it."""
_MAX_REPLY = 8_000
"""Characters shown of a reply or its reasoning, which often runs to thousands and decides at the end."""
_RESULT_MARGIN = " " * 10


def transcript(log: Log, paint: Paint = str) -> Iterator[str]:
    """Yields the session's text, one or more lines at a time. `paint` may colour a text that starts with ✓ or ✗."""
    yield "".join(f"{name:<9}{text}\n" for name, text in session.facts(log).items())
    yield from _non_standard_prompt(log) if log.other_words else _setup(log)
    yield safe(log.brief.prompt)
    english = English.of_log(log)
    for item in walk(log):
        match item:
            case TurnView():
                yield from _turn(item, log)
            case CallView():
                yield from _call(item, english, paint)
            case InterventionView(event):
                yield f"  [{line(event.kind)}, turn {event.turn}] {line(event.text, LIMIT)}".rstrip()
            case MarksView():
                yield from _marks(item)
    yield from _final_state(session.final_state(log, session.problem_of(log)), english)
    yield from _diagnosis(session.diagnosis(log), paint)
    if session_marks := marks_on(log, None):
        yield from _marks(session_marks)


def _non_standard_prompt(log: Log) -> Iterator[str]:
    """Yields another harness's system prompt and tools. Its request and results appear in their usual places."""
    texts = [("system", log.brief.system or "(none in the file)")] if "system" in log.other_words else []
    if "tools" in log.other_words:
        texts += [(tool.get("name", ""), wording.definition(tool)) for tool in log.brief.tools]
    yield f"Played with a {wording.other_words(log)}. The grade is from Banco's own results."
    yield from _named_texts(texts, _MAX_IMPORTED_TEXT)


def _setup(log: Log) -> Iterator[str]:
    """Yields the texts that the player's set-up changed, as they were sent."""
    if (setup := log.player.setup) is None:
        return
    texts = [] if setup.system is None else [("system", log.brief.system)]
    changed = dict(setup.tools)
    texts += [(tool["name"], tool.get("description", "")) for tool in log.brief.tools if tool.get("name") in changed]
    if setup.nudge:
        texts.append(("nudge", setup.nudge))
    yield "Changed by the set-up:"
    yield from _named_texts(texts, MAX_SHOWN)


def _named_texts(texts: list[tuple[str, str]], limit: int) -> Iterator[str]:
    for name, text in texts:
        yield indent(f"{line(name)}: {safe(text, limit)}", "    ").removeprefix("  ")
    yield ""


def _turn(turn: TurnView, log: Log) -> Iterator[str]:
    attempt = turn.attempt
    actor = wording.player(attempt.actor.name) if attempt.actor.name != log.player.name else ""
    heading = [f"Turn {attempt.turn}", actor, turn.status, *turn.remarks, *wording.usage(attempt.reply.usage)]
    yield "\n" + " · ".join(filter(None, heading))
    for prefix, text in (("! ", attempt.error), ("thinks: ", turn.reasoning), ("> ", turn.text)):
        if text:
            yield indent(safe(text, _MAX_REPLY), f"  {prefix}")
    for call in turn.not_run:
        yield f"    not run: {_tool_and_arguments(call)}"


def _call(call: CallView, english: English, paint: Paint) -> Iterator[str]:
    yield f"{call.number:>3} {paint(call.outcome)}  {_tool_and_arguments(call.step.call)}"
    yield from (_RESULT_MARGIN + text for text in _result(call, english))


def _result(call: CallView, english: English) -> Iterator[str]:
    if call.edited_from:
        yield f"edited from: {_tool_and_arguments(call.edited_from)}"
    if call.seen is not None:
        yield from f"the player saw: {safe(call.seen)}".split("\n")
        yield "Banco's result:"
    keys = keys_of(call.step.result)
    for key, text in ((keys.explanation, call.error), (keys.code, call.code)):
        if text is not None:
            yield f"{key}: {line(text, LIMIT)}"
    fields, tables = split_result(call.data)
    yield from (f"{line(name)}: {cell(value, LIMIT)}" for name, value in fields.items())
    for name, records in tables.items():
        yield f"{line(name)}:"
        yield from (f"  {_fields(record)}" for record in records)
    if call.withheld:
        yield f"withheld: {line(call.withheld, LIMIT)}"
    if call.surprise:
        yield f"really: {wording.REALLY[call.surprise]}"
    yield from (f"by someone else: {_change(change)}" for change in english.changes(call.others))
    yield from map(_change, english.changes(call.changes))
    if call.wrong:
        yield f"wrong call: {call.wrong}"


def _marks(marks: MarksView) -> Iterator[str]:
    place, margin = (f", turn {marks.turn}", "  ") if marks.turn else ("", "")
    if marks.reviewed:
        yield f"{margin}[reviewed]"
    if marks.tags:
        yield f"{margin}[tags{place}] {', '.join(map(line, marks.tags))}"
    for note in marks.notes:
        yield f"{margin}[note{place}] " + safe(note, MAX_NOTE).replace("\n", f"\n{margin}  ")


def _final_state(state: session.FinalState, english: English) -> Iterator[str]:
    yield "\nState"
    for title, changes in state.groups:
        yield from _titled_changes(title, english.changes(changes))
    if not state.groups:
        yield "  No change."
    if state.is_the_goal:
        yield "  The goal: exactly this."
    elif state.goal:
        yield from _titled_changes("The goal", english.changes(state.goal))
    elif state.goal is not None:
        yield "  The goal: do nothing."
    yield ""


def _titled_changes(title: str, changes: Sequence[Change]) -> list[str]:
    return [f"  {title}:", *(f"    {_change(change)}" for change in changes)]


def _diagnosis(diagnosis: session.Diagnosis, paint: Paint) -> Iterator[str]:
    yield paint(diagnosis.headline)
    yield from map(safe, diagnosis.remarks)
    texts = [diagnosis.explanation] if diagnosis.explanation else []
    if diagnosis.first_wrong_call:
        texts.append(f"first wrong call: {diagnosis.first_wrong_call}")
    texts += [f"missing: {text}" for text in diagnosis.missing]
    texts += [f"extra: {text}" for text in diagnosis.extra]
    texts += [f"{label}: {evidence}" for label, evidence in diagnosis.evidence.items()]
    yield from (line(text, LIMIT) for text in texts)


def _change(change: Change) -> str:
    place, before, after = line(f"{change['table']} {change['key']}"), change["before"], change["after"]
    if before is None or after is None:
        return f"{'-' if after is None else '+'} {place}  {_fields(before or after or {})}"
    return f"~ {place}  " + ", ".join(f"{line(name)} {cell(before[name])} → {cell(after[name])}" for name in after)


def _fields(record: Record) -> str:
    return " · ".join(f"{line(name)} {cell(value)}" for name, value in record.items())


def _tool_and_arguments(call: Call) -> str:
    return f"{line(call.tool)} {line(json.dumps(call.args, ensure_ascii=False), 400)}"
