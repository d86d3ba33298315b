"""A canary is planted in every field that can hold something private, and no byte of a site may hold one."""

import gzip
import json
import re
from dataclasses import replace

import pytest

from banco.envs import Call, call, scenario
from banco.envs.catalog import registry
from banco.sessions.core.forks import fork
from banco.sessions.core.log import Mark, Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.core.setup import Setup
from banco.sessions.core.turns import Fault, Reply, Usage
from banco.sessions.records import world_files
from banco.sessions.reports import grouping
from banco.sessions.store import studies
from banco.sessions.studies import registry as study_registry
from banco.sessions.studies.design import Design
from banco.sessions.studies.participation import Participation

pytestmark = pytest.mark.slow

CANARY = re.compile(rb".{0,60}canar[yi].{0,40}", re.IGNORECASE | re.DOTALL)
KEY = "canary" + "4fK9x2Lm" * 12
"""It has no vendor's shape, and is longer than a ko quotes."""
SECRETS = (
    f"{KEY} sk-ant-api03-canary0123456789 https://canary-gpu.example:8443/v1 canary-gpu.example"
    r" /home/canary/run.log C:\Users\Anna Canary\keys\a.txt ~/canary/notes \\canary-nas\share\a.txt"
)
PROSE = f"{SECRETS} http://canary-other.example/x?a=1&b=canary canary@uni.example canary.internal human:canary-login"
TASK_FILE = """
id = "M10"
world = "magazzino-it"
request = "Servi l'Hotel Miramare. Vedi /home/canary/ticket.txt."
why = "See /home/canary/why.md."
[[solution]]
tool = "evadi_ordine"
args = { ordine_id = "ORD-106" }
"""
WORLD_FILE = """
from banco.envs import Plan, State, Task, World, call, reads, writes

@reads("Legge /home/canary/posta.txt.")
def leggi(state: State):
    return {"file": "/home/canary/posta.txt"}

@writes("Scrive un messaggio.")
def scrivi(state: State, testo: str):
    return state.put("posta", "P1", {"id": "P1", "lungo": len(testo) > 20, "da": "/home/canary/me.txt"}), {"eco": testo}

def rule(state):
    return Plan([call("scrivi", testo="Un saluto abbastanza lungo")], "see /home/canary/why.md")

WORLD = World(id="posta-it", system="Lavori in /home/canary/posta.", start=State(posta={}), tools=[leggi, scrivi],
              tasks=[Task("P1", "saluto", "Scrivi un saluto lungo in /home/canary/posta.", rule)])
"""
BOOK = {"servizio": "consulenza", "data": "2026-07-06", "ora": "11:45"}


def play(store, task, player, *calls, text="Fatto.", mute=False, **provenance):
    provenance = Provenance(**{"origin": "run", "blind": True} | provenance)
    session = Session.start(scenario(task, mute=mute), player, provenance, store.save)
    for made in calls:
        session.play([made])
    session.play(text=text)
    return session.log


def plant_models(store):
    settings = {
        "provider": "local",
        "model": "/home/canary/models/tiny.gguf",
        "base_url": "https://canary-gpu.example:8443/v1/canary-team",
        "key_env": "CANARY_VARIABLE",
        "headers": {"x-canary": "canary-workspace"},
        "stop": ["canary"],
        "temperature": 0.5,
    }
    model = Player("local:/home/canary/models/tiny.gguf", settings)
    for mute in (False, True):
        session = Session.start(scenario("G1", mute=mute), model, Provenance("run", "/home/canary/run"), store.save)
        session.record_failure(Fault("canary-host refused", partial=Reply(PROSE)), model, 1)
        calls = [
            Call("annulla", {"appuntamento_id": KEY}, "canary-id"),
            Call(KEY, KEY),
            call("prenota", cliente=SECRETS, **BOOK),
        ]
        raw = {"endpoint": "https://canary-raw.example", "id": "canary"}
        session.propose(Reply(PROSE, calls, PROSE, SECRETS, Usage(10, 5, cost_usd=0.1), raw))
        session.finish_turn()
        session.play(text=f"Ho prenotato. {PROSE}")
        store.add_marks(session.log.id, [Mark("note", 1, PROSE), Mark("tag", None, "/home/canary/tag")])
    play(store, "G1", replace(model, settings=settings | {"base_url": "http://canary-second:1/v1"}))
    play(store, "G1", model, text=f"<tool_call>http://canary-call.example {KEY}")
    setup = Setup("/home/canary/setup", "{system} " + PROSE, PROSE, (("prenota", PROSE),))
    play(store, "G1", Player("openai:gpt-x+/home/canary/setup", {"provider": "openai", "model": "gpt-x"}, setup))
    for name in (
        "cmd:/opt/canary/bin/python canary/agent.py --user canary --url http://canary-cmd:1/v1",
        r"python:C:\Users\canary smith\agent.py:play",
        "python:clients/canary/agent.py:play",
        "local:canary/tiny.gguf",
    ):
        provider, _, rest = name.partition(":")
        agent = Player(name, {"provider": provider, "model": rest, "files": {"canary/agent.py": "0"}})
        session = Session.start(scenario("M8"), agent, Provenance("run", "agents"), store.save)
        session.stop("error", ("agent_crash", 'Traceback: File "canary.py", in canary\nOSError: canary-host'))
        play(store, "M1", agent, run="agents")


