"""What a person types, and what the world is sent."""

import random
from datetime import date, time

import pytest

from banco.envs import State, call, reads
from banco.sessions.views import form_values, spelling


@pytest.mark.parametrize(
    ("typed", "meanings"),
    [
        ("512,90", ["512.9"]),
        ("€ 1.234,56", ["1234.56"]),
        ("1,234.56", ["1234.56"]),
        ("1.234.567", ["1234567"]),
        ("0,125", ["0.125"]),
        ("007", ["7"]),
        ("510*1.12", ["571.2"]),
        ("510 x 1,12", ["571.2"]),
        ("(95+88)+4*86", ["527"]),
        ("0.1+0.2", ["0.3"]),
        ("-10/3", ["-3.3333333333"]),
        ("9/8", ["1.1250"]),
        ("1.234", ["1.2340", "1234"]),
        ("1,000", ["1", "1000"]),
        ("2*1.500", ["3", "3000"]),
    ],
)
def test_numbers(typed, meanings):
    assert spelling.numbers(typed) == meanings


@pytest.mark.parametrize(
    "typed", ["1/0", "9**9", "7//2", "1 2", "2(3)", "()", "1e9", "NaN", "1.2.3", "4+", "len('')", "9*" * 50 + "9", "."]
)
def test_what_is_not_plain_arithmetic_is_not_read(typed):
    assert spelling.numbers(typed) == []


@pytest.mark.parametrize(
    ("typed", "language", "meanings"),
    [
        *((typed, "it", ["2026-10-23"]) for typed in ("23/10/2026", "23.10.26", "23-10", "2026/10/23", "20261023")),
        *((typed, "it", ["2026-10-23"]) for typed in ("23 ottobre", "venerdì 23 ott 2026")),
        *((typed, "en", ["2026-10-23"]) for typed in ("23/10/2026", "10/23/2026", "Oct 23rd, 2026")),
        ("03/04/2026", "it", ["2026-04-03"]),
        ("03/04/2026", "en", ["2026-04-03", "2026-03-04"]),
        ("mar 7 luglio", "it", ["2026-07-07"]),
        ("Mar 7 2026", "en", ["2026-03-07"]),
        *((typed, "it", []) for typed in ("31/02/2026", "2026-13-01", "10/23/2026", "domani", "venerdì", "1/2/345")),
    ],
)
def test_dates(typed, language, meanings):
    assert spelling.dates(typed, language, 2026) == meanings


def test_times():
    assert all(spelling.times(typed) == ["10:15"] for typed in ("10.15", "10,15", "1015", "10h15", "10:15:00"))
    assert [spelling.times(typed) for typed in ("9", "930", "2:30 pm", "12am")] == [
        [meaning] for meaning in ("09:00", "09:30", "14:30", "00:00")
    ]
    assert not any(map(spelling.times, ("10.5", "24:00", "9:60", "13pm")))


def test_any_meaning_means_only_itself():
    dice, found = random.Random(0), 0
    for _ in range(5000):
        typed = "".join(dice.choices("0112233459.,/*-( )", k=dice.randint(1, 10)))
        for read in (spelling.numbers, spelling.times, lambda text: spelling.dates(text, "en", 2026)):
            for meaning in read(typed):
                found += 1
                assert read(meaning) == [meaning], typed
    assert found > 500


@reads("Prova.")
def prova(state: State, nome: str, giorno: date, ora: time, prezzi: list[float], sicuro: bool = False, x: float = 0):
    return {}


def readings(*texts):
    return [form_values.read(p, text, "en") for p, text in zip(prova.parameters, texts, strict=True)]


def test_a_form_sends_the_worlds_spelling_and_leaves_text_alone():
    filled = readings("10.15", "23/10/2026", "10.15", "1,5; 2*3", "sì", "")
    assert form_values.question(prova.parameters, filled) is None
    expected = call("prova", nome="10.15", giorno="2026-10-23", ora="10:15", prezzi=[1.5, 6], sicuro=True)
    assert form_values.call_of(prova, filled) == expected


@pytest.mark.parametrize(
    ("texts", "doubt", "names"),
    [
        ((" ", "", "boh", "1", "", ""), "empty", ["nome", "giorno"]),
        (("a", "2026-01-01", "boh", "1", "", "1/0"), "unreadable", ["ora", "x"]),
        (("", "03/04/2026", "9", "1,5", "", "1.234"), "ambiguous", ["giorno", "prezzi", "x"]),
    ],
)
def test_what_is_asked_before_a_turn_is_spent(texts, doubt, names):
    question = form_values.question(prova.parameters, readings(*texts))
    assert (question.doubt, question.names) == (doubt, names)


def test_a_call_that_is_put_back_in_its_form_is_sent_unchanged():
    sent = call("prova", nome="a", giorno="2026-03-04", ora="09:00", prezzi=[1.234], sicuro=False, x=1.234)
    assert form_values.call_of(prova, readings(*form_values.texts_of(sent, prova.parameters))) == sent
