"""Lists what the installed Banco offers to programs, through its public names and its command line alone.

Each section maps a name to its facts. A later release may add names and facts, but no fact that starts with "needs".
`offered.json` holds the facts of release 0.3.0 that its manual shows, and the keys of its records. At a release, write
it anew with `python -m tests.release.offer`. What players read is pinned in `test_player_text.py`.
"""

import asyncio
import csv
import dataclasses
import importlib
import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib.metadata import metadata
from pathlib import Path
from unittest.mock import patch

import aiohttp
import click
from mcp import Client, StdioServerParameters

from banco.sessions import Game, grade
from tests.manual import ROOT
from tests.release.command import SCRIPT, fill, printed, root

TABLES = ("environments", "overall", "feedback", "feedback_by_task", "cells", "difficulty")
_PROTOCOLS = ("__call__", "__enter__", "__exit__", "__getitem__", "__iter__", "__len__")
_NOT_OURS = {"args", "arguments", "result", "parameters", "raw", "before", "after"}
"""Keys whose values belong to a world or a provider."""


def python(folder):
    found = {}
    for module in map(importlib.import_module, ("banco.envs", "banco.sessions")):
        found[module.__name__] = list(module.__all__)
        for name in module.__all__:
            found |= _described(f"{module.__name__}.{name}", getattr(module, name))
    return found


def _described(name, value):
    if inspect.isroutine(value):
        return {f"{name}()": signature(value)}
    if not inspect.isclass(value):
        return {}
    ours = [base for base in value.__mro__ if base.__module__.startswith("banco.")]
    members = {one for base in ours for one in vars(base) if not one.startswith("_") or one in _PROTOCOLS}
    if dataclasses.is_dataclass(value):
        members |= {field.name for field in dataclasses.fields(value) if not field.name.startswith("_")}
    bases = [f"is {base.__name__}" for base in value.__mro__[1:-1] if base not in ours]
    found = {name: [*sorted(members), *bases]}
    if any("__init__" in vars(base) or "__new__" in vars(base) for base in ours):
        found[f"{name}()"] = signature(value)
    for member in sorted(members):
        if inspect.isroutine(method := getattr(value, member, None)) and callable(method):
            found[f"{name}.{member}()"] = signature(method)
    return found


def signature(function):
    facts = []
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for position, one in enumerate(parameters):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            facts.append(f"*args from {position}" if one.kind is one.VAR_POSITIONAL else "**kwargs")
            continue
        if one.kind is not one.KEYWORD_ONLY:
            facts.append(f"{position}:{one.name}")
        if one.kind is not one.POSITIONAL_ONLY:
            facts.append(one.name)
        default = "<function>" if inspect.isroutine(one.default) else repr(one.default)
        facts.append(f"needs {one.name}" if one.default is one.empty else f"{one.name}={default}")
    return facts


def commands(folder):
    return dict(_command("banco", root()))


def _command(path, command, parent=None):
    context, facts = click.Context(command, parent, **command.context_settings), []
    arguments = [param for param in command.params if isinstance(param, click.Argument)]
    for param in command.get_params(context):
        if param in arguments:
            name, spellings = f"argument {arguments.index(param) + 1}", []
        else:
            name, spellings = min(param.opts, key=lambda one: one[1] != "-"), [*param.opts, *param.secondary_opts]
        facts += [f"{name} is {spelling}" for spelling in spellings if spelling != name]
        facts.append(f"{name} {'flag' if getattr(param, 'is_flag', False) else 'value'}")
        facts += [f"{name} {choice}" for choice in getattr(param.type, "choices", ())]
        if param.multiple or param.nargs == -1:
            facts.append(f"{name} repeats")
        facts.append(f"{name}={param.default if param.default and isinstance(param.default, str | int) else ''}")
        if param.required:
            facts.append(f"needs {name}")
    yield path, facts
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from _command(f"{path} {name}", command.get_command(context, name), context)


def outputs(folder):
    fill(folder)
    record = printed("show parent --json")
    lines = [
        *("tasks --json", "demo --json", "demo M8 --json", "check M1 --json", "sessions --json"),
        *("export --json", "export --format atif", "show debugged --json", "regrade --json", "report --json"),
        *("study status --json", "study report pilota --json", "study new altro --participants 2 --tasks M1,M2 --json"),
        *("grade - --json", "import - --json", "open parent --json", "fork parent --at 1 --json"),
        *("run M2 -p bot:hasty --json", "run M2 -p bot:hasty --dry-run --json"),
    ]
    found = {}
    for line in lines:
        found |= _keys(line, [json.loads(one) for one in printed(line, input=record).splitlines()])
    with Game("M1") as game:
        game.call("giacenze")
        found |= _keys("Game.finish", [game.finish()]) | _keys("grade()", [grade(game.record)])
    for report in ("report", "study report pilota"):
        for table in TABLES:
            line = f"{report} --format csv --rows {table}"
            headings = next(csv.reader(printed(line).lstrip("\ufeff").splitlines()))
            found[line] = headings
    return found


