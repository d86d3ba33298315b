"""Replaces a site's files in its folder, and touches nothing else there.

The folder has a manifest of the files that Banco wrote. A new site is first written whole in a hidden subfolder. The
manifest names each file before it is moved into place, and until after it is deleted, so whenever a build is killed the
next one knows what is its own.
"""

import errno
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from banco.envs.contract.errors import BancoError, UsageError
from banco.sessions.store.file_lock import locked

MANIFEST, WORKSPACE = ".banco-site", ".banco-build"
_HEADING = "# Banco wrote these files, and replaces or deletes them when it builds this site again."
_MADE_BY_FILE_MANAGERS = (".DS_Store", "desktop.ini", "Thumbs.db")
"""The hidden files that macOS and Windows put in a folder that its owner sees as empty."""
_ADDRESS = re.compile(r"[a-z0-9][\w.-]*(?:/[a-z0-9][\w.-]*)*", re.ASCII)
"""A line of the manifest with any other form is ignored, so none can lead out of the folder or into `.git`."""


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yields an empty folder to write a site in, and then moves that site into `folder`, unless writing it failed."""
    try:
        _take(folder)
        with _workspace(folder) as workspace:
            draft = workspace / "site"
            draft.mkdir()
            yield draft
            _move_in(draft, folder)
    except BlockingIOError:
        raise BancoError(f"Another Banco is building the site in {folder}. Wait for it to finish.") from None
    except PermissionError as error:  # Windows also says this of a file that another program has open
        raise BancoError(
            f"Cannot write {error.filename2 or error.filename or folder}: {error.strerror}. Close any program that has "
            "it open or mend its permissions, and build the site again."
        ) from error
    except OSError as error:
        fix = "Free some space, and build it again" if error.errno == errno.ENOSPC else "Name another folder"
        raise BancoError(f"Cannot write the site in {folder}: {error.strerror or error}. {fix}.") from error


def _take(folder: Path) -> None:
    """Makes sure that the folder holds a site. It starts one only where there is nothing else."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Name a new or empty folder for the site.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in (MANIFEST, WORKSPACE, f"{WORKSPACE}/lock"):
        _refuse_link(folder / name)
    if (folder / MANIFEST).is_file():
        return
    if any(path.name not in _MADE_BY_FILE_MANAGERS for path in folder.iterdir()):
        raise UsageError(f"{folder} holds files, and is not a site that Banco made. Name a new or empty folder.")
    (folder / MANIFEST).touch()


@contextmanager
def _workspace(folder: Path) -> Iterator[Path]:
    """Yields the hidden subfolder, with nothing left of a killed build, and keeps other builds out meanwhile."""
    workspace = folder / WORKSPACE
    workspace.mkdir(exist_ok=True)
    with ExitStack() as stack:
        if sys.platform == "win32":  # it deletes no open file, so the lock goes once no build holds it
            stack.callback(_remove, workspace)
        stack.enter_context(locked(workspace / "lock"))
        if (workspace / "site").exists():
            shutil.rmtree(workspace / "site")
        try:
            yield workspace
        finally:
            shutil.rmtree(workspace / "site", ignore_errors=True)
            _remove(workspace)


def _remove(workspace: Path) -> None:
    with suppress(OSError):  # an empty lock does no harm
        (workspace / "lock").unlink()
        workspace.rmdir()


def _move_in(draft: Path, folder: Path) -> None:
    lines = (folder / MANIFEST).read_text("utf-8", "replace").splitlines()
    old, new = set(filter(_ADDRESS.fullmatch, lines)), set(_files(draft))
    old_folders, new_folders = _folders(old), _folders(new)
    for name in sorted(old_folders | new_folders):
        _refuse_link(folder / name)
    in_the_way = [name for name in new_folders if (folder / name).is_file()]
    in_the_way += [address for address in new - old if os.path.lexists(folder / address)]
    if in_the_way:
        raise UsageError(
            f"The site needs {folder / min(in_the_way)}, which Banco did not write. Move it, and build the site again."
        )
    _write_manifest(draft, folder, old | new)
    for address in old - new:  # first, so that a file which cannot be replaced keeps no withdrawn session in the site
        if not (folder / address).is_dir():
            (folder / address).unlink(missing_ok=True)
    for name in sorted(new_folders):
        (folder / name).mkdir(exist_ok=True)
    for address in sorted(new, key=lambda address: "/" not in address):  # the front pages last, once their links work
        (draft / address).replace(folder / address)
    for name in sorted(old_folders - new_folders, reverse=True):
        with suppress(OSError):  # it holds something of the author's
            (folder / name).rmdir()
    _write_manifest(draft, folder, new)


def _files(draft: Path) -> Iterator[str]:
    for parent, _, names in os.walk(draft):
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(draft).parts)
        yield from (prefix + name for name in names)


def _folders(addresses: Iterable[str]) -> set[str]:
    """Returns every folder on the way to these files."""
    parents = {address.rpartition("/")[0] for address in addresses} - {""}
    return parents and parents | _folders(parents)


def _refuse_link(path: Path) -> None:
    # A junction on Windows leads elsewhere too, but is not a symbolic link.
    if path.is_symlink() or path.resolve() != path.parent.resolve() / path.name:
        raise UsageError(f"{path} is a link, which Banco does not follow. Remove it, and build the site again.")


def _write_manifest(draft: Path, folder: Path, addresses: Iterable[str]) -> None:
    with (draft / MANIFEST).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{text}\n" for text in (_HEADING, *sorted(addresses)))
        file.flush()
        os.fsync(file.fileno())
    (draft / MANIFEST).replace(folder / MANIFEST)
