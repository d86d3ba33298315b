"""Keeps the full-text index, and builds the queries that read it.

The FTS5 table `search` has one row for each session, under the session's number, so it can be read newest first. A row
holds the session's words without case or accents, and a token for each of its facets.

Indexing at each commit would slow a run, so it is done in batches, and a search first catches up. What is left to do is
the sessions after the number in `search_progress`, and those that a trigger has listed in `search_stale`.
"""

import hashlib
import json
import math
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from banco.envs.catalog.item import feedback_name
from banco.envs.contract.errors import warn
from banco.sessions.core.outcome import label_without_verdict
from banco.sessions.core.stored_text import storable
from banco.sessions.store.connection import as_tables, transaction
from banco.sessions.store.search.hits import FACET_OF_PART, facet_value, fold_passage, passages
from banco.sessions.store.search.terms import phrases, plain

Facet = tuple[str, str]
"""A property of a session that a search can filter by, as a name and a value, such as ("label", "wrong-order")."""

BATCH = 128
"""The process that ends a session whose number is a multiple of this indexes what is left."""
_MOST_AT_ONCE = 4 * BATCH
_FAR = 5_000
"""With more sessions than this left to index, the user is told about the wait."""
_QUERY_LIMIT = 24
"""The most phrases, and words of a phrase, that FTS5 is given. It is slow on long queries, so SQL checks the rest."""
_SEPARATOR = " § "
"""Stands between two passages. No text folds to this token, so no phrase matches across it."""

_IN_LIST = "IN (SELECT value FROM json_each(?))"
_NEW_SESSIONS = "FROM sessions WHERE number > (SELECT number FROM search_progress)"
_BACKLOG = f"SELECT 1 FROM search_stale UNION ALL SELECT 1 {_NEW_SESSIONS}"
_ITEM_FACETS = ("env", "twin", "task", "seed", "level", "surprise", "lang")
_ITEM_COLUMNS = ("env", "feedback", "task", "seed", "level", "surprise", "lang")
_COLUMNS = (*_ITEM_COLUMNS, "player", "run", "labels", "error_kind", "blind")
_FITS_JSON = " AND ".join(f"typeof({name}) NOT IN ('blob', 'real')" for name in _COLUMNS)
_FACTS = f"""SELECT number, CAST(json_array({", ".join(_ITEM_COLUMNS)}, player,
    run, iif(outcome, 'passed', iif(outcome IS NULL, 'ungraded', 'failed')), labels, error_kind,
    passed IS NULL, blind,
    iif(EXISTS (SELECT 1 FROM marks WHERE session = number AND kind = 'reviewed'), 'reviewed', 'unreviewed')) AS BLOB)
    FROM sessions WHERE number {_IN_LIST} AND {_FITS_JSON}"""
"""Selects what a session's own row adds to the index, as JSON. It skips a damaged row that JSON cannot hold."""


def catch_up(connection: sqlite3.Connection, until: float = math.inf) -> None:
    """Brings the index up to date, or stops at the monotonic time `until`. Other writers can go between batches."""
    is_behind = bool(connection.execute(f"{_BACKLOG} LIMIT 1").fetchall())
    if is_behind and is_far_behind(connection):
        warn("Indexing the stored sessions for search. This is done once, and can be stopped and resumed.")
    while is_behind and time.monotonic() < until:
        with transaction(connection):
            is_behind = advance(connection)


def is_far_behind(connection: sqlite3.Connection) -> bool:
    """Returns whether catching up will take a noticeable time. Only an upgrade or a user's own SQL causes that."""
    return bool(connection.execute(f"{_BACKLOG} LIMIT 1 OFFSET {_FAR}").fetchall())


def advance(connection: sqlite3.Connection) -> bool:
    """Indexes one batch of sessions, in the caller's transaction. Returns whether more may be left."""
    stale, new = (
        [number for (number,) in connection.execute(f"{sql} ORDER BY 1 LIMIT {_MOST_AT_ONCE}")]
        for sql in ("SELECT session FROM search_stale", f"SELECT number {_NEW_SESSIONS}")
    )
    connection.execute(f"DELETE FROM search_stale WHERE session {_IN_LIST}", [json.dumps(stale)])
    connection.execute(f"DELETE FROM search WHERE rowid {_IN_LIST}", [json.dumps(stale)])
    connection.executemany("INSERT INTO search (rowid, words) VALUES (?, ?)", _rows(connection, stale + new))
    if new:
        connection.execute("UPDATE search_progress SET number = ?", [new[-1]])
    return _MOST_AT_ONCE in (len(stale), len(new))


