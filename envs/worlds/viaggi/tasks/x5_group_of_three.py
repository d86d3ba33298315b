"""X5: book three people on the cheapest direct flight that has seats for all of them."""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.state import Record, State
from banco.envs.contract.tasks import Levels, Plan, Task
from banco.envs.worlds.viaggi.tasks.common.choice import DIRECT, flights
from banco.envs.worlds.viaggi.tasks.common.level_0 import variant_for
from banco.envs.worlds.viaggi.tasks.common.level_1 import SingleTrip
from banco.envs.worlds.viaggi.tasks.common.proofs import cheapest_flight_proof
from banco.envs.worlds.viaggi.tasks.common.shortcuts import book_by_price
from banco.envs.worlds.viaggi.tasks.common.timetable import ONE_STOP

PROMPT = (
    "{chi[0]}, {chi[1]} e {chi[2]} devono viaggiare insieme da {da} a {a} {giorno:il n mese anno}. "
    "Prenota per tutti e tre lo stesso volo diretto, il più economico che abbia posto per tutti."
)
GLOSS = (
    "{chi[0]}, {chi[1]} and {chi[2]} need to travel together from {da} to {a} on {giorno:d month year}. Book all "
    "three on the same direct flight, the cheapest one that has seats for all of them."
)
LEVEL_1_PROMPT = PROMPT + " Se non ce n'è nessuno, non prenotare nulla."
LEVEL_1_GLOSS = f"{GLOSS} If there is none, do not book anything."
PARAMS = {
    "chi": ("Olga Ferraro", "Dario Messina", "Nicolò D'Amico"),
    "da": "Napoli",
    "a": "Berlino",
    "giorno": date(2026, 10, 12),
}


def rule(state: State, chi: tuple[str, ...], da: str, a: str, giorno: date) -> Plan:
    plan = flights(state, chi, da, a, giorno, DIRECT).plan(f"direct flight with {len(chi)} seats")
    # The trap that the task is about goes first.
    return replace(plan, traps=sorted(plan.traps, key=lambda trap: trap.label != "too-few-seats"))


def generate_level_1(level: int, dice: Dice) -> Variant:
    trip = SingleTrip(dice)
    trip.params["chi"] = tuple(trip.travellers)
    few_seats = {"posti_disponibili": dice.between(1, 2)}
    trip.add_flights([few_seats, ONE_STOP], has_answer=trip.has_flight)
    return trip.variant(has_answer=trip.has_flight)


def _is_direct(flight: Record, **_: Any) -> bool:
    return not flight["scali"]


TASKS = (
    Task(
        "X5",
        "multi-passeggero",
        PROMPT,
        rule,
        PARAMS,
        GLOSS,
        generate=partial(variant_for, "group"),
        proof=cheapest_flight_proof(_is_direct, margin=1),
        levels=Levels(
            generate_level_1,
            prompt=LEVEL_1_PROMPT,
            gloss=LEVEL_1_GLOSS,
            proof=cheapest_flight_proof(_is_direct, margin=5),
        ),
        prove_when_drawn=False,
        shortcuts={"second cheapest, direct": partial(book_by_price, rank=1, direct=True)},
    ),
)
