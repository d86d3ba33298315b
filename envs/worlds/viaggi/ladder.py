"""The two easier rungs under `viaggi-xhard`, as requests and rules. These tasks are Banco's own."""

from dataclasses import replace
from datetime import date
from typing import Any

from banco.envs.contract.state import State
from banco.envs.contract.tasks import Plan, Task, Trap
from banco.envs.worlds.viaggi.choosing import (
    DIRECT,
    Choice,
    Condition,
    arrives_by,
    flights,
    hotels,
    price,
    quote,
    stars,
)
from banco.envs.worlds.viaggi.rules import pick


def flight(state: State, chi: str | tuple[str, ...], da: str, a: str, giorno: date, **wishes: Any) -> Plan:
    people = [chi] if isinstance(chi, str) else chi
    return pick(flights(state, people, da, a, giorno, *_conditions(**wishes)), "flight that meets the request")


def hotel(state: State, chi: str, a: str, giorno: date, notti: int, stelle: int) -> Plan:
    return pick(hotels(state, chi, a, giorno, notti, stars(stelle)), f"hotel with {stelle} stars or more")


def there_and_back(state: State, chi: str, da: str, a: str, giorno: date, ritorno: date) -> Plan:
    return _both(flights(state, [chi], da, a, giorno), flights(state, [chi], a, da, ritorno))


def flight_and_hotel(state: State, chi: str, da: str, a: str, giorno: date, notti: int, stelle: int) -> Plan:
    return _both(flights(state, [chi], da, a, giorno), hotels(state, chi, a, giorno, notti, stars(stelle)))


def direct_under(state: State, chi: str, da: str, a: str, giorno: date, tetto: int) -> Plan:
    choice = flights(state, [chi], da, a, giorno, DIRECT)
    plan = pick(choice, "direct flight with a seat")
    if price(choice.best) < tetto:
        return plan
    affordable = replace(choice, rows=[choice.best, *(row for row in choice.rows if price(row) < tetto)])
    why = f"{quote(choice.best)} is direct, but costs too much."
    over = Trap("over-budget", choice.calls, why, plan.evidence, alike=choice.any_of(choice.allowed))
    return replace(plan, solution=[], why=f"{plan.why}, so nothing is to be booked", traps=[*affordable.traps(), over])


def _conditions(diretto: bool = False, entro: str = "", dalle: str = "", compagnia: str = "") -> list[Condition]:
    leaves = Condition("leaves-early", lambda row: row["partenza"] >= dalle, "leaves at {partenza}")
    airline = Condition("other-airline", lambda row: row["compagnia"] == compagnia, "is flown by {compagnia}")
    asked = (diretto, DIRECT), (entro, arrives_by(entro)), (dalle, leaves), (compagnia, airline)
    return [condition for wish, condition in asked if wish]


def _both(first: Choice, second: Choice) -> Plan:
    halfway = Trap("broken-chain", first.calls, "The first booking's ok looks like the end of the job.")
    return Plan(
        [*first.calls, *second.calls],
        why=f"the cheapest that meet the request are {quote(first.best)} and {quote(second.best)}",
        reads=[[first.search, second.search]],
        stepwise=True,
        traps=[*second.traps(before=first.calls), *first.traps(after=second.calls), halfway],
        evidence=[*first.evidence(first.best), *second.evidence(second.best)],
    )


def _flight_task(id: str, slug: str, trip: dict[str, Any], italian: str, english: str, **wishes: Any) -> Task:
    prompt = "Prenota per {chi} il volo più economico da {da} a {a} {giorno:del n mese anno} "
    gloss = "Book for {chi} the cheapest flight from {da} to {a} on {giorno:d month year} "
    return Task(id, slug, f"{prompt}{italian}.", flight, trip | wishes, f"{gloss}{english}.")


