"""The one itinerary within the budget, the tempting ones beside it, and what a wrong booking costs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.names import fold
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Ambiguous, Evidence, Plan, Trap
from banco.envs.contract.templates import euro
from banco.envs.worlds.viaggi.tools import prenota_hotel, prenota_volo
from banco.envs.worlds.viaggi.tour.search import Itinerary, Option, Tour, floor_of, total, tour_of

_CALLS_A_TURN = 20
_NEAR = 8  # the runner-up is mostly this close to the budget, and a search that stops there is much shorter


def only_itinerary(state: State, budget: int, **params: Any) -> Plan:
    tour = tour_of(state, **params)
    found = list(islice(tour.cheapest(budget + _NEAR), 2))
    if len(found) < 2:
        found = list(islice(tour.cheapest(), 2))
    if sum(total(itinerary) <= budget for itinerary in found) != 1:
        raise Ambiguous("the budget is not met by exactly one itinerary")
    best, traps = found[0], list(_limits_ignored(tour, found[0]))
    for second in found[1:]:
        why = f"It keeps every other limit, but costs {euro(total(second))}, over the {euro(budget)} allowed."
        traps.append(Trap("over-budget", tour.bookings(second), why, _evidence(second, best)))
    return Plan(
        tour.bookings(best),
        why=f"the only itinerary within {euro(budget)} is {', '.join(map(_name, best))}, at {euro(total(best))}",
        reads=[tour.searches[n : n + _CALLS_A_TURN] for n in range(0, len(tour.searches), _CALLS_A_TURN)],
        spare=[search for search in tour.searches if not _shows(state, search, best)],
        traps=traps,
        evidence=_evidence(best),
        blame=partial(_blame, tour, best, budget),
    )


def _shows(state: State, search: Call, itinerary: Itinerary) -> bool:
    """Whoever finds the itinerary can check it against the budget, so only the searches that show it are needed."""
    rows = (state[table][key] for table, key in _evidence(itinerary))
    return any(all(row.get(name) == value for name, value in search.args.items()) for row in rows)


def _limits_ignored(tour: Tour, best: Itinerary) -> Iterator[Trap]:
    for label, lax in (
        ("too-many-stops", replace(tour, stops=tour.stops + 1)),
        ("too-few-stars", replace(tour, stars=tour.stars - 1)),
        ("same-airline", replace(tour, per_airline=tour.per_airline + 1)),
    ):
        if lure := next(lax.cheapest(total(best), haste=2), None):
            airline, flights = Counter(option.airline for option in lure[::2]).most_common(1)[0]
            flaw = {
                "too-many-stops": f"makes {lax.stops} stops, and the limit is {tour.stops}",
                "too-few-stars": f"has {lax.stars} stars in all, not {tour.stars}",
                "same-airline": f"has {flights} flights with {airline}",
            }[label]
            why = f"This itinerary costs only {euro(total(lure))}, but it {flaw}."
            yield Trap(label, tour.bookings(lure), why, _evidence(lure, best))


def _blame(tour: Tour, best: Itinerary, budget: int, write: Call) -> str:
    """Solves the tour again with that booking forced on it."""
    stay = write.tool == prenota_hotel.name
    args = (prenota_hotel if stay else prenota_volo).read(write.args)
    key = fold(args["hotel_id" if stay else "volo_id"])
    for step, by_day in enumerate(tour.steps):
        for option in (one for day in by_day.values() for one in day if fold(one.row["id"]) == key):
            if stay and (option.day, option.nights) != ((args["check_in"] - tour.first_day).days, args["notti"]):
                continue
            if option == best[step]:
                return f"{_name(option)} is right, but is to be booked once, for {tour.traveller}"
            steps = [*tour.steps[:step], {option.day: [option]}, *tour.steps[step + 1 :]]
            forced = replace(tour, steps=steps, floor=floor_of(steps, tour.star_price))
            instead = f"the one that fits has {_name(best[step])}"
            if best[step].day != option.day:
                instead += f" on {tour.bookings(best)[step].args.get('check_in') or best[step].row['data']}"
            if (rest := next(forced.cheapest(), None)) is None:
                return f"no itinerary with it keeps the limits on stops, stars and airlines, and {instead}"
            cost = f"{euro(total(rest))}, {euro(total(rest) - budget)} over the budget"
            return f"with it the cheapest itinerary within the limits costs {cost}, and {instead}"
    return "no itinerary with the dates and nights that were asked for includes it"


def _name(option: Option) -> str:
    nights = f" for {option.nights} {'night' if option.nights == 1 else 'nights'}" if option.nights else ""
    return f"{option.row['id']}{nights}"


def _evidence(itinerary: Itinerary, apart_from: Itinerary = ()) -> list[Evidence]:
    return [("hotel" if one.nights else "voli", one.row["id"]) for one in itinerary if one not in apart_from]
