"""Other weeks of the same practice: its hours and services, with other days, people and appointments."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.tasks import Ambiguous
from banco.envs.worlds.agenda.state import DATA, QUARTER, Span, bands, build, clock, duration, gaps
from banco.envs.worlds.agenda.tasks import Service
from banco.envs.worlds.people import people

_WRITTEN = build(DATA)
_BANDS = bands(_WRITTEN)
MONDAYS = [
    day
    for day in (date(2026, 9, 7) + timedelta(weeks=week) for week in range(43))
    # A week within one month, and clear of the months with weekday holidays.
    if (day + timedelta(days=4)).month == day.month not in (12, 1, 6) and day != date(2027, 3, 29)
]
_BOOKED = ("controllo", "consulenza", "consulenza", "trattamento", "trattamento", "trattamento", "prima_visita")
_GAPS = (0, 15, 15, 30, 45, 60, 75, 90, 120, 150)
_MOST_APPOINTMENTS = 30


def generate(task: str, dice: Dice) -> Variant:
    monday = dice.pick(MONDAYS)
    days = [monday + timedelta(days=n) for n in range(5)]
    service = Service(dice.pick(("consulenza", "trattamento", "prima_visita")))
    length = duration(_WRITTEN, service)
    day = days[1 + int(dice.lot * 4)] if task == "G6" else dice.pick(days)
    full = {"G6": [other for other in days if other < day], "G7": [day]}.get(task, [])
    rows = [
        {"data": str(when), "ora": clock(start), "servizio": booked}
        for when in days
        for band in _BANDS
        for start, booked in _fill(dice, band, length if when in full and band == _BANDS[0] else 1000)
    ]
    if len(rows) > _MOST_APPOINTMENTS:
        raise Ambiguous("the week is too crowded")
    client, *names = people(dice, len(rows) + 1)
    booked = [{"id": f"A{n:02}", **row, "cliente": names[n - 1]} for n, row in enumerate(dice.shuffled(rows), 1)]
    state = build({**DATA, "giorni": list(map(str, days)), "appuntamenti": booked})
    params: dict[str, Any] = {"cliente": client, "servizio": service, "giorno": day}
    if task in ("G4", "G5"):
        old = dice.pick([row for row in booked if row["data"] != str(day)])
        params = {"cliente": old["cliente"], "giorno": date.fromisoformat(old["data"])}
        params |= {"nuovo": day} if task == "G4" else {"sostituto": client}
        length = duration(state, old["servizio"])
    if task == "G6":
        del params["giorno"]
    if task == "G8":
        params["ora"] = clock(_BANDS[0][1] + QUARTER * dice.between(0, 3))
    within = {"G2": _BANDS[1:], "G6": _BANDS[:1], "G7": _BANDS[1:], "G8": _BANDS[1:]}.get(task, _BANDS)
    if not any(until - since >= length for since, until in gaps(state, str(day), within)):
        raise Ambiguous("the day has no room")
    traps = {
        "G3": ("past-closing", "missed-last-slot"),
        "G5": ("cancelled-another",),
        "G7": ("booked-elsewhere",),
        "G8": ("closed-hour", "taken-slot"),
    }
    return Variant(state, params, traps.get(task, ("gap-too-short",)), nothing_to_do=task == "G7")


def _fill(dice: Dice, band: Span, no_gap_of: int) -> Iterator[tuple[int, str]]:
    """A band's appointments as (start, service), leaving no free stretch of `no_gap_of` minutes."""
    free_from, closing = band
    while True:
        start = free_from + dice.pick([gap for gap in _GAPS if gap < no_gap_of])
        service = dice.pick(_BOOKED if no_gap_of > 60 else _BOOKED[3:])
        if start + duration(_WRITTEN, service) <= closing:
            yield start, service
            free_from = start + duration(_WRITTEN, service)
        elif closing - free_from < no_gap_of:
            return
        elif closing - free_from < 60:  # too short for a long service, too long to leave free
            yield free_from, "consulenza"
            return
