"""A surprise's way through the commands and the hosts."""

import json

import pytest

from banco import sessions
from banco.envs import BancoError, scenario, select
from banco.envs.catalog.fairness import why_not
from banco.envs.catalog.registry import following, locate
from banco.envs.contract.errors import warnings_to
from banco.envs.contract.surprises import SURPRISES
from banco.sessions.core.forks import fork
from banco.sessions.core.log import Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.debugging.side_by_side import SideBySide
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.records.atif import to_trajectory
from banco.sessions.records.record import to_record
from banco.sessions.runs import stored_plan
from banco.sessions.runs.observer import Observer
from banco.sessions.runs.plan import Run
from banco.sessions.runs.progress import progress
from banco.sessions.runs.runner import play
from banco.sessions.store import listing
from banco.sessions.studies import registry
from banco.sessions.studies.participation import Participation
from tests.mock_provider import MockProvider, Say
from tests.sessions.helpers import wire

each_surprise = pytest.mark.parametrize("surprise", SURPRISES)


def turns_of(chosen):
    """A look, the first right write, and the look again."""
    plan = chosen.problem.plan
    return [plan.reads[0], plan.solution[:1], plan.reads[0]]


def struck(surprise, mute=False, player="human:ada"):
    chosen = scenario("G1", mute=mute, surprise=surprise)
    session = Session.start(chosen, Player(player))
    for calls in turns_of(chosen):
        session.play(calls)
    return session


async def test_requests_are_the_same_bytes_until_the_ko(store):
    turns = [*(Say(calls=wire(*calls)) for calls in turns_of(scenario("G1"))[:2]), Say("Fatto.")]

    async def requests(twins, *surprises):
        with MockProvider(lambda request: turns[request.turn]) as server:  # each numbers its calls from the start
            await play(Run.of([server.spec()], select("G1"), twins=twins, surprises=surprises), store, Observer())
        return [json.dumps(request.body) for request in server.requests]

    *before, plain = await requests("as selected")
    bare = set()
    for surprise in SURPRISES:
        *shared, base, muto = await requests("paired", surprise)
        assert shared == before and len({plain, base, muto}) == 3
        bare.add(muto)
    assert len(bare) == 1


def test_a_run_holds_the_seeds_to_which_each_surprise_applies(banco, records, store):
    flags = "M2 M7 G1 --seeds 1-3 --surprise lost --surprise busy --paired -p bot:oracle --json"
    fair = {
        (task, seed, kind)
        for task in ("M2", "M7", "G1")
        for seed in (1, 2, 3)
        for kind in ("lost", "busy")
        if not why_not(scenario(task, seed=seed).problem, kind)
    }
    assert "lost does not apply: M2 (2 of 3 variants) M7." in banco(f"run {flags} --dry-run").stderr
    for rows in (records(f"run {flags} --dry-run"), records(f"run {flags} --name r")):
        assert sorted((row["task"], row["seed"], row["surprise"]) for row in rows) == sorted([*fair, *fair])
    total = progress(store, "r").total
    assert total.planned == total.done == 2 * len(fair) and records("run --resume r --dry-run --json") == []
    assert "No selected task takes the surprise busy" in banco("run M7 --surprise busy -p bot:oracle", 2).stderr
    assert "fewer seeds" in banco("run --seeds 1-9999999 --surprise busy -p bot:oracle", 2).stderr


@each_surprise
def test_a_session_left_after_the_strike_is_resumed_and_not_struck_again(surprise, records, store):
    run = Run.of([PlayerSpec.parse("bot:oracle")], select("G1"), name="r", twins="paired", surprises=[surprise])
    stored_plan.create(store, run)
    session = struck(surprise, player="bot:oracle")
    left = fork(session.log, 2, provenance=Provenance("run", "r", 1), save=store.save)
    left.stop("interrupted")
    assert len(records("run --resume r --json")) == progress(store, "r").total.done == 2
    for log in store.logs():
        hits = [step for step in log.steps if step.code == "busy" or step.actual or step.others]
        assert hits == log.turns[1].steps and len(log.turns) > 2


@each_surprise
@pytest.mark.parametrize("twin", [False, True])
@pytest.mark.parametrize("at", [1, 2])
def test_a_fork_meets_the_same_surprise_once(surprise, twin, at):
    parent = struck(surprise)
    child = fork(parent.log, at, twin=twin)
    for calls in turns_of(parent.scenario)[at:]:
        child.play(calls)
    assert child.log.steps == struck(surprise, mute=twin).log.steps and child.state == parent.state


