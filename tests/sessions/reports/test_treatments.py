"""Neither language nor feedback is pooled in silence, in a report, a comparison or a list of mistakes."""

import csv
import json

import pytest

from banco.envs import scenario
from banco.sessions.reports.sides import names_run
from banco.sessions.store import listing
from tests.playing import begun

TWO_BOTS = "M1 M2 M3 -p bot:hasty -p bot:oracle"
ABOUT_OTHERS = ("notes", "set_apart", "language", "recovery")


@pytest.fixture
def data(banco):
    return lambda command, status=0: json.loads(banco(f"{command} --json", status).stdout)


@pytest.fixture
def everything(banco):
    banco("run M1 M2 M3 -p bot:hasty --lang it,en --feedback full,cause,code,none --paired --name prima")


def test_other_sessions_move_no_italian_figure_and_are_named(banco, data, store):
    banco(f"run {TWO_BOTS} --twins")
    before, table = data("report"), banco("report").stdout
    assert "Italian" not in table and "Recovery" not in table
    assert "lang" not in banco("report --format csv").stdout
    banco("run M1 M2 M3 M4 M5 -p bot:oracle -p bot:noop --lang en --name english")
    banco("run M1 M2 M3 M4 -p bot:hasty --feedback cause")
    listing.remove(store, listing.page(store, listing.Filter(run="english", player="bot:oracle"))[0].id)
    after = data("report")
    assert after.pop("left_out") == {"deleted from a run": 1} and before.pop("left_out") == {}
    assert {key: after[key] for key in after if key not in ABOUT_OTHERS} == {
        key: before[key] for key in before if key not in ABOUT_OTHERS
    }
    notes = " ".join(after["notes"])
    assert "Set apart: 9 in English, 4 in Italian with feedback cause, by 3 players. --lang and --feedback" in notes
    assert "only sessions in Italian" in banco("report --format csv").stderr


@pytest.mark.parametrize(
    ("flags", "lang", "feedback"),
    [("--lang en", "en", "full"), ("--feedback code", "it", "code"), ("--lang en --feedback cause", "en", "cause")],
)
def test_any_treatment_gets_a_full_report_alone_or_when_asked_for(banco, data, flags, lang, feedback):
    banco(f"run {TWO_BOTS} {flags}")
    alone = data("report")
    assert [(row["player"], row["rank"], row["lang"], row["feedback"]) for row in alone["overall"]] == [
        ("bot:oracle", 1, lang, feedback),
        ("bot:hasty", 2, lang, feedback),
    ]
    assert alone["mistakes"] and alone["difficulty"] and not alone["language"] and not alone["recovery"]
    rows = csv.DictReader(banco("report --format csv").stdout.splitlines())
    assert {(row["lang"], row["feedback"]) for row in rows} == {(lang, feedback)}
    banco("run M4 M5 -p bot:noop")
    assert [row["player"] for row in data("report")["overall"]] == ["bot:noop"]
    assert data(f"report {flags}")["overall"] == alone["overall"]


@pytest.mark.parametrize("form", ["table", "md", "html"])
def test_both_plots_are_drawn(banco, everything, form):
    text = banco(f"report --format {form}").stdout
    assert "Italian minus English" in text and "Recovery after the first ko" in text
    assert text.count('cy="50%"' if form == "html" else "●") == 4 + 8


def test_a_changed_english_problem_is_not_paired_and_outdates_no_italian(banco, data, store):
    banco("run M1 M2 -p bot:hasty --lang it,en --name prima")
    store.query("UPDATE sessions SET fingerprint = 'old', problem = 'old-goal' WHERE lang = 'it'")
    report = data("report")
    assert [(row["player"], row["rank"]) for row in report["overall"]] == [("bot:hasty", 1)]
    assert report["language"] == []
    assert "The tasks changed" in banco("compare prima:it prima:en", 1).stderr


@pytest.mark.parametrize(
    ("names", "items", "langs", "feedbacks"),
    [
        ("prima:it prima:en", 6, "it en", (None, None)),
        ("prima prima:en", 6, "it en", (None, None)),
        ("prima:full prima:code", 3, "it it", ("full", "code")),
        ("prima prima:cause", 3, "it it", ("full", "cause")),
        ("prima:en:cause prima:none:en", 3, "en en", ("cause", "none")),
        ("prima:it:base bot:hasty@prima:muto:en", 3, "it en", ("full", "none")),
        ("prima:it:code prima:en:code", 3, "it en", ("code", "code")),
    ],
)
def test_endings_pair_the_identical_problems(data, everything, names, items, langs, feedbacks):
    made = data(f"compare {names}")
    assert (made["items"], made["sessions"]) == (items, {"a": items, "b": items}) and not made["not_compared"]
    assert (" ".join(made["lang"].values()), tuple(made["feedback"].values())) == (langs, feedbacks)


def test_a_gate_does_not_pass_while_a_language_is_set_apart(banco, data):
    for name in ("prima", "dopo"):
        banco(f"run M1 -p bot:oracle --lang it,en --reps 8 --name {name}")
    made = data("compare prima dopo --margin 50 --check", 4)
    assert made["left_out"] == {"a": {"in English": 8}, "b": {"in English": 8}}
    assert [item["lang"] for item in made["not_compared"]] == ["en"]
    assert data("compare prima:en dopo --margin 50 --check")["lang"] == {"a": "en", "b": "en"}


@pytest.mark.parametrize(
    ("names", "status", "advice"),
    [
        ("italian english", 1, "end A in :it and B in :en"),
        ("italian coded", 1, "end A in :base and B in :code"),
        ("italian:it:en english", 2, "too many endings"),
        ("italian:fr english", 2, "may end in :it, :en, :full"),
        ("italian:en english", 1, "no session that counts"),
    ],
)
def test_sides_that_do_not_match_say_what_to_type(banco, names, status, advice):
    for name, flags in {"italian": "", "english": "--lang en", "coded": "--feedback code"}.items():
        banco(f"run M1 -p bot:oracle {flags} --name {name}")
    assert advice in banco(f"compare {names}", status).stderr


def test_a_run_is_recognised_under_any_endings():
    assert names_run("m@prima:en:code", "prima") and names_run("prima:en", "prima:en")
    assert not names_run("prima:fr", "prima")


def test_mistakes_are_grouped_within_a_treatment(banco, records):
    banco("run M2 -p bot:noop --lang it,en --feedback full,cause,none")
    found = {(row["lang"], row["feedback"]): (row["count"], row["in_muto"]) for row in records("mistakes --json")}
    assert found == {("it", None): (2, 1), ("en", None): (2, 1), ("it", "cause"): (1, 0), ("en", "cause"): (1, 0)}
    text = banco("mistakes --lang en --feedback cause").stdout
    assert text.startswith("M2 en cause: ") and "twins    cause 1" in text and text.count("players") == 1


def test_a_person_who_met_a_problem_in_english_has_met_it_in_italian(data, store):
    for chosen in (scenario("M1", lang="en", feedback="code"), scenario("M1")):
        begun(chosen, "human:ada", store.save, blind=True).play(text="Done.")
    report = data("report")
    assert [(row["lang"], row["feedback"]) for row in report["overall"]] == [("en", "code")]
    assert report["left_out"] == {"not a person's first attempt": 1}
