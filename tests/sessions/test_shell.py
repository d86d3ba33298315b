"""Quoting and splitting command lines, by the rules of both families of systems."""

import random
import subprocess

import pytest

from banco.sessions import shell


def random_words(alphabet):
    dice = random.Random(0)
    for _ in range(500):
        yield ["banco", *("".join(dice.choices(alphabet, k=dice.randrange(6))) for _ in range(3))]


def test_windows_splitting_undoes_the_joining_of_subprocess():
    for words in random_words("a \t\\\\\"'è&"):
        assert shell.split(subprocess.list2cmdline(words), windows=True) == words


@pytest.mark.parametrize("windows", [False, True])
def test_a_suggested_command_splits_into_its_words(windows):
    for words in random_words("a \\'è&;@,("):
        assert shell.split(shell.join(words, windows), windows) == words


def test_a_windows_path_keeps_its_backslashes():
    command = r'"C:\Program Files\py.exe" .\l' + "'agente.py"
    assert shell.split(command, windows=True) == [r"C:\Program Files\py.exe", r".\l'agente.py"]


def test_an_open_quote_is_an_error():
    with pytest.raises(ValueError, match="No closing quotation"):
        shell.split('python "agent.py', windows=True)


@pytest.mark.parametrize(
    ("words", "command"),
    [
        (["banco", "--db", r"C:\dati\a.db", "bot:hasty"], r"banco --db C:\dati\a.db bot:hasty"),
        (["banco", "cmd:python a.py", "mcp>=2", "@base"], 'banco "cmd:python a.py" "mcp>=2" "@base"'),
        (["banco", "l'$(uno)"], "banco 'l''$(uno)'"),
        ([r"C:\Program Files\python.exe", "-m", "pip"], r'& "C:\Program Files\python.exe" -m pip'),
    ],
)
def test_a_command_for_powershell(words, command):
    assert shell.join(words, windows=True) == command


def test_setting_a_variable():
    assert shell.set_variable("A", "1-b", windows=True) == '$env:A="1-b"'
    assert shell.set_variable("A", "1-b", windows=False) == "export A=1-b"
