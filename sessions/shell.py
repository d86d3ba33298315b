"""Writes commands for a user to paste, and splits the ones that a user typed, by the rules of their system.

On Windows, commands are written for PowerShell, and in a form that cmd.exe also reads wherever there is one.
"""

import re
import shlex
import sys
from collections.abc import Iterable

_WINDOWS = sys.platform == "win32"


def quote(word: str, windows: bool = _WINDOWS) -> str:
    """Returns a word as it must be typed for a program to receive it unchanged."""
    if not windows:
        return shlex.quote(word)
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    if not re.search(r'[$`"“”„]', word):  # PowerShell acts on these even between double quotes
        return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


def join(words: Iterable[str], windows: bool = _WINDOWS) -> str:
    """Returns the command line that runs a program with its arguments."""
    command = " ".join(quote(word, windows) for word in words)
    return f"& {command}" if windows and command.startswith(("'", '"')) else command  # else PowerShell sees a string


def set_variable(name: str, value: str, windows: bool = _WINDOWS) -> str:
    """Returns the command that sets an environment variable to a value that needs no escaping."""
    return f'$env:{name}="{value}"' if windows else f"export {name}={value}"


def split(command: str, windows: bool = _WINDOWS) -> list[str]:
    """Splits a command line into words. Raises ValueError if a quote is left open.

    On Windows only double quotes group words, and a backslash is an escape only in front of one.
    """
    if not windows:
        return shlex.split(command)
    words: list[str] = []
    is_quoted = is_in_word = False
    for piece in re.findall(r'\\*"|\\+|[ \t]|[^\\" \t]+', command):
        if piece in " \t" and not is_quoted:
            is_in_word = False
            continue
        if not is_in_word:
            words.append("")
            is_in_word = True
        if piece.endswith('"'):
            backslashes, is_escaped = divmod(len(piece) - 1, 2)
            words[-1] += "\\" * backslashes + '"' * is_escaped
            is_quoted ^= not is_escaped
        else:
            words[-1] += piece
    if is_quoted:
        raise ValueError("No closing quotation")
    return words
