"""Studies in two languages and with four amounts of feedback."""

import json
import re
from collections import Counter
from itertools import pairwise
from string import Formatter

import pytest

from banco.envs import BancoError, call
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design, assign
from banco.sessions.studies.texts import Texts
from tests.sessions.studies.test_design import spread
from tests.sessions.studies.test_sitting import ready, said_by_the_study, seated, words

AMOUNTS = ["full", "cause", "code", "none"]
FOUR = ["M1", "M2", "M3", "M4"]
RELEASED = [
    "M2:327340:base M4:510851:muto M1:311146:muto M3:144814:base",
    "M2:327340:muto M4:510851:base M1:311146:base M3:144814:muto",
    "M4:188290:base M3:516076:muto M2:628795:muto M1:710178:base",
]
"""What release 0.2.0 assigns to three people."""


@pytest.mark.parametrize("amounts", [AMOUNTS, AMOUNTS[:3], ["cause", "code"], ["code"]])
@pytest.mark.parametrize("langs", [["en"], ["it", "en"]])
def test_languages_and_amounts_are_balanced_for_any_number_of_people(langs, amounts):
    for people in range(1, 26):
        plan = assign(Design("s", people, ["magazzino-it"], 5, variants=False, lang=langs, feedback=amounts))
        assert len(plan) == people
        for own in plan:
            assert len({one.lang for one in own}) == 1 and len({one.task for one in own}) == 5
            assert spread([sum(one.feedback == amount for one in own) for amount in amounts]) <= 1
        assert spread([sum(own[0].lang == lang for own in plan) for lang in langs]) <= 1
        by_task = Counter((one.task, one.lang, one.feedback) for own in plan for one in own)
        by_place = Counter((place, one.lang, one.feedback) for own in plan for place, one in enumerate(own))
        allowed = 1 if people % (len(langs) * len(amounts)) else 0
        for cells in (by_task, by_place):
            for key, _, _ in list(cells):
                assert spread([cells[key, lang, amount] for lang in langs for amount in amounts]) <= allowed


def test_a_group_plays_the_same_problems_and_each_amount_follows_each_other_equally_often():
    plan = assign(Design("s", 8, FOUR, lang="it,en", feedback=AMOUNTS))
    assert len({tuple((one.task, one.seed, one.level) for one in own) for own in plan}) == 1
    after = Counter((a.feedback, b.feedback) for own in plan for a, b in pairwise(own))
    assert (len(after), set(after.values())) == (12, {2})


def test_twins_are_the_feedback_full_and_none_and_keep_their_assignments():
    plan = assign(Design("s", 3, FOUR))
    assert plan == assign(Design("s", 3, FOUR, feedback=["base", "muto"]))
    assert [" ".join(f"{one.task.id}:{one.seed}:{one.item.twin_name}" for one in own) for own in plan] == RELEASED


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"twins": True, "feedback": ["code"]}, "leave out either twins or feedback"),
        ({"feedback": "code", "tasks": ["agenda-muto-it"]}, "select base tasks"),
        ({"feedback": "cuase"}, "cause"),
        ({"lang": "fr"}, "Unknown language 'fr'"),
        ({"lang": "it,en", "consent": "Gratis."}, "consent.en"),
        ({"lang": "it,en", "contact": {"it": "Stanza 12"}}, "add contact.en"),
    ],
)
def test_an_impossible_design_says_why(settings, cause):
    with pytest.raises(BancoError, match=cause):
        assign(Design(**{"name": "s", "participants": 2, **settings}))


def test_a_flag_wins_over_both_keys_of_the_file(records, store, tmp_path):
    (file := tmp_path / "s.toml").write_text('participants = 2\ntasks = "M1"\ntwins = true\nlang = ["EN", "it"]\n')
    rows = records(f"study new s --file {file} --feedback cause --json")
    assert [row["lang"] for row in rows] == ["en", "it"]
    assert [(one.lang, one.feedback) for one in registry.items(store, "s")] == [("en", "cause"), ("it", "cause")]


