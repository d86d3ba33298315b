"""Presents a world to a player in one language, and with one amount of feedback.

The engine always plays and grades a world in the words in which it was written. An edition stands between the two: it
turns the player's calls into the world's, and the world's answers into the player's. So the state and the verdict
cannot depend on the language.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.errors import UsageError
from banco.envs.contract.ko import Refusal, Sentences
from banco.envs.contract.names import fold, translated
from banco.envs.contract.problem import Problem
from banco.envs.contract.results import LANGUAGE_NAMES, Feedback, Language, data_of, ko_result, ok_result
from banco.envs.contract.tools import Parameter, Tool
from banco.envs.contract.wording import SHARED_TEXT, WorldText
from banco.envs.contract.world import World


class Edition:
    """A world in the language in which it was written. Nothing needs to be translated."""

    def __init__(self, world: World, language: Language) -> None:
        self.world, self.language = world, language

    @cached_property
    def tools(self) -> Sequence[Tool]:
        """The tools under the names and descriptions that the player reads. Run a call only through `to_world`."""
        return self.world.tools

    @cached_property
    def _with_these_tools(self) -> World:
        return replace(self.world, tools=self.tools)

    @cached_property
    def tools_by_name(self) -> Mapping[str, Tool]:
        return self._with_these_tools.tools_by_name

    @property
    def schemas(self) -> list[dict[str, Any]]:
        return self._with_these_tools.schemas

    @cached_property
    def shared_schemas(self) -> Sequence[Mapping[str, Any]]:
        """One copy of the schemas, for callers that hand them to no adapter and to no user's code."""
        return self.schemas

    def system(self, problem: Problem) -> str:
        return problem.system

    def prompt(self, problem: Problem) -> str:
        return problem.prompt

    def name(self, name: str) -> str:
        """Returns this edition's name for one of the world's tools, tables, fields or arguments."""
        return name

    def value(self, field: str, value: Any) -> Any:
        """Returns what the world holds in a field, which may be a record or a list, in this edition's words."""
        return value

    def text(self, sentence: str) -> str:
        """Returns one of Banco's English sentences, such as a diagnosis, with the world's words as this edition's."""
        return sentence

    def to_world(self, call: Call) -> Call:
        """Returns a player's call in the world's own words."""
        return call

    def from_world(self, call: Call) -> Call:
        """Returns a call in the world's own words as a player of this edition would make it."""
        return call

    def ok(self, result: dict[str, Any]) -> dict[str, Any]:
        """Returns the engine's result of an accepted call as the player is given it."""
        if self.language == "it":  # the engine's own keys are Italian
            return result
        return ok_result(self.value("", data_of(result)), self.language)

    def ko(self, refusal: Refusal, sent: Call, feedback: Feedback = "full") -> dict[str, Any]:
        """Returns the result of a refused call, which the player sent as `sent`."""
        if feedback in ("full", "cause"):
            return ko_result(self.explain(refusal, sent, cause_only=feedback == "cause"), self.language)
        return ko_result("", self.language, refusal.code if feedback == "code" else "")

    def explain(self, refusal: Refusal, sent: Call, cause_only: bool = False) -> str:
        """Returns the text of a ko."""
        return refusal.in_words(self.language, cause_only)


class _EnglishOfItalian(Edition):
    """What a translation and a gloss share: the English prompts, and translating a record field by field."""

    def system(self, problem: Problem) -> str:
        return problem.system_gloss

    def prompt(self, problem: Problem) -> str:
        return problem.gloss

    def value(self, field: str, value: Any) -> Any:
        if isinstance(value, str):
            return self._word(field, value)
        if isinstance(value, Mapping):
            return {self.name(key): self.value(key, item) for key, item in value.items()}
        return [self.value(field, item) for item in value] if isinstance(value, list | tuple) else value

    def _word(self, field: str, word: str) -> str:
        """Returns the English for a text that a field holds, or the text itself if it has none."""
        raise NotImplementedError


