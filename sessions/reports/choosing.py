"""Limits a report to the worlds, environments, tasks and players that a user typed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from banco.envs.catalog.registry import select
from banco.envs.contract.errors import BancoError, UsageError, nearest
from banco.sessions.core.stored_text import storable
from banco.sessions.reports.grouping import PEOPLE, Scope
from banco.sessions.store import listing, studies
from banco.sessions.store.choice import has_sessions, stored_environments
from banco.sessions.store.database import Store


def limited(store: Store, scope: Scope, selectors: Iterable[str] = (), players: Iterable[str] = ()) -> Scope:
    """Returns the scope limited to these names, which may be typed in any case.

    Names are looked up among the stored sessions, so no world has to be installed. Raises an error for a name that
    has no session within the rest of the choice, since a report without it would look complete.
    """
    scope = replace(scope, selectors=_stored_selectors(store, list(selectors)), players=_stored_players(store, players))
    parts = [replace(scope, selectors=(name,)) for name in scope.selectors]
    parts += [replace(scope, players=(name,)) for name in scope.players]
    for part in parts:
        if not has_sessions(store, part.choice):
            raise BancoError(f"{store.path} has no session for {', '.join(part.limits)}: choose more widely.")
    return scope


def _stored_selectors(store: Store, typed: Sequence[str]) -> tuple[str, ...]:
    known = listing.distinct(store, "task") if typed else []
    if not all(_matches(name, known) for name in typed):  # no index lists the environments, so this takes longer
        known = [*stored_environments(store), *known]
    for name in typed:
        if not _matches(name, known):
            if _is_installed(name):
                raise BancoError(f"{store.path} has no session of {name.strip()}: play some with `banco run`.")
            raise UsageError(f"{store.path} has no world or task named {name[:60]!r}. {nearest(name, known)}")
    return tuple(dict.fromkeys(match for name in typed for match in _matches(name, known)))


def _stored_players(store: Store, typed: Iterable[str]) -> tuple[str, ...]:
    if not (typed := list(typed)):
        return ()
    prefix = studies.run_name("")
    known = [PEOPLE + run.removeprefix(prefix) for run in listing.distinct(store, "run") if run.startswith(prefix)]
    known += listing.distinct(store, "player")
    for name in typed:
        if not _matches(name, known):
            raise UsageError(f"{store.path} has no player named {name[:100]!r}. {nearest(name, known)}")
    return tuple(dict.fromkeys(match for name in typed for match in _matches(name, known)))


def _matches(typed: str, known: Sequence[str]) -> list[str]:
    """Returns the name that is spelled exactly as typed or, failing that, those that differ from it only in case."""
    wanted = storable(typed.strip())
    return [wanted] if wanted in known else [name for name in known if name.lower() == wanted.lower()]


def _is_installed(selector: str) -> bool:
    try:
        return bool(select([selector]))
    except UsageError:
        return False
