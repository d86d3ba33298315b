"""Prints the table of docs/performance.md as Markdown: `python -m tests.bench [PART…]`."""

import os
import sys
import tempfile
import time
from pathlib import Path

from tests.bench import agents, finding, pictures, scale, screens, serving, throughput

PARTS = {
    part.__name__: part
    for part in (
        *(screens.start, screens.keys, pictures.pictures, finding.browsing, agents.call),
        *(throughput.sessions, throughput.concurrency, throughput.resume),
        *(scale.bulk, scale.report, scale.site, scale.study, serving.serving),
    )
}

if not set(sys.argv[1:]) <= set(PARTS):
    sys.exit(f"The parts are: {', '.join(PARTS)}.")
began = time.perf_counter()
print("| What | Banco | Compared with | Target |\n| --- | --- | --- | --- |")
with tempfile.TemporaryDirectory() as folder:
    os.environ.update(BANCO_DB=f"{folder}/banco.db", XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile its modules again
    for name in sys.argv[1:] or PARTS:
        for row in PARTS[name](Path(folder)):
            target = row.target if row.met else f"{row.target}, missed"
            print(f"| {row.what} | {row.banco} | {row.reference} | {target} |", flush=True)
print(f"The benchmark took {time.perf_counter() - began:.0f} s.", file=sys.stderr)
