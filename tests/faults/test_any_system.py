"""What differs between Linux, macOS and Windows, through the real command. These tests use no shell and no signal."""

import json
import os
import socket
import subprocess
import sys

import pytest

from banco.sessions import shell

pytestmark = pytest.mark.slow
BANCO = [sys.executable, "-c", "from banco.tui.cli import main; main()"]
AGENT = f"""
import subprocess, sys
assert "ordin" in sys.stdin.read()
subprocess.run({BANCO!r} + ["call", "giacenze"], check=True, stdout=sys.stderr)
print("Già fatto ✓", sys.argv[1], sep="\\n")
"""
LINGERING = """
import subprocess, sys
child = "import socket, sys; s = socket.create_connection(('127.0.0.1', sys.argv[1])); print(flush=True); s.recv(1)"
process = subprocess.Popen([sys.executable, "-c", child, sys.argv[1]], stdout=subprocess.PIPE)
process.stdout.readline()
if sys.argv[2] != "exits":
    process.wait()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "città mia").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("BANCO_DB", str(folder / "banco.db"))
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    return folder


def banco(*words, status=0, **environment):
    done = subprocess.run([*BANCO, *words], input=b"", capture_output=True, env=os.environ | environment, check=False)
    assert done.returncode == status, done.stderr
    return done.stdout


def run_of(folder, source, *arguments):
    """Writes an agent, and returns the words of the command that plays one session with it."""
    (script := folder / "my agent.py").write_text(source, "utf-8")
    command = shell.join([sys.executable, str(script), *arguments]).removeprefix("& ")
    return "run", "M8", "--player", f"cmd:{command}"


def test_a_command_plays_with_its_arguments_and_its_accents(folder):
    banco(*run_of(folder, AGENT, r"a\b c"))
    record = banco("export").decode()
    assert json.dumps("Già fatto ✓\na\\b c") in record and '"giacenze"' in record


@pytest.mark.parametrize(
    ("source", "label"),
    [("raise SystemExit(3)", "exited with status 3"), ("while True: print('x' * 9999)", "more than 1 MiB")],
)
def test_a_command_that_goes_wrong_fails_its_session(folder, source, label):
    banco(*run_of(folder, source), status=1)
    assert label in banco("export").decode()


@pytest.mark.parametrize("ending", ["exits", "times out", "Banco is killed"])
def test_what_a_command_started_ends_with_it(folder, ending):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        words = run_of(folder, LINGERING, str(server.getsockname()[1]), ending)
        limit = ["--timeout", "5"] if ending == "times out" else []
        with subprocess.Popen([*BANCO, *words, *limit]) as run, server.accept()[0] as child:
            if ending == "Banco is killed":
                run.kill()
            child.settimeout(60)
            with pytest.raises((EOFError, ConnectionResetError)):
                if not child.recv(1):
                    raise EOFError


def test_redirected_output_is_whole_in_any_encoding(folder):
    banco("run", "M8", "--player", "bot:oracle")
    assert "✓" in banco("sessions").decode()
    for encoding in ("cp1252", "ascii"):
        assert b"bot:oracle" in banco("sessions", PYTHONIOENCODING=encoding)
        assert b"\r" not in (table := banco("report", "--format", "md", PYTHONIOENCODING=encoding))
        assert table == banco("report", "--format", "md")


def test_an_argument_is_not_expanded(folder):
    banco("run", "M8", "--player", "bot:oracle")
    banco("note", json.loads(banco("export"))["id"], note := "~/ $BANCO_DB %BANCO_DB%")
    assert note in banco("export").decode()


def test_a_closed_pipe_ends_a_command_quietly():
    with subprocess.Popen([*BANCO, "tasks"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere the shell expands wildcards")
def test_a_wildcard_names_files_to_read(folder):
    banco("run", "M8", "--player", "bot:oracle")
    for name in ("a[1].jsonl", "b.jsonl"):
        (folder / name).write_bytes(banco("export"))
    assert len(banco("grade", "*.jsonl", "a[1].jsonl", "--json").splitlines()) == 3
