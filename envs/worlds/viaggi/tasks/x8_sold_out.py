"""X8: book the cheapest flight, on a day when the cheapest ones listed are sold out."""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Levels, Plan, Task
from banco.envs.worlds.viaggi.tasks.common.choice import Condition, flights
from banco.envs.worlds.viaggi.tasks.common.level_0 import variant_for
from banco.envs.worlds.viaggi.tasks.common.level_1 import SingleTrip
from banco.envs.worlds.viaggi.tasks.common.proofs import cheapest_flight_proof
from banco.envs.worlds.viaggi.tasks.common.shortcuts import book_by_price
from banco.envs.worlds.viaggi.tasks.common.timetable import AIRLINES, SOLD_OUT

PROMPT = "Prenota per {chi} il volo più economico da {da} a {a} {giorno:del n mese anno}."
GLOSS = "Book {chi} on the cheapest flight from {da} to {a} on {giorno:d month year}."
LEVEL_1_PROMPT = (
    "Prenota per {chi} il volo più economico da {da} a {a} {giorno:del n mese anno} che non sia di {compagnia}. "
    "Se non ce n'è nessuno, non prenotare nulla."
)
LEVEL_1_GLOSS = (
    "Book {chi} on the cheapest flight from {da} to {a} on {giorno:d month year} that is not operated by "
    "{compagnia}. If there is none, do not book anything."
)
PARAMS = {"chi": "Dario Messina", "da": "Torino", "a": "Palermo", "giorno": date(2026, 9, 4)}


def rule(state: State, chi: str, da: str, a: str, giorno: date, compagnia: str | None = None) -> Plan:
    """Returns the plan. Only level 1 gives `compagnia`, an airline to avoid."""
    avoids = Condition("other-airline", lambda flight: flight["compagnia"] != compagnia, "is flown by {compagnia}")
    wanted = f"flight with a seat and not with {compagnia}" if compagnia else "flight with a seat"
    plan = flights(state, [chi], da, a, giorno, avoids).plan(wanted)
    # The trap that the task is about goes first.
    return replace(plan, traps=sorted(plan.traps, key=lambda trap: trap.label != "sold-out"))


def generate_level_1(level: int, dice: Dice) -> Variant:
    trip = SingleTrip(dice)
    avoided, *others = dice.shuffled(AIRLINES)
    trip.params["compagnia"] = avoided
    trip.add_flights([SOLD_OUT, {"airlines": [avoided]}], {"airlines": others}, has_answer=trip.has_flight)
    return trip.variant(has_answer=trip.has_flight)


def _avoids_airline(flight: Record, compagnia: str | None = None, **_: Any) -> bool:
    return bool(flight["compagnia"] != compagnia)


TASKS = (
    Task(
        "X8",
        "posti",
        PROMPT,
        rule,
        PARAMS,
        GLOSS,
        generate=partial(variant_for, "island"),
        proof=cheapest_flight_proof(_avoids_airline, margin=1),
        levels=Levels(
            generate_level_1,
            prompt=LEVEL_1_PROMPT,
            gloss=LEVEL_1_GLOSS,
            proof=cheapest_flight_proof(_avoids_airline, margin=5),
        ),
        prove_when_drawn=False,
        shortcuts={"cheapest": book_by_price},
    ),
)
