"""Makes text from a person, a model or a file safe to print, by clipping it and escaping its control characters."""

import json
import re
from typing import Any

LIMIT = 4_000
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(value: object, limit: int = LIMIT) -> str:
    """Returns a value as printable text, keeping its line breaks. A widget would still read the `str` as markup."""
    text = str(value)
    if len(text) > limit:
        text = text[:limit] + ("…" if limit < 200 else f"… ({len(text) - limit:,} more characters)")
    return text if text.isprintable() else _UNSAFE.sub(_escape, text.replace("\r\n", "\n"))


def line(value: object, limit: int = 120) -> str:
    """Returns a value as printable text on one line."""
    return safe(value, limit).replace("\n", "↵")


def cell(value: Any, limit: int = 120) -> str:
    """Returns a JSON value on one printable line, as a person would write it: 3 for 3.0, and text without quotes."""
    if isinstance(value, float) and abs(value) < 1e15:
        return f"{value:.0f}" if value.is_integer() else f"{value:.2f}" if round(value, 2) == value else str(value)
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return line(", ".join(" × ".join(cell(part) for part in item.values()) for item in value[:limit]), limit)
    return line(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), limit)


def _escape(match: re.Match[str]) -> str:
    return "    " if match[0] == "\t" else ascii(match[0])[1:-1]
