"""Keeps track of who holds each place in a study that has a single link.

A place is one of the sets of assignments that the design made, and is named by the first code that had it. When its
holder drops out, a newcomer gets the same assignments under a new code. A code is never given to a second person.
"""

import sqlite3
from typing import NamedTuple

from banco.envs.contract.results import Language
from banco.sessions.store import studies
from banco.sessions.store.database import Store

UNUSED = "coalesce(consented, withdrawn, seen) IS NULL"
"""True for a row of `participants` whose code has not been given to anyone."""


class Place(NamedTuple):
    """A place that a newcomer can take."""

    code: str
    lang: Language
    unused: bool
    """Whether nobody has had it yet, so that the newcomer gets this very code."""


def free(store: Store, study: str, away_since: str) -> list[Place]:
    """Returns, in order, the places whose every holder has withdrawn, or is unfinished and not seen since that time."""
    # The order of the cases lets SQLite read the sessions only of those who have not been seen lately.
    sql = f"""
        SELECT coalesce(place, code) AS first_code,
            (SELECT lang FROM assignments WHERE study = p.study AND code = p.code AND position = 1),
            min({UNUSED})
        FROM participants p WHERE study = ?1 GROUP BY first_code
        HAVING NOT max(CASE
            WHEN withdrawn NOT NULL OR coalesce(seen, consented) IS NULL THEN 0
            WHEN coalesce(seen, consented) > ?2 THEN 1
            ELSE NOT EXISTS (SELECT 1 FROM {studies.UNGRADED} AND a.study = p.study AND a.code = p.code) END)
        ORDER BY first_code"""
    found = store.query(sql, [study, away_since])
    return [Place(code, lang, bool(unused)) for code, lang, unused in found]


def give(connection: sqlite3.Connection, study: str, place: str, link: str, seen: str) -> str:
    """Gives a place to the person with this personal link, in the caller's transaction, and returns their code."""
    names = {"study": study, "place": place, "link": link, "seen": seen}
    sql = f"UPDATE participants SET link = :link, seen = :seen WHERE study = :study AND code = :place AND {UNUSED}"
    if connection.execute(sql, names).rowcount:
        return place
    sql = "SELECT max(CAST(substr(code, 2) AS INTEGER)) FROM participants WHERE study = :study"
    (highest,) = connection.execute(sql, names).fetchone()
    names["code"] = f"P{highest + 1:0{len(place) - 1}}"
    connection.execute(
        "INSERT INTO participants (study, code, link, place, seen) VALUES (:study, :code, :link, :place, :seen)", names
    )
    columns = ", ".join(("position", *studies.ADDRESS))
    connection.execute(
        f"""INSERT INTO assignments (study, code, {columns})
            SELECT study, :code, {columns} FROM assignments WHERE study = :study AND code = :place""",
        names,
    )
    return names["code"]


def codes_issued(store: Store, study: str) -> int:
    """Returns how many codes the study has, counting those made to replace someone."""
    return int(store.query("SELECT count(*) FROM participants WHERE study = ?", [study])[0][0])
