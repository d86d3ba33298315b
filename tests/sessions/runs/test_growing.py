"""A run takes new players and more repetitions, long after it began."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from banco.envs import select
from banco.envs.contract.errors import BancoError
from banco.sessions import locations
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs import cells, stored_plan
from banco.sessions.runs.plan import Run
from banco.sessions.runs.progress import progress
from banco.sessions.runs.resuming import load_for_resume
from banco.sessions.store import latest, runs
from tests.mock_provider import Say


@pytest.fixture(autouse=True)
def answers(server):
    server.script = lambda request: Say("Fatto.", tokens=(1_000, 0))


@pytest.fixture
def setup_file(tmp_path):
    (file := tmp_path / "brief.toml").write_text('nudge = "Continua."')
    return file


def played(store):
    return Counter(log.player.name for log in store.logs())


def planned(store, run="r"):
    tallies = progress(store, run).players
    assert runs.row_of(store, run)["size"] == sum(tally.planned for tally in tallies.values())
    return {player: tally.planned for player, tally in tallies.items()}


@pytest.mark.parametrize("items", ["--paired --lang it,en --seeds 1-2", "--feedback cause,code --levels 0-1"])
def test_a_new_player_plays_the_same_items_and_nothing_is_paid_for_twice(banco, server, store, items):
    banco(f"run M8 -p local:old --base-url {server.url()} {items} --reps 2 --name r")
    before, asked = store.ids(), len(server.requests)
    for _ in range(2):
        banco(f"run --resume r -p local:new --base-url {server.url()} --temperature 0.5")
    old, new = (
        Counter(
            (log.item, log.provenance.repetition, log.provenance.origin) for log in store.logs("player = ?", [name])
        )
        for name in ("local:old", "local:new")
    )
    assert old == new and store.ids()[: len(before)] == before and len(server.requests) == 2 * asked
    assert {log.player.settings.get("temperature") for log in store.logs("player = 'local:old'")} == {None}


def test_repetitions_grow_for_the_named_players_or_for_all_and_never_shrink(banco, store):
    banco("run M1 M2 -p bot:noop -p bot:hasty --reps 2 --name r")
    banco("run --resume r -p bot:hasty --reps 4")
    banco("run --resume r -p bot:oracle --reps 1")
    banco("run --resume r -p bot:shortcut")
    assert played(store) == planned(store) == {"bot:noop": 4, "bot:hasty": 8, "bot:oracle": 2, "bot:shortcut": 4}
    assert "bot:hasty already has 4 repetitions" in banco("run --resume r -p bot:hasty --reps 3", 2).stderr
    banco("run --resume r --reps 3")
    assert played(store) == planned(store) == {"bot:noop": 6, "bot:hasty": 8, "bot:oracle": 6, "bot:shortcut": 6}
    assert "never shrinks" in banco("run --resume r --reps 2", 2).stderr
    assert not latest.is_unfinished(store, "r")


def test_a_dry_run_or_a_refusal_leaves_the_plan_as_it_was(banco, records, store):
    banco("run M1 M2 -p bot:noop --name r")
    assert "2 of 8 done · 0 passed · 0 errors · $0.00 · 6 to play" in (
        banco("run --resume r -p bot:hasty --reps 3 --dry-run").stdout
    )
    assert [cell["player"] for cell in records("run --resume r -p bot:hasty --dry-run --json")] == ["bot:hasty"] * 2
    assert "needs a key" in banco("run --resume r -p anthropic:m", 1).stderr
    assert "cannot play with no screen" in banco("run --resume r -p human:ada", 2).stderr
    assert "except for a new --player" in banco("run --resume r --temperature 1", 2).stderr
    assert planned(store) == {"bot:noop": 2}


def test_an_old_name_keeps_its_settings(banco, server, store, setup_file):
    banco(f"run M1 -p local:m --base-url {server.url()} --temperature 0.5 --setup {setup_file} --name r")
    banco("run --resume r -p local:m+brief --reps 2")
    first, second = store.logs()
    assert first.player == second.player
    again = f"run --resume r -p local:m --setup {setup_file} --reps 3"
    assert "with another temperature" in banco(f"{again} --temperature 1", 2).stderr
    assert "with another base_url" in banco(f"{again} --base-url {server.url()}/other", 2).stderr
    setup_file.write_text('nudge = "Avanti."')
    assert "with another set-up" in banco(again, 2).stderr
    assert planned(store) == {"local:m+brief": 2}


def test_an_old_player_with_no_key_is_passed_over(banco, store):
    stored_plan.create(store, Run.of([PlayerSpec.parse("anthropic:retired")], select(["M1"]), name="r"))
    said = banco("run --resume r -p bot:oracle").stderr
    assert "anthropic:retired has sessions left, and is passed over" in said and "ANTHROPIC_API_KEY" in said
    assert played(store) == {"bot:oracle": 1}


def test_the_url_of_a_new_player_sends_no_key_of_a_stored_one(banco, server, store, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789abcdefghij")
    stored = replace(PlayerSpec.parse("openai:m"), base_url=server.url())
    stored_plan.create(store, Run.of([stored], select(["M1"]), name="r"))
    assert "passed over" in banco(f"run --resume r -p local:new --base-url {server.url()}").stderr
    assert "where you have not pointed it" in banco("run --resume r -p openai:m --reps 2", 1).stderr
    assert played(store) == {"local:new": 1} and len(server.requests) == len(list(locations.destinations().iterdir()))


def test_a_cap_covers_the_whole_run_and_needs_only_the_prices_of_those_who_play(banco, server, store):
    at = f"--base-url {server.url()} --concurrency 1"
    banco(f"run M1 M2 -p local:old {at} --price 1000,0 --max-cost 3 --name r")
    assert "price of local:new is unknown" in banco(f"run --resume r -p local:new {at}", 2).stderr
    assert "Stopped at the cap" in banco(f"run --resume r -p local:new {at} --price 1000,0").stderr
    banco("run --resume r --max-cost 5")
    assert played(store) == {"local:old": 2, "local:new": 2} and len(server.requests) == 4
    banco(f"run M1 -p local:unpriced {at} --name s")
    banco(f"run --resume s -p local:new {at} --price 1,1 --max-cost 1")


def test_an_edited_agent_does_not_block_a_new_one(banco, store, tmp_path):
    old, new = (tmp_path / name for name in ("old.py", "new.py"))
    for file in (old, new):
        file.write_text("from banco.sessions import Reply\nact = lambda conversation: Reply('Fatto.')\n")
    banco(f"run M1 -p python:{old}:act --name r")
    old.write_text(old.read_text() + "# edited\n")
    banco(f"run --resume r -p python:{new}:act")
    assert "has been edited" in banco(f"run --resume r -p python:{old}:act --reps 2", 2).stderr
    assert list(played(store).values()) == list(planned(store).values()) == [1, 1]


def test_an_agent_that_cannot_be_rewound_cannot_join_a_paired_run(banco):
    banco("run M1 -p bot:noop --paired --name r")
    assert "keeps its own memory" in banco(["run", "--resume", "r", "-p", "cmd:true"], 2).stderr


def test_two_processes_may_add_at_once_but_not_under_one_name(banco, store):
    banco("run M1 -p bot:noop --name r")
    warm = lambda specs: [replace(spec, temperature=1.0) for spec in specs]  # noqa: E731
    first, second = (load_for_resume(store, "r", {}, [player]) for player in ("local:m", "bot:hasty"))
    third = load_for_resume(store, "r", {}, ["local:m"], 5, configure=warm)
    stored_plan.update(store, first)
    stored_plan.update(store, second)
    with pytest.raises(BancoError, match="other settings"):
        stored_plan.update(store, third)
    assert planned(store) == {"bot:noop": 1, "local:m": 1, "bot:hasty": 1}


@pytest.mark.parametrize("copied", [True, False])
def test_two_copies_that_grew_apart_merge(banco, store, tmp_path, copied):
    other = tmp_path / "other.db"
    banco(f"run M1 M2 -p bot:noop --name r --db {other}")
    if copied:
        banco(f"import {other}")
    else:
        banco("run M1 M2 -p bot:noop --name r")
        with store.writing() as connection:
            connection.execute("UPDATE runs SET created = '2026-01-01T00:00:00Z'")
    banco("run --resume r -p bot:hasty --reps 2")
    banco(f"run --resume r -p bot:noop -p bot:oracle --reps 3 --db {other}")
    assert "Run r gains bot:oracle" in banco(f"import {other}").stderr
    assert runs.names(store) == ["r"] and planned(store) == {"bot:noop": 6, "bot:hasty": 4, "bot:oracle": 6}
    assert "16 already done" in banco("run --resume r").stderr


def test_a_name_that_two_copies_gave_to_different_players_fills_no_cell(banco, server, store, tmp_path):
    other, add = tmp_path / "other.db", f"run --resume r -p local:m --base-url {server.url()}"
    banco(f"run M1 -p bot:noop --name r --db {other}")
    banco(f"import {other}")
    banco(add)
    banco(f"{add} --temperature 1 --reps 2 --db {other}")
    assert "local:m has other settings" in banco(f"import {other}").stderr
    assert played(store)["local:m"] == 3 and progress(store, "r").players["local:m"].done == 1


def test_erasing_a_set_up_keeps_the_repetitions_of_the_others(banco, store, setup_file):
    banco("run M1 -p bot:noop --reps 3 --name r")
    banco(f"run --resume r -p bot:hasty --setup {setup_file} --reps 1")
    banco(f"delete {store.ids()[-1]} --yes")
    assert planned(store) == {"bot:noop": 3} and "brief" not in json.dumps(dict(runs.row_of(store, "r")))


def test_a_batch_leaves_out_a_cell_that_another_process_has_filled(store):
    run = Run.of([PlayerSpec.parse("bot:noop")], select(["M1", "M2"]), name="r")
    ours, theirs = ([cells.begin(run, cell) for cell in run.cells()] for _ in range(2))
    for session in (*ours, *theirs):
        session.play()
    store.save(theirs[0].log)
    assert store.save_replayable([session.log for session in ours]) == [ours[1].log]
    assert store.ids() == [theirs[0].log.id, ours[1].log.id]


def test_resuming_a_finished_run_makes_no_problem(banco, monkeypatch):
    banco("run M8 -p bot:noop --seeds 1-3 --name r")
    monkeypatch.setattr("banco.envs.catalog.registry._problem", None)
    assert "3 already done" in banco("run --resume r").stderr
