"""Turns a choice of runs, tasks, players, seeds and levels into SQL, and lists the names that can be chosen."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from banco.sessions.core.stored_text import storable
from banco.sessions.store.database import Store
from banco.sessions.store.listing import JSON_LIST


class Choice(NamedTuple):
    """The sessions that a report reads. An empty field allows anything, and a list allows any of its names."""

    runs: Sequence[str] = ()
    selectors: Sequence[str] = ()
    """Ids of worlds, environments and tasks. A world and a task stand for both twins."""
    players: Sequence[str] = ()
    studies: Sequence[str] = ()
    """The run names of studies, whose participants are chosen beside `players`."""
    seeds: range | None = None
    levels: range | None = None

    def sql(self) -> tuple[str, list[Any]]:
        """Returns a condition with its parameters. It fits both `sessions` and `unstored_tries`."""
        tests, params = ["1"], list[Any]()
        for alternatives in (
            {"run": self.runs},
            {"task": self.selectors, "world": self.selectors, "env": self.selectors},
            {"player": self.players, "run": self.studies},
        ):
            if given := {column: names for column, names in alternatives.items() if names}:
                tests.append(f"({' OR '.join(f'{column} IN {JSON_LIST}' for column in given)})")
                params += [json.dumps(list(map(storable, names))) for names in given.values()]
        for column, span in (("seed", self.seeds), ("level", self.levels)):
            if span:
                tests.append(f"{column} BETWEEN ? AND ?")
                params += span[0], span[-1]
        return " AND ".join(tests), params


def has_sessions(store: Store, choice: Choice) -> bool:
    where, params = choice.sql()
    return bool(store.query(f"SELECT 1 FROM sessions WHERE {where} LIMIT 1", params))


def stored_environments(store: Store) -> list[str]:
    """Returns the id of every world and environment that has a session, whether or not it is installed."""
    return sorted({name for row in store.query("SELECT DISTINCT world, env FROM sessions") for name in row})


def tasks_of_run(store: Store, run: str) -> frozenset[str]:
    """Returns the ids of the tasks that a run set out to play or, if it came without its plan, of those it played."""
    planned = "SELECT DISTINCT json_extract(value, '$[1]') FROM runs, json_each(plan, '$.scenarios') WHERE name = ?"
    rows = store.query(planned, [run]) or store.query("SELECT DISTINCT task FROM sessions WHERE run = ?", [run])
    return frozenset(task for (task,) in rows)
