import asyncio
import threading
from itertools import accumulate
from random import Random
from types import SimpleNamespace

import pytest

from banco.envs import select
from banco.sessions.players.spec import PlayerSpec, Price
from banco.sessions.runs.observer import Observer
from banco.sessions.runs.plan import Run
from banco.sessions.runs.runner import play
from banco.sessions.store.database import Store
from tests.mock_provider import Say
from tests.sessions.helpers import LOOK, SHIP, wire


class Heard(Observer):
    def __init__(self):
        self.retries, self.faults = [], []

    def retrying(self, log, spec, fault, number, wait):
        self.retries.append(number)

    def faulted(self, log, fault):
        self.faults.append(fault)

    stopped = faulted


async def run(store, players, tasks, concurrency=1):
    heard = Heard()
    await play(Run.of(players, select(tasks), concurrency=concurrency), store, heard)
    return heard, list(store.logs())


async def test_retries_are_bounded_and_visible(server, store):
    server.script = lambda request: Say(status=500)
    heard, (log,) = await run(store, [server.spec(retries=2)], ["M7"])
    assert (heard.retries, len(server.requests), len(heard.faults)) == ([1, 2], 3, 1)
    assert (log.end, log.verdict, [attempt.status for attempt in log.attempts]) == ("error", None, ["failed"] * 3)


@pytest.mark.parametrize("how", [{"cut": True}, {"drop": True}, {"stop": "length"}])
async def test_a_reply_that_did_not_finish_runs_no_call(server, store, how):
    server.say(Say(calls=wire(SHIP), **how))
    _, (log,) = await run(store, [server.spec(retries=0)], ["M1"])
    assert (log.steps, log.verdict, log.error[0]) == ([], None, "output_limit" if "stop" in how else "provider")


async def test_usage_sums_every_attempt_that_was_billed(server, store):
    server.say(Say(calls=wire(SHIP), tokens=(100, 10), cache=(40, 0)), Say("Fa", cut=True, tokens=(7, 0)))
    server.say(Say("Fatto.", tokens=(200, 20)))
    _, (log,) = await run(store, [server.spec("anthropic", price=Price(1, 2, 0.5))], ["M1"])
    assert log.verdict.passed
    assert (log.usage.input_tokens, log.usage.cache_read_tokens) == (server.billed.input_tokens, 40) == (307, 40)
    costs = [attempt.reply.usage.cost_usd for attempt in log.attempts]
    assert costs == [pytest.approx((60 + 40 * 0.5 + 10 * 2) / 1e6), None, pytest.approx((200 + 20 * 2) / 1e6)]
    assert log.usage.cost_usd is None  # the cut reply's output was never counted


async def test_each_turn_is_committed_before_the_next_is_requested(server, store):
    seen = []

    def script(request):
        with Store() as other:
            seen.append(other.query("SELECT count(*) FROM calls")[0][0])
        return Say(calls=wire(LOOK)) if request.turn < 3 else Say("Fatto.")

    server.script = script
    await run(store, [server.spec()], ["M1"])
    assert seen == [0, 1, 2, 3]


async def test_sessions_play_at_the_same_time(server, store):
    together = threading.Barrier(3, timeout=20)
    server.script = lambda request: Say(f"Sono il {together.wait()}.")
    _, logs = await run(store, [server.spec(retries=0)], ["M1", "M2", "M3"], concurrency=3)
    assert [log.end for log in logs] == ["finished"] * 3


async def test_bots_are_stored_in_the_order_of_the_plan_wherever_the_pauses_fall(store, monkeypatch):
    clock = accumulate(Random(0).choices([0, 1], k=1000))
    monkeypatch.setattr("banco.sessions.runs.runner.time", SimpleNamespace(monotonic=clock.__next__))
    _, logs = await run(store, [PlayerSpec.parse("bot:noop")], ["agenda-it"], concurrency=4)
    assert [log.item for log in logs] == [one.item for one in select(["agenda-it"])]


async def test_a_fatal_fault_stops_its_player_and_is_told_once(server, store):
    server.script = lambda request: Say(status=401)
    heard, logs = await run(store, [server.spec(), PlayerSpec.parse("bot:oracle")], ["agenda-it"], concurrency=3)
    assert len(heard.faults) == 1
    assert len(server.requests) <= 3
    assert sum(log.player.name == "bot:oracle" and log.verdict.passed for log in logs) == 8


async def test_a_cancelled_run_leaves_its_session_interrupted(server, store):
    asked = threading.Event()
    server.script = lambda request: asked.set() or Say("Non", gate=threading.Event())
    task = asyncio.create_task(run(store, [server.spec()], ["M7"]))
    assert await asyncio.to_thread(asked.wait, 60)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert [(log.end, log.verdict) for log in store.logs()] == [("interrupted", None)]
