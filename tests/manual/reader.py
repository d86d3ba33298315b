"""Follows a page of the manual as a reader would: every block in order, in an empty folder.

`sh` goes to a real bash, whose `banco` calls back into this process, because starting Python for each line would take
minutes. `python` is executed, and each `sql` query must find something. A block whose paragraph names a file of its
language is saved as that file, which a later command must use. A file that a `cmd:` player starts is left for Banco to
run. An `output` block must have been printed by the `sh` block before it. Every provider is the mock.
"""

import asyncio
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from click.testing import CliRunner, _NamedTextIOWrapper
from textual.app import App

from banco.envs.catalog import registry
from banco.sessions.players.vendors import VENDORS
from banco.sessions.store.database import Store
from banco.tui.cli import main
from banco.tui.web import server as web
from tests.manual.output import missing_lines
from tests.sessions.helpers import BANCO
from tests.tui.driving import WIDE, Driver

BLOCK = re.compile(r"((?:^.+\n)*)\n^```(\w+)\n((?:.*\n)*?)```$", re.MULTILINE)
SUFFIXES = {"python": "py", "toml": "toml", "json": "json", "bash": "sh"}
SHELL = """
set -e -o pipefail
ask() {
    local folder=$(mktemp -d "$PWD/.asked-XXXXXX") status
    if [[ " $* " == *" - "* ]]; then cat; fi > "$folder/in"
    printf '%s\\0' "$folder" "$@" >&$QUESTIONS && echo >&$QUESTIONS
    read -r status <&$ANSWERS
    cat "$folder/out"
    return "$status"
}
banco() { ask banco "$@"; }
inspect() { ask inspect "$@"; }
export() { builtin export "$@"; ask export "$@"; }
uv() { if [[ $2 == banco ]]; then "${@:2}"; else [[ $* == *pytest ]]; fi; }  # tests/test_packaging.py installs
"""
MCP_GREETING = """\
{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": \
{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "reader", "version": "1"}}}
"""


class Reader:
    def __init__(self, folder, monkeypatch, server):
        self.folder, self.monkeypatch, self.local = folder, monkeypatch, (VENDORS["local"].base_url, server.url())
        self.shown, self.names, self.worlds = [], {"__name__": "manual"}, registry.worlds()
        self.shown_before = 0
        monkeypatch.chdir(folder)
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # for an agent's commands
        for name, vendor in VENDORS.items():
            monkeypatch.setitem(VENDORS, name, replace(vendor, base_url=server.url(name)))
            monkeypatch.setenv(vendor.key_env, "a-key-for-the-mock")
        monkeypatch.setattr(_NamedTextIOWrapper, "isatty", lambda stream: stream.name != "<stderr>")
        monkeypatch.setattr(App, "run", lambda app: asyncio.run(self._first_screen(app)))
        serve = web.serve
        monkeypatch.setattr(web, "serve", lambda site, _, ready: _until_ready(serve, site, ready))

    def follow(self, page):
        """Returns all that was printed or drawn."""
        self.blocks = BLOCK.findall(page)
        assert len(self.blocks) * 2 == page.count("```")
        addresses = {found for *_, text in self.blocks for found in re.findall(r"https?://[^\s\"]+", text)}
        assert addresses <= {self.local[0]}, "an example may reach only the mock"
        lines = [
            f"ask block {at}\n" + (text if language == "sh" else "")
            for at, (_, language, text) in enumerate(self.blocks)
        ]
        (heard, questions), (answers, answered) = os.pipe(), os.pipe()
        script = f"QUESTIONS={questions} ANSWERS={answers}{SHELL}{''.join(lines)}".replace(*self.local)
        with (
            subprocess.Popen(["bash", "-c", script], pass_fds=(questions, answers), stdout=subprocess.DEVNULL) as shell,
            os.fdopen(heard, encoding="utf-8") as asked,
            os.fdopen(answered, "w", 1) as answer,
        ):
            os.close(questions)
            os.close(answers)
            for line in asked:
                folder, program, *words = line.split("\0")[:-1]
                printed = getattr(self, program)(words, Path(folder, "in").read_bytes()) or ""
                Path(folder, "out").write_text(printed, "utf-8")
                print(0, file=answer)
        assert shell.returncode == 0, self.shown
        return "\n".join(self.shown)

    def banco(self, words, given):
        if words[:1] == ["mcp"]:  # it takes over the standard streams
            return self._process(*BANCO, *words, input=MCP_GREETING)
        self.monkeypatch.setattr(registry, "_worlds", list(self.worlds))  # what a new process would know
        self.monkeypatch.setattr(registry, "_file_tasks", {})
        result = CliRunner().invoke(main, words, given, catch_exceptions=False)
        assert result.exit_code == 0, f"banco {' '.join(words)}\n{result.output}"
        self.shown.append(result.output)
        return result.stdout

    def inspect(self, words, _):
        from tests.sessions.hosts.test_inspect import OFFLINE_INSPECT

        words[words.index("--model") + 1] = "mockllm/model"
        return self._process(sys.executable, "-c", OFFLINE_INSPECT, *words, "--display=none")

    def export(self, words, _):
        self.monkeypatch.setenv(*words[0].split("=", 1))

    def block(self, words, _):
        at = int(words[0])
        paragraph, language, text = self.blocks[at]
        if language == "sh":
            self.shown_before = len(self.shown)
            return
        if language == "output":
            printed = "\n".join(self.shown[self.shown_before :])
            missing = missing_lines(text, printed)
            assert not missing, f"{missing} is not in:\n{printed}"
            return
        if named := re.findall(rf"`(\S+\.{SUFFIXES.get(language)})`", paragraph):
            file = Path(named[-1].replace("~/.config", os.environ["XDG_CONFIG_HOME"]))
            assert file.is_absolute() or any(file.name in later for *_, later in self.blocks[at:]), f"{file} is unused"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text.replace(*self.local), "utf-8")
            if any(re.search(rf"cmd:.*{re.escape(file.name)}", later) for *_, later in self.blocks[at:]):
                return
        if language == "python":
            exec(text, self.names)
        elif language == "sql":
            with Store() as store, closing(sqlite3.connect(store.path)) as connection:
                found = [connection.execute(query).fetchall() for query in text.split(";")[:-1]]
            assert found and all(found), text
            self.shown.append(repr(found))
        else:
            assert named or language == "text", f"nothing runs this:\n{text}"

    def _process(self, *command, **how):
        self.shown.append(subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True, **how).stdout)
        return self.shown[-1]

    async def _first_screen(self, app):
        async with app.run_test(size=WIDE) as pilot:
            ui = Driver(pilot)
            await ui.settle()
            self.shown.append(ui.text)


async def _until_ready(serve, site, ready):
    """The real server, on any free port, stopped once it has given its links."""

    def stop(port):
        ready(port)
        asyncio.current_task().cancel()

    with suppress(asyncio.CancelledError):
        await serve(site, 0, stop)
