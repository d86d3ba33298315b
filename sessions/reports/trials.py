"""Which sessions count in a report, and under whose name."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

from banco.envs.catalog.registry import worlds
from banco.sessions.playing.blame import MODEL_FAULTS
from banco.sessions.playing.log import storable
from banco.sessions.store import Store

EntrantKind = Literal["model", "script", "person", "people"]
_HARNESSES = ("mcp", "inspect")
_NOT_BEHAVIOUR = ("base_url", "headers", "key_env", "price", "retries", "retry_delay")


class Trial(NamedTuple):
    """A session, as far as a report needs it."""

    id: str
    player: str
    world: str
    env: str
    task: str
    seed: int
    passed: int | None
    """The model's own fault is a failure. None is for a provider's fault, an interruption or a session in play."""
    labels: tuple[str, ...]
    nothing_to_do: int
    turns: int
    kos: int
    seconds: float
    tokens: int
    cost_usd: float | None
    spent_usd: float | None
    fingerprint: str

    @property
    def mute(self) -> bool:
        return self.env != self.world


@dataclass(eq=False)
class Entrant:
    """Sessions that may be pooled: one player, with the same settings, harness and version of each world."""

    player: str
    kind: EntrantKind
    harness: str
    settings: dict[str, Any]
    other_version: str | None
    """The fingerprint, when it is not the one that the rest of the report was played in."""
    name: str = ""
    trials: list[Trial] = field(default_factory=list)
    """In the order of run, seed and repetition."""
    endpoints: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Scope:
    run: str | None = None
    seeds: range | None = None
    study: str | None = None
    """A study's run name: its participants, and any model or bot that played one of `items`."""
    items: Collection[tuple[str, str, int]] = ()


def entrants(store: Store, scope: Scope) -> tuple[list[Entrant], Counter[str]]:
    """Also how many sessions were left out, by reason."""
    store.notice_dead_owners()
    first_attempts, left_out = _first_attempts(store), Counter[str]()
    found: dict[tuple[Any, ...], Entrant] = {}
    versions = _main_versions(store, scope)
    limits = {world.fingerprint: world.max_turns for world in worlds()}
    behaviour, labels_of = cache(_behaviour), cache(_labels)
    for row in store.rows(f"{_SELECT} WHERE {_WHERE} ORDER BY {_ORDER}", _params(scope)):
        session, player, world, env, task, seed, passed, labels, error, *measures = row[:-5]
        origin, run, settings, limit, why = row[-5:]
        person, fingerprint = player.startswith("human:"), measures[-1]
        if scope.study and not (run == scope.study or (not person and (env, task, seed) in scope.items)):
            continue
        if why or (person and session not in first_attempts):
            left_out[why or "not a person's first attempt"] += 1
            continue
        name = f"people:{run.partition(':')[2]}" if origin == "study" and run else player
        harness = origin if origin in _HARNESSES else "banco"
        usual = harness == "mcp" or limit == limits.get(fingerprint, limit)
        settings, endpoint = behaviour(settings, None if usual else limit)
        key = name, harness, settings, None if fingerprint == versions[world] else fingerprint
        if key not in found:
            found[key] = Entrant(name, _kind(name, player), harness, json.loads(settings), key[-1])
        own_fault = error in MODEL_FAULTS
        outcome = (0, (error.replace("_", "-"),)) if own_fault else (passed, labels_of(labels))
        found[key].trials.append(Trial(session, player, world, env, task, seed, *outcome, *measures))
        found[key].endpoints.add(endpoint)
    _name(found.values())
    return list(found.values()), left_out


def grouped(trials: Iterable[Trial], key: Callable[[Trial], Any]) -> dict[Any, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return dict(groups)


_SELECT = """
    SELECT id, player, world, env, task, seed, passed, labels, error_kind, nothing_to_do, turns, kos, seconds,
           input_tokens + output_tokens, cost_usd, spent_usd, fingerprint, origin, run, settings, max_turns,
           CASE WHEN origin IN ('fork', 'continuation') OR (parent IS NOT NULL AND origin != 'paired')
                THEN 'debugging forks'
                WHEN assisted THEN 'assisted'
                WHEN player GLOB 'human:*' AND NOT blind THEN 'played by a person in the open view' END
    FROM sessions"""
_WHERE = "(?1 IS NULL OR run = ?1) AND seed BETWEEN ?2 AND ?3"
_ORDER = "run, seed, repetition, started, id"
"""Nothing that depends on when a session was stored, so that an imported copy gives the same report."""


def _params(scope: Scope) -> list[Any]:
    seeds = scope.seeds or range(2**63 - 1)
    return [scope.run and storable(scope.run), seeds[0], seeds[-1]]


def _first_attempts(store: Store) -> set[str]:
    """Any earlier sight of a variant spoils it: in either twin, in any view, finished or not."""
    sql = """SELECT id, min(started || id) FROM sessions WHERE player GLOB 'human:*'
             GROUP BY player, world, task, seed"""
    return {session for session, _ in store.rows(sql)}


def _main_versions(store: Store, scope: Scope) -> dict[str, str]:
    """For each world the installed version, if it was played, else the one played last."""
    sql = f"SELECT world, fingerprint FROM sessions WHERE {_WHERE} GROUP BY 1, 2 ORDER BY max(started), 2"
    played = [(world, fingerprint) for world, fingerprint in store.rows(sql, _params(scope))]
    installed = [(world.id, world.fingerprint) for world in worlds()]
    return dict([*played, *(version for version in installed if version in played)])


def _behaviour(stored: str, own_limit: int | None) -> tuple[str, str]:
    """The settings that can change how a model plays, and its endpoint."""
    settings = json.loads(stored)
    kept = {name: value for name, value in settings.items() if name not in _NOT_BEHAVIOUR}
    kept |= {"max_turns": own_limit} if own_limit else {}
    return json.dumps(kept, sort_keys=True), str(settings.get("base_url", ""))


def _labels(stored: str) -> tuple[str, ...]:
    return tuple(json.loads(stored))


def _kind(name: str, player: str) -> EntrantKind:
    if name != player:
        return "people"
    return "script" if player.startswith("bot:") else "person" if player.startswith("human:") else "model"


def _name(every: Collection[Entrant]) -> None:
    """A name says whatever tells its entrant from another of the same player."""
    namesakes = defaultdict(list)
    for entrant in every:
        namesakes[entrant.player, entrant.harness].append(entrant.settings)
    for entrant in every:
        others = namesakes[entrant.player, entrant.harness]
        differing = {k for other in others for k in other | entrant.settings if other.get(k) != entrant.settings.get(k)}
        differing |= entrant.settings.keys() & {"max_turns"}  # it also sets the entrant apart from other players
        marks = [f"via {entrant.harness}"] * (entrant.harness != "banco")
        marks += [f"{name} {entrant.settings.get(name, 'default')}" for name in sorted(differing)]
        marks += [f"world {entrant.other_version}"] * bool(entrant.other_version)
        entrant.name = entrant.player + (f" [{', '.join(marks)}]" if marks else "")
