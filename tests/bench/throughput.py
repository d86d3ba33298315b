"""Times runs: with no model, with a slow one, and when nothing is left to play."""

import time
from itertools import count
from statistics import median

from tests.bench.probes import BANCO, Row, cost, reference, relative, within
from tests.mock_provider import MockProvider, Say

SESSIONS, SAMPLES = 5_000, 240
AT_ONCE, LATENCY, TURNS = 128, 2.0, 4


def sessions(folder):
    files = (folder / f"rate-{number}.db" for number in count())
    run = BANCO, "run", "M8", "-p", "bot:oracle", "--reps", SESSIONS
    ours = SESSIONS / median(cost(*run, "--db", next(files)).seconds for _ in range(3))
    cost(*reference("inspect_loop"), folder, 1)  # a warm-up, since `eval` compiles the modules that it imports
    cost(*reference("inspect_loop"), folder, SAMPLES, output=folder / "seconds")
    theirs = SAMPLES / float((folder / "seconds").read_text())
    rate = f"{ours:,.0f} ({ours / theirs:.0f}×)"
    yield Row("a bot's sessions stored each second", rate, f"Inspect, {theirs:.0f}", "≥ 80×", ours >= 80 * theirs)


def concurrency(folder):
    arrivals = []

    def answer(request):
        arrivals.append(time.time())
        return Say("Fatto.", [("giacenze", {})] * (request.turn < TURNS - 1), latency=LATENCY)

    with MockProvider(answer) as server:
        flags = ["--reps", AT_ONCE, "--concurrency", AT_ONCE, "--base-url", server.url("anthropic")]
        cost(BANCO, "run", "M7", "-p", "anthropic:mock", *flags)
        took, floor = time.time() - arrivals[0], LATENCY * TURNS
    assert len(arrivals) == AT_ONCE * TURNS
    against = f"the model's latency alone, {floor:.0f} s"
    yield relative(f"{AT_ONCE} sessions of a model at once", f"{took:.1f} s", against, took / floor, 1.25)


def resume(folder):
    db = folder / "resume.db"
    played = cost(BANCO, "run", "-p", "bot:oracle", "--seeds", "1-1000", "--name", "large", "--db", db)
    resumed = cost(BANCO, "run", "--resume", "large", "--db", db)
    row = within("resuming a finished run of 24,000 problems", resumed, seconds=1)
    yield row._replace(reference=f"playing it, {played}")
