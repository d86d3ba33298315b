"""Helpers that encode JSON for requests, and read JSON of uncertain shape."""

import json
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def compact(value: Any) -> str:
    """Returns JSON text with no spaces and no ASCII escapes."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def encode(value: Any) -> bytes:
    """Returns UTF-8 JSON. A lone surrogate becomes U+FFFD, because the APIs refuse one even when it is escaped."""
    text = compact(value)
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def as_text(value: Any) -> str:
    """Returns the value if it is a string, else an empty string."""
    return value if isinstance(value, str) else ""


def as_object(value: Any) -> Json:
    """Returns the value if it is a JSON object, else an empty one."""
    return value if isinstance(value, dict) else {}


def without_none(**fields: Any) -> Json:
    """Returns the fields that are not None. A server may refuse a null where it accepts a missing key."""
    return {name: value for name, value in fields.items() if value is not None}


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Returns a JSON value with every text in it changed, its keys included."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {map_texts(key, change): map_texts(item, change) for key, item in value.items()}
    return [map_texts(item, change) for item in value] if isinstance(value, list | tuple) else value
