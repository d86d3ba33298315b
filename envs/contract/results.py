"""Builds and reads the result of a call, which is the JSON object that a player is given.

An accepted call gives `{"esito": "ok", …}`. A refused call, or ko, gives `{"esito": "ko"}` and, depending on the amount
of feedback, an `"errore"` or a `"codice"`. In English the keys are `"status"`, `"error"` and `"code"`. No other module
spells them.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

Result = Mapping[str, Any]
Language = Literal["it", "en"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
LANGUAGE_NAMES: dict[Language, str] = {"it": "Italian", "en": "English"}
Feedback = Literal["full", "cause", "code", "none"]
"""How much a ko tells: the cause and what would be accepted (base), the cause alone, a code, or nothing (muto)."""
FEEDBACKS: tuple[Feedback, ...] = get_args(Feedback)


class Keys(NamedTuple):
    """The keys that Banco itself puts in a result, in one language."""

    status: str
    explanation: str
    code: str


KEYS: Mapping[Language, Keys] = {"it": Keys("esito", "errore", "codice"), "en": Keys("status", "error", "code")}
STATUS = KEYS["it"].status
"""The key of a result's status inside the engine, before an edition puts it into the player's language."""


def keys_of(result: Result) -> Keys:
    """Returns the keys of the language that a result is in."""
    return KEYS["it" if STATUS in result else "en"]


def ok_result(data: Result, language: Language = "it") -> dict[str, Any]:
    """Returns the result of an accepted call, given what the tool returned."""
    return {KEYS[language].status: "ok", **data}


def ko_result(explanation: str = "", language: Language = "it", code: str = "") -> dict[str, Any]:
    """Returns the result of a refused call. It holds the explanation or the code, if one is given."""
    keys = KEYS[language]
    details = {keys.explanation: explanation} if explanation else {keys.code: code} if code else {}
    return {keys.status: "ko", **details}


def status_of(result: Result) -> str:
    """Returns "ok" or "ko"."""
    return str(result[keys_of(result).status])


def is_ok(result: Result) -> bool:
    """Returns whether the call was accepted."""
    # This runs for every step of every turn, so it does not go through `status_of`.
    return bool(result[STATUS if STATUS in result else KEYS["en"].status] == "ok")


def explanation_of(result: Result) -> str | None:
    """Returns the sentence that explains a ko, or None for an accepted call and for a ko that has none."""
    return None if is_ok(result) else result.get(keys_of(result).explanation)


def code_of(result: Result) -> str | None:
    """Returns the code of a ko if the player was given it, else None."""
    return None if is_ok(result) else result.get(keys_of(result).code)


def feedback_in(result: Result, full_text: str) -> Feedback:
    """Returns how much a ko told, given the whole explanation of its refusal."""
    if (explanation := explanation_of(result)) is None:
        return "code" if code_of(result) else "none"
    return "full" if explanation == full_text else "cause"


def data_of(result: Result) -> dict[str, Any]:
    """Returns what the tool itself returned. For a ko that is nothing."""
    status = keys_of(result).status
    return {key: value for key, value in result.items() if key != status} if result[status] == "ok" else {}
