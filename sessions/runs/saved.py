"""A run's plan in the database, which is all that a resume needs apart from the keys."""

import json
import sqlite3

from banco.envs.catalog.registry import locate
from banco.envs.contract.errors import BancoError, UsageError, nearest
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.playing.log import Player, now, storable
from banco.sessions.runs.plan import Run
from banco.sessions.store import Store, rows, writer


def create(store: Store, run: Run) -> None:
    plan = {
        "players": {spec.name: spec.player.settings for spec in run.players},
        "scenarios": [scenario.item.address for scenario in run.scenarios],
        "seeds": run.seeds and (run.seeds.start, run.seeds.stop),
        "reps": run.reps,
        "paired": run.paired,
        "fingerprints": {scenario.world.id: scenario.world.fingerprint for scenario in run.scenarios},
    }
    row = {"name": run.name, "created": now(), "size": run.size, "plan": rows.dump(plan)}
    with store.writing() as connection:
        require_new_name(store, run.name)
        writer.insert(connection, "runs", {**row, "concurrency": run.concurrency, "max_cost": run.max_cost})


def require_new_name(store: Store, name: str) -> None:
    sql = "SELECT 1 FROM runs WHERE name = ? UNION ALL SELECT 1 FROM sessions WHERE run = ? AND NOT imported LIMIT 1"
    if store.query(sql, [name, name]):
        raise UsageError(f"{store.path} already has a run named {name!r}: resume it, or choose another name.")


def keep_limits(store: Store, run: Run) -> None:
    with store.writing() as connection:
        sql = "UPDATE runs SET concurrency = ?, max_cost = ? WHERE name = ?"
        connection.execute(sql, (run.concurrency, run.max_cost, run.name))


def names(store: Store) -> list[str]:
    """Newest first."""
    return [name for (name,) in store.query("SELECT name FROM runs ORDER BY rowid DESC")]


def row_of(store: Store, name: str) -> sqlite3.Row:
    for row in store.query("SELECT * FROM runs WHERE name = ?", [storable(name.strip())]):
        return row
    known = names(store)
    advice = nearest(name, known) if known else "Start one with `banco run`, or choose another file with --db."
    raise BancoError(f"{store.path} has no run named {name[:100]!r}. {advice}")


def load(store: Store, name: str) -> Run:
    """Refuses a run whose world has changed, since its two halves would not be one experiment."""
    row = row_of(store, name)
    plan = json.loads(row["plan"])
    scenarios = [locate(*named) for named in plan["scenarios"]]
    for world in (scenario.world for scenario in scenarios):
        if world.fingerprint != plan["fingerprints"][world.id]:
            raise BancoError(f"{world.id} has changed since run {row['name']} began: start a new run.")
    players = [PlayerSpec.restore(Player(*player)) for player in plan["players"].items()]
    seeds = plan["seeds"] and range(*plan["seeds"])
    return Run(
        row["name"], players, scenarios, plan["reps"], seeds, plan["paired"], row["concurrency"], row["max_cost"]
    )
