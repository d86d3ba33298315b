import asyncio
import codecs
import json
import sys

import pytest

from banco.envs import scenario
from banco.envs.catalog import registry
from banco.envs.contract.call import call
from banco.sessions.core.log import Player
from banco.sessions.core.session import Session
from banco.sessions.views.picture import picture_of
from tests.manual import blocks
from tests.tui.driving import playing, running

SOURCE, PICTURE, GENERATE, LEVELS = blocks("docs/own-world.md", "python")
SEEDED = SOURCE.replace("WORLD = World(", f"{GENERATE}\nWORLD = World(generate=generate,")
PICTURED = SOURCE.replace("WORLD = World(", f"{PICTURE}\nWORLD = World(picture=picture,")
RUN = "run --world officina.py --player bot:hasty --twins --json"


@pytest.fixture
def forget(monkeypatch):
    """What the next process would know."""
    known = registry.worlds()

    def forget():
        monkeypatch.setattr(registry, "_worlds", list(known))
        registry._register_installed.cache_clear()

    forget()
    return forget


@pytest.fixture
def file(tmp_path, monkeypatch, forget):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "officina.py").write_text(SOURCE, "utf-8")
    return tmp_path / "officina.py"


def test_the_manual_s_world_gets_every_command(file, banco, records, forget):
    assert len(SOURCE.splitlines()) < 80
    for command in ("check --world officina.py --json", "demo F1 --world officina.py --json", RUN):
        assert banco(command).stdout
        forget()
    lost = records("sessions --task F1 --json")[0]
    assert "first-listed" in lost["labels"] and lost["diagnosis"]["explanation"] == "Repaired B1; B2 is due first."
    played = records("--world officina.py run --player bot:oracle --muto --json")
    assert [(one["env"], one["passed"]) for one in played] == [("officina-muto-it", True)] * 2
    forget()
    assert [
        row["tasks"] for row in records("study new s --participants 2 --no-variants --world officina.py --json")
    ] == [2, 2]


async def test_it_gets_forms_a_diff_and_a_demo(file):
    registry.load(file)
    async with playing("F1") as ui:
        await ui.call("ripara", "b1")
        assert "in attesa → pronta" in ui.text
    async with running(lambda app: app.demo(scenario("F1"))) as ui:
        await ui.press("space")
        assert "B1 comes first." in ui.text and "2026-05-04" in ui.text


def test_its_sessions_are_read_when_the_file_is_gone(file, banco, records, forget, store):
    first, *_ = stored = records(RUN)
    file.rename("altrove.py")
    forget()
    assert records("export") == stored and len(records("export --format atif")) == 4
    assert "Repaired B1" in banco(["show", first["id"]]).stdout and "officina-muto-it" in banco("report --full").stdout
    for command in ("regrade", f"fork {first['id']} --at 1 --json"):
        assert "--world FILE" in banco(command, 1 + (command != "regrade")).stderr

    async def look():
        async with running(lambda app: app.open_session(first["id"])) as ui:
            await ui.press("space", "space", "w", "m", "x", "g", "end")
            return ui.text

    assert "Repaired B1" in asyncio.run(look())


def test_a_record_cannot_make_banco_run_a_file(file, banco):
    file.write_text("open('ran', 'w')")
    for name in ("officina", "officina.py", str(file), "officina:WORLD"):
        record = json.dumps({"env": name, "world": name, "task": "F1", "turns": []})
        assert "Unknown environment" in banco("import -", 1, input=record).stderr
    assert not (file.parent / "ran").exists()


def test_a_file_saved_on_windows_is_the_same_world(file, records, forget):
    clean = records(RUN)[0]["fingerprint"]
    forget()
    file.write_bytes(codecs.BOM_UTF8 + SOURCE.replace("\n", "\r\n\r\n").encode())
    assert records(RUN)[0]["fingerprint"] == clean


