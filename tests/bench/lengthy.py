"""One session of 1,800 writes, beside one of a quarter of its length."""

import json
from pathlib import Path

from tests.bench.probes import BANCO, Cost, Row, Terminal, cost, medians
from tests.long_sessions import record

TASKS = "M2", "G1", "X2"


def long_session(folder):
    for verb, measure in (("grading", _grade), ("importing", _import), ("opening", _open)):
        long, short = (_worst(measure, folder, count) for count in (1800, 450))
        told = f"{long.seconds:.2f} s in {long.mib:.0f} MiB"
        ratio = max(long.seconds / 2, long.mib / 120)
        yield Row(f"{verb} 1,800 writes", told, f"2 s in 120 MiB; 450 writes, {short.seconds:.2f} s", ratio, 1)


def _worst(measure, folder, count):
    """Of the three worlds."""
    costs = []
    for task in TASKS:
        file = folder / f"{task}-{count}.jsonl"
        file.write_text(json.dumps(record(task, count)))
        taken = []
        (seconds,) = medians(3, lambda file=file, taken=taken: taken.append(measure(file)) or taken[-1].seconds)
        costs.append(Cost(seconds, max(one.mib for one in taken)))
    return Cost(*map(max, zip(*costs, strict=True)))


def _grade(file):
    return cost(BANCO, "grade", file)


def _import(file):
    file.with_suffix(".db").unlink(missing_ok=True)
    return cost(BANCO, "import", file, "--db", file.with_suffix(".db"))


def _open(file):
    with Terminal(BANCO, "open", file.stem, "--db", file.with_suffix(".db")) as terminal:
        seconds = terminal.shows("failed", "changed fields", "? help")
        status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    return Cost(seconds, int(status.partition("VmHWM:")[2].split()[0]) / 1024)
