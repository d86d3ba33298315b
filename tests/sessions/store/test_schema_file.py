"""`sessions/store/schema.sql` makes a new database what the migrations would make it. After a migration, remake it:

python -m tests.sessions.store.test_schema_file
"""

import re
import sqlite3
from contextlib import closing

from banco.sessions.core.outcome import counts_as
from banco.sessions.store.migrations import APPLICATION_ID, SCHEMA
from banco.sessions.store.migrations.steps import migrate

HEADER = """\
-- Creates a new database. This file is the result of the migrations: after changing one, remake it with
-- python -m tests.sessions.store.test_schema_file
"""
OWN = "sql NOT NULL AND name NOT GLOB 'sqlite_*' AND sql NOT LIKE 'CREATE TABLE ''search%'"
# A table's indexes and triggers keep their order, since SQLite tries them by it.
ORDER = "instr('table view index trigger', type), tbl_name != 'sessions', tbl_name GLOB '_*', tbl_name, rowid"


def migrated():
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.create_function("counts_as", 4, counts_as)
    migrate(db)
    return db


def script(db):
    statements = [sql for (sql,) in db.execute(f"SELECT sql FROM sqlite_master WHERE {OWN} ORDER BY {ORDER}")]
    statements += [
        f"INSERT INTO _sqlite_migrations VALUES ({number}, 'banco', '{name}', strftime('%Y-%m-%d %H:%M:%f+00:00'))"
        for number, name in db.execute("SELECT id, name FROM _sqlite_migrations")
    ]
    statements += ["INSERT INTO search_progress VALUES (0)", f"PRAGMA application_id = {APPLICATION_ID}"]
    text = "\n".join(f"{sql};\n" for sql in statements)
    one_added_column_a_line = re.sub(r', (?=\w+ /\*|"\w+" [A-Z])', ",\n    ", text)
    return f"{HEADER}\n{one_added_column_a_line}"


def content(db):
    """Every statement of a dump, without its white space, the times of the migrations and a counter at 0."""
    statements = {re.sub(r"\s|'\d{4}-\d\d-\d\d [\d:.]+\+00:00'", "", sql) for sql in db.iterdump()}
    return statements - {"""INSERTINTO"sqlite_sequence"VALUES('sessions',0);"""}


def test_the_file_is_what_the_migrations_make_with_their_comments():
    with closing(migrated()) as db:
        assert SCHEMA.read_text("utf-8") == script(db), __doc__
        assert "-- null when there is no grade" in script(db) and "/* what it counts as" in script(db)


def test_a_new_database_equals_a_migrated_one_and_has_no_migration_left(store):
    with closing(migrated()) as expected, closing(sqlite3.connect(store.path, isolation_level=None)) as new:
        assert content(new) == content(expected)
        migrate(new)
        assert content(new) == content(expected)


if __name__ == "__main__":
    SCHEMA.write_text(script(migrated()), "utf-8")
