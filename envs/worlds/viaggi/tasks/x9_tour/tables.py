"""Builds a tour's tables, and holds those of seed 0 at level 1, which were written by hand."""

from datetime import date

from banco.envs.contract.state import State
from banco.envs.worlds.viaggi.state import DATA, build
from banco.envs.worlds.viaggi.tasks.common.timetable import Row, clock, hotel_row
from banco.envs.worlds.viaggi.tools import TEXT


class Cities(str):
    """The cities of a tour, in order and with commas between them, with their wording for the English request."""

    @property
    def english(self) -> str:
        (names,) = (group["words"] for group in TEXT.value_groups if "citta" in group["fields"])
        *others, last = (names.get(city, city) for city in self.split(", "))
        return f"{', '.join(others)} and {last}"


def flight_row(
    number: int,
    origin: str,
    destination: str,
    day: date,
    airline: str,
    leaves: int,
    lands: int,
    stops: int,
    fare: int,
    seats: int,
) -> Row:
    """Returns a flight's record. `leaves` and `lands` are minutes after midnight."""
    route = {"id": f"V{number}", "origine": origin, "destinazione": destination, "data": str(day)}
    service = {"compagnia": airline, "partenza": clock(leaves), "arrivo": clock(lands), "scali": stops}
    return with_fare({**route, **service, "prezzo": float(fare), "posti_disponibili": seats}, fare)


def with_fare(flight: Row, fare: float) -> Row:
    """Returns a copy of a flight with this fare, and an estimate to match."""
    return {**flight, "prezzo": float(fare), "prezzo_stimato": float(round(fare, -1))}


def state_of(flights: list[Row], hotels: list[Row]) -> State:
    return build({"voli": flights, "hotel": hotels, "treni": [], "cambi": DATA["cambi"]})


START = state_of(
    [
        flight_row(412, "Milano", "Vienna", date(2026, 9, 14), "Zefiro", 420, 655, 1, 58, 6),
        flight_row(187, "Milano", "Vienna", date(2026, 9, 14), "Alidoro", 610, 700, 0, 92, 4),
        flight_row(230, "Vienna", "Praga", date(2026, 9, 15), "Borea", 505, 720, 1, 49, 7),
        flight_row(655, "Vienna", "Praga", date(2026, 9, 15), "Zefiro", 900, 960, 0, 74, 2),
        flight_row(871, "Vienna", "Praga", date(2026, 9, 16), "Borea", 570, 630, 0, 66, 5),
        flight_row(344, "Vienna", "Praga", date(2026, 9, 16), "Alidoro", 780, 985, 1, 55, 8),
        flight_row(908, "Praga", "Milano", date(2026, 9, 17), "Alidoro", 680, 775, 0, 104, 3),
        flight_row(526, "Praga", "Milano", date(2026, 9, 17), "Zefiro", 845, 1090, 1, 61, 9),
    ],
    [
        hotel_row(31, "Vienna", "Dalia", 3, 70),
        hotel_row(74, "Vienna", "Belvedere", 4, 84),
        hotel_row(58, "Praga", "Luna", 4, 78),
        hotel_row(26, "Praga", "Iris", 3, 52),
    ],
)
