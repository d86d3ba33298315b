"""Text from a model, a person or a file stays text, on every screen and in every format."""

import asyncio
import csv
import json
import re
import shutil
import subprocess
import sys

import pytest
from atif import Trajectory

from banco.sessions.locations import database
from banco.sessions.players.vendors import VENDORS
from banco.sessions.store.database import Store
from tests.mock_provider import Say
from tests.sessions.helpers import SHIP, wire
from tests.tui.driving import SMALL, WIDE, running
from tests.tui.output.reading import Page

pytestmark = pytest.mark.slow

SHORT = "=[/b][@click=app.quit]x\x1b]52;c;eA==\x07\x1b[2J\x00\ud800\u202e<script>|';--"
LONG = SHORT + "a" * 2**20
LENGTHS = [2**17, len(LONG)]
"""How much of the long text is in each field. Either is more than a command may print."""
RAW = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\ud800-\udfff]")
ARGUMENTS = [
    {"sku": SHORT, SHORT: SHORT},
    '{"sku": NaN}',
    '{"sku": 1e999}',
    '{"sku": ' + "9" * 5000 + "}",
    {"sku": 10**400},
    '{"sku": ' + "[" * 5000 + "]" * 5000 + "}",
    LONG[: 2**16],
]
KEY = "sk-planted-0123456789abcdef"


@pytest.fixture
def hostile(request, tmp_path_factory, length):
    """The ids in a database of such text, which is made once and then copied."""
    if not (made := tmp_path_factory.getbasetemp() / f"hostile-{length}.db").exists():
        request.getfixturevalue("hostile_sessions")
        shutil.copyfile(database(), made)
    shutil.copyfile(made, database())
    with Store() as store:
        return [log.id for log in store.logs()]


@pytest.fixture
def hostile_sessions(banco, records, server, length):
    """A model's sessions in both twins, and an imported pair with such text in every other field."""
    long = LONG[:length]
    calls = [(SHORT, {}), *(("giacenze", args) for args in ARGUMENTS), *wire(SHIP)]
    server.script = lambda request: Say(LONG[: 2**17], calls * (not request.turn), SHORT, chunk_size=2**16)
    played = records(["run", "M1", "--twins", "--json", "-p", "local:m", "--base-url", server.url(), "--price", "1,1"])
    for record in played:
        record |= dict.fromkeys(("player", "run", "origin"), long) | {"id": SHORT + record["id"], "fingerprint": SHORT}
        record |= {"settings": {SHORT: SHORT, "effort": SHORT}, "brief": {"system": long, "prompt": long, "tools": []}}
        record["events"] = [{"kind": "note", "turn": 1, "after": 1, "text": long, "at": record["started"]}]
        for turn in record["turns"]:
            turn |= dict.fromkeys(("text", "reasoning", "actor", "stop_reason"), long)
            for made in turn["calls"]:
                made["result"] |= {SHORT: [{SHORT: SHORT, "n": 10**400}], "errore": SHORT}
    failed = played[0] | {"id": "f", "fingerprint": None, "end": "error", "error": {"message": long}, "parent": SHORT}
    banco("import -", input="\n".join(map(json.dumps, [*played, failed])))


@pytest.mark.parametrize("length", LENGTHS)
def test_every_command_prints_it_harmlessly(hostile, banco):
    commands = [["sessions"], ["regrade"], ["report"], ["report", "--format", "md"], *(["show", id] for id in hostile)]
    for command in commands:
        printed = banco(command, color=True).output
        assert not RAW.search(re.sub(r"\x1b\[\d+m", "", printed)) and "x1b" in printed and len(printed) < 100_000
    for command in ("export", "sessions --json", "report --json", "regrade --json", "export --format atif"):
        printed = banco(command).stdout
        assert printed.isascii() and [json.loads(line, parse_constant=pytest.fail) for line in printed.splitlines()]
    assert [Trajectory.model_validate(json.loads(line)).session_id for line in printed.splitlines()] == [
        id.replace("\ud800", "\\ud800") for id in hostile
    ]


@pytest.mark.parametrize("length", LENGTHS)
def test_a_spreadsheet_and_a_browser_run_none_of_it(hostile, banco):
    for rows in ("environments", "overall", "feedback", "cells"):
        printed = banco(f"report --format csv --rows {rows}").stdout
        cells = [cell for row in csv.reader(printed.splitlines()) for cell in row]
        assert not RAW.search(printed) and any("[/b]" in cell for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)
    ids = [id.replace("\ud800", "\\ud800") for id in hostile]
    for command in (["report"], ["export", *ids[:2]], ["export", *ids[2:4]], ["export", ids[4]]):
        page = Page(banco([*command, "--format", "html"]).stdout)
        page.assert_stands_alone()
        assert "<script>" in page.text and not RAW.search(page.html)


@pytest.mark.parametrize(("size", "length"), [(SMALL, 2**17), (WIDE, len(LONG))])
def test_every_screen_shows_it_harmlessly(hostile, size):
    model, _, imported, _, failed = hostile
    seen = []

    async def visit(ui, keys):
        for key in keys.split():
            await ui.press(key)
            seen.append(ui.text)
            assert ui.app.is_running and not RAW.search(ui.text), key

    async def tour():
        async with running(size=size) as ui:
            await visit(ui, "2 slash down enter escape delete escape l escape 4 enter escape 5")
            await ui.sees("[/b]")
            await visit(ui, "n n enter escape n n n n n x escape slash escape")
            for session in (model, failed):
                ui.app.open_session(session)
                await visit(ui, "home down j x 3 2 end i 2 3 4 right escape f escape l escape c space o escape escape")
                await visit(ui, "escape")
            ui.app.open_session(imported)
            await visit(ui, "space j space j end escape")

    asyncio.run(tour())
    assert sum("[/b]" in text for text in seen) > len(seen) / 2


CRASH = """
from banco.sessions.providers.model import Model
from banco.tui.cli import launching, main
from banco.tui.app.banco import Banco

def crash(self, *arguments):
    held = self._secrets.headers()
    raise RuntimeError("a planted bug")

Model._ending_fault, launching.need_terminal = crash, print
Banco.run = lambda self, run=Banco.run: run(self, headless=True, auto_pilot=lambda pilot: pilot.press("space"))
main()
"""


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_planted_key_reaches_no_file_and_no_output(provider, banco, server, monkeypatch, tmp_path):
    monkeypatch.setenv(VENDORS[provider].key_env, KEY)
    model = ["M1", "-p", f"{provider}:m", "--base-url", server.url(provider)]
    server.say(Say(KEY, [(KEY, {KEY: KEY})], chunk_size=5), Say(reasoning=KEY), Say(status=401), Say("a"), Say("b"))
    printed = [banco(["run", *model]).output, banco(["run", *model], 1).output]
    for command in ("play", "run"):
        crashed = subprocess.run(
            [sys.executable, "-c", CRASH, command, *model], capture_output=True, text=True, timeout=120
        )
        assert "a planted bug" in crashed.stderr
        printed += [crashed.stdout, crashed.stderr]
    printed += [banco(command).output for command in ("export", "export --format atif", "report --format html")]
    printed += [file.read_bytes().decode("latin-1") for file in tmp_path.rglob("*") if file.is_file()]
    assert all(KEY in str(request.headers) for request in server.requests)
    assert "[key]" in "".join(printed) and "planted-0" not in "".join(printed)
