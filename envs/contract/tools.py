"""Turns a typed function into a tool. Its schema, its checks and a person's form all come from the signature."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from banco.envs.contract.arguments import KINDS, ArgumentType, list_of, one_of
from banco.envs.contract.errors import WorldError, defined_at, prints_aside
from banco.envs.contract.ko import Ko
from banco.envs.contract.results import KEYS, STATUS, Language
from banco.envs.contract.results import Result as Result
from banco.envs.contract.state import State, plain
from banco.envs.contract.wording import SHARED_TEXT, WorldText, echo


@dataclass(frozen=True, slots=True)
class Parameter:
    """One argument that a tool takes."""

    name: str
    kind: ArgumentType
    description: str
    required: bool

    @property
    def own_words(self) -> str:
        """The description as its author wrote it, without the format that Banco adds."""
        return self.description.removesuffix(f"({self.kind.hint})").rstrip()

    def in_english(self, description: str) -> "Parameter":
        """Returns the parameter with an English description, and with its format in English."""
        kind = replace(self.kind, hint=SHARED_TEXT.tables("en")["names"].get(self.kind.hint, self.kind.hint))
        return replace(self, kind=kind, description=_with_format(description, kind))

    def read(self, value: Any) -> Any:
        """Returns a value as the tool takes it, or raises a ko."""
        try:
            return self.kind.read(value)
        except ValueError:
            raise Ko("bad-argument", SHARED_TEXT, name=self.name, expected=self.kind.expected, typed=value) from None


@dataclass(frozen=True, eq=False)
class Tool:
    """Something that a player can call. It is made by `@reads` or `@writes`."""

    name: str
    description: str
    parameters: tuple[Parameter, ...]
    function: Callable[..., Any]
    writes: bool
    english: Callable[[], Mapping[str, str]]
    """Loads the tool's English texts, `description` and `did`."""
    language: Language = "it"
    """The language of its world, which decides the key that its results may not have."""

    def in_english_world(self) -> "Tool":
        """Returns the tool as a world that is written in English offers it, with its formats in English."""
        parameters = tuple(parameter.in_english(parameter.own_words) for parameter in self.parameters)
        return replace(self, parameters=parameters, language="en")

    @property
    def gloss(self) -> str:
        """The description in English."""
        return self.english().get("description", "")

    @property
    def did(self) -> str:
        """An English template, filled from a result, that says what a call did."""
        return self.english().get("did", "")

    @property
    def schema(self) -> dict[str, Any]:
        """The tool's name, description and JSON Schema, as a model is given them."""
        properties = {
            p.name: {**plain(p.kind.schema), **({"description": p.description} if p.description else {})}
            for p in self.parameters
        }
        required = [p.name for p in self.parameters if p.required]
        return {
            "name": self.name,
            "description": self.description,
            "parameters": {
                "type": "object",
                "properties": properties,
                "required": required,
                "additionalProperties": False,
            },
        }

    def read(self, args: Any) -> dict[str, Any]:
        """Returns the arguments as the function takes them, or raises a ko."""
        names = [p.name for p in self.parameters]
        if not isinstance(args, dict):
            raise Ko("not-an-object", SHARED_TEXT, valid=names)
        if unknown := [name for name in args if name not in names]:
            raise Ko("unknown-argument", SHARED_TEXT, typed=min(unknown, key=echo), valid=names)
        if missing := [p.name for p in self.parameters if p.required and args.get(p.name) is None]:
            raise Ko("missing-argument", SHARED_TEXT, names=missing)
        return {p.name: p.read(args[p.name]) for p in self.parameters if p.required or not _is_blank(args.get(p.name))}

    def run(self, state: State, args: Any) -> tuple[State, dict[str, Any]]:
        """Returns the state after a call and the data of its result, or raises a ko."""
        with prints_aside():
            returned = self.function(state, **self.read(args))
        status = KEYS[self.language].status
        match returned if self.writes else (state, returned):
            case State() as after, Mapping() as result if STATUS not in result and status not in result:
                try:
                    return after, plain(result)
                except TypeError as error:
                    mistake = f"returned what it cannot: {error}"
            case State(), Mapping() as result:
                key = status if status in result else STATUS
                mistake = f'may not set "{key}": raise Ko(code, text) to refuse a call, or give the key another name'
            case _:
                mistake = "must return (new_state, {…})" if self.writes else "reads, so it must return only a dict"
        raise WorldError(f"{defined_at(self.function)}: the tool {self.name} {mistake}.")


