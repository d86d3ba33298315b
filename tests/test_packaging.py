"""Banco as a stranger gets it: built from the tracked files, installed elsewhere, with only what it declares."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = os.environ.get("UV") or shutil.which("uv")

pytestmark = pytest.mark.skipif(not (UV and (ROOT / ".git").exists()), reason="needs uv and a git checkout")


def run(folder, *command):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_banco_plays_a_task(tmp_path, route):
    source, venv = tmp_path / "source", tmp_path / "venv"
    tracked = [name for name in run(ROOT, "git", "ls-files", "-z").split("\0") if (ROOT / name).is_file()]
    for name in tracked:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    if route == "wheel":
        run(source, UV, "build", "--wheel", "--out-dir", tmp_path)
        (package,) = tmp_path.glob("*.whl")
    else:
        run(source, "git", "init")
        run(source, "git", "add", ".")
        author = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgsign=false")
        run(source, "git", *author, "commit", "--no-verify", "-m", "Copy")
        package = f"git+{source.as_uri()}"
    run(tmp_path, UV, "venv", venv)
    run(tmp_path, UV, "pip", "install", "--python", venv, "--constraint", ROOT / "requirements.lock", package)
    shutil.rmtree(source)

    played = run(tmp_path, venv / "bin/banco", "run", "M8", "G1", "X1", "--player", "bot:oracle", "--json")
    assert [json.loads(record)["passed"] for record in played.splitlines()] == [True] * 3
    (installed,) = venv.glob("lib/*/site-packages/banco")
    shipped = [name for name in tracked if name.startswith(("envs/", "graders/", "sessions/", "tui/"))]
    assert [name for name in shipped if not (installed / name).exists()] == []
