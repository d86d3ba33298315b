"""Stores studies, their participants and their assignments. A participant is known only by a code."""

import json
import secrets
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from banco.envs.catalog.item import Item
from banco.envs.contract.errors import UsageError, nearest
from banco.envs.contract.results import Language
from banco.sessions.core.log import Player
from banco.sessions.core.stored_text import now, storable
from banco.sessions.store import rows, writer
from banco.sessions.store.database import Store
from banco.sessions.store.erasure import files, scrubbing

ADDRESS = ("env", "task", "seed", "level", "surprise", "lang", "feedback")
"""The columns that identify an item, in the order of `Item.address`."""
_ASSIGNED = f"""assignments a LEFT JOIN sessions s
    ON s.run = 'study:' || a.study AND s.player = 'human:' || a.study || '/' || a.code
    AND {" AND ".join(f"s.{name} IS a.{name}" for name in ADDRESS)} AND s.run IS NOT NULL AND NOT s.imported"""
"""Each assignment with its session, if it has been opened."""
_NOT_DELETED = """(s.id NOT NULL OR NOT EXISTS (SELECT 1 FROM unstored_tries AS tried
    WHERE tried.run = 'study:' || a.study
    AND tried.player = 'human:' || a.study || '/' || a.code AND tried.task = a.task))"""
"""False for an assignment whose session was deleted. It is not given again, since a second try would not count."""
UNGRADED = f"{_ASSIGNED} WHERE passed IS NULL AND {_NOT_DELETED}"
"""The assignments that are still to be done, as the text after FROM. More conditions may follow."""


@dataclass(frozen=True)
class Participant:
    """A row of the table `participants`."""

    study: str
    code: str
    link: str
    """The secret in this participant's web address."""
    consented: str | None
    practised: int
    withdrawn: str | None
    place: str | None
    """The code whose assignments this one repeats, if it was made to replace someone."""
    seen: str | None
    """When they were last active. Only a study with a single link keeps this."""

    @property
    def player(self) -> Player:
        return Player(f"human:{self.study}/{self.code}")


class Assignment(NamedTuple):
    """One task of a participant, with the seconds and the input of a turn that they have not sent yet."""

    position: int
    thinking: float
    draft: Any
    session: str | None
    address: Sequence[Any]


def run_name(study: str) -> str:
    """Returns the value of `run` in a study's sessions."""
    return f"study:{study}"


def create(store: Store, name: str, design: Mapping[str, Any], assigned: Mapping[str, Sequence[Item]]) -> None:
    """Stores a new study. `assigned` gives the items of each participant, by their code."""
    people = [{"study": name, "code": code, "link": secrets.token_urlsafe(18)} for code in assigned]
    with store.editing() as db:
        if name in names(store):
            raise UsageError(f"{store.path} already has a study named {name!r}: choose another name.")
        link = secrets.token_urlsafe(18) if design.get("single_link") else None
        db.table("studies").insert({"name": name, "created": now(), "design": rows.dump(design), "link": link})
        db.table("participants").insert_all(people)
        db.table("assignments").insert_all(
            {"study": name, "code": code, "position": position, **dict(zip(ADDRESS, item.address, strict=True))}
            for code, items in assigned.items()
            for position, item in enumerate(items, 1)
        )


def names(store: Store) -> list[str]:
    """Returns the name of every study, oldest first."""
    return [name for (name,) in store.query("SELECT name FROM studies ORDER BY created")]


def design(store: Store, study: str) -> dict[str, Any]:
    """Returns a study's design, or raises an error if no study has this name."""
    for (stored,) in store.query("SELECT design FROM studies WHERE name = ?", [storable(study)]):
        return dict(json.loads(stored))
    raise UsageError(f"No study in {store.path} is named {study[:60]!r}. {nearest(study, names(store))}")


def participants(store: Store, study: str) -> list[Participant]:
    """Returns a study's participants, in the order of their codes."""
    design(store, study)
    sql = "SELECT * FROM participants WHERE study = ? ORDER BY length(code), code"
    return [Participant(*row) for row in store.query(sql, [study])]


def by_link(store: Store, link: str) -> Participant | None:
    """Returns the participant whose web address holds this secret."""
    found = store.query("SELECT * FROM participants WHERE link = ?", [storable(link)])
    return Participant(*found[0]) if found else None


def single_link(store: Store, study: str) -> str | None:
    """Returns the secret in the study's single link, or None if each participant is sent their own."""
    return next((link for (link,) in store.query("SELECT link FROM studies WHERE name = ?", [storable(study)])), None)


def participant(store: Store, study: str, code: str) -> Participant:
    """Returns the participant with this code, in any case, or raises an error that suggests a similar one."""
    sql = "SELECT * FROM participants WHERE study = ? AND code = ?"
    for row in store.query(sql, [storable(study), storable(code.strip().upper())]):
        return Participant(*row)
    known = [person.code for person in participants(store, study)]
    raise UsageError(f"{study} has no participant {code[:20]!r}. {nearest(code, known)}")


def addresses(store: Store, study: str) -> list[Sequence[Any]]:
    """Returns the address of every item that the study assigns, once each."""
    design(store, study)
    order = "task, level, seed, env, feedback, lang"
    sql = f"SELECT DISTINCT {', '.join(ADDRESS)} FROM assignments WHERE study = ? ORDER BY {order}"
    return [tuple(row) for row in store.query(sql, [study])]


