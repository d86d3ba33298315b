"""What a run holds: players × scenarios × repetitions, under one name."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from typing import NamedTuple

from banco.envs.catalog import Scenario
from banco.envs.errors import UsageError
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.store import Store


class Cell(NamedTuple):
    """One session to play. Repetitions count from 1."""

    repetition: int
    scenario: Scenario
    player: PlayerSpec


@dataclass(frozen=True, slots=True)
class Run:
    name: str
    players: Sequence[PlayerSpec]
    scenarios: Sequence[Scenario]
    reps: int = 1

    @classmethod
    def of(
        cls, players: Sequence[PlayerSpec], scenarios: Sequence[Scenario], reps: int = 1, name: str | None = None
    ) -> "Run":
        """Refuses what could not be played, before anything is stored or paid for."""
        if name is None:
            name = f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        if not (name.strip() and name.isprintable() and len(name) <= 100):
            raise UsageError("A run's name is 1 to 100 printable characters.")
        for spec in players:
            require_unattended(spec)
        for scenario in scenarios:
            _ = scenario.problem  # refuses an unknown seed
        return cls(name.strip(), list({spec.name: spec for spec in players}.values()), scenarios, reps)

    @property
    def size(self) -> int:
        return len(self.players) * len(self.scenarios) * self.reps

    def cells(self) -> Iterator[Cell]:
        """Players vary fastest, so that a run cut short still compares them on the same tasks."""
        return map(Cell._make, product(range(1, self.reps + 1), self.scenarios, self.players))

    def require_new_name(self, store: Store) -> None:
        if store.query("SELECT 1 FROM sessions WHERE run = ? AND NOT imported LIMIT 1", [self.name]):
            raise UsageError(f"{store.path} already has a run named {self.name!r}: choose another --name.")


def require_unattended(spec: PlayerSpec) -> None:
    if not (spec.is_model or spec.provider == "bot"):
        raise UsageError(f"{spec.name} cannot play with no screen: name a model or a bot with --player.")
