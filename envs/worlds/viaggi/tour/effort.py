"""How much search is left to a player who puts a price on each limit and drops what cannot fit the budget."""

from collections import Counter
from math import inf
from typing import NamedTuple

from banco.envs.worlds.viaggi.tour.search import Flown, Option, Tour, with_airline

_ROUNDS = 40


class Tolls(NamedTuple):
    """Prices on the limits (Lagrange multipliers). With them, the cheapest way through the days is a lower bound."""

    stop: float
    star: float
    airline: dict[str, float]

    def cost(self, one: Option) -> float:
        return one.cost + self.stop * one.stops - self.star * one.stars + self.airline.get(one.airline, 0)

    def allowance(self, tour: Tour) -> float:
        return self.stop * tour.stops - self.star * tour.stars + tour.per_airline * sum(self.airline.values())


def _onward(tour: Tour, tolls: Tolls) -> list[dict[int, float]]:
    """By step and day, the least that the rest costs with its tolls."""
    rest = [dict.fromkeys(tour.steps[-1], 0.0)]
    stop, star, airline = tolls
    for step in reversed(tour.steps):
        then, now = rest[0], dict.fromkeys(step, inf)
        for day, options in step.items():
            for _, _, cost, nights, stars, stops, name in options:
                cost += then[day + nights] + (-star * stars if nights else stop * stops + airline[name])
                if cost < now[day]:
                    now[day] = cost
        rest.insert(0, now)
    return rest


def best_tolls(tour: Tour, budget: float) -> Tolls:
    """Raises the toll on whatever the cheapest way overuses, and keeps the tolls that gave the highest bound."""
    airlines = sorted({one.airline for step in tour.steps[::2] for day in step.values() for one in day})
    tolls = best = Tolls(30, tour.star_price, dict.fromkeys(airlines, 0))
    highest = -inf
    for attempt in range(_ROUNDS):
        rest, day, path = _onward(tour, tolls), 0, []
        if (bound := rest[0][0] - tolls.allowance(tour)) > highest:
            best, highest = tolls, bound
        for step, then in zip(tour.steps, rest[1:], strict=True):
            costs = [tolls.cost(one) + then[day + one.nights] for one in step[day]]
            path.append(step[day][costs.index(min(costs))])
            day += path[-1].nights
        flown = Counter(one.airline for one in path)
        over = [sum(one.stops for one in path) - tour.stops, tour.stars - sum(one.stars for one in path)]
        over += [flown[airline] - tour.per_airline for airline in airlines]
        # Whole sixteenths add up exactly, so that a seed draws the same tour in every Python.
        pace = (budget - bound) * (_ROUNDS - attempt) / _ROUNDS / (sum(n * n for n in over) or 1)
        now = tolls.stop, tolls.star, *tolls.airline.values()
        stop, star, *others = (max(0, round(16 * (toll + pace * n)) / 16) for toll, n in zip(now, over, strict=True))
        tolls = Tolls(stop, star, dict(zip(airlines, others, strict=True)))
    return best


def effort(tour: Tour, budget: float, enough: float = inf) -> int:
    """The cells (step, day, and limits used) of a dynamic programme that the best tolls cannot rule out.

    Counting stops at `enough`.
    """
    tolls = best_tolls(tour, budget)
    ceiling, cells = budget + tolls.allowance(tour), 0
    reached: dict[tuple[int, int, int, Flown], float] = {(0, 0, 0, ()): 0}
    for step, then in zip(tour.steps, _onward(tour, tolls)[1:], strict=True):
        priced = {day: [(one, tolls.cost(one)) for one in options] for day, options in step.items()}
        before, reached = reached, {}
        for (day, stops, stars, flown), spent in before.items():
            for one, cost in priced[day]:
                if spent + cost + then[day + one.nights] > ceiling or stops + one.stops > tour.stops:
                    continue
                if flown.count(one.airline) < tour.per_airline:
                    cell = day + one.nights, stops + one.stops, stars + one.stars, with_airline(flown, one.airline)
                    reached[cell] = min(spent + cost, reached.get(cell, inf))
        cells += len(reached)
        if cells >= enough:
            break
    return cells
