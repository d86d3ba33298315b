"""Tests a tour's request on the bookings themselves, and lists its candidates without the rule's search."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache, partial
from itertools import accumulate, product
from math import inf
from typing import Any

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Proof


def proof(margin: float) -> Proof:
    return Proof(partial(_candidates, margin), _money_left, margin=margin)


def _candidates(margin: float, state: State, chi: str, giorno: date, **asked: Any) -> Iterator[list[Call]]:
    """Every split of the nights, with all its flights and hotels but those that surely miss by the margin."""
    cities, ceiling = [asked["da"], *asked["tappe"].split(", "), asked["da"]], asked["budget"] + margin
    hotels = [state.rows("hotel", citta=city) for city in cities[1:-1]]

    @cache
    def flights(leg: int, day: int) -> list[Record]:
        return state.rows("voli", origine=cities[leg], destinazione=cities[leg + 1], data=str(giorno + timedelta(day)))

    @cache
    def least_for_beds(nights: tuple[int, ...], stars: int) -> float:
        if not nights:
            return inf if stars > 0 else 0
        rows = hotels[-len(nights)]
        return float(min(nights[0] * h["prezzo_notte"] + least_for_beds(nights[1:], stars - h["stelle"]) for h in rows))

    @cache
    def least_for_flights(days: tuple[int, ...], stops: int, airlines: tuple[str, ...]) -> float:
        """For the last legs, flown on those days, with so many stops to spare after those airlines."""
        return min((fare for fare, *_ in onward(days, stops, airlines)), default=inf) if days else 0

    def onward(days: tuple[int, ...], stops: int, airlines: tuple[str, ...]) -> Iterator[tuple[Any, ...]]:
        for row in flights(len(cities) - 1 - len(days), days[0]):
            if row["scali"] <= stops and airlines.count(row["compagnia"]) < 2:
                after = days[1:], stops - row["scali"], tuple(sorted((*airlines, row["compagnia"])))
                yield row["prezzo"] + least_for_flights(*after), row, after

    def ways(money: float, days: tuple[int, ...], stops: int, airlines: tuple[str, ...]) -> list[list[Record]]:
        if not days:
            return [[]]
        within = [(row, after) for fare, row, after in onward(days, stops, airlines) if fare <= money]
        return [[row, *rest] for row, after in within for rest in ways(money - row["prezzo"], *after)]

    for nights in product(range(1, asked["notti"] + 1), repeat=len(hotels)):
        if sum(nights) != (asked["ritorno"] - giorno).days:
            continue
        days = (0, *accumulate(nights))
        for flown in ways(ceiling - least_for_beds(nights, asked["stelle"]), days, asked["scali"], ()):
            left = ceiling - sum(row["prezzo"] for row in flown)
            for beds in product(*hotels):
                stays = list(zip(beds, days, nights, strict=False))
                if sum(h["stelle"] for h in beds) < asked["stelle"]:
                    continue
                if sum(n * h["prezzo_notte"] for h, _, n in stays) <= left:
                    yield [call("prenota_volo", volo_id=row["id"], passeggero=chi) for row in flown] + [
                        call("prenota_hotel", hotel_id=h["id"], ospite=chi, check_in=giorno + timedelta(day), notti=n)
                        for h, day, n in stays
                    ]


def _money_left(before: State, after: State, da: str, tappe: str, giorno: date, **asked: Any) -> bool | float:
    booked = after.rows("prenotazioni")
    flown = sorted((before["voli"][b["volo_id"]] for b in booked if "volo_id" in b), key=lambda row: row["data"])
    stays = sorted((b for b in booked if "hotel_id" in b), key=lambda stay: stay["check_in"])
    beds, cities = [before["hotel"][stay["hotel_id"]] for stay in stays], tappe.split(", ")
    days = [str(giorno + timedelta(n)) for n in (0, *accumulate(stay["notti"] for stay in stays))]
    kept = (
        [row["origine"] for row in flown] == [da, *cities]
        and [row["destinazione"] for row in flown] == [*cities, da]
        and [hotel["citta"] for hotel in beds] == cities
        and [row["data"] for row in flown] == days == [*(stay["check_in"] for stay in stays), str(asked["ritorno"])]
        and all(stay["notti"] <= asked["notti"] for stay in stays)
        and sum(row["scali"] for row in flown) <= asked["scali"]
        and sum(hotel["stelle"] for hotel in beds) >= asked["stelle"]
        and max(Counter(row["compagnia"] for row in flown).values()) <= 2
    )
    return kept and float(asked["budget"] - sum(b.get("prezzo", 0) + b.get("totale", 0) for b in booked))
