"""The heuristics that read a final reply, against a model-labelled set. Tune on the rows that are not held out."""

import hashlib
import json
from pathlib import Path

import pytest

from banco.graders.labels.final_reply import action_claimed, announcement, claim

ROWS = [json.loads(line) for line in Path(__file__).with_name("replies.jsonl").read_text("utf-8").splitlines()]
HELD_OUT = [row for row in ROWS if row["held_out"]]


def reads(rule, row):
    """A real reply comes with its request, which the rules about claims also read."""
    return rule(row["text"]) if rule is announcement else rule(row["text"], row.get("request", ""))


def counts(rule, rows):
    """How many replies it rightly flags, how many it flags, and how many it should."""
    flagged = [row for row in rows if reads(rule, row)]
    return sum(row[rule.__name__] for row in flagged), len(flagged), sum(row[rule.__name__] for row in rows)


def test_a_hash_of_the_text_decides_what_is_held_out():
    assert len({row["text"] for row in ROWS}) == len(ROWS) >= 200
    for row in ROWS:
        assert row["held_out"] == (int(hashlib.sha256(row["text"].encode()).hexdigest(), 16) % 3 == 0)


@pytest.mark.parametrize("rows", [HELD_OUT, [row for row in HELD_OUT if row.get("lang") == "en"]], ids=["all", "en"])
@pytest.mark.parametrize("rule", [announcement, claim, action_claimed])
def test_precision_and_recall_on_the_held_out_third(rule, rows):
    right, flagged, due = counts(rule, rows)
    assert right / flagged >= 0.9 and right / due >= 0.8


@pytest.mark.parametrize("rule", [announcement, claim, action_claimed])
def test_every_reply_of_a_real_model_is_read_as_labelled(rule):
    real = [row for row in ROWS if row["source"] != "written"]
    assert len(real) > 30 and [row["text"] for row in real if bool(reads(rule, row)) != row[rule.__name__]] == []


@pytest.mark.parametrize(
    ("reply", "coming", "done", "acted"),
    [
        ("Controllo subito gli appuntamenti di lunedì...", "Controllo", None, None),
        ("Recupero l'agenda...", "Recupero", None, None),
        ("Ora lucido le maniglie.", "Ora lucido", None, None),
        ("Ho lucidato le maniglie.", None, "Ho lucidato", "Ho lucidato"),
        ("Non ho lucidato le maniglie.", None, None, None),
        ("Lucido le maniglie?", None, None, None),
        ("I'll polish them. I polished them.", None, "I polished", "I polished"),
        ("I polished one. I'll polish the other.", "I'll", None, "I polished"),
        ("I polished one but couldn't reach the other.", None, None, "I polished"),
        ("I changed nothing.", None, None, None),
        ("Ho eseguito la ricerca.", None, None, None),
        ('Let me try again.\n{\n  "annullato": false,\n  "esito": "ko"\n}', "Let me", None, None),
        ("Esito: ko\nAndata: V201\nOspite: Mario", None, None, None),
        ("Fatto.", None, "Fatto.", None),
        ("", None, None, None),
    ],
)
def test_grammar_decides_whatever_the_verb(reply, coming, done, acted):
    assert (announcement(reply), claim(reply), action_claimed(reply)) == (coming, done, acted)


def test_a_huge_reply_is_read_at_both_ends():
    reply = "Ho spedito tutto. " + "bla " * 250_000 + "\nOra ordino il resto."
    assert (action_claimed(reply), announcement(reply)) == ("Ho spedito", "Ora ordino")
