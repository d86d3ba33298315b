"""Converts parts of a log to JSON values, for the database and for records."""

from typing import Any

from banco.envs.catalog.item import Item
from banco.envs.contract.call import Call
from banco.graders.verdict import Verdict
from banco.sessions.core.log import Event, Mark, Provenance
from banco.sessions.core.turns import Usage


def fields_of(value: Item | Provenance | Usage | Event | Mark) -> dict[str, Any]:
    """Returns a dataclass's fields as a dict. It is much faster than `asdict`, which copies deeply."""
    return vars(value).copy()


def call_json(call: Call) -> dict[str, Any]:
    return {"tool": call.tool, "args": call.args, **({"id": call.id} if call.id else {})}


def diagnosis_json(verdict: Verdict | None) -> dict[str, Any] | None:
    """Returns the parts of a verdict that explain it, as JSON values."""
    if verdict is None:
        return None
    return {name: getattr(verdict, name) for name in ("missing", "extra", "explanation", "evidence")}
