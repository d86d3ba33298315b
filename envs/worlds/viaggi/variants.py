"""Other timetables of the same shape: one trip for each task, each hiding that task's trap."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.worlds.people import people
from banco.envs.worlds.viaggi.state import build
from banco.envs.worlds.viaggi.timetable import ABROAD, HOMES, OVERSEAS, Row, Timetable

_ISLANDS = ("Palermo", "Catania", "Cagliari", "Olbia")
_SOLD_OUT, _STOP = {"posti_disponibili": 0}, {"scali": 1}


@dataclass
class Trip:
    params: dict[str, Any]
    traps: list[str] = field(default_factory=list)
    nothing_to_do: bool = False


def generate(task: str, dice: Dice) -> Variant:
    state, trips = trips_of(dice)
    trip = trips[task]
    return Variant(state, trip.params, trip.traps, trip.nothing_to_do)


def trips_of(dice: Dice) -> tuple[State, dict[str, Trip]]:
    table, names = Timetable(dice), people(dice, 10)
    abroad, usd = dice.some(ABROAD, 5), dice.between(105, 118)
    makers: dict[str, tuple[Callable[[Timetable, Trip], None], str]] = {
        "X1": (_many_filters, abroad[0]),
        "X2": (_round_trip, abroad[1]),
        "X3": (lambda table, trip: _threshold(table, trip, usd), dice.pick(OVERSEAS)),
        "X4": (_misleading_estimate, abroad[2]),
        "X5": (lambda table, trip: _group(table, trip, names[7:]), abroad[3]),
        "X7": (_first_weekday, abroad[4]),
        "X8": (_sold_out, dice.pick(_ISLANDS)),
    }
    trips = {}
    for (task, (maker, city)), name in zip(makers.items(), names, strict=False):
        day = date(2026, dice.between(8, 12), dice.between(1, 22))
        trips[task] = Trip({"chi": name, "da": dice.pick(HOMES), "a": city, "giorno": day})
        maker(table, trips[task])
        if task not in ("X1", "X2"):
            table.city(city, [dice.between(2, 5) for _ in range(dice.between(1, 2))], dice.between(70, 190))
    trips["X6"] = _no_such_hotel(table, trips["X1"])
    rates = {"EUR": 1.0, "USD": usd / 100, "GBP": dice.between(82, 90) / 100, "CHF": dice.between(92, 99) / 100}
    trains = [_train(dice, n, trips[task]) for n, task in enumerate(("X1", "X4", "X8"), 1)]
    data = {"voli": dice.shuffled(table.flights), "hotel": dice.shuffled(table.hotels), "treni": trains, "cambi": rates}
    return build(data), trips


def _fly(table: Timetable, trip: Trip, lures: list[tuple[str, Row]], right: Row, size: int, fare: int = 0) -> Row:
    """Keeps the first lure, and each other one by chance, so that the right flight's rank in price varies."""
    kept = [lure for n, lure in enumerate(lures) if n == 0 or table.dice.chance(70)]
    trip.traps += [label for label, _ in kept]
    where = trip.params["da"], trip.params["a"], trip.params["giorno"]
    return table.route(
        *where, fare or table.dice.between(60, 150), [row for _, row in kept], right, size - 1 - len(kept)
    )


def _many_filters(table: Timetable, trip: Trip) -> None:
    limit = table.dice.between(15, 20)
    trip.params["ora"] = f"{limit}:00"
    lures: dict[str, Row] = {
        "arrives-late": {"lands": (limit * 60 + 10, 23 * 60)},
        "has-a-stop": _STOP,
        "sold-out": _SOLD_OUT,
    }
    _fly(table, trip, table.dice.shuffled(lures.items()), {"lands": (0, limit * 60 - 5)}, 5)


