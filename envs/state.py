"""A world's state: named tables of keyed records. A change makes a new state and shares the rest."""

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

Record = Mapping[str, Any]
Table = Mapping[str, Record]


class State(Mapping[str, Table]):
    """`state["ordini"]["ORD-101"]["stato"]`. A field named `id` never counts in the grade."""

    __slots__ = ("_added", "_tables")

    def __init__(self, **tables: Table) -> None:
        self._tables: dict[str, Table] = {
            name: MappingProxyType({key: MappingProxyType(dict(record)) for key, record in table.items()})
            for name, table in tables.items()
        }
        self._added = {name: len(table) for name, table in tables.items()}

    def __getitem__(self, table: str) -> Table:
        return self._tables[table]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def rows(self, table: str, /, **equal: Any) -> list[Record]:
        """The records of `table`, in order, whose fields have the given values."""
        return [row for row in self[table].values() if all(row[name] == v for name, v in equal.items())]

    def next_number(self, table: str) -> int:
        """One more than the records that `table` has ever held, so that an id made from it is never reused."""
        return self._added[table] + 1

    def put(self, table: str, key: str, record: Record) -> "State":
        rows = {**self[table], key: MappingProxyType(dict(record))}
        return self._with(table, rows, added=key not in self[table])

    def update(self, table: str, key: str, /, **fields: Any) -> "State":
        return self.put(table, key, {**self[table][key], **fields})

    def remove(self, table: str, key: str) -> "State":
        return self._with(table, {k: row for k, row in self[table].items() if k != key}, added=False)

    def _with(self, table: str, rows: Table, added: bool) -> "State":
        changed = State()
        changed._tables = {**self._tables, table: MappingProxyType(rows)}
        changed._added = {**self._added, table: self._added[table] + added}
        return changed


def keyed(rows: Iterable[Record], *fields: str) -> Table:
    """A table of `rows`, each under the values of `fields`."""
    return {" ".join(str(row[field]) for field in fields): row for row in rows}


def plain(value: Any) -> Any:
    """A copy of `value` made of dicts and lists, safe to hand out and to write as JSON."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    raise TypeError(f"a {type(value).__name__} is not JSON: keep states and results to JSON values")
