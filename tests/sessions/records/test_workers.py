"""Worker processes give what one process gives, in the same order, and none outlives its command."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from itertools import count

import pytest

from banco.envs.catalog import registry
from banco.envs.contract.errors import BancoError, warn, warnings_to
from banco.sessions.records import importing, regrading, workers, world_files
from banco.sessions.store.database import Store
from tests import toy_world
from tests.sessions.records.test_other_harnesses import as_messages, lines


def with_process(number):
    warn(f"about {number}")
    return number, os.getpid()


def fail_at_three(number):
    return 1 // (number - 3)


def die(number):
    os._exit(1)


def test_a_small_job_starts_no_process(banco, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 8)
    monkeypatch.setattr(workers, "_in_processes", None)
    banco("run -p bot:hasty")
    other = ["--db", str(tmp_path / "other.db")]
    assert banco(["import", "-", *other], input=banco("export").stdout).stdout.startswith("24 added")
    assert banco(["regrade", *other]).output == "24 replayed, 0 with a difference.\n"


@pytest.mark.slow
def test_results_and_warnings_keep_their_order_and_little_is_read_ahead():
    numbers, warnings = count(), []
    with warnings_to(warnings.append), closing(workers.in_order(with_process, numbers, 2)) as results:
        taken, processes = zip(*(next(results) for _ in range(30)), strict=True)
    assert list(taken) == list(range(30)) and warnings == [f"about {number}" for number in taken]
    assert next(numbers) <= 35
    for process in set(processes):
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)


@pytest.mark.slow
def test_an_error_comes_in_its_turn_with_its_own_traceback():
    results = []
    with pytest.raises(ZeroDivisionError) as caught:
        results.extend(workers.in_order(fail_at_three, range(20), 2))
    assert len(results) == 3 and caught.traceback[-1].name == "fail_at_three"


@pytest.mark.slow
def test_a_worker_that_dies_gives_a_plain_error():
    with pytest.raises(BancoError, match="A worker process has stopped"):
        list(workers.in_order(die, range(20), 2))


ENDLESS = """
import itertools, os
from banco.sessions.records import workers
try:
    for number in workers.in_order(abs, itertools.count(), 2):
        if number == 0:
            print("started", flush=True)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.slow
@pytest.mark.parametrize("ctrl_c", [True, False])
def test_no_process_outlives_ctrl_c_or_a_kill(ctrl_c):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], start_new_session=True, **pipes) as parent:
        assert parent.stdout.readline() == "started\n"
        if ctrl_c:
            os.killpg(parent.pid, signal.SIGINT)
        else:
            parent.kill()
        printed = parent.communicate(timeout=60)  # every worker holds these pipes open for as long as it lives
    assert printed == ("stopped\n", "") if ctrl_c else "Traceback" not in printed[1]


INTERRUPTED_TWICE = """
import os, signal, time
from banco.sessions.records import workers
results = workers.in_order(time.sleep, [0] + [1] * 9, 2)
next(results)
signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    results.close()
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.slow
def test_a_second_ctrl_c_while_the_workers_stop_does_not_hang():
    ended = subprocess.run([sys.executable, "-c", INTERRUPTED_TWICE], capture_output=True, text=True, timeout=20)
    assert (ended.stdout, ended.stderr) == ("stopped\n", "")


@pytest.mark.slow
def test_import_and_regrade_give_the_same_in_workers_with_a_world_of_ones_own(banco, records, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_worlds", [])
    monkeypatch.setattr(world_files, "LOADED", [])
    banco(["run", "B1", "M2", "M8", "-p", "bot:hasty", "--twins", "--reps", "2", "--world", toy_world.__file__])
    with Store() as store:
        chats = [{"messages": as_messages(log)} for log in store.logs("task = 'M2'")]
    exported = records("export")
    values = [*exported[:5], {"env": "nowhere", "task": "M1", "turns": []}, *chats, *exported[5:], exported[0]]
    (file := tmp_path / "in.jsonl").write_text(lines(*values) + "\nnot JSON\n" + json.dumps(exported[1]))
    monkeypatch.setattr(importing, "_BATCH", 3)
    monkeypatch.setattr(regrading, "_BATCH", 3)

    def outputs(name):
        db = ["--db", str(tmp_path / name)]
        imported = banco(["import", str(file), "--player", "other", *db], status=1).output
        with Store(db[1]) as store:
            store.query("UPDATE sessions SET labels = '[]', diagnosis = '{}', problem = NULL WHERE number % 2")
        return imported, banco(["regrade", "--update", *db]).output, banco(["export", *db]).output

    alone = outputs("alone.db")
    assert "16 added, 2 already here, 2 refused" in alone[0] and "labels: stored" in alone[1]
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "SESSIONS_FOR_A_PROCESS", 1)
    monkeypatch.setattr(importing, "_BATCHES_BEFORE_WORKERS", 0)
    monkeypatch.setattr(importing.RecordReader, "restore", None)  # so only a fresh process can do the work
    monkeypatch.setattr(regrading, "audit", None)
    assert outputs("shared.db") == alone
