"""Banco as a stranger gets it: built from the tracked files, installed elsewhere, with only what it declares."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.sessions.hosts.test_inspect import OFFLINE_INSPECT

ROOT = Path(__file__).parents[1]
UV = os.environ.get("UV") or shutil.which("uv")
PINS = str(ROOT / "requirements.lock")

pytestmark = pytest.mark.skipif(not (UV and (ROOT / ".git").exists()), reason="needs uv and a git checkout")


def run(folder, *command, status=0):
    dropped = ("PYTHONPATH", "VIRTUAL_ENV", "UV_NO_SYNC", "UV_PROJECT_ENVIRONMENT")
    env = {name: value for name, value in os.environ.items() if name not in dropped}
    env |= {"UV_CONSTRAINT": PINS, "PIP_CONSTRAINT": PINS, "UV_PYTHON": sys._base_executable}
    env |= {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def tracked():
    return [name for name in run(ROOT, "git", "ls-files", "-z").split("\0") if (ROOT / name).is_file()]


def clone(folder):
    for name in tracked():
        (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / "source" / name)
    return folder / "source"


def install(folder, route, extra=""):
    """Returns the environment. The source is gone by then, so that nothing can lean on it."""
    source, venv = clone(folder), folder / "venv"
    if route == "git":
        run(source, "git", "init")
        run(source, "git", "add", ".")
        author = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgsign=false")
        run(source, "git", *author, "commit", "--no-verify", "-m", "Copy")
        address = f"git+{source.as_uri()}"
    else:
        run(source, UV, "build", "--wheel")
        address = next(source.glob("dist/*.whl")).as_uri()
    package = f"banco[{extra}] @ {address}"
    if route == "tool":
        run(folder, UV, "tool", "install", package)
        venv = folder / "tools/banco"
    elif route == "pip":
        run(folder, UV, "venv", "--seed", venv)
        run(folder, venv / "bin/pip", "install", "--no-compile", package)
    else:
        run(folder, UV, "venv", venv)
        run(folder, UV, "pip", "install", "--python", venv, package)
    shutil.rmtree(source)
    return venv


def packages(venv):
    return {found.name.split("-")[0] for found in venv.glob("lib/*/site-packages/*.dist-info")}


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_banco_plays_a_task(tmp_path, route):
    venv = install(tmp_path, route)
    played = run(tmp_path, venv / "bin/banco", "run", "M8", "G1", "X1", "--player", "bot:oracle", "--json")
    assert [json.loads(record)["passed"] for record in played.splitlines()] == [True] * 3
    (installed,) = venv.glob("lib/*/site-packages/banco")
    shipped = [name for name in tracked() if name.startswith(("envs/", "graders/", "sessions/", "tui/"))]
    assert [name for name in shipped if not (installed / name).exists()] == []


@pytest.mark.slow
def test_the_app_s_command_installs_the_app_alone(tmp_path):
    source = clone(tmp_path)
    version = tomllib.loads((source / "pyproject.toml").read_text())["project"]["version"]
    assert run(source, UV, "run", "banco", "--version") == f"banco {version}\n"
    found = packages(source / ".venv")
    assert "textual" in found and not found & {"pytest", "mypy", "mcp", "aiohttp", "inspect_ai"}


def serves(folder, venv):
    with subprocess.Popen([venv / "bin/banco", "serve", "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
        try:
            page = build_opener(ProxyHandler({})).open(json.loads(server.stdout.readline())["url"]).read()
        finally:
            server.kill()
    assert b"/static/served.css" in page


MCP_CLIENT = """
import asyncio, os, sys
from mcp import Client, StdioServerParameters
async def main():
    async with Client(StdioServerParameters(command=sys.argv[1], args=["mcp", "M1"], env=dict(os.environ))) as client:
        await client.call_tool("giacenze", {})
        await client.call_tool("concludi", {})
asyncio.run(main())
"""


def speaks_mcp(folder, venv):
    run(folder, venv / "bin/python", "-c", MCP_CLIENT, venv / "bin/banco")
    assert json.loads(run(folder, venv / "bin/banco", "export"))["end"] == "finished"


@pytest.mark.slow
@pytest.mark.parametrize(("route", "command", "use"), [("tool", ["mcp", "M1"], speaks_mcp), ("pip", ["serve"], serves)])
def test_a_missing_extra_names_a_command_that_installs_it(tmp_path, route, command, use):
    venv = install(tmp_path, route)
    (refusal,) = run(tmp_path, venv / "bin/banco", *command, status=1).splitlines()
    program, *words = shlex.split(refusal.partition("Install it with: ")[2])
    assert f"the {command[0]} extra" in refusal and not any(word.startswith("banco") for word in words)
    run(tmp_path, UV if program == "uv" else program, *words)
    use(tmp_path, venv)


@pytest.mark.slow
def test_the_inspect_extra_works_alone(tmp_path):
    venv = install(tmp_path, "git", "inspect")
    arguments = ["banco/agenda-it", "--model=mockllm/model", "--limit=1", "-T", "db=banco.db", "--display=none"]
    run(tmp_path, venv / "bin/python", "-c", OFFLINE_INSPECT, "eval", *arguments)
    assert json.loads(run(tmp_path, venv / "bin/banco", "export"))["end"] == "finished"
