"""Loads what `--world` names: Python files of worlds, task files, and folders of task files."""

from pathlib import Path

from banco.envs.catalog import registry
from banco.envs.catalog.task_files import MAX_BYTES
from banco.envs.contract.errors import BancoError, UsageError, WorldError
from banco.sessions import toml

LOADED: list[Path] = []
"""The files that this process has loaded, so that a process that works for it can load the same."""


def load(*paths: str | Path) -> list[str]:
    """Makes the worlds and tasks of these files and folders known in this process, and returns their ids.

    Python files are run first, since a task file may add to one of their worlds. Nothing in a folder is run.
    """
    files = dict.fromkeys(file for path in paths for file in _files_of(Path(path).expanduser().resolve()))
    ids = [world.id for file in files if not _is_task_file(file) for world in registry.load(file)]
    for file in filter(_is_task_file, files):
        try:
            ids.append(registry.add_task(toml.read(file, MAX_BYTES), file).id)
        except BancoError as error:
            raise WorldError(f"{file}: {error}") from None
    LOADED.extend(file for file in files if file not in LOADED)
    return ids


def _files_of(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if _is_task_file(file) and not file.name.startswith("."))
    if not files:
        raise UsageError(f"The folder {path} holds no .toml task file. Name a Python world by its file.")
    return files


def _is_task_file(file: Path) -> bool:
    return file.suffix.lower() == ".toml"
