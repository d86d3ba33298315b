"""Draws what can be booked: a route's flights along the hours, and a city's hotels by price."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from banco.envs.contract.names import fold, match
from banco.envs.contract.picture import Chart, Mark, Row, Scene, Span, Status, bar
from banco.envs.contract.state import Record
from banco.envs.contract.templates import euro
from banco.envs.worlds.pictures import call_numbers, calls_to, short_day
from banco.envs.worlds.viaggi.picture.bookings import (
    booked_for,
    count,
    day_and_month,
    hotels,
    hour,
    hours_of,
    offer_id,
    repeated,
)
from banco.envs.worlds.viaggi.state import convert
from banco.envs.worlds.viaggi.tools import (
    cerca_hotel,
    cerca_voli,
    converti_valuta,
    prenota_hotel,
    prenota_volo,
    stima_prezzo_volo,
)

_HOURS = {float(at): f"{at}:00" for at in range(6, 25, 3)}
_EURO_AND_DOLLAR = {fold("EUR"), fold("USD")}


class Route(NamedTuple):
    origin: str
    destination: str
    day: str


def charts(scene: Scene) -> list[Chart]:
    """Returns a chart for each route and city that the request names, or that the player has searched or booked."""
    offers, params = _Offers(scene), scene.params
    # The player is not shown a route before searching it, since finding the day can be part of the task.
    routes = [*([] if scene.only_read else _requested_routes(scene)), *offers.searched, *offers.estimated]
    cities = [params["a"]] if "notti" in params and not scene.only_read else []
    cities += [offers.city(args["citta"]) for _, args in calls_to(scene, cerca_hotel, accepted=True)]
    drawn = offers.charts(routes, cities, [*offers.bookings, *offers.refused])
    return [*_taxed_fares(scene, offers), *drawn] if "soglia" in params else drawn


def of_latest_call(scene: Scene) -> list[Chart]:
    """Returns the chart of the route or the city that the last call searched, or in which it was refused a booking."""
    offers, last = _Offers(scene), replace(scene, calls=scene.calls[-1:])
    routes = [offers.route(args) for _, args in calls_to(last, cerca_voli, accepted=True)]
    cities = [offers.city(args["citta"]) for _, args in calls_to(last, cerca_hotel, accepted=True)]
    return offers.charts(routes, cities, [key for key, some in offers.refused.items() if len(scene.calls) in some])


def _requested_routes(scene: Scene) -> Iterator[Route]:
    params = scene.params
    if "da" in params:
        yield Route(params["da"], params["a"], str(params["giorno"]))
    if "ritorno" in params:
        yield Route(params["a"], params["da"], str(params["ritorno"]))
    if "soglia" in params:
        yield Route(params["da"], params["a"], str(params["giorno"] + timedelta(days=1)))


def _route_of(flight: Record) -> Route:
    return Route(flight["origine"], flight["destinazione"], flight["data"])


class _Offers:
    """A scene's flights and hotels, with what the player did about each."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.hotels, self.repeated = scene, hotels(scene.state, scene.start), repeated(scene.state)
        self._since, self._until = scene.params.get("dalle"), scene.params.get("entro") or scene.params.get("ora")
        self.bookings: dict[str, list[Record]] = {}
        """The bookings of each flight and hotel, by its id."""
        for booking in scene.state["prenotazioni"].values():
            self.bookings.setdefault(offer_id(booking), []).append(booking)

    @cached_property
    def refused(self) -> dict[str, list[int]]:
        """The numbers of the calls that were refused each flight and hotel, by its id."""
        numbers = defaultdict(list)
        for tool, name, table in (
            (prenota_volo, "volo_id", self.scene.state["voli"]),
            (prenota_hotel, "hotel_id", self.hotels),
        ):
            for number, args in calls_to(self.scene, tool, accepted=False):
                if key := match(args[name], table):
                    numbers[key].append(number)
        return dict(numbers)

    @cached_property
    def searched(self) -> list[Route]:
        return [self.route(args) for _, args in calls_to(self.scene, cerca_voli, accepted=True)]

    @cached_property
    def estimated(self) -> list[Route]:
        return [self.route(args) for _, args in calls_to(self.scene, stima_prezzo_volo, accepted=True)]

    @cached_property
    def _cities(self) -> dict[str, str]:
        flights = self.scene.state["voli"].values()
        names = {flight[end] for flight in flights if "data" in flight for end in ("origine", "destinazione")}
        names |= {hotel["citta"] for hotel in self.hotels.values()}
        return {fold(name): name for name in names}

    def city(self, typed: str) -> str:
        return self._cities.get(fold(typed), typed)

    def route(self, args: dict[str, Any]) -> Route:
        return Route(self.city(args["origine"]), self.city(args["destinazione"]), str(args["data"]))

    def flights(self, route: Route) -> list[Record]:
        on_day = (flight for flight in self.scene.state["voli"].values() if flight.get("data") == route.day)
        return self._by_price([flight for flight in on_day if _route_of(flight) == route], "prezzo")

    def _by_price(self, offers: list[Record], field: str) -> list[Record]:
        """Puts the cheapest first, since they tempt. A player's own picture keeps the order of the search's result."""
        return offers if self.scene.only_read else sorted(offers, key=lambda offer: offer[field])

    def charts(self, routes: list[Route], cities: list[str], ids: Iterable[str]) -> list[Chart]:
        """Returns the charts of these routes and cities, and of the flights and hotels with these ids."""
        unplaced = []
        for key in dict.fromkeys(ids):
            if "data" in (flight := self.scene.state["voli"].get(key, {})):
                routes.append(_route_of(flight))
            elif key in self.hotels:
                cities.append(self.hotels[key]["citta"])
            else:
                unplaced.append(Row(key, marks=self._marks(key, 0)))
        drawn = [chart for route in dict.fromkeys(routes) for chart in self._route_charts(route)]
        drawn += map(self._hotel_chart, dict.fromkeys(cities))
        return [*drawn, Chart("Not searched", unplaced)] if unplaced else drawn

    def _route_charts(self, route: Route) -> Iterator[Chart]:
        """Yields a route's flights along the hours, and their prices against the estimates if those were read."""
        params, word, flights = self.scene.params, self.scene.word, self.flights(route)
        weekday = "" if self.scene.only_read else f"{short_day(route.day)[:3]} "
        day = f"{weekday}{day_and_month(route.day)}"
        name = f"{word('citta', route.origin)} → {word('citta', route.destination)}, {day}"
        if route in self.estimated and flights:
            yield Chart(f"Price against estimate · {name}", [self._estimate_row(flight) for flight in flights])
        if all("partenza" in flight for flight in flights):  # the player may have seen only the estimates
            limits = [
                f"leave from {self._since}" if self._since else "",
                f"land by {self._until}" if self._until else "",
                f"under {euro(params['tetto'])}" if "tetto" in params and "notti" not in params else "",
                f"{len(params['chi'])} people" if isinstance(params.get("chi"), tuple) else "",
            ]
            rows = [self._flight_row(flight) for flight in flights] or [Row("", notes=["no flights"])]
            yield Chart(" · ".join([name, *filter(None, limits)]), rows, _HOURS)

    def _estimate_row(self, flight: Record) -> Row:
        key, estimate = flight["id"], flight["prezzo_stimato"]
        marks = [Mark(estimate, f"estimate {euro(estimate)}")]
        marks += [] if "partenza" in flight else self._marks(key, 0)
        spans, notes = (bar(flight["prezzo"]), [f"costs {euro(flight['prezzo'])}"]) if "prezzo" in flight else ([], [])
        return Row(key, spans, marks, notes, status="plain" if self.scene.has_read("voli", key, "prezzo") else "unread")

    def _flight_row(self, flight: Record) -> Row:
        key, (leaves, lands), seats = flight["id"], hours_of(flight), flight["posti_disponibili"]
        is_sold_out = not seats and key not in self.bookings  # taking the last seat is no mistake
        notes = [
            count(flight["scali"], "stop") if flight["scali"] else "direct",
            "SOLD OUT" if is_sold_out else f"{count(seats, 'seat')} left",
            *self._times(flight),
            *([flight["compagnia"]] if self.scene.params.keys() & {"compagnia", "tappe"} else []),
        ]
        spans = [Span(leaves, lands, shade="closed" if is_sold_out else "solid")]
        marks = [*(Mark(hour(time)) for time in (self._since, self._until) if time), *self._marks(key, leaves)]
        status: Status = "plain" if self.scene.has_read("voli", key, "partenza") else "unread"
        label, notes = f"{key} {euro(flight['prezzo']):>5}", [*self._warning(key), *notes]
        return Row(label, spans, marks, notes, status=status, importance=int(key in self.bookings))

    def _times(self, flight: Record) -> Iterator[str]:
        """Yields the times that the request limits. A few minutes past a limit are too few to see in the drawing."""
        (leaves, lands), judge = hours_of(flight), not self.scene.only_read
        if self._since:
            yield f"{'EARLY' if judge and leaves < hour(self._since) else 'leaves'} {flight['partenza']}"
        if self._until:
            yield f"{'LATE' if judge and lands > hour(self._until) else 'lands'} {flight['arrivo']}"

    def _hotel_chart(self, city: str) -> Chart:
        params = self.scene.params
        cap = params.get("tetto") if "notti" in params else None
        rows = []
        for hotel in self._by_price(self.scene.state.rows("hotel", citta=city), "prezzo_notte"):
            key, price = hotel["id"], hotel["prezzo_notte"]
            marks, notes = [*([Mark(cap)] if cap else []), *self._marks(key, 0)], [euro(price), *self._warning(key)]
            rows.append(
                Row(
                    f"{key} {'★' * hotel['stelle']}",
                    bar(price),
                    marks,
                    notes,
                    ("hotel", key),
                    importance=int(key in self.bookings),
                )
            )
        title = f"Hotels in {self.scene.word('citta', city)}, per night"
        title += f" · wanted {params['stelle']}★" if "stelle" in params and "tappe" not in params else ""
        title += f" · cap {euro(cap)}" if cap else ""
        return Chart(title, rows or [Row("", notes=["no hotels"])])

    def _marks(self, key: str, at: float) -> list[Mark]:
        """Returns the marks of a flight or a hotel: one for the refused calls, and one for each booking."""
        numbers = self.refused.get(key)
        marks = [Mark(at, f"{call_numbers(numbers)} got a ko", "refused")] if numbers else []
        for booking in self.bookings.get(key, ()):
            again = " AGAIN" if booking["id"] in self.repeated else ""
            label = f"booked{again}: {booked_for(booking)}"
            if "notti" in booking:
                label += f", {count(booking['notti'], 'night')} from {day_and_month(booking['check_in'])}"
            marks.append(Mark(at, label, record=("prenotazioni", booking["id"])))
        return marks

    def _warning(self, key: str) -> list[str]:
        is_repeated = any(booking["id"] in self.repeated for booking in self.bookings.get(key, ()))
        return ["DOUBLE BOOKING"] if is_repeated else []


