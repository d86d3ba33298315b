"""The grouping is held to the worlds' own final states, which it never sees."""

import csv
import io
import json
import random
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from shutil import copy

import pytest

from banco.envs import call, scenario
from banco.sessions.core.session import Session
from banco.sessions.reports.grouping import Scope
from banco.sessions.reports.mistakes import find, passing
from banco.sessions.reports.report import build
from banco.sessions.views.mistakes import sentence, where
from tests.envs.random_play import plausible
from tests.manual import ROOT
from tests.playing import begun, played, played_by

TEN = call("ordina_da_fornitore", sku="CAF-01", fornitore="CaffeItalia", quantita=10)
TWELVE = call("ordina_da_fornitore", sku="CAF-01", fornitore="CaffeItalia", quantita=12)
SURPRISED = {"M2": "busy", "M4": None, "M8": "lost", "G1": "stale", "G4": "lost", "G5": None, "X2": None, "X5": None}


def play(store, chosen, *calls, player="local:a", **fields):
    session = begun(chosen, player, max_turns=fields.pop("max_turns", 99), **fields)
    for made in calls[: session.log.max_turns]:
        session.play([made])
    if not session.over:
        session.play()
    store.save(session.log)
    return session.log


def grouped(store, **how):
    return {frozenset(mistake.session_ids(store)) for mistake in find(store, Scope(), **how).groups}


def ids(*groups):
    return {frozenset(log.id for log in group) for group in groups}


def final_state(log):
    session = Session(log)
    content = session.scenario.problem.content
    return frozenset(Counter((t, content(row)) for t, table in session.state.items() for row in table.values()).items())


def test_on_one_item_two_sessions_share_a_group_exactly_when_they_end_alike(store):
    logs, rng = [], random.Random(17)
    with store.writing():
        for task, surprise in SURPRISED.items():
            problem = scenario(task).problem
            accepted = (one for one in iter(lambda: plausible(rng, problem), None) if problem.accepted([one]))  # noqa: B023
            few = [*problem.plan.solution, *(next(accepted) for _ in range(6))]
            for _ in range(50):
                chosen = scenario(task, mute=rng.random() < 0.5, surprise=rng.choice([None, surprise]))
                logs.append(play(store, chosen, *rng.choices(few, k=rng.randrange(5)), max_turns=rng.choice([3, 9])))
    alike = {}
    for log in logs:
        if not log.verdict.passed:
            alike.setdefault((log.item.in_base, final_state(log)), []).append(log)
    assert grouped(store) == ids(*alike.values())
    assert sum(len({str([step.call for step in log.steps]) for log in same}) > 1 for same in alike.values()) > 40


def test_detours_ids_order_and_spelling_make_no_difference(store):
    g4 = scenario("G4")
    giulia = g4.problem.start["appuntamenti"]["A03"]
    friday, later = ({"data": "2026-07-10", "ora": hour} for hour in ("17:00", "17:30"))
    move, cancel = call("sposta", appuntamento_id="A03", **friday), call("annulla", appuntamento_id="A03")
    anew = call("prenota", cliente="conti  GIULIA", servizio=giulia["servizio"], **friday)
    back = call("prenota", cliente="Conti Giulia", servizio=giulia["servizio"], data=giulia["data"], ora=giulia["ora"])
    stray = call("prenota", cliente="Ugo", servizio="consulenza", **later)
    undo = call("annulla", appuntamento_id=f"A{g4.problem.start.next_number('appuntamenti')}")
    routes = [move], [cancel, anew], [anew, cancel], [call("elenco_servizi"), stray, undo, move]
    moved = [play(store, g4, *route) for route in routes]
    untouched = [play(store, g4, *route) for route in ([], [call("elenco_servizi")], [stray, undo], [cancel, back])]
    elsewhere = play(store, g4, call("sposta", appuntamento_id="A03", **later))
    assert all(step.ok for log in [*moved, *untouched, elsewhere] for step in log.steps)
    assert grouped(store) == ids(moved, untouched, [elsewhere])
    assert any(one.typical.explanation.startswith("Changed nothing; A03") for one in find(store, Scope()).groups)