def unopened_addresses(store: Store, study: str) -> list[Sequence[Any]]:
    """Returns the address of every item that some participant has yet to open. Those of one problem are adjacent."""
    sql = f"""SELECT DISTINCT a.{", a.".join(ADDRESS)} FROM {_ASSIGNED} WHERE a.study = ? AND s.id IS NULL
              ORDER BY a.task, a.level, a.seed"""
    return [tuple(row) for row in store.query(sql, [study])]


def change_seed(store: Store, study: str, item: Item, seed: int) -> None:
    """Gives another seed to every unopened assignment of an item's problem, in any language and feedback."""
    sql = f"""UPDATE assignments SET seed = ? WHERE rowid IN (SELECT a.rowid FROM {_ASSIGNED}
              WHERE (a.study, a.task, a.level, a.seed) = (?, ?, ?, ?) AND s.id IS NULL)"""
    with store.writing() as connection:
        connection.execute(sql, [seed, study, item.task, item.level, item.seed])


def progress(store: Store, study: str, code: str | None = None) -> dict[str, tuple[int, int]]:
    """Returns how many tasks each participant has done, and how many they have in all, by their code."""
    sql = f"""SELECT a.code, count(passed), sum({_NOT_DELETED}) FROM {_ASSIGNED}
              WHERE a.study = ?1 AND {_one_or_all(code)} GROUP BY a.code"""
    return {code: (done, tasks) for code, done, tasks in store.query(sql, [storable(study), code])}


def languages(store: Store, study: str, code: str | None = None) -> dict[str, Language]:
    """Returns the language of each participant, by their code. All of a person's assignments are in that one."""
    sql = f"SELECT code, lang FROM assignments a WHERE study = ?1 AND {_one_or_all(code)} AND position = 1"
    return {code: lang for code, lang in store.query(sql, [storable(study), code])}  # noqa: C416 (rows are no pairs)


def next_assignment(store: Store, person: Participant) -> Assignment | None:
    """Returns the participant's first assignment that has no grade, or None if they have finished."""
    sql = f"""SELECT position, thinking, draft, id, a.{", a.".join(ADDRESS)} FROM {UNGRADED}
              AND a.study = ? AND a.code = ? ORDER BY position LIMIT 1"""
    for position, thinking, draft, session, *address in store.query(sql, [person.study, person.code]):
        return Assignment(position, thinking, draft and json.loads(draft), session, address)
    return None


def unattended_turns(store: Store, session_id: str) -> int | None:
    """Returns the number of turns in a session that no window has open, or None if one has."""
    found = store.query("SELECT turns FROM sessions WHERE id = ? AND owner IS NULL", [session_id])
    return found[0]["turns"] if found else None


def interfaces(store: Store, numbers: Sequence[int]) -> dict[str, int]:
    """Counts the sessions with these numbers by the interface that they were played in."""
    sql = """SELECT coalesce(interface, 'unknown'), count(*)
             FROM json_each(?) CROSS JOIN sessions ON number = value GROUP BY 1"""
    return {row[0]: row[1] for row in store.query(sql, [json.dumps(numbers)])}


def keep_unsent(store: Store, person: Participant, position: int, seconds: float, draft: Any) -> None:
    """Stores the time spent on a turn that has not been sent, and what has been entered for it."""
    unsent = {"thinking": round(seconds, 3), "draft": None if draft is None else json.dumps(draft)}
    with store.writing() as connection:
        writer.update(connection, "assignments", unsent, {**_key(person), "position": position})


def consent(store: Store, person: Participant) -> None:
    """Records when a participant first consented."""
    with store.writing() as connection:
        sql = "UPDATE participants SET consented = coalesce(consented, ?) WHERE study = ? AND code = ?"
        connection.execute(sql, [now(), person.study, person.code])
        note_activity(store, person)


def finish_practice(store: Store, person: Participant) -> None:
    """Records that a participant has played the practice task."""
    with store.writing() as connection:
        writer.update(connection, "participants", {"practised": 1}, _key(person))
        note_activity(store, person)


def note_activity(store: Store, person: Participant) -> None:
    """Records that a participant is active now, which keeps their place if the study has a single link."""
    sql = """UPDATE participants SET seen = ? WHERE study = ? AND code = ? AND withdrawn IS NULL
             AND (SELECT link FROM studies WHERE name = study) NOT NULL"""
    with store.writing() as connection:
        connection.execute(sql, [now(), person.study, person.code])


def withdraw(store: Store, person: Participant, erase: bool = True) -> None:
    """Erases all that the person did, forks of it included. Only the fact of the withdrawal stays.

    Without `erase` it is only deleted, and the caller must erase it from the files.
    """
    with store.writing() as connection:
        remove_participant(connection, person.study, person.code)
    if erase:
        store.erase()


def remove_participant(connection: sqlite3.Connection, study: str, code: str) -> None:
    """Deletes all that the person did, in the caller's transaction, and schedules its erasure."""
    scrubbing.remove_participant(connection, study, code)
    files.schedule(connection, "participant", f"{study}/{code}")


def _one_or_all(code: str | None) -> str:
    """Returns the condition for the code in the second parameter. A single one for both cases would use no index."""
    return "?2 IS NULL" if code is None else "a.code = ?2"


def _key(person: Participant) -> dict[str, str]:
    return {"study": person.study, "code": person.code}
