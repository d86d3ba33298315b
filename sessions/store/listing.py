"""Lists and counts sessions, from the `sessions` table and the search index, without reading their turns."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, Literal, NamedTuple, cast

from banco.envs.catalog.item import Item
from banco.envs.contract.errors import BancoError
from banco.graders.verdict import Verdict
from banco.sessions.core.log import GRADED, End, Log, Player, Provenance
from banco.sessions.core.log_json import diagnosis_json
from banco.sessions.core.outcome import label_without_verdict
from banco.sessions.core.stored_text import storable
from banco.sessions.store import unstored_tries
from banco.sessions.store.connection import Damaged
from banco.sessions.store.database import Store
from banco.sessions.store.rows import SETUP_CONTENT, dump, to_player
from banco.sessions.store.search import index
from banco.sessions.store.search.hits import Hit

Grade = Literal["passed", "failed", "ungraded"]
_PASSED = {"passed": 1, "failed": 0, "ungraded": None}


class Summary(NamedTuple):
    """A session without its turns. It is enough for a line of a list, and for a report."""

    item: Item
    provenance: Provenance
    player: Player
    labels: tuple[str, ...]
    number: int
    id: str
    started: str
    ending: End | None
    passed: int | None
    """1, 0 or None, by the rule in `core/outcome.py`. A session that was cut short may count as a failure."""
    error_kind: str | None
    turns: int
    kos: int
    seconds: float
    tokens: int
    cost_usd: float | None
    spent_usd: float | None
    assisted: int
    nothing_to_do: int
    max_turns: int
    fingerprint: str
    problem: str | None
    shortcut: int | None = None
    """Whether the task's first shortcut passes this problem; None when that is not known."""
    other_words: str | None = None
    """Set if it was imported from a harness that gave the player a non-standard prompt, tools or results."""
    unpriced: int = 0
    """How many of a model's attempts cost an unknown amount."""
    uncounted: int = 0
    """How many of them came with no count of tokens."""
    labels_version: int | None = None

    @property
    def version(self) -> tuple[str, str | None]:
        """The world's fingerprint and the problem's digest."""
        return self.fingerprint, self.problem

    @property
    def has_verdict(self) -> bool:
        """Whether it finished or reached the turn limit. A session that did neither can still be continued."""
        return self.ending in GRADED


class Listed(NamedTuple):
    """A session in a list, with its marks and the place where a search matched it."""

    summary: Summary
    tags: tuple[str, ...] = ()
    reviewed: bool = False
    hit: Hit | None = None


_AT_ONCE = 500
_FEW = 5_000
"""A player with no more sessions than this is looked up through the index of players."""
_NEWEST = "(SELECT number, labels FROM sessions ORDER BY number DESC LIMIT 2000) CROSS JOIN"
_FACET_VALUES = {
    "label": f"value FROM {_NEWEST} json_each(labels)",
    "tag": "text FROM marks WHERE kind = 'tag'",
    "called": f"tool FROM {_NEWEST} calls ON session = number",
    "ko": f"ko_code FROM {_NEWEST} calls ON session = number AND ko_code NOT NULL",
}
JSON_LIST = "(SELECT value FROM json_each(?))"
"""Follows `IN`, and takes a list of any length as one parameter, in JSON."""
_NUMBERED = f"number IN {JSON_LIST}"
_MAX_NUMBER = 2**62
_ITEM, _PROVENANCE = ([field.name for field in fields(shape)] for shape in (Item, Provenance))
_PROBLEM = ("world", "task", "seed", "level")
"""The columns that name a problem. The others of an item say how it was presented."""
_PLAYER = ["player", "settings", "setup_name", SETUP_CONTENT]
_SQL_FOR_FIELD = {"tokens": "input_tokens + output_tokens", "passed": "outcome"}
_COLUMNS = [*_ITEM, *_PROVENANCE, *_PLAYER, *(_SQL_FOR_FIELD.get(name, name) for name in Summary._fields[3:])]
_PROVENANCE_AT, _PLAYER_AT, _LABELS_AT = map(_COLUMNS.index, (_PROVENANCE[0], "player", "labels"))
SUMMARY_COLUMNS = ", ".join(_COLUMNS)
# Many rows have equal values of these, so the caches let them share one object.
_item, _provenance = lru_cache(4096)(Item), lru_cache(4096)(Provenance)
_player = lru_cache(4096)(to_player)
_labels = lru_cache(4096)(lambda labels: tuple(map(str, json.loads(labels))))


