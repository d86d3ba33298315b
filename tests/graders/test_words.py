"""A failed grade says what is missing, what is extra, and why."""

import pytest

from tests.envs.moves import ANSWERS, MON, THU, book, buy, cancel, fly, grade, move, ship, stay

MARIO = "a consulenza for Mario Bianchi on Monday 11:45"


@pytest.mark.parametrize(
    ("task", "calls", "missing", "extra"),
    [
        ("M1", [], ["ZUC-02 stock at 28", "order ORD-101 of Caffetteria Duomo shipped"], []),
        ("M7", [ship("ORD-101")], [], ["ZUC-02 stock at 28", "order ORD-101 of Caffetteria Duomo shipped"]),
        (
            "M2",
            [buy("CAF-01", 10, "CaffeItalia")],
            ["a reorder of 5 CAF-01 from TorrefazioneNord (64 €)"],
            ["a reorder of 10 CAF-01 from CaffeItalia (110 €)"],
        ),
        ("G1", [cancel("A01")], ["a trattamento for Anna Ferri on Monday 09:00", MARIO], []),
        ("G1", [book("Ugo", "controllo", MON, "10:00")], [MARIO], ["a controllo for Ugo on Monday 10:00"]),
        (
            "G4",
            [move("A03", THU, "15:00")],
            ["a consulenza for Giulia Conti on Thursday 14:30"],
            ["a consulenza for Giulia Conti on Thursday 15:00"],
        ),
        (
            "G4",
            [book("Giulia Conti", "consulenza", THU, "14:30")],
            [],
            ["a consulenza for Giulia Conti on Monday 12:15"],
        ),
        ("X6", [stay("H12", "Ugo", MON, 2)], [], ["a 2-night stay at H12 from 2026-07-06 for Ugo"]),
        ("X6", [fly("V104", "Ugo")], [], ["a seat on V104 for Ugo", "V104 with 1 seat left"]),
        ("X2", ANSWERS["X2"][::-1], [], []),
    ],
)
def test_missing_and_extra(task, calls, missing, extra):
    verdict = grade(task, *calls)
    assert (sorted(verdict.missing), sorted(verdict.extra)) == (sorted(missing), sorted(extra))


def test_the_explanation_tells_the_wrong_call_and_the_reason():
    assert grade("M2", buy("CAF-01", 10, "CaffeItalia")).explanation == (
        "Ordered 10 CAF-01 from CaffeItalia for 110 €; only 4 were missing, and 5 from TorrefazioneNord cost 64 €."
    )
    assert grade("X3").explanation.startswith(
        "No call was wrong, but the job was left undone; 510 € plus 12% is 616.90 USD"
    )