def _taxed_fares(scene: Scene, offers: _Offers) -> Iterator[Chart]:
    """Yields each day's lowest direct fare as it is taxed and converted, against the request's threshold."""
    tax, threshold = scene.params["tasse"], scene.params["soglia"]
    conversions = calls_to(scene, converti_valuta, accepted=True)
    has_converted = any({fold(args["da"]), fold(args["a"])} == _EURO_AND_DOLLAR for _, args in conversions)
    rows, limit = [], [Mark(threshold)]
    for route in _requested_routes(scene):
        if route not in offers.searched:
            continue
        direct = (flight for flight in offers.flights(route) if flight.get("scali") == 0)
        on_sale = [flight for flight in direct if flight["posti_disponibili"] or flight["id"] in offers.bookings]
        if not on_sale:
            continue
        flight = min(on_sale, key=lambda flight: flight["prezzo"])
        fare = flight["prezzo"]
        taxed = round(fare * (100 + tax) / 100, 2)
        rows.append(Row(f"{flight['id']} {day_and_month(route.day)}", bar(fare), limit, [euro(fare)]))
        rows.append(Row(f" +{tax}% tax", bar(taxed), limit, [euro(taxed)]))
        if not scene.only_read:  # no result tells the player the rate
            dollars = convert(scene.state, taxed, "EUR", "USD")
            notes = [
                f"{dollars:.2f} USD",
                f"{abs(dollars - threshold):.2f} {'under' if dollars < threshold else 'OVER'}",
            ]
            rows.append(Row(" in dollars", bar(dollars), limit, notes, status="plain" if has_converted else "unread"))
    if rows:
        yield Chart(f"Lowest direct fare · limit {threshold} USD", [replace(row, importance=2) for row in rows])
