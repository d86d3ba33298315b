"""A world's state: named tables of keyed records. A change makes a new state and shares the rest."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

Record = Mapping[str, Any]
Table = Mapping[str, Record]
Place = tuple[str, str]
"""A table and a key."""
_SCALARS = (str, int, type(None))
_EDITS_KEPT = 16


class _Edit(NamedTuple):
    """One change to a record. The object's identity also identifies the state that the change produced."""

    table: str
    key: str


class State(Mapping[str, Table]):
    """Immutable tables of records, read as `state["ordini"]["ORD-101"]["stato"]`. A field named `id` is not graded."""

    __slots__ = ("_edits", "_highest", "_tables", "_used")

    def __init__(self, **tables: Table) -> None:
        self._tables: dict[str, Table] = {name: _table(name, table) for name, table in tables.items()}
        self._used = {name: len(table) for name, table in tables.items()}
        self._highest: dict[str, int] = {}  # caches the highest number among each table's keys
        self._edits: tuple[_Edit, ...] = (_Edit("", ""),)

    def __getitem__(self, table: str) -> Table:
        return self._tables[table]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def rows(self, table: str, /, **equal: Any) -> list[Record]:
        """The records of `table`, in order, whose fields have the given values."""
        rows = list(self[table].values())
        for name, value in equal.items():
            rows = [row for row in rows if row[name] == value]
        return rows

    def next_number(self, table: str) -> int:
        """Returns a number for a new key, which no present or past key of `table` ends with."""
        if table not in self._highest:
            self._highest[table] = max(map(_number_in, self[table]), default=0)
        return max(self._used[table], self._highest[table]) + 1

    def put(self, table: str, key: str, record: Record) -> "State":
        rows = _FrozenDict(self[table])
        dict.update(rows, _table(table, {key: record}))
        return self._with(table, key, rows, self._used[table] + (key not in self[table]))

    def merge(self, table: str, records: Table) -> "State":
        """Returns a state in which each of these records is added, or has these fields set."""
        merged = {key: {**self[table].get(key, {}), **record} for key, record in records.items()}
        rows = _FrozenDict(self[table])
        dict.update(rows, _table(table, {key: row for key, row in merged.items() if row != rows.get(key)}))
        changed = State()
        changed._tables, changed._used = {**self._tables, table: rows}, {**self._used}
        changed._used[table] += len(rows) - len(self[table])
        return changed

    def update(self, table: str, key: str, /, **fields: Any) -> "State":
        return self.put(table, key, {**self[table][key], **fields})

    def remove(self, table: str, key: str) -> "State":
        rows = _FrozenDict(self[table])
        dict.pop(rows, key, None)
        return self._with(table, key, rows, max(self._used[table], _number_in(key)))

    def _with(self, table: str, key: str, rows: Table, used: int) -> "State":
        changed = State()
        changed._tables = {**self._tables, table: rows}
        changed._used = {**self._used, table: used}
        changed._highest = self._highest.copy()
        if table in changed._highest:
            changed._highest[table] = max(changed._highest[table], _number_in(key))
        changed._edits = (*self._edits[-_EDITS_KEPT:], _Edit(table, key))
        return changed


def edited(before: State, after: State) -> Sequence[Place] | None:
    """The places put or removed on the way from `before` to `after`; None unless that way is a short one."""
    return next((after._edits[n + 1 :] for n, edit in enumerate(after._edits) if edit is before._edits[-1]), None)


def keyed(rows: Iterable[Record], *fields: str) -> Table:
    """A table of `rows`, each under the values of `fields`."""
    table = {}
    for row in rows:
        if (key := " ".join(str(row[field]) for field in fields)) in table:
            raise ValueError(f"two rows have the key {key!r}")
        table[key] = row
    return table


def plain(value: Any, mapping: type = dict, sequence: type = list) -> Any:
    """A copy of `value` made of dicts and lists, safe to hand out and to write as JSON."""
    if isinstance(value, _SCALARS) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, (list, tuple)):
        return sequence([plain(item, mapping, sequence) for item in value])
    if isinstance(value, (dict, Mapping)):
        return mapping({k: v if type(v) in _SCALARS else plain(v, mapping, sequence) for k, v in value.items()})
    raise TypeError(f"{value!r:.60} is not JSON; keep to text, finite numbers, booleans, None, lists and dicts")


def _number_in(key: str) -> int:
    return int(key[len(key.rstrip("0123456789")) :][-18:] or 0)


def _table(name: str, table: Table) -> Table:
    rows = table.items() if isinstance(table, Mapping) else [(None, None)]
    if not all(isinstance(key, str) and isinstance(record, Mapping) for key, record in rows):
        raise TypeError(f"the table {name} must hold dicts under text keys, as keyed(rows, 'id') gives")
    frozen: Table = plain(table, _FrozenDict, _FrozenList)
    return frozen


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise TypeError("a state cannot be changed in place: use the new one that put, update or remove returns")


class _FrozenDict(dict[str, Any]):
    """A read-only dict. Sessions share their starting records, so a change in place would affect them all."""

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.items()))


class _FrozenList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))