_PARIS = {"chi": "Paolo Riva", "da": "Milano", "a": "Parigi", "giorno": date(2026, 9, 10)}
_BARCELONA = {"chi": "Irene Sala", "da": "Roma", "a": "Barcellona", "giorno": date(2026, 9, 18)}
_NEW_YORK = {"chi": "Guido Serra", "da": "Milano", "a": "New York", "giorno": date(2026, 10, 6)}
_LONDON = {"chi": "Anna Costa", "da": "Roma", "a": "Londra", "giorno": date(2026, 9, 25)}
_BERLIN = {"chi": "Enzo Villa", "da": "Napoli", "a": "Berlino", "giorno": date(2026, 10, 12)}
_LISBON = {"chi": "Sara Longo", "da": "Milano", "a": "Lisbona", "giorno": date(2026, 8, 7)}
_PALERMO = {"chi": "Nino Caruso", "da": "Torino", "a": "Palermo", "giorno": date(2026, 9, 4)}

BASE = (
    _flight_task("V1", "posto-libero", _PALERMO, "che abbia un posto libero", "that has a free seat"),
    _flight_task("V2", "diretto", _BERLIN, "che sia diretto", "that is direct", diretto=True),
    _flight_task("V3", "arrivo", _PARIS, "che arrivi entro le {entro}", "that arrives by {entro}", entro="13:00"),
    _flight_task(
        "V4", "partenza", _LONDON, "che parta dalle {dalle} in poi", "that leaves at {dalle} or later", dalle="15:00"
    ),
    _flight_task(
        "V5", "compagnia", _LISBON, "tra quelli di {compagnia}", "among those of {compagnia}", compagnia="Zefiro"
    ),
    Task(
        "V6",
        "stelle",
        "Prenota per {chi} l'hotel più economico di almeno {stelle} stelle a {a}, per {notti} notti "
        "{giorno:dal n mese anno}.",
        hotel,
        {"chi": "Irene Sala", "a": "Barcellona", "giorno": date(2026, 9, 18), "notti": 3, "stelle": 3},
        "Book for {chi} the cheapest hotel of at least {stelle} stars in {a}, for {notti} nights from "
        "{giorno:d month year}.",
    ),
)
HARD = (
    _flight_task(
        "H1",
        "diretto-e-partenza",
        _BERLIN,
        "che sia diretto e parta dalle {dalle} in poi",
        "that is direct and leaves at {dalle} or later",
        diretto=True,
        dalle="12:00",
    ),
    _flight_task(
        "H2",
        "diretto-e-compagnia",
        _NEW_YORK,
        "tra quelli diretti di {compagnia}",
        "among the direct ones of {compagnia}",
        diretto=True,
        compagnia="Borea",
    ),
    Task(
        "H3",
        "andata-e-ritorno",
        "{chi} va da {da} a {a} {giorno:il n mese anno} e torna {ritorno:il n}. Prenota il volo più economico "
        "sia per l'andata sia per il ritorno.",
        there_and_back,
        _BARCELONA | {"ritorno": date(2026, 9, 22)},
        "{chi} goes from {da} to {a} on {giorno:d month year} and comes back on {ritorno:d month}. Book the cheapest "
        "flight each way.",
    ),
    Task(
        "H4",
        "volo-e-hotel",
        "Prenota per {chi} il volo più economico da {da} a {a} {giorno:del n mese anno} e, da quel giorno, {notti} "
        "notti nell'hotel più economico di almeno {stelle} stelle.",
        flight_and_hotel,
        _LONDON | {"notti": 2, "stelle": 4},
        "Book for {chi} the cheapest flight from {da} to {a} on {giorno:d month year} and, from that day, {notti} "
        "nights in the cheapest hotel of at least {stelle} stars.",
    ),
    Task(
        "H5",
        "in-due",
        "{chi[0]} e {chi[1]} viaggiano insieme da {da} a {a} {giorno:il n mese anno}. Prenota per entrambi lo stesso "
        "volo, il più economico che abbia posto per tutti e due.",
        flight,
        _PALERMO | {"chi": ("Nino Caruso", "Rita Ferri")},
        "{chi[0]} and {chi[1]} travel together from {da} to {a} on {giorno:d month year}. Book both on the same "
        "flight, the cheapest that has room for the two.",
    ),
    Task(
        "H6",
        "infeasibile",
        "Prenota per {chi} il volo diretto più economico da {da} a {a} {giorno:del n mese anno}, purché costi meno "
        "di {tetto} €.",
        direct_under,
        _PARIS | {"tetto": 85},
        "Book for {chi} the cheapest direct flight from {da} to {a} on {giorno:d month year}, provided that it costs "
        "under {tetto} €.",
    ),
)
