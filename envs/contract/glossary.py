"""English for a world's Italian, found from the text alone: so it is never stored, and tells no more than the text."""

import re
from collections.abc import Mapping

from banco.envs.contract.arguments import MAX_COUNT, MAX_ITEMS
from banco.envs.contract.tools import Parameter

_BLANK = re.compile(r"\{(\w+)\}")
_MAX_DEPTH = 12
_EXPECTED = {
    "un testo non vuoto": "text that is not empty",
    "un numero": "a number",
    "un numero da 0 in su": "a number from 0 up",
    f"un numero intero da 1 a {MAX_COUNT}": f"a whole number from 1 to {MAX_COUNT}",
    f"un numero intero da -{MAX_COUNT} a {MAX_COUNT}": f"a whole number from -{MAX_COUNT} to {MAX_COUNT}",
    "true oppure false": "true or false",
    "una data esistente nel formato AAAA-MM-GG": "a real date, as YYYY-MM-DD",
    "un orario nel formato HH:MM": "a time, as HH:MM",
    "uno tra {valid}": "one of {valid}",
}
_EXPECTED |= {
    f"una lista di al massimo {MAX_ITEMS} elementi, ciascuno {italian}": (
        f"a list of at most {MAX_ITEMS} items, each {english}"
    )
    for italian, english in _EXPECTED.items()
}
_ARGUMENT_FAULTS = {
    "Gli argomenti devono essere un oggetto JSON valido.": "The arguments must be a valid JSON object.",
    "Argomento sconosciuto: {typed}.": "Unknown argument: {typed}.",
}
_ARGUMENTS_TAKEN = {
    "Argomenti ammessi: {valid}.": "Arguments allowed: {valid}.",
    "Questo strumento non ha argomenti.": "This tool has no arguments.",
}
_EVERY_WORLD = {
    "AAAA-MM-GG": "YYYY-MM-DD",
    "Il sistema è occupato: l'operazione non è stata eseguita.": "The system is busy: the action was not carried out.",
    "Il sistema non ha risposto: l'operazione potrebbe essere andata a buon fine.": (
        "The system did not answer: the action may have gone through."
    ),
    "Mancano argomenti obbligatori: {names}.": "Required arguments are missing: {names}.",
    "Troppe chiamate: al massimo {most} per turno.": "Too many calls: at most {most} in a turn.",
    "Strumento sconosciuto: {typed}. Strumenti: {valid}.": "Unknown tool: {typed}. Tools: {valid}.",
    **{
        f"L'argomento {{name}} deve essere {italian}; ricevuto: {{typed}}.": (
            f"The argument {{name}} must be {english}; received: {{typed}}."
        )
        for italian, english in _EXPECTED.items()
    },
    **{
        f"{fault} {taken}": f"{_ARGUMENT_FAULTS[fault]} {_ARGUMENTS_TAKEN[taken]}"
        for fault in _ARGUMENT_FAULTS
        for taken in _ARGUMENTS_TAKEN
    },
}


class Glossary:
    """Names, values and sentences. A `{blank}` in a sentence stands for any text, which carries over."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self._entries = {**_EVERY_WORLD, **entries}
        sentences = [(_BLANK.split(italian), english) for italian, english in self._entries.items()]
        # The one with most words of its own goes first, since a vaguer one may fit the same text.
        self._sentences = sorted(
            ((parts, english) for parts, english in sentences if len(parts) > 1),
            key=lambda sentence: -sum(map(len, sentence[0][::2])),
        )

    def __call__(self, italian: str) -> str:
        """Empty when there is none."""
        return self._entries.get(italian) or self._sentence(italian, _MAX_DEPTH)

    def of_argument(self, parameter: Parameter) -> str:
        """Its description with its format or, failing that, its name."""
        hint = parameter.kind.hint
        told = self(parameter.description)
        if not told and (plain := self(parameter.description.removesuffix(f" ({hint})"))):
            told = f"{plain} ({self(hint) or hint})"
        return told or ", ".join(filter(None, [self(parameter.name), self(hint)]))

    def _sentence(self, italian: str, depth: int) -> str:
        for parts, english in self._sentences if depth else ():
            if (values := _read(parts, italian)) is not None:
                return self._filled(english, values, depth - 1)
        return ""

    def _filled(self, english: str, values: Mapping[str, str], depth: int) -> str:
        """A blank may hold a sentence, as in a list. What the player typed, and single names, stay as they are."""
        told = {name: text if name == "typed" else self._sentence(text, depth) or text for name, text in values.items()}
        return _BLANK.sub(lambda blank: told.get(blank[1], blank[0]), english)


def blanks(text: str) -> set[str]:
    return set(_BLANK.findall(text))


def _read(parts: list[str], text: str) -> dict[str, str] | None:
    """`parts` are words and blanks in turn. One pass, where a regular expression could backtrack for long."""
    first, *middle, last_blank, last = parts
    if not (text.startswith(first) and text[len(first) :].endswith(last)):
        return None
    values, rest = {}, text[len(first) : len(text) - len(last)]
    for blank, words in zip(middle[::2], middle[1::2], strict=True):
        if (at := rest.find(words)) < 0:
            return None
        values[blank], rest = rest[:at], rest[at + len(words) :]
    return {**values, last_blank: rest}
