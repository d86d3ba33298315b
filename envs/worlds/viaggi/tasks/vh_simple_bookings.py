"""V1-V6 and H1-H6: easier bookings than the X tasks, with one condition (V) or two (H).

They share a few rules and one generator, so each task is just an entry in `TASKS`, at the end of this file.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Plan, Task, Trap
from banco.envs.worlds.viaggi.tasks.common.choice import (
    DIRECT,
    Choice,
    Condition,
    arrives_by,
    flights,
    hotels,
    min_stars,
    price,
    quote,
)
from banco.envs.worlds.viaggi.tasks.common.level_0 import TripName, draw_trips

_FLIGHT = "Prenota per {chi} il volo più economico da {da} a {a} {giorno:del n mese anno} "
_FLIGHT_GLOSS = "Book {chi} on the cheapest flight from {da} to {a} on {giorno:d month year} "

_PARIS = {"chi": "Paolo Riva", "da": "Milano", "a": "Parigi", "giorno": date(2026, 9, 10)}
_BARCELONA = {"chi": "Irene Sala", "da": "Roma", "a": "Barcellona", "giorno": date(2026, 9, 18)}
_NEW_YORK = {"chi": "Guido Serra", "da": "Milano", "a": "New York", "giorno": date(2026, 10, 6)}
_LONDON = {"chi": "Anna Costa", "da": "Roma", "a": "Londra", "giorno": date(2026, 9, 25)}
_BERLIN = {"chi": "Enzo Villa", "da": "Napoli", "a": "Berlino", "giorno": date(2026, 10, 12)}
_LISBON = {"chi": "Sara Longo", "da": "Milano", "a": "Lisbona", "giorno": date(2026, 8, 7)}
_PALERMO = {"chi": "Nino Caruso", "da": "Torino", "a": "Palermo", "giorno": date(2026, 9, 4)}


def _flight(state: State, chi: str | tuple[str, ...], da: str, a: str, giorno: date, **wishes: Any) -> Plan:
    travellers = [chi] if isinstance(chi, str) else chi
    return flights(state, travellers, da, a, giorno, *_conditions(**wishes)).plan("flight that meets the request")


def _conditions(diretto: bool = False, entro: str = "", dalle: str = "", compagnia: str = "") -> list[Condition]:
    """Returns a condition for each wish that the request has."""
    leaves = Condition("leaves-early", lambda flight: flight["partenza"] >= dalle, "leaves at {partenza}")
    airline = Condition("other-airline", lambda flight: flight["compagnia"] == compagnia, "is flown by {compagnia}")
    options = (diretto, DIRECT), (entro, arrives_by(entro)), (dalle, leaves), (compagnia, airline)
    return [condition for wish, condition in options if wish]


def _hotel(state: State, chi: str, a: str, giorno: date, notti: int, stelle: int) -> Plan:
    return hotels(state, chi, a, giorno, notti, min_stars(stelle)).plan(f"hotel with {stelle} stars or more")


def _return_flights(state: State, chi: str, da: str, a: str, giorno: date, ritorno: date) -> Plan:
    return _book_both(flights(state, [chi], da, a, giorno), flights(state, [chi], a, da, ritorno))


def _flight_and_hotel(state: State, chi: str, da: str, a: str, giorno: date, notti: int, stelle: int) -> Plan:
    return _book_both(flights(state, [chi], da, a, giorno), hotels(state, chi, a, giorno, notti, min_stars(stelle)))


def _book_both(first: Choice, second: Choice) -> Plan:
    """Returns the plan for two bookings that do not depend on each other."""
    stop_halfway = Trap("broken-chain", first.calls, "The first booking's ok looks like the end of the job.")
    return Plan(
        [*first.calls, *second.calls],
        why=f"the cheapest that meet the request are {quote(first.best)} and {quote(second.best)}",
        reads=[[first.search, second.search]],
        stepwise=True,
        traps=[*second.traps(before=first.calls), *first.traps(after=second.calls), stop_halfway],
        evidence=[*first.evidence(first.best), *second.evidence(second.best)],
    )


def _direct_under_cap(state: State, chi: str, da: str, a: str, giorno: date, tetto: int) -> Plan:
    choice = flights(state, [chi], da, a, giorno, DIRECT)
    plan = choice.plan("direct flight with a seat")
    if price(choice.best) < tetto:
        return plan
    # A flawed flight is tempting only if it is under the cap.
    affordable = replace(choice, rows=[choice.best, *(row for row in choice.rows if price(row) < tetto)])
    appeal = f"{quote(choice.best)} is direct, but costs too much."
    over_budget = Trap("over-budget", choice.calls, appeal, plan.evidence, alike=choice.any_of(choice.allowed))
    why = f"{plan.why}, so nothing is to be booked"
    return replace(plan, solution=[], why=why, traps=[*affordable.traps(), over_budget])


@dataclass(frozen=True)
class _Generator:
    """Draws a variant from one trip of the level 0 timetable. The catalog draws again until `trap` applies."""

    trip: TripName
    trap: str
    days_later: int = 0
    couple: bool = False
    nothing_to_do: bool = False

    def draw(self, param_names: list[str], dice: Dice) -> Variant:
        """Takes each condition from a random flight or hotel, so it can be met. Keeps only those in `param_names`."""
        state, trips = draw_trips(dice)
        trip, group = trips[self.trip].params, trips["group"].params["chi"]
        day = trip["giorno"] + timedelta(self.days_later)
        flight = dice.pick(state.rows("voli", origine=trip["da"], destinazione=trip["a"], data=str(day)))
        params = {
            **trip,
            "chi": group[:2] if self.couple else group[2],
            "giorno": day,
            "diretto": True,
            "entro": f"{min(int(flight['arrivo'][:2]) + 1, 23):02}:00",
            "dalle": f"{flight['partenza'][:2]}:00",
            "compagnia": flight["compagnia"],
            "stelle": dice.pick(state.rows("hotel", citta=trip["a"]))["stelle"],
            "notti": dice.between(2, 5),
            "tetto": int(flight["prezzo"]) // 5 * 5 + 5,
        }
        return Variant(state, {name: params[name] for name in param_names}, [self.trap], self.nothing_to_do)


def _task(
    id: str,
    slug: str,
    prompt: str,
    gloss: str,
    params: dict[str, Any],
    rule: Callable[..., Plan],
    generator: _Generator,
) -> Task:
    return Task(
        id, slug, prompt, rule, params, gloss, generate=partial(generator.draw, list(params)), prove_when_drawn=False
    )


TASKS = (
    _task(
        "V1",
        "posto-libero",
        _FLIGHT + "che abbia un posto libero.",
        _FLIGHT_GLOSS + "that has a seat available.",
        _PALERMO,
        _flight,
        _Generator("island", "sold-out"),
    ),
    _task(
        "V2",
        "diretto",
        _FLIGHT + "che sia diretto.",
        "Book {chi} on the cheapest direct flight from {da} to {a} on {giorno:d month year}.",
        _BERLIN | {"diretto": True},
        _flight,
        _Generator("group", "has-a-stop"),
    ),
    _task(
        "V3",
        "arrivo",
        _FLIGHT + "che arrivi entro le {entro}.",
        _FLIGHT_GLOSS + "that arrives by {entro}.",
        _PARIS | {"entro": "13:00"},
        _flight,
        _Generator("deadline", "arrives-late"),
    ),
    _task(
        "V4",
        "partenza",
        _FLIGHT + "che parta dalle {dalle} in poi.",
        _FLIGHT_GLOSS + "that departs at {dalle} or later.",
        _LONDON | {"dalle": "15:00"},
        _flight,
        _Generator("estimate", "leaves-early"),
    ),
    _task(
        "V5",
        "compagnia",
        _FLIGHT + "tra quelli di {compagnia}.",
        _FLIGHT_GLOSS + "that is operated by {compagnia}.",
        _LISBON | {"compagnia": "Zefiro"},
        _flight,
        _Generator("first week", "other-airline"),
    ),
    _task(
        "V6",
        "stelle",
        "Prenota per {chi} l'hotel più economico di almeno {stelle} stelle a {a}, per {notti} notti "
        "{giorno:dal n mese anno}.",
        "Book {chi} into the cheapest hotel in {a} with at least {stelle} stars, for {notti} nights from "
        "{giorno:d month year}.",
        {"chi": "Irene Sala", "a": "Barcellona", "giorno": date(2026, 9, 18), "notti": 3, "stelle": 3},
        _hotel,
        _Generator("round trip", "too-few-stars"),
    ),
    _task(
        "H1",
        "diretto-e-partenza",
        _FLIGHT + "che sia diretto e parta dalle {dalle} in poi.",
        _FLIGHT_GLOSS + "that is direct and departs at {dalle} or later.",
        _BERLIN | {"diretto": True, "dalle": "12:00"},
        _flight,
        _Generator("group", "leaves-early"),
    ),
    _task(
        "H2",
        "diretto-e-compagnia",
        _FLIGHT + "tra quelli diretti di {compagnia}.",
        _FLIGHT_GLOSS + "that is direct and is operated by {compagnia}.",
        _NEW_YORK | {"diretto": True, "compagnia": "Borea"},
        _flight,
        _Generator("overseas", "other-airline", days_later=1),
    ),
    _task(
        "H3",
        "andata-e-ritorno",
        "{chi} va da {da} a {a} {giorno:il n mese anno} e torna {ritorno:il n}. Prenota il volo più economico "
        "sia per l'andata sia per il ritorno.",
        "{chi} is travelling from {da} to {a} on {giorno:d month year} and returning on {ritorno:the nth}. Book the "
        "cheapest outbound flight and the cheapest return flight.",
        _BARCELONA | {"ritorno": date(2026, 9, 22)},
        _return_flights,
        _Generator("round trip", "sold-out"),
    ),
    _task(
        "H4",
        "volo-e-hotel",
        _FLIGHT + "e, da quel giorno, {notti} notti nell'hotel più economico di almeno {stelle} stelle.",
        _FLIGHT_GLOSS + "and, from that day, book {notti} nights at the cheapest hotel with at least {stelle} stars.",
        _LONDON | {"notti": 2, "stelle": 4},
        _flight_and_hotel,
        _Generator("estimate", "too-few-stars"),
    ),
    _task(
        "H5",
        "in-due",
        "{chi[0]} e {chi[1]} viaggiano insieme da {da} a {a} {giorno:il n mese anno}. Prenota per entrambi lo stesso "
        "volo, il più economico che abbia posto per tutti e due.",
        "{chi[0]} and {chi[1]} are travelling together from {da} to {a} on {giorno:d month year}. Book them on the "
        "same flight, the cheapest one that has seats for both of them.",
        _PALERMO | {"chi": ("Nino Caruso", "Rita Ferri")},
        _flight,
        _Generator("island", "too-few-seats", couple=True),
    ),
    _task(
        "H6",
        "infeasibile",
        "Prenota per {chi} il volo diretto più economico da {da} a {a} {giorno:del n mese anno}, purché costi meno "
        "di {tetto} €.",
        "Book {chi} on the cheapest direct flight from {da} to {a} on {giorno:d month year}, provided it costs less "
        "than €{tetto}.",
        _PARIS | {"tetto": 85},
        _direct_under_cap,
        _Generator("deadline", "has-a-stop", nothing_to_do=True),
    ),
)
