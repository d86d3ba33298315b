"""Defines the tables, and upgrades the files of older releases. There is one module for each format.

Each step starts from the result of the one before, so the step of a released format must never change its result.
To add a format, write `format_N.py`, list it in `steps.py`, raise `VERSION` and remake `../schema.sql`.

The steps use the methods of sqlite-utils where those can express the change. They use SQL for triggers, for partial
indexes, and for any table or column with a comment, because the comments are the documentation that `.schema` prints.
"""

from pathlib import Path

SCHEMA = Path(__file__).parent.with_name("schema.sql")
"""The result of all the steps. A new file is made from it, since they need sqlite-utils, which is slow to import."""
APPLICATION_ID = int.from_bytes(b"Bnco")
"""Marks an SQLite file as Banco's."""
VERSION = 3
"""The current format, which a file records as its `user_version`."""