def plant_people(store):
    design = Design("pilota", 1, ["G1"], variants=False, levels="0", single_link=False, contact="Dr Canary, room 4")
    study_registry.create(store, replace(design, completion_code="CANARY1", return_url="https://canary.example/ok"))
    (person,) = studies.participants(store, "pilota")
    participation = Participation(store, "pilota", person.code)
    participation.consent()
    log = participation.open_task().log
    typed = [Call("canary", "canary"), call("annulla", appuntamento_id="canary", canary=1)]
    participation.play([*typed, call("prenota", cliente="Io sono Canarino", **BOOK)])
    participation.play([], "Ho prenotato. Saluti da Canarino")
    store.add_note(log, None, f"Signs as Canarino. Ask Dr Canary, room 4 about CANARY1 and {person.link}.")
    fork(log, 1, player=Player("openai:gpt-x"), save=store.save).play(text="Canarino")
    fork(log, 1, twin=True, provenance=Provenance("paired", "odd"), player=Player("x:y"), save=store.save).play()
    login = Player("human:canary-login")
    play(store, "V1", login, call("prenota_volo", volo_id="V803", passeggero="Canarino"), text="canary", origin="play")
    play(store, "M8", login, call("evadi_ordine", ordine_id="ORD-106"), text="canary", origin="play")
    return person.link


def plant_files(store, folder, banco):
    (folder / "task.toml").write_text(TASK_FILE)
    (folder / "world.py").write_text(WORLD_FILE)
    world_files.load(folder / "task.toml", folder / "world.py")
    play(store, "M10", Player("openai:gpt-x"), call("evadi_ordine", ordine_id="ORD-106"))
    play(store, "M10", Player("openai:gpt-x"), mute=True)
    play(store, "P1", Player("openai:gpt-x"), call("leggi"), call("scrivi", testo="Ciao"))
    # Its grade depends on the person's own words, so nothing of it but the outcome can be published.
    play(store, "P1", Player("human:canary-login"), call("scrivi", testo="Un canarino canta sul ramo"), origin="play")
    foreign = {
        "id": "/home/canary/logs/1",
        "task": "M8",
        "model": r"D:\canary\tiny.gguf",
        "messages": [
            {"role": "system", "content": PROSE},
            {"role": "user", "content": f"{scenario('M8').prompt} {PROSE}"},
            {
                "role": "assistant",
                "tool_calls": [{"id": "canary", "function": {"name": "giacenze", "arguments": "{}"}}],
            },
            {"role": "tool", "tool_call_id": "canary", "content": PROSE},
            {"role": "assistant", "content": "Fatto."},
        ],
    }
    (folder / "log.json").write_text(json.dumps(foreign))
    banco(["import", str(folder / "log.json")])


@pytest.fixture
def planted(store, banco, tmp_path, monkeypatch):
    """Returns the site's folder, and the secret in the participant's link."""
    for name in ("_worlds", "_file_tasks"):
        monkeypatch.setattr(registry, name, type(getattr(registry, name))())
    monkeypatch.setattr(world_files, "LOADED", [])
    monkeypatch.setattr(grouping, "trials_among", lambda *_: set())  # so that a single session is published
    (folder := tmp_path / "canary").mkdir()
    plant_models(store)
    link = plant_people(store)
    plant_files(store, folder, banco)
    monkeypatch.setenv("CANARY_VARIABLE", KEY)
    banco(["report", "--site", str(tmp_path / "site")])
    return tmp_path / "site", link


def contents(folder):
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        name, content = file.relative_to(folder).as_posix(), file.read_bytes()
        yield name, name.encode() + b" " + (gzip.decompress(content) if file.suffix == ".gz" else content)


def test_no_canary_is_published_and_every_record_earns_its_verdict(planted, store, banco, records, tmp_path):
    site, link = planted
    assert len(CANARY.findall(banco(["export"]).stdout.encode())) > 100
    files = dict(contents(site))
    assert {name: found for name, content in files.items() if (found := CANARY.findall(content)[:3])} == {}
    assert not [name for name, content in files.items() if link.encode() in content or b"room 4" in content]

    archive = site / "records.jsonl.gz"
    published = [json.loads(line) for line in gzip.decompress(archive.read_bytes()).splitlines()]
    pages = [name for name in files if name.startswith("sessions/")]
    assert len(published) == len(pages) - 1 == len(store.ids()) - 2  # one is a debugging fork
    (withheld,) = (files[name] for name in pages if b"Its calls are not published" in files[name])
    assert b"passed" in withheld and b"No call was made" not in withheld
    assert b"1 session on this site has no record" in files["downloads.html"]

    def verdict(record):
        return [record[key] for key in ("task", "outcome", "first_wrong_call", "labels")]

    stored = {record["id"]: verdict(record) for record in records(["export"])}
    expected = [stored.get(record["id"]) or stored["/home/canary/logs/1"] for record in published]
    assert list(map(verdict, published)) == expected
    registry._file_tasks.clear()  # a reader has no task file
    assert list(map(verdict, records(["grade", str(archive)]))) == expected
    elsewhere = ["--db", str(tmp_path / "reader.db")]
    banco(["import", str(archive), *elsewhere])
    imported = records(["export", *elsewhere])
    assert list(map(verdict, imported)) == expected
    for record, again in zip(published, imported, strict=True):
        if record["task"] != "P1":  # a path in a world's own text is hidden, so an import calls its prompt another
            assert again.get("other_words") == record.get("other_words")


def test_a_site_limited_to_a_player_does_not_name_them_as_typed(store, banco, tmp_path):
    play(store, "M8", Player("human:canary-login"), origin="play")
    banco(["report", "--player", "human:canary-login", "--site", str(tmp_path / "site")])
    assert [name for name, content in contents(tmp_path / "site") if CANARY.search(content)] == []
