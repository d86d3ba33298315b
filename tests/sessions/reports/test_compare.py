"""`banco compare`: the contract, what a name stands for, and what is said of the rest."""

import json
import shlex
from html import unescape

import pytest

from banco.envs import scenario
from banco.sessions.core.log import Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.core.setup import Setup
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.sessions.studies import registry
from banco.sessions.studies.design import Design
from tests.playing import next_tick, played_by
from tests.sessions.helpers import LOOK
from tests.sessions.reports.test_counting import model
from tests.sessions.studies.test_sitting import ready

ORACLE = STRATEGIES["oracle"]


@pytest.fixture
def compared(banco):
    return lambda names, status=0: json.loads(banco(f"compare {names} --json", status).stdout)


def tries(store, run, task, passes, failures, player=None, seed=0):
    for strategy in ["oracle"] * passes + ["noop"] * failures:
        next_tick()
        session = Session.start(scenario(task, seed=seed), player or Player("local:m"), Provenance(run=run), store.save)
        Bot(STRATEGIES[strategy], session.scenario.problem).play_out(session)


def offered(result):
    return [name.removesuffix(",") for name in shlex.split(result.stderr.split("Name one: ")[1].strip()[:-1])]


def test_a_twin_that_is_a_copy_of_its_base_adds_no_evidence(banco, compared):
    for name, bot in (("a", "oracle"), ("b", "noop")):
        banco(f"run M1 M2 M3 M4 -p bot:{bot} --paired --name {name}")
    both, base = compared("a b --check", 4), compared("a:base b:base --check", 4)
    assert (both["items"], base["items"]) == (8, 4) and both["interval_these_tasks"] == base["interval_these_tasks"]


def test_items_are_paired_tasks_weigh_the_same_and_flips_go_both_ways(store, compared):
    for task, seed, a, b in [("M2", 0, (0, 4), (4, 0)), ("M2", 1, (1, 1), (1, 1)), ("M8", 0, (10, 0), (3, 1))]:
        tries(store, "prima", task, *a, seed=seed)
        tries(store, "dopo", task, *b, seed=seed)
    tries(store, "dopo", "M3", 0, 3)
    made = compared("prima dopo --check", 4)
    assert [made[key] for key in ("a", "b", "items", "rate_a", "rate_b", "difference", "verdict")] == [
        *("prima", "dopo", 3, 0.625, 0.75, 0.125, "unclear")
    ]
    assert made["interval_these_tasks"][0] < 0 < 0.125 < made["interval_these_tasks"][1] and made["more_sessions"] > 26
    assert [(f["env"], f["task"], f["rate_a"], f["rate_b"]) for f in made["flips"]] == [
        *(("magazzino-it", "M2", 0.25, 0.75), ("magazzino-it", "M8", 1, 0.75))
    ]
    shown = [[store.load(session) for session in flip["sessions"]] for flip in made["flips"]]
    assert [[(log.provenance.run, log.item.seed, log.verdict.passed) for log in pair] for pair in shown] == [
        *([("prima", 0, False), ("dopo", 0, True)], [("prima", 0, True), ("dopo", 0, False)])
    ]
    assert made["labels"]["clean"] == {"a": 0.625, "b": 0.75}
    assert made["left_out"] == {"a": {}, "b": {"on items that the other side has no grade for": 3}}


@pytest.mark.parametrize(
    ("names", "verdict", "status"),
    [
        ("bad good", "better", 0),
        ("good bad", "worse", 3),
        ("good bad --margin 80", "worse", 0),
        ("good again", "unclear", 4),
        ("good again --margin 20", "same", 0),
    ],
)
def test_check_exits_as_the_contract_says(store, compared, names, verdict, status):
    for run, failures in (("good", 0), ("again", 0), ("bad", 10)):
        tries(store, run, "M8", 20 - failures, failures)
    assert compared(f"{names} --check", status)["verdict"] == compared(names)["verdict"] == verdict


