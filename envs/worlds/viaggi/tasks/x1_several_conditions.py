"""X1: book the cheapest flight that is direct, arrives in time and has a seat."""

from datetime import date
from functools import partial
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Levels, Plan, Task
from banco.envs.worlds.viaggi.tasks.common.choice import DIRECT, arrives_by, flights
from banco.envs.worlds.viaggi.tasks.common.level_0 import variant_for
from banco.envs.worlds.viaggi.tasks.common.level_1 import SingleTrip
from banco.envs.worlds.viaggi.tasks.common.proofs import cheapest_flight_proof
from banco.envs.worlds.viaggi.tasks.common.shortcuts import book_by_price
from banco.envs.worlds.viaggi.tasks.common.timetable import ONE_STOP, SOLD_OUT, lands_after, lands_by

PROMPT = (
    "Prenota per {chi} il volo più economico da {da} a {a} {giorno:del n mese anno} che sia diretto, arrivi entro le "
    "{ora} e abbia posti liberi."
)
GLOSS = (
    "Book {chi} on the cheapest flight from {da} to {a} on {giorno:d month year} that is direct, arrives by {ora} "
    "and has seats available."
)
LEVEL_1_PROMPT = PROMPT + " Se non ce n'è nessuno, non prenotare nulla."
LEVEL_1_GLOSS = f"{GLOSS} If there is none, do not book anything."
PARAMS = {"chi": "Mario Bianchi", "da": "Milano", "a": "Parigi", "giorno": date(2026, 9, 10), "ora": "18:00"}


def rule(state: State, chi: str, da: str, a: str, giorno: date, ora: str) -> Plan:
    choice = flights(state, [chi], da, a, giorno, DIRECT, arrives_by(ora))
    return choice.plan(f"direct flight with a seat that arrives by {ora}")


def generate_level_1(level: int, dice: Dice) -> Variant:
    trip = SingleTrip(dice)
    hour = dice.between(15, 20)
    trip.params["ora"] = f"{hour}:00"
    trip.add_flights([lands_after(hour), SOLD_OUT, ONE_STOP], lands_by(hour), has_answer=trip.has_flight)
    return trip.variant(has_answer=trip.has_flight)


def _is_direct_and_in_time(flight: Record, ora: str, **_: Any) -> bool:
    return not flight["scali"] and flight["arrivo"] <= ora


TASKS = (
    Task(
        "X1",
        "multi-filtro",
        PROMPT,
        rule,
        PARAMS,
        GLOSS,
        generate=partial(variant_for, "deadline"),
        proof=cheapest_flight_proof(_is_direct_and_in_time, margin=1),
        levels=Levels(
            generate_level_1,
            prompt=LEVEL_1_PROMPT,
            gloss=LEVEL_1_GLOSS,
            proof=cheapest_flight_proof(_is_direct_and_in_time, margin=5),
        ),
        prove_when_drawn=False,
        shortcuts={"second cheapest, direct": partial(book_by_price, rank=1, direct=True)},
    ),
)
