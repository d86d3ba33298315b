"""The plan of a run: players × scenarios × repetitions, under one name."""

import math
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from banco.envs.catalog.parsing import known_feedback
from banco.envs.catalog.registry import Scenario, with_surprises
from banco.envs.contract.errors import UsageError
from banco.envs.contract.results import FEEDBACKS, Feedback
from banco.sessions.players.spec import PlayerSpec

Twins = Literal["as selected", "both", "paired"]
CONCURRENCY = 4
MAX_CONCURRENCY = 1_000
MAX_REPS = 100_000
MAX_SURPRISED = 10_000
"""The most variants in a run with surprises. Each is generated beforehand, to see whether the surprise applies."""


class Cell(NamedTuple):
    """One session to play. Repetitions count from 1."""

    repetition: int
    scenario: Scenario
    spec: PlayerSpec

    def with_feedback(self, feedback: Feedback) -> "Cell":
        return self._replace(scenario=self.scenario.with_feedback(feedback))


@dataclass(frozen=True, slots=True)
class Run:
    """A run's plan and limits. Build one with `of`, which validates it."""

    name: str
    players: Sequence[PlayerSpec]
    scenarios: Sequence[Scenario]
    reps: int = 1
    seeds: range | None = None
    """Each scenario is played at all of these, in place of its own seed."""
    paired: bool = False
    """Whether only the first of `feedbacks` is played from the start. The others are forked at its first ko."""
    concurrency: int = CONCURRENCY
    """The most sessions at once for each provider."""
    max_cost: float | None = None
    player_reps: Mapping[str, int] = field(default_factory=dict)
    """The repetitions of the players that were later given a number other than `reps`."""
    joined: frozenset[str] = frozenset()
    """The players that a resume adds."""
    idle: frozenset[str] = frozenset()
    """The players that a resume passes over, because they have finished or cannot play."""

    @classmethod
    def of(
        cls,
        players: Sequence[PlayerSpec],
        scenarios: Sequence[Scenario],
        reps: int = 1,
        name: str | None = None,
        twins: Twins = "as selected",
        surprises: Sequence[str] = (),
        *,
        langs: Sequence[str] = (),
        feedbacks: Sequence[str] = (),
        **fields: Any,
    ) -> "Run":
        """Builds a run, and refuses one that could not be played, before anything is stored or paid for.

        Each scenario is played in each of `langs` and with each of `feedbacks`, where these are given.
        """
        if name is None:
            name = f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        if not (name.strip() and name.isprintable() and len(name) <= 100):
            raise UsageError("A run's name is 1 to 100 printable characters.")
        if not (players and scenarios):
            raise UsageError("A run needs at least one player and one task.")
        if surprises:
            scenarios = _variants_with_surprises(scenarios, fields.pop("seeds", None), surprises)
        seeds = fields.get("seeds")
        if seeds:
            scenarios = [replace(scenario, seed=seeds[-1]) for scenario in scenarios]
        _require_variants(scenarios)
        if langs:
            scenarios = [scenario.in_language(lang) for scenario in scenarios for lang in langs]
        require_fit(players, scenarios, twins == "paired", "leave out --paired" if feedbacks else "use --twins")
        if amounts := _amounts_of_feedback(scenarios, twins, feedbacks):
            scenarios = [scenario.with_feedback(amount) for scenario in scenarios for amount in amounts]
        players = list({spec.name: spec for spec in players}.values())
        run = cls(name.strip(), players, list(dict.fromkeys(scenarios)), reps, paired=twins == "paired", **fields)
        return run.limited()

    def limited(self, concurrency: int | None = None, max_cost: float | None = None) -> "Run":
        """Returns a new run with the given limits in place of its own. A spending cap needs every model's price."""
        run = self.with_limits(concurrency, max_cost)
        if run.max_cost is not None:
            require_priced(run.players)
        return run

    def with_limits(self, concurrency: int | None = None, max_cost: float | None = None) -> "Run":
        """Does what `limited` does, for a run whose players have already been checked."""
        max_cost = self.max_cost if max_cost is None else max_cost
        if max_cost is not None and not (math.isfinite(max_cost) and max_cost >= 0):
            raise UsageError("A spending cap is a number of dollars, such as 2.50.")
        return replace(self, concurrency=concurrency or self.concurrency, max_cost=max_cost)

    def reps_of(self, spec: PlayerSpec) -> int:
        """Returns how many times a player plays each item."""
        return self.player_reps.get(spec.name, self.reps)

    @property
    def active_players(self) -> list[PlayerSpec]:
        return [spec for spec in self.players if spec.name not in self.idle]

    @property
    def size(self) -> int:
        return sum(map(self.reps_of, self.players)) * len(self.scenarios) * len(self.seeds or [0])

    @property
    def feedbacks(self) -> list[Feedback]:
        """The amounts of feedback that the run plays, from the most to the least."""
        return sorted({scenario.feedback for scenario in self.scenarios}, key=FEEDBACKS.index)

    def cells(self) -> Iterator[Cell]:
        """Yields every cell of the active players.

        Players vary fastest, so a run that is cut short still compares them on the same tasks.
        """
        for repetition in range(1, max(map(self.reps_of, self.active_players), default=0) + 1):
            players = [spec for spec in self.active_players if repetition <= self.reps_of(spec)]
            for seed in self.seeds or [None]:
                for scenario in self.scenarios:
                    seeded = scenario if seed is None else replace(scenario, seed=seed)
                    yield from (Cell(repetition, seeded, spec) for spec in players)

    def by_provider(self) -> "list[Run]":
        """Splits the run by endpoint, since two servers of the same kind do not share a rate limit.

        Each of the user's own agents counts as a provider.
        """
        groups: dict[str, list[PlayerSpec]] = {}
        for spec in self.active_players:
            provider = spec.endpoint.rstrip("/") if spec.is_model else spec.name if spec.is_agent else ""
            groups.setdefault(provider, []).append(spec)
        return [replace(self, players=players) for players in groups.values()]