def _keys(line, values):
    found = defaultdict(dict)

    def walk(path, value):
        if isinstance(value, list):
            for part in value:
                walk(f"{path}[]", part)
        elif isinstance(value, dict) and value:
            found[f"{line} {path or '.'}"] |= dict.fromkeys(value)
            for key in value.keys() - _NOT_OURS:
                walk(f"{path}.{key}", value[key])

    for value in values:
        walk("", value)
    return {path: list(keys) for path, keys in sorted(found.items())}


_WORLD = """
from dataclasses import replace
from banco.envs import scenario
M1 = scenario("M1")
WORLD = replace(M1.world, id="copia-it", max_turns=1, tasks=(replace(M1.task, id="C1"),))
"""
_INSPECT = """
import json
from importlib.metadata import entry_points
from inspect_ai._util.registry import registry_find, registry_info
entry_points(group="inspect_ai")["banco"].load()
found = map(registry_info, registry_find(lambda info: info.name.startswith("banco/")))
print(json.dumps({f"inspect {info.type} {info.name}": list(info.metadata.get("params", ())) for info in found}))
"""


def package(folder):
    """A package that declares a world, and Inspect, would each leave their mark on this process."""
    (info := folder / "copia-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: copia\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[banco.worlds]\ncopia = copia:WORLD\n")
    (folder / "copia.py").write_text(_WORLD)
    line, env = [SCRIPT, "check", "C1", "--json"], os.environ | {"PYTHONPATH": str(folder)}
    unsound = json.loads(subprocess.run(line, env=env, stdout=subprocess.PIPE).stdout)
    return {
        "extras": metadata("banco").get_all("Provides-Extra"),
        "banco.worlds": [unsound["env"]],
        **_keys("check C1 --json", [unsound]),
        **json.loads(subprocess.check_output([sys.executable, "-c", _INSPECT], cwd=folder)),
    }


def mcp(folder):
    async def ask():
        server = StdioServerParameters(command=str(SCRIPT), args=["mcp", "M1"], env=dict(os.environ))
        async with Client(server) as client:
            found = {"prompts": [prompt.name for prompt in (await client.list_prompts()).prompts]}
            for tool in (await client.list_tools()).tools:
                needed = [f"needs {name}" for name in tool.input_schema.get("required", ())]
                found[f"tool {tool.name}"] = [*tool.input_schema["properties"], *needed]
            return found

    return asyncio.run(ask())


def routes(folder):
    """A link that a participant was sent must go on working, so the links are facts too."""

    async def visit(url):
        origin, link = url.rsplit("/", 1)
        async with aiohttp.ClientSession(origin) as client:
            found = {}
            for path in ("/", "/{link}"):
                async with client.get(path.format(link=link)) as response:
                    found[f"GET {path}"] = [str(response.status)]
            return found

    fill(folder)
    line = [SCRIPT, "serve", "pilota", "--port", "0", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            links = [json.loads(server.stdout.readline()) for _ in range(2)]
            sent = [f"{one['code']} {one['url'].rsplit('/', 1)[1]}" for one in links]
            return {"links": sent, **_keys("serve --json", links), **asyncio.run(visit(links[0]["url"]))}
        finally:
            server.terminate()


SECTIONS = (python, commands, outputs, package, mcp, routes)


def promised(section, offered, manual):
    """Returns the part of a section that is a promise. Any other Python name or JSON key may change."""
    if section not in ("python", "outputs"):
        return offered
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", manual, re.DOTALL))
    shown = set(re.findall(r"\w+", code))

    def is_shown(text):
        return set(re.findall(r"[A-Za-z_]\w*", text.removeprefix("needs ").partition("=")[0])) <= shown

    kept = {}
    for name, facts in offered.items():
        path = name.rpartition(" ")[2] if section == "outputs" else name
        is_record = name.startswith("export --json") and not path.endswith(".evidence")
        if is_record or (is_shown(path) and (facts := [fact for fact in facts if is_shown(fact) or "needs" in fact])):
            kept[name] = _without_hidden_positions(facts)
    return kept


def _without_hidden_positions(facts):
    """A parameter that comes after an undocumented one can be given only by name."""
    positions = {int(fact.partition(":")[0]) for fact in facts if re.match(r"\d+:", fact)}
    first_gap = min(set(range(len(positions) + 1)) - positions)
    return [fact for fact in facts if not (re.match(r"\d+:", fact) and int(fact.partition(":")[0]) > first_gap)]


def as_json(sections, manual):
    """Returns the text of `offered.json`, with one name on each line."""
    parts = []
    for section, offered in sections.items():
        kept = promised(section, offered, manual)
        lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(facts)}" for name, facts in kept.items())
        parts.append(f'"{section}": {{\n{lines}\n}}')
    return "{" + ",\n".join(parts) + "}"


def _in_scratch_folder(section):
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, BANCO_DB=f"{folder}/banco.db"):
        return section(Path(folder))


if __name__ == "__main__":
    pages = "\n".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    print(as_json({section.__name__: _in_scratch_folder(section) for section in SECTIONS}, pages))
