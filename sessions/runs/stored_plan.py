"""Saves and loads a run's plan, which is all that resuming needs apart from the API keys."""

import json

from banco.envs.catalog.registry import BUILT_IN, locate
from banco.envs.contract.errors import BancoError
from banco.sessions.core.log import Player
from banco.sessions.core.session import is_current, todays_scenario
from banco.sessions.core.setup import Setup
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.runs.plan import Run
from banco.sessions.store import plans, runs
from banco.sessions.store.database import Store


def create(store: Store, run: Run) -> None:
    """Stores the plan of a new run."""
    runs.create(store, run.name, run.size, as_json(run), run.concurrency, run.max_cost)


def update(store: Store, run: Run) -> None:
    """Stores the players and repetitions that a resumed run has gained, and its limits for the next time."""
    with store.writing():
        clashes = runs.grow(store, run.name, as_json(run))
        # An old player's settings may be spelled otherwise than they were stored, as by an older release.
        if clashes := [name for name in clashes if name in run.joined]:
            raise BancoError(f"{clashes[0]} has just joined run {run.name} with other settings: give yours a new name.")
        runs.keep_limits(store, run.name, run.concurrency, run.max_cost)


def as_json(run: Run) -> plans.Plan:
    """Returns a run's plan as it is stored."""
    plan: plans.Plan = {
        "players": {spec.name: spec.player.settings for spec in run.players},
        "setups": {spec.name: (spec.setup.name, spec.setup.content) for spec in run.players if spec.setup},
        "scenarios": [scenario.item.address for scenario in run.scenarios],
        "seeds": run.seeds and (run.seeds.start, run.seeds.stop),
        "reps": run.reps,
        "paired": run.paired,
        "fingerprints": {scenario.world.id: scenario.world.fingerprint for scenario in run.scenarios},
    }
    if task_files := {one.task.id: one.task.definition for one in run.scenarios if one.task.definition}:
        plan["task_files"] = task_files
    if run.player_reps:
        plan["player_reps"] = run.player_reps
    return plan


def load(store: Store, name: str) -> Run:
    """Loads a run. Its players are unconfirmed: see `resuming`."""
    row = runs.row_of(store, name)
    plan = json.loads(row["plan"])
    task_files = plan.get("task_files", {})  # a run goes on with the task files that it began with
    scenarios = [
        locate(*address, task_file=task_files.get(address[1]))  # type: ignore[misc]
        for address in plan["scenarios"]
    ]
    setups = {player: Setup.of(*setup) for player, setup in plan.get("setups", {}).items()}
    players = [
        PlayerSpec.restore(Player(player, settings, setups.get(player))) for player, settings in plan["players"].items()
    ]
    seeds = plan["seeds"] and range(*plan["seeds"])
    limits = row["concurrency"], row["max_cost"]
    return Run(
        row["name"], players, scenarios, plan["reps"], seeds, plan["paired"], *limits, plan.get("player_reps", {})
    )


def require_same_problems(store: Store, run: Run) -> None:
    """Raises if a problem that the run has played has since changed, because the results would not be comparable."""
    fingerprints = {world.fingerprint for world in BUILT_IN}
    for log in runs.each_problem(store, run.name, fingerprints, sum(map(run.reps_of, run.players))):
        if not is_current(log, todays_scenario(log)):
            raise BancoError(f"{log.item.world} has changed since run {run.name} began: start a new run.")
