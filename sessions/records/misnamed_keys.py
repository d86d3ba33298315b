"""Refuses a record with a misnamed key, such as `arguments` for `args`.

Unknown keys are otherwise ignored, so a misnamed one would silently change the grade.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from banco.envs.catalog.item import Item, feedback_name
from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import BancoError
from banco.envs.contract.results import FEEDBACKS
from banco.envs.contract.world import mute_id_of

_RECORD = {
    "seed": "seeds?|seme|(task|random|world)seed",
    "level": "levels?|livell[oi]|lvl|(task|difficulty)level",
    "surprise": "surprises?|sorpres[ae]|surprise(kind|type|name)",
    "end": "end|ending",
    "max_turns": "maxturns?|turnlimit",
    "player": "player",
}
_TWIN = "(is)?(muto|muted?)|twin"
_LANG = "langs?|languages?|lingu[ae]|locale|edition|(task|prompt)lang(uage)?|lang(uage)?(code|id)"
_LANGUAGE_NAMES = {"it": r"it|ita|italiano?|it[-_]\w+", "en": r"en|eng|english|inglese|en[-_]\w+"}
_FEEDBACK = "(ko|error)?feedbacks?(level|amount|mode|kind|type)?|riscontro|twin"
_CALLS = r"(tool|function)?calls?|tools?|tool(name|uses?)|functions?|actions?|chiamat[ae]"
_TEXT = "text|testo|content|message|reply"
_ARGS = r".*(args?|arguments?|argomenti|inputs?|params?|parameters?|parametri)(json)?"
_MAY_NAME_TOOLS = ("text", "reasoning", "raw", "proposed", "pending", "edits")
_OUTCOME = ("result", "seen", "withheld", "code", "changes", "standing", "wrong", "actual", "others")
_MAY_NAME_PARAMETERS = ("tool", "args", "id", *_OUTCOME)


def refuse_misnamed_anywhere(record: dict[str, Any], scenario: Scenario) -> None:
    """Raises BancoError for a misnamed key in a validated record, its turns or its calls."""
    refuse_misnamed(record, scenario.item)
    tools = scenario.edition.tools_by_name
    for index, turn in enumerate(record["turns"]):
        if not turn.get("calls"):
            _check_final_reply(turn, f"turns[{index}]", tools)
        for position, call in enumerate(turn.get("calls") or ()):
            if not call.get("args"):
                names = [p.name for p in tools[call["tool"]].parameters] if call["tool"] in tools else []
                for key in _suspect_keys(call, _ARGS, names, _MAY_NAME_PARAMETERS):
                    raise _unread_key_error(
                        f"turns[{index}].calls[{position}]: ", key, 'give the arguments under "args"'
                    )


def refuse_misnamed(record: dict[str, Any], item: Item) -> None:
    """Raises BancoError for a misnamed key at the top level of a record."""
    for name, spellings in _RECORD.items():
        for key in _matching_keys(record, spellings) if name not in record else ():
            raise _unread_key_error("", key, f'name it "{name}"')
    for key, value in _matching_values(record, _TWIN):
        if value in (("false", "0", "no", "base") if item.mute else ("true", "1", "yes", "muto", "mute")):
            other = item.world if item.mute else mute_id_of(item.world)
            raise _unread_key_error("", key, f'the twin is chosen with "env": "{other}"')
    # These are common names for an author's own keys, so one is refused only if it says something else than was read.
    if record.get("format") in (1, 2):
        return
    for key, value in _matching_values(record, _LANG):
        for lang, spellings in _LANGUAGE_NAMES.items():
            if key != "lang" and lang != item.lang and re.fullmatch(spellings, value):
                raise _unread_key_error("", key, f'write "lang": "{lang}"')
    for key, value in _matching_values(record, _FEEDBACK):
        for amount in FEEDBACKS:
            if key != "feedback" and amount != item.feedback and value in (amount, feedback_name(amount)):
                raise _unread_key_error("", key, f'write "feedback": "{amount}"')


def refuse_unread_calls(message: dict[str, Any], place: str) -> None:
    """Raises BancoError if another harness's reply, in which no call was found, has calls under an unknown key."""
    for key in _suspect_keys(message, f"{_CALLS}|parts|invalidtoolcalls", (), ()):
        raise _unread_key_error(f"{place}: ", key, 'give the calls under "tool_calls"')


def _check_final_reply(turn: dict[str, Any], place: str, tools: Collection[str]) -> None:
    """Refuses a turn in another format. Read as a final reply, it would pass the tasks that need no action."""
    listed = turn.get("calls") is not None
    for key in _suspect_keys(turn, _CALLS, () if listed else tools, _MAY_NAME_TOOLS):
        raise _unread_key_error(f'{place} has no "calls", and ', key, 'write "calls": [{"tool": …, "args": {…}}]')
    for key in _suspect_keys(turn, _TEXT, (), ()) if "text" not in turn else ():
        raise _unread_key_error(f"{place}: ", key, 'give the reply under "text", and any calls under "calls"')
    if turn and not turn.keys() & {"calls", "text"}:
        raise _unread_key_error(f'{place} has no "calls" or "text", and ', next(iter(turn)), "give it one of them")


def _matching_keys(node: dict[str, Any], spellings: str) -> list[str]:
    """Returns the keys that match a pattern, ignoring case and everything but letters."""
    return [key for key in node if _matches(key[:60], spellings)]


@lru_cache(4096)  # every record of a file has the same keys
def _matches(key: str, spellings: str) -> bool:
    return bool(re.fullmatch(spellings, re.sub("[^a-z]", "", key.lower())))


def _matching_values(node: dict[str, Any], spellings: str) -> list[tuple[str, str]]:
    """Returns the matching keys that are not null, each with its value as text in lower case."""
    return [(key, str(node[key]).strip().lower()) for key in _matching_keys(node, spellings) if node[key] is not None]


def _suspect_keys(
    node: dict[str, Any], spellings: str, names: Collection[str], known_keys: Collection[str]
) -> Iterator[str]:
    """Yields the non-empty keys that match `spellings`, and those that mention one of `names`, except `known_keys`."""
    others = {key: value for key, value in node.items() if key not in known_keys}
    yield from (key for key in _matching_keys(others, spellings) if others[key])
    yield from (key for key, value in others.items() if _mentions({key: value}, names))


def _mentions(value: Any, names: Collection[str]) -> bool:
    if isinstance(value, dict | list):
        return any(_mentions(item, names) for item in (*value, *(value.values() if isinstance(value, dict) else ())))
    return isinstance(value, str) and value in names


def _unread_key_error(place: str, key: str, fix: str) -> BancoError:
    return BancoError(f'{place}"{key[:40]}" would not be read: {fix}.')
