"""Cuts the fare of every flight off the answer, until the best tour that takes it only just misses the budget."""

from collections.abc import Hashable
from math import inf

from banco.envs.worlds.viaggi.tour.search import Flown, Itinerary, Tour, moves_of, with_airline

_LOWEST_FARE = 29
# Each sweep takes one part in so many of a flight's slack, or the first legs would take it all.
_PARTS = (5, 3, 2, 1)

Move = tuple[int, int, Hashable]


def cut_fares(tour: Tour, answer: Itinerary, least: float) -> dict[str, float]:
    """New fares by id. No cut brings a tour under `least`, since putting a price on stars only understates costs."""
    layers, costs = _network(tour)
    kept, size = {one.row["id"] for one in answer}, 1 + max(to for _, to, _ in layers[-1])
    for parts in _PARTS:
        behind, ahead = [0.0] + [inf] * size, [inf] * size
        for _, to, _ in layers[-1]:
            ahead[to] = tour.star_price * tour.stars
        for moves in reversed(layers):
            for at, to, key in moves:
                if (cost := costs[key] + ahead[to]) < ahead[at]:
                    ahead[at] = cost
        for step, moves in enumerate(layers):
            # A tour takes one flight of a leg, so all of them can be cut at once.
            rest: dict[Hashable, float] = {}
            for at, to, key in moves if step % 2 == 0 else ():
                if (cost := behind[at] + ahead[to]) < rest.get(key, inf):
                    rest[key] = cost
            for key in rest.keys() - kept:
                costs[key] -= max(0, min((rest[key] + costs[key] - least) // parts, costs[key] - _LOWEST_FARE))
            for at, to, key in moves:
                if (cost := behind[at] + costs[key]) < behind[to]:
                    behind[to] = cost
    return {key: fare for key, fare in costs.items() if isinstance(key, str)}


def _network(tour: Tour) -> tuple[list[list[Move]], dict[Hashable, float]]:
    """Each step's moves between numbered places (day, stops made, airlines flown), and what the moves cost."""
    layers: list[list[Move]] = []
    costs: dict[Hashable, float] = {}
    places: dict[tuple[int, int, Flown], int] = {(0, 0, ()): 0}
    numbered = 1
    for step, by_day in enumerate(moves_of(tour.steps, tour.star_price)):
        ways: dict[int, dict[Hashable, tuple[int, int, str]]] = {day: {} for day in by_day}
        for one in (one for options in by_day.values() for one in options):
            key: Hashable = (step, one.nights) if one.nights else one.row["id"]
            costs[key] = one.cost
            ways[one.day][key] = one.nights, one.stops, one.airline
        before, places = places, {}
        layers.append([])
        for (day, stops, flown), at in before.items():
            for key, (nights, more, airline) in ways[day].items():
                if stops + more <= tour.stops and flown.count(airline) < tour.per_airline:
                    place = day + nights, stops + more, with_airline(flown, airline)
                    layers[-1].append((at, places.setdefault(place, numbered + len(places)), key))
        numbered += len(places)
    return layers, costs
