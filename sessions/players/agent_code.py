"""Reads the name of a `python:` or `cmd:` player, and finds and digests the files that hold its code."""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from banco.envs.contract.errors import UsageError
from banco.sessions import shell
from banco.sessions.players.environment import KeyFilter, command_environment

Files = tuple[tuple[str, str], ...]
"""Pairs of a file's name and the digest of its content."""
_SCRIPTS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".lua", ".ps1", ".bat", ".cmd")
_OUTPUTS = (".log", ".out", ".jsonl", ".db", ".sqlite")
"""A file with such a suffix is more likely written by the agent than a part of it."""
_DIGESTED_BYTES = 2**25
"""A larger file, such as a model's weights, is known by its size and its beginning."""


def file_and_function(text: str) -> tuple[str, str]:
    """Splits `FILE:FUNCTION`."""
    file, _, function = text.rpartition(":")
    if not (file and function.isidentifier()):
        raise UsageError("A Python player is python:FILE:FUNCTION, such as python:my_agent.py:play.")
    return file, function


def words_of(command: str) -> list[str]:
    """Splits a command into words as a shell would. Of a shell's expansions, it makes only that of `~`."""
    try:
        words = shell.split(command)
    except ValueError as error:
        raise UsageError(f"The player's command cannot be read ({str(error).lower()}): check its quotes.") from None
    if not (words and words[0]) or "\0" in command:
        raise UsageError("A command player is cmd:COMMAND, such as 'cmd:python my_agent.py'.")
    return [os.path.expanduser(word) for word in words]  # noqa: PTH111 (most words are not paths)


def require_no_key(command: str) -> None:
    """Raises if a command holds a key, because the command is stored with each session."""
    with_values_attached = re.sub(r"(--[\w-]+)\s+", r"\1=", command)
    if KeyFilter.of_environment().hide(with_values_attached) != with_values_attached:
        raise UsageError("The player's command seems to hold a key, and is stored: pass keys in the environment.")


def path_of(file: str, folder: str | None) -> Path:
    return Path(folder or "", os.path.expanduser(file))  # noqa: PTH111 (Path's raises for an unknown user)


def problem_with(provider: str, text: str, folder: str | None) -> str | None:
    """Returns why the player's file or program cannot be run, with the fix, or None."""
    if provider == "python":
        path = path_of(file_and_function(text)[0], folder)
        return None if digest_of(path) else f"there is no readable file {path}"
    program, *arguments = words_of(text)
    if program_of(program, folder) is None:
        if digest_of(path_of(program, folder)):
            or_else = "" if sys.platform == "win32" else ", or use ./ and `chmod +x`"
            return f"{program} is not a program, so put its interpreter first{or_else}"
        return f"there is no program {program}" + (", and no shell reads the command" if "=" in program else "")
    # An interpreter would start and then fail, and a typing mistake would count as the agent's crash in every session.
    script = arguments[0] if arguments else ""
    is_interpreter = re.fullmatch(r"(py|python[\d.]*|(ba|z|da)?sh|node|ruby|perl)(\.exe)?", Path(program).name)
    if is_interpreter and script.endswith(_SCRIPTS) and not digest_of(path := path_of(script, folder)):
        return f"there is no readable file {path}"
    return None


def files_of(provider: str, text: str, folder: str | None) -> Files:
    """Returns the digests of a function's file, or of the files that a command names."""
    names = [file_and_function(text)[0]] if provider == "python" else _possible_files(words_of(text), folder)
    digests = ((name, digest_of(path_of(name, folder))) for name in dict.fromkeys(names))
    return tuple((name, digest) for name, digest in digests if digest)


def edited_script(files: Files, folder: str | None) -> str | None:
    """Returns the name of a script or program that no longer has its digest. Other files may be the agent's output."""
    for name, digest in files:
        path = path_of(name, folder)
        if (name.endswith(_SCRIPTS) or _starts_as_script(path)) and digest_of(path) != digest:
            return name
    return None


def digest_of(path: Path) -> str | None:
    """Returns a short hash of a file's content, or None if it is not a readable file."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            size = path.stat().st_size
            return hashlib.sha256(b"%d %b" % (size, file.read(min(size, _DIGESTED_BYTES)))).hexdigest()[:16]
    except (OSError, ValueError):
        return None


def program_of(word: str, folder: str | None) -> str | None:
    """Returns the path of the program that a command's first word names, or None."""
    name = str(path_of(word, folder).absolute()) if _is_path(word) else word
    return shutil.which(name, path=command_environment()["PATH"])


def _is_path(word: str) -> bool:
    return "/" in word or os.sep in word


def _possible_files(words: list[str], folder: str | None) -> Iterator[str]:
    """Yields whatever in a command may name one of the agent's files."""
    program = words[0]
    if _is_path(program) and not Path(program).name.startswith("python"):
        yield program
    elif (found := program_of(program, folder)) and _starts_as_script(Path(found)):
        yield found  # an installed binary is left out, since it is usually an interpreter
    for previous, word in pairwise(words):
        if previous == "-m" and re.fullmatch(r"\w+(\.\w+)*", word):
            module = word.replace(".", "/")
            package = path_of(module, folder)
            yield f"{module}.py"
            yield from sorted(f"{module}/{file.relative_to(package)}" for file in package.rglob("*.py"))
        parts = [word, *re.split(r"[\s=;'\"]+", word)]  # as in --prompt=FILE, or sh -c 'python FILE'
        yield from (part for part in parts if part and not part.endswith(_OUTPUTS) and not part.startswith("/dev/"))


def _starts_as_script(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(2) == b"#!"
    except OSError:
        return False
