"""Does one job many times, each in a forked process that is killed, or runs out of disk, a little further on.

    python -m tests.faults.cut_short JOB HOW FOLDER

It copies FOLDER/start to FOLDER/0, FOLDER/1 and so on, and stops once the job has got through.
"""

import os
import shutil
import signal
import sqlite3
import sys
from itertools import count
from pathlib import Path

import sqlite_utils  # noqa: F401 (loaded once, and not by each process)

from banco.sessions.records.importing import import_files
from banco.sessions.store import studies
from banco.sessions.store.connection import StoreError, WaitingConnection
from banco.sessions.store.database import Store
from tests.faults.small_disk import limit_files_to

_STEPS_APART = {"upgrade": 2_500, "withdraw": 1_500, "merge": 6_000}
"""Steps of SQLite's virtual machine between one kill and the next, so kills also land inside a statement."""
_BYTES_APART = 23_000


def upgrade(folder):
    Store(folder / "banco.db").close()


def withdraw(folder):
    with Store(folder / "banco.db") as store:
        studies.withdraw(store, studies.participant(store, "pilota", "P01"))


def merge(folder):
    with Store(folder / "banco.db") as store, (folder / "other.db").open("rb") as stream:
        import_files(store, [("", stream)], print)


def kill_after(steps):
    left, connect, start = count(steps // 100, -1), sqlite3.connect, WaitingConnection.__init__

    def tick():
        if next(left) <= 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def watched(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_progress_handler(tick, 100)
        return db

    def started(db, *arguments, **options):
        start(db, *arguments, **options)
        db.set_progress_handler(tick, 100)

    sqlite3.connect, WaitingConnection.__init__ = watched, started


def main(job, how, root):
    for number in count():
        folder = shutil.copytree(root / "start", root / str(number))
        if not (child := os.fork()):
            if how == "kill":
                kill_after(number * _STEPS_APART[job])
            else:
                limit_files_to((number + 1) * _BYTES_APART)
            try:
                {"upgrade": upgrade, "withdraw": withdraw, "merge": merge}[job](folder)
            except StoreError:
                os._exit(3)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == 0:
            return
        if status not in (3, -signal.SIGKILL):
            sys.exit(f"Try {number} crashed.")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
