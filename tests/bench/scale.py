"""Times the commands that work through many sessions or many participants."""

import shutil

from tests.bench.probes import BANCO, Row, cost, within
from tests.bench.stock import stored

SESSIONS = 24_000


def bulk(folder):
    db, records = stored(folder, SESSIONS), folder / "records.jsonl"
    cost(BANCO, "export", "--db", db, output=records)
    imported = cost(BANCO, "import", records, "--db", folder / "imported.db")
    yield within(f"importing {SESSIONS:,} sessions", imported, seconds=13)
    yield within(f"regrading {SESSIONS:,} sessions", cost(BANCO, "regrade", "--db", db), seconds=6)


def report(folder):
    few, many = (cost(BANCO, "report", "--db", stored(folder, size)) for size in (SESSIONS // 10, SESSIONS))
    against = f"{SESSIONS // 10:,} sessions, {few}"
    yield Row(f"a report on {SESSIONS:,} sessions", str(many), against, "≤ 1.1× the memory", many.mib <= 1.1 * few.mib)


def site(folder):
    built = cost(BANCO, "report", "--site", folder / "site", "--db", stored(folder, 10_000))
    shutil.rmtree(folder / "site")
    yield within("a site of 10,000 sessions", built, seconds=30)


def study(folder):
    design = "large", "--participants", 1_000, "--surprise", "stale"  # the slowest of the surprises to check
    made = cost(BANCO, "study", "new", *design, "--db", folder / "study.db")
    yield within("`study new` for 1,000 people", made, seconds=2, mib=80)
