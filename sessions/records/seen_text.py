"""Compares the text that a player really saw with what Banco gives for the same calls."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

from banco.sessions.core.json_values import compact
from banco.sessions.core.log import Log, PromptPart
from banco.sessions.core.setup import Brief
from banco.sessions.core.stored_text import storable
from banco.sessions.records.validation import PlayedCall, PlayedTurn, Record

_ORDER: tuple[PromptPart, ...] = ("system", "prompt", "tools", "results")


def keep_what_was_seen(log: Log, played: Record[Any], turns: Sequence[PlayedTurn[Any]]) -> None:
    """Stores in `log`, a replay of `turns`, the prompts and results that the player saw, and notes which differ."""
    differing: set[PromptPart] = {*log.other_words} - {"results"}
    if played.brief:
        standard, tools = log.brief, played.brief.tools
        # The usual tools are kept as the replay's own object, which is quicker to compare, to send and to store.
        is_standard = _is_identical(tools, list(standard.tools))
        log.brief = Brief(played.brief.system, played.brief.prompt, standard.tools if is_standard else tools)
        differing.update(_differing_parts(standard, log.brief))
    for attempt, turn in zip(log.attempts, turns, strict=False):
        for index, (step, call) in enumerate(zip(attempt.steps, turn.calls or (), strict=False)):
            if call.seen is None and _is_identical(call.result, step.result):
                continue
            seen = _seen_text(call, played.format)
            if seen is not None and not _same_json(parsed(seen), step.result):
                attempt.steps[index] = replace(step, seen=storable(seen))
                differing.add("results")
    log.other_words = tuple(part for part in _ORDER if part in differing)


def normalised(text: str) -> str:
    """Normalises white space and the encoding of accents, so that texts can be compared."""
    return " ".join(normalize("NFC", text).split())


def parsed(text: str) -> Any:
    """Returns the JSON value in `text`, or `text` itself if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _seen_text(call: PlayedCall, version: Any) -> str | None:
    """Returns the result that the player saw, or None if the record does not say. Format 1 had no `seen`."""
    if version != 1 and isinstance(call.seen, str):
        return call.seen
    return call.result if call.result is None or isinstance(call.result, str) else compact(call.result)


def _differing_parts(standard: Brief, seen: Brief) -> Iterable[PromptPart]:
    """Yields the parts in which two briefs differ."""
    if normalised(standard.system) != normalised(seen.system):
        yield "system"
    if normalised(standard.prompt) != normalised(seen.prompt):
        yield "prompt"
    by_name = (sorted(brief.tools, key=lambda tool: str(tool.get("name"))) for brief in (seen, standard))
    if seen.tools is not standard.tools and not _same_json(*by_name):
        yield "tools"


def _is_identical(theirs: Any, ours: Any) -> bool:
    """Quickly finds two JSON values that are the same in every way. `==` would take `true` for 1."""
    return repr(theirs) == repr(ours)


def _same_json(theirs: Any, ours: Any) -> bool:
    """Compares two JSON values: 2 equals 2.0 and key order is ignored, but `true` is not 1.

    It goes no deeper than `ours`.
    """
    if isinstance(ours, dict):
        return (
            isinstance(theirs, dict)
            and theirs.keys() == ours.keys()
            and all(_same_json(theirs[k], ours[k]) for k in ours)
        )
    if isinstance(ours, list | tuple):
        return isinstance(theirs, list | tuple) and len(theirs) == len(ours) and all(map(_same_json, theirs, ours))
    if isinstance(ours, str) and isinstance(theirs, str):
        return normalize("NFC", theirs) == normalize("NFC", ours)
    return isinstance(theirs, bool) == isinstance(ours, bool) and bool(theirs == ours)