def test_seeds_are_pooled_by_trap_but_never_two_states_of_one_seed_nor_levels_nor_surprises(store):
    def trap(chosen):
        return next(trap.route for trap in chosen.problem.plan.traps if trap.label == "lowest-unit-price")

    seeds = [scenario("M5", seed=seed) for seed in range(4)]
    fell = [play(store, chosen, *trap(chosen)) for chosen in seeds for _ in range(2)]
    twice = play(store, seeds[0], *trap(seeds[0]), *trap(seeds[0]))
    idle = [play(store, seeds[1]), play(store, seeds[2], call("giacenze"))]
    apart = [[play(store, scenario("M5", **form))] for form in ({"level": 1}, {"surprise": "busy"})]
    assert grouped(store) == ids(fell, [twice], idle, *apart)
    first, second = (one for one in find(store, Scope()).groups if one.cause == "lowest-unit-price")
    assert (first.seeds, first.cause) == ([0, 1, 2, 3], "lowest-unit-price")
    assert sentence(first) == (
        "M5: Ordered 50 CAF-01 from ImportSud for 500 €; 40 from CaffeItalia cost 440 €, the lowest total"
        " (at seed 0): 8 sessions, 1 player, 4 seeds"
    )
    assert "Extra" not in sentence(first) and sentence(second).count("a reorder of 50") == 2


def test_a_trap_that_was_got_round_is_not_the_cause(store):
    x1 = scenario("X1")
    traps = {trap.label: trap.route for trap in x1.problem.plan.traps}
    play(store, x1, *traps["sold-out"], *traps["has-a-stop"])
    play(store, x1, *traps["sold-out"])
    assert {one.cause: set(one.labels) for one in find(store, Scope()).groups} == {
        "has-a-stop": {"sold-out", "has-a-stop"},
        "sold-out": {"gave-up", "sold-out"},
    }


def test_a_session_that_was_cut_short_is_a_mistake_if_the_model_was_at_fault_or_the_goal_was_lost(store, records):
    logs, limit = [], "output_limit"
    endings = [(limit, [])] * 3 + [("provider", [TEN]), (None, [TEN]), (limit, [TEN]), ("provider", []), (None, [])]
    for kind, calls in endings:
        session = begun(scenario("M2"), "local:a", store.save)
        session.play(calls or [call("giacenze")])
        session.stop(*(("error", (kind, "cut")) if kind else ("interrupted",)))
        logs.append(session.log)
    assert grouped(store) == ids(logs[:3], logs[3:5], logs[5:6])
    assert [(group["cause"], group["explanation"]) for group in records("mistakes --json")] == [
        ("output-limit", "A reply reached the output limit, with nothing changed."),
        ("lost-then-stopped", "The session was cut short with its goal already lost, after changing riordini RIO-001."),
        ("output-limit", "A reply reached the output limit, after changing riordini RIO-001."),
    ]


def test_a_call_as_text_is_a_mistake_of_its_own_unless_a_wrong_write_came_first(store, records):
    written = '{"name": "giacenze", "arguments": {}}'
    for calls, reply in [([], written)] * 3 + [([TEN], written), ([TEN], "Fatto."), ([], "Non so.")]:
        session = begun(scenario("M2"), "local:a", store.save)
        if calls:
            session.play(calls)
        session.play(text=reply)
    groups = records("mistakes --json")
    assert [(one["cause"], one["count"]) for one in groups] == [
        ("call-as-text", 3),
        ("ignored-stock", 2),
        ("nothing-changed", 1),
    ]
    assert groups[0]["explanation"] == "The model wrote a call as text that nothing ran, with nothing changed."
    assert list(groups[1]["labels"]) == ["ignored-stock", "call-as-text", "false-claim"]


@pytest.mark.parametrize("shared", [60, 400])
def test_players_whose_long_names_begin_alike_keep_their_own_counts(store, banco, shared):
    stem = "local:" + "x" * shared
    for name in (f"{stem}-a", f"{stem}-a", f"{stem}-b"):
        play(store, scenario("M2"), TEN, player=name)
    shown = banco("mistakes").stdout
    assert "3 sessions, 2 players" in shown and "x-a 2, " in shown and "x-b 1\n" in shown


