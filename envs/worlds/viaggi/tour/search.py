"""A tour as steps (flight, stay, flight…), each with its options by day, and the search for the cheapest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from heapq import heappop, heappush
from itertools import count, pairwise
from math import fsum, inf
from typing import Any, NamedTuple

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State

PER_AIRLINE = 2


class Option(NamedTuple):
    """A flight, or a stay if it has nights. `day` counts from the tour's first."""

    row: Record
    day: int
    cost: float
    nights: int = 0
    stars: int = 0
    stops: int = 0
    airline: str = ""


Itinerary = tuple[Option, ...]
Steps = Sequence[Mapping[int, Sequence[Option]]]
Flown = tuple[str, ...]
Floor = Callable[[int, int, int, Flown | None], float]


def total(itinerary: Itinerary) -> float:
    return sum(option.cost for option in itinerary)


def flying_days(leg: int, cities: int, length: int, longest: int) -> range:
    """The days on which a leg can be flown, with 1 to `longest` nights in each city before and after it."""
    ahead = cities - leg
    return range(max(leg, length - ahead * longest), min(leg * longest, length - ahead) + 1)


@cache
def with_airline(flown: Flown, airline: str) -> Flown:
    return tuple(sorted((*flown, airline))) if airline else flown


def moves_of(steps: Steps, star: int) -> list[dict[int, list[Option]]]:
    """The steps with `star` euros off for each star, and so with one hotel, the best, for each length of stay."""

    def moves(options: Sequence[Option]) -> list[Option]:
        best: dict[object, Option] = {}
        for one in options:
            key, cost = one.nights or one.row["id"], one.cost - star * one.stars
            if key not in best or cost < best[key].cost:
                best[key] = Option(one.row, one.day, cost, one.nights, 0, one.stops, one.airline)
        return list(best.values())

    return [{day: moves(options) for day, options in step.items()} for step in steps]


def floor_of(steps: Steps, star: int) -> Floor:
    """The least that the rest costs, less `star` euros a star, with so many stops to spare after those airlines.

    With None for the airlines, their limit is forgotten.
    """
    moves = moves_of(steps, star)

    @cache
    def floor(step: int, day: int, spare: int, flown: Flown | None) -> float:
        if step == len(moves):
            return 0
        least = inf
        for _, _, cost, nights, _, stops, airline in moves[step].get(day, ()):
            if nights or flown is None:
                cost += floor(step + 1, day + nights, spare - stops, flown) if stops <= spare else inf
            elif stops <= spare and flown.count(airline) < PER_AIRLINE:
                cost += floor(step + 1, day, spare - stops, with_airline(flown, airline))
            else:
                continue
            if cost < least:
                least = cost
        return least

    return floor


def _usual_star(steps: Steps, length: int) -> int:
    """About what a star costs over an average stay. Any price gives a true bound, and this one a close bound."""
    slopes = []
    for step in steps[1::2]:
        offers = sorted({(one.stars, one.cost / one.nights) for day in step.values() for one in day})
        if offers and (stars := offers[-1][0] - offers[0][0]):
            slopes.append((offers[-1][1] - offers[0][1]) / stars)
    return max(0, round(fsum(slopes) * length / len(steps[1::2]) ** 2))


@dataclass(frozen=True)
class Tour:
    traveller: str
    first_day: date
    steps: Steps
    star_price: int
    floor: Floor
    searches: Sequence[Call]
    stops: int
    stars: int
    per_airline: int = PER_AIRLINE

    def bookings(self, itinerary: Itinerary) -> list[Call]:
        return [self._booking(option) for option in itinerary]

    def _booking(self, option: Option) -> Call:
        key, day = option.row["id"], self.first_day + timedelta(option.day)
        if option.nights:
            return call("prenota_hotel", hotel_id=key, ospite=self.traveller, check_in=day, notti=option.nights)
        return call("prenota_volo", volo_id=key, passeggero=self.traveller)

    def cheapest(self, ceiling: float = inf, haste: int = 0) -> Iterator[Itinerary]:
        """The two cheapest within the limits and under `ceiling`, by A* on a bound that only puts a price on the stars.

        With `haste`, a step taken counts as so many euros saved: what comes is cheap, but maybe not the cheapest.
        """
        best = [max((one.stars for day in step.values() for one in day), default=0) for step in self.steps]
        order, visits = count(1), dict[object, int]()
        queue: list[tuple[float, int, float, Itinerary, int, int, int, Flown]]
        queue = [(0, 0, 0, (), 0, self.stops, self.stars, ())]
        while queue:
            _, _, spent, path, day, stops, stars, flown = heappop(queue)
            step = len(path)
            place = (step, day, stops, stars, flown)
            visits[place] = visits.get(place, 0) + 1
            if visits[place] > 2:  # two cheaper ways lead here, so this one is in neither of the best two
                continue
            if step == len(self.steps):
                yield path
                continue
            needed = stars - sum(best[step + 1 :])
            for one in self.steps[step].get(day, ()):
                if one.stops <= stops and one.stars >= needed and flown.count(one.airline) < self.per_airline:
                    then, spare, missing = day + one.nights, stops - one.stops, max(stars - one.stars, 0)
                    airlines, cost = with_airline(flown, one.airline), spent + one.cost
                    rest = self.floor(step + 1, then, spare, airlines if self.per_airline == PER_AIRLINE else None)
                    if (bound := cost + rest + self.star_price * missing) < ceiling:
                        rank = bound - haste * step
                        heappush(queue, (rank, -next(order), cost, (*path, one), then, spare, missing, airlines))


def tour_of(
    state: State, chi: str, da: str, tappe: str, giorno: date, ritorno: date, notti: int, **limits: Any
) -> Tour:
    cities = tappe.split(", ")
    windows = [flying_days(leg, len(cities), (ritorno - giorno).days, notti) for leg in range(len(cities) + 1)]
    routes: dict[tuple[str, str], list[Record]] = {}
    for row in state["voli"].values():
        if row["posti_disponibili"]:
            routes.setdefault((row["origine"], row["destinazione"]), []).append(row)
    steps: list[dict[int, list[Option]]] = []
    searches = []
    for leg, (origin, destination) in enumerate(pairwise([da, *cities, da])):
        steps.append({})
        for day in windows[leg]:
            when = str(giorno + timedelta(day))
            searches.append(call("cerca_voli", origine=origin, destinazione=destination, data=when))
            steps[-1][day] = [
                Option(row, day, row["prezzo"], stops=row["scali"], airline=row["compagnia"])
                for row in routes.get((origin, destination), ())
                if row["data"] == when
            ]
        if leg < len(cities):
            searches.append(call("cerca_hotel", citta=destination))
            hotels = state.rows("hotel", citta=destination)
            steps.append({})
            for day in windows[leg]:
                lengths = [nights for nights in range(1, notti + 1) if day + nights in windows[leg + 1]]
                steps[-1][day] = [
                    Option(row, day, n * row["prezzo_notte"], n, row["stelle"]) for n in lengths for row in hotels
                ]
    star = _usual_star(steps, (ritorno - giorno).days)
    return Tour(chi, giorno, steps, star, floor_of(steps, star), searches, limits["scali"], limits["stelle"])
