"""Gives everything that a participant reads, apart from the world itself, in their language.

The words are in `text/it.toml` and `text/en.toml`, which have the same keys and the same blanks.
"""

from collections.abc import Mapping

from banco.envs.contract.results import Language
from banco.envs.contract.wording import WorldText
from banco.sessions.studies.design import Design

_FILES = WorldText(__file__)


class Texts:
    """A participant's words in one language. Each attribute is a table of that language's file."""

    def __init__(self, lang: Language) -> None:
        tables = _FILES.tables(lang)
        self.lang = lang
        self.titles: Mapping[str, str] = tables["titles"]
        self.messages: Mapping[str, str] = tables["messages"]
        self.buttons: Mapping[str, str] = tables["buttons"]
        self.hints: Mapping[str, str] = tables["hints"]
        self.desk: Mapping[str, str] = tables["desk"]
        self.form: Mapping[str, str] = tables["form"]
        self.single_link: Mapping[str, str] = tables["single_link"]
        self._consent: Mapping[str, str] = tables["consent"]
        self._panel: Mapping[str, str] = tables["panel"]

    def consent(self, design: Design, code: str | None, tasks: int) -> str:
        """Returns the consent form for the participant with this code, or for a newcomer who has none yet."""
        words, contact = self._consent, self._in_language(design.contact)
        load = words["one_task"] if tasks == 1 else words["tasks"].format(count=tasks)
        paragraphs = [
            words["invitation"].format(load=load),
            words["data"].format(code=words["own_code"].format(code=code) if code else words["some_code"]),
            words["rights"],
            self._in_language(design.consent).strip(),
            words["contact"].format(contact=contact) if contact else "",
            words["declaration"],
        ]
        return "\n\n".join(filter(None, paragraphs))

    def panel_notes(self, card: str, design: Design, code: str) -> list[str]:
        """Returns the paragraphs that end a card for people who come from a recruiting site or by a single link."""
        words, notes = self._panel, []
        if card == "thanks" and design.completion_code:
            notes.append(words["completion_code"].format(code=design.completion_code))
        if card in ("declined", "withdrawn") and (design.completion_code or design.return_url):
            notes.append(self.messages["cancel_submission"])
        if card in ("instructions", "thanks") and design.single_link:
            notes.append(words["own_code"].format(code=code))
        if card == "goodbye" and design.single_link:
            notes.append(words["come_back"])
        if card == "thanks" and design.return_url:
            notes.append(words["return"])
        return notes

    def _in_language(self, text: str | Mapping[str, str]) -> str:
        return text if isinstance(text, str) else text[self.lang]