@pytest.mark.parametrize(
    ("right", "wrong", "at", "told"),
    [
        ("def officina(state: State):", "def officina(state: State)", "def officina", "SyntaxError"),
        ('keyed(BICI, "id")', 'keyed(BICI, "codice")', "start=", "KeyError: 'codice'"),
        ('keyed(BICI, "id")', "BICI", "start=", "the table bici must hold dicts"),
        ('"scorta": 0', '"scorta": {0}', "start=", "{0} is not JSON"),
        ('Annotated[str, "Codice della bicicletta"]', "list", "@writes", "argument bici of the tool ripara"),
        ("def ripara(state: State, ", "def ripara(", "@writes", "must be the state"),
        ("@reads(", "@reads  # (", "@reads", "needs a description"),
        ("@reads(", "# (", None, "tools of officina-it must be a list of functions under @reads"),
        ('stato="pronta"), {"bici": key}', 'stato="pronta")', "@writes", "must return (new_state"),
        ('{"bici": key}', '{"bici": key, "esito": "ko"}', "@writes", 'may not set "esito"'),
        ('{"bici": key}', '{"bici": key, "n": 1e999}', "@writes", "inf is not JSON"),
        ('    if part["scorta"] == 0:', '    part["scorta"] -= 1\n    if 0:', "-= 1", "cannot be changed in place"),
        ('"ripara", bici=first', '"riparra", bici=first', "def most_urgent", "no tool. Did you mean ripara"),
        ('"ripara", bici=first', '"ripara", id=first', "def most_urgent", "solution of F1 is refused"),
        ('reads=[[call("officina")]]', 'reads=[call("officina")]', "def most_urgent", "each a list of calls"),
        ("return Plan([call", "Plan([call", "def most_urgent", "must return a Plan"),
        ('("bici", first["id"])', '("bici", "B9")', "def most_urgent", "no such record"),
        ("guasto: {guasto}", "guasto: {pezzo}", None, "Task F1: The text"),
        ("Repaired {bici}", "Repaired {id}", None, "it names 'id', and has only: esito, bici"),
        ('[("bici", first["id"])]', '("bici", first["id"])', "def most_urgent", "evidence is a list of (table, key)"),
        ('"ripara", bici=first', "ripara, bici=first", "def most_urgent", "by its name"),
        ('{"guasto": "freno"}', '{"guasto": "freno", "ora": 9}', "def most_urgent", "does not fit its params"),
        ('"B3"', '"B1"', "start=", "two rows have the key 'B1'"),
        ("tools=[", 'people="cliente", tools=[', None, "people of officina-it must be a list"),
        ("tools=[", "max_turns=0, tools=[", None, "from 1 to 200"),
        ("tools=[", "max_turns=201, tools=[", None, "from 1 to 200"),
        ("tools=[", "tools=[officina, ", "@reads", "two tools are named officina"),
        ("tools=[officina, ripara]", "tools=[]", None, "at least one tool"),
        ("start=State(", "start=dict(", None, "must be a State"),
        ('"urgente", PROMPT', '"urgente", None', None, "must be text"),
        ('"F2"', '"m8"', None, "The name m8 is taken"),
        ('"officina-it"', '"la mia officina"', None, "A world's id"),
        ("WORLD = World(", "World(", None, "holds no world"),
        ("BICI = [", "raise SystemExit(3)\nBICI = [", "SystemExit", "SystemExit: 3"),
    ],
)
def test_a_mistake_is_one_line_that_names_its_place(file, banco, right, wrong, at, told):
    source = SOURCE.replace(right, wrong)
    file.write_text(source, "utf-8")
    line = at and next(number for number, text in enumerate(source.splitlines(), 1) if at in text)
    (error,) = banco("tasks --world officina.py", 1).stderr.splitlines()
    assert error.startswith(f"banco: {file}:{line or ''}") and told in error


def test_a_bug_that_only_play_meets_is_no_ko_and_loses_nothing(file, banco, forget, store):
    file.write_text(SOURCE.replace('f"{key} è già pronta."', "nome_sbagliato"), "utf-8")
    twice = {"env": "officina-it", "task": "F1", "turns": [{"calls": [{"tool": "ripara", "args": {"bici": "B2"}}] * 2}]}
    result = banco("grade - --world officina.py", 1, input=json.dumps(twice))
    assert result.stderr.startswith(f"banco: {file}:23: NameError") and not result.stdout


def test_check_finds_a_tool_that_is_not_deterministic(file, banco):
    clock = 'return {"ora": __import__("time").perf_counter_ns(), "bici"'
    file.write_text(SOURCE.replace('return {"bici"', clock), "utf-8")
    assert "the same calls give other results" in banco("check --world officina.py", 1).stdout


@pytest.fixture
def package(file, monkeypatch):
    def install(target):
        (info := file.parent / "officina-1.dist-info").mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: officina\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[banco.worlds]\nofficina = {target}\n")
        monkeypatch.syspath_prepend(file.parent)

    yield install
    sys.modules.pop("officina", None)


@pytest.mark.parametrize(("target", "status"), [("officina:WORLD", 0), ("officina", 0), ("officina:BICI", 2)])
def test_a_package_declares_its_world(package, banco, target, status):
    package(target)
    result = banco("run F1 --player bot:oracle", status)
    assert ("entry point officina = officina:BICI: it holds no world" if status else "✓ passed") in result.output