@dataclass(frozen=True, slots=True)
class Filter:
    """The conditions that a listed session must meet. A field left at its default allows anything."""

    task: str | None = None
    player: str | None = None
    outcome: Grade | None = None
    run: str | None = None
    ids: Sequence[str] | None = None
    seeds: range | None = None
    parent: str | None = None
    text: str = ""
    facets: tuple[index.Facet, ...] = ()
    """Pairs of a name and a value. The names: label, tag, called, ko, env, twin, seed, level, surprise and review, and
    lang for a language other than Italian.
    """
    lang: str | None = None
    feedback: str | None = None

    @property
    def searches(self) -> bool:
        """Whether it needs the search index."""
        return bool(self.text.strip() or self.facets)

    def sql(self) -> tuple[str, list[Any]]:
        """Returns an SQL condition on `sessions` with its values. If it `searches`, call `Store.catch_up` first."""
        where, params = self.on_columns()
        if not self.searches:
            return where, params
        match, values = self.on_index()
        return f"{where} AND number IN (SELECT rowid FROM search WHERE {match})", [*params, *values]

    def on_index(self) -> tuple[str, list[str]]:
        """Returns the condition on the search index. For speed, it also tests the task, player, outcome and run."""
        columns = {"task": self.task, "player": self.player, "verdict": self.outcome, "run": self.run}
        facets = [(name, value) for name, value in columns.items() if value is not None]
        return index.matching(self.text, [*self.facets, *facets])

    def on_columns(self, player_first: bool = False) -> tuple[str, list[Any]]:
        """Returns the condition on the columns of `sessions`.

        A leading `+` keeps SQLite from using a column's index. Only the first test has none, because its index also
        holds the later columns.
        """
        tests: dict[str, Any] = {}
        if self.ids is not None:
            tests[f"id IN {JSON_LIST}"] = json.dumps(self.ids)
        tests |= _equal(run=self.run, parent=self.parent, player=self.player if player_first else None)
        if self.outcome:
            tests["outcome IS ?"] = _PASSED[self.outcome]
        tests |= _equal(task=self.task, player=self.player, lang=self.lang, feedback=self.feedback)
        if self.seeds:
            tests |= {"seed >= ?": self.seeds[0], "seed <= ?": self.seeds[-1]}
        return " AND +".join(tests) or "1", list(tests.values())


def page(store: Store, wanted: Filter, size: int = -1, before: int | None = None) -> list[Summary]:
    """Returns the newest `size` sessions, newest first. With `before`, it returns only those with a lower number."""
    if wanted.searches:
        store.catch_up()
        where, params = _NUMBERED, [json.dumps(_numbers(store, wanted, 0, before or _MAX_NUMBER, "DESC", size))]
    else:
        where, params = wanted.on_columns(player_first=_is_rare(store, wanted.player))
    return list(summaries(store, f"{where} AND number < ?", [*params, before or _MAX_NUMBER], "number DESC", size))


def listed(store: Store, wanted: Filter, size: int = -1, before: int | None = None) -> list[Listed]:
    """Returns a `page`, with each session's marks and the place where the search matched it."""
    return _with_marks(store, wanted, page(store, wanted, size, before))


def each_listed(store: Store, wanted: Filter, newest: int | None = None) -> Iterator[Listed]:
    """Yields the matching sessions oldest first, with a few hundred in memory at a time."""
    for numbers in _batches(store, wanted, newest):
        yield from _with_marks(store, wanted, list(summaries(store, _NUMBERED, [json.dumps(numbers)], "number")))


def _with_marks(store: Store, wanted: Filter, sessions: Sequence[Summary]) -> list[Listed]:
    numbers = [summary.number for summary in sessions]
    tags: dict[int, dict[str, None]] = {}
    reviewed = set()
    sql = f"SELECT session, kind, text FROM marks WHERE session IN {JSON_LIST} AND kind != 'note' ORDER BY rowid"
    for number, kind, text in store.rows(sql, [json.dumps(numbers)]):
        if kind == "tag":
            tags.setdefault(number, {})[text] = None
        else:
            reviewed.add(number)
    hits = store.hits(numbers, wanted.text, wanted.facets)
    return [
        Listed(summary, tuple(tags.get(number, ())), number in reviewed, hits.get(number))
        for number, summary in zip(numbers, sessions, strict=True)
    ]


def logs_with_hits(store: Store, wanted: Filter, newest: int | None = None) -> Iterator[tuple[Log, Hit | None]]:
    """Yields whole sessions, oldest first, each with where the search matched it. Any stored meanwhile is left out."""
    for numbers in _batches(store, wanted, newest):
        params, hits = [json.dumps(numbers)], store.hits(numbers, wanted.text, wanted.facets)
        number_of = dict(map(tuple, store.query(f"SELECT id, number FROM sessions WHERE {_NUMBERED}", params)))
        yield from ((log, hits.get(number_of[log.id])) for log in store.logs(_NUMBERED, params))