@each_surprise
def test_a_record_is_graded_imported_and_exported_whole(surprise, banco, records, store, tmp_path):
    session = struck(surprise, mute=True)
    session.play(text="Fatto.")
    record, file = json.loads(json.dumps(to_record(session.log))), tmp_path / "one.jsonl"
    hit = record["turns"][1]["calls"][0]
    assert ("actual" in hit, "others" in hit) == (surprise == "lost", surprise == "stale")
    file.write_text(json.dumps(record))
    banco(["import", str(file)])
    assert records("export") == [record]
    banco("regrade")
    assert sessions.grade(record)["turns"][1]["calls"] == [hit]
    told = to_trajectory(session.log)["steps"][3]["observation"]["results"][0]["extra"]
    assert (told.get("actual"), told.get("others")) == (hit.get("actual"), hit.get("others"))


def test_a_surprise_is_part_of_a_derived_id_and_has_no_stand_in():
    record = {"env": "agenda-it", "task": "G1", "turns": []}
    ids = [
        sessions.grade(record | more)["id"]
        for more in ({}, {"surprise": None}, {"surprise": "busy"}, {"surprise": "lost"})
    ]
    assert ids[0] == ids[1] and len(set(ids)) == 3
    for more, cause in [
        ({"Sorpresa": "lost"}, 'name it "surprise"'),
        ({"surprise": "late"}, "'busy', 'stale' or 'lost'"),
        ({"task": "G7", "surprise": "busy"}, "does not apply to G7"),
    ]:
        with pytest.raises(BancoError, match=cause):
            sessions.grade(record | more)


def test_select_and_the_next_task_say_where_a_surprise_does_not_apply():
    told = []
    with warnings_to(told.append):
        assert select(["G1", "G7"], surprise="busy") == [scenario("G1", surprise="busy")]
        assert following(scenario("G5", surprise="busy").twin) == scenario("G6", mute=True, surprise="busy")
        assert following(scenario("G6", surprise="busy")) == scenario("G7")
    assert len(told) == 2 and all("G7" in message for message in told)


def test_a_study_assigns_only_items_to_which_its_surprise_applies(banco, store, tmp_path):
    file = tmp_path / "s.toml"
    file.write_text('name = "s"\nparticipants = 6\ntasks = "M2 M5 G1"\nlevels = 0\nsurprise = "lost"\n')
    assert "lost does not apply: M5." in banco(["study", "new", str(file)]).stderr
    items = registry.items(store, "s")
    assert {(one.task.id, one.surprise, why_not(one.problem, "lost")) for one in items} == {
        ("M2", "lost", None),
        ("G1", "lost", None),
    }
    session = Participation(store, "s", "P01").open_task()
    plain = Session.start(locate(*session.log.item.address[:4]), session.log.player)
    assert session.log.item.surprise == "lost" and session.log.conversation() == plain.log.conversation()
    assert "Participants were never warned" in " ".join(banco("study report s").stdout.split())


def test_an_unfair_variant_is_replaced_alike_for_a_pair_and_for_a_run_on_the_study(banco, store):
    banco("study new s --participants 6 --tasks M2 --level 0 --surprise lost")
    assert any(why_not(one.problem, "lost") for one in registry.stored_items(store, "s"))
    first = Participation(store, "s", "P01").open_task()
    assert why_not(first.scenario.problem, "lost") is None
    assert Participation(store, "s", "P01").open_task().log.id == first.log.id
    banco("run --study s -p bot:oracle")
    played = {log.item for log in store.logs() if not log.player.is_person}
    assert played == {one.item for one in registry.stored_items(store, "s")}
    opened = [Participation(store, "s", f"P0{number}").open_task().scenario for number in range(1, 7)]
    assert {one.item for one in opened} == played and not any(why_not(one.problem, "lost") for one in opened)
    assert [one.seed for one in opened[::2]] == [one.seed for one in opened[1::2]]


def test_a_problem_seen_with_no_surprise_is_no_longer_a_first_attempt(store):
    first, second = struck(None).log, struck("lost").log
    first.started = "2020-01-01T00:00:00Z"
    for log in (first, second):
        store.save(log)
    assert listing.first_attempts(store) == {first.id}


def test_the_same_bare_ko_over_two_worlds_is_a_difference():
    busy, lost = (struck(surprise, mute=True).log for surprise in ("busy", "lost"))
    pair = SideBySide(busy, lost)
    assert pair.common_prefix == len(busy.turns[0].steps) and pair.rows[pair.common_prefix].kind == "result"
    assert busy.turns[1].steps[0].result == lost.turns[1].steps[0].result


def test_check_says_where_a_surprise_is_fair_and_why_it_does_not_apply(banco, records):
    told = banco("check M1 M2 --surprise lost")
    assert "✓ M1 magazzino-it: proved unique; lost is fair" in told.stdout and "does not apply to 1" in told.stderr
    fair, unfair = records("check M1 M2 --surprise lost --json")
    assert (fair["proved"], fair["does_not_apply"], unfair["proved"]) == (True, [], False)
    assert "no look-up would show" in unfair["does_not_apply"][0]["why"]