def test_the_manual_s_generator_gives_sound_variants_and_a_study(file, banco, forget):
    assert "--no-variants" in banco("study new s --participants 2 --world officina.py", 2).stderr
    forget()
    file.write_text(f"print('loading')\n{SEEDED}", "utf-8")
    assert json.loads(banco("check F1 --seeds 0-20 --json --world officina.py").stdout)["problems"] == []
    banco("study new s --participants 2 --tasks officina-it")


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ("return Variant(", "Variant(", "generate must return Variant"),
        ('Variant(state, {"guasto"', 'Variant(state, {"pezzo"', "does not fit its params at seed 1"),
        ("dice.some(range(10, 30)", '__import__("random").sample(range(10, 10**9)', "the same seed gives another"),
        ('task_id == "F2"', "True", "the wrong side of doing nothing"),
    ],
)
def test_check_names_a_generator_s_mistake(file, banco, right, wrong, told):
    file.write_text(SEEDED.replace(right, wrong), "utf-8")
    assert told in banco("check F1 --seed 1 --world officina.py", 1).stdout


def test_a_mistake_in_a_package_names_its_line(file, banco, package):
    file.write_text(SOURCE.replace('state.rows("bici", guasto=guasto)', "len(1)"), "utf-8")
    package("officina")
    listed = banco("tasks")
    (warning,) = listed.stderr.splitlines()
    assert warning.startswith(f"banco: {file}:31: TypeError") and "M1" in listed.stdout


@pytest.mark.parametrize("target", ["assente", "officina:ASSENTE"])
def test_a_broken_package_costs_other_commands_one_warning(package, banco, target):
    package(target)
    checked = banco("check M1")
    typo = banco("run M0 -p bot:noop", 2)
    assert "Did you mean" in typo.stderr and (checked.stderr + typo.stderr).count("officina is left out") == 1


def test_whatever_a_world_prints_goes_to_stderr(file, banco):
    noisy = SEEDED.replace("generate=generate,", "generate=generate, describe=lambda *_: print('in describe') or 'x',")
    for place, start in {"tool": "key = choose(", "rule": "first, *others", "generate": "days = dice"}.items():
        noisy = noisy.replace(start, f"print('in {place}'); {start}")
    file.write_text(noisy, "utf-8")
    result = banco(f"{RUN} --seeds 1-4")
    assert len([json.loads(line) for line in result.stdout.splitlines()]) == 16
    assert all(f"in {place}" in result.stderr for place in ("tool", "rule", "generate", "describe"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32"])
def test_a_world_file_that_is_not_utf_8_is_told_so(file, banco, encoding):
    file.write_text(SOURCE, encoding)
    assert banco("tasks --world officina.py", 1).stderr == f"banco: {file}: not UTF-8 text: save it as UTF-8.\n"


def test_the_manual_s_picture_shows_a_player_what_they_read_and_did(file, banco, forget):
    file.write_text(PICTURED, "utf-8")
    assert "picture" not in banco("check --world officina.py").stdout
    forget()
    registry.load(file)
    session = Session.start(scenario("F1"), Player("bot:test"))

    def rows(**how):
        picture = picture_of(session.scenario, session.log.steps, **how)
        return {row.label: (row.notes[-1], row.status) for chart in picture.charts for row in chart.rows}

    assert rows(only_read=True) == {} and rows()["B1"] == ("in attesa", "unread")
    session.play([call("officina")])
    assert rows(pending=call("ripara", bici="B1"))["catena"] == ("0 in stock", "pending")
    session.play([call("ripara", bici="B1")])
    assert rows(only_read=True) == rows() and rows()["B1"] == ("pronta", "changed")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('bar(part["scorta"])', 'bar(part["stock"])', "KeyError: 'stock'"),
        ("bar(1)", 'bar("1")', "a span's end must be a number"),
        ("bar(1)", 'bar(float("nan"))', "a span's end must be a number"),
        ("bar(1)", 'bar(1, "dark")', "a shade must be one of solid, light, closed"),
        ('record=("bici", key)', "record=key", "a record must be (table, key)"),
        ("    return [Chart", "    [Chart", "its result must be a list of Chart, not None"),
        (
            "    parts = [",
            '    scene.state["bici"]["B1"]\n    parts = [',
            "only the records and fields that they have read",
        ),
    ],
)
def test_a_faulty_picture_is_named_by_check_and_leaves_the_tables(file, banco, forget, old, new, said):
    file.write_text(PICTURED.replace(old, new), "utf-8")
    report = json.loads(banco("check F1 --world officina.py --json", status=1).stdout)
    [problem] = [entry["problem"] for entry in report["problems"]]
    assert said in problem and "officina.py:" in problem and "\n" not in problem
    session = Session.start(scenario("F1"), Player("bot:test"))
    session.play([call("officina")])
    assert None in (picture_of(session.scenario, session.log.steps), picture_of(session.scenario, [], only_read=True))