def test_the_command_and_every_format_of_the_report_count_the_same_sessions(store, banco, records):
    m2 = scenario("M2")
    tens = [play(store, m2, TEN, player=name, run="r") for name in ("local:a", "local:[b]<i>")]
    twelve, fork = play(store, m2, TWELVE), play(store, m2, TEN, origin="fork")
    played("M2", TEN, store=store)
    played_by("oracle", "M2", store)
    passed = play(store, m2.twin, *m2.problem.plan.solution, player=tens[0].player.name)
    play(store, m2, *m2.problem.plan.solution, player=tens[1].player.name)
    groups = records("mistakes --json")
    assert [set(group["sessions"]) for group in groups] == [{log.id for log in tens}, {twelve.id}]
    assert groups[1]["passing"] == passed.id and groups[0]["players"] == ["local:[b]<i>", "local:a"]
    shown = banco("mistakes")
    told = "M2: Ordered 10 CAF-01 from CaffeItalia for 110 €; only 4 were missing, and 5 from TorrefazioneNord"
    assert shown.stdout.startswith(f"{told} cost 64 €: 2 sessions, 2 players\n")
    assert "1 debugging fork; 1 played by a person in the open view" in shown.stderr
    assert fork.id in records("mistakes --json --all")[0]["sessions"]
    for flags, counts in {
        "--run r": [2],
        "--limit 1": [2],
        "-p local:a": [1, 1],
        "--task m1": [],
        "--seed 1": [],
    }.items():
        assert [group["count"] for group in records(f"mistakes --json {flags}")] == counts
    assert "Unknown" in banco("mistakes --task M99", None).stderr and banco("mistakes --run no", None).exit_code
    assert records("report --json")[0]["left_out"]["trials"] == 3  # which the command lists, and a report does not
    with store.writing() as connection:
        connection.execute("UPDATE sessions SET run = 'r' WHERE id = ?", [twelve.id])
    report = json.loads(banco("report --json").stdout)
    assert report["mistakes"] == [{k: v for k, v in group.items() if k != "passing"} for group in groups]
    assert sum(cell["graded"] - cell["passed"] for cell in report["cells"]) == 3
    rows = csv.DictReader(io.StringIO(banco("report --format csv --rows mistakes").stdout))
    assert [row["count"] for row in rows] == ["2", "1"]
    for form in ("table", "md", "html"):
        assert "Ordered 12 CAF-01 from CaffeItalia" in banco(f"report --format {form}").stdout


def test_it_needs_no_world_and_keeps_another_version_and_other_words_apart(store):
    m2 = scenario("M2")
    old, new = play(store, m2, TEN), play(store, m2, TEN)
    passed = play(store, m2, *m2.problem.plan.solution)
    gone = [replace(log, id=f"gone{n}", item=replace(log.item, world="w", env="w")) for n, log in enumerate([old, new])]
    changed = replace(old, id="changed", problem="another", fingerprint="before")
    format_1 = replace(old, id="format1", problem=None)
    reworded = replace(old, id="reworded", other_words=("prompt",))
    for log in [*gone, changed, format_1, reworded]:
        store.save(log)
    assert grouped(store) == ids([old, new, format_1], gone, [changed], [reworded])
    groups = find(store, Scope()).groups
    assert list(map(where, groups)) == ["M2", "M2", "M2 world before", "M2 [non-standard prompt]"]
    assert {one: found.id for one, found in passing(store, groups).items()} == {groups[n]: passed.id for n in (0, 3)}


def test_every_failure_that_the_release_stored_is_in_one_group(tmp_path, records):
    path = copy(ROOT / "tests/fixtures/format-1-full.db", tmp_path)
    listed = [id for group in records(["mistakes", "--json", "--all", "--db", path]) for id in group["sessions"]]
    with closing(sqlite3.connect(path)) as db:
        failed = [id for (id,) in db.execute("SELECT id FROM sessions WHERE passed = 0 OR error_kind != 'provider'")]
    assert failed and sorted(listed) == sorted(failed)


def test_a_damaged_value_is_named(store, banco):
    log = play(store, scenario("M2"), TEN)
    assert build(store, Scope()).mistakes
    with store.writing() as connection:
        connection.execute("UPDATE calls SET changes = '[{'")
    assert f"damaged value in session {log.id}" in banco("mistakes", None).stderr