def test_a_models_fault_fails_and_check_says_when_a_side_is_mostly_ungraded(store, banco):
    model(store, "M7", [LOOK], run="prima")
    model(store, "M7", [], cost=0.03, run="dopo")
    model(store, "M7", [LOOK], cost=0.03, end="error", error="output_limit", run="dopo")
    for _ in range(3):
        model(store, "M7", [], end="error", error="provider", run="dopo")
    model(store, "M7", [], run="dopo", origin="fork")
    result = banco("compare prima dopo --check --margin 100 --json")
    made = json.loads(result.stdout)
    assert "3 of the 5 sessions of B are ungraded" in result.stderr
    assert (made["rate_b"], made["left_out"]["b"]) == (0.5, {"debugging forks": 1, "ungraded": 3})
    assert (made["cost_usd"], made["tokens"]) == ({"a": 0.02, "b": 0.03}, {"a": 220, "b": 110})
    assert "It broke." in banco("compare prima dopo --format html").stdout
    tries(store, "prima", "M8", 1, 0)
    assert "M8 (1 of the 2 items of A)" in banco("compare prima dopo --check --margin 100", 4).stderr


@pytest.mark.parametrize(
    "players",
    [
        [Player("local:m"), Player("local:n@x")],
        [Player("local:m", {"base_url": f"http://127.0.0.1:{port}/v1"}) for port in (1, 2)],
        [Player("local:m", {"temperature": 0.5}), Player("local:m")],
        [Player("local:m+s", setup=Setup("s", system)) for system in ("Uno.", "Due.")],
    ],
)
def test_several_players_are_refused_with_names_that_work_or_matched_like_with_like(store, banco, compared, players):
    for passes, player in enumerate(players):
        tries(store, "both", "M8", passes, 1, player)
    tries(store, "other", "M8", 1, 0, Player("local:other"))
    names = offered(banco("compare other both", 2))
    assert [compared(f"other {shlex.quote(name)}")["rate_b"] for name in names] == [0, 0.5]
    assert compared(shlex.join(names))["differences"]
    tries(store, "second", "M8", 1, 0, players[1])
    made = compared("second both")
    assert (made["rate_b"], made["differences"], list(made["left_out"]["b"].values())) == (0.5, {}, [1])


def test_names(store, banco, compared):
    tries(store, "local:m", "M8", 1, 0, Player("local:n"))
    tries(store, "prima", "M8", 0, 1)
    tries(store, "x:base", "M8", 1, 1)
    tries(store, "altro", "M2", 1, 0, Player("local:o"))
    made = compared("player:local:m run:local:m")
    assert made["differences"] == {"player": {"a": "local:m", "b": "local:n"}} and made["sessions"]["a"] == 3
    assert compared("player:local:m x:base")["left_out"]["a"] == {"on the other side too": 2}
    for names, status, told in [
        ("local:m prima", 2, "write player:local:m or run:local:m"),
        ("prma altro", 2, "Did you mean prima"),
        ("local:n@prma altro", 2, "Did you mean local:n@prima"),
        ("prima prima", 2, "the same sessions"),
        ("prima x:base --margin nan", 2, "from 0 to 100"),
        ("prima altro --check", 1, "no graded item in common"),
        ("prima prima:muto", 1, "no session that counts"),
    ]:
        result = banco(f"compare {names}", status)
        assert told in result.stderr and result.stderr.count("\n") == 1 and not result.stdout


def test_sessions_of_a_task_that_changed_are_not_paired(store, banco):
    tries(store, "dopo", "M8", 1, 0)
    log = played_by("noop", "M8", run="prima")
    log.fingerprint, log.problem = "older", "another"
    store.save(log)
    assert "The tasks changed between them" in banco("compare prima dopo", 1).stderr


def test_muto_against_base_is_the_reports_value_of_feedback(banco, compared):
    banco("run magazzino-it -p bot:hasty --paired --reps 2 --name r")
    (feedback,) = json.loads(banco("report --json").stdout)["feedback"]
    for name in ("r", "bot:hasty", "bot:hasty@r"):
        made = compared(f"{name}:muto {name}:base")
        assert (
            made["difference"] == feedback["difference"] > 0
            and made["interval_these_tasks"] == feedback["interval_these_tasks"]
        )


