"""Debugging does not move a leaderboard, and hides no failure."""

import random

import pytest

from banco.envs import scenario, select
from banco.envs.contract.errors import UsageError
from banco.sessions.core.forks import fork
from banco.sessions.core.log import Provenance
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.sessions.reports.choosing import limited
from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.report import build
from banco.sessions.store import listing
from banco.sessions.views.report_data import report_data
from tests.playing import begun, played, played_by
from tests.sweeps import one_in, sample

BOTS = ("oracle", "hasty", "noop")
WAREHOUSE = [f"M{number}" for number in range(1, 9)]
ALL_BOTS = "-p bot:oracle -p bot:hasty -p bot:noop"
BOARDS = {
    "one run": [f"run magazzino-it {ALL_BOTS} --twins"],
    "a run for each player and world": [
        f"run {world} -p bot:{bot}" for bot in BOTS for world in ("magazzino-it", "agenda-it")
    ],
    "a few tasks": [f"run M1 M2 M8 G2 {ALL_BOTS} --reps 2"],
    "English": [f"run magazzino-it {ALL_BOTS} --lang en"],
}


def board(store, *selectors, players=()):
    """Returns all of a report's JSON but what it says of the sessions that it left out."""
    made = report_data(store, build(store, limited(store, Scope(), selectors, players)))
    del made["left_out"]
    return made | {"notes": [note for note in made["notes"] if not note.startswith("Left out")]}


def rows(store, *selectors, players=(), runs=()):
    made = build(store, limited(store, Scope(runs), selectors, players))
    return [(score.player.name, score.rank, score.passed, score.graded) for score in made.overall]


def debug(banco, store, dice, tasks):
    """Adds one random piece of debugging."""
    task, bot, newcomer = dice.choice(tasks), dice.choice(BOTS), f"local:new-{dice.randrange(99)}"
    variant = dice.choice([{}, {}, {"seed": 3}, {"level": 1}, {"surprise": "busy"}, {"mute": True}, {"lang": "en"}])
    try:
        chosen = scenario(task, **variant)
    except UsageError:  # the surprise does not apply
        chosen = scenario(task)
    kind = dice.choice(["run", "run", "deleted run", "alone", "alone", "abandoned", "assisted", "fork", "person"])
    if kind.endswith("run"):
        flags = dice.choice(["", "--reps 3", "--seeds 1-2", "--paired", "--lang it,en", "--max-turns 9", "--level 1"])
        banco(f"run {task} -p bot:{dice.choice([bot, 'shortcut'])} {flags}", None)
        newest = listing.page(store, listing.Filter(), 1)[0]
        if kind == "deleted run" and "--reps" in flags:
            listing.remove(store, newest.id)
    elif kind == "fork":
        parent = store.load(dice.choice(listing.page(store, listing.Filter(player="bot:oracle"))).id)
        session = fork(parent, 0, provenance=Provenance(dice.choice(["fork", "continuation"])))
        session.play(text="Fatto.")
        store.save(session.log)
    elif kind == "person":
        played(task, store=store, player=f"human:{dice.randrange(9)}", blind=dice.random() < 0.7)
    else:
        origin, settings = dice.choice(["play", "python", "mcp", "import"]), dice.choice([{}, {"temperature": 1}])
        session = begun(chosen, dice.choice([f"bot:{bot}", newcomer]), store.save, settings, origin=origin)
        if kind == "assisted":
            session.intervene("message", "Riprova.")
        if kind == "abandoned":
            session.stop("interrupted")
        else:
            Bot(STRATEGIES[dice.choice(BOTS)], chosen.problem).play_out(session)


@pytest.mark.parametrize("seed", sample([0], slow=[1]))
@pytest.mark.parametrize("commands", one_in(2, BOARDS.values()), ids=BOARDS)
def test_random_debugging_changes_nothing_in_a_report(banco, store, commands, seed):
    for command in commands:
        banco(command)
    before, at_one_task = board(store), rows(store, "M8")
    assert [row["rank"] for row in before["overall"] if not row["mute"]] == [1, 2, 3]
    dice = random.Random(f"{commands} {seed}")
    tasks = ["M8", dice.choice(["M1", "M2", "M5"]), dice.choice(["G2", "X3", "G7"])]
    for _ in range(4):
        for _ in range(8):
            debug(banco, store, dice, tasks)
        assert board(store) == before
    assert build(store, Scope()).left_out["trials"] > 10
    in_language = build(store, limited(store, Scope(lang=before["overall"][0]["lang"]), ["M8"]))
    counted = {(score.player.base_name, score.passed, score.graded) for score in in_language.overall}
    assert counted >= {(name, passed, graded) for name, _, passed, graded in at_one_task}


@pytest.mark.parametrize("origin", ["play", "mcp", "python", "import", "inspect"])
def test_sessions_outside_runs_are_ranked_once_they_add_up_to_a_world(banco, store, origin):
    name = f"bot:hasty [via {origin}]" if origin in ("mcp", "inspect") else "bot:hasty"
    played_by("hasty", "M1", store, origin=origin)
    assert rows(store) == [(name, 1, 1, 1)]
    for task in WAREHOUSE[1:]:
        played_by("hasty", task, store, origin=origin)
    before = board(store)
    banco("run M8 -p bot:oracle")
    played_by("hasty", "G1", store, origin=origin)
    played_by("hasty", "M1", store, origin=origin, mute=True)
    assert board(store) == before
    banco("run magazzino-it -p bot:noop")
    assert rows(store) == [(name, 1, 3, 8), ("bot:noop", 2, 1, 8)]


