"""Task files through the real commands: loading, mistakes, export, and life after the file has gone."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from banco.envs import BancoError, call, scenario
from banco.envs.catalog import registry
from banco.envs.catalog.task_files import definition_of
from banco.sessions.core.log import Player
from banco.sessions.core.session import Session
from banco.sessions.players.bots import Bot, oracle
from banco.sessions.records.task_export import to_task_file
from banco.sessions.records.world_files import load
from tests.manual import blocks
from tests.tui.driving import playing, running

(TASK,) = blocks("docs/own-task.md", "toml")
EDITED = TASK.replace("giacenza = 7", "giacenza = 9")
HEAD = 'id = "T1"\nworld = "magazzino-it"\nrequest = "Fai."\n'
AGENDA = HEAD.replace("magazzino", "agenda")
BOOKING = '[[solution]]\ntool = "prenota"\nargs = { data = "2026-07-13", ora = "09:00", servizio = "controllo", cliente = "Ada Neri" }\n'  # noqa: E501
NEW_DAY = "[start.giorni.2026-07-13]\n"
RUN = "run --world mio.toml --json --player "


@pytest.fixture(autouse=True)
def forget(monkeypatch, tmp_path):
    """Makes the registry what a new process would have."""
    known = registry.worlds()

    def forget():
        monkeypatch.setattr(registry, "_worlds", list(known))
        monkeypatch.setattr(registry, "_file_tasks", {})

    monkeypatch.chdir(tmp_path)
    write(TASK)
    forget()
    return forget


def write(text, name="mio.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")


def test_the_task_joins_its_world_and_changes_no_other(banco, records):
    before = records("run M8 --player bot:oracle --json")[0]
    played = records(RUN + "bot:oracle --player bot:noop --twins")
    assert sorted((one["task"], one["env"], one["passed"]) for one in played) == [
        ("M10", env, passed) for env in ("magazzino-it", "magazzino-muto-it") for passed in (False, True)
    ]
    failed = next(one for one in played if not one["passed"])
    assert failed["diagnosis"]["explanation"].endswith("; Seven grinders cover both orders.")
    whole = {one["task"]: one for one in records("run magazzino-it --world mio.toml --player bot:oracle --json")}
    assert len(whole) == 9 and "task_file" not in whole["M8"]
    assert (whole["M8"]["fingerprint"], whole["M8"]["problem"]) == (before["fingerprint"], before["problem"])
    assert "M10" in banco("tasks --world mio.toml").stdout and banco("demo M10 --world mio.toml --json").stdout
    assert registry.following(scenario("M8", seed=3)).item == scenario("M10").item
    assert "M10 comes from a task file" in banco(RUN + "bot:oracle --seeds 1-2", 2).stderr


def test_the_request_is_plain_text(records):
    request = 'Scrivi {"a": {0}} e {x.__class__} }{ [b]'
    write(HEAD.replace('"Fai."', f"'{request}'") + "why = '{no}'\n" + TASK[TASK.index("[start") :])
    (played,) = records(RUN + "bot:noop")
    assert played["brief"]["prompt"] == request and played["diagnosis"]["explanation"].endswith("; {no}.")


def test_a_folder_may_come_before_the_python_world_that_it_adds_to(records):
    write(blocks("docs/own-world.md", "python")[0], "officina.py")
    write(HEAD.replace("magazzino", "officina"), "miei/a.toml")
    write(TASK, "miei/b.TOML")
    write("raise SystemExit", "miei/never_run.py")
    played = records("--world miei run --world miei/a.toml --world officina.py --player bot:oracle --json")
    assert sorted(one["task"] for one in played if one["passed"]) == ["F1", "F2", "M10", "T1"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD + "reqest = 1", "reqest: no such key. Did you mean request"),
        (HEAD.replace('"Fai."', "3"), "request: must be text in quotes, not a whole number"),
        (HEAD.replace('id = "T1"', ""), "id: it is missing"),
        (HEAD.replace("T1", "m8"), "id: M8 is taken by magazzino-it"),
        (HEAD.replace("T1", "a b"), "id: must be up to 64"),
        (HEAD.replace("magazzino", "magazino"), "world: Unknown world 'magazino-it'. Did you mean magazzino-it"),
        (HEAD + "[start.articolo.X]", "start.articolo: no such table. Did you mean articoli"),
        (HEAD + "[start.articoli]\ngiacenza = 1", "start.articoli.giacenza: must be a table"),
        (HEAD + '[start.ordini.ORD-105]\npriorita = "altta"', "must be 'alta' (high) or 'normale' (normal), not"),
        (HEAD + '[start.ordini.ORD-105]\nstato = "Open"', "in the world's own words: write 'aperto', not 'Open'"),
        (HEAD + "[start.articoli.MAC-06]\ngiacensa = 1", "start.articoli.MAC-06.giacensa: no such field"),
        (HEAD + "[start.articoli.MAC-06]\ngiacenza = '1'", "MAC-06.giacenza: must be a whole number, not text"),
        (HEAD + "[start.articoli.MAC-06]\ngiacenza = true", "MAC-06.giacenza: must be a whole number, not true"),
        (HEAD + "[start.articoli.MAC-06]\ngiacenza = nan", "MAC-06.giacenza: must be a finite number"),
        (HEAD + "[start.articoli.MAC-06]\nsku = 'X'", "start.articoli.MAC-06: a record's key is its sku"),
        (HEAD + "[start.articoli.MAC-6]\ngiacenza = 1", "start.articoli.MAC-6: it lacks nome, scorta_minima"),
        (HEAD + "[start.riordini.R1]\nsku = 'MAC-06'", "start.riordini.R1: it lacks"),
        (HEAD + "[start.ordini.ORD-101]\nrighe = [{sku = 'MAC-06'}]", "ORD-101.righe[1]: it lacks quantita"),
        (HEAD + "[start.ordini.ORD-101]\nrighe = [{sku = 'X', quantita = 1}]", "start.ordini.ORD-101: "),
        (HEAD + "[remove]\narticoli = ['MAC-06']", "remove.articoli.MAC-06: "),
        (HEAD + "[remove]\nordini = ['ORD-9']", "remove.ordini.ORD-9: no such record"),
        (HEAD + "[remove]\nordini = 'ORD-101'", "remove.ordini: must be a list of keys"),
        (HEAD + "[solution]\ntool = 'x'", "solution: write [[solution]]"),
        (HEAD + "[[solution]]\ntool = 'evadi'", "solution[1].tool: magazzino-it has no tool 'evadi'"),
        (HEAD + "[[solution]]\ntool = 'evadi_ordine'", "solution[1].args: evadi_ordine also needs ordine_id"),
        (TASK + "why = 'x'", "solution[2].why: no such key here: move it above"),
        (TASK.replace("ordine_id", "ordine"), "solution[1].args.ordine: no such argument of evadi_ordine"),
        (TASK.replace('"ORD-105"', "105"), "solution[2].args.ordine_id: evadi_ordine meets a ko"),
        (TASK.replace("= 7", "= 4"), "solution[2]: evadi_ordine meets a ko"),
        (HEAD + "[[solution]]\ntool = 'cerca_ordini'", "solution[1].tool: cerca_ordini only reads"),
        (AGENDA + "[start.appuntamenti.A01]\ndata = 2026-07-07", 'A01.data: dates and times are text'),
        (AGENDA + "[start.appuntamenti.A01]\nora = 09:30:00", 'A01.ora: dates and times are text here: write "09:30"'),
        (AGENDA + "[start.appuntamenti.A01]\nora = '9.30'", 'A01.ora: must be a time such as "09:30"'),
        (AGENDA + "[start.appuntamenti.A01]\nservizio = 'x'", "start.appuntamenti.A01: "),
        (
            AGENDA + "[[solution]]\ntool = 'sposta'\nargs = {appuntamento_id='A01', data='2026-07-06', ora='09:00'}",
            "solution: it changes nothing",
        ),
        (HEAD + "giacenza 7", "not valid TOML"),
    ],
)  # fmt: skip
def test_a_mistake_is_one_line_that_names_its_place(banco, text, said):
    write(text)
    (line,) = banco("check --world mio.toml", 1).stderr.splitlines()
    assert "mio.toml: " in line and said in line


def test_two_files_cannot_share_an_id(banco):
    write(EDITED, "altro.toml")
    assert "id: M10 is taken by" in banco("check --world mio.toml --world altro.toml", 1).stderr


def test_a_surprise_applies_where_it_is_fair(banco):
    write(AGENDA + NEW_DAY + BOOKING, "agenda.toml")
    for name in ("mio.toml", "agenda.toml"):
        for surprise in ("busy", "lost"):
            assert f"{surprise} is fair" in banco(f"check --world {name} --surprise {surprise}").stdout
        assert "stale does not apply" in banco(f"check --world {name} --surprise stale").stdout


def test_two_versions_outlive_their_file_and_are_not_pooled(banco, records, forget):
    (first,) = records(RUN + "bot:oracle")
    write(EDITED)
    (second,) = records(RUN + "bot:oracle")
    records("run M1 --player bot:oracle --json")
    Path("mio.toml").unlink()
    forget()
    main, earlier = records("report --json")[0]["players"]
    assert (main["name"], earlier["name"]) == ("bot:oracle", f"bot:oracle [world {first['fingerprint']}]")
    assert main["fingerprints"] == {"magazzino-it": scenario("M1").world.fingerprint}
    write(TASK)
    assert second["fingerprint"] in records("report --json --world mio.toml")[0]["players"][1]["name"]
    forget()
    assert not banco("regrade").stdout and "Miramare" in banco(["show", first["id"]]).stdout
    for parent in (first, second):
        (fork,) = records(f"fork {parent['id']} --at 0 --twin --player bot:oracle --json")
        assert fork["passed"] and (fork["problem"], fork["task_file"]) == (parent["problem"], parent["task_file"])
    for form in ("jsonl", "atif"):
        banco(f"import - --db {form}.db", input=banco(f"export --format {form}").stdout)
        assert records(f"export --db {form}.db") == records("export")
    again = tomllib.loads(banco(f"export {first['id']} --format task").stdout)
    assert again["start"] == {"articoli": {"MAC-06": {"giacenza": 7}}} and again["id"] != "M10"


def test_a_record_with_a_bad_task_file_is_refused(banco, records, forget):
    (record,) = records(RUN + "bot:oracle")
    forget()
    for change, said in (({"id": "M1"}, "is that of M1"), ({"start": {"x": {}}}, "start.x"), ({"why": None}, "why:")):
        broken = json.dumps(record | {"task_file": record["task_file"] | change})
        assert said in banco("import - --db other.db", 1, input=broken).stderr


def test_a_run_resumes_with_the_task_that_it_began_with(banco, records, forget, store):
    first, _ = records(RUN + "bot:oracle --reps 2 --name prova")
    with store.writing() as connection:
        connection.execute("DELETE FROM sessions WHERE id = ?", [first["id"]])
    write(EDITED)
    forget()
    banco("run --resume prova --world mio.toml")
    assert [one["task_file"] for one in records("export")] == [first["task_file"]] * 2


def test_the_task_is_erased_with_its_last_session(banco, records, store):
    write(TASK.replace("Seven grinders", "Segretissimo"))
    played = records("run M1 M10 --world mio.toml --player bot:oracle --reps 2 --name prova --json")
    first, last = (one["id"] for one in played if one["task"] == "M10")
    banco(f"delete {first} --yes")
    assert "Segretissimo" in banco(f"export {last}").stdout
    assert "will not resume M10" in banco(f"delete {last} --yes").stderr
    assert not any(
        b"Segretissimo" in file.read_bytes() for file in store.path.parent.glob(f"{store.path.name}*") if file.is_file()
    )
    banco("run --resume prova")


def exported(log):
    return registry.locate(log.item.env, "T1", task_file=definition_of(tomllib.loads(to_task_file(log, "T1")))).problem


@pytest.mark.parametrize(
    ("task", "seed", "level", "surprise"),
    [
        *((task, seed, 0, None) for task in ("M5", "M7", "G8", "X4") for seed in (0, 1)),
        *((task, 2, 3, None) for task in ("M9", "G9", "X9")),
        *(("M1", 0, 0, surprise) for surprise in ("busy", "lost")),
        ("X1", 0, 0, "stale"),
    ],
)
def test_an_exported_task_has_the_session_s_words_data_and_goal(task, seed, level, surprise):
    played = scenario(task, seed=seed, level=level, surprise=surprise)
    session = Session.start(played, Player("bot:oracle"))
    copy, original = exported(Bot(oracle, played.problem).play_out(session)), session.trace.problem
    assert (copy.system, copy.prompt) == (original.system, original.prompt)
    assert json.dumps([dict(copy.start), dict(copy.goal)]) == json.dumps([dict(original.start), dict(original.goal)])


def test_an_export_leaves_out_reads_and_refused_writes():
    session = Session.start(scenario("M8"), Player("human:you"))
    right = call("evadi_ordine", ordine_id="ORD-106")
    session.play([call("cerca_ordini"), call("evadi_ordine", ordine_id="ORD-9"), right])
    assert exported(session.log).plan.solution == [right]


@pytest.mark.parametrize("world", registry.BUILT_IN.ids)
def test_the_listed_tables_can_be_pasted_into_a_task_file(banco, records, world):
    write(HEAD.replace("magazzino-it", world) + banco(f"tasks --tables {world}").stdout)
    load("mio.toml")
    listed = {row["table"]: row["records"] for row in records(f"tasks --tables {world} --json")}
    assert listed == dict(scenario("T1").problem.start) == dict(scenario("T1").world.start)


async def test_it_gets_forms_and_a_demo_and_one_key_saves_it():
    load("mio.toml")
    async with playing("M10") as ui:
        await ui.call("evadi_ordine", "ORD-106")
        assert re.search("ORD-106 Hotel.* shipped", ui.text)
        await ui.press("2", "E")
    (saved,) = load(*Path().glob("M10-*.toml"))
    assert scenario(saved).problem.plan.solution == [call("evadi_ordine", ordine_id="ORD-106")]
    async with running(lambda app: app.demo(scenario("M10"))) as ui:
        await ui.press(*["space"] * 6)
        assert "M10" in ui.text


def test_an_english_session_gives_a_task_file_for_both_languages(banco, records):
    english = scenario("G1", seed=3, lang="en")
    log = Bot(oracle, english.problem).play_out(Session.start(english, Player("bot:oracle")))
    write(to_task_file(log, "copia"))
    assert records("check --world mio.toml --json")[0]["languages"] == ["it", "en"]
    assert [scenario("copia", lang=lang).prompt for lang in ("it", "en")] == [english.problem.prompt, english.prompt]
    assert records(RUN + "bot:oracle --lang en")[0]["outcome"] == "passed"


def test_a_task_with_no_gloss_is_only_italian():
    write(HEAD)
    load(Path("mio.toml"))
    with pytest.raises(BancoError, match="T1 has no request in English"):
        scenario("T1", lang="en")
    last = scenario(scenario("M1").world.task_ids[-1], lang="en")
    assert (registry.following(last).task.id, registry.following(last.in_language("it")).task.id) == ("M1", "T1")
