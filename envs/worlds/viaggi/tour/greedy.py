"""Ways to book a tour one step at a time, never going back."""

from collections.abc import Callable
from functools import partial
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.state import State
from banco.envs.worlds.viaggi.tour.search import Itinerary, Option, Tour, tour_of

Taste = Callable[[Tour, int, Option], Any]


def _nightly(option: Option) -> float:
    return option.cost / max(option.nights, 1)


def _with_next_flight(tour: Tour, step: int, option: Option, star: int = 0, stop: int = 0) -> float:
    """What a step costs beyond the usual night, with the flight that follows and a price on stars and stops."""
    if not option.nights:
        return option.cost + stop * option.stops
    onward = min((one.cost + stop * one.stops for one in tour.steps[step + 1][option.day + option.nights]), default=999)
    usual = [_nightly(one) for one in tour.steps[step][option.day]]
    return option.cost - option.nights * sum(usual) / len(usual) - star * option.stars + onward


TASTES: dict[str, Taste] = {
    "weigh stars and stops": partial(_with_next_flight, star=25, stop=30),
    "look one flight ahead": _with_next_flight,
    "cheapest next step": lambda tour, step, option: option.cost,
    "cheapest night, longest stay": lambda tour, step, option: (_nightly(option), -option.nights),
    "direct first": lambda tour, step, option: (option.stops, option.cost),
    "most stars first": lambda tour, step, option: (-option.stars, option.cost),
    "first row": lambda tour, step, option: 0,
    "lowest id": lambda tour, step, option: option.row["id"],
}


def walk(tour: Tour, taste: Taste) -> Itinerary:
    """Keeps to the limits while it can, and stops where there is no flight."""
    path: list[Option] = []
    most_stars = [max((one.stars for day in step.values() for one in day), default=0) for step in tour.steps]
    for step, by_day in enumerate(tour.steps):
        options = by_day[sum(one.nights for one in path)]
        stops, flown = tour.stops - sum(one.stops for one in path), [one.airline for one in path[::2]]
        stars = tour.stars - sum(one.stars for one in path) - sum(most_stars[step + 1 :])
        within = [
            o for o in options if o.stops <= stops and o.stars >= stars and flown.count(o.airline) < tour.per_airline
        ]
        if not options:
            break
        path.append(min(within or options, key=partial(taste, tour, step)))
    return tuple(path)


def _play(taste: Taste, state: State, **params: Any) -> list[Call]:
    tour = tour_of(state, **params)
    return tour.bookings(walk(tour, taste))


SHORTCUTS = {name: partial(_play, taste) for name, taste in TASTES.items()}
