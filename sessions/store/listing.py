"""Questions about many sessions, answered from the `sessions` table alone and a page at a time."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from banco.envs.contract.errors import BancoError, nearest
from banco.sessions.playing.log import End, Log, storable
from banco.sessions.store import Store

Grade = Literal["passed", "failed", "ungraded"]
_PASSED = {"passed": 1, "failed": 0, "ungraded": None}


@dataclass(frozen=True, slots=True)
class Summary:
    """One line of a list."""

    number: int
    id: str
    started: str
    world: str
    env: str
    task: str
    seed: int
    player: str
    ending: End | None
    passed: int | None
    error_kind: str | None
    labels: str
    turns: int
    kos: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    origin: str
    parent: str | None
    forked_at: int | None
    assisted: int


@dataclass(frozen=True, slots=True)
class Filter:
    task: str | None = None
    player: str | None = None
    outcome: Grade | None = None
    run: str | None = None
    ids: Sequence[str] | None = None

    def sql(self) -> tuple[str, list[Any]]:
        """Only the first test may use its index (`+` forbids it), and that index also holds the later columns."""
        tests: dict[str, Any] = {}
        if self.ids is not None:
            tests["id IN (SELECT value FROM json_each(?))"] = json.dumps(self.ids)
        if self.run is not None:
            tests["run IS ?"] = storable(self.run)
        if self.outcome:
            tests["passed IS ?"] = _PASSED[self.outcome]
        named = {"task": self.task, "player": self.player}
        tests |= {f"{column} IS ?": storable(value) for column, value in named.items() if value is not None}
        return " AND +".join(tests) or "1", list(tests.values())


def summaries(store: Store, where: str, params: list[Any], order: str = "number", limit: int = -1) -> list[Summary]:
    """`where` and `order` are SQL written in this package; outside values go in `params`."""
    columns = ", ".join(field.name for field in fields(Summary))
    sql = f"SELECT {columns} FROM sessions WHERE {where} ORDER BY {order} LIMIT ?"
    return [Summary(*row) for row in store.query(sql, [*params, limit])]


def page(store: Store, wanted: Filter, size: int, before: int | None = None) -> list[Summary]:
    """The newest `size` sessions, or those that come after the one numbered `before`."""
    store.notice_dead_owners()
    where, params = wanted.sql()
    return summaries(store, f"{where} AND number < ?", [*params, before or 2**62], "number DESC", size)


def distinct(store: Store, column: Literal["player", "task", "run"]) -> list[str]:
    """Hops along the index, so the cost follows the number of values, not of sessions."""
    sql = f"""
        WITH RECURSIVE found(value) AS (
            SELECT min({column}) FROM sessions
            UNION ALL SELECT (SELECT min({column}) FROM sessions WHERE {column} > value) FROM found
            WHERE value IS NOT NULL
        ) SELECT value FROM found WHERE value IS NOT NULL"""
    return [value for (value,) in store.query(sql)]


def require_run(store: Store, name: str) -> str:
    """The name of a run that was started here or that an imported session belongs to."""
    known = [*(run for (run,) in store.query("SELECT name FROM runs")), *distinct(store, "run")]
    if (wanted := storable(name.strip())) not in known:
        raise BancoError(f"{store.path} has no run named {name[:100]!r}. {nearest(name, known)}")
    return wanted


def tally(store: Store, player: str) -> dict[tuple[str, str], tuple[int, int]]:
    """By (env, task): how many of a player's unassisted graded sessions passed, out of how many."""
    sql = """SELECT env, task, sum(passed), count(*) FROM sessions INDEXED BY sessions_by_player
             WHERE player = ? AND passed IS NOT NULL AND NOT assisted GROUP BY env, task"""
    return {(env, task): (passed, played) for env, task, passed, played in store.query(sql, [storable(player)])}


def played_twin(store: Store, log: Log) -> str | None:
    """The same player's session in the other twin: its parent or a fork of it if there is one, else the latest."""
    where = "player = ? AND task = ? AND seed = ? AND fingerprint = ? AND env != ? AND turns"
    params = [log.player.name, log.item.task, log.item.seed, log.fingerprint, log.item.env, log.filing.parent, log.id]
    found = summaries(store, where, params, "(id IS ? OR parent IS ?) DESC, number DESC", 1)
    return found[0].id if found else None
