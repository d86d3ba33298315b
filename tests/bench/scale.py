"""The same work on a small database and on a large one."""

from functools import cache, partial
from statistics import fmean

from tests.bench.probes import BANCO, Cost, Row, Terminal, cost, medians, ms

SELECTION = ["magazzino-it", "agenda-it", "viaggi-xhard", "V1", "--twins", "-p", "bot:hasty", "-p", "bot:oracle"]
"""100 sessions for each repetition."""
ENTER, DOWN = "\r", "\x1b[B"


@cache
def database(folder, sessions):
    file = folder / f"stored-{sessions}.db"
    cost(BANCO, "run", *SELECTION, "--reps", sessions // 100, "--db", file)
    return file


def _browse(file, step):
    with Terminal(BANCO, "--db", file) as terminal:
        terminal.shows("Caffetteria Duomo")
        took = {"home": terminal.shows() + terminal.press("2", "bot:oracle (script)")}
        if step != "home":
            for key, then in (("/", "by verdict"), (DOWN, "by player"), (ENTER, "bot:oracle"), (DOWN, "bot:hasty")):
                terminal.rest(0.2)
                terminal.press(key, then)
            terminal.rest(0.2)
            took["a filter"] = terminal.press(ENTER, "player: bot:hasty", "V1")
            terminal.rest(0.2)
            took["opening a session"] = terminal.press(ENTER, "Feedback", "turn 1")
        return took[step]


def browsing(folder):
    files = database(folder, 100), database(folder, 100_000)
    for step in ("home", "a filter", "opening a session"):
        small, large = medians(9, *(partial(_browse, file, step) for file in files))
        yield Row(f"{step}, with 100,000 stored", ms(large), f"with 100, {ms(small)}", large / small, 1.3)


def bulk(folder):
    def costs(sessions):
        db, records = ("--db", database(folder, sessions)), folder / f"{sessions}.jsonl"
        records.with_suffix(".db").unlink(missing_ok=True)
        return {
            "report": cost(BANCO, "report", *db),
            "regrade": cost(BANCO, "regrade", *db),
            "export": cost(BANCO, "export", *db, output=records),
            "import": cost(BANCO, "import", records, "--db", records.with_suffix(".db")),
        }

    before, many, after = costs(10_000), costs(100_000), costs(10_000)  # on both sides, as a machine's speed drifts
    few = {name: Cost(*map(fmean, zip(before[name], after[name], strict=True))) for name in many}
    for name, (seconds, mib) in many.items():
        against = f"10,000 sessions, {few[name].seconds:.1f} s in {few[name].mib:.0f} MiB"
        yield Row(
            f"{name}, 100,000 sessions", f"{seconds:.1f} s in {mib:.0f} MiB", against, seconds / few[name].seconds, 11
        )
