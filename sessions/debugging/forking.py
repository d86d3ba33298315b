"""Checks a player and forks a session for it. The command line and the screens share this."""

from collections.abc import Iterable
from contextlib import suppress

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.errors import UsageError
from banco.envs.contract.results import FEEDBACKS, LANGUAGES
from banco.sessions.core.forks import fork
from banco.sessions.core.log import Log, Provenance
from banco.sessions.core.session import Session, scenario_of
from banco.sessions.players.config import changes_setup, player_of
from banco.sessions.players.spec import PlayerSpec


def require_ready(players: Iterable[PlayerSpec]) -> None:
    """Raises if any of the players cannot play, for example because its key is missing."""
    for spec in players:
        spec.require_ready()


def can_continue(spec: PlayerSpec) -> bool:
    """Returns whether this kind of player can go on unattended from any turn of a session."""
    return not (spec.is_person or spec.runs_own_loop)


def require_continuable(spec: PlayerSpec) -> None:
    """Raises if the player is a user's own agent that cannot play continuations."""
    if spec.runs_own_loop:
        raise UsageError(
            f"{spec.name} keeps its own memory, which Banco cannot rewind, so it cannot play continuations:"
            " choose a model or a python: player."
        )
    if spec.is_agent:
        spec.require_confirmed()


def fork_targets(log: Log) -> list[Scenario]:
    """Returns a session's scenario, its twin, and then the other amounts of feedback and the language that it has."""
    now = scenario_of(log)
    targets = [now, now.twin]
    for lang, feedback in [*((now.lang, one) for one in FEEDBACKS), *((one, now.feedback) for one in LANGUAGES)]:
        with suppress(UsageError):  # a user's own world may have one language, or kos with no cause of their own
            targets.append(now.in_language(lang).with_feedback(feedback))
    return list(dict.fromkeys(targets))


def fork_for(
    spec: PlayerSpec,
    parent: Log,
    at: int,
    twin: bool = False,
    provenance: Provenance | None = None,
    *,
    lang: str | None = None,
    feedback: str | None = None,
) -> Session:
    """Forks a session for a player. A player that cannot play is refused before anything is stored."""
    spec.require_no_history(at)
    spec.require_ready()
    if spec.setup and changes_setup(parent, spec):  # the parent's own set-up may name other worlds' tools
        spec.setup.require_tools([scenario_of(parent).world])
    session = fork(parent, at, player=spec.player, twin=twin, lang=lang, feedback=feedback, provenance=provenance)
    if at == 0 and spec.runs_own_loop != player_of(parent).runs_own_loop:
        session.log.max_turns = spec.turn_limit(session.scenario.world)
    return session