def _batches(store: Store, wanted: Filter, newest: int | None) -> Iterator[list[int]]:
    """Yields the numbers of the matching sessions in batches, oldest first."""
    store.notice_dead_owners()
    if wanted.searches:
        store.catch_up()
    before = max(_numbers(store, wanted, 0, _MAX_NUMBER, "DESC", 1), default=0) + 1
    after = max(_numbers(store, wanted, 0, before, "DESC", 1, skip=newest), default=0) if newest else 0
    while numbers := _numbers(store, wanted, after, before, "ASC", _AT_ONCE):
        yield numbers
        after = numbers[-1]


def distinct(store: Store, column: Literal["player", "task", "run"]) -> list[str]:
    """Returns a column's distinct values. It skips along the index, so many sessions take no longer than few."""
    sql = f"""
        WITH RECURSIVE found(value) AS (
            SELECT min({column}) FROM sessions
            UNION ALL SELECT (SELECT min({column}) FROM sessions WHERE {column} > value) FROM found
            WHERE value IS NOT NULL
        ) SELECT value FROM found WHERE value IS NOT NULL"""
    return [value for (value,) in store.query(sql)]


def values(store: Store, facet: str) -> list[str]:
    """Returns the values that a filter can offer. Labels, tools and ko codes are the commonest in recent sessions."""
    if facet not in _FACET_VALUES:
        return distinct(store, cast(Literal["player", "task", "run"], facet))
    sql = f"SELECT {_FACET_VALUES[facet]} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 200"
    return [str(value) for (value,) in store.query(sql)]


def tally(
    store: Store, player: str, surprise: str | None = None
) -> dict[tuple[str, str, int, str, str], tuple[int, int]]:
    """Returns a player's passes and tries by (env, task, level, lang, feedback).

    Sessions with help or a non-standard prompt are left out.
    """
    sql = """SELECT env, task, level, lang, feedback, sum(outcome), count(*) FROM sessions INDEXED BY sessions_by_player
             WHERE player = ? AND surprise IS ? AND outcome IS NOT NULL AND NOT assisted AND other_words IS NULL
             GROUP BY env, task, level, lang, feedback"""
    return {tuple(row[:5]): tuple(row[5:]) for row in store.query(sql, [storable(player), surprise])}


def tally_by_player(store: Store, item: Item) -> dict[str, dict[str, tuple[int, int]]]:
    """Returns the passes and tries by player and feedback at an item's task, level, language and surprise.

    It counts the same sessions as `tally`, of every seed.
    """
    sql = """SELECT player, feedback, sum(outcome), count(*) FROM sessions INDEXED BY sessions_by_task
             WHERE task = ? AND level = ? AND lang = ? AND surprise IS ?
               AND outcome IS NOT NULL AND NOT assisted AND other_words IS NULL
             GROUP BY player, feedback"""
    found: dict[str, dict[str, tuple[int, int]]] = {}
    for player, feedback, passes, played in store.query(sql, [item.task, item.level, item.lang, item.surprise]):
        found.setdefault(player, {})[feedback] = passes, played
    return found


def first_attempts(store: Store) -> set[str]:
    """Returns the id of each person's first stored try at each problem, however it was presented.

    A try in one language, feedback, view, set-up or surprise is a try in all. Tries whose time is unknown come after
    the others, in the order in which they were stored.
    """
    sql = f"""SELECT id, min(iif(started = '', printf('~%020d', number), started || id))
              FROM sessions WHERE player GLOB 'human:*'
              GROUP BY {unstored_tries.PERSON}, {", ".join(_PROBLEM)}"""
    return {session for session, _ in store.rows(sql)}


def same_problem_sessions(store: Store, log: Log, size: int) -> list[Summary]:
    """Returns the newest other sessions of the same problem and surprise, in any language and feedback."""
    where, params = _same_problem(log)
    return list(summaries(store, f"{where} AND id != ?", [*params, log.id], "number DESC", size))


def played_twin(store: Store, log: Log) -> str | None:
    """Returns the id of the same player's session in the other twin: its parent or fork if any, else the newest.

    The twin of a session with full feedback is muto, and that of any other is base. It is in the same language.
    """
    where, params = _same_problem(log)
    where += " AND setup IS ? AND lang = ?"
    params += [log.player.setup and log.player.setup.digest, log.item.lang]
    # A digest of format 2 is the start of today's digest of the same problem.
    where += " AND +player = ? AND coalesce(instr(problem, ?) = 1 OR instr(?, problem) = 1, fingerprint = ?)"
    where += " AND feedback = ? AND turns"
    params += [
        log.player.name,
        log.problem,
        log.problem,
        log.fingerprint,
        "none" if log.item.feedback == "full" else "full",
    ]
    sql = "SELECT id FROM sessions WHERE {} ORDER BY number DESC LIMIT 1"
    related = store.query(
        sql.format(f"(id = ? OR parent = ?) AND +({where})"), [log.provenance.parent, log.id, *params]
    )
    return next((session_id for (session_id,) in related or store.query(sql.format(where), params)), None)


