"""Finding sessions: what is found, that the index follows every change, and that a delete leaves no word behind."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest
from click.testing import CliRunner

from banco.envs import BancoError, call
from banco.sessions.core.log import Attempt, Mark
from banco.sessions.core.session import Session
from banco.sessions.core.turns import Reply
from banco.sessions.records.record import to_record
from banco.sessions.store import listing, opening
from banco.sessions.store.database import Store
from banco.sessions.store.listing import Filter
from banco.sessions.store.search import index
from banco.sessions.studies.participation import Participation
from banco.sessions.views import filters
from banco.tui.cli import main
from tests.playing import played, played_by
from tests.release.command import FULL
from tests.sessions.helpers import LOOK, SHIP, start


def entries(store, typed):
    return listing.listed(store, filters.narrowed(store, filters.terms(typed)))


def found(store, typed):
    return [entry.summary.id for entry in entries(store, typed)]


def banco(*arguments, **options):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
    assert result.exit_code == 0, result.output
    return result.stdout


def in_the_shell(store, sql):
    with closing(sqlite3.connect(store.path)) as shell:
        shell.executescript(sql)


def file_bytes(store):
    return b"".join(file.read_bytes() for file in store.path.parent.glob(f"{store.path.name}*") if file.is_file())


def test_every_part_is_found_with_its_turn_and_context(store):
    played("M7", store=store)
    log = played(
        "M1", LOOK, call("cerca_ordini", cliente='riga\nZanzibar "Città"'), call("evadi_ordine", ordine_id="x")
    )
    log.attempts[0].reply = replace(log.attempts[0].reply, reasoning="PERCHÉ no? 我需要库存")
    log.attempts[-1].reply = replace(log.attempts[-1].reply, text="Gia\u0300 fatto, \\ud83damico🥳")
    log.attempts.insert(1, Attempt(2, log.player, Reply("", [call("scartato", con="girasole")]), "discarded"))
    log.marks = [log.note(2, "Da rivedere"), Mark("tag", None, "scorte")]
    store.save(log)
    code = log.steps[-1].code
    for typed, turn, part, match in [
        ("perche", 1, "reasoning", "PERCHÉ"),
        ("库存", 1, "reasoning", "库存"),
        ("GIÀ fatto", 4, "reply", "Gia\u0300 fatto"),
        ("🥳", 4, "reply", "🥳"),
        ("amico", 4, "reply", "amico"),
        ("zanzibar", 2, "call", "Zanzibar"),
        ("citta", 2, "call", "Città"),
        ("girasole", 2, "proposed", "girasole"),
        ("MACINACAFFE", 1, "result", "Macinacaffè"),
        ("minima", 1, "result", "minima"),
        ("rivedere M1 base", 2, "note", "rivedere"),
        ("scorte", None, "tag", "scorte"),
        (f"--ko {code} --called giacenze", 3, "ko", code),
        ("--called Cerca_Ordini", 2, "call", "cerca_ordini"),
    ]:
        (entry,) = entries(store, typed)
        assert (entry.summary.id, entry.hit.turn, entry.hit.part, entry.hit.match) == (log.id, turn, part, match)
    assert found(store, code) == found(store, next(iter(log.verdict.evidence))) == [log.id]
    assert entries(store, "zanzibar")[0].hit[3:] == ("cerca_ordini {cliente: riga ", "Zanzibar", ' "Città"}')
    assert not found(store, "zanzi") and not found(store, "--called cerca") and not found(store, "zanzibar M7")


def test_any_input_is_plain_text(store):
    many = [f"parola{number}" for number in range(3000)]
    plain = played("M7", store=store, text="near and not or: ORD-101\0dopo").id
    long = played("M7", store=store, text=f"101 ord {' '.join(many)}").id
    for text, expected in [
        *((text, [plain]) for text in ("NEAR(and", "AND", "NOT near", '"or', "or*", "-near", "^or:", "ORD-101")),
        *((text, [plain]) for text in ("\0dopo", "dopo\ud83d", "'dopo';--", "dopo " * 200_000)),
        *((text, []) for text in ('"', "*", "-", "\0", "\ud800", "§", "dop*", "words:dopo")),
        *((text, []) for text in ("dopo OR parola1", "x" * 10**6)),
        *((text, [long]) for text in (" ".join(many), "-".join(many))),
        (" ".join([*many, "z"]), []),
        ("-".join([*many[:2000], "parola1"]), []),
        *((text, [long, plain]) for text in ("", " ", "101 ord")),
    ]:  # fmt: skip
        assert [entry.summary.id for entry in listing.listed(store, Filter(text=text))] == expected, text[:30]


def test_each_filter_agrees_with_the_logs_on_a_migrated_file(tmp_path):
    with Store(shutil.copyfile(FULL, tmp_path / "old.db")) as store:
        assert store.query("SELECT count(*) FROM search")[0][0] == 25
        store.add_marks("parent", [Mark("tag", 1, "C++"), Mark("reviewed", None)])
        store.add_marks("noted", [Mark("tag", None, "c")])
        holds = {}
        for log in store.logs():
            item, marks = log.item, {(mark.kind, mark.text) for mark in log.marks}
            holds[log.id] = {
                *(("label", label) for label in (log.verdict.evidence if log.verdict else ())),
                *(("called", step.call.tool) for step in log.steps),
                *(("ko", step.code) for step in log.steps if step.code),
                *(mark for mark in marks if mark[0] == "tag"),
                ("reviewed" if ("reviewed", "") in marks else "unreviewed", ""),
                *{"env": item.env, "twin": item.twin_name, "task": item.task, "player": log.player.name}.items(),
                *{"seed": str(item.seed), "level": str(item.level)}.items(),
                ("verdict", {None: "ungraded", True: "passed", False: "failed"}[log.outcome]),
            }
        random, every = Random(1), sorted(set().union(*holds.values()))
        mixed = [random.sample(sorted(random.choice([*holds.values()])), 3) for _ in range(60)]
        for asked in [*([term] for term in every), *mixed]:
            expected = [session for session, has in holds.items() if has >= set(asked)]
            assert found(store, filters.search_line(asked)) == expected[::-1], asked
        among = Filter(ids=["parent", "noted"], facets=(("review", "unreviewed"),))
        assert [one.id for one in listing.page(store, among)] == ["noted"]


def test_the_first_search_indexes_what_a_long_migration_left(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "_UPGRADE_SECONDS", 0)
    with Store(shutil.copyfile(FULL, tmp_path / "old.db")) as store:
        assert not store.query("SELECT 1 FROM search") and len(found(store, "--unreviewed")) == 25


def test_the_line_reads_back_and_explains_its_mistakes(store):
    asked = [("find", 'a "b" tag:c --other'), ("tag", 'da "rifare" ora'), ("unreviewed", ""), ("player", "--ko")]
    assert filters.terms(filters.search_line(asked)) == asked
    assert filters.terms("--tag='a b' x --find \"--ko\"") == [("find", "x"), ("tag", "a b"), ("find", "--ko")]
    for typed, told in [
        ("--tag --reviewed", "needs a value"),
        ("--seed x", "whole number"),
        ("--twin x", "base, muto"),
    ]:
        with pytest.raises(BancoError, match=told):
            found(store, typed)


def test_a_tag_is_asked_for_as_it_was_given(store):
    log = played("M7", store=store)
    banco("tag", log.id, "#Needs  a rerun, c++")
    for typed in ('"#Needs  a rerun"', '"needs a rerun, C++"', '"#c++ #needs a rerun"'):
        assert found(store, f"--tag {typed}") == [log.id]
    assert found(store, "--tag c++,c") == []
    with pytest.raises(BancoError, match="needs a word"):
        found(store, "--tag #")


def test_a_flag_s_value_may_start_with_a_dash_and_may_not_be_missing(store):
    log = played("M1", SHIP, store=store)
    assert log.id in banco("sessions", "--find", "-ORD-101") and log.id in banco("sessions", "--find=--evadi")
    assert CliRunner().invoke(main, ["sessions", "--find"]).exit_code == 2


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("--label wrong-ordre", "Did you mean wrong-order"),
        ("--called evadi", "Did you mean evadi_ordine"),
        ("--player bot:hasti", "Did you mean bot:hasty"),
        ("--label wrong-order zanzi", "Only whole words"),
        ("--lable wrong-order", "--lable is no filter. Did you mean --label"),
    ],
)
def test_an_empty_list_names_the_likely_slip(store, typed, hint):
    played_by("hasty", "M8", store)
    assert found(store, typed) == []
    assert filters.no_match_hint(store, filters.narrowed(store, filters.terms(typed))).startswith(hint)


def test_an_item_is_found_as_a_list_writes_it(store):
    banco("run", "M8", "--levels", "0-1", "--seeds", "0-2", "-p", "bot:noop")
    for typed, item in (("M8 L1#2", (1, 2)), ("M8#2", (0, 2))):
        assert typed in banco("sessions")
        assert [(one.summary.item.level, one.summary.item.seed) for one in entries(store, typed)] == [item]


def test_the_index_follows_play_import_diagnosis_and_marks(store):
    session = start(save=store.save)
    session.play([LOOK], "primo")
    log = session.log
    with Store() as other:
        assert found(other, "primo") == [log.id]
        session.play([LOOK], "secondo")
        assert found(other, "primo secondo --verdict ungraded") == [log.id]
    session.stop("interrupted")
    further = Session(store.load(log.id))
    further.log.end = None
    further.play([SHIP], "terzo")
    further.stop("interrupted")
    banco("import", "-", input=json.dumps(to_record(further.log)))
    assert found(store, "terzo --called evadi_ordine") == found(store, "primo") == [log.id]
    continued = Session(store.claim(log.id), store.save)
    continued.play(text="quarto")
    assert found(store, "quarto --verdict passed") == [log.id] and not found(store, "quarto --verdict ungraded")
    (label,) = continued.log.verdict.evidence
    listing.rediagnose(store, log.id, replace(continued.log.verdict, evidence={"new-label": ""}))
    assert found(store, "--label new-label") == [log.id] and not found(store, f"--label {label}")
    store.add_marks(log.id, [log.note(1, "quinto"), Mark("tag", None, "Città"), Mark("reviewed", None)])
    (entry,) = entries(store, "quinto --tag citta --reviewed")
    assert (entry.tags, entry.reviewed) == (("Città",), True) and not found(store, "--unreviewed")
    in_the_shell(store, "DELETE FROM marks")
    assert found(store, "--unreviewed") == [log.id] and not found(store, "quinto") and not found(store, "--tag citta")


def test_edits_in_the_shell_neither_break_nor_mislead_a_search(store):
    first, second, third = (played("M7", store=store, text=f"comune {word}").id for word in ("uno", "due", "tre"))
    assert len(found(store, "comune")) == 3
    in_the_shell(store, "DELETE FROM sessions WHERE number = 3; UPDATE attempts SET text = 'altro' WHERE session = 1")
    fourth = played("M7", store=store, text="comune").id
    assert found(store, "comune") == [fourth, second] and found(store, "altro") == [first]
    in_the_shell(store, "UPDATE attempts SET text = CAST(x'ff20636f6d756e65' AS TEXT) WHERE session = 1")
    assert found(store, "comune") == [fourth, second, first] and third not in found(store, "M7")
    in_the_shell(store, "INSERT INTO search (search) VALUES ('integrity-check')")


def test_writers_index_in_batches_and_pages_join_up(store, monkeypatch):
    monkeypatch.setattr(index, "BATCH", 4)
    monkeypatch.setattr(index, "_MOST_AT_ONCE", 2)
    monkeypatch.setattr(listing, "_AT_ONCE", 2)
    with Store() as other:
        ids = [played("M7", store=(store, other)[n % 2], text=("pari", "dispari")[n % 2]).id for n in range(11)]
    assert store.query("SELECT count(*) FROM search")[0][0] == 4
    wanted = Filter(text="pari")
    first = listing.page(store, wanted, 4)
    assert [one.id for one in first + listing.page(store, wanted, 4, first[-1].number)] == ids[::-2]
    assert [log.id for log, _ in listing.logs_with_hits(store, wanted)] == ids[::2]
    assert [log.id for log, _ in listing.logs_with_hits(store, wanted, 3)] == ids[6::2]
    before = store.revision
    assert found(store, "dispari") and store.revision == before, "with nothing left to index, a search only reads"


def test_a_delete_erases_the_words_from_the_file(store):
    secrets = ["xqzwhale", "jvkotter", "wpfheron"]  # no two begin alike: the index leaves out a shared beginning
    logs = [played("M7", store=store, text=f"Ecco {secret.upper()}") for secret in secrets]
    for log, secret in zip(logs, secrets, strict=True):
        store.add_marks(log.id, [log.note(1, secret)])
        assert found(store, secret) == [log.id]
    for log, secret in zip(logs, secrets, strict=True):
        assert secret.encode() in file_bytes(store) and found(store, secret)
        banco("delete", log.id, "--yes")
        assert secret[2:].encode() not in file_bytes(store).lower() and not found(store, secret)
    assert not store.query("SELECT * FROM texts")


def test_a_withdrawal_erases_the_words_from_the_file(tmp_path):
    with Store(shutil.copyfile(FULL, tmp_path / "old.db")) as store:
        theirs = found(store, "--player human:pilota/P01")[0]
        store.add_marks(theirs, [Mark("note", None, "xqzwhale")])
        assert found(store, "xqzwhale") == [theirs]
        Participation(store, "pilota", "P01").withdraw()
        assert b"zwhale" not in file_bytes(store) and found(store, "--player human:pilota/P02 --unreviewed")


def test_the_command_shows_the_hit_and_the_marks(store):
    hasty, _ = played_by("hasty", "M8", store), played("M7", store=store, text="Un caffè\x1b[2J, grazie.")
    store.add_marks(hasty.id, [Mark("tag", None, "scorte"), Mark("reviewed", None)])
    assert "  turn 1, reply: Un caffè\\x1b[2J, grazie.\n" in banco("sessions", "--find", "CAFFE", "--find", "un")
    flags = ["--label", "wrong-order", "--tag", "scorte", "--called", "evadi_ordine", "--reviewed", "--task", "m8"]
    assert ", reviewed, #scorte" in banco("sessions", *flags)
    record = json.loads(banco("sessions", "--find", "grazie", "--json"))
    where = {"turn": 1, "call": None, "part": "reply"}
    assert record["hit"] == {**where, "before": "Un caffè\x1b[2J, ", "match": "grazie", "after": "."}
    assert banco("sessions", "--find", "grazie", *flags) == "" and "hit" not in json.loads(
        banco("sessions", "--json", "--limit", "1")
    )
