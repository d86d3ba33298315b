"""Refusing a call. A refusal is called a ko, which is the word that players read."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from banco.envs.contract.errors import UsageError
from banco.envs.contract.names import match
from banco.envs.contract.results import Feedback, Language
from banco.envs.contract.wording import Facts, WorldText, echo, list_names


@dataclass(frozen=True, slots=True)
class Sentences:
    """The words of a ko in a user's own world."""

    cause: str
    fix: str | None = None
    """What would be accepted. None if the author has not marked it, in which case `cause` may hold it too."""
    gloss: str = ""
    """The whole explanation in English, for a reader."""
    has_blanks: bool = False
    """Whether the texts come from `choose`, and are still to be filled with the facts."""

    def explain(self, code: str, facts: Facts, language: Language, cause_only: bool = False) -> str:
        """Returns the text of the ko. Raises UsageError rather than give an unmarked one as a cause."""
        if cause_only and (self.fix is None or (self.has_blanks and "{valid" in self.cause)):
            raise unmarked(f"its ko {code}")
        return self.fill(f"{self.cause} {self.fix}" if self.fix and not cause_only else self.cause, facts, language)

    def fill(self, text: str, facts: Facts, language: Language) -> str:
        if not self.has_blanks:
            return text
        return text.format_map({**facts, "typed": echo(facts["typed"]), "valid": list_names(facts["valid"], language)})


def unmarked(ko: str, world: str = "This world") -> UsageError:
    """Returns the error for a world that is asked for the cause of a ko whose two parts are not marked."""
    return UsageError(
        f"{world} cannot be played with the feedback cause, since {ko} does not mark its two parts: "
        'move what would be accepted to fix="…", or add fix="" if there is none.'
    )


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a call was refused: a code for programs, and the facts that the player's text is made from."""

    code: str
    source: WorldText | Sentences
    """The texts that put the facts into words."""
    facts: Facts = field(default_factory=dict)

    @property
    def text(self) -> str:
        """The whole explanation, in Italian unless it is a user's own sentence."""
        return self.in_words("it")

    def in_words(self, language: Language, cause_only: bool = False) -> str:
        """Returns the cause and what would be accepted, or the cause alone."""
        return self.source.explain(self.code, self.facts, language, cause_only)

    def as_told(self, feedback: Feedback, language: Language) -> "Refusal | None":
        """Returns as much of the refusal as an amount of feedback tells. `cause` keeps the facts that it shows."""
        if feedback == "cause":
            cause = self.in_words(language, cause_only=True)
            shown = {name: fact for name, fact in self.facts.items() if self._cause_without(name, language) != cause}
            return Refusal(self.code, Sentences(cause, fix=""), shown)
        return {"full": self, "code": Refusal(self.code, Sentences("", fix=""))}.get(feedback)

    def _cause_without(self, name: str, language: Language) -> str | None:
        """Returns the cause as it reads when one fact is blanked, or None if it cannot do without that fact."""
        try:
            return replace(self, facts={**self.facts, name: "\0"}).in_words(language, cause_only=True)
        except (LookupError, AttributeError, TypeError, ValueError):
            return None


class Ko(Exception):
    """Raised by a tool to refuse a call. `code` is for programs, and `text` tells the player what went wrong.

    `fix` follows `text` and says what would be accepted. The feedback `cause` leaves it out, and `fix=""` says that
    there is none. `gloss` is the whole explanation in English, for a reader.

    A built-in tool passes its world's `TEXT` in place of a sentence, and then the facts that its entry needs.
    """

    def __init__(
        self, code: str, text: str | WorldText | Sentences, *, fix: str | None = None, gloss: str = "", **facts: Any
    ) -> None:
        super().__init__(code, text)
        self.code = code
        source = text if isinstance(text, WorldText | Sentences) else Sentences(text, fix, gloss)
        self.refusal = Refusal(code, source, facts)

    @property
    def text(self) -> str:
        return self.refusal.text

    def __str__(self) -> str:
        return self.text


def choose(
    typed: str,
    names: Iterable[str],
    code: str,
    text: str | WorldText,
    *,
    fix: str | None = None,
    gloss: str = "",
    **facts: Any,
) -> str:
    """Returns the name that `typed` means, or raises a ko whose texts may use `{typed}` and `{valid}`."""
    valid = list(names)
    if typed in valid:
        return typed
    if (name := match(typed, valid)) is not None:
        return name
    facts = {"typed": typed, "valid": valid, **facts}
    if isinstance(text, WorldText):
        raise Ko(code, text, **facts)
    sentences = Sentences(text, fix, gloss, has_blanks=True)
    for part in (text, fix or "", gloss):  # a wrong blank is reported here, where the traceback names the tool
        sentences.fill(part, facts, "it")
    raise Ko(code, sentences, **facts)
