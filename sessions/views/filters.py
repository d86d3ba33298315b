"""Defines the session filters, which are both the flags of `banco sessions` and the Sessions tab's search line."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from banco.envs.catalog.item import feedback_name
from banco.envs.catalog.parsing import known_feedback
from banco.envs.catalog.registry import scenario
from banco.envs.contract.errors import UsageError, nearest
from banco.sessions.core.marks import tag_names
from banco.sessions.store.database import Store
from banco.sessions.store.listing import Filter, distinct, page, values
from banco.sessions.store.search.terms import phrases


class Flag(NamedTuple):
    metavar: str
    """Empty for a flag that takes no value."""
    help: str
    choices: Sequence[str] = ()


_FEEDBACK_WORDS = ("full", "cause", "code", "none", "base", "muto")
FLAGS = {
    "find": Flag("TEXT", "With all these words, in replies, reasoning, calls, results, marks or labels."),
    "label": Flag("LABEL", "With this label."),
    "tag": Flag("TAG", "With this tag."),
    "called": Flag("TOOL", "In which this tool was called."),
    "ko": Flag("CODE", "In which a call met this ko."),
    "reviewed": Flag("", "Marked as reviewed."),
    "unreviewed": Flag("", "Not marked as reviewed."),
    "task": Flag("TASK", "Only this task, in any language and feedback."),
    "player": Flag("PLAYER", "Only this player."),
    "verdict": Flag("VERDICT", "Only this outcome.", ("passed", "failed", "ungraded")),
    "run": Flag("NAME", "Only this run."),
    "env": Flag("ENV", "Only this environment."),
    "lang": Flag("LANG", "Only this language.", ("it", "en")),
    "feedback": Flag("AMOUNT", "Only this feedback; full is base, none is muto.", _FEEDBACK_WORDS),
    "twin": Flag("TWIN", "Only this twin, as lists name it.", ("base", "muto", "cause", "code")),
    "seed": Flag("N", "Only this seed."),
    "level": Flag("N", "Only this level."),
    "surprise": Flag("SURPRISE", "Only this surprise.", ("busy", "stale", "lost")),
}
REPEATABLE = ("find", "label", "tag", "called", "ko")
"""The flags that may be repeated, in which case all must hold. For any other flag, the last value counts."""
Term = tuple[str, str]
"""A flag's name and its value."""
_COLUMNS = {"task": "task", "player": "player", "verdict": "outcome", "run": "run"}
_VALUE = r"""(?:=|\s+(?!--))("(?:[^"\\]|\\.)*"(?!\S)|'[^']*'(?!\S)|\S+)"""
_FLAG = re.compile(
    rf"(?<!\S)--(?:({'|'.join(name for name, flag in FLAGS.items() if flag.metavar)})(?:{_VALUE})?"
    rf"|({'|'.join(name for name, flag in FLAGS.items() if not flag.metavar)}))(?!\S)"
)


def terms(typed: str) -> list[Term]:
    """Parses a search line. Whatever is neither a flag nor a flag's value is text to find."""
    flags = []
    for flag in _FLAG.finditer(typed):
        name, value, switch = flag.groups()
        if name and value is None:
            example = "|".join(FLAGS[name].choices) or FLAGS[name].metavar
            raise UsageError(f"--{name} needs a value, as in --{name} {example}.")
        flags.append((switch, "") if switch else (name, _unquoted(value)))
    text = " ".join(_FLAG.sub(" ", typed).split())
    return [("find", text), *flags] if text else flags


def search_line(search_terms: Iterable[Term]) -> str:
    """Returns the search line that `terms` would parse into these terms."""
    parts = []
    for name, value in search_terms:
        if name == "find" and not _FLAG.search(value):
            parts.append(value)
        else:
            bare = re.fullmatch(r"""(?!--)[^\s"']+""", value) or not FLAGS[name].metavar
            parts.append(f"--{name} {value if bare else json.dumps(value, ensure_ascii=False)}".rstrip())
    return " ".join(parts)


def narrowed(store: Store, search_terms: Sequence[Term], among: Filter = Filter()) -> Filter:
    """Returns the filter `among`, narrowed by the terms. Raises `UsageError` for a value that cannot be right."""
    last = dict(search_terms)
    fields: dict[str, Any] = {"text": among.text}
    facets = [*among.facets]
    for name, typed in search_terms:
        if name == "find":
            fields["text"] = f"{fields['text']} {typed}"
        elif not FLAGS[name].metavar:
            facets.append(("review", name))
        elif name == "tag":
            if not (tags := tag_names([typed])):
                raise UsageError("--tag needs a word, as in --tag supplier.")
            facets += [(name, tag) for tag in tags]
        elif name in REPEATABLE or typed == last[name]:
            value = _checked(store, name, typed)
            if name == "feedback":
                facets.append(("twin", feedback_name(known_feedback(value))))
            elif (name, value) == ("lang", "it"):  # the search index names only the other language
                fields["lang"] = value
            elif name in _COLUMNS and getattr(among, _COLUMNS[name]) is None:
                fields[_COLUMNS[name]] = value
            else:
                facets.append((name, value))
    return replace(among, facets=tuple(facets), **fields)


def no_match_hint(store: Store, wanted: Filter) -> str:
    """Returns a hint to follow "No session matches.", or an empty string."""
    for name, value in (("player", wanted.player), ("run", wanted.run)):
        if value is not None and (known := values(store, name)) and value not in known:
            return nearest(value, known)
    for name, value in wanted.facets:
        if name in REPEATABLE and not page(store, Filter(facets=((name, value),)), 1):
            return nearest(value, known) if (known := values(store, name)) else ""
    if unknown := re.search(r"(?<!\S)--[a-z]{2,40}", wanted.text):
        return f"{unknown[0]} is no filter. {nearest(unknown[0], [f'--{name}' for name in FLAGS])}"
    if not wanted.text.strip():
        return ""
    return "Only whole words are found." if phrases(wanted.text) else "Punctuation is not searched."


def _checked(store: Store, name: str, value: str) -> str:
    """Validates a flag's value, and returns it as it is stored."""
    flag = FLAGS[name]
    if flag.choices:
        if value.lower() not in flag.choices:
            raise UsageError(f"--{name} is one of {', '.join(flag.choices)}, not {value[:40]!r}.")
        return value.lower()
    if flag.metavar == "N":
        if not re.fullmatch("[0-9]{1,18}", value):
            raise UsageError(f"--{name} is a whole number, not {value[:40]!r}.")
        return str(int(value))
    if name == "task" and value not in distinct(store, "task"):  # a stored task's world may not be installed
        return scenario(value).task.id
    return value


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] != value[-1] or value[0] not in "\"'":
        return value
    with suppress(ValueError):
        return str(json.loads(value))
    return value[1:-1]