@pytest.mark.parametrize("origin", ["mcp", "python", "run"])
def test_a_board_without_full_runs_counts_whole_rounds(banco, store, origin):
    def play(bot, *tasks):
        for task in tasks:
            run = {"run": f"r{len(store.ids())}", "repetition": 1} if origin == "run" else {}
            session = begun(scenario(task), "local:agent", store.save, origin=origin, **run)
            Bot(STRATEGIES[bot], session.scenario.problem).play_out(session)

    play("hasty", *WAREHOUSE)
    before = board(store)
    play("hasty", "M8")  # it ends as the first try did
    play("oracle", "M8", "M3")
    assert board(store) == before
    assert build(store, Scope()).notes == ["Left out: 3 trials outside a full run (1 failed)."]
    assert rows(store, "M8")[0][2:] == (1, 3)
    play("oracle", "M1", "M2", "M4", "M5", "M6", "M7")
    assert rows(store)[0][2:] == (10, 16)


def test_a_round_takes_a_run_whole_and_replaces_a_try_with_no_grade(banco, store):
    banco("run M1 -p bot:oracle --reps 3")
    begun(scenario("M2"), "bot:oracle", store.save, origin="run", run="cut", repetition=1).stop("interrupted")
    for task in (*WAREHOUSE[1:], "M1", "M2"):
        banco(f"run {task} -p bot:oracle")
    (score,) = build(store, Scope()).overall
    assert (score.graded, score.attempted) == (10, 11)


def test_a_second_try_is_a_trial_beside_runs_of_a_few_tasks(banco, store):
    banco("run M1 M8 -p bot:noop")
    for task in ("M1", "M8", "M8"):
        played_by("hasty", task, store, origin="python")
    assert rows(store) == [("bot:hasty", 1, 1, 2), ("bot:noop", 2, 0, 2)]


def test_a_board_made_of_small_runs_counts_them_all(banco, store):
    for tasks in ("M1 M2 M3 M4 M5", "M6 M7 M8", *(f"G{number}" for number in range(1, 9))):
        banco(f"run {tasks} -p bot:oracle")
    played_by("oracle", "G1", store)
    assert rows(store) == [("bot:oracle", 1, 16, 16)]


def test_running_some_tasks_again_does_not_thin_out_a_result(banco, store):
    banco("run magazzino-it -p bot:hasty --name whole")
    banco("run M2 M3 M4 M5 M6 M8 -p bot:hasty --reps 2 --name again")
    assert rows(store) == [("bot:hasty", 1, 3, 8)]
    made = build(store, Scope())
    failed = len(listing.page(store, listing.Filter(run="again", outcome="failed")))
    assert made.notes == [f"Left out: 12 trials outside a full run ({failed} failed)."] and failed
    assert rows(store, runs=["whole", "again"])[0][3] == 20


def test_a_trial_is_ranked_where_the_choice_is_as_narrow(banco, store):
    banco("run magazzino-it -p bot:hasty")
    banco("run M8 -p bot:oracle")
    assert rows(store) == [("bot:hasty", 1, 3, 8)]
    assert rows(store, "M8") == [("bot:oracle", 1, 1, 1), ("bot:hasty", 2, 0, 1)]
    assert rows(store, players=["bot:oracle"]) == [("bot:oracle", 1, 1, 1)]


def test_a_run_that_is_stopped_after_a_failure_is_no_trial(banco, store):
    banco("run magazzino-it -p bot:hasty --name first")
    banco("run magazzino-it -p bot:hasty --name stopped")
    with store.writing() as connection:
        connection.execute("DELETE FROM sessions WHERE run = 'stopped' AND task != 'M8'")
    assert rows(store) == [("bot:hasty", 1, 3, 9)]


def test_a_climb_up_one_task_is_plotted_but_not_ranked(banco, store):
    banco("run magazzino-it -p bot:oracle -p bot:hasty")
    before = rows(store)
    banco("run M9 -p bot:hasty --levels 1-3")
    assert rows(store) == before
    assert [list(ladder.rates) for ladder in build(store, Scope()).ladders] == [[1, 2, 3]]


def test_a_surprise_is_run_whole_on_the_tasks_to_which_it_applies(banco, store):
    banco("run magazzino-it -p bot:oracle")
    banco("run magazzino-it -p bot:oracle --surprise stale")
    applies = len(select(["magazzino-it"], surprise="stale"))
    assert applies < 8 and [graded for *_, graded in rows(store)] == [8, applies]


def test_helping_a_session_of_a_run_leaves_its_grade_missing(banco, store):
    banco("run M1 M8 -p bot:oracle")
    for repetition in (1, 2):
        played_by("hasty", "M1", store, origin="run", run="r", repetition=repetition)
    session = begun(scenario("M8"), "bot:hasty", store.save, origin="run", run="r", repetition=1)
    session.intervene("message", "Guarda la priorità.")
    Bot(STRATEGIES["oracle"], session.scenario.problem).play_out(session)
    helped = build(store, Scope()).overall[1]
    assert (helped.passed, helped.attempted, helped.apart) == (2, 3, "graded on 1 of 2 items")
