"""Tells apart the versions of a problem, since sessions are pooled only if they faced the same one.

A change elsewhere in their world does not keep them apart.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

from banco.envs.catalog.digests import covers_goal, words_of
from banco.envs.catalog.item import Item
from banco.envs.catalog.registry import BUILT_IN, Scenario, locate, worlds
from banco.envs.contract.errors import BancoError
from banco.envs.contract.world import World
from banco.sessions.core.session import is_current
from banco.sessions.store import verdicts
from banco.sessions.store.database import Store
from banco.sessions.store.listing import Summary

Version = tuple[str, str | None]
"""A world's fingerprint and a problem's digest."""
WITHDRAWN = "played on an unsound variant that has since been drawn again"
"""Why the sessions of a withdrawn draw are left out of the figures."""
_BUILT_IN = {world.id: world for world in BUILT_IN}
_graded_both_ways = lru_cache(maxsize=16)(verdicts.tasks_graded_both_ways)
_start_order = attrgetter("started", "id")


class Played(NamedTuple):
    """A session, reduced to when it started and which version of which item it faced."""

    started: str
    id: str
    item: Item
    version: Version


def is_withdrawn(item: Item, version: Version) -> bool:
    """Returns whether a session was played on a draw of its seed that failed its proof, and is no longer offered."""
    world, digest = _installed(item.world), version[1]
    if world is None or not item.seed or not world.proves_when_drawn(item.task):
        return False
    if world in BUILT_IN and covers_goal(digest):  # it was drawn by today's rule
        return False
    if not any(task.id == item.task and task.at(item.level).proof for task in world.tasks):
        return False
    scenario = _todays_scenario(item)
    return scenario is not None and scenario.as_drawn(digest).withdrawn is not None


def with_goal(store: Store, summary: Summary) -> Summary:
    """Completes the digest of a session of format 1 or 2 in a user's own world, whose rule may have been mended since.

    It gets today's digest if its replay has the same goal, and otherwise one that no session played today has.
    Without the world, a task whose verdicts contradict each other gets a digest for each run.
    """
    if covers_goal(summary.problem) or summary.item.world in _BUILT_IN:
        return summary
    old_digest = summary.problem or summary.fingerprint
    if _installed(summary.item.world) is None:
        if summary.item.task not in _graded_both_ways(store, summary.item.world):
            return summary
        return summary._replace(problem=f"{old_digest}-{summary.provenance.run or summary.id}")
    scenario = _todays_scenario(summary.item)
    if scenario is None or scenario.as_drawn(summary.problem).withdrawn:
        return summary
    if is_current(store.load(summary.id), scenario):
        return summary._replace(problem=scenario.digest)
    return summary._replace(problem=f"{old_digest}-earlier")


def other_versions(store: Store, sessions: Iterable[Played]) -> dict[tuple[Item, Version], str]:
    """Returns a name for each version of an item other than its main one.

    The main version is today's or, if no session of the world is in today's version, the one that was played last.
    """
    newest = _newest(sessions)
    played = _by_problem(newest.values())
    current = {item: _current_versions(store, item, versions) for item, versions in played.items()}
    current_worlds = {item.world for item, versions in current.items() if versions}
    names = {}
    for item, versions in played.items():
        last = next(reversed(versions))
        if item.world in current_worlds:
            others = [version for version in versions if version not in current[item]]
        else:  # nothing shows whether a digest without the goal had the same goal as a digest with it
            others = [
                version
                for version in versions
                if not same_version(version, last) or covers_goal(version[1]) != covers_goal(last[1])
            ]
        for index, version in enumerate(others):
            namesakes = sum(earlier[0] == version[0] for earlier in others[:index])
            names[item, version] = f"{version[0]} ({namesakes + 1})" if namesakes else version[0]
    return {(item, version): names[key] for item, version in newest if (key := (item.in_base, version)) in names}


def shared_versions(store: Store, sessions: Iterable[Played]) -> dict[tuple[Item, Version], Hashable]:
    """Returns a key for each version of an item, which is equal in every language and feedback of the same problem.

    Digests cannot tell that, because they cover the translated words. Today's versions are known to be translations of
    each other. Any others must have the same fingerprint and the same goal.
    """
    newest = _newest(sessions)
    current = {item: _current_versions(store, item, played) for item, played in _by_problem(newest.values()).items()}
    return {
        (item, version): None
        if version in current[item.in_base]
        else (version[0], (version[1] or "").partition("-")[2])
        for item, version in newest
    }


def _newest(sessions: Iterable[Played]) -> dict[tuple[Item, Version], Played]:
    return {(session.item, session.version): session for session in sorted(sessions, key=_start_order)}


def _by_problem(sessions: Iterable[Played]) -> dict[Item, dict[Version, Played]]:
    """Returns the newest session of each version of each item, whatever its feedback."""
    played: dict[Item, dict[Version, Played]] = defaultdict(dict)
    for session in sorted(sessions, key=_start_order):
        played[session.item.in_base][session.version] = session
    return played


def same_version(a: Version, b: Version) -> bool:
    """Returns whether two versions agree on everything that both of them cover."""
    if a[1] and b[1]:
        return a[1] == b[1] or a[1] == words_of(b[1]) or words_of(a[1]) == b[1]
    return a[0] == b[0]


def _current_versions(store: Store, item: Item, versions: dict[Version, Played]) -> list[Version]:
    """Returns those of an item's versions that today's world gives."""
    if (world := _installed(item.world)) is None:
        return []
    # Making a problem is far slower than counting its sessions, so a built-in world, which tests pin, is trusted.
    is_pinned = world in BUILT_IN and all(fingerprint == world.fingerprint for fingerprint, _ in versions)
    if is_pinned and all(same_version(*pair) for pair in combinations(versions, 2)):
        return list(versions)
    if (scenario := _todays_scenario(item)) is None:
        # A task file that is not loaded is taken to be as it was last played.
        scenario = _todays_scenario(item, store.load(next(reversed(versions.values())).id).task_file)
    if scenario is None:
        return []
    return [
        version
        for version, session in versions.items()
        if (version[1] == scenario.digest if covers_goal(version[1]) else is_current(store.load(session.id), scenario))
    ]


def _installed(world_id: str) -> World | None:
    return _BUILT_IN.get(world_id) or next((world for world in worlds() if world.id == world_id), None)


def _todays_scenario(item: Item, task_file: str | None = None) -> Scenario | None:
    """Returns the item's scenario, or None if today's world lacks its task, level or seed."""
    try:
        scenario = locate(*item.address, task_file)
        _ = scenario.problem
    except BancoError:
        return None
    return scenario
