"""Files that are damaged or too large are refused in words; whatever is accepted can then be used everywhere."""

import json
import random
import resource
import subprocess
from contextlib import suppress
from copy import deepcopy

import pytest

from banco.envs import BancoError
from banco.sessions.core.forks import replayed_in_twin
from banco.sessions.debugging.inspection import reply_of, request_of
from banco.sessions.debugging.side_by_side import SideBySide
from banco.sessions.players.config import player_of
from banco.sessions.providers.request import keeps_reasoning
from banco.sessions.records.importing import SAMPLES
from banco.sessions.records.regrading import audit
from banco.sessions.store.listing import Filter, page
from banco.tui.output.session_text import transcript
from banco.tui.output.styled import calls
from banco.tui.output.styled.calls import View
from banco.tui.output.styled.session_lines import session_line
from banco.tui.screens.replay import sides
from tests.manual import blocks
from tests.sessions.helpers import BANCO

pytestmark = pytest.mark.slow

ODD = [None, True, -1, 0, 3, 10**30, 1e308, float("nan"), [], [[]], {}]
ODD += ["", "x", "\ud800\x00", "bot:x", "error", "failed"]
ODD += [{"0": None}, {"9": {"tool": "x"}}, [{"tool": "giacenze"}], "9999-12-31T23:59:59-23:59", "0001-01-01"]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list) and key not in ("tools", "changes"):
            yield from places(value[key])


def damaged(record, dice):
    record = deepcopy(record)
    for _ in range(dice.randint(1, 3)):
        parent, key = dice.choice(list(places(record)) if dice.random() < 0.6 else [(record, key) for key in record])
        if dice.random() < 0.15:
            del parent[key]
        else:
            parent[key] = deepcopy(dice.choice(ODD))
    return record


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_record_is_refused_or_wholly_usable(banco, store, seed):
    dice, samples = random.Random(seed), [json.loads(line) for line in SAMPLES.read_text().splitlines()]
    note = {"kind": "switch", "turn": 1, "after": 1, "text": "local:m", "at": samples[0]["started"]}
    whole = (dice.choice(samples) | {"id": f"s{n}", "events": [note] * (n % 3 == 0)} for n in range(400))
    lines = "\n".join(json.dumps(damaged(record, dice)) for record in whole)
    done = json.loads(banco("import - --json", 1, input=lines).stdout)
    assert done["added"] > 100 and done["refused"] > 100
    banco("grade -", 1, input=lines)
    for command in ("sessions", "export --format atif", "report", "report --format html", "report --format csv"):
        banco(command)
    assert all(session_line(summary, 120) for summary in page(store, Filter(), -1))
    for log in store.logs():
        assert list(transcript(log)) and all(calls.turn(attempt, calls.View()) for attempt in log.attempts)
        spec = player_of(log)
        assert {spec} == {player_of(log)} and (log.events or log.marks or spec.name == log.player.name)
        assert spec.endpoint.startswith("http") if spec.is_model else not spec.missing_key
        for index in range(len(log.attempts)):
            json.dumps([request_of(log, index), reply_of(log, index)])
        with suppress(BancoError):
            audit(log)
            assert keeps_reasoning(spec, log.conversation()) or any(turn.reply.raw for turn in log.turns)
            both = SideBySide(log, replayed_in_twin(log))
            assert all(sides.detail(log, row, row.sides[0], View(), 60) for row in both.rows)
    exported = banco("export").stdout
    assert "0 refused" in banco(f"import - --db {store.path}2", input=exported).stdout


@pytest.mark.parametrize(
    ("page", "command"),
    [("studies", "study new n{number} --file {file}"), ("api-keys", "run M1 -p bot:noop --dry-run --config {file}")],
)
def test_a_damaged_toml_file_is_read_or_refused_in_one_line(banco, tmp_path, page, command):
    dice, whole, file, refused = random.Random(0), blocks(f"docs/{page}.md", "toml")[0], tmp_path / "file.toml", 0
    values = ["-1", "0", "9" * 5000, "1e999", "nan", '""', '"\\u0000"', "[]", "[[1]]", "{}", "2026-01-01", "true"]
    for number in range(150):
        lines = whole.replace("= 12", "= 1").replace("variants = true", "variants = false").encode().splitlines()
        at = dice.randrange(len(lines))
        cut = dice.randint(0, len(lines[at]))
        value = lines[at].partition(b"=")[0] + b"= " + dice.choice(values).encode()
        lines[at] = dice.choice([value, value, value, lines[at][:cut], lines[at][:cut] + dice.randbytes(2), b""])
        file.write_bytes(b"\n".join(lines))
        result = banco(command.format(number=number, file=file), None)
        assert result.exit_code == 0 or (result.exit_code == 2 and len(result.stderr.splitlines()) == 1)
        refused += bool(result.exit_code)
    assert 30 < refused < 140


RECORD = '{"env": "magazzino-it", "task": "M1", %s}'


@pytest.mark.parametrize(
    ("command", "text", "told"),
    [
        ("head -c 500M /dev/zero | banco grade -", "", "Longer than 16 MiB"),
        ("banco import file", "[" * 2**23, "Nested more than 100"),
        ("banco import file", RECORD % f'"turns": [{{"calls": [{"{}," * 10**6} {{}}]}}]', "calls"),
        ("banco grade file", RECORD % f'"turns": [{"{}," * 5 * 10**6} {{}}]', "Over 2,000,000 objects"),
        ("banco import file", RECORD % f'"turns": [{"{}," * 10**5} {{}}]', "at most 2000"),
        ("banco grade file", RECORD % '"turns": [], "max_turns": 1000', "max_turns is at most 36"),
        ("banco study new --file /dev/zero", "", "over 64 KiB"),
        ("banco study new --file file", "tasks = " + "[" * 60_000, "nested too deeply"),
        ("banco study new --file file", "a" + ".a" * 30_000 + " = 1", "nested too deeply"),
        ("banco run -p bot:noop --config /dev/zero", "", "over 64 KiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_past_a_limit_is_refused_in_little_memory(tmp_path, command, text, told):
    def small_machine():
        resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    (tmp_path / "file").write_text(text)
    line = command.replace("banco", " ".join(BANCO))
    done = subprocess.run(line, shell=True, cwd=tmp_path, preexec_fn=small_machine, capture_output=True, text=True)
    assert done.returncode in (1, 2) and told in done.stderr and len(done.stderr.splitlines()) == 1