def purge(connection: sqlite3.Connection) -> None:
    """Removes from the index every word of the sessions that were changed or deleted, in the caller's transaction.

    They stay listed as stale, so the next search indexes again those that still exist. The whole index is rebuilt,
    because FTS5 keeps the words of a deleted row, even after `optimize`. Its `secure-delete` option needs SQLite 3.42,
    and leaves a file that older versions cannot search.
    """
    table = as_tables(connection).table("search")
    table.delete_where("rowid IN (SELECT session FROM search_stale)")
    table.rebuild_fts()


@contextmanager
def ignoring_changes(connection: sqlite3.Connection) -> Iterator[None]:
    """Keeps the block's updates from making sessions stale. Use it only inside a transaction."""
    (last_indexed,) = connection.execute("SELECT number FROM search_progress").fetchone()
    connection.execute("UPDATE search_progress SET number = 0")  # The triggers ignore a session above this number.
    yield
    connection.execute("UPDATE search_progress SET number = ?", [last_indexed])


def matching(typed: str, facets: Iterable[Facet]) -> tuple[str, list[str]]:
    """Returns an SQL condition on `search` and its parameters. Nothing that was typed can act as an FTS5 operator."""
    wanted = sorted(phrases(typed), key=len, reverse=True)
    if typed.strip() and not wanted:
        return "0", []
    shortened = [" ".join(phrase.split(" ", _QUERY_LIMIT)[:_QUERY_LIMIT]) for phrase in wanted[:_QUERY_LIMIT]]
    tokens = [_token(name, value) for name, value in dict.fromkeys(facets)]
    query = " ".join(f'"{phrase}"' for phrase in shortened + tokens)
    if shortened == wanted:
        return "search MATCH ?", [query]
    condition = "search MATCH ? AND NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(search.words, value))"
    return condition, [query, json.dumps([f" {phrase} " for phrase in wanted])]


def _rows(connection: sqlite3.Connection, numbers: Sequence[int]) -> list[tuple[int, str]]:
    """Returns the rows of `search` for these sessions."""
    texts: dict[int, dict[str, None]] = {}  # The inner dicts are ordered sets.
    tokens: dict[int, dict[str, None]] = {}
    for number, facts in connection.execute(_FACTS, [json.dumps(numbers)]):
        words, facet_tokens = _words_and_tokens(facts)
        texts[number], tokens[number] = {words: None}, dict.fromkeys(facet_tokens)
    for number, _, _, part, text in passages(connection, list(texts)):
        texts[number][fold_passage(part, text)] = None
        if part in FACET_OF_PART:
            tokens[number][_token(FACET_OF_PART[part], facet_value(part, text))] = None
    return [(number, f" {_SEPARATOR.join(texts[number])} {' '.join(tokens[number])}") for number in sorted(texts)]


@lru_cache(1024)
def _words_and_tokens(facts: bytes) -> tuple[str, tuple[str, ...]]:
    """Returns the searchable words and the facet tokens of one result of `_FACTS`."""
    row = json.loads(facts.decode(errors="replace"))
    *item_values, player, run, verdict, stored_labels, fault, unfinished, blind, review = row
    item = dict(zip(_ITEM_FACETS, item_values, strict=True))
    item["twin"] = feedback_name(item["twin"])
    if item["lang"] == "it":  # Lists do not name it, and the rows that format 2 indexed do not either.
        item["lang"] = None
    try:
        labels = [str(label) for label in json.loads(stored_labels)]
    except (ValueError, TypeError):  # The row is damaged, which any list that shows it will report.
        labels = []
    if unfinished and verdict == "failed":
        labels.append(label_without_verdict(fault))

    facets = [*item.items(), ("player", player), ("run", run), ("verdict", verdict), ("review", review)]
    facets += [("label", label) for label in labels]
    tokens = tuple(_token(name, str(value)) for name, value in facets if value is not None)

    prefixes = {"task": "", "level": "L", "seed": "#", "lang": ""}  # A list writes an item as "T8 L2 #5 en".
    as_listed = " ".join(f"{prefix}{item[name]}" for name, prefix in prefixes.items() if item[name])
    texts = [item["env"], item["twin"], as_listed, *labels]
    texts += [f"{name} {item[name]}" for name in ("seed", "level") if item[name]]
    if item["surprise"] and not (blind and unfinished):
        texts.append(f"surprise {item['surprise']}")
    return _SEPARATOR.join(fold_passage("item", str(text).encode(errors="replace")) for text in texts), tokens


@lru_cache(1024)
def _token(name: str, value: str) -> str:
    """Returns the word that stands for a facet. It is a hash, so that the tag `c++` does not match the tag `c`."""
    facet = f"{name} {plain(storable(value)).strip()}"
    return "§" + hashlib.blake2b(facet.encode(), digest_size=6).hexdigest()