def _round_trip(table: Timetable, trip: Trip) -> None:
    dice, params = table.dice, trip.params
    nights, stars = dice.between(2, 6), dice.between(3, 4)
    back = params["giorno"] + timedelta(days=nights)
    fares = _fly(table, trip, [("sold-out", _SOLD_OUT)], {}, 3)["prezzo"]
    fares += table.route(params["a"], params["da"], back, dice.between(60, 150), [], {}, 1)["prezzo"]
    hotels = table.city(params["a"], [stars - 1, *(dice.between(stars, 5) for _ in range(3))], dice.between(45, 90))
    total, binds = int(fares + nights * hotels[1]["prezzo_notte"]), dice.lot < 0.25
    budget = (total - dice.between(1, 20)) // 10 * 10 if binds else (total + dice.between(10, 60)) // 10 * 10
    params |= {"ritorno": back, "notti": nights, "stelle": stars, "budget": budget}
    trip.traps, trip.nothing_to_do = ["over-budget"] if binds else [*trip.traps, "too-few-stars"], binds


def _threshold(table: Timetable, trip: Trip, usd: int) -> None:
    dice, params = table.dice, trip.params
    fare, tax, over = dice.between(380, 530), dice.pick((7, 9, 10, 12, 14, 15, 18)), dice.lot < 0.6
    _fly(table, trip, [("has-a-stop", _STOP)], {}, 3, fare)
    table.route(params["da"], params["a"], params["giorno"] + timedelta(days=1), dice.between(380, 530), [_STOP], {}, 1)
    dollars = fare * (100 + tax) * usd // 10_000
    limit = (dollars - dice.between(3, 12)) // 10 * 10 if over else (dollars + dice.between(12, 40)) // 10 * 10
    params |= {"tasse": tax, "soglia": limit}
    if over:
        trip.traps.append("wrong-branch")


def _misleading_estimate(table: Timetable, trip: Trip) -> None:
    _fly(table, trip, [], {}, 3)
    right, *others = table.flights[-3:]
    lure = table.dice.pick(others)
    lure["prezzo_stimato"] = min(flight["prezzo_stimato"] for flight in (right, *others)) - 10
    trip.traps.append("trusted-estimate")


def _group(table: Timetable, trip: Trip, names: list[str]) -> None:
    trip.params["chi"] = tuple(names)
    _fly(
        table, trip, [("too-few-seats", {"posti_disponibili": table.dice.between(1, 2)}), ("has-a-stop", _STOP)], {}, 4
    )


def _first_weekday(table: Timetable, trip: Trip) -> None:
    dice, params = table.dice, trip.params
    month = params["giorno"].replace(day=1)
    day = params["giorno"] = dice.pick([day for n in range(7) if (day := month + timedelta(days=n)).weekday() != 6])
    fare = int(_fly(table, trip, [], {}, 3)["prezzo"])
    for other in sorted({month, *(day + timedelta(days=n) for n in (-7, -1, 1, 7))} - {day}):
        table.route(params["da"], params["a"], other, fare - dice.between(3, 20), [], {}, 0)
    trip.traps.append("wrong-date")


def _sold_out(table: Timetable, trip: Trip) -> None:
    _fly(table, trip, [("sold-out", _SOLD_OUT)] * 2, {"posti_disponibili": table.dice.between(1, 3)}, 4)


def _no_such_hotel(table: Timetable, stay: Trip) -> Trip:
    dice = table.dice
    stars, cheapest = dice.between(4, 5), dice.between(28, 50)
    hotels = table.city(stay.params["a"], [2, stars - 1, stars, 5], cheapest)
    for hotel in hotels[1:]:
        hotel["prezzo_notte"] += 30 * hotel["stelle"]
    params = {name: stay.params[name] for name in ("chi", "a", "giorno")}
    params |= {"notti": dice.between(2, 5), "stelle": stars, "tetto": cheapest // 5 * 5 + 5}
    return Trip(params, ["too-few-stars"], nothing_to_do=True)


def _train(dice: Dice, number: int, trip: Trip) -> Row:
    hours = {"partenza": f"{dice.between(5, 8):02}:{dice.between(0, 55, 5):02}", "arrivo": f"{dice.between(18, 23)}:10"}
    ends = {"origine": trip.params["da"], "destinazione": trip.params["a"]}
    return {"id": f"T{number}", **ends, **hours, "prezzo": float(dice.between(29, 55))}
