"""Invented flights and hotels, built around the row that a task wants and the cheaper rows that fail it."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from banco.envs.contract.dice import Dice

Row = dict[str, Any]
# None begins with A, which would call for "ad" instead of "a".
HOMES = ("Milano", "Roma", "Napoli", "Torino", "Bologna", "Venezia", "Pisa", "Bari", "Genova", "Verona")
ABROAD = ("Parigi", "Barcellona", "Londra", "Berlino", "Lisbona", "Madrid", "Vienna", "Praga", "Dublino", "Monaco")
OVERSEAS = ("New York", "Boston", "Miami", "Washington", "Filadelfia")
AIRLINES = ("Alidoro", "Zefiro", "Borea", "Libeccio", "Maestrale", "Grecale")
HOTELS = ("Albatros", "Belvedere", "Corallo", "Dalia", "Eliseo", "Fontana", "Ginestra", "Iris", "Luna", "Magnolia")


class Timetable:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.flights: list[Row] = []
        self.hotels: list[Row] = []
        self._flight_numbers = iter(dice.shuffled(range(1, 100)))
        self._hotel_numbers = iter(dice.shuffled(range(10, 100)))

    def route(
        self, origin: str, destination: str, day: date, fare: int, lures: Sequence[Row], right: Row, dearer: int
    ) -> Row:
        """The `right` flight at `fare`, a cheaper one for each of `lures`, and `dearer` more. Returns the right one."""
        dice, where = self.dice, {"origine": origin, "destinazione": destination, "data": str(day)}
        minutes = dice.between(480, 560, 5) if fare > 300 else dice.between(80, 150, 5)
        below = dice.some(range(fare * 6 // 10, fare - 2), len(lures))
        above = dice.some(range(fare + 3, fare * 3 // 2), dearer)
        fitting = self._flight(where, fare, minutes, right)
        self.flights += [
            self._flight(where, cost, minutes, right | lure) for cost, lure in zip(below, lures, strict=True)
        ]
        self.flights += [fitting, *(self._flight(where, cost, minutes, {}) for cost in above)]
        return fitting

    def ranked(self, where: Row, lowest: int, wishes: Sequence[Row]) -> list[Row]:
        """A flight for each of `wishes`, from the cheapest up. The estimates say nothing of which that is."""
        dice = self.dice
        minutes = dice.between(480, 560, 5) if lowest > 300 else dice.between(80, 150, 5)
        fares = sorted(dice.some(range(lowest, lowest + 100, 5), len(wishes)))
        rows = [
            self._flight(where, fare, minutes, wish) | {"prezzo_stimato": float(estimate)}
            for fare, estimate, wish in zip(fares, dice.shuffled(fares), wishes, strict=True)
        ]
        self.flights += rows
        return rows

    def city(self, name: str, stars_by_price: Sequence[int], cheapest: int) -> list[Row]:
        """Hotels from the cheapest up."""
        rows, price = [], cheapest
        for title, stars in zip(self.dice.some(HOTELS, len(stars_by_price)), stars_by_price, strict=True):
            key = f"H{next(self._hotel_numbers)}"
            rows.append(
                {"id": key, "citta": name, "nome": f"Hotel {title}", "stelle": stars, "prezzo_notte": float(price)}
            )
            price += self.dice.between(5, 25) * (stars if stars > 3 else 1)
        self.hotels += rows
        return rows

    def _flight(self, where: Row, fare: int, minutes: int, fixed: Row) -> Row:
        """`fixed` may hold `scali`, `posti_disponibili`, `airlines` and `lands`, a range of minutes after midnight."""
        dice, stops = self.dice, fixed.get("scali", 0)
        minutes += stops * dice.between(90, 180, 5) - (360 if minutes > 300 else 0)  # a long haul gains six hours
        earliest, latest = fixed.get("lands", (0, 23 * 60))
        lands = dice.between(max(earliest, 360 + minutes), latest, 5)
        return {
            "id": f"V{dice.between(1, 9)}{next(self._flight_numbers):02}",
            **where,
            "compagnia": dice.pick(fixed.get("airlines", AIRLINES)),
            "partenza": "{:02}:{:02}".format(*divmod(lands - minutes, 60)),
            "arrivo": "{:02}:{:02}".format(*divmod(lands, 60)),
            "scali": stops,
            "prezzo": float(fare),
            "posti_disponibili": fixed.get("posti_disponibili", dice.between(3, 9)),
            "prezzo_stimato": float((fare * dice.between(85, 115) // 100 + 5) // 10 * 10),
        }
