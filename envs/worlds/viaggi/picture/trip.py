"""Draws a trip of several bookings: its flights and nights along the days, and its totals against their limits."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from banco.envs.contract.picture import Chart, Mark, Row, Scene, Span, bar
from banco.envs.contract.state import Record
from banco.envs.contract.templates import euro
from banco.envs.worlds.viaggi.picture.bookings import cost, count, day_and_month, hours_of, offer_id, repeated

_FLIGHTS_PER_AIRLINE = 2


def charts(scene: Scene) -> list[Chart]:
    """Returns the charts of the trip, or none if the request is for a single flight or a single stay."""
    params = scene.params
    if "da" not in params or not params.keys() & {"ritorno", "notti"}:
        return []
    return [Chart("Booked so far", list(_totals(scene))), _days(scene)] if "budget" in params else [_days(scene)]


def _days(scene: Scene) -> Chart:
    """Returns a row for each city, with the flight that goes there and the nights that are spent there."""
    params, state = scene.params, scene.state
    first = params["giorno"]
    length = (params["ritorno"] - first).days if "ritorno" in params else params["notti"]
    cities = params["tappe"].split(", ") if "tappe" in params else [params["a"]]
    cities += [params["da"]] if "ritorno" in params else []
    spans: dict[str, list[Span]] = {city: [] for city in cities}
    marks, again = defaultdict(list), repeated(state)
    for key, booking in state["prenotazioni"].items():
        city, start, end, words = _place(scene, booking)
        words += f" {euro(cost(booking))}{' AGAIN' if key in again else ''}"
        drawn, record = spans.setdefault(city, []), ("prenotazioni", key)
        if start >= -1 and end <= length + 3:
            drawn += (
                [Span(start, end, shade="light" if "notti" in booking else "solid", record=record)]
                if start < end
                else []
            )
        else:  # drawn to scale, it would squeeze the trip into a corner
            start, words = 0, f"{words} OUTSIDE THE DATES"
        marks[city].append(Mark(start, words, record=record))
    rows = [Row(scene.word("citta", city), spans[city], marks[city], importance=1) for city in spans]
    ticks = {float(day): str((first + timedelta(day)).day) for day in range(length + 1)} | {length + 1.0: ""}
    last = first + timedelta(length)
    return Chart(f"Flights and nights, {day_and_month(str(first))} to {day_and_month(str(last))}", rows, ticks)


def _place(scene: Scene, booking: Record) -> tuple[str, float, float, str]:
    """Returns a booking's city, its start and end in days since the trip began, and a few words for it."""
    key, first = offer_id(booking), scene.params["giorno"]
    if "notti" in booking:
        day, nights = (date.fromisoformat(booking["check_in"]) - first).days, booking["notti"]
        hotel = _hotel_of(scene, booking)
        stars = f" {hotel['stelle']}★" if hotel else ""
        return hotel.get("citta", "?"), day + 0.75, day + nights + 0.25, f"{key}{stars}"
    flight = scene.state["voli"][key]
    if "partenza" not in flight:  # the player booked it without a search
        return flight.get("destinazione", "?"), 0, 0, key
    day, (leaves, lands) = (date.fromisoformat(flight["data"]) - first).days, hours_of(flight)
    return flight["destinazione"], day + leaves / 24, day + lands / 24, key


def _hotel_of(scene: Scene, booking: Record) -> Record:
    """Returns the hotel of a booking, which is empty if the player booked it without a search."""
    return scene.state["hotel"].get(booking["hotel_id"]) or scene.start["hotel"].get(booking["hotel_id"], {})


def _totals(scene: Scene) -> Iterator[Row]:
    """Yields what the bookings add up to. Each bar is a share of its own limit, so that the limits line up."""
    params, state = scene.params, scene.state
    bookings, budget = state["prenotazioni"].values(), params["budget"]
    total = round(sum(map(cost, bookings)), 2)
    yield _share("total", total, budget, f"{euro(total)} of {euro(budget)}", f"{euro(total - budget)} OVER")
    if "tappe" not in params:
        return
    flights = [state["voli"][booking["volo_id"]] for booking in bookings if "volo_id" in booking]
    stops = sum(flight.get("scali", 0) for flight in flights)
    yield _share("stops", stops, params["scali"], f"{stops}, at most {params['scali']}", "TOO MANY")
    stars = sum(_hotel_of(scene, booking).get("stelle", 0) for booking in bookings if "hotel_id" in booking)
    short = [f"{params['stelle'] - stars} SHORT"] if stars < params["stelle"] else []
    yield Row(
        "stars",
        bar(stars / params["stelle"]),
        [Mark(1)],
        [f"{stars}, at least {params['stelle']}", *short],
        importance=2,
    )
    for airline, most in Counter(flight["compagnia"] for flight in flights if "compagnia" in flight).most_common(1):
        words = f"{count(most, 'flight')}, at most {_FLIGHTS_PER_AIRLINE}"
        yield _share(airline, most, _FLIGHTS_PER_AIRLINE, words, "TOO MANY")


def _share(label: str, value: float, limit: float, words: str, if_over: str) -> Row:
    share = value / limit if limit else 2 * bool(value)
    notes = [words, if_over] if value > limit else [words]
    return Row(label, bar(min(share, 2)), [Mark(1)], notes, importance=2)