def reads(description: str | WorldText, gloss: str = "") -> Callable[[Callable[..., Result]], Tool]:
    """Declares a tool `(state, …) -> result`. Players get `description`, and `gloss` is its English.

    A built-in tool passes only its world's `TEXT`, which holds all of its words.
    """
    return _tool_decorator(description, {"description": gloss}, writes=False)


def writes(
    description: str | WorldText, gloss: str = "", did: str = ""
) -> Callable[[Callable[..., tuple[State, Result]]], Tool]:
    """Declares a tool `(state, …) -> (state, result)`. `did`, filled from the result, says what a call did."""
    return _tool_decorator(description, {"description": gloss, "did": did}, writes=True)


def _tool_decorator(
    text: str | WorldText, english: Mapping[str, str], writes: bool
) -> Callable[[Callable[..., Any]], Tool]:
    if not isinstance(text, str | WorldText):
        raise WorldError('A tool needs a description for its players, as in @reads("Elenca i libri.").')

    def declare(function: Callable[..., Any]) -> Tool:
        name = function.__name__
        if isinstance(text, str):
            return Tool(name, text, _parameters(function, {}), function, writes, lambda: english)
        entry = text.tables("it")["tools"][name]
        parameters = _parameters(function, entry.get("arguments", {}))
        return Tool(name, entry["description"], parameters, function, writes, lambda: text.tables("en")["tools"][name])

    return declare


def _parameters(function: Callable[..., Any], descriptions: Mapping[str, str]) -> tuple[Parameter, ...]:
    """Returns the arguments that follow the state. One that `descriptions` lacks is described by its type hint."""
    tool, hints = function.__name__, get_type_hints(function, include_extras=True)
    declared = list(inspect.signature(function).parameters.values())
    if not declared or hints.get(declared[0].name, State) is not State:
        raise WorldError(f"The first argument of the tool {tool} must be the state.")
    return tuple(_parameter(tool, p, hints.get(p.name), descriptions.get(p.name)) for p in declared[1:])


def _parameter(tool: str, declared: inspect.Parameter, hint: Any, description: str | None) -> Parameter:
    kind, annotation = _read_hint(hint)
    if kind is None or declared.kind not in (declared.POSITIONAL_OR_KEYWORD, declared.KEYWORD_ONLY):
        kinds = ", ".join([*(known.__name__ for known in KINDS), "Count", "Amount"])
        more = "a Literal[…] of texts or of whole numbers, or a list[…] of one of those"
        raise WorldError(f"The argument {declared.name} of the tool {tool} needs one of these types: {kinds}, {more}.")
    description = _with_format(description or annotation, kind)
    return Parameter(declared.name, kind, description, required=declared.default is declared.empty)


def _with_format(description: str, kind: ArgumentType) -> str:
    """Returns a description that gives the format of a date or a time, since in the mute twin no ko would."""
    has_format = kind.element["type"] == "string" and "enum" not in kind.element
    return f"{description} ({kind.hint})".strip() if has_format and kind.hint not in description else description


def _read_hint(hint: Any) -> tuple[ArgumentType | None, str]:
    """Returns the argument type that a type hint stands for, if any, and the description in its `Annotated`."""
    metadata: list[Any] = []
    while get_origin(hint) in (Annotated, Union, UnionType):
        first, *rest = (part for part in get_args(hint) if part is not NoneType)
        if get_origin(hint) is not Annotated and rest:
            break
        hint, metadata = first, metadata + rest
    kind = next((item for item in metadata if isinstance(item, ArgumentType)), KINDS.get(hint))
    description = next((item for item in metadata if isinstance(item, str)), "")
    if get_origin(hint) is Literal:
        kind = one_of(get_args(hint))
    elif get_origin(hint) is list and len(get_args(hint)) == 1:
        element, element_description = _read_hint(*get_args(hint))
        kind = list_of(element) if element and "items" not in element.schema else None
        description = description or element_description
    return kind, description


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
