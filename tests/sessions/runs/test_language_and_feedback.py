"""Runs in both languages and with every amount of feedback, through the command line and the loopback server."""

import json

import pytest

from banco.envs.contract.results import FEEDBACKS
from banco.sessions.runs.progress import progress
from banco.sessions.store import listing
from tests.mock_provider import Say

EVERYTHING = "M2 --paired --feedback none,code,full,cause --lang it,en"


def refused_then_done(request):
    """Reads the stock, is refused an order that does not exist, and stops. Each request costs a dollar."""
    turns = [[("giacenze", {})], [("evadi_ordine", {"ordine_id": "ORD-9"})], []]
    if "ship_order" in request.tools:
        turns = [[("stock_levels", {})], [("ship_order", {"order_id": "ORD-9"})], []]
    return Say(f"words {request.turn}", calls=turns[request.turn], tokens=(1_000, 0))


@pytest.fixture
def run(banco, server):
    server.script = refused_then_done
    player = f"-p local:m --base-url {server.url()} --retries 0 --concurrency 1 --price 1000,0"
    return lambda flags, status=0: banco(f"run {player} --name r {flags}", status=status)


def test_each_language_is_played_to_its_first_ko_once_and_goes_on_with_each_feedback(run, server, store):
    summary = run(EVERYTHING).stdout
    logs = list(store.logs())
    assert [(log.item.lang, log.item.feedback) for log in logs] == [(a, b) for a in ("it", "en") for b in FEEDBACKS]
    for base, *forks in (logs[:4], logs[4:]):
        assert base.provenance.origin == "run"
        for log in forks:
            assert (log.provenance.origin, log.provenance.parent, log.provenance.forked_at) == ("paired", base.id, 2)
            assert [turn.reply for turn in log.turns[:2]] == [turn.reply for turn in base.turns[:2]]
    kos = [json.loads(request.results[1]) for request in server.requests if request.turn == 2]
    assert [list(ko) for ko in kos] == [
        *(["esito", "errore"], ["esito", "errore"], ["esito", "codice"], ["esito"]),
        *(["status", "error"], ["status", "error"], ["status", "code"], ["status"]),
    ]
    assert ["ORD-101" in str(ko) for ko in kos] == [True, False, False, False] * 2
    now = progress(store, "r")
    assert now.total.cost_usd == len(server.requests) == 12
    assert [(tally.planned, tally.done) for tally in now.tallies["local:m"].values()] == [(1, 1)] * 8
    assert "magazzino-it en cause  passed 0 of 1" in summary


def test_a_cap_stops_between_two_amounts_and_a_resume_asks_for_nothing_twice(run, banco, server, store):
    assert "6 sessions to go" in run(f"{EVERYTHING} --max-cost 4").stderr
    left = map(json.loads, banco("run --resume r --dry-run --json").stdout.splitlines())
    assert [(cell.get("lang"), cell.get("feedback")) for cell in left][:3] == [
        *((None, "code"), (None, None), ("en", None))
    ]
    banco("run --resume r --max-cost 100")
    assert len(server.requests) == 12 and [log.end for log in store.logs()] == ["finished"] * 8


def test_when_the_base_was_deleted_the_rest_fork_from_the_next_amount(run, banco, server, store):
    run("M2 --paired --feedback full,cause,code,none --max-cost 4")
    base, cause = store.logs()
    listing.remove(store, base.id)
    banco("run --resume r --max-cost 100")
    assert [log.provenance.parent for log in store.logs()] == [base.id, cause.id, cause.id]
    assert len(server.requests) == 6 and progress(store, "r").tallies["local:m"]["magazzino-it"].deleted == 1


def test_a_paired_run_needs_no_full_feedback_and_an_unpaired_one_shares_nothing(run, records, store):
    run("M2 --paired --feedback muto,code")
    code, mute = store.logs()
    assert (code.item.feedback, code.provenance.parent, mute.provenance.parent) == ("code", None, code.id)
    apart = records("run M2 -p bot:hasty --feedback cause --feedback code --lang EN --json")
    assert [(one["lang"], one["feedback"], one["parent"]) for one in apart] == [
        *(("en", "cause", None), ("en", "code", None))
    ]


def test_the_plan_counts_languages_and_amounts(run):
    plan = run(f"M1 {EVERYTHING} --seeds 1-3 --dry-run").stdout
    assert "48 sessions: 1 player × 2 tasks × 2 languages × 4 amounts of feedback × 3 seeds × 1 repetition" in plan
    assert "Languages: en\nFeedback: code\n" in run("M1 --lang en --feedback code --dry-run").stdout


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ("--muto --feedback code", "Choose either --muto or --feedback"),
        ("--twins --feedback code", "Choose either --twins or --feedback"),
        ("--study s --lang en", "Choose either --study or --lang"),
        ("magazzino-muto-it --feedback code", "select magazzino-it"),
        ("--paired --feedback full,base", "two or more amounts"),
        ("--feedback casue", "Unknown feedback 'casue'"),
        ("--lang it,fr", "Unknown language 'fr'"),
        ("--lang ,", "Unknown language ''"),
    ],
)
def test_flags_that_contradict_each_other_are_refused(run, server, flags, told):
    assert told in run(flags, status=2).stderr and not server.requests


@pytest.mark.parametrize(
    ("tool", "lang", "missing"), [("giacenze", "en", "stock_levels"), ("stock_levels", "it", "giacenze")]
)
def test_a_set_up_needs_a_tools_text_in_each_language_that_is_played(run, server, store, tmp_path, tool, lang, missing):
    file = tmp_path / "careful.toml"
    file.write_text(f'[tools]\n{tool} = "Text for {tool}."\n')
    assert f"which is {missing} in {lang}" in run(f"M2 --lang it,en --setup {file}", status=2).stderr
    assert not server.requests
    file.write_text(f'{file.read_text()}{missing} = "Text for {missing}."\n')
    run(f"M2 --lang it,en --setup {file}")
    assert [log.brief.tools[1]["description"] for log in store.logs()] == [
        "Text for giacenze.",
        "Text for stock_levels.",
    ]


def test_tasks_are_listed_in_english(records):
    italian, english = records("tasks --json"), records("tasks --lang en --json")
    assert [one["task"] for one in italian] == [one["task"] for one in english]
    assert english[0]["lang"] == "en" and english[0]["prompt"].startswith("Ship the order")