def require_fit(
    players: Sequence[PlayerSpec], scenarios: Sequence[Scenario], paired: bool, unpair: str = "start a run with --twins"
) -> None:
    """Raises unless these players can play these scenarios in one run. `unpair` says how to do without pairing."""
    for spec in players:
        require_unattended(spec)
        if paired and spec.runs_own_loop:
            raise UsageError(
                f"--paired rewinds a player to its first ko, and {spec.name} keeps its own memory, which Banco"
                f" cannot rewind: {unpair}."
            )
        if spec.setup:
            spec.setup.require_tools({scenario.world.id: scenario.world for scenario in scenarios}.values())
            for edition in dict.fromkeys(scenario.edition for scenario in scenarios):
                spec.setup.require_language(edition)
        if any(other.name == spec.name and other.setup != spec.setup for other in players):
            raise UsageError(f"Two players with different set-ups are both named {spec.name}: rename a set-up.")


def require_priced(players: Sequence[PlayerSpec]) -> None:
    """Raises unless a spending cap can be kept for these players."""
    if agents := ", ".join(spec.name for spec in players if spec.is_agent):
        raise UsageError(f"Banco does not make the requests of {agents}, so it cannot keep a spending cap.")
    if unpriced := ", ".join(spec.name for spec in players if not is_priced(spec)):
        fix = "give --price IN,OUT or a price in the config file when it joins a run, or play with no --max-cost"
        raise UsageError(f"The price of {unpriced} is unknown, so a cap cannot be kept: {fix}.")


def _amounts_of_feedback(scenarios: Sequence[Scenario], twins: Twins, named: Sequence[str]) -> list[Feedback]:
    """Returns the amounts to play each scenario with, from the most to the least. Empty if each keeps its own."""
    amounts = set(map(known_feedback, named))
    if amounts and "none" not in amounts and (mute := next((one for one in scenarios if one.mute), None)):
        raise UsageError(f"{mute.env} always has the feedback none: to choose the feedback, select {mute.world.id}.")
    if twins == "paired" and len(amounts) == 1:
        raise UsageError("A paired run needs two or more amounts of feedback, such as full,cause,code,none.")
    if twins != "as selected" and not amounts:
        amounts = {"full", "none", *(scenario.feedback for scenario in scenarios)}
    return sorted(amounts, key=FEEDBACKS.index)


def _require_variants(scenarios: Sequence[Scenario]) -> None:
    """Generates one seeded problem of each world, which raises if the world has no variants."""
    examples: dict[tuple[str, bool], Scenario] = {}
    for scenario in sorted(scenarios, key=lambda scenario: -scenario.level):
        if scenario.seed:  # the lowest level comes last and is kept, since it is the quickest to generate
            examples[scenario.world.id, scenario.has_variants] = scenario
    for scenario in examples.values():
        _ = scenario.problem


def _variants_with_surprises(
    scenarios: Sequence[Scenario], seeds: range | None, surprises: Sequence[str]
) -> list[Scenario]:
    """Returns the variants that take the surprises, listed singly because a surprise applies to only some seeds."""
    if seeds:
        if len(scenarios) * len(seeds) > MAX_SURPRISED:
            raise UsageError(f"A run with surprises holds at most {MAX_SURPRISED:,} variants: give fewer seeds.")
        scenarios = [replace(scenario, seed=seed) for seed in seeds for scenario in scenarios]
    return with_surprises(scenarios, surprises)


def is_priced(spec: PlayerSpec) -> bool:
    """Returns whether the player's cost can be known. A bot is free."""
    if not spec.is_model:
        return True
    from banco.sessions.providers.pricing import has_price

    return has_price(spec)


def require_unattended(spec: PlayerSpec) -> None:
    """Raises UsageError unless the player is a model, a bot, or an agent that Banco starts."""
    if spec.provider == "attach":
        raise UsageError(f"{spec.name} is started by hand, in `banco play`: with no screen, use cmd:COMMAND.")
    if not (spec.is_model or spec.is_agent or spec.provider == "bot"):
        raise UsageError(f"{spec.name} cannot play with no screen: name a model or a bot with --player.")
