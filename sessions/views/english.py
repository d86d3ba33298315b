"""Supplies the English that is shown of a session, from its world's English edition.

A session's calls and results are stored in the player's language, but its states, changes and diagnosis are in the
world's own words. An English session shows English in their place. An Italian one may show it beside them, as a gloss.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.edition import Edition, gloss_of
from banco.envs.contract.errors import BancoError
from banco.graders.states.diff import Change
from banco.sessions.core.log import Log, Step
from banco.sessions.core.session import todays_scenario
from banco.sessions.views.safe_text import line

_LONGEST_GLOSS = 60


@dataclass(frozen=True)
class English:
    """Translates and glosses one session. With neither edition, it leaves everything as it is stored."""

    edition: Edition | None = None
    """The edition that was played, if it is a translation."""
    gloss: Edition | None = None
    """The edition to show beside the Italian, if the reader wants one."""

    @classmethod
    def of(cls, scenario: Scenario, gloss: bool = False) -> "English":
        translation = scenario.edition if scenario.lang != scenario.world.language else None
        return cls(translation, gloss_of(scenario.world, scenario.lang) if gloss else None)

    @classmethod
    def of_log(cls, log: Log) -> "English":
        """Returns the English of a stored session. Its world is loaded only if it is needed, and may be missing."""
        if log.item.lang == "en":
            with suppress(BancoError):
                return cls.of(todays_scenario(log))
        return NO_ENGLISH

    def name(self, name: str) -> str:
        """Returns the name of a table or a field in the session's language."""
        return self.edition.name(name) if self.edition else name

    def records(self, records: Any) -> Any:
        """Returns a record of the state, or a list of them, in the session's language."""
        return self.edition.value("", records) if self.edition else records

    def text(self, sentence: str) -> str:
        """Returns one of Banco's own sentences, with the world's words in it in the session's language."""
        return self.edition.text(sentence) if self.edition else sentence

    def changes(self, changes: Sequence[Change]) -> Sequence[Change]:
        """Returns a state diff in the session's language."""
        if self.edition is None:
            return changes
        return [
            {
                "table": self.name(change["table"]),
                "key": change["key"],
                "before": self.records(change["before"]),
                "after": self.records(change["after"]),
            }
            for change in changes
        ]

    def name_gloss(self, name: str) -> str:
        """Returns the gloss of a table's or a field's name, safe to print. It is empty if there is nothing to add."""
        english = self.gloss.name(name) if self.gloss else name
        return "" if english == name else line(english.replace("_", " "), _LONGEST_GLOSS)

    def value_gloss(self, field: str, value: Any) -> str:
        """Returns the gloss of a text that a field holds, safe to print. It is empty if there is nothing to add."""
        english = self.gloss.value(field, value) if self.gloss and isinstance(value, str) else value
        return "" if english == value else line(english, _LONGEST_GLOSS)

    def ko_gloss(self, step: Step, whole: bool = False) -> str:
        """Returns the gloss of what a ko told the player or, with `whole`, of its whole explanation."""
        if not (self.gloss and step.refusal):
            return ""
        cause_only = step.withheld is not None and not whole
        english = self.gloss.explain(step.refusal, self.gloss.from_world(step.call), cause_only)
        return _if_other(english, step.refusal.in_words("it", cause_only))

    def request_gloss(self, scenario: Scenario) -> str:
        return _if_other(self.gloss.prompt(scenario.problem), scenario.prompt) if self.gloss else ""

    def system_gloss(self, scenario: Scenario) -> str:
        return _if_other(self.gloss.system(scenario.problem), scenario.system) if self.gloss else ""

    def tool_gloss(self, tool: str) -> str:
        """Returns the gloss of a tool's description."""
        if not (self.gloss and (own := self.gloss.world.tools_by_name.get(tool))):
            return ""
        return _if_other(self.gloss.tools[self.gloss.world.tools.index(own)].description, own.description)

    def argument_glosses(self, tool: str) -> Mapping[str, str]:
        """Returns, for each argument of a tool, the gloss of its description and of its format."""
        if not (self.gloss and (own := self.gloss.world.tools_by_name.get(tool))):
            return {}
        translated, glosses = self.gloss.tools[self.gloss.world.tools.index(own)], {}
        for italian, english in zip(own.parameters, translated.parameters, strict=True):
            about = _if_other(english.description, italian.description)
            hint = "" if english.kind.hint in about else _if_other(english.kind.hint, italian.kind.hint)
            glosses[italian.name] = ", ".join(filter(None, [about, hint]))
        return glosses


NO_ENGLISH = English()


def _if_other(english: str, italian: str) -> str:
    return "" if english == italian else english


def in_english(scenario: Scenario, sentence: str) -> str:
    """Returns one of Banco's sentences with the world's words in it in English, as far as the world has any."""
    return (English.of(scenario, gloss=True).gloss or scenario.edition).text(sentence)
