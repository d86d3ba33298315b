"""Studies and their participants in the database. A participant is a code and nothing else."""

import json
import secrets
from dataclasses import asdict, dataclass
from typing import Any

from banco.envs.catalog.registry import Scenario, locate
from banco.envs.contract.errors import UsageError, nearest
from banco.sessions.playing.log import now, storable
from banco.sessions.store import Store, rows
from banco.sessions.studies.design import Design, assign

ASSIGNED = """assignments a LEFT JOIN sessions s
    ON s.run = 'study:' || a.study AND s.player = 'human:' || a.study || '/' || a.code
    AND s.env = a.env AND s.task = a.task AND s.seed = a.seed AND s.run IS NOT NULL AND NOT s.imported"""
"""Each assignment with its session, if it has been opened."""


@dataclass(frozen=True)
class Participant:
    study: str
    code: str
    link: str
    """The secret in this participant's web address."""
    consented: str | None
    practised: int
    withdrawn: str | None

    @property
    def player(self) -> str:
        return f"human:{self.study}/{self.code}"


def run_name(study: str) -> str:
    """What a study's sessions are filed under."""
    return f"study:{study}"


def create(store: Store, design: Design) -> None:
    people = assign(design)
    for item in {item for items in people for item in items}:
        _ = item.problem  # a variant that cannot be made must not surprise a participant
    with store.writing() as connection:
        if store.query("SELECT 1 FROM studies WHERE name = ?", [design.name]):
            raise UsageError(f"{store.path} already has a study named {design.name!r}: choose another name.")
        connection.execute("INSERT INTO studies VALUES (?, ?, ?)", [design.name, now(), rows.dump(asdict(design))])
        for number, items in enumerate(people, 1):
            code = f"P{number:0{max(2, len(str(len(people))))}}"
            sql = "INSERT INTO participants (study, code, link) VALUES (?, ?, ?)"
            connection.execute(sql, [design.name, code, secrets.token_urlsafe(18)])
            connection.executemany(
                "INSERT INTO assignments (study, code, position, env, task, seed) VALUES (?, ?, ?, ?, ?, ?)",
                [(design.name, code, n, item.env, item.task.id, item.seed) for n, item in enumerate(items, 1)],
            )


def names(store: Store) -> list[str]:
    return [name for (name,) in store.query("SELECT name FROM studies ORDER BY created")]


def design_of(store: Store, study: str) -> Design:
    for (design,) in store.query("SELECT design FROM studies WHERE name = ?", [storable(study)]):
        return Design(**json.loads(design))
    raise UsageError(f"No study in {store.path} is named {study[:60]!r}. {nearest(study, names(store))}")


def participants(store: Store, study: str) -> list[Participant]:
    design_of(store, study)
    return [
        Participant(*row) for row in store.query("SELECT * FROM participants WHERE study = ? ORDER BY code", [study])
    ]


def participant(store: Store, study: str, code: str) -> Participant:
    known = {person.code: person for person in participants(store, study)}
    if code.strip().upper() not in known:
        raise UsageError(f"{study} has no participant {code[:20]!r}. {nearest(code, known)}")
    return known[code.strip().upper()]


def items(store: Store, study: str) -> list[Scenario]:
    """Every task, twin and seed that the study assigns, once each."""
    design_of(store, study)
    sql = "SELECT DISTINCT env, task, seed FROM assignments WHERE study = ? ORDER BY task, seed, env"
    return [locate(*row) for row in store.query(sql, [study])]


def status(store: Store, study: str) -> list[dict[str, Any]]:
    sql = f"SELECT a.code, count(passed), count(*) FROM {ASSIGNED} WHERE a.study = ? GROUP BY a.code"
    counts = {code: (done, tasks) for code, done, tasks in store.query(sql, [storable(study)])}
    return [
        {"study": study, "code": person.code, "state": _state(person, done == tasks), "done": done, "tasks": tasks}
        for person in participants(store, study)
        for done, tasks in [counts[person.code]]
    ]


def _state(person: Participant, all_done: bool) -> str:
    if person.withdrawn:
        return "withdrawn"
    return "finished" if all_done else "under way" if person.consented else "not started"
