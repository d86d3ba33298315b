"""Draws a tour for a level. Whatever is cheap uses up a limit: a stop, a star, or a flight with a low-cost airline."""

from datetime import date, timedelta
from itertools import islice, pairwise
from typing import Any, NamedTuple

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.tasks import Ambiguous
from banco.envs.worlds.people import people
from banco.envs.worlds.viaggi.tasks.common.timetable import ABROAD, AIRLINES, HOMES, HOTELS, Row, hotel_row
from banco.envs.worlds.viaggi.tasks.x9_tour.decoys import cut_fares
from banco.envs.worlds.viaggi.tasks.x9_tour.effort import effort
from banco.envs.worlds.viaggi.tasks.x9_tour.greedy import STRATEGIES, greedy_itinerary
from banco.envs.worlds.viaggi.tasks.x9_tour.search import Itinerary, Tour, flying_days, total, tour_of
from banco.envs.worlds.viaggi.tasks.x9_tour.tables import Cities, flight_row, state_of, with_fare

BUDGET_MARGIN = 3
"""The fewest euros by which the second cheapest itinerary must miss the budget."""


class Size(NamedTuple):
    """How large the tour of a level is."""

    cities: int
    longest_stay: int
    flights_a_day: int
    hotels: int
    airlines: int
    effort: int = 0
    """The least search that a draw must need. If it is set, the wrong flights are repriced as decoys."""
    spread: int = 0
    """Further euros by which fares scatter. With few flights and a wide scatter, pricing each limit helps little."""


SIZES = (
    Size(2, 2, 2, 2, 3),
    Size(2, 3, 3, 2, 3),
    Size(3, 2, 3, 2, 3),
    Size(3, 3, 3, 3, 3),
    Size(4, 3, 3, 3, 3),
    Size(5, 3, 3, 3, 3, effort=200, spread=8),
    Size(5, 4, 3, 3, 3, effort=500, spread=16),
    Size(6, 4, 3, 3, 4, effort=1200, spread=24),
    Size(7, 3, 2, 3, 4, effort=2500, spread=40),
    Size(7, 4, 2, 4, 4, effort=5000, spread=54),
)


def generate(level: int, dice: Dice) -> Variant:
    """Draws a tour, with a budget that exactly one itinerary meets. Raises `Ambiguous` if the draw is too easy."""
    size = SIZES[level - 1]
    home, cities = dice.pick(HOMES), dice.some(ABROAD, size.cities)
    first_day = date(2026, dice.between(8, 11), dice.between(1, 28))
    length = size.cities * (size.longest_stay + 1) // 2
    flights = _draw_flights(dice, size, [home, *cities, home], first_day, length)
    hotels = _draw_hotels(dice, size, cities)
    params: dict[str, Any] = {
        "chi": people(dice, 1)[0],
        "da": home,
        "tappe": Cities(", ".join(cities)),
        "giorno": first_day,
        "ritorno": first_day + timedelta(length),
        "notti": size.longest_stay,
        "scali": (size.cities + 2) // 3,
        "giro": f"{', '.join(cities[:-1])} e {cities[-1]}",
        "stelle": (7 * size.cities + dice.between(0, 1)) // 2,
    }
    state = state_of(flights, hotels)
    tour = tour_of(state, **params)
    answer, budget = _answer_and_budget(tour)
    if size.effort:
        # One euro past the margin, so that the proof need not play the many near misses.
        fares = cut_fares(tour, answer, budget + BUDGET_MARGIN + 1)
        state = state_of([with_fare(flight, fares.get(flight["id"]) or flight["prezzo"]) for flight in flights], hotels)
        tour = tour_of(state, **params)
        if effort(tour, budget, size.effort) < size.effort:
            raise Ambiguous("a short search finds the itinerary")
    if level > 2 and any(_ids(greedy_itinerary(tour, strategy)) == _ids(answer) for strategy in STRATEGIES.values()):
        raise Ambiguous("a greedy rule finds the itinerary")
    return Variant(state, params | {"budget": budget})


def _draw_flights(dice: Dice, size: Size, places: list[str], first_day: date, length: int) -> list[Row]:
    """Draws the flights of each leg, on every day on which it could be flown."""
    airlines, numbers = dice.some(AIRLINES, size.airlines), iter(dice.shuffled(range(100, 1000)))
    spread, flights = 16 + size.spread, []
    for leg, route in enumerate(pairwise(places)):
        usual_fare, minutes = dice.between(85, 125) + 2 * size.spread, dice.between(80, 150, 5)
        for offset in flying_days(leg, size.cities, length, size.longest_stay):
            day = first_day + timedelta(offset)
            # Only easy levels repeat an airline on one day, since one of its two flights can often be dropped at sight.
            carriers = airlines if size.effort else [*airlines, dice.pick(airlines)]
            for airline in dice.some(carriers, size.flights_a_day):
                stops, leaves = int(dice.chance(45)), dice.between(360, 1050, 5)
                fare = usual_fare + 4 * airlines.index(airline) + dice.between(-spread, spread)
                fare -= (32 + size.spread // 2) * stops
                lands = leaves + minutes + stops * dice.between(90, 180, 5)
                seats = 0 if not size.effort and dice.chance(5) else dice.between(1, 9)
                flights.append(flight_row(next(numbers), *route, day, airline, leaves, lands, stops, fare, seats))
    return flights


def _draw_hotels(dice: Dice, size: Size, cities: list[str]) -> list[Row]:
    numbers, hotels = iter(dice.shuffled(range(10, 100))), []
    for city in cities:
        base_price = dice.between(36, 42)
        ratings = dice.some((3, 4) if size.hotels == 2 else (2, 3, 4, 5), size.hotels)
        for name, stars in zip(dice.some(HOTELS, size.hotels), ratings, strict=True):
            # Stars are cheap at hard levels. Dear ones would settle the nights: few in good hotels, many in poor ones.
            extra = 24 + 5 * stars + dice.between(-1, 1) if size.effort else 12 * stars + dice.between(-5, 5)
            hotels.append(hotel_row(next(numbers), city, name, stars, base_price + extra))
    return hotels


def _ids(itinerary: Itinerary) -> list[str]:
    return [option.row["id"] for option in itinerary]


def _answer_and_budget(tour: Tour) -> tuple[Itinerary, int]:
    """Returns the cheapest itinerary, and a budget that the next one misses: a multiple of 5, if one fits."""
    itineraries = list(islice(tour.cheapest(), 2))
    if len(itineraries) < 2:
        raise Ambiguous("the limits leave no choice")
    best, runner_up = itineraries
    lowest, highest = int(total(best)), int(total(runner_up)) - BUDGET_MARGIN
    if highest < lowest:
        raise Ambiguous("the second itinerary is too close to the budget")
    return best, min(highest, lowest + -lowest % 5)