def test_people_against_a_player_on_the_items_of_their_study(store, compared):
    registry.create(store, Design("pilota", 2, ["M8"], twins=True))
    for code in ("P01", "P02"):
        session = ready(store, code).open_task()
        session.play(text="Fatto.")
        assert session.log.end == "finished"
    for chosen in [*registry.items(store, "pilota"), scenario("M2")]:
        session = Session.start(chosen, Player("bot:oracle"), Provenance(), store.save)
        Bot(ORACLE, chosen.problem).play_out(session)
    for people in ("people:pilota", "study:pilota"):
        made = compared(f"{people} bot:oracle")
        assert (made["items"], made["difference"], made["players"]["a"]) == (2, 1, "people:pilota")
    assert compared("people:pilota:base people:pilota:muto")["sessions"] == {"a": 1, "b": 1}


def test_every_format_has_the_verdict_the_replay_and_the_set_up_and_keeps_text_as_text(store, banco, compared):
    tries(store, "prima", "M8", 0, 2, Player("local:m+s", setup=Setup("s", "{system}\nUno.")))
    tries(store, "<b>|dopo", "M8", 2, 0, Player("local:m+s", setup=Setup("s", "{system}\n<script>```\x1b[2J")))
    made = compared("prima '<b>|dopo'")
    assert {'-Uno."""', " {system}"} <= set(made["setup_diff"]) and list(made["differences"]) == ["setup"]
    shown = {form: banco(f"compare prima '<b>|dopo' --format {form}").stdout for form in ("table", "md", "html")}
    for text in shown.values():
        assert "+100 points, 0% → 100%" in text and "-Uno." in text and "\x1b" not in text
        assert f"banco replay {' '.join(made['flips'][0]['sessions'])}" in text
    failed = store.load(made["flips"][0]["sessions"][0])
    assert failed.brief.prompt in unescape(shown["html"]) and failed.verdict.explanation in unescape(shown["html"])
    assert "<script" not in shown["html"] and "<b>|" not in shown["html"] + shown["md"] and "````diff" in shown["md"]


@pytest.mark.parametrize(("candidate", "status"), [("bot:oracle", 0), ("bot:noop", 3)])
def test_the_gate_lets_a_gain_through_and_stops_a_loss(banco, candidate, status):
    banco("run magazzino-it --player bot:hasty --reps 5 --name prima")
    banco(f"run magazzino-it --player {candidate} --reps 5 --name dopo")
    assert banco("compare prima dopo --check --format md", status).stdout.startswith("# dopo against prima")


@pytest.mark.parametrize("form", ["table", "md", "html"])
def test_the_losses_come_first_with_their_tries_and_one_language_is_not_mentioned(banco, store, compared, form):
    for task, a, b in [("M2", (0, 4), (4, 0)), ("M8", (8, 0), (7, 1)), ("M3", (2, 0), (0, 3))]:
        tries(store, "prima", task, *a)
        tries(store, "dopo", task, *b)
    text = banco(f"compare prima dopo --format {form}").stdout
    order = [
        "B lost on 2 of 3 tasks",
        "2/2",
        "0/3",
        "8/8",
        "7/8",
        "-12.5",
        "66.7% → 62.5%",
        "B gained on 1 of 3",
        "0/4",
    ]
    assert sorted(order, key=text.index) == order
    assert not any(word in text for word in ("language", "Italian", "English"))
    made = compared("prima dopo")
    assert [(flip["passed"], flip["graded"]) for flip in made["flips"] if flip["task"] == "M3"] == [
        ({"a": 2, "b": 0}, {"a": 2, "b": 3})
    ]
    assert made["interval"][0] < made["interval_these_tasks"][0] and "interval_tasks_like_these" not in made


def test_no_loss_is_not_claimed_for_tasks_that_were_not_compared(banco, store):
    for run, task in [("prima", "M2"), ("prima", "M3"), ("dopo", "M2")]:
        tries(store, run, task, 1, 0)
    assert "B lost on no task, but some items were not compared" in banco("compare prima dopo").stdout
