"""Converts between a tool's arguments and the text in the fields of its form."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from banco.envs.contract.call import Call, is_plain, spelled
from banco.envs.contract.results import Result, data_of
from banco.envs.contract.tools import Parameter
from banco.sessions.views.safe_text import line


def hint(parameter: Parameter) -> str:
    """Returns the placeholder for a parameter's empty field."""
    kind = parameter.kind
    if "items" in kind.schema:
        return f"{parameter.description.removesuffix(f'({kind.hint})').strip()} [{kind.hint or '…'}, …]".strip()
    if "enum" in kind.schema:
        return ": ".join(filter(None, [parameter.description, kind.hint]))
    return kind.hint or parameter.description


def value_of(schema: Mapping[str, Any], text: str) -> Any:
    """Parses a field's text as the number, boolean or list that the schema asks for. Other text is kept as typed."""
    if schema["type"] == "string":
        return text
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if isinstance(value, list if "items" in schema else int | float) and is_plain(value):
        return value
    if "items" not in schema:
        return text
    parts = (part.strip() for part in text.strip().removeprefix("[").removesuffix("]").split(","))
    return [value_of(schema["items"], part) for part in parts if part]


def texts_of(call: Call, parameters: Sequence[Parameter]) -> list[str]:
    """Returns the text of each field for editing an existing call."""
    given = call.args if isinstance(call.args, dict) else {}
    values = (given.get(parameter.name) for parameter in parameters)
    return ["" if value is None else value if isinstance(value, str) else spelled(value) for value in values]


def completions(result: Result) -> Iterator[str]:
    """Yields the short strings in a result, such as ids, which a field can offer as completions. A ko has none."""
    return _short_strings(data_of(result))


def _short_strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _short_strings(item)
    elif isinstance(value, str) and line(value) == value:
        yield value
