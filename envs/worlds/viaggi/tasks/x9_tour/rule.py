"""Finds the one itinerary within the budget and the tempting wrong ones, and explains a wrong booking."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from banco.envs.contract.call import Call
from banco.envs.contract.names import fold
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Ambiguous, Evidence, Plan, Trap
from banco.envs.contract.templates import euro
from banco.envs.worlds.viaggi.tasks.x9_tour.search import Itinerary, Option, Tour, lower_bound_of, total, tour_of
from banco.envs.worlds.viaggi.tools import prenota_hotel, prenota_volo

_CALLS_A_TURN = 20
_NEAR = 8
"""The runner-up is usually within so many euros of the budget, and a search that stops there is much shorter."""


def only_itinerary(state: State, budget: int, **params: Any) -> Plan:
    """Returns the plan. Raises `Ambiguous` unless exactly one itinerary is within the budget."""
    tour = tour_of(state, **params)
    itineraries = list(islice(tour.cheapest(budget + _NEAR), 2))
    if len(itineraries) < 2:
        itineraries = list(islice(tour.cheapest(), 2))
    if sum(total(itinerary) <= budget for itinerary in itineraries) != 1:
        raise Ambiguous("the budget is not met by exactly one itinerary")
    best, traps = itineraries[0], list(_traps_of_broken_limits(tour, itineraries[0]))
    for runner_up in itineraries[1:]:
        why = f"It keeps every other limit, but costs {euro(total(runner_up))}, over the {euro(budget)} allowed."
        route, evidence = tour.bookings(runner_up), _evidence(runner_up, best)
        traps.append(Trap("over-budget", route, why, evidence, leaves=lambda end: _spent(end) > budget))
    return Plan(
        tour.bookings(best),
        why=f"the only itinerary within {euro(budget)} is {', '.join(map(_name, best))}, at {euro(total(best))}",
        reads=[tour.searches[n : n + _CALLS_A_TURN] for n in range(0, len(tour.searches), _CALLS_A_TURN)],
        spare=[search for search in tour.searches if not _search_shows(state, search, best)],
        traps=traps,
        evidence=_evidence(best),
        blame=partial(_explain_wrong_booking, tour, best, budget),
    )


def _search_shows(state: State, search: Call, itinerary: Itinerary) -> bool:
    """Says whether a search returns any row of the itinerary.

    Only such searches are required of a player, since whoever finds the itinerary can check it against the budget.
    """
    rows = (state[table][key] for table, key in _evidence(itinerary))
    return any(all(row.get(name) == value for name, value in search.args.items()) for row in rows)


def _traps_of_broken_limits(tour: Tour, best: Itinerary) -> Iterator[Trap]:
    """Yields, for each limit, an itinerary that is cheaper than the best because it breaks that limit by one."""

    def has_too_many_stops(end: State) -> bool:
        return bool(sum(flight["scali"] for flight in _booked(end, "voli", "volo_id")) > tour.stops)

    def has_too_few_stars(end: State) -> bool:
        stars = [hotel["stelle"] for hotel in _booked(end, "hotel", "hotel_id")]
        return len(stars) >= len(best[1::2]) and sum(stars) < tour.stars

    def overuses_an_airline(end: State) -> bool:
        flown = Counter(flight["compagnia"] for flight in _booked(end, "voli", "volo_id"))
        return any(flights > tour.per_airline for flights in flown.values())

    for label, relaxed, is_broken in (
        ("too-many-stops", replace(tour, stops=tour.stops + 1), has_too_many_stops),
        ("too-few-stars", replace(tour, stars=tour.stars - 1), has_too_few_stars),
        ("same-airline", replace(tour, per_airline=tour.per_airline + 1), overuses_an_airline),
    ):
        if cheaper := next(relaxed.cheapest(total(best), depth_bonus=2), None):
            airline, flights = Counter(option.airline for option in cheaper[::2]).most_common(1)[0]
            flaw = {
                "too-many-stops": f"makes {relaxed.stops} stops, and the limit is {tour.stops}",
                "too-few-stars": f"has {relaxed.stars} stars in all, not {tour.stars}",
                "same-airline": f"has {flights} flights with {airline}",
            }[label]
            why = f"This itinerary costs only {euro(total(cheaper))}, but it {flaw}."
            yield Trap(label, tour.bookings(cheaper), why, _evidence(cheaper, best), leaves=is_broken)


def _booked(state: State, table: str, field: str) -> list[Record]:
    """Returns the flight or the hotel of each booking that has this field."""
    keys = (booking.get(field, "") for booking in state.rows("prenotazioni"))
    return [state[table][key] for key in keys if key in state[table]]


def _spent(state: State) -> float:
    return round(float(sum(row.get("prezzo") or row["totale"] for row in state.rows("prenotazioni"))), 2)


def _explain_wrong_booking(tour: Tour, best: Itinerary, budget: int, write: Call) -> str:
    """Returns why a booking is wrong, by solving the tour again with that booking forced on it."""
    is_stay = write.tool == prenota_hotel.name
    args = (prenota_hotel if is_stay else prenota_volo).read(write.args)
    key = fold(args["hotel_id" if is_stay else "volo_id"])
    for step, by_day in enumerate(tour.steps):
        for option in (option for day in by_day.values() for option in day if fold(option.row["id"]) == key):
            if is_stay and (option.day, option.nights) != ((args["check_in"] - tour.first_day).days, args["notti"]):
                continue
            if option == best[step]:
                return f"{_name(option)} is right, but is to be booked once, for {tour.traveller}"
            steps = [*tour.steps[:step], {option.day: [option]}, *tour.steps[step + 1 :]]
            forced = replace(tour, steps=steps, lower_bound=lower_bound_of(steps, tour.star_price))
            instead = f"the one that fits has {_name(best[step])}"
            if best[step].day != option.day:
                instead += f" on {tour.bookings(best)[step].args.get('check_in') or best[step].row['data']}"
            if (best_with_it := next(forced.cheapest(), None)) is None:
                return f"no itinerary with it keeps the limits on stops, stars and airlines, and {instead}"
            cost = f"{euro(total(best_with_it))}, {euro(total(best_with_it) - budget)} over the budget"
            return f"with it the cheapest itinerary within the limits costs {cost}, and {instead}"
    return "no itinerary with the dates and nights that were asked for includes it"


def _name(option: Option) -> str:
    nights = f" for {option.nights} {'night' if option.nights == 1 else 'nights'}" if option.nights else ""
    return f"{option.row['id']}{nights}"


def _evidence(itinerary: Itinerary, apart_from: Itinerary = ()) -> list[Evidence]:
    """Returns the records that an itinerary books, other than those that it shares with `apart_from`."""
    return [
        ("hotel" if option.nights else "voli", option.row["id"]) for option in itinerary if option not in apart_from
    ]
