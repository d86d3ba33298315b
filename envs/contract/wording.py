"""Puts a built-in world's facts into words, from the files `text/it.toml` and `text/en.toml`.

Both files have the same tables:

- `[prompts]` holds the system prompts.
- `[tools.NAME]` holds a tool's `description` and those of its `arguments`. In English it also has its
  `name`, and a write has `did`.
- `[kos.CODE]` holds a ko's `cause` and, where there is one, its `fix`, which says what would be accepted. A player
  reads one after the other, or `full` where a single sentence says both. `fix_if_none` replaces the fix when no value
  is valid. A fact that is a list of records is written with `item` and `separator`.
- `[phrases]` holds parts of sentences.
- In English, `[names]` translates the names of tables, fields and arguments. Each `[[values]]` translates the `words`
  that some `fields` hold, such as cities. Any other value, such as a person's name, is the same in both languages.
  `closed = true` says that the fields hold no other words, as with an order's status.
"""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from banco.envs.contract.call import spelled
from banco.envs.contract.results import Language
from banco.envs.contract.state import State
from banco.envs.contract.templates import fill

Facts = Mapping[str, Any]
_MAX_ECHO = 60


@dataclass(frozen=True)
class Phrase:
    """A fact that is itself put into words, by the entry `name` of the shared `[phrases]`."""

    name: str
    facts: Facts = field(default_factory=dict)


class WorldText:
    """The texts in the folder `text` beside a module. Each language is read when it is first needed."""

    def __init__(self, module_file: str) -> None:
        self._folder = Path(module_file).with_name("text")
        self._tables: dict[Language, dict[str, Any]] = {}

    def tables(self, language: Language) -> Mapping[str, Any]:
        """Returns the content of one language's file."""
        if language not in self._tables:
            self._tables[language] = tomllib.loads((self._folder / f"{language}.toml").read_text("utf-8"))
        return self._tables[language]

    @property
    def value_groups(self) -> list[Mapping[str, Any]]:
        """The `[[values]]` tables of the English file."""
        return list(self.tables("en").get("values", ()))

    def prompt(
        self, name: str, facts: Callable[[State], Facts] = lambda state: {}, language: Language = "it"
    ) -> Callable[[State], str]:
        """Returns a function for a world's `system` or `gloss`. `facts(state)` fills the prompt's blanks."""
        return lambda state: fill(self.tables(language)["prompts"][name], facts(state))

    def explain(self, code: str, facts: Facts, language: Language, cause_only: bool = False) -> str:
        """Returns the text of a ko. Every built-in ko is put into words here."""
        entry = self.tables(language)["kos"][code]
        if cause_only:
            return _fill_facts(entry["cause"], facts, entry, language)
        fix = entry.get("fix") if facts.get("valid", True) else entry.get("fix_if_none", entry.get("fix"))
        template: str = entry.get("full") or (f"{entry['cause']} {fix}" if fix else entry["cause"])
        return _fill_facts(template, facts, entry, language)


SHARED_TEXT = WorldText(__file__)
"""The texts that every world uses: the kos for bad calls and for surprises."""


def echo(value: Any) -> str:
    """Returns what the player sent as JSON, cut short enough to repeat in a ko."""
    text = spelled(value)
    return text if len(text) <= _MAX_ECHO else text[:_MAX_ECHO] + "…"


def list_names(names: list[str], language: Language = "it") -> str:
    """Returns names with commas between them, or the word for "none"."""
    return ", ".join(names) or str(SHARED_TEXT.tables(language)["phrases"]["none"])


def _fill_facts(template: str, facts: Facts, entry: Mapping[str, str], language: Language) -> str:
    """Fills a template's blanks. The fact named `typed` is what the player sent, so it is quoted and cut short."""
    words = {name: echo(fact) if name == "typed" else _in_words(fact, entry, language) for name, fact in facts.items()}
    return template.format_map(words)


def _in_words(fact: Any, entry: Mapping[str, str], language: Language) -> str:
    if isinstance(fact, Phrase):
        return _fill_facts(SHARED_TEXT.tables(language)["phrases"][fact.name], fact.facts, entry, language)
    if not isinstance(fact, list):
        return str(fact)
    if fact and isinstance(fact[0], dict):
        return entry["separator"].join(entry["item"].format_map(record) for record in fact)
    return list_names(fact, language)
