"""Writes a report's JSON rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from banco.sessions.views.safe_text import LIMIT, line

_PAIRS = {
    "interval": ("low", "high"),
    "interval_these_tasks": ("low", "high"),
    "range": ("low", "high"),
    "change_interval": ("low", "high"),
    "recovered": ("passed", "of"),
    "recovered_base": ("passed", "of"),
    "recovered_muto": ("passed", "of"),
}
"""The keys whose value is a pair, with the suffixes of the two columns that it becomes."""
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")
"""Where a spreadsheet would start a formula. A semicolon separates cells in an Italian spreadsheet."""


def spreadsheet(records: Sequence[dict[str, Any]]) -> str:
    """Returns the records as CSV, with the columns in the order of their keys."""
    rows = [dict(_flatten(record)) for record in records]
    names = list(dict.fromkeys(name for row in rows for name in row))
    output = io.StringIO()
    writer = csv.DictWriter(output, names, lineterminator="\n")
    if rows:
        writer.writeheader()
    writer.writerows(rows)
    return output.getvalue()


def _flatten(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yields a record's columns. A pair or an object becomes several, and a list becomes one."""
    for name, value in record.items():
        if name in _PAIRS:
            yield from zip((f"{name}_{suffix}" for suffix in _PAIRS[name]), value or (None, None), strict=True)
        elif isinstance(value, dict):
            yield from ((f"{name}_{key}", part) for key, part in value.items())
        else:
            yield name, _escape_formulas(" ".join(map(str, value)) if isinstance(value, list) else value)


def _escape_formulas(value: Any) -> Any:
    return _FORMULA_START.sub(r"\1'", line(value, 8 * LIMIT)) if isinstance(value, str) else value
