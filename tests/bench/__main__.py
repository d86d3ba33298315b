"""Prints the table of docs/performance.md: `python -m tests.bench [PART…]`."""

import os
import sys
import tempfile
from pathlib import Path

from tests.bench import agents, finding, lengthy, pictures, publishing, scale, screens, serving, throughput

PARTS = {
    part.__name__: part
    for part in (
        *(screens.start, screens.keys, pictures.pictures),
        *(throughput.sessions, throughput.concurrency, lengthy.long_session),
        *(throughput.problems, scale.memory, scale.bulk, scale.reports, finding.search, finding.browsing),
        *(scale.migration, throughput.size, agents.agents, serving.serving, publishing.site),
    )
}

if not set(sys.argv[1:]) <= set(PARTS):
    sys.exit(f"The parts are: {', '.join(PARTS)}.")
print("| What | Banco | Reference | Ratio | Target |\n| --- | --- | --- | --- | --- |")
with tempfile.TemporaryDirectory() as folder:
    os.environ.update(BANCO_DB=f"{folder}/banco.db", XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each start would compile its modules again
    for name in sys.argv[1:] or PARTS:
        for what, ours, reference, ratio, target, at_least in PARTS[name](Path(folder)):
            met = ratio >= target if at_least else ratio <= target
            verdict = f"{'≥' if at_least else '≤'} {target}×{'' if met else ', missed'}"
            print(f"| {what} | {ours} | {reference} | {ratio:.2f}× | {verdict} |", flush=True)
