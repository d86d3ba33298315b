"""Resuming, pairing, caps and limits, through the command line and against the loopback server."""

import asyncio
import threading
from dataclasses import replace

import pytest

from banco.envs import call, select
from banco.sessions.core.turns import Fault
from banco.sessions.runs.limits import Throttle
from banco.sessions.runs.observer import Observer
from banco.sessions.runs.plan import Run
from banco.sessions.runs.runner import play
from banco.sessions.store.database import Store
from tests.mock_provider import Say
from tests.sessions.helpers import LOOK, SHIP, wire

REFUSED = call("evadi_ordine", ordine_id="ORD-102")


@pytest.fixture
def run(banco, server):
    player = f"-p local:m --base-url {server.url()} --retries 0 --concurrency 1"
    return lambda flags, status=0: banco(f"run {player} --name r {flags}", status=status)


def says(*turns):
    return [Say(calls=wire(*turn), tokens=(1_000, 0)) for turn in turns]


def test_a_resume_asks_only_for_what_is_missing_and_only_after_a_providers_fault(run, banco, server, store):
    server.say(*says([LOOK]), Say(status=500), Say(stop="length"), *says([]))
    assert "banco run --resume r" in run("M1 M2 M7", status=1).stderr
    server.say(*says([SHIP], []))
    for _ in range(2):
        banco("run --resume r")
    assert [request.turn for request in server.requests] == [0, 1, 0, 0, 1, 2]
    assert [(log.end, log.assisted, len(log.attempts)) for log in store.logs()] == [
        *(("finished", False, 4), ("error", False, 1), ("finished", False, 1))
    ]


def test_paired_twins_share_their_turns_up_to_the_first_ko_and_pay_for_them_once(run, server, store):
    server.say(*says([SHIP], []), *says([LOOK], [REFUSED], [], [LOOK], []))
    run("M1 M2 --paired --price 1000,0")
    m1, m1_muto, m2, m2_muto = store.logs()
    assert m1_muto.item.mute and m1_muto.verdict.passed and (m1_muto.usage, m1_muto.spent.tokens) == (m1.usage, 0)
    assert "errore" in server.requests[4].results[1] and server.requests[5].results[1] == '{"esito":"ko"}'
    assert [turn.copied for turn in m2_muto.turns] == [True, True, False, False] and len(m2.turns) == 3
    assert store.query("SELECT total(spent_usd) FROM sessions")[0][0] == len(server.requests) == 7


def test_a_cap_stops_cleanly_counts_failed_attempts_and_can_be_raised(run, banco, server, store):
    server.say(Say(stop="length", tokens=(1_000, 0)), *says([LOOK]))
    assert "Stopped at the cap, $2.00 of $1.50" in run("M2 M1 M7 --price 1000,0 --max-cost 1.5", status=1).stderr
    banco("run --resume r")
    assert [log.end for log in store.logs()] == ["error", "interrupted"] and len(server.requests) == 2
    server.say(*says([SHIP], [], []))
    banco("run --resume r --max-cost 10")
    assert [log.end for log in store.logs()] == ["error", "finished", "finished"]


def test_a_cap_needs_a_price_and_a_dry_run_plays_nothing(run, server, tmp_path):
    assert "price of local:m is unknown" in run("--max-cost 1", status=2).stderr
    assert "192 sessions: 1 player × 24 tasks × 2 twins × 2 seeds × 2 repetitions" in (
        run("--twins --seeds 1-2 --reps 2 --dry-run").stdout
    )
    assert not server.requests and not (tmp_path / "banco.db").exists()


def test_a_name_is_used_once_and_a_resume_takes_no_new_items(banco):
    banco("run M1 -p bot:noop --name r")
    assert "already has a run" in banco("run M1 -p bot:noop --name r", status=2).stderr
    assert "leave out --seeds" in banco("run --resume r --seeds 1-2", status=2).stderr
    assert "no run named" in banco("run --resume s", status=1).stderr


def test_an_exhausted_quota_stops_its_player_and_the_others_go_on(run, server, store):
    server.say(Say(quota=True))
    assert run("M1 M2 M7 -p bot:oracle", status=1).stderr.count("no credit or quota") == 1
    assert sorted((log.player.name, log.end) for log in store.logs()) == [("bot:oracle", "finished")] * 3 + [
        ("local:m", "error")
    ]


async def test_two_resumes_at_once_play_no_cell_twice(server, store):
    together = threading.Barrier(2, timeout=20)

    def reply(request):
        if len(server.requests) <= 2:
            together.wait()  # both sittings are now under way
        return Say(calls=wire(*[REFUSED] * (not request.turn)))

    server.script = reply
    plan = Run.of([server.spec()], select(["magazzino-it"]), twins="paired", concurrency=1)
    with Store() as other:
        await asyncio.gather(play(plan, store, Observer()), play(plan, other, Observer()))
    assert [log.end for log in store.logs()] == ["finished"] * 16 and len(server.requests) == 8 * 3


async def test_a_rate_limit_halves_the_width_once_for_a_burst_and_replies_widen_it_again(server):
    throttle, spec, burst = Throttle(8), replace(server.spec(), retry_delay=0), asyncio.Barrier(3)

    async def refused():
        async with throttle.slot(spec):
            await burst.wait()
            raise Fault("Slow down.", "rate_limit")

    await asyncio.gather(*(refused() for _ in range(3)), return_exceptions=True)
    assert throttle.width == 4
    for _ in range(30):
        async with throttle.slot(spec):
            pass
    assert throttle.width == 8
