"""Times listing and searching sessions in the app, among few and among many."""

from statistics import median

from tests.bench.probes import BANCO, Terminal, ms, relative
from tests.bench.stock import searchable

FEW, MANY, ROUNDS = 100, 100_000, 5
ENTER, COMMON_WORD = "\r", "esito"


def _browse(file):
    with Terminal(BANCO, "--db", file) as terminal:
        listing = terminal.shows("Caffetteria Duomo") + terminal.press("2", "bot:oracle (script)")
        terminal.rest(0.15)
        terminal.press("/", "cancel")
        terminal.press(COMMON_WORD, COMMON_WORD)
        terminal.rest(0.15)
        return {"starting the app and listing": listing, "searching": terminal.press(ENTER, "result:")}


def browsing(folder):
    files = searchable(folder, FEW), searchable(folder, MANY)
    _, *rounds = [[_browse(file) for file in files] for _ in range(ROUNDS + 1)]
    for step in rounds[0][0]:
        small, large = (median(took[step] for took in side) for side in zip(*rounds, strict=True))
        yield relative(f"{step} {MANY:,} sessions", ms(large), f"{FEW} sessions, {ms(small)}", large / small, 1.5)
