"""Timetables for level 1. The answer's rank in price is drawn evenly, and each cheaper row is given a flaw."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.tasks import Ambiguous
from banco.envs.worlds.people import people
from banco.envs.worlds.viaggi.state import DATA, build
from banco.envs.worlds.viaggi.timetable import ABROAD, AIRLINES, HOMES, OVERSEAS, Row, Timetable

_ROWS = 10
_NO_FLIGHT = 0.15
_SOLD_OUT, _STOP = {"posti_disponibili": 0}, {"scali": 1}
Params = dict[str, Any]


def generate(task: str, level: int, dice: Dice) -> Variant:
    table, names, usd = Timetable(dice), people(dice, 3), dice.between(105, 118)
    params: Params = {"chi": names[0], "da": dice.pick(HOMES), "a": dice.pick(OVERSEAS if task == "X3" else ABROAD)}
    params["giorno"] = date(2026, dice.between(8, 12), dice.between(1, 22))
    fits = dice.lot >= _NO_FLIGHT
    match task:
        case "X1" | "X4":
            hour = dice.between(15, 20)
            params["ora"] = f"{hour}:00"
            flaws: list[Row] = [{"lands": (hour * 60 + 10, 23 * 60)}, _SOLD_OUT]
            _day(table, params, [*flaws, _STOP] if task == "X1" else flaws, fits, {"lands": (0, hour * 60 - 5)})
        case "X2":
            fits = _round_trip(table, params)
        case "X3":
            fits = _threshold(table, params, usd)
        case "X5":
            params["chi"] = tuple(names)
            _day(table, params, [{"posti_disponibili": dice.between(1, 2)}, _STOP], fits)
        case "X6":
            fits = _hotel(table, params)
        case "X7":
            _first_weekday(table, params, fits)
        case "X8":
            params["compagnia"], *others = dice.shuffled(AIRLINES)
            _day(table, params, [_SOLD_OUT, {"airlines": [params["compagnia"]]}], fits, {"airlines": others})
    rows = {"voli": dice.shuffled(table.flights), "hotel": dice.shuffled(table.hotels)}
    state = build({**rows, "treni": [], "cambi": DATA["cambi"] | {"USD": usd / 100}})
    return Variant(state, params, nothing_to_do=not fits)


def _day(
    table: Timetable, trip: Params, flaws: Sequence[Row], fits: bool = True, right: Row | None = None, lowest: int = 0
) -> int:
    """One search's flights. Returns the right one's fare, or 0 if none fits."""
    dice = table.dice
    rank = dice.between(0, _ROWS - 1) if fits else _ROWS
    flawed = [n < rank or (n > rank and dice.chance(15)) for n in range(_ROWS)]
    wishes = [(right or {}) | (dice.pick(flaws) if flaw else {}) for flaw in flawed]
    where = {"origine": trip["da"], "destinazione": trip["a"], "data": str(trip["giorno"])}
    rows = table.ranked(where, lowest or dice.between(45, 110, 5), wishes)
    return int(rows[rank]["prezzo"]) if fits else 0


def _hotels(table: Timetable, params: Params) -> int:
    """Hotels, and the nightly price that can be paid: for the stars asked, for one less or for neither, by lot."""
    dice = table.dice
    stars = params["stelle"] = dice.between(4, 5)
    rank, short = dice.between(0, _ROWS - 2), int(dice.lot * 3)
    cheaper = [dice.between(2, stars - 1 - min(short, 1)) for _ in range(rank)]
    if cheaper and not short:
        cheaper[dice.between(0, rank - 1)] = stars - 1
    dearer = [dice.between(2, 5) for _ in range(_ROWS - 2 - rank)]
    rows = table.city(params["a"], [*cheaper, stars - short, *dice.shuffled([*dearer, stars])], 0)
    for row, price in zip(rows, sorted(dice.some(range(60, 220, 10), _ROWS)), strict=True):
        row["prezzo_notte"] = float(price)
    # Up to the next hotel that would change the branch, so that the answer is not always the dearest within reach.
    better = [row for row in rows[rank + 1 :] if short and row["stelle"] > stars - short]
    return dice.between(int(rows[rank]["prezzo_notte"]), int(better[0]["prezzo_notte"]) - 5 if better else 230, 5)


def _hotel(table: Timetable, params: Params) -> bool:
    _day(table, params, [_SOLD_OUT])  # a city is known by its flights
    del params["da"]
    params |= {"notti": table.dice.between(2, 5), "tetto": _hotels(table, params)}
    return table.dice.lot < 2 / 3


def _round_trip(table: Timetable, params: Params) -> bool:
    nights = params["notti"] = table.dice.between(2, 6)
    params["ritorno"] = params["giorno"] + timedelta(nights)
    back = {"da": params["a"], "a": params["da"], "giorno": params["ritorno"]}
    fares = _day(table, params, [_SOLD_OUT]) + _day(table, back, [_SOLD_OUT])
    params["budget"] = fares + nights * _hotels(table, params) + 5
    return table.dice.lot < 2 / 3


def _threshold(table: Timetable, params: Params, usd: int) -> bool:
    """The next day is always a little cheaper, so that only the sums tell the three branches apart."""
    dice, flaws = table.dice, [_STOP, _SOLD_OUT]
    today, tax = _day(table, params, flaws, lowest=dice.between(400, 480, 5)), dice.pick((7, 9, 10, 12, 14, 15, 18))
    drawn = _day(table, params | {"giorno": params["giorno"] + timedelta(1)}, flaws, lowest=400)
    tomorrow = today - dice.between(20, 30, 5)
    for row in table.flights[-_ROWS:]:
        row["prezzo"] += tomorrow - drawn
        row["prezzo_stimato"] += tomorrow - drawn
    gap = dice.between(8, 15)
    fare, gap = ((today, gap), (today, -gap), (tomorrow, -gap))[int(dice.lot * 3)]
    rate = (100 + tax) * usd / 1e4
    params |= {"tasse": tax, "soglia": 5 * round((fare * rate + gap) / 5)}
    if any(abs(row["prezzo"] * rate - params["soglia"]) < 1.01 for row in table.flights):
        raise Ambiguous("a fare is within rounding of the threshold")
    return dice.lot < 2 / 3


def _first_weekday(table: Timetable, params: Params, fits: bool) -> None:
    """Eight days that are alike, the right one anywhere among them."""
    dice = table.dice
    month = params["giorno"].replace(day=1)
    day = params["giorno"] = dice.pick([day for n in range(7) if (day := month + timedelta(n)).weekday() != 6])
    offsets = [week + n for week in (0, 7) for n in range(4)]
    own = dice.pick(offsets)
    for offset in offsets:
        has_seats = fits if offset == own else dice.chance(85)
        _day(table, params | {"giorno": day + timedelta(offset - own)}, [_SOLD_OUT], has_seats)