def remove(store: Store, session_id: str) -> None:
    """Deletes the session with exactly this id, even a damaged one. Its forks hold their own copy of shared turns.

    The deleted text can still be recovered from the database file until `Store.erase` is called.
    """
    store.notice_dead_owners()
    with store.writing() as connection:
        if store.query("SELECT 1 FROM sessions WHERE id = ? AND owner NOT NULL", [session_id]):
            raise BancoError(f"Session {session_id} is in play: stop it first.")
        unstored_tries.remember_deleted(connection, session_id)
        connection.execute("DELETE FROM sessions WHERE id = ?", [session_id])


def rediagnose(store: Store, session_id: str, verdict: Verdict) -> int:
    """Replaces a session's labels and diagnosis, unless the verdict changes its grade. Returns the rows changed."""
    sql = "UPDATE sessions SET first_wrong_call = ?, labels = ?, diagnosis = ?, labels_version = ?"
    sql += " WHERE id = ? AND passed = ?"
    diagnosis = dump(list(verdict.evidence)), dump(diagnosis_json(verdict)), verdict.labels_version
    with store.writing() as connection:
        return connection.execute(sql, [verdict.first_wrong_call, *diagnosis, session_id, verdict.passed]).rowcount


def _numbers(store: Store, wanted: Filter, after: int, before: int, order: str, limit: int, skip: int = 0) -> list[int]:
    """Returns the numbers of matching sessions between two others. It walks an index, and stops at the limit."""
    if wanted.ids is not None or not wanted.searches:  # ids are few, and the walk would look up every session
        where, params = wanted.sql()
        sql = f"SELECT number FROM sessions WHERE {where} AND number > ? AND number < ? ORDER BY number {order}"
    else:
        (match, values), (where, params) = wanted.on_index(), wanted.on_columns()
        params = [*values, *params]
        sql = f"""SELECT number FROM search CROSS JOIN sessions NOT INDEXED ON number = search.rowid
                  WHERE {match} AND {where} AND search.rowid > ? AND search.rowid < ? ORDER BY search.rowid {order}"""
    return [number for (number,) in store.query(f"{sql} LIMIT ? OFFSET ?", [*params, after, before, limit, skip])]


def _is_rare(store: Store, player: str | None) -> bool:
    """Returns whether reading all of a player's sessions is quicker than walking the index of a task or a verdict."""
    sql = f"SELECT 1 FROM sessions WHERE player = ? LIMIT 1 OFFSET {_FEW}"
    return player is not None and not store.query(sql, [storable(player)])


def _same_problem(log: Log) -> tuple[str, list[Any]]:
    names = [*_PROBLEM, "surprise"]
    return " AND ".join(f"{name} IS ?" for name in names), [getattr(log.item, name) for name in names]


def _equal(**values: str | None) -> dict[str, str]:
    """Returns an SQL test of equality, with its parameter, for each column that is given a value."""
    return {f"{column} = ?": storable(value) for column, value in values.items() if value is not None}


def summaries(store: Store, where: str, params: list[Any], order: str, limit: int = -1) -> Iterator[Summary]:
    """Yields the sessions that meet an SQL condition. A damaged one goes to `Store.skip_damaged`."""
    store.notice_dead_owners()
    sql = f"SELECT {SUMMARY_COLUMNS} FROM sessions WHERE {where} ORDER BY {order} LIMIT ?"
    for row in store.rows(sql, [*params, limit]):
        try:
            summary = to_summary(store, row)
        except Damaged:
            store.skip_damaged(row["id"])
        else:
            yield summary


def to_summary(store: Store, row: sqlite3.Row) -> Summary:
    """Reads a row that starts with `SUMMARY_COLUMNS`."""
    try:
        summary = Summary(
            _item(*row[:_PROVENANCE_AT]),
            _provenance(*row[_PROVENANCE_AT:_PLAYER_AT]),
            _player(*row[_PLAYER_AT:_LABELS_AT]),
            _labels(row[_LABELS_AT]),
            *row[_LABELS_AT + 1 : len(_COLUMNS)],
        )
    except (ValueError, TypeError, AttributeError) as error:
        raise store.damaged(row["id"]) from error
    if summary.passed == 0 and not summary.has_verdict:
        return summary._replace(labels=(label_without_verdict(summary.error_kind),))
    return summary