def test_both_languages_have_every_text_with_the_same_blanks():
    def blanks(lang):
        tables = {name: table for name, table in vars(Texts(lang)).items() if isinstance(table, dict)}
        return {
            (name, key): [blank for _, blank, _, _ in Formatter().parse(text) if blank is not None]
            for name, table in tables.items()
            for key, text in table.items()
        }

    assert blanks("it") == blanks("en")
    for lang in ("it", "en"):
        texts = Texts(lang)
        named = set(re.findall(r"[«“](.+?)[»”]", said_by_the_study(lang)))
        assert named and named <= {*texts.buttons.values(), *texts.form.values(), *texts.desk.values()}


@pytest.mark.slow
async def test_an_english_participant_reads_only_english_and_only_what_a_model_is_sent(store):
    consent = {"it": "Gratis.", "en": "Unpaid."}
    design = Design("pilota", 2, FOUR, variants=False, lang="it,en", feedback=AMOUNTS, gloss=True, consent=consent)
    registry.create(store, design)
    own_words = words(said_by_the_study("en")) | set(map(str, range(13)))

    def assert_only_given(seen, session):
        sent = session.log.conversation()
        given = words(f"{sent} {json.dumps(sent.tools, ensure_ascii=False)}")
        cut_short = {word[:n] for word in given for n in range(len(word))}
        assert words(seen) - own_words - given - cut_short == set()

    async with seated("P02") as ui:
        assert "Unpaid." in ui.text and words(ui.text) - own_words == {"unpaid", "02", "18"} - own_words
        await ui.press("enter", "enter")
        await ui.sees("Practice exercise")
        await ui.call("list_books")
        await ui.call("lend_book", "L1", "Ugo Sarti")
        assert "on loan" in ui.text and "already on loan" in ui.text
        await ui.call("lend_book", "L3", "Ugo Sarti")
        assert_only_given(ui.text, ui.app.screen.session)
        await ui.press("end", "enter", "enter", "enter")
        for number in range(1, 5):
            await ui.sees(f"Task {number} of 4")
            await ui.press("enter")
            await ui.sees("turn 1 of 12")
            session = ui.app.screen.session
            await ui.call(session.scenario.edition.name("evadi_ordine"), "ORD-999")
            seen, amount = ui.text, session.scenario.feedback
            assert ("ORD-102" in seen, "unknown-order" in seen) == (amount == "full", amount == "code")
            await ui.press("f2")
            assert_only_given(f"{seen} {ui.text}", session)
            await ui.press("enter", "end", "enter", "enter", "enter")
        await ui.sees("Thank you")
    played = [(log.item.feedback, log.item.lang, log.provenance.gloss) for log in store.logs()]
    assert sorted(played) == sorted((amount, "en", False) for amount in AMOUNTS)


def test_the_findings_keep_every_language_and_amount_apart(store, records, banco):
    registry.create(store, Design("pilota", 4, ["M1"], variants=False, lang="it,en", feedback="full,cause"))
    for code in ("P01", "P02", "P03", "P04"):
        sitting = ready(store, code)
        scenario = sitting.open_task().scenario
        if code != "P04":
            sitting.play([scenario.edition.from_world(call("evadi_ordine", ordine_id="ORD-101"))])
        sitting.play([])
    (data,) = records("study report pilota --json")
    assert data["people"] is None
    assert [(row["lang"], row["feedback"], row["graded"], row["pass_rate"]) for row in data["conditions"]] == [
        ("it", "full", 1, 1), ("it", "cause", 1, 1), ("en", "full", 1, 1), ("en", "cause", 1, 0)
    ]  # fmt: skip
    assert "4 graded sessions by 4 of them" in data["methods"] and "Italian or English" in data["methods"]
    assert "opposite twins" not in data["methods"]
