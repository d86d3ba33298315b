"""Builds the site of 10,000 sessions: repeated ones, ones on many seeds, and long ones like a model's."""

import random
import resource
import shutil
from itertools import product

from banco.envs import Call
from banco.envs.catalog import registry
from banco.sessions.core.log import Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.core.turns import Reply, Usage
from banco.sessions.players.bots import STRATEGIES, Bot
from banco.sessions.store.database import Store
from tests.bench.probes import BANCO, Row, cost
from tests.bench.stock import SELECTION, stored

_TURNS = 12
_BOTS = ("oracle", "hasty")


def site(folder):
    few = _published(stored(folder, 2_000), folder)[0]
    cost(BANCO, "run", *SELECTION, "--seeds", "101-200", "--db", folder / "seeds.db")
    databases = {
        "repeated": stored(folder, 10_000),
        "on 100 seeds": folder / "seeds.db",
        f"of {_TURNS} turns with reasoning": _like_a_models(folder / "long.db", 10_000),
    }
    for kind, database in databases.items():
        many, cpu, megabytes = _published(database, folder)
        took = f"{many.seconds:.1f} s ({cpu:.1f} s of CPU), {many.mib:.0f} MiB, {megabytes:.0f} MB of files"
        yield Row(f"a site of 10,000 sessions, {kind}", took, "30 s", many.seconds / 30, 1)
        if kind == "repeated":
            against = f"2,000, {few.mib:.0f} MiB"
            yield Row("memory of that site's largest process", f"{many.mib:.0f} MiB", against, many.mib / few.mib, 1.1)


def _published(database, folder):
    """Returns the cost of a site, the CPU seconds of all its processes, and its size."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    took = cost(BANCO, "report", "--site", folder / "site", "--db", database)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    size = sum(file.stat().st_size for file in (folder / "site").rglob("*"))
    shutil.rmtree(folder / "site")
    return took, cpu, size / 1e6


def _like_a_models(file, sessions):
    """Six scripted players wander through the bots' calls in an order of their own, and think aloud at every turn."""
    dice, players = random.Random(1), [Player(f"local:script-{n}", {"provider": "local"}) for n in range(6)]
    tasks = SELECTION[: SELECTION.index("--twins")]
    scenarios = (chosen for seed in range(201, 1_000) for chosen in registry.select(tasks, seed=seed))
    with Store(file) as store, store.writing():
        for chosen in scenarios:
            logs = (Bot(STRATEGIES[bot], chosen.problem).play_out(Session.start(chosen, players[0])) for bot in _BOTS)
            calls = [step.call for log in logs for step in log.steps]
            words = f"{chosen.system} {chosen.prompt}".split()
            for player, twin in product(players, (chosen, chosen.twin)):
                session = Session.start(twin, player, Provenance("run", "long", 1))
                for turn in range(1, _TURNS + 1):
                    made = dice.choice(calls) if dice.random() < 0.9 else Call("cerca", {"n": dice.random()})
                    text, thought = (" ".join(dice.choices(words, k=length)) for length in (20, 100))
                    usage = Usage(900 * turn, 200, cost_usd=0.001)
                    session.propose(Reply(text, [made] * (turn < _TURNS), thought, usage=usage))
                    session.finish_turn()
                    if session.over:
                        break
                store.save(session.log)
                if not (sessions := sessions - 1):
                    return file
    raise AssertionError("too few seeds")
