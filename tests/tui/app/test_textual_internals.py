"""Only `textual_internals` uses or overrides Textual's private names, whether on purpose or by a clash of names."""

import ast
import importlib
import inspect
import re
from functools import cache
from pathlib import Path

import pytest
from textual.widgets import OptionList

ROOT = Path(__file__).parents[3]
INTERNALS = ROOT / "tui/widgets/textual_internals.py"
FILES = [file for package in ("app", "screens", "widgets") for file in (ROOT / "tui" / package).rglob("*.py")]
PRIVATE = re.compile(r"_[a-z]\w*")
OF_NAMED_TUPLES = {"_replace", "_asdict", "_fields"}


@cache
def names_in_textual(module_name, class_name):
    """Returns what a class of Textual's defines: in its body, or on `self` in any method."""
    module = importlib.import_module(module_name)
    body = re.search(rf"^class {class_name}\b.*?(?=^(class|def) |\Z)", inspect.getsource(module), re.S | re.M)[0]
    return {*vars(getattr(module, class_name)), *re.findall(r"self\.(_\w+)", body)}


def private_uses(source, namespace):
    """Returns the private names in `source` that belong to Textual, or to any object other than `self`."""
    tree, uses = ast.parse(source), set()
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(module=str(module)) if module.startswith("textual"):
                uses |= {*module.split("."), *(alias.name for alias in node.names)}
            case ast.Import():
                uses |= {part for alias in node.names for part in alias.name.split(".")}
            case ast.Attribute(value=owner, attr=name) if ast.unparse(owner) != "self":
                uses.add(name)
            case ast.Constant(value=str(text)):  # as given to getattr or watch
                uses.add(text)
    for definition in tree.body:
        if isinstance(definition, ast.ClassDef):
            cls = namespace[definition.name]
            bases = [base for base in cls.__mro__ if base.__module__.startswith("textual.")]
            inherited = set().union(*(names_in_textual(base.__module__, base.__name__) for base in bases))
            nodes = list(ast.walk(definition))
            uses |= inherited & {
                *(node.attr for node in nodes if isinstance(node, ast.Attribute)),
                *(node.name for node in definition.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)),
                *(node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)),
            }
    return set(filter(PRIVATE.fullmatch, uses)) - OF_NAMED_TUPLES


def test_no_other_file_uses_a_private_name_of_textual():
    uses = {}
    for file in FILES:
        module = importlib.import_module(".".join(["banco", *file.relative_to(ROOT).with_suffix("").parts]))
        if names := private_uses(file.read_bytes(), vars(module)):
            uses[file] = names
    assert {"_compositor", "_fatal_error", "_heights", "_position_to_cell"} <= uses.pop(INTERNALS)
    assert uses == {}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("from textual._compositor import Compositor", {"_compositor"}),
        ("app._exit", {"_exit"}),
        ("getattr(app, '_exit')", {"_exit"}),
        ("class Mine:\n def _update_lines(self): ...", {"_update_lines"}),
        ("class Mine:\n def f(self): self._name = self._mine = 1", {"_name"}),
    ],
)
def test_each_way_of_using_one_is_noticed(source, expected):
    assert private_uses(source, {"Mine": OptionList}) == expected
