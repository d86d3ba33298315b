"""Nothing but the commits: `sqlite_loop.py FILE SESSIONS`."""

import sqlite3
import sys

db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE turns (session, turn, text)")
for session in range(int(sys.argv[2])):
    for turn in range(4):
        db.execute("INSERT INTO turns VALUES (?, ?, ?)", (session, turn, "x" * 500))