class Translation(_EnglishOfItalian):
    """An Italian world in English, from the world's `text/en.toml`."""

    def __init__(self, world: World, text: WorldText) -> None:
        super().__init__(world, "en")
        tables = text.tables("en")
        self._texts = tables["tools"]
        self._tool_names = {tool.name: self._texts[tool.name]["name"] for tool in world.tools}
        self._names: Mapping[str, str] = {**tables["names"], **self._tool_names}
        self._values: Mapping[str, Mapping[str, str]] = {
            field: group["words"] for group in text.value_groups for field in group["fields"]
        }
        self._swap_tool = _swapping(self._tool_names)
        self._swap_argument = {
            tool.name: _swapping({p.name: self.name(p.name) for p in tool.parameters}) for tool in world.tools
        }
        self._swap_value = {field: _swapping(words, fold) for field, words in self._values.items()}

    @cached_property
    def tools(self) -> Sequence[Tool]:
        return [self._tool(tool) for tool in self.world.tools]

    def _tool(self, tool: Tool) -> Tool:
        entry = self._texts[tool.name]

        def parameter(original: Parameter) -> Parameter:
            return replace(original.in_english(entry["arguments"][original.name]), name=self.name(original.name))

        parameters = tuple(map(parameter, tool.parameters))
        return replace(tool, name=entry["name"], description=entry["description"], parameters=parameters)

    def name(self, name: str) -> str:
        return self._names.get(name, name)

    def _word(self, field: str, word: str) -> str:
        return self._values[field].get(word, word) if field in self._values else word

    def text(self, sentence: str) -> str:
        return self._replace_words(sentence)

    @cached_property
    def _replace_words(self) -> Callable[[str], str]:
        # A field's name is replaced only if it has an underscore, since "a", "data" and "fine" are English words too.
        words = {name: english for name, english in self._names.items() if "_" in name}
        values = self.world.english_values
        spaced = {word.replace("_", " "): english.replace("_", " ") for word, english in values.items()}
        return _replacing(words | spaced | dict(values) | self._tool_names)

    def to_world(self, call: Call) -> Call:
        tool = self._swap_tool(call.tool)
        return Call(tool, self._swap_arguments(tool, call.args, to_world=True), call.id)

    def from_world(self, call: Call) -> Call:
        return Call(self._swap_tool(call.tool), self._swap_arguments(call.tool, call.args, to_world=False), call.id)

    def _swap_arguments(self, tool: str, args: Any, to_world: bool) -> Any:
        """Translates the arguments of a tool that is named in the world's words."""
        if tool not in self._swap_argument or not isinstance(args, dict):
            return args
        swapped = {}
        for name, value in args.items():
            other = self._swap_argument[tool](name)
            swap = self._swap_value.get(other if to_world else name)
            swapped[other] = swap(value) if swap and isinstance(value, str) else value
        return swapped

    def explain(self, refusal: Refusal, sent: Call, cause_only: bool = False) -> str:
        words = self._names if refusal.source is SHARED_TEXT else self.world.english_values
        facts = {
            name: self._as_typed(refusal, sent) if name == "typed" else translated(fact, words)
            for name, fact in refusal.facts.items()
        }
        return replace(refusal, facts=facts).in_words(self.language, cause_only)

    def _as_typed(self, refusal: Refusal, sent: Call) -> Any:
        """Returns the part of a player's call that a ko repeats, as it was before it was translated."""
        received, call = refusal.facts["typed"], self.to_world(sent)
        if refusal.source is SHARED_TEXT:
            if refusal.code == "unknown-tool":
                return sent.tool
            swap = self._swap_argument[call.tool]
            return swap(received) if refusal.code == "unknown-argument" else sent.args[swap(refusal.facts["name"])]
        pairs = zip(call.args.values(), sent.args.values(), strict=True)
        swapped = (typed for theirs, typed in pairs if theirs == received != typed)
        return next((" ".join(typed.split()) for typed in swapped), received)  # a tool is given text with even spaces


class Gloss(_EnglishOfItalian):
    """The English that the author of an Italian world has supplied for its readers. It cannot be played.

    A name or a value with no English stays as it is. A prompt, a description or a ko with none is empty.
    """

    def __init__(self, world: World) -> None:
        super().__init__(world, "en")
        self._words = world.glossary() if callable(world.glossary) else world.glossary

    @property
    def is_empty(self) -> bool:
        world = self.world
        glosses = [world.gloss, *(tool.gloss for tool in world.tools), *(task.gloss for task in world.tasks)]
        return not (self._words or any(glosses))

    @cached_property
    def tools(self) -> Sequence[Tool]:
        return [
            replace(tool, description=tool.gloss, parameters=tuple(map(self._parameter, tool.parameters)))
            for tool in self.world.tools
        ]

    def _parameter(self, parameter: Parameter) -> Parameter:
        words = self._words
        english = words.get(parameter.description) or words.get(parameter.own_words) or words.get(parameter.name, "")
        return parameter.in_english(english)

    def name(self, name: str) -> str:
        return self._words.get(name, name)

    def _word(self, field: str, word: str) -> str:
        return self.name(word)

    def from_world(self, call: Call) -> Call:
        return Call(self.name(call.tool), self.value("", call.args), call.id)

    def explain(self, refusal: Refusal, sent: Call, cause_only: bool = False) -> str:
        if not isinstance(source := refusal.source, Sentences):
            return super().explain(refusal, sent, cause_only)
        if cause_only and source.fix != "":  # the gloss would give away the fix
            return ""
        return source.fill(source.gloss, refusal.facts, "en") or self._words.get(refusal.text, "")


def _replacing(words: Mapping[str, str]) -> Callable[[str], str]:
    """Returns a function that replaces each of the words where it stands whole in a text.

    It leaves alone a quotation of the player's, and a proper name of two words such as "Anna Roma".
    """
    kept = r"“[^”]{0,400}”|(?<=[a-z] )[A-Z][a-z]+ [A-Z][a-z]+\b"
    pattern = re.compile(rf"{kept}|\b(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})\b")
    return lambda text: pattern.sub(lambda found: words.get(found[0], found[0]), text)


def _swapping(words: Mapping[str, str], key: Callable[[str], str] = str) -> Callable[[str], str]:
    """Returns a function that turns each word into its translation, and each translation into its word.

    Going both ways makes the editions equally strict: "Milano" is unknown in English, as "Milan" is in Italian.
    """
    pairs = [pair for word, english in words.items() if word != english for pair in ((word, english), (english, word))]
    others = {key(word): other for word, other in pairs}
    return lambda word: others.get(key(word), word)


def languages_of(world: World) -> tuple[Language, ...]:
    """Returns the languages in which a world can be played, its own first."""
    return (world.language, "en") if world.text else (world.language,)


@lru_cache(maxsize=64)
def edition_of(world: World, language: Language) -> Edition:
    """Returns a world's edition in a language, or raises UsageError if it has none."""
    if language == world.language:
        return Edition(world, language)
    if language != "en" or world.text is None:
        own = LANGUAGE_NAMES[world.language]
        raise UsageError(f"{world.id} is written only in {own}: play it in the language {world.language}.")
    return Translation(world, world.text)


@lru_cache(maxsize=64)
def gloss_of(world: World, language: Language) -> Edition | None:
    """Returns the English edition to show beside a session in a language, or None if it needs none or has none."""
    if language == "en":
        return None
    if world.text:
        return edition_of(world, "en")
    gloss = Gloss(world)
    return None if gloss.is_empty else gloss
