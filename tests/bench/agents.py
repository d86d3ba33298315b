"""Times `banco call`, which a user's own agent runs once for each of its tool calls."""

import json
import shlex
import sys

from banco.sessions.store.database import Store
from tests.bench.probes import BANCO, cost, medians, ms, relative


def call(folder):
    """Runs this module as the agent, because only an agent holds a session's handle."""
    db = folder / "call.db"
    cost(BANCO, "run", "M7", "-p", f"cmd:{shlex.join([sys.executable, '-m', __name__])}", "--db", db)
    with Store(db) as store:
        (log,) = store.logs()
    ours, help_page = json.loads(log.turns[-1].reply.text)
    yield relative("`banco call`, from your own agent", ms(ours), f"`--help`, {ms(help_page)}", ours / help_page, 1.2)


if __name__ == "__main__":
    print(
        json.dumps(medians(25, lambda: cost(BANCO, "call", "giacenze").seconds, lambda: cost(BANCO, "--help").seconds))
    )
