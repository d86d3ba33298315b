"""Says which sessions may share a table: those in one language, and either in base and muto or with one other feedback.

A report's tables, a side of a comparison and a mistake each hold one such treatment, and set the others apart.
"""

from dataclasses import replace
from typing import NamedTuple

from banco.envs.catalog.item import Item
from banco.envs.contract.results import LANGUAGE_NAMES, LANGUAGES, Feedback, Language


class Treatment(NamedTuple):
    """A language and an amount of feedback, where base and muto count as one."""

    lang: Language = "it"
    feedback: Feedback | None = None
    """`cause` or `code`. None stands for base and muto, which every table shows side by side."""

    @classmethod
    def of(cls, lang: Language, feedback: Feedback) -> "Treatment":
        return cls(lang, feedback if feedback in ("cause", "code") else None)

    @property
    def name(self) -> str:
        """Returns a name such as "English" or "Italian with feedback cause"."""
        return LANGUAGE_NAMES[self.lang] + (f" with feedback {self.feedback}" if self.feedback else "")

    def fits(self, lang: Language | None, feedback: Feedback | None) -> bool:
        """Returns whether it holds this language and this amount of feedback. None fits any."""
        return lang in (None, self.lang) and (feedback is None or self == Treatment.of(self.lang, feedback))


USUAL = Treatment()
TREATMENTS = [Treatment(lang, feedback) for feedback in (None, "cause", "code") for lang in LANGUAGES]
"""In the order of preference, when the user names none."""


def treatment_of(item: Item) -> Treatment:
    return Treatment.of(item.lang, item.feedback)


def in_italian(item: Item) -> Item:
    """Returns the item that is the same for both languages of a problem."""
    return item if item.lang == "it" else replace(item, lang="it")
