"""Works out from the kos in a log how much feedback its player was given."""

import re
from contextlib import suppress
from typing import Any

from banco.envs.contract.edition import Edition
from banco.envs.contract.errors import UsageError
from banco.envs.contract.results import FEEDBACKS, KEYS, Feedback
from banco.sessions.core.log import Log, Step
from banco.sessions.records.evidence import first_object

_LONGEST = 20_000
"""Characters of a result that are compared."""
_FRAME = {"ko", "tool", "result", *(key for keys in KEYS.values() for key in keys)}
"""The words that only say that a call was refused. A harness may drop or add them."""


def amounts_that_fit(log: Log, edition: Edition) -> list[Feedback]:
    """Returns the amounts of feedback that would have given the kos that the player of a replayed log saw.

    A ko in a harness's own words fits any amount, as does a log with no ko. A log that mixes amounts fits none.
    """
    amounts = list(FEEDBACKS)
    for step in log.steps:
        if fitting := _amounts_for(step, edition):
            amounts = [amount for amount in amounts if amount in fitting]
    return amounts


def _amounts_for(step: Step, edition: Edition) -> list[Feedback]:
    if step.refusal is None or (step.seen is not None and not step.seen.strip()):
        return []
    text = (step.seen or "")[:_LONGEST]
    seen = _words(step.result if step.seen is None else first_object(text) or text)
    fitting = []
    for amount in FEEDBACKS:
        with suppress(UsageError):  # a user's own ko may not mark its cause
            if _words(edition.ko(step.refusal, step.call, amount)) == seen:
                fitting.append(amount)
    return fitting


def _words(result: Any) -> list[str]:
    """Returns the words of a result that tell something about the refusal."""
    text = " ".join(map(str, result.values())) if isinstance(result, dict) else str(result)
    return [word for word in re.findall(r"\w+", text.lower()) if word not in _FRAME]
