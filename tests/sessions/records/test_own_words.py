"""A person's session loses what they typed freely, and keeps its verdict."""

import json
import random

import pytest

from banco.envs import Call, call, scenario
from banco.envs.catalog import registry
from banco.sessions.records.formats import RecordReader
from banco.sessions.records.own_words import without_own_words
from banco.sessions.records.record import to_record
from tests.playing import begun, played

BOOK = {"servizio": "consulenza", "data": "2026-07-06", "ora": "11:45"}


def regraded(log):
    return RecordReader().grade(json.loads(json.dumps(to_record(log))))


@pytest.mark.parametrize("name", ["Mario Bianchi", "bianchi  MARIO", "Mariobianchi"])
def test_a_name_from_the_request_stays_as_it_was_typed(name):
    clean = without_own_words(played("G1", call("prenota", cliente=name, **BOOK)))
    assert clean.steps[0].call.args["cliente"] == name
    assert clean.outcome is True


@pytest.mark.parametrize(
    "typed", ["Zeffirino", "Mario Bianchi Zeffirino", "3331234567", 3331234567, ["Zeffirino"], {"Zeffirino": 1}]
)
def test_other_text_is_gone_from_every_part_of_the_record(typed):
    log = played("G1", call("prenota", cliente=typed, **BOOK), call("annulla", appuntamento_id=typed))
    clean = without_own_words(log)
    record = json.dumps(to_record(clean))
    assert "effirino" not in record and "3331234567" not in record
    assert regraded(clean).labels == clean.labels == log.labels


def test_a_sentence_made_of_the_worlds_words_is_still_the_persons_own():
    clean = without_own_words(played("G1", call("prenota", cliente="Mario libero lunedì consulenza", **BOOK)))
    assert clean.steps[0].call.args["cliente"] == "‹text 1›"


def test_a_date_in_the_wrong_format_and_an_id_from_a_result_stay():
    right = call("prenota", cliente="Mario Bianchi", **BOOK)
    calls = [call("agenda_del_giorno", data="6/7/2026"), right, call("annulla", appuntamento_id="A22")]
    log = played("G1", *calls)
    assert log.steps[2].ok
    assert [step.call for step in without_own_words(log).steps] == calls


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("Ho prenotato, Zeffirino.", "false-claim"),
        ("Ora prenoto la consulenza, Zeffirino.", "narrator"),
        ('<tool_call>{"name": "Zeffirino"}', "call-as-text"),
        ("Zeffirino", "did-nothing"),
    ],
)
def test_a_label_that_reads_the_final_reply_outlives_it(reply, label):
    log = played("G1", text=reply)
    clean = without_own_words(log)
    assert label in log.labels
    assert regraded(clean).labels == clean.labels == log.labels
    assert "Zeffirino" not in json.dumps(to_record(clean))


def test_a_note_loses_the_words_that_it_quotes():
    log = played("G1", text="Mi chiamo Zeffirino")
    log.marks.append(log.note(None, "Says ZEFFIRINO, books no consulenza."))
    assert without_own_words(log).marks[0].text == "Says ‹…›, books no consulenza."


@pytest.mark.parametrize("lang", ["it", "en"])
def test_mistyped_solutions_of_every_task_keep_their_verdicts(lang):
    dice = random.Random(lang)

    def mistyped(value):
        changes = [value, f"{value} zqx", "zqx", str(value).upper(), str(value)[:-1], {"zqx": value}]
        return dice.choice(changes) if dice.random() < 0.3 else value

    for task in (task for world in registry.BUILT_IN for task in world.task_ids):
        chosen = scenario(task, seed=dice.randrange(3), lang=lang, mute=dice.random() < 0.5)
        session = begun(chosen, "human:ada")
        for right in map(chosen.edition.from_world, chosen.problem.plan.solution[:5]):
            session.play([Call(right.tool, {name: mistyped(value) for name, value in right.args.items()}), right])
        session.play(text="zqx")
        clean = without_own_words(session.log)
        assert "zqx" not in json.dumps(to_record(clean)).lower(), task
        assert (regraded(clean).verdict, clean.labels) == (clean.verdict, session.log.labels), task
