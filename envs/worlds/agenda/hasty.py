"""The hasty player in the appointment book: it tries a time without reading the day."""

import re
from collections.abc import Callable, Sequence

from banco.envs.contract.call import Call
from banco.envs.contract.tasks import Script
from banco.envs.worlds.agenda.state import clock, minutes

Slot = tuple[str, int]


def try_times(
    attempt: Callable[[str, str], Call], slots: Sequence[Slot], length: int, first: Sequence[Call] = ()
) -> Script:
    """Tries each slot that no ko has ruled out. A ko that explains nothing makes it give up."""
    if first:
        yield first
    while slots:
        (day, start), *slots = slots
        (result,) = yield [attempt(day, clock(start))]
        if "errore" not in result:
            return
        for since, until in re.findall(r"dalle (\d\d:\d\d) alle (\d\d:\d\d)", result["errore"]):
            slots = [s for s in slots if s[0] != day or s[1] >= minutes(until) or s[1] + length <= minutes(since)]
