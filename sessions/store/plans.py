"""Reads and grows the JSON of a run's stored plan.

A plan's items never change. It can gain players, and a player can gain repetitions. `reps` is what a player has unless
`player_reps` names it.
"""

import json
from typing import Any

from banco.sessions.core.stored_text import digest

Plan = dict[str, Any]


def reps_by_player(plan: Plan) -> dict[str, int]:
    """Returns how many times each player plays each item."""
    return {player: plan.get("player_reps", {}).get(player, plan["reps"]) for player in plan["players"]}


def seed_count(plan: Plan) -> int:
    """Returns at how many seeds each scenario is played."""
    return len(range(*plan["seeds"])) if plan["seeds"] else 1


def size(plan: Plan) -> int:
    """Returns how many sessions the run holds when it is complete."""
    return sum(reps_by_player(plan).values()) * len(plan["scenarios"]) * seed_count(plan)


def origin(stored: str) -> str:
    """Returns a digest of the plan as it began, by which two copies know each other after they have grown."""
    return str(json.loads(stored).get("origin") or digest(stored))


def clashes(plan: Plan, other: Plan) -> list[str]:
    """Returns the names that stand for different settings or set-ups in two plans."""

    def definition(of: Plan, player: str) -> str:
        return json.dumps([of["players"][player], of.get("setups", {}).get(player)], sort_keys=True)

    shared = (player for player in plan["players"] if player in other["players"])
    return [player for player in shared if definition(plan, player) != definition(other, player)]


def grown(stored: str, other: Plan) -> Plan:
    """Returns a stored plan with the players and repetitions of another copy added. In a clash, it keeps its own."""
    plan: Plan = json.loads(stored)
    reps, clashing = reps_by_player(plan), clashes(plan, other)
    for player, number in reps_by_player(other).items():
        if player not in reps:
            plan["players"][player] = other["players"][player]
            if setup := other.get("setups", {}).get(player):
                plan.setdefault("setups", {})[player] = setup
        if player not in clashing:
            reps[player] = max(number, reps.get(player, 0))
    if reps == reps_by_player(json.loads(stored)):
        return plan
    usual = max(plan["reps"], other["reps"])
    own_reps = {player: number for player, number in reps.items() if number != usual}
    return plan | {"reps": usual, "player_reps": own_reps, "origin": origin(stored)}
