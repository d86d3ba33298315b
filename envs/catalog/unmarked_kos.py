"""Finds a ko in a user's own world that does not mark its cause and its fix, before any player meets it.

It reads the source of the tools, and of the functions and classes that they name. A ko that it cannot see, such as one
raised through a table of functions, is still refused when it is met.
"""

import ast
import inspect
import sysconfig
import textwrap
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from banco.envs.contract.ko import Ko, choose, unmarked
from banco.envs.contract.wording import WorldText
from banco.envs.contract.world import World


@lru_cache(maxsize=64)
def require_marked(world: World) -> None:
    """Raises UsageError if the source of a world's tools has a ko with no `fix=`."""
    if world.text is None:
        seen: set[int] = set()
        for tool in world.tools:
            for ko in _unmarked_in(tool.function, seen):
                raise unmarked(ko, world.id)


def _unmarked_in(function: Any, seen: set[int]) -> Iterator[str]:
    """Yields the code and the place of each unmarked ko in a function, and in whatever it names."""
    function = inspect.unwrap(function)
    if id(function) in seen:
        return
    seen.add(id(function))
    if inspect.isclass(function):
        for method in filter(inspect.isfunction, vars(function).values()):
            yield from _unmarked_in(method, seen)
        return
    if not inspect.isfunction(function) or _is_library(function):
        return
    try:
        lines, first_line = inspect.getsourcelines(function)
        tree = ast.parse(textwrap.dedent("".join(lines)))
        scope = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    except (OSError, SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and (code := _unmarked_code(node, scope)):
            yield f"{code} at {function.__code__.co_filename}:{first_line + node.lineno - 1}"
        elif callable(named := _value_of(node, scope)):
            yield from _unmarked_in(named, seen)


def _is_library(function: Any) -> bool:
    """Returns whether a function is part of Banco's contract or of Python, so that it raises no ko of the world's."""
    file, paths = function.__code__.co_filename, sysconfig.get_paths()
    is_standard = file.startswith(paths["stdlib"]) and not file.startswith(paths["purelib"])
    return is_standard or (function.__module__ or "").startswith("banco.envs.contract")


def _unmarked_code(call: ast.Call, scope: Mapping[str, Any]) -> str | None:
    """Returns words that name the ko if this is a call of `Ko` or `choose` that does not mark its parts."""
    called = _value_of(call.func, scope)
    if called is not Ko and called is not choose:
        return None
    given = dict(zip(("code", "text"), call.args[2 if called is choose else 0 :], strict=False))
    given |= {keyword.arg or "**": keyword.value for keyword in call.keywords}
    code, text = (_value_of(given.get(name), scope) for name in ("code", "text"))
    lists_valid_names = called is choose and isinstance(text, str) and "{valid" in text
    if isinstance(text, WorldText) or (given.keys() & {"fix", "**"} and not lists_valid_names):
        return None
    return f"its ko {code}" if isinstance(code, str) else "its ko"


def _value_of(node: ast.AST | None, scope: Mapping[str, Any]) -> Any:
    """Returns the value of a constant, a name or an attribute of a module, or None for any other expression."""
    if isinstance(node, ast.Attribute) and inspect.ismodule(module := _value_of(node.value, scope)):
        return getattr(module, node.attr, None)
    if isinstance(node, ast.Name):
        return scope.get(node.id)
    return node.value if isinstance(node, ast.Constant) else None
