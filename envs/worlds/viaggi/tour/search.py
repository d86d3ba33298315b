"""A tour as steps (flight, stay, flight…), each with its options by day, and the search for the cheapest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from heapq import heappop, heappush
from itertools import count, pairwise
from math import inf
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


def total(itinerary: Itinerary) -> float:
    return sum(option.cost for option in itinerary)


def flying_days(leg: int, cities: int, length: int, longest: int) -> range:
    """The days on which a leg can be flown, with 1 to `longest` nights in each city before and after it."""
    ahead = cities - leg
    return range(max(leg, length - ahead * longest), min(leg * longest, length - ahead) + 1)


def floor_of(steps: Steps) -> Callable[[int, int, int, int], float]:
    """The least that the rest costs from a step and day, with so many stops to spare and stars to find."""
    moves = [{day: [(o.cost, day + o.nights, o.stops, o.stars) for o in step[day]] for day in step} for step in steps]

    @cache
    def floor(step: int, day: int, stops: int, stars: int) -> float:
        if step == len(moves):
            return inf if stars else 0
        least = inf
        for cost, then, used, found in moves[step].get(day, ()):
            if used <= stops:
                cost += floor(step + 1, then, stops - used, stars - found if stars > found else 0)
                if cost < least:
                    least = cost
        return least

    return floor


@dataclass(frozen=True)
class Tour:
    traveller: str
    first_day: date
    steps: Steps
    floor: Callable[[int, int, int, int], float]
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

    def cheapest(self) -> Iterator[Itinerary]:
        """The two cheapest within the limits, by A* on a bound that forgets only the airlines."""
        order, visits = count(1), dict[object, int]()
        queue: list[tuple[float, int, float, Itinerary, int, int, int]] = [(0, 0, 0, (), 0, self.stops, self.stars)]
        while queue:
            _, _, spent, path, day, stops, stars = heappop(queue)
            flown = sorted(option.airline for option in path[::2])
            place = (len(path), day, stops, stars, *flown)
            visits[place] = visits.get(place, 0) + 1
            if visits[place] > 2:  # two cheaper ways lead here, so this one is in neither of the best two
                continue
            if len(path) == len(self.steps):
                yield path
                continue
            for one in self.steps[len(path)].get(day, ()):
                if one.stops <= stops and flown.count(one.airline) < self.per_airline:
                    after, cost = (day + one.nights, stops - one.stops, max(stars - one.stars, 0)), spent + one.cost
                    if (rest := self.floor(len(path) + 1, *after)) < inf:
                        heappush(queue, (cost + rest, next(order), cost, (*path, one), *after))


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
    return Tour(chi, giorno, steps, floor_of(steps), searches, limits["scali"], limits["stelle"])
