"""Loads users' worlds from a file or an installed package, and reports each mistake with its file and line."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType

from banco.envs.contract.errors import BancoError, WorldError, prints_aside, warn
from banco.envs.contract.world import World

ENTRY_POINTS = "banco.worlds"
_roots: set[Path] = set()
"""The files and packages that worlds have come from."""


def in_file(file: Path) -> list[World]:
    """Runs a Python file and returns its worlds. The path must come from the user, never from stored data."""
    _roots.add(file)
    source = file.read_bytes()
    with traced(str(file)):
        if b"\0" in source:
            raise WorldError("not UTF-8 text: save it as UTF-8.")
        return _worlds_of(run_as_module(f"banco_world_{len(_roots)}", file, source))


def run_as_module(name: str, file: Path, source: bytes) -> ModuleType:
    """Runs the source of a file as a module. An import would leave a `__pycache__`, and might use a stale one."""
    spec = ModuleSpec(name, SourceFileLoader(name, str(file)))
    module = sys.modules[name] = module_from_spec(spec)
    module.__file__ = str(file)
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module


def load_installed(register: Callable[[World], None]) -> None:
    """Registers the worlds of installed packages. A broken package is skipped with a warning."""
    from importlib.metadata import entry_points

    for entry in sorted(entry_points(group=ENTRY_POINTS)):
        origin = f"The {ENTRY_POINTS} entry point {entry.name} = {entry.value}"
        try:
            with traced(origin):
                if spec := find_spec(entry.module.partition(".")[0]):
                    _roots.update(map(Path, spec.submodule_search_locations or [str(spec.origin)]))
                for world in _worlds_of(entry.load()):
                    register(world)
        except WorldError as error:
            warn(f"{str(error).rstrip('.')}. Until its package is mended or removed, {entry.name} is left out.")


@contextmanager
def traced(origin: str) -> Iterator[None]:
    """Turns any exception into a one-line WorldError that starts with its file and line, or else with `origin`."""
    try:
        with prints_aside():
            yield
    except (Exception, SystemExit) as error:
        message = _message_of(error)
        raise WorldError(
            explain(error) or (message if message.startswith(origin) else f"{origin}: {message}")
        ) from error


def explain(error: BaseException) -> str | None:
    """Returns `file:line: message` for an error that passed through a user's world, or None for any other."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    user_places = [f"{file}:{line}" for file, line in places if any(map(Path(file).is_relative_to, _roots))]
    return f"{user_places[-1]}: {_message_of(error)}" if user_places else None


def _message_of(error: BaseException) -> str:
    if isinstance(error, BancoError):
        return str(error)
    return f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"


def _worlds_of(loaded: object) -> list[World]:
    values = vars(loaded).values() if isinstance(loaded, ModuleType) else [loaded]
    if worlds := list(dict.fromkeys(value for value in values if isinstance(value, World))):
        return worlds
    raise WorldError("it holds no world: end it with WORLD = World(…).")
