"""Reads a run's progress from the database, so that every process sees the same figures."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields

from banco.sessions.store import plans, runs
from banco.sessions.store.database import Store


@dataclass(slots=True)
class Tally:
    """Counts of sessions and their usage, for one player and condition or summed over several."""

    planned: int = 0
    done: int = 0
    """Sessions that were graded, or ended by the model's own fault. Resuming plays the rest."""
    passed: int = 0
    errors: int = 0
    playing: int = 0
    stored: int = 0
    ended: int = 0
    """Sessions that are done, or were ended by a provider's fault."""
    tokens: int = 0
    cost_usd: float = 0.0
    """The known spending. It includes failed attempts, and counts turns that paired sessions share once."""
    unpriced: int = 0
    """Attempts whose cost is unknown."""
    deleted: int = 0
    """Results that were deleted. They are not played again, and are no longer among the `planned`."""
    calls_as_text: int = 0
    """Sessions whose final reply was a call written as text."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, field.name) + getattr(other, field.name) for field in fields(self)))


@dataclass(frozen=True, slots=True)
class Progress:
    """A run's tallies at one moment."""

    name: str
    max_cost: float | None
    tallies: Mapping[str, Mapping[str, Tally]]
    """By player, then by `condition`."""
    counted_usd: float = 0.0
    """What the cap counts: known costs, and estimates for the attempts that have none."""

    @property
    def players(self) -> dict[str, Tally]:
        return {player: sum(envs.values(), Tally()) for player, envs in self.tallies.items()}

    @property
    def total(self) -> Tally:
        return sum(self.players.values(), Tally())

    @property
    def capped(self) -> bool:
        return self.max_cost is not None and round(self.counted_usd, 9) >= self.max_cost


def condition(env: str, lang: str = "it", feedback: str = "full") -> str:
    """Names an environment, with the language and the feedback where its id does not tell them."""
    return " ".join([env, *(word for word in (lang, feedback) if word not in ("it", "full", "none"))])


def progress(store: Store, name: str, plan: plans.Plan | None = None) -> Progress:
    """Returns the current progress of the run with this name, towards its stored plan or the one that is given."""
    row = runs.row_of(store, name)
    plan = plan or json.loads(row["plan"])
    seeds = plans.seed_count(plan)
    tallies: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    for player, reps in plans.reps_by_player(plan).items():
        for address in plan["scenarios"]:  # older plans have shorter addresses, with no language or feedback
            tallies[player][condition(address[0], *address[5:])].planned += reps * seeds
    for counts in runs.counts(store, row["name"]):
        player, *played = (counts.pop(key) for key in ("player", "env", "lang", "feedback"))
        tallies[player][condition(*played)] += Tally(**counts)
    counted = 0.0 if row["max_cost"] is None else runs.spent_since(store, row["name"])[1]
    return Progress(row["name"], row["max_cost"], tallies, counted)


class Pace:
    """Estimates the time left from each player's speed since `start`. The slowest player decides."""

    def __init__(self, start: Progress, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._began, self._start = clock, clock(), start.players

    def seconds_left(self, now: Progress, stopped: Collection[str] = ()) -> float | None:
        """Returns the estimate, or None until every player with work left has finished a session."""
        elapsed, estimates = self._clock() - self._began, []
        for player, tally in now.players.items():
            left, finished = tally.planned - tally.ended, tally.done - self._start.get(player, Tally()).done
            if left > 0 and player not in stopped:
                if finished <= 0:
                    return None
                estimates.append(elapsed * left / finished)
        return max(estimates, default=None)
