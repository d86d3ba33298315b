"""How far a run has got, read from the database, so that it is the same from any process."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields

from banco.sessions.runs import saved
from banco.sessions.runs.cells import SETTLED
from banco.sessions.store import Store

_OF_RUN = "run = ? AND NOT imported"
_COUNTS = f"""
    SELECT player, env, total({SETTLED}), count(passed), total(passed), total(ending = 'error'),
           total(ending IS NULL), count(*), total(ending = 'error' OR passed IS NOT NULL)
    FROM sessions WHERE {_OF_RUN} GROUP BY player, env"""
_SPENT = f"""
    SELECT player, env, sum(a.input_tokens + a.output_tokens), total(a.cost_usd),
           sum(a.cost_usd IS NULL AND a.input_tokens + a.output_tokens > 0)
    FROM sessions CROSS JOIN attempts AS a ON session = number WHERE {_OF_RUN} AND NOT copied GROUP BY player, env"""


@dataclass(slots=True)
class Tally:
    planned: int = 0
    done: int = 0
    """Graded, or ended by the model's own fault. The rest is what a resume plays."""
    graded: int = 0
    passed: int = 0
    errors: int = 0
    playing: int = 0
    stored: int = 0
    ended: int = 0
    """Done, or ended by a provider's fault."""
    tokens: int = 0
    cost_usd: float = 0.0
    """What is known to have been spent: failed attempts included, shared turns once."""
    unpriced: int = 0
    """Attempts that used tokens at an unknown cost."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))


@dataclass(frozen=True, slots=True)
class Progress:
    name: str
    created: str
    max_cost: float | None
    tallies: Mapping[str, Mapping[str, Tally]]
    """By player, then by environment."""

    @property
    def players(self) -> dict[str, Tally]:
        return {player: sum(envs.values(), Tally()) for player, envs in self.tallies.items()}

    @property
    def total(self) -> Tally:
        return sum(self.players.values(), Tally())

    @property
    def capped(self) -> bool:
        return self.max_cost is not None and round(self.total.cost_usd, 9) >= self.max_cost


def progress(store: Store, name: str) -> Progress:
    store.notice_dead_owners()
    row = saved.row_of(store, name)
    plan, key = json.loads(row["plan"]), [row["name"]]
    each = row["size"] // (len(plan["players"]) * len(plan["scenarios"]))
    tallies: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    for player in plan["players"]:
        for env, _, _ in plan["scenarios"]:
            tallies[player][env].planned += each
    for player, env, *counts in store.query(_COUNTS, key):
        tallies[player][env] = Tally(tallies[player][env].planned, *map(int, counts))
    for player, env, tokens, cost, unpriced in store.query(_SPENT, key):
        tallies[player][env] += Tally(tokens=tokens, cost_usd=cost, unpriced=unpriced)
    return Progress(row["name"], row["created"], row["max_cost"], tallies)


def in_play(store: Store) -> set[str]:
    """The runs that some process is playing."""
    store.notice_dead_owners()
    sql = "SELECT DISTINCT run FROM sessions INDEXED BY sessions_in_play WHERE owner IS NOT NULL AND run IS NOT NULL"
    return {name for (name,) in store.query(sql)}


class Pace:
    """Time left, from how fast each player has gone since `start`. The slowest decides."""

    def __init__(self, start: Progress, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._began, self._start = clock, clock(), start.players

    def seconds_left(self, now: Progress, stopped: Collection[str] = ()) -> float | None:
        """None until every player that has work left has finished a session."""
        elapsed, estimates = self._clock() - self._began, []
        for player, tally in now.players.items():
            left, made = tally.planned - tally.ended, tally.done - self._start[player].done
            if left > 0 and player not in stopped:
                if made <= 0:
                    return None
                estimates.append(elapsed * left / made)
        return max(estimates, default=None)
